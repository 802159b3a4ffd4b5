"""Holds a track that has stopped moving, by how it looked a moment before."""

import math
from collections import deque

import numpy as np

from saccadia.attention.detection.appearance import AppearanceModel
from saccadia.attention.detection.detections import Detection, Picture, Source, size_of
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.tracking.track import Track
from saccadia.hal.support.arrays import Array


class Standstill:
    """Tells one who has stopped from one who has gone. It costs nothing while they move."""

    def __init__(self, settings: TrackingSettings) -> None:
        self._settings = settings
        self._track: Track | None = None
        self._past: deque[tuple[Picture, Array, Array]] = deque()
        self._appearance: AppearanceModel | None = None

    def update(self, track: Track | None, picture: Picture) -> None:
        """Measure the attended track by its appearance, if nothing else has in this picture."""
        if track is not self._track:
            self._track, self._appearance = track, None
            self._past.clear()
        if track is None or track.source is Source.BOX or not self._settings.appearance:
            return
        if track.detected_at == picture.time:
            # Its last picture will not do: of one who leaves by a door, that shows mostly the door.
            if track.is_progressing:
                self._past.append((picture, track.direction, track.half_size))
                while picture.time - self._past[0][0].time > self._settings.course_s:
                    self._past.popleft()
                self._appearance = None
        elif self._past and track.unseen_s and track.evidence_s > self._settings.smoothing_s:
            self._appearance = self._appearance or AppearanceModel(*self._past[0])
            half_size = self._past[0][2]
            score, direction = self._appearance.find(
                picture, track.seen_in, size_of(half_size), track.filter.variance
            )
            if score > self._settings.return_match:
                # It has no blob, so it stands, whatever the match's own jitter would say.
                still = Detection(Source.APPEARANCE, picture.time, direction, half_size)
                rate_noise = math.radians(self._settings.agility_deg_s) / 2
                track.update(still._replace(velocity=np.zeros(2), rate_noise=rate_noise))
