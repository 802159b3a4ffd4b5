"""Scenery for a camera that only rotates: drawn once into tiles, then warped to any pose."""

import math
from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base, separation, to_rays
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.render.bullet_scene import RenderCamera, downsampled
from saccadia.sim.render.cache import PICTURES
from saccadia.sim.render.warping import footprints, quad
from saccadia.sim.world.scenery import Scenery

_TILE_PX, _WIDEST_TILE = 300, math.radians(60)
_SHARP_FOCAL_PX, _LEAST_DETAIL = 600.0, 0.65
_MOST_PIXELS = 2_500_000
"""More detail than this in one view, and its tiles would push each other out of the store."""
_MARGIN_PX = 3
_GROUND_M = 0.2
"""Scenery lower than this hides nobody, or the floor in front of a foot would cut it off."""
_NEAREST_M, _CODES_PER_E = 0.2, 36.0


def detail_px(camera: Pinhole) -> float:
    """Return the focal length to draw at. A large picture's is cut, as real lenses are soft."""
    share = min(_LEAST_DETAIL, math.sqrt(_MOST_PIXELS / (camera.width * camera.height)))
    return min(camera.focal_px, max(_SHARP_FOCAL_PX, share * camera.focal_px))


def range_code(metres: Array) -> Array:
    """Squeeze distances into the range of a byte, in steps of 3%."""
    codes: Array = _CODES_PER_E * np.log(np.maximum(metres / _NEAREST_M, 1))
    return np.minimum(codes, 255).astype(np.uint8)


class _Cell(NamedTuple):
    """A tile's place on the sphere, and the lens that covers it."""

    row: int
    column: int
    centre: Pose
    size: tuple[int, int]
    centre_px: tuple[float, float]
    quad: Array


class _Tile(NamedTuple):
    rgba: Image
    """Colour, and in alpha the `range_code` of whatever could hide an actor."""
    ranges: Array
    """Float32 metres from the eye."""

    @property
    def nbytes(self) -> int:
        return self.rgba.nbytes + self.ranges.nbytes


class Tiles:
    """The scenery as one camera sees it from `eye`. Poses are in the world's frame."""

    def __init__(self, scenery: Scenery, camera: Pinhole, eye: Array) -> None:
        self._scenery, self._camera, self._eye = scenery, camera, eye
        self._focal_px = detail_px(camera)
        self._key = scenery.key, self._focal_px, *eye.tolist()
        self._spot = math.pi / _rows(self._focal_px) / 8

    def prepare(self, pose: Pose, pixels: int) -> None:
        """Draw the tiles nearest to `pose` ahead of need, up to so many `pixels` in all."""
        for cell in _around(self._focal_px, pose, math.sqrt(pixels) / self._focal_px):
            if (pixels := pixels - math.prod(cell.size)) < 0:
                return
            self._tile(cell)

    def colours(self, pose: Pose) -> Image:
        """Return the view as RGB with the `range_code` of what stands there in a fourth channel."""
        view = np.zeros((self._camera.height, self._camera.width, 4), np.uint8)
        return self._fill(view, pose, attrgetter("rgba"), cv2.INTER_LINEAR)

    def ranges(self, pose: Pose) -> Array:
        """Return each pixel's distance from the eye, in float32 metres."""
        view = np.zeros((self._camera.height, self._camera.width), np.float32)
        return self._fill(view, pose, attrgetter("ranges"), cv2.INTER_NEAREST)

    def _fill(self, view: Array, pose: Pose, layer: Callable[[_Tile], Array], flags: int) -> Array:
        camera, spot = self._camera, self._spot
        cells, quads = _near(camera, round(pose.pan / spot), round(pose.tilt / spot), spot)
        projected = camera.matrix @ rotation_camera_to_base(pose).T @ quads
        # The nearest tile covers the most. It goes first, when the quicker border does no harm.
        border = cv2.BORDER_CONSTANT
        for index, (left, top, right, bottom), warp in footprints(projected, *view.shape[1::-1]):
            picture, size = layer(self._tile(cells[index])), (right - left, bottom - top)
            cv2.warpPerspective(picture, warp, size, view[top:bottom, left:right], flags, border)
            border = cv2.BORDER_TRANSPARENT
        return view

    def _tile(self, cell: _Cell) -> _Tile:
        return PICTURES.get((self._key, cell.row, cell.column), self._draw, cell)

    def _draw(self, cell: _Cell) -> _Tile:
        focal, axes = self._focal_px, rotation_camera_to_base(cell.centre)
        lens = RenderCamera(self._eye, axes, (focal, focal), cell.centre_px, cell.size)
        samples = 2 if focal > 200 else 4
        rgba, depth = self._scenery.scene.shoot(self._scenery.bodies(), lens.finer(samples))
        rgba = downsampled(rgba, samples)
        depth = cv2.erode(depth, np.ones((samples, samples)), anchor=(0, 0))[::samples, ::samples]
        columns, rows = (np.arange(side, dtype=np.float32) for side in cell.size)
        x, y = (columns - cell.centre_px[0]) / focal, (rows[:, None] - cell.centre_px[1]) / focal
        ranges = (depth * np.sqrt(1 + x**2 + y**2)).astype(np.float32)
        heights = self._eye[2] + depth * (axes[2, 1] * y + axes[2, 2])
        rgba[..., 3] = np.where(np.abs(heights) < _GROUND_M, 255, range_code(ranges))
        return _Tile(rgba, ranges)


