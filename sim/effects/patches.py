"""Restless patches: flat pictures that face the head from a fixed direction, and never settle."""

from collections.abc import Callable

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Image
from saccadia.sim.effects.effect import lay_over
from saccadia.sim.effects.foliage import WavingBough
from saccadia.sim.effects.programmes import LoopedVideo, MadeUpProgramme
from saccadia.sim.render.warping import footprints, quad
from saccadia.sim.weather import Bough, Screen

_SIDE_PX = 8, 640


class Patch:
    """A screen or a bough, laid over the picture."""

    def __init__(self, region: Screen | Bough, camera: Pinhole, rng: np.random.Generator) -> None:
        self._camera = camera
        wide, high = region.extent
        width, height = np.clip(np.multiply((wide, high), camera.focal_px), *_SIDE_PX).astype(int)
        size = int(width), int(height)
        self._rgba_at: Callable[[float], Image]
        """Its picture at a time: colour weighted by cover, and the cover in alpha."""
        if isinstance(region, Bough):
            self._rgba_at = WavingBough(region.sway, size, rng).rgba_at
        elif region.video:
            self._rgba_at = LoopedVideo(region.video, size).rgba_at
        else:
            self._rgba_at = MadeUpProgramme(region.cut_s, size, rng).rgba_at
        to_plane = np.diag([wide / width, high / height, 1]) @ Pinhole(*size, 1).inverse_matrix
        self._quad = quad(rotation_camera_to_base(region.centre) @ to_plane, *size)

    def apply(self, image: Image, time: float, pose: Pose) -> Image:
        camera = self._camera
        seen = camera.matrix @ rotation_camera_to_base(pose).T @ self._quad
        for _, box, warp in footprints(seen[None], camera.width, camera.height):
            left, top, right, bottom = box
            rgba = cv2.warpPerspective(self._rgba_at(time), warp, (right - left, bottom - top))
            colour, cover = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), cv2.extractChannel(rgba, 3)
            lay_over(image[top:bottom, left:right], colour, cover)
        return image
