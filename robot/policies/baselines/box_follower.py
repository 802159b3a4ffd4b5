"""Steers the head by a single-object tracker."""

import math
from abc import abstractmethod

import numpy as np
from pydantic import Field

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.support.settings import Settings
from saccadia.robot.env.box import Box
from saccadia.robot.env.observation import View
from saccadia.robot.policies.baselines.direction_filter import DirectionFilter
from saccadia.robot.policies.baselines.steering import pursue
from saccadia.robot.policies.policy import Decision, Policy, PolicyContext


class FollowerSettings(Settings):
    """How a tracker's places become an aim. A size is the mean side of the box that was shown."""

    noise: float = Field(default=0.08, gt=0, le=10)
    """The standard deviation of the tracker's place, in sizes."""
    agility: float = Field(default=1.0, gt=0, le=100)
    """How far the target's rate wanders in a second, in sizes a second."""
    coast_s: float = Field(default=1.0, ge=0, le=60)
    """How long an unseen target is taken to go on moving, before it is reported lost."""


class BoxFollower(Policy):
    """Follows the box that it is shown, and holds still until then.

    A subclass supplies the tracker, as `lock_on` and `locate`.
    """

    def __init__(self, context: PolicyContext, settings: FollowerSettings) -> None:
        super().__init__(context)
        self._steering = settings
        self.forget()

    @abstractmethod
    def lock_on(self, box: Box, view: View) -> None:
        """Start the tracker on a box."""

    @abstractmethod
    def locate(self, view: View, expected: Pose, is_lost: bool) -> Pose | None:
        """Return the target's direction in a new picture; None if it is not seen."""

    def forget(self) -> None:
        self._filter: DirectionFilter | None = None
        self._size = 0.0
        self._targets = 0

    def start_following(self, box: Box, view: View) -> None:
        camera = self.context.rig.camera.pinhole
        self._size = math.sqrt(math.prod(box.angular_size(camera)))
        self._targets += 1
        self._restart(box.direction(camera, view.frame_pose), self.time - view.frame_age)
        self.lock_on(box, view)

    def stop_following(self) -> None:
        self._filter = None

    def decide(self, view: View) -> Decision:
        if self._filter is None:
            return Decision(Aim(view.pose), "waiting to be shown a box")
        exposed_at = self.time - view.frame_age
        is_lost = exposed_at - self._filter.measured_at > self._steering.coast_s
        if view.frame_is_new and exposed_at > self._filter.time:
            self._filter.predict(exposed_at, self._steering.agility * self._size)
            found = self.locate(view, self._filter.direction, is_lost)
            if found is not None and is_lost:
                self._restart(found, exposed_at)
            elif found is not None:
                self._filter.update(found, np.full(2, self._steering.noise * self._size))
        aim = self._filter.aim(self.time)
        if is_lost:
            return Decision(aim, "lost what it was shown")
        return pursue(aim, view, "following what it was shown", self._targets)

    def _restart(self, direction: Pose, time: float) -> None:
        noise = np.full(2, self._steering.noise * self._size)
        self._filter = DirectionFilter(direction, noise, time, self._steering.coast_s)