def _rows(focal_px: float) -> int:
    """How many rows of tiles span the sphere. It is odd, so that one lies along the horizon."""
    return math.ceil(math.pi / min(_WIDEST_TILE, _TILE_PX / focal_px) - 1e-9) | 1


@lru_cache(maxsize=1024)
def _near(camera: Pinhole, pan: int, tilt: int, spot: float) -> tuple[list[_Cell], Array]:
    """Return the cells that a view may touch from within half a `spot` of a grid point."""
    pose = Pose(pan * spot, tilt * spot)
    reach = math.atan(math.hypot(camera.width, camera.height) / 2 / camera.focal_px) + spot
    cells = _around(detail_px(camera), pose, reach)
    quads = np.array([cell.quad for cell in cells])
    # A cell is out of sight if all its corners lie beyond one side of the view.
    across, down = (min(half / 2 + spot, math.pi / 2) for half in (camera.fov, camera.vertical_fov))
    sides = [(way * math.cos(across), 0.0, math.sin(across)) for way in (1, -1)]
    sides += [(0.0, way * math.cos(down), math.sin(down)) for way in (1, -1)]
    inward = np.array(sides) @ rotation_camera_to_base(pose).T @ quads[..., 3:]
    kept = np.flatnonzero((inward.max(axis=2) > 0).all(axis=1))
    return [cells[index] for index in kept], quads[kept]


def _around(focal_px: float, pose: Pose, reach: float) -> list[_Cell]:
    """Return the cells that come within about `reach` of `pose`, nearest first."""
    rows = _rows(focal_px)
    pitch, cells = math.pi / rows, []
    reach += 0.8 * pitch
    for row in range(rows):
        tilt = (row + 0.5) * pitch - math.pi / 2
        if abs(tilt - pose.tilt) < reach:
            columns = max(8, math.ceil(2 * rows * math.cos(max(0, abs(tilt) - pitch / 2))))
            for column in range(columns):
                centre = Pose((column + 0.5) * 2 * math.pi / columns, tilt)
                if separation(centre, pose) < reach:
                    cells.append(
                        _cell(focal_px, row, column, centre, (math.pi / columns, pitch / 2))
                    )
    return sorted(cells, key=lambda cell: separation(cell.centre, pose))


@lru_cache(maxsize=2048)
def _cell(focal_px: float, row: int, column: int, centre: Pose, half: tuple[float, float]) -> _Cell:
    axes = rotation_camera_to_base(centre)
    grid = np.stack(np.meshgrid([-1, 0, 1], [-1, 0, 1]), axis=-1).reshape(-1, 2)
    seen = to_rays(np.array(centre) + grid * half) @ axes
    pixels = focal_px * seen[:, :2] / seen[:, 2:]
    x, y = (_MARGIN_PX - pixels.min(axis=0)).tolist()
    width, height = np.ceil(np.ptp(pixels, axis=0) + 2 * _MARGIN_PX + 1).astype(int).tolist()
    to_ray = axes @ np.array([[1, 0, -x], [0, 1, -y], [0, 0, focal_px]]) / focal_px
    return _Cell(row, column, centre, (width, height), (x, y), quad(to_ray, width, height))
