"""The cues that draw a viewer's eye, as maps on one grid of cells.

Most are the log of how far a cell stands out from the rest of its frame, so that they hold across
scenes of any contrast and pace. Each has a floor, under which noise does not stand out.
"""

import math

import cv2
import numpy as np

from saccadia.attention.running_mean import share_of
from saccadia.attention.saliency.itti import itti_koch
from saccadia.attention.saliency.maps import resize
from saccadia.attention.saliency.motion import CELL_PX, Motion
from saccadia.attention.viewer.faces import SIDE_STEP_PX, FaceFinder
from saccadia.hal.support.arrays import Array, Image

_FACE_CELL_PX = 8
"""Faces are sought at this many pixels a cell."""

CENTRE_CUES = ("off_centre_across", "off_centre_down", "off_centre_early")
FRAMING_CUES = (*CENTRE_CUES, "camera_lead")
"""These depend on how the shot was framed."""
_FACE_CUES = ("lasting_face", "large_face", "sure_face", "body")
_APPEARANCE_CUES = ("itti_koch", "red", "yellow", "detail")
_MOTION_CUES = ("rare_direction", "rare_speed", "speed", "lone_mover", "camera_lead")
CUES = (*CENTRE_CUES, *_FACE_CUES, *_APPEARANCE_CUES, *_MOTION_CUES)

_LOOK_EVERY_S, _LOOK_EVERY_FRAMES = 0.19, 6
"""Faces and appearance cost most and change least, so both of these pass between two looks."""


class SceneCues:
    """The cues of one scene, on a grid of (columns, rows). Make a new one at a cut."""

    def __init__(self, grid: tuple[int, int], find_faces: FaceFinder) -> None:
        self._grid = grid
        self._find_faces = find_faces
        self._x, self._y = np.meshgrid(
            *((np.arange(n, dtype=np.float32) + 0.5) / n - 0.5 for n in grid)
        )
        self._means: dict[str, Array] = {}
        self._steps, self._age, self._dt = 0, 0.0, 0.0
        self._frames_to_look, self._next_look_age = 0, 0.0

    def update(self, image: Image, motion: Motion | None, frames: int) -> Array:
        """Return the maps, in the order of `CUES`, as float32 cues × rows × columns.

        Args:
            image: The RGB frame, at any size.
            motion: What moved since the last call, on the same grid; None in a first frame.
            frames: How many frames that was ago.
        """
        self._dt = motion.dt if motion else 0.0
        self._age += self._dt
        self._steps += 1
        self._frames_to_look -= frames
        if self._frames_to_look <= 0 and self._age >= self._next_look_age:
            self._frames_to_look = _LOOK_EVERY_FRAMES
            self._next_look_age = self._age + _LOOK_EVERY_S
            self._faces = _face_maps(self._find_faces, image, self._grid)
            self._appearance = _appearance_maps(image, self._grid)
        across, down = self._x**2, self._y**2
        centre = across, down, (across + down) * math.exp(-self._age)
        faces = self._mean("lasting", self._faces[:1], 1), self._mean("faces", self._faces[1:], 0.1)
        appearance = self._mean("appearance", self._appearance, 0.15)
        return np.concatenate(
            (centre, np.log1p(np.concatenate(faces) / 0.03), appearance, self._motion_maps(motion))
        )

    def _motion_maps(self, motion: Motion | None) -> Array:
        if motion is None:
            return np.zeros((len(_MOTION_CUES), *self._x.shape), np.float32)
        speed_deg_s = np.degrees(cv2.magnitude(*cv2.split(motion.rate_map)))
        speed = _contrast(self._mean("speed", np.minimum(speed_deg_s, 15), 0.2), 0.1)
        # People look ahead of a pan, to the side that the scenery slides in from.
        middle = motion.grid.matrix[:, 2]
        slide = (motion.scenery_shift @ middle - middle)[:2] / motion.grid.focal_px / motion.dt
        right, down = np.tanh(self._mean("slide", np.degrees(slide), 0.3) / 2.5).tolist()
        moving = (_blur(cue, 1.5) for cue in (*motion.conspicuity, speed))
        return np.stack((*moving, self._lone_mover(speed_deg_s), -right * self._x - down * self._y))

    def _lone_mover(self, speed_deg_s: Array) -> Array:
        """Mark what moves while little else does and no face is in view."""
        moving = self._mean("moving", np.minimum(speed_deg_s / 2, 1), 0.04)
        near = cv2.boxFilter(moving, -1, (17, 21), normalize=False, borderType=cv2.BORDER_CONSTANT)
        faceless = max(0.0, 1 - 2 * float(self._means["lasting"].max()))
        spot = _blur(moving, 1.5)
        lone: Array = spot / (spot.max() + 0.1) * (near / (moving.sum() + 0.5)) ** 3 * faceless
        return lone

    def _mean(self, name: str, value: Array, memory_s: float) -> Array:
        """Return the running mean of `value`, which forgets over `memory_s`."""
        share = max(share_of(self._dt, memory_s), 1 / self._steps)
        mean = self._means.get(name, value)
        self._means[name] = mean + share * (value - mean)
        return self._means[name]


