"""How a video's picture lies round the head.

A place in the picture is given as shares of its width and height, from its top left corner.
"""

import math
from functools import lru_cache
from typing import Protocol

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Array, Image

_GREY = (128,) * 3
_LINEAR = cv2.INTER_LINEAR
_EXACT_COLUMNS = 240
"""A panorama's map is worked out for about this many columns of a view, and interpolated."""
_POLAR = math.radians(75)
"""Beyond this tilt, the map bends too sharply for that."""


class Projection(Protocol):
    """The geometry of one video."""

    @property
    def focal_px(self) -> float:
        """Pixels to a radian at the picture's centre."""

    def directions(self, places: Array) -> Array:
        """Turn (..., 2) places into pan and tilt."""

    def view(self, image: Image, camera: Pinhole, pose: Pose, method: int = _LINEAR) -> Image:
        """Return what `camera` sees from `pose` of a frame, which may have been scaled.

        It may also be one plane of a frame. `method` is one of OpenCV's interpolations.
        """


class Rectilinear:
    """An ordinary picture, of `size` square pixels and `fov` radians across."""

    def __init__(self, size: tuple[int, int], fov: float) -> None:
        self._whole = Pinhole.from_fov(*size, fov)
        self.focal_px = self._whole.focal_px

    def directions(self, places: Array) -> Array:
        whole = self._whole
        return whole.directions(places * (whole.width, whole.height) - 0.5, Pose())

    def view(self, image: Image, camera: Pinhole, pose: Pose, method: int = _LINEAR) -> Image:
        across, down = image.shape[1] / self._whole.width, image.shape[0] / self._whole.height
        shrink = np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
        to_video = shrink @ camera.homography(pose, self._whole, Pose())
        width, height, flags = camera.width, camera.height, method | cv2.WARP_INVERSE_MAP
        view = cv2.warpPerspective(image, to_video, (width, height), flags=flags, borderValue=_GREY)
        # A homography would also show the video mirrored, behind the head.
        a, b, c = to_video[2].tolist()
        if c + min(0, a * width) + min(0, b * height) <= 0:
            view[a * np.arange(width) + b * np.arange(height)[:, None] + c <= 0] = _GREY[0]
        return view


class Equirectangular:
    """A panorama `fov` radians across. One too tall for the sphere is taken to be stretched."""

    def __init__(self, size: tuple[int, int], fov: float) -> None:
        self._spans = np.array([fov, min(math.pi, fov * size[1] / size[0])])
        self.focal_px = size[0] / fov

    def directions(self, places: Array) -> Array:
        directions: Array = (0.5 - places) * self._spans
        return directions

    def view(self, image: Image, camera: Pinhole, pose: Pose, method: int = _LINEAR) -> Image:
        (height, width), (across, down) = image.shape[:2], self._spans.tolist()
        is_polar = abs(pose.tilt) + camera.vertical_fov / 2 > _POLAR
        step = 1 if is_polar else max(1, camera.width // _EXACT_COLUMNS)
        # Pan is added afterwards, so that the map has no seam to interpolate across.
        turn = rotation_camera_to_base(Pose(0.0, pose.tilt)).astype(np.float32)
        x, y, z = np.tensordot(turn, _camera_rays(camera, step), 1)
        columns = (width - 1) / 2 - (np.arctan2(y, x) + pose.pan) * (width / across)
        rows = (height - 1) / 2 - np.arcsin(z.clip(-1, 1)) * (height / down)
        columns, rows = (_at_every_pixel(grid, camera, step) for grid in (columns, rows))
        if across < math.tau:
            turn_px = width * math.tau / across
            if max(columns.max(), width - columns.min()) > turn_px:
                columns -= np.rint((columns - width / 2) / turn_px) * turn_px
            return cv2.remap(image, columns, rows, method, borderValue=_GREY)
        inside = rows.clip(0, height - 1)
        view = cv2.remap(image, columns, inside, method, borderMode=cv2.BORDER_WRAP)
        if rows.min() < -1 or rows.max() > height:
            view[np.abs(rows - inside) > 1] = _GREY[0]
        return view


@lru_cache(maxsize=4)
def _camera_rays(camera: Pinhole, step: int) -> Array:
    """Return 3 × rows × columns unit vectors in the camera's frame.

    They pass through the centres of cells of `step` pixels, which reach a cell beyond the picture.
    """
    columns, rows = np.meshgrid(
        *(
            np.arange(-step, side + step, step) + (step - 1) / 2
            for side in (camera.width, camera.height)
        )
    )
    rays = np.tensordot(camera.inverse_matrix, [columns, rows, np.ones_like(rows)], 1)
    unit: Array = (rays / np.linalg.norm(rays, axis=0)).astype(np.float32)
    return unit


def _at_every_pixel(grid: Array, camera: Pinhole, step: int) -> Array:
    """Interpolate values that are given for the cells of `_camera_rays`."""
    fine = cv2.resize(grid, None, fx=step, fy=step)
    return fine[step : step + camera.height, step : step + camera.width]


def angular_boxes(projection: Projection, boxes: Array) -> Array:
    """Turn n boxes of corner and size, in places, into pan, tilt and half of each extent."""
    middles = np.array([(0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1)])
    sides = projection.directions(boxes[:, None, :2] + middles * boxes[:, None, 2:])
    left, right, top, bottom = sides[:, 0, 0], sides[:, 1, 0], sides[:, 2, 1], sides[:, 3, 1]
    angles: Array = np.column_stack([left + right, top + bottom, left - right, top - bottom]) / 2
    return angles
