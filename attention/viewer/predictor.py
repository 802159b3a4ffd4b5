"""Where a person watching a video would look, frame by frame, from past frames only."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from pydantic import Field

from saccadia.attention.cues import Cue, call_cue, load_cue, resize, unit_range
from saccadia.attention.dynamics import PAPER_DYNAMICS, load_dynamics
from saccadia.attention.gaze import GazeState
from saccadia.attention.modes import Mode
from saccadia.attention.motion import Motion, MotionSaliency, MotionSettings
from saccadia.attention.paper_gaze import PaperGaze
from saccadia.attention.presets import PRESETS, AttentionSettings
from saccadia.attention.viewer.cuts import CutDetector
from saccadia.attention.viewer.features import CELL_PX, CUES
from saccadia.attention.viewer.fusion import FusionSettings, ViewerMap, fuse
from saccadia.attention.viewer.scanpath import Eye, EyeSettings
from saccadia.attention.watcher import Watcher
from saccadia.hal.arrays import Array, Image
from saccadia.hal.errors import InputError, unknown
from saccadia.hal.geometry import Pinhole, Pose

FOV_DEG = 30.0
_CELLS = 64 * 36
_MOST_ASPECT = 4
_MOTION_CELL_PX = 5
_LONE_MOVER_GAIN = 2.5
"""The gaze's stronger pull to the centre must not keep it from the only thing that moves."""
_CUE_WEIGHT = 2.0
"""A user's cue at full strength outshines whatever else is in the map."""


