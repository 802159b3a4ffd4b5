"""What a search is planned on: colour and depth in a grid of cells, each with its direction."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image

MAX_CELLS = 250_000
_CELLS_IN_FOVEA_RADIUS = 7


@dataclass(frozen=True)
class Scene:
    """A picture or a mosaic, at the resolution of planning."""

    colour: Image
    nearness: Array
    """The float32 reciprocal of depth in metres; 0 is missing. It varies evenly over a plane."""
    seen: Array
    """Which cells have been photographed."""
    rays: Array
    """Each cell's float32 unit vector in the base frame."""
    cell: float
    """The angle across a cell in the middle of the grid."""

    @classmethod
    def of_picture(cls, image: Image, depth: Array | None, camera: Pinhole, fovea: float) -> Self:
        """Reduce one picture, taken at pan 0 and tilt 0, with its depth in metres."""
        across, down = camera.width / camera.focal_px, camera.height / camera.focal_px
        cell = max(cell_angle(fovea, across * down), 1 / camera.focal_px)
        size = max(1, round(across / cell)), max(1, round(down / cell))
        centres = (np.indices(size).T + 0.5) * np.divide(image.shape[1::-1], size) - 0.5
        rays = camera.rays(centres, Pose()).astype(np.float32)
        rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
        nearness = np.zeros(size[::-1], np.float32)
        if depth is not None:
            nearness = mean_nearness(nearness_sums(depth, size))
        colour = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        return cls(colour, nearness, np.ones(size[::-1], bool), rays, cell)


def cell_angle(fovea: float, extent: float) -> float:
    """Return the cell for a fovea's radius and a view of `extent` square radians."""
    return max(fovea / _CELLS_IN_FOVEA_RADIUS, math.sqrt(extent / MAX_CELLS))


def nearness_sums(depth: Array, size: tuple[int, int]) -> Array:
    """Shrink depth to two channels that can be interpolated without mixing in missing values."""
    known = depth > 0
    nearness = np.divide(1, depth, out=np.zeros(depth.shape, np.float32), where=known)
    layers = nearness, known.astype(np.float32)
    return cv2.merge([cv2.resize(layer, size, interpolation=cv2.INTER_AREA) for layer in layers])


def mean_nearness(sums: Array) -> Array:
    """Turn the channels of `nearness_sums` into nearness; 0 where most depth was missing."""
    total, known = sums[..., 0], sums[..., 1]
    nearness: Array = np.divide(total, known, out=np.zeros_like(total), where=known > 0.4)
    return nearness
