"""Draws a decision over the picture that it was made from."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from saccadia.attention.modes import Mode
from saccadia.hal.geometry import Pinhole
from saccadia.hal.support.arrays import Array, Image
from saccadia.robot.live.theme import MODE_COLOURS
from saccadia.robot.live.thumbnails import shrunk
from saccadia.robot.loop import Step

_MAP_SIDE = 80
_MOST_CANDIDATES = 8
_HEAT = (255, 64, 129)
_HEAT_OPACITY = 0.55
_WHITE = (255, 255, 255)
# OpenCV draws between pixels when given coordinates in sixteenths.
_SHIFT = 4


class Overlay(NamedTuple):
    """What to draw, with places as shares of the picture's width and height."""

    mode: Mode
    gaze: Array
    candidates: Array
    saliency: Array | None
    """A small uint8 map."""

    @classmethod
    def of(cls, step: Step, camera: Pinhole) -> Self:
        """Take the little that is needed from `step`."""
        view, decision = step.view, step.decision
        # The aim is for now, and the picture is older: go back to where the target was in it.
        gaze = decision.aim.direction.advanced(decision.aim.velocity, -view.frame_age)
        directions = np.nan_to_num(
            [gaze, *decision.candidates[:_MOST_CANDIDATES]], posinf=0, neginf=0
        )
        places = (camera.pixels(directions, view.frame_pose) + 0.5) / (camera.width, camera.height)
        saliency = decision.saliency
        if saliency is not None:
            saliency = shrunk(cv2.convertScaleAbs(saliency, alpha=255), _MAP_SIDE)
        return cls(decision.mode, places[0].clip(0, 1), places[1:].clip(-1, 2), saliency)

    def draw(self, image: Image, size: tuple[int, int]) -> Image:
        """Return `image` at `size` (width, height), with saliency, candidates and gaze on it."""
        if self.saliency is not None:
            image = _tinted(shrunk(image, max(size)), self.saliency)
        picture = cv2.resize(image, size)
        unit = max(size) / 480
        centre = np.array(size) // 2
        cv2.drawMarker(picture, centre.tolist(), _WHITE, cv2.MARKER_CROSS, round(10 * unit))
        for place in self.candidates:
            _ring(picture, place * size, 7 * unit, _WHITE, 1)
        colour = tuple(bytes.fromhex(MODE_COLOURS[self.mode][1:]))
        _ring(picture, self.gaze * size, 17 * unit, _WHITE, round(4 * unit))
        _ring(picture, self.gaze * size, 17 * unit, colour, max(1, round(2.4 * unit)))
        return picture


def _tinted(image: Image, saliency: Array) -> Image:
    height, width = image.shape[:2]
    opacity = cv2.resize(saliency.astype(np.float32) * (_HEAT_OPACITY / 255), (width, height))
    heat = np.tile(np.array(_HEAT * width, np.uint8), height).reshape(image.shape)
    return cv2.blendLinear(heat, image, opacity, 1 - opacity)


def _ring(picture: Image, at: Array, radius: float, colour: tuple[int, ...], width: int) -> None:
    x, y, r = (round(value * 2**_SHIFT) for value in (at[0] - 0.5, at[1] - 0.5, radius))
    cv2.circle(picture, (x, y), r, colour, width, cv2.LINE_AA, _SHIFT)
