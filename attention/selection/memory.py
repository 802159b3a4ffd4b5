"""What is remembered of each place in pan and tilt."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from saccadia.attention.selection.settings import MemorySettings
from saccadia.attention.tracking.detections import Source
from saccadia.attention.tracking.track import Track
from saccadia.hal.geometry import Pinhole, Pose

_LULL_S = 0.6
"""A place counts as busy for this long after its motion: a bough rests as it turns."""
_SPECK_S = 0.03
"""Motion with less evidence than this teaches nothing."""
_ENTRANCE_S = 2.0
"""Where a thing is after this long counts for half as much as where it came in."""
_MOST_OVERDUE, _CLEAR_GAIN = 4.0, 1.3
_FIRST_VIEW = 0.03
"""The activity that is assumed where the head was first pointed, as a user chose that."""
_FORGETTING = 0.1
"""How fast a quiet place is forgotten, against how fast a busy one is learnt."""


class _Grid:
    """Cells over the whole sphere, indexed by pan and then tilt."""

    def __init__(self, cell_deg: float) -> None:
        self.cell = math.radians(cell_deg)
        self.shape = round(360 / cell_deg), round(180 / cell_deg)

    def index(self, direction: Iterable[float]) -> tuple[int, int]:
        pan, tilt = (
            min(count - 1, max(0, int(count / 2 + angle / self.cell)))
            for angle, count in zip(direction, self.shape, strict=True)
        )
        return pan, tilt

    def window(self, direction: Iterable[float], half_size: Iterable[float]) -> tuple[slice, slice]:
        (pan, tilt), (across, down) = direction, half_size
        right, bottom = self.index((pan - across, tilt - down))
        left, top = self.index((pan + across, tilt + down))
        return slice(right, left + 1), slice(bottom, top + 1)

    def direction(self, index: Iterable[float]) -> Pose:
        pairs = zip(index, self.shape, strict=True)
        return Pose(*((float(at) + 0.5 - count / 2) * self.cell for at, count in pairs))


class UsualMotion:
    """How used the head is, at each place, to motion that goes nowhere: foliage, water, screens."""

    def __init__(self, camera: Pinhole, habituation_s: float) -> None:
        self._grid, self._habituation_s = _Grid(2), habituation_s
        self._half_view = camera.fov / 2, camera.vertical_fov / 2
        self._level = np.zeros(self._grid.shape, np.float32)
        self._busy_at = np.full(self._grid.shape, -math.inf)

    def update(self, tracks: Sequence[Track], pose: Pose, time: float, dt: float) -> None:
        """Learn from the places in view."""
        travellers = [track for track in tracks if track.is_travelling]
        for track in tracks:
            is_moving = track.source is Source.MOTION and track.detected_at == time
            if not (is_moving and track.evidence_s > _SPECK_S) or track.is_progressing:
                continue
            if not any(map(track.shared_area, travellers)):
                half_size = track.half_size + self._grid.cell
                self._busy_at[self._grid.window(track.direction.tolist(), half_size.tolist())] = (
                    time
                )
        view = self._grid.window(pose, self._half_view)
        change = np.where(time - self._busy_at[view] < _LULL_S, 1, -_FORGETTING)
        self._level[view] = (self._level[view] + change * (dt / self._habituation_s)).clip(0, 1.5)

    def familiarity(self, track: Track) -> float:
        """Return from 0 to 1 how usual a track is. One that has come from elsewhere is not."""
        if track.source is Source.BOX or track.is_travelling:
            return 0.0
        places = track.direction.tolist(), track.travel.mean.tolist()
        return min(1.0, *(float(self._level[self._grid.index(place)]) for place in places)) ** 2


class Activity:
    """Where things have gone by, and when each place was last in view."""

    def __init__(self, camera: Pinhole, settings: MemorySettings) -> None:
        self._grid, self._settings = _Grid(3), settings
        self._half_view = camera.fov / 2.4, camera.vertical_fov / 2.4
        self._activity = np.zeros(self._grid.shape, np.float32)
        self._unseen_s = np.zeros(self._grid.shape, np.float32)
        self._first: Pose | None = None

    def update(self, tracks: Sequence[Track], pose: Pose, dt: float) -> None:
        """Note the view, and where the tracks that go somewhere come in and first go."""
        self._activity *= math.exp(-dt / self._settings.activity_s)
        for track in tracks:
            if not track.unseen_s and math.dist(track.direction, track.origin) > self._grid.cell:
                amount = (
                    dt
                    * min(1.0, track.saliency * track.rarity * track.existence * track.plausibility)
                    ** 2
                )
                amount /= 1 + (track.age_s / _ENTRANCE_S) ** 2
                self._activity[self._grid.index(track.direction.tolist())] += amount
                self._activity[self._grid.index(track.origin.tolist())] += amount
        self._first = self._first or pose
        first = self._grid.index(self._first)
        self._activity[first] = max(self._activity[first], _FIRST_VIEW)
        self._unseen_s += dt
        self._unseen_s[self._grid.window(pose, self._half_view)] = 0

    def best_view(self, pose: Pose) -> Pose | None:
        """Return where most is likely to be happening; None if that is here."""
        overdue = np.minimum(self._unseen_s / self._settings.revisit_s, _MOST_OVERDUE)
        spread = min(self._half_view) / 2 / self._grid.cell
        gains = cv2.GaussianBlur(np.sqrt(self._activity) * (1 + overdue), (0, 0), spread)
        if gains.max() <= _CLEAR_GAIN * gains[self._grid.index(pose)]:
            return None
        best = self._grid.direction(np.unravel_index(gains.argmax(), gains.shape))
        is_first = self._first is not None and self._grid.index(best) == self._grid.index(
            self._first
        )
        return self._first if is_first else best
