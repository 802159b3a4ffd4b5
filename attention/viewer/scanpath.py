"""A viewer's scan-path: the IMM chooses between its target and the other peaks of a map."""

import math

import cv2
import numpy as np
from pydantic import Field

from saccadia.attention.dynamics import Dynamics
from saccadia.attention.gaze.peaks import Candidates, Gaze
from saccadia.attention.gaze.state import GazeSettings, GazeState
from saccadia.attention.modes import Mode
from saccadia.attention.saliency.flow import track
from saccadia.attention.saliency.maps import resize, unit_range
from saccadia.attention.saliency.maxima import local_maxima
from saccadia.attention.saliency.motion import CELL_PX
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image

_PEAKS = 6
_TARGET_RADIUS_CELLS = 2
_SURROUNDINGS = 0.07
"""A standard deviation, as a share of the picture's width."""
_SHARPNESS = 0.1
"""How much a place's own saliency counts beside that of its surroundings, as an exponent."""
_HABITUATION_S = 0.5
"""The time constant with which a fixated target loses priority; pursued, it lasts twice that."""
_FLOW_ERROR = 0.4
"""The error of flow, as a share of its speed."""
_PATIENCE_S = 0.15


class EyeSettings(GazeSettings):
    """The gaze decision, set to change targets as often as a person does."""

    switch_ratio: float = Field(default=0.9, gt=0, le=1e6)
    least_saliency: float = Field(default=0.05, ge=0, le=1)
    position_noise_deg: float = Field(default=0.2, gt=0, le=30)
    velocity_noise_deg_s: float = Field(default=3.0, gt=0, le=1000)
    hold_s: float = Field(default=0.15, ge=0, le=60)
    """For this long after a saccade the target is favoured over its equals; then, ever less."""


class Eye:
    """Moves a gaze over the maps of a video, which have the size of `grid`.

    A map's peak wanders, and trails whatever moves. So saliency only offers places to look; optical
    flow says how each moves, and carries along the one that is looked at.
    """

    def __init__(self, settings: EyeSettings, dynamics: Dynamics, grid: Pinhole) -> None:
        self._hold_s, self._grid = settings.hold_s, grid
        self._gaze = Gaze(settings, dynamics, grid)
        self.reset()

    def reset(self) -> None:
        """Let go of the target, as at a scene cut."""
        self._gaze.release()
        self._target = np.empty((0, 2))
        self._dwell_s = 0.0
        self._grey: Image | None = None

    def update(self, image: Image, saliency: Array, dt: float) -> GazeState:
        """Take one step on an RGB picture and its float32 map."""
        grid, held = self._grid, len(self._target)
        priority = self._priority(saliency)
        # With the target cut out, the rest of a face or a body still offers a place to go to.
        elsewhere = priority.copy()
        for cell in self._target.round().astype(int).tolist():
            cv2.circle(elsewhere, cell, _TARGET_RADIUS_CELLS, 0, cv2.FILLED)
        places = np.vstack((self._target, local_maxima(elsewhere, _PEAKS)[0]))
        shifts = self._shifts(image, places)
        places[:held] = (places[:held] + shifts[:held]).clip(0, (grid.width - 1, grid.height - 1))

        directions, origins = grid.directions(np.stack((places, places - shifts)), Pose())
        velocities = (directions - origins) / dt
        errors = _FLOW_ERROR * np.outer(np.hypot(*velocities.T), (dt, dt, 1, 1))
        columns, rows = places.round().astype(int).T
        values = priority[rows, columns].astype(float)
        values[:held] *= math.exp(min((self._hold_s - self._dwell_s) / _HABITUATION_S, 10))
        candidates = Candidates(directions, velocities, values, half_sizes=0.0, doubt=errors)
        state = self._gaze.update(candidates, Pose(), dt, _PATIENCE_S)

        self._target = places[:held] if state.chosen is None else places[[state.chosen]]
        wear_s = dt / 2 if state.mode is Mode.PURSUIT else dt
        self._dwell_s = 0.0 if state.jumped else self._dwell_s + wear_s
        return state

    def _priority(self, saliency: Array) -> Array:
        """Weigh each place by what the eye would take in from there, with peak 1."""
        saliency = unit_range(saliency)
        around = cv2.GaussianBlur(saliency, (0, 0), _SURROUNDINGS * self._grid.width)
        return unit_range(around * saliency**_SHARPNESS)

    def _shifts(self, image: Image, cells: Array) -> Array:
        """Return how many cells the picture moved at n × 2 `cells`; 0 where it is blank."""
        small = resize(image, (self._grid.width * CELL_PX, self._grid.height * CELL_PX))
        before, self._grey = self._grey, cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        if before is None or not len(cells):
            return np.zeros_like(cells)
        points = ((cells + 0.5) * CELL_PX - 0.5).astype(np.float32)
        shifts: Array = track(before, self._grey, points, points, window_px=16)[0] / CELL_PX
        return shifts
