"""Holds the one that is followed by its appearance, and knows it again when it comes back."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from saccadia.attention.tracking.appearance import AppearanceModel
from saccadia.attention.tracking.colours import colour_distance, colour_signature
from saccadia.attention.tracking.detections import Detection, Picture, Source, size_of
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.tracking.track import Track
from saccadia.hal.support.arrays import Array

_ZOOM_STEP, _LARGEST = 1.04, math.radians(90)
_FIRST_SCORE, _FIRST_DISTANCE = 0.5, 0.15
"""The match and the colour distance that are taken as usual until its own are known."""
_BEST_USUAL_SCORE = 0.7
"""One who stands matches almost perfectly, which must not be expected once they walk."""
_LEAD = 0.15
"""By how much another track must be the likelier to be taken instead."""
_EVEN, _CERTAIN, _BEST_SHARE = 0.5, 0.9, 1.2
"""Likenesses: of what may as well be it as not, of what needs no check, and the most."""
_RECENT_S, _BOX_LASTS_S = 0.4, 0.7
_DISTANCE_COST = 0.08
"""What it costs a rival to be as far away as the followed one can have got."""
_PACE = 1.5
"""In sizes a second."""
_MOST_RESIZE = 1.4
_COLOUR_MEMORY = 4
"""Its colours are remembered this many times longer than its shape, which turns and strides."""


class _Match(NamedTuple):
    """How like the followed one something is."""

    shape: float
    """The match of its shape, as a share of the usual."""
    colour_distance: float
    direction: Array
    half_size: Array


class Follower:
    """Searches round one track in each picture, and compares one other track with it."""

    def __init__(self, track: Track, picture: Picture, settings: TrackingSettings) -> None:
        self.track, self._settings = track, settings
        track.is_followed = True
        self._appearance = AppearanceModel(picture, track.direction, track.half_size)
        self._colours = colour_signature(picture, track.direction, track.half_size)
        self._zooms = cycle((_ZOOM_STEP, 1 / _ZOOM_STEP))
        self._usual_score, self._usual_distance = _FIRST_SCORE, _FIRST_DISTANCE
        self._began_at = self._matched_at = picture.time
        self._likeness = 1.0
        self._rivals: dict[Track, tuple[float, float]] = {}
        """When each other track was last compared, and its mean likeness."""

    @property
    def hidden_s(self) -> float:
        """How long ago its appearance was last matched, or a detector last found it."""
        return self.track.time - max(self._matched_at, self.track.boxed_at)

    @property
    def is_sure(self) -> bool:
        """Whether what it is on has of late looked like the one that was shown."""
        return self._is_boxed or self._likeness > self._settings.least_match

    @property
    def _is_boxed(self) -> bool:
        return self.track.time - self.track.boxed_at < _BOX_LASTS_S

    def update(self, picture: Picture, dt: float, tracks: Sequence[Track]) -> Track | None:
        """Measure the track in a picture. Return another track, if that proves to be the same."""
        track, settings = self.track, self._settings
        match = self._match(picture, track.direction, track.half_size, track.filter.variance)
        likeness = self._likeness_of(match)
        self._likeness += (likeness - self._likeness) * -math.expm1(-dt / _RECENT_S)
        is_hidden = self.hidden_s > _RECENT_S
        if likeness > (settings.return_match if is_hidden else settings.least_match):
            self._accept(picture, match, min(1.0, likeness), dt)
        lowest = track.half_size[1] / 3
        others = [other for other in tracks if other is not track and other.half_size[1] > lowest]
        return self._compare_rival(picture, others)

    def _match(
        self, picture: Picture, direction: Array, half_size: Array, variance: Array | float
    ) -> _Match:
        size = size_of(half_size)
        score, found = self._appearance.find(picture, direction, size, variance)
        colours = colour_signature(picture, found, half_size)
        distance = 1.0 if colours is None else colour_distance(self._colours, colours)
        return _Match(score / self._usual_score, distance, found, half_size)

    def _likeness_of(self, match: _Match) -> float:
        """Return about 1 for the followed one as it usually looks, and less for anything else."""
        excess = match.colour_distance - self._usual_distance
        return min(match.shape, _BEST_SHARE) - self._settings.colour_weight * excess

    def _accept(self, picture: Picture, match: _Match, sureness: float, dt: float) -> None:
        track, zoom = self.track, next(self._zooms)
        zoomed = self._appearance.find(picture, match.direction, track.size * zoom, 0.0)
        is_resized = zoomed.score > match.shape * self._usual_score and track.size * zoom < _LARGEST
        half_size = track.half_size * (math.sqrt(zoom) if is_resized else 1)
        seen = Detection(Source.APPEARANCE, picture.time, match.direction, half_size)
        track.update(seen._replace(score=sureness**2))
        self._matched_at = picture.time
        # At first there is only one picture of it to go by, so it learns faster.
        memory_s = min(
            self._settings.appearance_memory_s, picture.time - self._began_at + _RECENT_S
        )
        rate = -math.expm1(-dt / memory_s) * sureness**2
        self._appearance.learn(picture, match.direction, track.size, rate)
        self._usual_score = min(
            self._usual_score * (1 + rate * (match.shape - 1)), _BEST_USUAL_SCORE
        )
        self._usual_distance += rate / 2 * (match.colour_distance - self._usual_distance)
        if (colours := colour_signature(picture, match.direction, half_size)) is not None:
            known = colours if self._colours is None else self._colours
            self._colours = known + rate / _COLOUR_MEMORY * (colours - known)

    def _compare_rival(self, picture: Picture, others: Sequence[Track]) -> Track | None:
        """Compare the track that has waited longest, and become it if it is far likelier."""
        track, settings = self.track, self._settings
        self._rivals = {other: self._rivals.get(other, (-math.inf, _EVEN)) for other in others}
        seen = [other for other in others if picture.time - other.detected_at < _RECENT_S]
        if not seen or self._likeness > (_EVEN if self._is_boxed else _CERTAIN):
            return None
        other = min(seen, key=lambda other: self._rivals[other][0])
        ratio = other.half_size[1] / track.half_size[1]
        scale = math.sqrt(min(max(ratio, 1 / _MOST_RESIZE), _MOST_RESIZE))
        match = self._match(picture, other.direction, track.half_size * scale, math.inf)
        likeness = (self._rivals[other][1] + self._likeness_of(match)) / 2
        self._rivals[other] = picture.time, likeness
        reach = track.size * _PACE * (1 + self.hidden_s)
        likeness -= _DISTANCE_COST * min(2.0, math.dist(match.direction, track.seen_in) / reach)
        if likeness < max(settings.least_match + _LEAD / 3, self._likeness + _LEAD):
            return None
        track.take_over(other)
        track.filter.direction, track.half_size = match.direction, match.half_size
        self._matched_at, self._likeness = picture.time, likeness
        return other
