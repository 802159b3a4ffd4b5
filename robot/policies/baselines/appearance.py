"""The baseline `appearance`: follows a box by how it looks."""

import math
from itertools import cycle, product

import numpy as np
from pydantic import Field

from saccadia.attention.detection.detections import Picture
from saccadia.attention.detection.patches import patch_layout, patch_towards
from saccadia.attention.running_mean import share_of
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Image
from saccadia.robot.env.box import Box
from saccadia.robot.env.observation import View
from saccadia.robot.policies.baselines.box_follower import BoxFollower, FollowerSettings
from saccadia.robot.policies.baselines.staple import Staple
from saccadia.robot.policies.policy import PolicyContext

_TARGET_PX = 32
"""Patches are scaled so that the target's mean side is this long."""
_ZOOM_STEP, _MOST_ZOOM = 1.04, 5.0
_PLACES_A_FRAME = 3
_FIRST_SCORE = 0.4
"""The score that is taken to be usual until the target's own is known."""


class AppearanceSettings(FollowerSettings):
    """The settings of `appearance`."""

    padding: float = Field(default=1.0, ge=0.5, le=6)
    """How much wider and taller than the target the searched patch is, in sizes."""
    colour_share: float = Field(default=0.3, ge=0, le=1)
    """The colour histogram's share of the vote, against the correlation filter's."""
    memory_s: float = Field(default=3.0, gt=0)
    """The time constant with which the target's looks are learnt anew."""
    hidden_share: float = Field(default=0.45, ge=0, le=1)
    """Under this share of the usual score the target is hidden, so the head coasts."""
    found_share: float = Field(default=0.7, ge=0, le=2)
    """Over this share, a match anywhere in the picture is taken for a lost target."""


class AppearancePolicy(BoxFollower):
    """Runs Staple on what a camera that pointed at the target would see.

    That undoes the head's turn, and the target's own motion as far as it is predicted.
    """

    def __init__(self, context: PolicyContext, settings: AppearanceSettings | None = None) -> None:
        self.settings = settings or AppearanceSettings()
        self._camera = context.rig.camera.pinhole
        super().__init__(context, self.settings)

    def lock_on(self, box: Box, view: View) -> None:
        margin = self.settings.padding * _TARGET_PX
        target, (width, height) = patch_layout(box.w / box.h, _TARGET_PX, margin)
        focal_px = _TARGET_PX / math.sqrt(math.prod(box.angular_size(self._camera)))
        self._lens, self._zoom = Pinhole(width, height, focal_px), 1.0
        self._zooms = cycle((_ZOOM_STEP, 1 / _ZOOM_STEP))
        # Places half a margin apart, for a lost target to be looked for in turn.
        step = max(margin / 2 * self._camera.focal_px / focal_px, self._camera.width / 20)
        sides = self._camera.width, self._camera.height
        self._places = cycle(product(*(np.arange(min(step, s) / 2, s, step) for s in sides)))
        patch = self._patch(view, box.direction(self._camera, view.frame_pose), self._zoom)
        self._usual_score = _FIRST_SCORE
        self._staple = Staple(patch, target, self.settings.colour_share)

    def locate(self, view: View, expected: Pose, is_lost: bool) -> Pose | None:
        settings = self.settings
        if is_lost:
            pixels = np.array([next(self._places) for _ in range(_PLACES_A_FRAME)])
            places = map(Pose._make, self._camera.directions(pixels, view.frame_pose).tolist())
            tries = [(place, self._zoom) for place in (expected, *places)]
        else:
            zoom = min(max(self._zoom * next(self._zooms), 1 / _MOST_ZOOM), _MOST_ZOOM)
            tries = [(expected, self._zoom), (expected, zoom)]
        score, direction, zoom = max(self._match(view, *one) for one in tries)
        if score < self._usual_score * (settings.found_share if is_lost else settings.hidden_share):
            return None
        self._zoom = math.sqrt(self._zoom * zoom)
        rate = share_of(view.dt, settings.memory_s)
        self._usual_score += rate * (score - self._usual_score)
        self._staple.learn(self._patch(view, direction, self._zoom), rate)
        return direction

    def _match(self, view: View, place: Pose, zoom: float) -> tuple[float, Pose, float]:
        pixel, score = self._staple.find(self._patch(view, place, zoom))
        return score, Pose(*self._zoomed(zoom).directions(pixel, place).tolist()), zoom

    def _patch(self, view: View, place: Pose, zoom: float) -> Image:
        picture = Picture(view.image, self._camera, view.frame_pose, self.time)
        return patch_towards(picture, self._zoomed(zoom), place)

    def _zoomed(self, zoom: float) -> Pinhole:
        return Pinhole(self._lens.width, self._lens.height, self._lens.focal_px * zoom)
