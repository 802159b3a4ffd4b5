"""Motion saliency as an observation, for a learned policy that would rather not read pixels."""

import math

import cv2
import numpy as np
from gymnasium import spaces

from saccadia.attention.saliency.maxima import local_maxima
from saccadia.attention.saliency.motion import Motion, MotionSaliency, MotionSettings
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array, Image
from saccadia.robot.env.exposures import ExposureTimer
from saccadia.robot.env.observation import View

MAP_SIZE = (64, 48)
CANDIDATE_FIELDS = ("pan", "tilt", "pan_rate", "tilt_rate", "saliency")
_POOLING = math.radians(3)
"""A candidate's rates are those of the moving cells about this near to it."""


def map_space() -> spaces.Box:
    """Return the space of `saliency_map`: a grey picture, which learning libraries convolve."""
    return spaces.Box(0, 255, (MAP_SIZE[1], MAP_SIZE[0], 1), np.uint8)


def candidates_space(count: int, rig: RigSpec) -> spaces.Box:
    """Return the space of `candidates`: one flat run of `CANDIDATE_FIELDS` after another."""
    reach = math.tau / rig.limits.amplitude
    high = np.tile(np.array([reach, reach, 1, 1, 1], np.float32), count)
    return spaces.Box(-high, high)


class SaliencyObservation:
    """Follows the motion in one episode's views."""

    def __init__(self, rig: RigSpec) -> None:
        self._limits = rig.limits
        self._saliency = MotionSaliency(MotionSettings(), rig.camera.pinhole)
        self._motion: Motion | None = None
        self._timer = ExposureTimer()

    def update(self, view: View) -> None:
        """Take in the next view."""
        if (dt := self._timer.interval(view)) is not None:
            self._motion = self._saliency.update(view.image, dt, view.frame_pose) or self._motion

    def saliency_map(self) -> Image:
        """Return the map over the whole picture; black until there are two pictures."""
        if self._motion is None:
            return np.zeros((MAP_SIZE[1], MAP_SIZE[0], 1), np.uint8)
        scaled = cv2.resize(self._motion.saliency, MAP_SIZE, interpolation=cv2.INTER_AREA)
        return cv2.convertScaleAbs(scaled, alpha=255)[..., None]

    def candidates(self, count: int, view: View) -> Array:
        """Return the map's peaks, padded with zeros.

        Offsets and rates are in the action's units: a candidate's first four numbers aim at it.
        """
        rows = np.zeros((count, len(CANDIDATE_FIELDS)), np.float32)
        if (motion := self._motion) is not None:
            cells, values = local_maxima(motion.saliency, count)
            directions = motion.grid.directions(cells, motion.pose)
            squared = np.square(directions[:, None] - motion.directions).sum(axis=2)
            weights = np.exp(-squared / (2 * _POOLING**2)) * motion.reliability
            rates = weights @ motion.rates / (weights.sum(axis=1, keepdims=True) + 1e-3)
            found = rows[: len(values)]
            found[:, :2] = (directions - view.pose) / self._limits.amplitude
            found[:, 2:4] = (rates / self._limits.speed).clip(-1, 1)
            found[:, 4] = values.clip(0, 1)
        return rows.ravel()
