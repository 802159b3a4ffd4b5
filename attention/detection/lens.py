"""Learns what is fixed to the picture, such as a burnt-in clock or a speck on the lens."""

import math
from typing import Protocol

import cv2
import numpy as np

from saccadia.attention.running_mean import share_of
from saccadia.attention.saliency.motion import Motion
from saccadia.hal.support.arrays import Array

_MEMORY = math.radians(8)
"""The turn over which the share is taken."""
_LEAST_TURN, _LONGEST_TURN = math.radians(0.03), math.radians(1.5)
"""In one frame. A single frame of a saccade must not decide."""
_FIXED_SHARE = 0.3
_NEAR = math.radians(2.5)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Attended(Protocol):
    """What the head is turning to, or pursuing."""

    half_size: Array
    is_of_the_scene: bool

    @property
    def direction(self) -> Array:
        """Of its centre."""


class FixedToPicture:
    """For each cell, the share of the head's latest turning in which it seemed to move.

    What is fixed to the picture seems to move whenever the head turns. In pursuit, so do the
    target and whatever goes along with it, so only other turns can add to the share.
    """

    def __init__(self) -> None:
        self._share: Array | None = None
        self._pose = (0.0, 0.0)

    def removed_from(self, motion: Motion, target: Attended | None) -> Motion:
        """Take in one frame's motion, and return that of the scene."""
        turn, self._pose = math.dist(motion.pose, self._pose), motion.pose
        if self._share is None:
            self._share = np.zeros((motion.grid.height, motion.grid.width), np.float32)
            return motion
        if turn < _LEAST_TURN:
            return motion
        is_target, is_pursuit = np.zeros(len(motion.cells), bool), False
        if target:
            reach = target.half_size + _NEAR
            is_pursuit = bool((np.abs(target.direction - motion.pose) < reach).all())
            if is_pursuit or target.is_of_the_scene:
                is_target = (np.abs(motion.directions - target.direction) < reach).all(axis=1)

        shares, rate = self._share.ravel(), share_of(min(turn, _LONGEST_TURN), _MEMORY)
        before = shares[motion.cells]
        shares *= 1 - rate
        shares[motion.cells] = np.where(is_target | is_pursuit, before, shares[motion.cells] + rate)

        # Undoing the turn leaves a second copy, where the scenery behind it has gone.
        copy = cv2.warpPerspective(self._share, motion.scenery_shift, self._share.shape[::-1])
        fixed = cv2.dilate(cv2.max(self._share, copy), _NEIGHBOURS).ravel()[motion.cells]
        return motion.at((fixed < _FIXED_SHARE) | is_target)
