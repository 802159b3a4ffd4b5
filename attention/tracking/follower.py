"""Holds the one that is followed by its appearance, and knows it again when it comes back."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from saccadia.attention.detection.appearance import AppearanceModel
from saccadia.attention.detection.colours import colour_distance, colour_signature
from saccadia.attention.detection.detections import Detection, Picture, Source, size_of
from saccadia.attention.running_mean import share_of, towards
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.tracking.track import Track
from saccadia.hal.support.arrays import Array


class _Match(NamedTuple):
    """The best place for the followed one, near some direction."""

    likeness: float
    """About 1 for the followed one as it usually looks, and less for anything else."""
    direction: Array
    colours: Array | None


class _Course(NamedTuple):
    time: float
    direction: Array
    velocity: Array


class _Comparison(NamedTuple):
    time: float = -math.inf
    mean: float = 1 / 2


class Follower:
    """Searches round one track in each picture, and compares one other place with it.

    In a crossing the search can go off with the one in front. So the followed one's course of a
    moment ago is kept, and whoever looks right and lies nearer to that course is taken instead.
    """

    def __init__(self, track: Track, picture: Picture, settings: TrackingSettings) -> None:
        self.track, self._settings = track, settings
        track.is_followed, track.boxed_at = True, -math.inf
        self._appearance = AppearanceModel(picture, track.direction, track.half_size)
        self._colours = track.colours
        self._began_at = self._matched_at = picture.time
        self._likeness, self._unlearnt_s = 1.0, 0.0
        self._courses = deque([_Course(picture.time, track.direction, track.velocity)])
        self._places = deque([(picture, track.direction)], maxlen=2)
        """Pictures of it that are a size apart, so the older shows where it is now without it."""
        self._rivals: dict[Track, _Comparison] = {}
        """The followed track itself stands for the place to which its old course leads."""

    @property
    def hidden_s(self) -> float:
        """How long ago it was last seen."""
        if not self._settings.appearance:
            return self.track.unseen_s
        return self.track.time - max(self._matched_at, self.track.boxed_at)

    @property
    def is_sure(self) -> bool:
        """Whether what it is on has of late looked like the one that was shown."""
        return self.track.is_boxed or self._likeness > self._settings.least_match

    @property
    def _pace(self) -> float:
        """From 0 when it stands to 1 when it walks, at half its size a second."""
        return min(1.0, 2 * math.hypot(*self.track.steady_velocity) / self.track.size)

    def update(self, picture: Picture, dt: float, tracks: Sequence[Track]) -> Track | None:
        """Measure the track in a picture. Return another track, if that proves to be the same."""
        track, settings = self.track, self._settings
        if not settings.appearance:
            self._likeness = float(track.is_present)
            return None
        match = self._match(picture, track.direction, track.half_size, track.filter.variance)
        is_hidden, is_still = self.hidden_s > settings.smoothing_s, self._pace < 1 / 2
        if track.detected_at == picture.time and not is_hidden:
            # A blob of its size and velocity is it, however it has turned or come into the light.
            match = match._replace(likeness=max(match.likeness, settings.return_match))
        elif is_still and self._is_scenery(match):
            match = match._replace(likeness=0.0)
        self._likeness += (match.likeness - self._likeness) * share_of(dt, settings.smoothing_s)
        # One that seems to stand could be a post, and must match as well as one who returns.
        least = settings.return_match if is_hidden or is_still else settings.least_match
        if match.likeness > least:
            self._accept(picture, match, dt)
        # Anything under half its height is a part of something.
        others = [other for other in tracks if 2 * other.half_size[1] > track.half_size[1]]
        self._rivals = {other: self._rivals.get(other, _Comparison()) for other in others}
        return self._compare_rival(picture)

    def _match(
        self, picture: Picture, direction: Array, half_size: Array, variance: Array | float
    ) -> _Match:
        score, found = self._appearance.find(picture, direction, size_of(half_size), variance)
        if (colours := colour_signature(picture, found, half_size)) is None:
            return _Match(0.0, found, None)
        squared = (colour_distance(self._colours, colours) / self._settings.colour_noise) ** 2
        # Both signatures are noisy, so that is 2 for the same thing.
        return _Match(min(score, 1) - self._settings.mismatch_cost * (squared - 2), found, colours)

    def _is_scenery(self, match: _Match) -> bool:
        """Tell whether its place looked as much like it before it came there."""
        picture, direction = self._places[0]
        if math.dist(direction, match.direction) < self.track.size:
            return False
        before = self._match(picture, match.direction, self.track.half_size, 0.0)
        return before.likeness > match.likeness - 2 * self._settings.mismatch_cost

    def _accept(self, picture: Picture, match: _Match, dt: float) -> None:
        track, settings, time = self.track, self._settings, picture.time
        sureness = min(1.0, match.likeness) ** 2
        seen = Detection(Source.APPEARANCE, time, match.direction, track.half_size, score=sureness)
        track.update(seen)
        self._matched_at = time
        self._courses.append(_Course(time, track.direction, track.steady_velocity))
        while (len(self._courses) - 1) * dt > 2 * settings.course_s:
            self._courses.popleft()
        if math.dist(self._places[-1][1], track.direction) > track.size:
            self._places.append((picture, track.direction))
        # Learning costs as much as searching, and the next frame has little new to teach.
        self._unlearnt_s += dt
        if self._unlearnt_s > settings.blink_s / 2:
            self._learn(picture, match, sureness, self._unlearnt_s)
            self._unlearnt_s = 0.0

    def _learn(self, picture: Picture, match: _Match, sureness: float, dt: float) -> None:
        track, settings, time = self.track, self._settings, picture.time
        # At first there are few pictures of it to go by, so each counts for more. Later it learns
        # as it moves, lest it learn the doorway into which it has gone.
        known_s, weight = time - self._began_at + settings.smoothing_s, sureness
        if known_s > settings.appearance_memory_s:
            weight *= self._pace
        rate = weight * share_of(dt, min(known_s, settings.appearance_memory_s))
        centre = track.direction if track.detected_at == time else match.direction
        growth = self._appearance.learn(picture, centre, track.size, rate)
        share = weight * share_of(dt, settings.blink_s)
        track.half_size = track.half_size * (1 + share * growth)
        if self._colours is None:
            self._colours = match.colours
        elif match.colours is not None:
            rate = weight * share_of(dt, min(known_s, settings.colour_memory_s))
            self._colours = towards(self._colours, match.colours, rate)

    def _compare_rival(self, picture: Picture) -> Track | None:
        """Compare the rival that has waited longest, and become it if it is far likelier."""
        track, expected, bar = self.track, self._expected(), self._bar()
        possible = [rival for rival in self._rivals if self._is_possible(rival, expected, bar)]
        if not possible:
            return None
        rival = min(possible, key=lambda rival: self._rivals[rival].time)
        most = self._settings.size_noise
        growth = min(max(math.log(rival.half_size[1] / track.half_size[1]), -most), most)
        half_size = track.half_size * math.exp(growth / 2)
        place = expected if rival is track else rival.direction
        match = self._match(picture, place, half_size, math.inf)
        mean = (self._rivals[rival].mean + match.likeness - self._detour(match.direction)) / 2
        self._rivals[rival] = _Comparison(picture.time, mean)
        if mean < bar or math.dist(match.direction, track.direction) < 2 * track.noise:
            return None
        track.take_over(rival)
        track.filter.direction, track.half_size = match.direction, half_size
        self._matched_at, self._likeness = picture.time, match.likeness
        if rival is not track:
            return rival
        track.filter.velocity = track.steady_velocity = self._courses[0].velocity
        return None

    def _is_possible(self, rival: Track, expected: Array, bar: float) -> bool:
        if rival is self.track:
            return math.dist(expected, rival.direction) > rival.size / 2
        corners = rival.direction - rival.half_size, rival.direction + rival.half_size
        nearest = expected.clip(*corners)
        return rival.is_present and 1 + self._settings.mismatch_cost - self._detour(nearest) > bar

    def _bar(self) -> float:
        """Return how likely a rival must be. One who has only just vanished will soon be back."""
        settings = self._settings
        lead = settings.return_match - settings.least_match
        hope = math.exp(-self.hidden_s / settings.course_s)
        awaited = settings.least_match + lead * (1 / 2 + 2 * hope)
        return max(self._likeness - self._detour(self.track.direction) + lead, awaited)

    def _expected(self) -> Array:
        """Return where its old course leads by now."""
        time, direction, velocity = self._courses[0]
        return direction + velocity * min(self.track.time - time, 2 * self._settings.memory_s)

    def _detour(self, direction: Array) -> float:
        """Return the likeness that it costs to be so far off its old course."""
        track = self.track
        spread = track.size * (1 + track.time - self._courses[0].time) / 2
        return 2 * self._settings.mismatch_cost * math.dist(direction, self._expected()) / spread
