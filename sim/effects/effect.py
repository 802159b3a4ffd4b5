"""What an effect of the world is, and the ways of painting that effects share."""

from typing import Protocol

import cv2

from saccadia.hal.geometry import Pose
from saccadia.hal.support.arrays import Array, Image


class Effect(Protocol):
    """Something that keeps its place in pan and tilt. Its seed and the time settle how it looks."""

    def apply(self, image: Image, time: float, pose: Pose) -> Image:
        """Return `image`, which it may overwrite, with the effect as seen from `pose`."""


def scaled(image: Image, gain: Array) -> Image:
    """Multiply a picture by a float32 `gain` of its own shape."""
    return cv2.multiply(image, gain, dtype=cv2.CV_8U)


def lay_over(behind: Image, colour: Image, cover: Image) -> None:
    """Paint over RGB `behind` in place. `colour` is already weighted by `cover`, which is grey."""
    through = cv2.cvtColor(cv2.bitwise_not(cover), cv2.COLOR_GRAY2RGB)
    cv2.add(cv2.multiply(behind, through, through, 1 / 255), colour, behind)