def _blobs(grid: tuple[int, int], cells: Array, spreads: Array, heights: Array) -> Array:
    """Return the sum of n Gaussians at n × 2 `cells`, with standard deviations in cells."""
    across, down = (
        np.exp(-(((np.arange(n) - centres[:, None]) / spreads[:, None]) ** 2).clip(0, 50) / 2)
        for n, centres in zip(grid, cells.T, strict=True)
    )
    total: Array = ((down.T * heights) @ across).astype(np.float32)
    return total


def _face_maps(find_faces: FaceFinder, image: Image, grid: tuple[int, int]) -> Array:
    width, height = (math.ceil(n * _FACE_CELL_PX / SIDE_STEP_PX) * SIDE_STEP_PX for n in grid)
    # Interpolating is much quicker than averaging, and as good until it skips pixels.
    scale = cv2.resize if image.shape[1] < 2 * width else resize
    faces = find_faces(scale(image, (width, height)))
    cells = (faces.centres + 0.5) / (width, height) * grid - 0.5
    size, trust = faces.sizes / _FACE_CELL_PX, faces.scores**3
    spread = np.hypot(0.9, 0.22 * size)
    return np.stack(
        (
            _blobs(grid, cells, spread, trust),
            _blobs(grid, cells, spread, trust * np.minimum(size, 8) / 4),
            _blobs(grid, cells, spread, trust**3 / 20),
            _blobs(grid, cells + np.outer(size, (0, 2)), np.hypot(1, size), trust),
        )
    )


def _appearance_maps(image: Image, grid: tuple[int, int]) -> Array:
    fine = resize(image, (CELL_PX * grid[0], CELL_PX * grid[1]))
    edges = np.abs(cv2.Laplacian(cv2.cvtColor(fine, cv2.COLOR_RGB2GRAY), cv2.CV_32F))
    hues = cv2.split(cv2.cvtColor(resize(fine, grid), cv2.COLOR_RGB2Lab).astype(np.float32))[1:]
    maps = (
        _contrast(resize(itti_koch(fine), grid), 0.01),
        *(np.tanh((hue - hue.mean()) / 25) for hue in hues),
        _contrast(resize(edges, grid), 1.0),
    )
    return np.stack([_blur(cue, 1) for cue in maps])


def _contrast(values: Array, floor: float) -> Array:
    contrast: Array = np.log1p(values / (values.mean() + floor))
    return contrast


def _blur(values: Array, sigma_cells: float) -> Array:
    return cv2.GaussianBlur(values, (0, 0), sigma_cells, borderType=cv2.BORDER_REFLECT)
