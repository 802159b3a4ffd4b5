"""The gaze as section 3 of the paper has it, with only the corrections that it needs to run."""

import math

import numpy as np

from saccadia.attention.dynamics import Dynamics
from saccadia.attention.gaze.imm import (
    DIRECTION,
    SALIENCY,
    STATE_SIZE,
    VELOCITY,
    GazeImm,
    transition,
)
from saccadia.attention.gaze.state import GazeSettings, GazeState
from saccadia.attention.modes import Mode
from saccadia.attention.saliency.maxima import local_maxima
from saccadia.hal.geometry import AngularVelocity, Pinhole, Pose
from saccadia.hal.support.arrays import Array

MAXIMA = 10
_FRAME_S = 1 / 30
_SAME_DISTANCE, _SAME_BEARING = math.radians(1), math.radians(45)
"""The paper sorts by one key after another, which needs ties: closer than this is a tie."""


class PaperGaze:
    """An IMM whose modes each take one of the map's local maxima as their measurement.

    Taken literally, fixation measures its own state and wins every frame; here it takes the nearest
    maximum.

    Args:
        settings: Gives the measurement noise.
        dynamics: The kernel, the process noise and the modes' starting means.
        camera: The camera whose pixels the means of eq. 16 are in.
    """

    def __init__(self, settings: GazeSettings, dynamics: Dynamics, camera: Pinhole) -> None:
        self._dynamics, self._camera = dynamics, camera
        self._noise = np.full(2, (math.radians(settings.position_noise_deg) * camera.focal_px) ** 2)
        self._imm = GazeImm()
        self._imm.restart(np.zeros(STATE_SIZE), np.full(STATE_SIZE, 0.1), np.full(len(Mode), 1 / 3))
        per_pixel = -1 / camera.focal_px / _FRAME_S ** np.array([1, 1, 2, 2])
        for mode, mean in zip(self._imm.filters, dynamics.means, strict=True):
            mode.x = np.array([0.0, 0.0, *(per_pixel * mean[:4]), mean[4]])
        self.state = GazeState()
        self.maxima = np.empty((0, 2))
        """The pan and tilt of the latest map's local maxima, highest first."""

    def update(self, saliency: Array, pose: Pose, dt: float) -> GazeState:
        """Take one step on a float32 map that covers the picture taken from `pose`."""
        imm, grid = self._imm, self._camera.resized(saliency.shape[1], saliency.shape[0])
        cells, values = local_maxima(saliency, MAXIMA)
        self.maxima = grid.directions(cells, pose)
        if not len(values):
            self.state = GazeState(self.state.direction)
            return self.state

        def measure(states: Array) -> Array:
            pixels = self._camera.pixels(states[..., DIRECTION], pose)
            return np.concatenate((pixels, states[..., SALIENCY:]), axis=-1)

        imm.advance(transition(self._dynamics, dt))
        measurements = np.column_stack((self._camera.pixels(self.maxima, pose), values))
        choices = [self._choose(mode, values) for mode in Mode]
        densities = imm.score(measure, np.append(self._noise, 0.1**2), measurements)
        imm.conclude(densities[list(Mode), choices], choices, measurements)
        mode = Mode(int(imm.mu.argmax()))
        direction = Pose(*imm.x[DIRECTION].tolist())
        velocity = AngularVelocity(*imm.x[VELOCITY].tolist())
        jumped = mode is Mode.SACCADE and self.state.mode is not Mode.SACCADE
        self.state = GazeState(
            direction, velocity, mode, tuple(imm.mu.tolist()), choices[mode], jumped, attending=True
        )
        return self.state

    def _choose(self, mode: Mode, values: Array) -> int:
        """Eqs. 12 and 13: order the maxima by saliency, distance and bearing, as `mode` does."""
        predicted = self._imm.filters[mode].x
        offsets = (self.maxima - predicted[DIRECTION]) @ (1, 1j)
        if mode is Mode.FIXATION:
            return int(abs(offsets).argmin())
        heading = complex(*predicted[VELOCITY])
        distance = abs(offsets) // _SAME_DISTANCE
        bearing = abs(np.angle(offsets * heading.conjugate())) // _SAME_BEARING
        keys = (
            (-values, distance, bearing) if mode is Mode.SACCADE else (distance, bearing, -values)
        )
        return int(np.lexsort(keys[::-1])[0])
