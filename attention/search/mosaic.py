"""A colour and depth panorama, built from frames and the head angles at which they were taken."""

import math

import cv2
import numpy as np

from saccadia.attention.search.scene import Scene, cell_angle, mean_nearness, nearness_sums
from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base, to_rays
from saccadia.hal.support.arrays import Array, Image

_OVERSAMPLING = 1.5


class Mosaic:
    """A grid in equal steps of pan and tilt, with left on the left. The newest frame wins.

    Args:
        low: The least pan and tilt to hold.
        high: The greatest.
        fovea: The fovea's radius, which sets the size of a cell.
    """

    def __init__(self, low: Pose, high: Pose, fovea: float) -> None:
        left, right = min(high.pan, math.pi), max(low.pan, -math.pi)
        top, bottom = min(high.tilt, math.pi / 2), max(low.tilt, -math.pi / 2)
        self.cell = cell_angle(fovea, (left - right) * (top - bottom))
        self.pans = np.arange(left, right - self.cell / 2, -self.cell)
        """The pan of each column."""
        self.tilts = np.arange(top, bottom - self.cell / 2, -self.cell)
        """The tilt of each row."""
        shape = len(self.tilts), len(self.pans)
        self.colour: Image = np.zeros((*shape, 3), np.uint8)
        self.nearness: Array = np.zeros(shape, np.float32)
        """The reciprocal of the distance from the head in metres; 0 is missing."""
        self.seen: Array = np.zeros(shape, bool)
        self.rays = to_rays(np.dstack(np.meshgrid(self.pans, self.tilts))).astype(np.float32)

    def add(self, image: Image, depth: Array | None, camera: Pinhole, pose: Pose) -> None:
        """Paint in a sharp frame taken at `pose`, with its depth in metres along the view."""
        scale = min(1.0, _OVERSAMPLING / (self.cell * camera.focal_px))
        size = max(2, round(camera.width * scale)), max(2, round(camera.height * scale))
        window = self._footprint(camera, pose)
        if not self.seen[window].size:
            return
        seen_as = cv2.transform(self.rays[window], rotation_camera_to_base(pose).T)
        right, down, ahead = cv2.split(seen_as)
        reach = camera.focal_px / np.maximum(ahead, 1e-3)
        x = right * reach * (size[0] / camera.width) + (size[0] - 1) / 2
        y = down * reach * (size[1] / camera.height) + (size[1] - 1) / 2
        inside = (x >= 0) & (x <= size[0] - 1) & (y >= 0) & (y <= size[1] - 1)

        small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        np.copyto(
            self.colour[window], cv2.remap(small, x, y, cv2.INTER_LINEAR), where=inside[..., None]
        )
        self.seen[window] |= inside
        if depth is not None:
            sums = cv2.remap(nearness_sums(depth, size), x, y, cv2.INTER_LINEAR)
            nearness = mean_nearness(sums) * ahead
            np.copyto(self.nearness[window], nearness, where=inside & (nearness > 0))

    def scene(self) -> Scene:
        """Return a copy of the mosaic as it stands, to plan on."""
        return Scene(
            self.colour.copy(), self.nearness.copy(), self.seen.copy(), self.rays, self.cell
        )

    def pixels(self, directions: Array) -> Array:
        """Project (..., 2) pan and tilt onto the mosaic, as x and y in cells."""
        pixels: Array = ((self.pans[0], self.tilts[0]) - directions) / self.cell
        return pixels

    def directions(self, cells: Array) -> Array:
        """Turn (..., 2) rows and columns into pan and tilt."""
        return np.stack([self.pans[cells[..., 1]], self.tilts[cells[..., 0]]], axis=-1)

    def cell_at(self, direction: Pose) -> tuple[int, int]:
        """Return the row and column nearest to `direction`."""
        return (
            int(np.abs(self.tilts - direction.tilt).argmin()),
            int(np.abs(self.pans - direction.pan).argmin()),
        )

    def _footprint(self, camera: Pinhole, pose: Pose) -> tuple[slice, slice]:
        """Return the cells that bound the cone round a frame's corners."""
        radius = math.atan(math.hypot(camera.width, camera.height) / 2 / camera.focal_px)
        over_pole = abs(pose.tilt) + radius >= math.pi / 2
        spread = math.pi if over_pole else math.asin(math.sin(radius) / math.cos(pose.tilt))
        if abs(pose.pan) + spread > math.pi:
            spread = math.inf
        rows = np.searchsorted(-self.tilts, (-pose.tilt - radius, -pose.tilt + radius))
        columns = np.searchsorted(-self.pans, (-pose.pan - spread, -pose.pan + spread))
        return slice(*rows), slice(*columns)
