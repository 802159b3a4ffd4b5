"""Tracking by detection, after SORT (Bewley et al., 2016), in pan and tilt and with colour."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from saccadia.hal.geometry import Pinhole, Pose, separation
from saccadia.hal.support.arrays import Array, Image
from saccadia.robot.env.box import Box
from saccadia.robot.policies.baselines.direction_filter import DirectionFilter
from saccadia.robot.policies.baselines.kalman_settings import TrackSettings

_BANDS, _BINS = 3, 6
_LEAST_NOISE = math.radians(0.1)
_SIZE_RATE, _COLOUR_RATE = 0.25, 0.05
"""The share of a track's size and colour that each match replaces."""
_FEWEST_HITS = 3


class Measurement(NamedTuple):
    """One box, in radians."""

    direction: Pose
    sides: Array
    colour: Array
    """The square root of a colour histogram in each of three bands, with unit length."""

    @classmethod
    def of(cls, box: Box, camera: Pinhole, pose: Pose, image: Image) -> Self:
        """Measure a box in `camera`'s pixels. `image` is that picture, at any size."""
        scale = image.shape[1] / camera.width
        x, y, w, h = box.scaled(scale, scale)
        # A box's sides are mostly background.
        middle = cv2.getRectSubPix(
            image, (math.ceil(0.6 * w), max(_BANDS, round(h))), (x + w / 2 - 0.5, y + h / 2 - 0.5)
        )
        counts = [
            cv2.calcHist([band], [0, 1, 2], None, [_BINS] * 3, [0, 256] * 3).ravel()
            for band in np.array_split(middle, _BANDS)
        ]
        colour = np.sqrt(np.concatenate(counts) / np.sum(counts))
        return cls(box.direction(camera, pose), np.array(box.angular_size(camera)), colour)


@dataclass(eq=False)
class KalmanTrack:
    """One thing, over time."""

    id: int
    filter: DirectionFilter
    sides: Array
    colour: Array
    born_at: float
    anchor: Pose
    """Where it was first seen, or last counted as having moved."""
    moved_at: float = -math.inf
    hits: int = 1

    @property
    def size(self) -> float:
        """The geometric mean of its sides."""
        return math.sqrt(self.sides.prod())


