"""Holds a track that has stopped moving, by how it looked a moment before."""

from collections import deque

from saccadia.attention.tracking.appearance import AppearanceModel
from saccadia.attention.tracking.detections import Detection, Picture, Source, size_of
from saccadia.attention.tracking.track import Track
from saccadia.hal.support.arrays import Array

_BEFORE_S = 0.6
"""Its last picture will not do: of one who leaves by a door, that shows mostly the door."""


class Standstill:
    """Tells one who has stopped from one who has gone. It costs nothing while they move.

    Args:
        least_match: How well the appearance must match.
    """

    def __init__(self, least_match: float) -> None:
        self._least_match = least_match
        self._track: Track | None = None
        self._past: deque[tuple[Picture, Array, Array]] = deque()
        self._appearance: AppearanceModel | None = None

    def update(self, track: Track | None, picture: Picture) -> None:
        """Measure the attended track by its appearance, if nothing else has in this picture."""
        if track is not self._track:
            self._track, self._appearance = track, None
            self._past.clear()
        if track is None or track.source is Source.BOX:
            return
        if track.detected_at == picture.time:
            self._past.append((picture, track.direction, track.half_size))
            while picture.time - self._past[0][0].time > _BEFORE_S:
                self._past.popleft()
            self._appearance = None
        elif self._past and track.unseen_s:
            self._appearance = self._appearance or AppearanceModel(*self._past[0])
            half_size = self._past[0][2]
            size = size_of(half_size)
            score, direction = self._appearance.find(
                picture, track.seen_in, size, track.filter.variance
            )
            if score > self._least_match:
                # It has no blob, so it moves less than the match's own jitter would say.
                velocity = (direction - track.seen_in) / track.unseen_s / 2
                track.update(
                    Detection(Source.APPEARANCE, picture.time, direction, half_size, velocity)
                )
