"""The motion that is usual at each place in pan and tilt."""

import math
from collections.abc import Sequence

import numpy as np

from saccadia.attention.detection.detections import Source
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.selection.grid import SphereGrid
from saccadia.attention.tracking.track import Track
from saccadia.hal.geometry import Pinhole, Pose


class UsualMotion:
    """How used the head is, at each place, to motion that goes nowhere: foliage, water, screens.

    Such motion raises a place's level, and a thing that travels through lowers it. Faint and
    strong motion have a level each, so that snow does not hide a person.
    """

    def __init__(self, camera: Pinhole, settings: AttentionSettings) -> None:
        self._grid, self._settings = SphereGrid(settings.memory.cell_deg, camera), settings
        shape = *self._grid.shape, 2
        self._level, self._trend = np.zeros((2, *shape), np.float32)
        self._moved_at = np.full(shape, -math.inf)

    def update(self, tracks: Sequence[Track], pose: Pose, time: float, dt: float) -> None:
        """Learn from the places in view."""
        settings, grid = self._settings, self._grid
        trends = {track: self._trend_of(track) for track in tracks if track.detected_at == time}
        # A traveller comes last, as its limbs go to and fro. It also clears the way behind it.
        for track in sorted(filter(trends.get, trends), key=trends.__getitem__, reverse=True):
            behind = (track.travel.mean - track.direction) / 2 * (trends[track] < 0)
            reach = track.half_size + abs(behind) + grid.cell
            levels = *grid.window(track.direction + behind, reach), slice(_strength(track) + 1)
            self._trend[levels], self._moved_at[levels] = trends[track], time
        view = grid.view(pose)
        # A bough rests as it turns.
        is_busy = time - self._moved_at[view] < settings.tracking.course_s
        learning = self._trend[view] / settings.habituation_s
        change = np.where(is_busy, learning, -2 / settings.memory.activity_s)
        self._level[view] = (self._level[view] + change * dt).clip(0, 2)

    def note_false_alarm(self, track: Track) -> None:
        """Learn from a look at something that was over at once."""
        window = self._grid.window(track.origin, track.half_size + 2 * self._grid.cell)
        self._level[*window, : _strength(track) + 1] += 1 / 2

    def familiarity(self, track: Track) -> float:
        """Return from 0 to 1 how usual a track is. One that travels in or out is not."""
        if track.source is Source.BOX:
            return 0.0
        cells = (self._grid.index(place.tolist()) for place in (track.direction, track.travel.mean))
        levels = [float(self._level[*cell, _strength(track)]) for cell in cells]
        return min(1.0, min(levels) if self._is_passing(track) else max(levels))

    def _is_passing(self, track: Track) -> bool:
        covered = math.dist(track.direction, track.origin) + track.size
        return covered > math.radians(self._settings.memory.roam_deg) and track.is_travelling

    def _trend_of(self, track: Track) -> float:
        if track.source is not Source.MOTION or (track.id is None and track.existence < 1 / 2):
            return 0.0
        if self._is_passing(track):
            return -1.0
        return 1 / 2 if track.is_progressing else 1.0


def _strength(track: Track) -> int:
    """Return 1 for a track that is at least half as salient as a plain mover, and else 0."""
    return int(track.saliency > 1 / 2)
