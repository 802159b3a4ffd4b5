"""Cells over the whole sphere, on which places are remembered."""

import math
from collections.abc import Iterable

import numpy as np

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array


class SphereGrid:
    """Square cells, indexed by pan and then tilt."""

    def __init__(self, cell_deg: float, camera: Pinhole) -> None:
        self.cell = math.radians(cell_deg)
        self.shape = round(360 / cell_deg), round(180 / cell_deg)
        self.half_view = np.array([camera.fov, camera.vertical_fov]) / 2

    def index(self, direction: Iterable[float]) -> tuple[int, int]:
        """Return the cell that holds a direction."""
        (pan, tilt), (across, down) = direction, self.shape
        return (
            min(across - 1, max(0, int(across / 2 + pan / self.cell))),
            min(down - 1, max(0, int(down / 2 + tilt / self.cell))),
        )

    def window(self, direction: Array | Pose, half_size: Array) -> tuple[slice, slice]:
        """Return the cells that a box touches."""
        right, bottom = self.index((direction - half_size).tolist())
        left, top = self.index((direction + half_size).tolist())
        return slice(right, left + 1), slice(bottom, top + 1)

    def view(self, pose: Pose) -> tuple[slice, slice]:
        """Return the cells that the camera sees from a pose."""
        return self.window(pose, self.half_view)

    def counts(self, directions: Array) -> Array:
        """Return how many of n × 2 directions are in each cell."""
        cells = (directions / self.cell + np.divide(self.shape, 2)).astype(np.intp)
        flat = np.ravel_multi_index(tuple(cells.T), self.shape, mode="clip")
        counts = np.bincount(flat, minlength=math.prod(self.shape))
        return counts.reshape(self.shape).astype(np.float32)

    def centres(self) -> Array:
        """Return the direction of every cell, along a last axis."""
        cells = np.moveaxis(np.indices(self.shape), 0, -1)
        directions: Array = (cells + 0.5 - np.divide(self.shape, 2)) * self.cell
        return directions
