"""Depth from two cameras: rectification of a calibrated pair, and semi-global matching."""

import math
from typing import Annotated, Self

import cv2
import numpy as np
from pydantic import Field, model_validator

from saccadia.hal.geometry import Pinhole
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.settings import Settings

MATCH_WIDTH = 640
"""Wider pairs are matched at this width, since matching costs the cube of the width."""

_BLOCK = 5
_SUBPIXELS = 16
_WIDEST_DISPARITY = 0.25
"""As a share of the width. Nearer things are hardly seen alike by both cameras."""
_LEAST_DISPARITY_PX = 0.5
"""Below this, matching noise is as large as the disparity."""

_Row = tuple[float, float, float]
_Matrix = tuple[_Row, _Row, _Row]
_Distortion = Annotated[tuple[float, ...], Field(min_length=4, max_length=14)]


class StereoCalibration(Settings):
    """A pair of cameras, in the terms of OpenCV's `stereoCalibrate`. The left one is the first."""

    size: tuple[Annotated[int, Field(gt=0)], Annotated[int, Field(gt=0)]]
    """The width and height of the pictures that were calibrated."""
    left_matrix: _Matrix
    left_distortion: _Distortion = (0.0, 0.0, 0.0, 0.0)
    right_matrix: _Matrix
    right_distortion: _Distortion = (0.0, 0.0, 0.0, 0.0)
    rotation: _Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    """`R`, from the left camera's frame to the right's."""
    translation_m: _Row
    """`T`, in metres. Its first number is negative."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        across, down, ahead = self.translation_m
        if -across <= math.hypot(down, ahead):
            raise ValueError("translation_m must put the second camera on the right: swap the two")
        if self.baseline_m > 2:
            raise ValueError(f"translation_m is {self.baseline_m:.0f} long: give it in metres")
        for name in ("left_distortion", "right_distortion"):
            if len(getattr(self, name)) not in (4, 5, 8, 12, 14):
                raise ValueError(f"{name} must have 4, 5, 8, 12 or 14 numbers")
        if min(m[i][i] for m in (self.left_matrix, self.right_matrix) for i in (0, 1)) <= 0:
            raise ValueError("the focal lengths in left_matrix and right_matrix must be positive")
        rotation = np.array(self.rotation)
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01):
            raise ValueError("rotation is not a rotation matrix")
        return self

    @property
    def baseline_m(self) -> float:
        """The distance between the two lenses."""
        return math.hypot(*self.translation_m)


class Rectifier:
    """Turns a calibrated pair's raw pictures into those of two parallel `camera`s."""

    def __init__(self, calibration: StereoCalibration, camera: Pinhole) -> None:
        self._size = calibration.size
        left = np.array(calibration.left_matrix), np.array(calibration.left_distortion)
        right = np.array(calibration.right_matrix), np.array(calibration.right_distortion)
        translation = np.array(calibration.translation_m).reshape(3, 1)
        turns = cv2.stereoRectify(
            *left, *right, self._size, np.array(calibration.rotation), translation
        )[:2]
        size = camera.width, camera.height
        self._maps = [
            cv2.initUndistortRectifyMap(*lens, turn, camera.matrix, size, cv2.CV_16SC2)
            for lens, turn in zip((left, right), turns, strict=True)
        ]

    def __call__(self, left: Image, right: Image) -> tuple[Image, Image]:
        """Rectify one pair, which must have the size that was calibrated."""
        for picture in (left, right):
            if picture.shape[1::-1] != self._size:
                width, height = self._size
                raise InputError(
                    f"the pair was calibrated at {width}×{height}, but gives {_size(picture)}"
                )
        return (
            cv2.remap(left, *self._maps[0], cv2.INTER_LINEAR),
            cv2.remap(right, *self._maps[1], cv2.INTER_LINEAR),
        )


def disparity(left: Image, right: Image) -> Array:
    """Match a rectified pair; return float32 pixels for the left picture, 0 where unmatched."""
    if left.shape[:2] != right.shape[:2]:
        raise InputError(f"the left picture is {_size(left)} but the right is {_size(right)}")
    height, width = left.shape[:2]
    scale = min(1.0, MATCH_WIDTH / width)
    size = round(width * scale), max(1, round(height * scale))
    span = 16 * math.ceil(size[0] * _WIDEST_DISPARITY / 16)
    matcher = cv2.StereoSGBM.create(
        numDisparities=span,
        blockSize=_BLOCK,
        P1=8 * _BLOCK**2,
        P2=32 * _BLOCK**2,
        disp12MaxDiff=1,
        uniquenessRatio=10,
        speckleWindowSize=size[0] * size[1] // 2000,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    # The matcher gives up on the first `span` columns, so it is handed that many spare ones.
    pair = [
        cv2.copyMakeBorder(_grey(picture, size), 0, 0, span, 0, cv2.BORDER_REPLICATE)
        for picture in (left, right)
    ]
    found = matcher.compute(pair[0], pair[1])[:, span:].astype(np.float32) / _SUBPIXELS
    found[(found < _LEAST_DISPARITY_PX) | (found > np.arange(size[0]))] = 0
    return cv2.resize(found / scale, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def stereo_depth(left: Image, right: Image, focal_px: float, baseline_m: float) -> Array:
    """Return float32 metres along the view for the left of a rectified pair; 0 is missing."""
    shift = disparity(left, right)
    depth: Array = np.divide(
        np.float32(focal_px * baseline_m), shift, out=np.zeros_like(shift), where=shift > 0
    )
    return depth


def _grey(picture: Image, size: tuple[int, int]) -> Image:
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) if picture.ndim == 3 else picture
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA)


def _size(picture: Image) -> str:
    return f"{picture.shape[1]}×{picture.shape[0]}"
