"""Directions, rotations and the pinhole camera.

The base frame has x forward, y left and z up. Positive pan turns left and positive tilt looks up.
The camera frame has x right, y down and z along the view. Pixel (0, 0) is the centre of the top
left pixel. Angles are radians.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from saccadia.hal.support.arrays import Array


class AngularVelocity(NamedTuple):
    """The rate of each axis, in radians a second."""

    pan: float = 0.0
    tilt: float = 0.0

    @classmethod
    def from_degrees(cls, pan_deg_s: float, tilt_deg_s: float) -> Self:
        """Build a velocity from degrees a second."""
        return cls(math.radians(pan_deg_s), math.radians(tilt_deg_s))

    def degrees(self) -> tuple[float, float]:
        """Return both rates in degrees a second."""
        return math.degrees(self.pan), math.degrees(self.tilt)


class AngularSize(NamedTuple):
    """An extent in pan and in tilt, in radians."""

    pan: float = 0.0
    tilt: float = 0.0


class Pose(NamedTuple):
    """A direction of view, in radians."""

    pan: float = 0.0
    tilt: float = 0.0

    @classmethod
    def from_degrees(cls, pan_deg: float, tilt_deg: float) -> Self:
        """Build a pose from degrees."""
        return cls(math.radians(pan_deg), math.radians(tilt_deg))

    def degrees(self) -> tuple[float, float]:
        """Return pan and tilt in degrees."""
        return math.degrees(self.pan), math.degrees(self.tilt)

    def advanced(self, velocity: AngularVelocity, seconds: float) -> "Pose":
        """Return where this direction is after moving at `velocity` for `seconds`."""
        return Pose(self.pan + velocity.pan * seconds, self.tilt + velocity.tilt * seconds)

    def offset(self, step: Sequence[float], scale: float = 1.0) -> "Pose":
        """Return this direction moved by `scale` times a `step` in pan and tilt."""
        return Pose(self.pan + step[0] * scale, self.tilt + step[1] * scale)


def separation(a: Pose, b: Pose) -> float:
    """Return the great-circle angle between two directions."""
    haversine = (
        math.sin((a.tilt - b.tilt) / 2) ** 2
        + math.cos(a.tilt) * math.cos(b.tilt) * math.sin((a.pan - b.pan) / 2) ** 2
    )
    return 2 * math.asin(math.sqrt(min(1.0, max(0.0, haversine))))


def rotation_camera_to_base(pose: Pose) -> Array:
    """Return the 3×3 matrix whose columns are the camera's right, down and forward axes."""
    cos_pan, sin_pan = math.cos(pose.pan), math.sin(pose.pan)
    cos_tilt, sin_tilt = math.cos(pose.tilt), math.sin(pose.tilt)
    return np.array(
        [
            [sin_pan, sin_tilt * cos_pan, cos_tilt * cos_pan],
            [-cos_pan, sin_tilt * sin_pan, cos_tilt * sin_pan],
            [0.0, -cos_tilt, sin_tilt],
        ]
    )


def to_rays(directions: Array) -> Array:
    """Turn (..., 2) pan and tilt into (..., 3) unit vectors in the base frame."""
    cos, sin = np.cos(directions), np.sin(directions)
    rays = np.empty((*directions.shape[:-1], 3))
    rays[..., 0] = cos[..., 1] * cos[..., 0]
    rays[..., 1] = cos[..., 1] * sin[..., 0]
    rays[..., 2] = sin[..., 1]
    return rays


def to_directions(rays: Array) -> Array:
    """Turn (..., 3) base-frame vectors of any length into (..., 2) pan and tilt."""
    x, y, z = rays[..., 0], rays[..., 1], rays[..., 2]
    directions = np.empty((*rays.shape[:-1], 2))
    directions[..., 0] = np.arctan2(y, x)
    directions[..., 1] = np.arctan2(z, np.hypot(x, y))
    return directions


@dataclass(frozen=True)
class Pinhole:
    """An ideal camera with square pixels and its principal point at the picture's centre."""

    width: int
    height: int
    focal_px: float

    @classmethod
    def from_fov(cls, width: int, height: int, fov: float) -> Self:
        """Build the camera whose horizontal view spans `fov` radians."""
        return cls(width, height, width / 2 / math.tan(fov / 2))

    @property
    def fov(self) -> float:
        """The horizontal view in radians."""
        return 2 * math.atan(self.width / 2 / self.focal_px)

    @property
    def vertical_fov(self) -> float:
        """The vertical view in radians."""
        return 2 * math.atan(self.height / 2 / self.focal_px)

    @cached_property
    def matrix(self) -> Array:
        """The 3×3 intrinsic matrix."""
        f = self.focal_px
        return np.array([[f, 0, (self.width - 1) / 2], [0, f, (self.height - 1) / 2], [0, 0, 1]])

    @cached_property
    def inverse_matrix(self) -> Array:
        """The inverse of `matrix`."""
        return np.linalg.inv(self.matrix)

    def resized(self, width: int, height: int) -> "Pinhole":
        """Return the camera with the same horizontal view at another picture size."""
        return Pinhole(width, height, self.focal_px * width / self.width)

    def rays(self, pixels: Array, pose: Pose) -> Array:
        """Turn (..., 2) pixels into (..., 3) base-frame vectors of unit depth along the view."""
        back = (rotation_camera_to_base(pose) @ self.inverse_matrix).T
        rays: Array = pixels @ back[:2] + back[2]
        return rays

    def directions(self, pixels: Array, pose: Pose) -> Array:
        """Turn (..., 2) pixels, seen from `pose`, into (..., 2) pan and tilt.

        Pan runs on past ±180° instead of wrapping, so that what is just beyond the end of the
        head's range is not taken to lie at its other end.
        """
        directions = to_directions(self.rays(pixels, pose))
        directions[..., 0] -= math.tau * np.rint((directions[..., 0] - pose.pan) / math.tau)
        return directions

    def pixels(self, directions: Array, pose: Pose) -> Array:
        """Turn (..., 2) pan and tilt into (..., 2) pixels; what lies behind lands far outside."""
        seen = to_rays(directions) @ (rotation_camera_to_base(pose) @ self.matrix.T)
        pixels: Array = seen[..., :2] / np.maximum(seen[..., 2:], 1e-6)
        return pixels

    def homography(self, pose: Pose, other: "Pinhole", other_pose: Pose) -> Array:
        """Return the 3×3 map from this camera's pixels at `pose` to `other`'s at `other_pose`."""
        turn = rotation_camera_to_base(other_pose).T @ rotation_camera_to_base(pose)
        homography: Array = other.matrix @ turn @ self.inverse_matrix
        return homography
