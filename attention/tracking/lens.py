"""Learns what is fixed to the picture, such as a burnt-in clock or a speck on the lens."""

import math

import cv2
import numpy as np

from saccadia.attention.saliency.motion import Motion
from saccadia.attention.tracking.track import Track
from saccadia.hal.support.arrays import Array

_MEMORY = math.radians(8)
"""The turn over which the share is taken."""
_LEAST_TURN, _LONGEST_TURN = math.radians(0.03), math.radians(1.5)
"""In one frame. A single frame of a saccade must not decide."""
_FIXED_SHARE = 0.3
_NEAR = math.radians(2.5)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class FixedToPicture:
    """For each cell, the share of the head's latest turning in which it seemed to move.

    What is fixed to the picture seems to move whenever the head turns. In pursuit, so do the
    target and whatever goes along with it, so only other turns can add to the share.
    """

    def __init__(self) -> None:
        self._share: Array | None = None
        self._pose = (0.0, 0.0)

    def real_cells(self, motion: Motion, target: Track | None) -> Array:
        """Take in one frame's motion, and tell which of its cells are of the scene."""
        turn, self._pose = math.dist(motion.pose, self._pose), motion.pose
        is_real = np.ones(len(motion.cells), bool)
        if self._share is None:
            self._share = np.zeros((motion.grid.height, motion.grid.width), np.float32)
            return is_real
        if turn < _LEAST_TURN:
            return is_real
        is_target, shares = ~is_real, self._share.ravel()
        before = shares[motion.cells]
        rate = -math.expm1(-min(turn, _LONGEST_TURN) / _MEMORY)
        shares *= 1 - rate
        if target and (np.abs(target.direction - motion.pose) < target.half_size + _NEAR).all():
            is_target = (
                np.abs(motion.directions - target.direction) < target.half_size + _NEAR
            ).all(axis=1)
            shares[motion.cells] = before
        else:
            shares[motion.cells] += rate
        is_real = cv2.dilate(self._share, _NEIGHBOURS).ravel()[motion.cells] < _FIXED_SHARE
        return is_real | is_target
