"""Keeps the tracks: their births, confirmation, merging and deaths."""

import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from saccadia.attention.detection.detections import Detection, Source
from saccadia.attention.tracking.assignment import assign
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.tracking.track import Track
from saccadia.hal.geometry import Pose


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
        self._begin(left, pose)
        self._merge_duplicates()

    def adopt(self, shown: Detection, pose: Pose) -> Track:
        """Return a confirmed track on what an operator has shown, with its id if it has one."""
        track = Track(shown, pose, self._settings)
        under = [known for known in self.confirmed if track.covers(known.direction)]
        for known, _ in assign(under, [shown], self._settings):
            track.id, track.label, track.filter.velocity = known.id, known.label, known.velocity
            self.remove(known)
        track.id = track.id or next(self._ids)
        self.tracks.append(track)
        return track

    def remove(self, track: Track) -> None:
        """Forget a track."""
        self.tracks.remove(track)

    def _begin(self, detections: Sequence[Detection], pose: Pose) -> None:
        for detection in detections:
            if len(self.tracks) < self._settings.most_tracks and not self._is_a_part(detection):
                self.tracks.append(Track(detection, pose, self._settings))
        for track in self.tracks:
            if track.id is None and self._is_proven(track, pose):
                track.id = next(self._ids)
                track.is_of_the_scene |= math.dist(pose, track.origin_pose) < track.noise / 2

    def _merge_duplicates(self) -> None:
        """Of two tracks of blobs on one thing, keep the better known id and the better state."""
        blobs = [track for track in self.confirmed if track.source is not Source.BOX]
        if len(blobs) < 2:
            return
        states = np.array([(track.direction, track.half_size, track.velocity) for track in blobs])
        direction, size, velocity = states.swapaxes(0, 1)
        noise, agility = np.array([(track.noise, track.agility) for track in blobs]).T
        reach = size + noise[:, None]
        is_inside = (np.abs(direction[:, None] - direction) < reach).all(axis=2)
        is_part = is_inside & (np.linalg.norm(velocity[:, None] - velocity, axis=2) < agility)
        for pair in np.argwhere(np.triu(is_part | is_part.T, 1)).tolist():
            kept, other = sorted((blobs[index] for index in pair), key=lambda t: -t.evidence_s)
            if kept in self.tracks and other in self.tracks:
                if other.existence * other.size > kept.existence * kept.size:
                    kept.take_over(other)
                self.remove(other)

    def _is_a_part(self, detection: Detection) -> bool:
        """Tell a blob that lies within something that was detected just now."""
        return detection.is_blob and any(
            track.detected_at == track.time and track.covers(detection.direction, track.noise)
            for track in self.tracks
        )

    def _is_proven(self, track: Track, pose: Pose) -> bool:
        """What flickers in place has not moved, and what turns with the head is on the lens."""
        if track.source is not Source.MOTION:
            return track.evidence_s >= self._settings.confirm_s / 2
        is_solid = track.solidity > 1 / 2 and track.evidence_s >= self._settings.confirm_s
        if not (is_solid and track.is_progressing):
            return False
        moved, turned = track.direction - track.origin, np.subtract(pose, track.origin_pose)
        # The centre of a wide blob jumps about, as now this part shows and now that.
        jitter = np.minimum(math.hypot(*turned), track.half_size / 2)
        against_picture = math.hypot(*(abs(moved - turned) - jitter).clip(0))
        against_picture -= math.hypot(*turned) / 2
        least = 2 * math.radians(self._settings.least_noise_deg)
        return min(math.hypot(*moved), against_picture) >= least

    def _is_alive(self, track: Track) -> bool:
        settings = self._settings
        if track.source is Source.BOX:
            return track.is_followed or track.unseen_s <= settings.memory_s
        if track.id is None:
            return track.is_present
        is_due = track.unseen_s * track.flow_speed > 2 * math.radians(settings.coast_deg)
        # One that was barely seen is awaited no longer than it has earned.
        return not is_due and track.unseen_s <= min(settings.memory_s, 2 * track.evidence_s)
