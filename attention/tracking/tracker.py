"""Keeps the tracks: their births, confirmation, merging and deaths."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from saccadia.attention.tracking.assignment import assign
from saccadia.attention.tracking.detections import Detection, Source
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.tracking.track import Track
from saccadia.hal.geometry import Pose

_MOST_TRACKS = 40
_SAME_AREA = 0.3
"""The intersection over union at which an operator's box means a known track."""
_INSIDE = 1.2
"""What is within this many half sizes of a thing's centre is a part of it."""
_ALIKE_SHARE, _ALIKE_RATE = 0.7, math.radians(4)
"""Parts of one thing differ in velocity by under this share of the faster, plus this."""
_TENTATIVE_GAP_S = 0.15
_PROVEN_S = 1.0
"""A blob's track that has less evidence than this is awaited for less than `memory_s`."""


class Tracker:
    """All that is known of, confirmed or not."""

    def __init__(self, settings: TrackingSettings) -> None:
        self._settings = settings
        self.tracks: list[Track] = []
        self._ids = count(1)

    @property
    def confirmed(self) -> list[Track]:
        """The tracks that have an id."""
        return [track for track in self.tracks if track.id is not None]

    def predict(self, time: float) -> None:
        """Drop the tracks that have been unseen for too long, and advance the rest to `time`."""
        self.tracks = [track for track in self.tracks if self._is_alive(track)]
        for track in self.tracks:
            track.predict(time)

    def update(self, detections: Sequence[Detection], pose: Pose) -> None:
        """Take in the detections of one source in one picture, which was taken from `pose`."""
        if not detections:
            return
        left = list(detections)
        # Confirmed tracks choose first, so that a passing fragment cannot take a thing's place.
        for tracks in (self.confirmed, [track for track in self.tracks if track.id is None]):
            taken = {index: track for track, index in assign(tracks, left, self._settings)}
            for index, track in taken.items():
                track.update(left[index])
            left = [detection for index, detection in enumerate(left) if index not in taken]
        for detection in left:
            if len(self.tracks) < _MOST_TRACKS and not self._is_a_part(detection):
                self.tracks.append(Track(detection, pose, self._settings))
        for track in self.tracks:
            if track.id is None and self._is_proven(track, pose):
                track.id = next(self._ids)
        self._merge_duplicates()

    def adopt(self, shown: Detection, pose: Pose) -> Track:
        """Return a confirmed track on what an operator has shown, with its id if it has one."""
        track = Track(shown, pose, self._settings)
        known = max(self.confirmed, key=track.shared_area, default=None)
        if known is not None and track.shared_area(known) > _SAME_AREA:
            track.id, track.label, track.filter.velocity = known.id, known.label, known.velocity
            self.remove(known)
        track.id = track.id or next(self._ids)
        self.tracks.append(track)
        return track

    def remove(self, track: Track) -> None:
        """Forget a track."""
        self.tracks.remove(track)

    def _merge_duplicates(self) -> None:
        """Of two tracks of blobs on one thing, keep the better known id and the better state."""
        blobs = [track for track in self.confirmed if track.source is not Source.BOX]
        if len(blobs) < 2:
            return
        states = np.array([(track.direction, track.half_size, track.velocity) for track in blobs])
        direction, size, velocity = states.swapaxes(0, 1)
        reach = _INSIDE * np.maximum(size[:, None], size)
        is_inside = (np.abs(direction[:, None] - direction) < reach).all(axis=2)
        speed = np.hypot(*velocity.T)
        unlike = np.linalg.norm(velocity[:, None] - velocity, axis=2)
        is_alike = unlike < _ALIKE_SHARE * np.maximum(speed[:, None], speed) + _ALIKE_RATE
        for pair in np.argwhere(np.triu(is_inside & is_alike, 1)).tolist():
            kept, other = sorted((blobs[index] for index in pair), key=lambda t: -t.evidence_s)
            if kept in self.tracks and other in self.tracks:
                if other.existence * other.size > kept.existence * kept.size:
                    kept.take_over(other)
                self.remove(other)

    def _is_a_part(self, detection: Detection) -> bool:
        """Tell a blob that lies within something that was detected just now."""
        return detection.is_blob and any(
            track.detected_at == track.time
            and (np.abs(detection.direction - track.direction) < _INSIDE * track.half_size).all()
            for track in self.tracks
        )

    def _is_proven(self, track: Track, pose: Pose) -> bool:
        """What flickers in place has not moved, and what turns with the head is on the lens."""
        if track.source is not Source.MOTION:
            return track.evidence_s >= self._settings.confirm_s / 2
        if track.evidence_s < self._settings.confirm_s or not track.is_progressing:
            return False
        moved, turned = track.direction - track.origin, np.subtract(pose, track.origin_pose)
        least = math.radians(self._settings.least_travel_deg)
        against_picture = math.dist(moved, turned) - math.hypot(*turned) / 3
        return min(math.hypot(*moved), against_picture) >= least

    def _is_alive(self, track: Track) -> bool:
        if track.source is Source.BOX:
            return track.is_followed or track.unseen_s <= self._settings.memory_s
        if track.id is None:
            return track.unseen_s <= _TENTATIVE_GAP_S
        return track.unseen_s <= self._settings.memory_s * min(1, track.evidence_s / _PROVEN_S)
