"""Where a person watching a video would look, frame by frame, from past frames only."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from saccadia.attention.gaze.state import GazeState
from saccadia.attention.modes import Mode
from saccadia.attention.presets import PRESETS
from saccadia.attention.saliency.cues import Cue, load_cue
from saccadia.attention.saliency.maps import resize
from saccadia.attention.saliency.motion import CELL_PX
from saccadia.attention.viewer.attention_models import (
    Pictures,
    Plugins,
    RobotModel,
    ViewerModel,
    ViewerSettings,
)
from saccadia.attention.viewer.cuts import CutDetector
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError, unknown

_CELLS = 64 * 36
_MOST_ASPECT = 4
"""A longer strip is squeezed to this shape."""


class Prediction(NamedTuple):
    """One frame's gaze, in the video's own pixels, and its map, which covers the whole frame."""

    time: float
    x: float
    y: float
    mode: Mode
    probabilities: tuple[float, ...]
    saliency: Array


class Predictor:
    """Watches a video of `width` × `height` pixels. Its work does not depend on that size.

    Args:
        preset: `viewer`, or one of the robot's.
        saliency: Replaces the whole map: a `Cue`, or `module:factory` that makes one.
        cue: Is added to the map, where 0 is nothing and 1 is sure to draw the eye.
        model: A gaze model from `saccadia fit`.
        fov_deg: How wide the video looks to whoever watches it.
        settings: Laid over the preset's, table by table.

    Attributes:
        picture_size: The width and height at which `update` is quickest. It takes any.
        attention: The model that makes the map and moves the gaze.
        step: Its latest step.
    """

    def __init__(
        self,
        width: int,
        height: int,
        *,
        preset: str = "viewer",
        saliency: str | Cue | None = None,
        cue: str | Cue | None = None,
        model: str | Path | None = None,
        fov_deg: float = 30.0,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        if not (isinstance(fov_deg, int | float) and 1 <= fov_deg <= 150):
            raise InputError(f"the field of view must be from 1 to 150 degrees, not {fov_deg!r}")
        if min(width, height) < 1:
            raise InputError(f"a video cannot be {width}×{height} pixels")
        if (preset := preset.lower()) not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        self._size = np.array([width, height])
        aspect = min(max(width / height, 1 / _MOST_ASPECT), _MOST_ASPECT)
        # Four cells make one step of the face network's picture size.
        columns, rows = (4 * round(math.sqrt(_CELLS * a) / 4) for a in (aspect, 1 / aspect))
        self._small_size = (columns * CELL_PX, rows * CELL_PX)
        self._working_size = (2 * self._small_size[0], 2 * self._small_size[1])
        # A user's detector gets every pixel.
        self.picture_size = (width, height) if saliency or cue else self._working_size

        camera = Pinhole.from_fov(*self._small_size, math.radians(fov_deg))
        plugins = Plugins(load_cue(saliency), load_cue(cue), model)
        self.attention = (
            ViewerModel(ViewerSettings.parse(settings or {}, preset), camera, plugins)
            if preset == "viewer"
            else RobotModel(PRESETS[preset].updated(settings or {}, preset), camera, plugins)
        )
        self._cuts = CutDetector()
        self._gaze = GazeState()
        self._time = self._stepped_at = -math.inf

    def update(self, image: Image, time: float) -> Prediction:
        """Take in the next uint8 RGB frame, shown at `time` seconds."""
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise InputError(f"a frame must be h × w × 3 uint8, not {image.shape} {image.dtype}")
        if not self._time < time < math.inf:
            raise InputError(f"a frame's time must rise, but {time} follows {self._time}")
        dt, self._time = time - self._time, time
        working = resize(image, self._working_size)
        pictures = Pictures(image, working, resize(working, self._small_size))
        is_new_scene = self._cuts.update(pictures.small) or dt == math.inf
        step = (
            self.attention.begin(pictures) if is_new_scene else self.attention.update(pictures, dt)
        )
        if step is not None:
            self.step, self._stepped_at = step, time
            self._gaze = step.gaze or GazeState(self._gaze.direction)

        gaze, grid = self._gaze, self.attention.grid
        gliding_s = time - self._stepped_at if gaze.mode is Mode.PURSUIT else 0.0
        cell = grid.pixels(np.array(gaze.direction.advanced(gaze.velocity, gliding_s)), Pose())
        pixel = (cell + 0.5) / (grid.width, grid.height) * self._size - 0.5
        x, y = pixel.clip(0, self._size - 1).tolist()
        return Prediction(time, x, y, gaze.mode, gaze.probabilities, self.step.saliency)
