"""The two ways to watch a video: as a person does, and as the robot would with no head to turn."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from saccadia.attention.controller import make_attention
from saccadia.attention.detection.detections import Picture
from saccadia.attention.dynamics import load_dynamics
from saccadia.attention.gaze.state import GazeState
from saccadia.attention.perception import Perception
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.saliency.cues import Cue, cue_map, own_map
from saccadia.attention.saliency.motion import (
    SHORTEST_STEP_S,
    Motion,
    MotionSaliency,
    MotionSettings,
)
from saccadia.attention.viewer.features import CUES
from saccadia.attention.viewer.fusion import FusionSettings, ViewerMap, fuse
from saccadia.attention.viewer.scanpath import Eye, EyeSettings
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image

_MAP_EVERY_S = 1 / 21
"""The map costs most, and people take far longer than this to react."""
_LONE_MOVER = CUES.index("lone_mover")
_LONE_MOVER_GAIN = 2.5
"""The gaze's stronger pull to the centre must not keep it from the only thing that moves."""


class ViewerSettings(FusionSettings):
    """The preset `viewer`, for video."""

    gaze_centre_bias: float = Field(default=1.5, ge=0, le=10)
    """`centre_bias` for the map that the gaze is chosen on: one guess is safest near the middle."""
    motion: MotionSettings = MotionSettings()
    gaze: EyeSettings = EyeSettings()


class Plugins(NamedTuple):
    """What the user brings."""

    saliency: Cue | None
    cue: Cue | None
    model: str | Path | None


class Pictures(NamedTuple):
    """One frame at three sizes."""

    given: Image
    working: Image
    small: Image
    """Of the camera's size."""


class AttentionStep(NamedTuple):
    """One step. A scene's first has no gaze, and only those that renew the map have motion."""

    saliency: Array
    motion: Motion | None = None
    gaze: GazeState | None = None


class ViewerModel:
    """The fitted map, and a gaze that moves like an eye."""

    def __init__(self, settings: ViewerSettings, camera: Pinhole, plugins: Plugins) -> None:
        self._plugins = plugins
        self._motion = MotionSaliency(settings.motion, camera)
        self.grid = self._motion.grid
        self.map = ViewerMap(settings, self.grid)
        self._gaze_weights = settings.updated({"centre_bias": settings.gaze_centre_bias}).vector()
        self._gaze_weights[_LONE_MOVER] *= _LONE_MOVER_GAIN
        self._eye = Eye(settings.gaze, load_dynamics(plugins.model), self.grid)

    def begin(self, pictures: Pictures) -> AttentionStep:
        """Start a scene."""
        for part in (self._motion, self.map, self._eye):
            part.reset()
        self._motion.update(pictures.small, 0.0)
        self._unseen_s, self._map_age_steps = 0.0, 1
        self._refresh(pictures, None)
        return AttentionStep(self._plugged(pictures.given)[0])

    def update(self, pictures: Pictures, dt: float) -> AttentionStep | None:
        """Take in the next frame; None if it came too soon to tell anything new."""
        self._unseen_s += dt
        if self._unseen_s < SHORTEST_STEP_S:
            return None
        dt, self._unseen_s = self._unseen_s, 0.0
        self._map_age_s += dt
        self._map_age_steps += 1
        motion = None
        if self._map_age_s >= _MAP_EVERY_S or self._has_lone_mover:
            motion = self._motion.update(pictures.small, self._map_age_s)
            self._refresh(pictures, motion)
        shown, chosen_on = self._plugged(pictures.given)
        return AttentionStep(shown, motion, self._eye.update(pictures.small, chosen_on, dt))

    def _refresh(self, pictures: Pictures, motion: Motion | None) -> None:
        self._has_lone_mover = False
        if self._plugins.saliency is None:
            shown = self.map.update(pictures.working, motion, self._map_age_steps)
            self._maps = shown, fuse(self.map.cues, self._gaze_weights)
            # Its peak is so sharp that a frame's lag would miss it, and such frames are cheap.
            self._has_lone_mover = bool(self.map.cues[_LONE_MOVER].max() > 0.3)
        self._map_age_s, self._map_age_steps = 0.0, 0

    def _plugged(self, image: Image) -> tuple[Array, Array]:
        """Return the map to give out and the one to choose the gaze on, with the user's parts."""
        saliency, cue, _ = self._plugins
        if saliency is not None:
            own = own_map(saliency, image, self.grid)
            self._maps = own, own
        added = np.float32(0) if cue is None else cue_map(cue, image, self.grid)
        return self._maps[0] + added, self._maps[1] + added


class RobotModel:
    """The controller's own attention."""

    def __init__(self, settings: AttentionSettings, camera: Pinhole, plugins: Plugins) -> None:
        if plugins.model is not None:
            settings = settings.updated({"dynamics": load_dynamics(plugins.model).model_dump()})
        self._settings, self._camera = settings.complete(), camera
        self._is_plugged = bool(plugins.saliency or plugins.cue)
        self._perception = Perception(settings, camera, plugins.saliency, plugins.cue)
        self.grid = self._perception.grid

    def begin(self, pictures: Pictures) -> AttentionStep:
        """Start a scene."""
        self._perception.reset()
        self._attention = make_attention(self._settings, self._camera)
        self._time = 0.0
        self.update(pictures, 0.0)
        return AttentionStep(np.zeros((self.grid.height, self.grid.width), np.float32))

    def update(self, pictures: Pictures, dt: float) -> AttentionStep | None:
        """Take in the next frame; None if it came too soon to tell anything new."""
        self._time += dt
        image = pictures.given if self._is_plugged else pictures.small
        if (percept := self._perception.update(image, dt)) is None:
            return None
        picture = Picture(pictures.small, self._camera, Pose(), self._time)
        focus = self._attention.update(percept, picture)
        return AttentionStep(percept.saliency, percept.motion, focus.gaze)