class KalmanTracks:
    """Matches each picture's boxes to tracks, one to one."""

    def __init__(self, settings: TrackSettings) -> None:
        self._settings = settings
        self.tracks: list[KalmanTrack] = []
        self.kept: KalmanTrack | None = None
        """A track that is never deleted, and is looked for among new ones when it is lost."""
        self._begun = 0

    def is_confirmed(self, track: KalmanTrack) -> bool:
        """Tell whether a track has been seen too often to be a false alarm."""
        seen_s = track.filter.measured_at - track.born_at
        return track.hits >= _FEWEST_HITS and seen_s >= self._settings.confirm_s

    def keep(self, shown: Measurement, time: float) -> None:
        """Keep the track that fits a box, or else a new one."""
        self.kept = None
        pairs = self._assign([shown])
        self.kept = pairs[0][0] if pairs else self._begin(shown, time)
        self.kept.sides, self.kept.colour = shown.sides, shown.colour
        if pairs:
            self.kept.filter.predict(time, self._agility(self.kept))
            self.kept.filter.update(shown.direction, np.full(2, _LEAST_NOISE))

    def update(self, found: Sequence[Measurement], time: float) -> None:
        """Take in the boxes of the picture that was exposed at `time`."""
        for track in self.tracks:
            track.filter.predict(time, self._agility(track))
        pairs = self._assign(found)
        for track, index in pairs:
            self._correct(track, found[index], time)
        self.tracks = [track for track in self.tracks if self._lasts(track, time)]
        for index in sorted(set(range(len(found))) - {index for _, index in pairs}):
            self._begin(found[index], time)
        self._recognise(time)

    def _agility(self, track: KalmanTrack) -> float:
        return self._settings.agility * track.size

    def _noise(self, sides: Array) -> Array:
        return self._settings.noise * sides + _LEAST_NOISE

    def _begin(self, first: Measurement, time: float) -> KalmanTrack:
        self._begun += 1
        noise, coast_s = self._noise(first.sides), self._settings.coast_s
        estimate = DirectionFilter(first.direction, noise, time, coast_s)
        track = KalmanTrack(self._begun, estimate, first.sides, first.colour, time, first.direction)
        self.tracks.append(track)
        return track

    def _assign(self, found: Sequence[Measurement]) -> list[tuple[KalmanTrack, int]]:
        """Match established tracks first, so that a stray box's track cannot rob one of them."""
        pairs: list[tuple[KalmanTrack, int]] = []
        free = list(range(len(found)))
        established = [t for t in self.tracks if t is self.kept or self.is_confirmed(t)]
        for tracks in (established, [t for t in self.tracks if t not in established]):
            if tracks and free:
                costs = self._costs(tracks, [found[index] for index in free])
                matches = zip(*linear_sum_assignment(costs), strict=True)
                pairs += [(tracks[r], free[c]) for r, c in matches if costs[r, c] < 0]
                free = sorted(set(free) - {index for _, index in pairs})
        return pairs

    def _costs(self, tracks: Sequence[KalmanTrack], found: Sequence[Measurement]) -> Array:
        """Return each pair's negative log likelihood less the gate; 0 for no match."""
        settings = self._settings
        directions, sides, colours = map(np.array, zip(*found, strict=True))
        own_sides = np.array([track.sides for track in tracks])[:, None]
        noise = self._noise(np.maximum(own_sides, sides)) ** 2
        variance = np.array([track.filter.variance for track in tracks])[:, None] + noise
        error = directions - np.array([track.filter.direction for track in tracks])[:, None]
        costs = (error**2 / variance + np.log(variance / noise)).sum(axis=2) / 2
        costs += (np.log(sides / own_sides).mean(axis=2) / settings.size_noise) ** 2 / 2
        costs += settings.colour_weight * (1 - np.array([t.colour for t in tracks]) @ colours.T)
        gated: Array = np.minimum(costs - settings.gate, 0)
        return gated

    def _correct(self, track: KalmanTrack, seen: Measurement, time: float) -> None:
        track.filter.update(seen.direction, self._noise(np.maximum(track.sides, seen.sides)))
        track.hits += 1
        track.sides = track.sides + _SIZE_RATE * (seen.sides - track.sides)
        track.colour = np.sqrt(track.colour**2 + _COLOUR_RATE * (seen.colour**2 - track.colour**2))
        travel = separation(track.filter.direction, track.anchor)
        if travel >= math.radians(self._settings.least_travel_deg):
            track.anchor, track.moved_at = track.filter.direction, time

    def _lasts(self, track: KalmanTrack, time: float) -> bool:
        unseen_s, seen_s = time - track.filter.measured_at, track.filter.measured_at - track.born_at
        # A track that was barely seen is given no longer than it has earned.
        earned_s = math.inf if self.is_confirmed(track) else seen_s + self._settings.confirm_s
        return track is self.kept or unseen_s <= min(self._settings.patience_s, earned_s)

    def _recognise(self, time: float) -> None:
        """Give a lost kept track the place of one that began since, and has its colours."""
        kept = self.kept
        if kept is None or time - kept.filter.measured_at < self._settings.patience_s:
            return
        since = [t for t in self.tracks if t.born_at > kept.filter.measured_at]
        best = max(
            filter(self.is_confirmed, since), key=lambda t: t.colour @ kept.colour, default=None
        )
        if best is not None and 1 - best.colour @ kept.colour <= self._settings.same_colour:
            kept.filter, kept.sides = best.filter, best.sides
            self.tracks.remove(best)