class ViewerSettings(FusionSettings):
    """The preset `viewer`."""

    gaze_centre_bias: float = Field(default=1.5, ge=0, le=10)
    """`centre_bias` for the map that the gaze is chosen on: one guess is safest near the middle."""
    motion: MotionSettings = MotionSettings()
    gaze: EyeSettings = EyeSettings()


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
        **settings: Laid over the preset's.

    Attributes:
        picture_size: The width and height at which `update` is quickest. It takes any.
    """

    def __init__(
        self,
        width: int,
        height: int,
        /,
        *,
        preset: str = "viewer",
        saliency: str | Cue | None = None,
        cue: str | Cue | None = None,
        model: str | Path | None = None,
        fov_deg: float = FOV_DEG,
        **settings: Any,
    ) -> None:
        if not (isinstance(fov_deg, int | float) and 1 <= fov_deg <= 150):
            raise InputError(f"the field of view must be from 1 to 150 degrees, not {fov_deg!r}")
        if min(width, height) < 1:
            raise InputError(f"a video cannot be {width}×{height} pixels")
        presets: dict[str, AttentionSettings | ViewerSettings]
        presets = {**PRESETS, "viewer": ViewerSettings()}
        if preset.lower() not in presets:
            raise unknown("preset", preset, presets)
        self.settings = presets[preset.lower()].updated(settings, preset)
        self._saliency, self._cue = (None if c is None else load_cue(c) for c in (saliency, cue))
        self._size = np.array([width, height])

        aspect = min(max(width / height, 1 / _MOST_ASPECT), _MOST_ASPECT)
        columns, rows = (4 * round(math.sqrt(_CELLS * a) / 4) for a in (aspect, 1 / aspect))
        self._working_size = (columns * CELL_PX, rows * CELL_PX)
        # A user's detector gets every pixel.
        is_plugged = saliency is not None or cue is not None
        self.picture_size = (width, height) if is_plugged else self._working_size
        self._camera = Pinhole.from_fov(
            columns * _MOTION_CELL_PX, rows * _MOTION_CELL_PX, math.radians(fov_deg)
        )
        self._motion = MotionSaliency(self.settings.motion, self._camera)
        self._grid = self._motion.grid
        self.sight = (
            _ViewerSight(self.settings, model, self._grid)
            if isinstance(self.settings, ViewerSettings)
            else _RobotSight(self.settings, model, self._camera, self._grid)
        )
        self._cuts = CutDetector()
        self._state = GazeState()
        self._time = self._stepped_at = -math.inf

    def update(self, image: Image, time: float) -> Prediction:
        """Take in the next uint8 RGB frame, shown at `time` seconds."""
        self._check(image, time)
        working = resize(image, self._working_size)
        is_new_scene = self._cuts.update(working) or self._time == -math.inf
        if is_new_scene:
            self._motion.reset()
            self.sight.reset()
        small = cv2.resize(working, (self._camera.width, self._camera.height))
        motion = self._motion.update(small, 0.0 if is_new_scene else time - self._time)
        self._time = time
        if motion is not None or is_new_scene:
            self._step(image, working, motion)
            self._stepped_at = time

        state = self._state
        direction = state.direction
        if state.mode is Mode.PURSUIT:
            direction = direction.advanced(state.velocity, time - self._stepped_at)
        cell = self._grid.pixels(np.array(direction), Pose())
        pixel = (cell + 0.5) / (self._grid.width, self._grid.height) * self._size - 0.5
        x, y = pixel.clip(0, self._size - 1).tolist()
        return Prediction(time, x, y, state.mode, state.probabilities, self._map)

    def _step(self, image: Image, working: Image, motion: Motion | None) -> None:
        size = (self._grid.width, self._grid.height)
        if self._saliency is None:
            shown, chosen_on = self.sight.maps(working, motion)
        else:
            shown = call_cue(self._saliency, image, size)
            chosen_on = unit_range(shown)
        if self._cue is not None:
            cue = call_cue(self._cue, image, size).clip(0)
            cue *= _CUE_WEIGHT / max(1.0, float(cue.max()))
            shown, chosen_on = (chosen_on if self._saliency else shown) + cue, chosen_on + cue
        self._map = shown
        if motion is None:
            self._state = GazeState(self._state.direction)
        else:
            self._state = self.sight.look(working, motion, chosen_on)

    def _check(self, image: Image, time: float) -> None:
        if image.dtype != np.uint8 or image.shape[2:] != (3,) or not image.size:
            raise InputError(f"a frame must be h × w × 3 uint8, not {image.shape} {image.dtype}")
        if not self._time < time < math.inf:
            raise InputError(f"a frame's time must rise, but {time} follows {self._time}")


class _ViewerSight:
    """The fitted map, and a gaze that moves like an eye."""

    def __init__(self, settings: ViewerSettings, model: str | Path | None, grid: Pinhole) -> None:
        self.map = ViewerMap(settings, grid)
        self._gaze_weights = settings.updated({"centre_bias": settings.gaze_centre_bias}).vector()
        self._gaze_weights[CUES.index("lone_mover")] *= _LONE_MOVER_GAIN
        self._eye = Eye(settings.gaze, load_dynamics(model), grid)

    def reset(self) -> None:
        self.map.reset()
        self._eye.reset()

    def maps(self, image: Image, motion: Motion | None) -> tuple[Array, Array]:
        """Return the map to give out, and the one to choose the gaze on."""
        return self.map.update(image, motion), fuse(self.map.cues, self._gaze_weights)

    def look(self, image: Image, motion: Motion, saliency: Array) -> GazeState:
        return self._eye.update(image, saliency, motion.dt)


class _RobotSight:
    """Motion rarity and a robot's gaze, with no head to turn."""

    def __init__(
        self, settings: AttentionSettings, model: str | Path | None, camera: Pinhole, grid: Pinhole
    ) -> None:
        self._settings, self._camera = settings, camera
        self._blank = np.zeros((grid.height, grid.width), np.float32)
        is_as_printed = settings.selection == "paper" and model is None
        self._dynamics = PAPER_DYNAMICS if is_as_printed else load_dynamics(model)
        self.reset()

    def reset(self) -> None:
        self._gaze = (
            PaperGaze(self._settings.gaze, self._dynamics, self._camera)
            if self._settings.selection == "paper"
            else Watcher(self._settings, self._dynamics, self._camera)
        )

    def maps(self, image: Image, motion: Motion | None) -> tuple[Array, Array]:
        saliency = self._blank if motion is None else motion.saliency
        return saliency, saliency

    def look(self, image: Image, motion: Motion, saliency: Array) -> GazeState:
        if isinstance(self._gaze, PaperGaze):
            return self._gaze.update(saliency, motion.pose, motion.dt)
        return self._gaze.update(motion, saliency)
