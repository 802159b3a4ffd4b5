"""What one frame offers to attention: its motion, and the map that the settings ask for."""

from typing import NamedTuple

import numpy as np

from saccadia.attention import zones
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.saliency.cues import Cue, cue_map, load_cue, own_map, weighted
from saccadia.attention.saliency.motion import Motion, MotionSaliency
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image

_STANDS_OUT = 0.5


class Percept(NamedTuple):
    """One frame, on the grid of `motion`."""

    motion: Motion
    saliency: Array
    marked: Array | None
    """The cells worth a look, moving or not; None when those are just the moving ones."""


class Perception:
    """Turns one camera's pictures into `Percept`.

    Args:
        settings: Which map, and which zones are ignored.
        camera: The camera.
        saliency: Replaces the whole map, like `settings.saliency`.
        cue: Is added to the map, like `settings.cue`.
    """

    def __init__(
        self,
        settings: AttentionSettings,
        camera: Pinhole,
        saliency: Cue | None = None,
        cue: Cue | None = None,
    ) -> None:
        self._ignore = settings.ignore
        self._motion = MotionSaliency(settings.motion, camera, settings.ignore)
        self.grid = self._motion.grid
        self._own = load_cue(saliency or settings.saliency)
        self._cue = load_cue(cue or settings.cue)
        self._viewer = None
        if settings.map == "viewer" and self._own is None:
            from saccadia.attention.viewer.fusion import FusionSettings, ViewerMap

            self._viewer = ViewerMap(FusionSettings(), self.grid, framed=False)

    def reset(self) -> None:
        """Forget the past."""
        self._motion.reset()
        if self._viewer is not None:
            self._viewer.reset()

    def update(
        self, image: Image, dt: float, pose: Pose | None = None, detected: Array | None = None
    ) -> Percept | None:
        """Take in a picture, as `MotionSaliency.update` does, and any map of detected things."""
        if (motion := self._motion.update(image, dt, pose)) is None:
            return None
        saliency, marked = motion.saliency, None
        if self._own is not None:
            saliency = own_map(self._own, image, self.grid)
            marked = saliency > _STANDS_OUT
        elif self._viewer is not None:
            saliency = self._viewer.update(image, motion)
            marked = saliency > _STANDS_OUT
        cues = [] if self._cue is None else [cue_map(self._cue, image, self.grid)]
        for added in cues if detected is None else [*cues, weighted(detected)]:
            marked = (motion.moving if marked is None else marked) | (added > _STANDS_OUT)
            saliency = saliency + added
        if self._ignore:
            cells = np.moveaxis(np.indices(saliency.shape)[::-1], 0, -1)
            allowed = ~zones.ignored(self._ignore, self.grid.directions(cells, motion.pose))
            saliency, marked = saliency * allowed, None if marked is None else marked & allowed
        return Percept(motion, saliency, marked)
