"""The built-in rewards. Any `robot.env.Reward` can take their place."""

import math
from collections.abc import Callable

import numpy as np

from saccadia.hal.geometry import separation
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.plugins import Registry
from saccadia.robot.env.env import Info, Reward
from saccadia.robot.env.frame_difference import FrameDifference
from saccadia.robot.env.observation import Observation, View
from saccadia.scenarios.criteria import DwellTimer, available, in_fovea, looked_at, nearest

_HALF_CLOSENESS = math.radians(5)
_MOTION_WIDTH_PX = 80
_MOTION_GREY_LEVELS = 12


class _RigReward:
    def __init__(self, rig: RigSpec) -> None:
        self.rig = rig
        self.reset()

    def reset(self) -> None:
        """Begin an episode."""


class OnTarget(_RigReward):
    """1 while the gaze is on a worthwhile target, else 0."""

    def __call__(self, observation: Observation, action: Array, info: Info) -> float:
        return float(bool(looked_at(info["truth"])))


class Closeness(_RigReward):
    """1 at the nearest target's centre and a half at 5° from it: a slope for a learner to climb."""

    def __call__(self, observation: Observation, action: Array, info: Info) -> float:
        truth = info["truth"]
        if not (offered := available(truth, self.rig.limits)):
            return 0.0
        error = separation(truth.pose, nearest(truth.pose, offered).direction)
        return _HALF_CLOSENESS / (_HALF_CLOSENESS + error)


class Found(_RigReward):
    """1 for each target as it is found."""

    def reset(self) -> None:
        self._dwells = DwellTimer()

    def __call__(self, observation: Observation, action: Array, info: Info) -> float:
        return self._dwells.add(info["t"], in_fovea(info["truth"]))


class Rest(_RigReward):
    """Minus the head's speed, as a share of its limit."""

    def __call__(self, observation: Observation, action: Array, info: Info) -> float:
        return -math.hypot(*observation["velocity"]) / self.rig.limits.speed


class CentredMotion(_RigReward):
    """How near the picture's centre its nearest moving pixel is, on the scale of `Closeness`."""

    def reset(self) -> None:
        self._difference = FrameDifference(self.rig.camera.pinhole, _MOTION_WIDTH_PX)
        self._reward = 0.0

    def __call__(self, observation: Observation, action: Array, info: Info) -> float:
        view = View.of(observation)
        if view.frame_is_new:
            camera = self._difference.camera
            rows, columns = np.nonzero(self._difference.moving(view, _MOTION_GREY_LEVELS))
            radii = np.hypot(columns - camera.matrix[0, 2], rows - camera.matrix[1, 2])
            error = math.atan(radii.min() / camera.focal_px) if radii.size else math.inf
            self._reward = _HALF_CLOSENESS / (_HALF_CLOSENESS + error)
        return self._reward


_FROM_TRUTH: dict[str, Callable[[RigSpec], Reward]] = {
    "on-target": OnTarget,
    "closeness": Closeness,
    "found": Found,
}
REWARDS = Registry[Callable[[RigSpec], Reward]](
    "reward",
    {**_FROM_TRUTH, "rest": Rest, "centred-motion": CentredMotion},
    lambda factory: factory,
)
_DEFAULTS = {
    "watch": "on-target",
    "follow": "on-target",
    "search": "found",
    "rest": "rest",
    None: "centred-motion",
}


def find_reward(reward: str | Reward | None, task: str | None) -> Callable[[RigSpec], Reward]:
    """Return what builds a reward from the rig's description.

    Args:
        reward: One of `REWARDS`; a `module:factory`; the reward itself; or None for the task's.
        task: The scenario's task; None where no truth says what is worth a look.
    """
    if callable(reward):
        return lambda rig: reward
    build = REWARDS.find(reward or _DEFAULTS[task])
    if task is None and build in _FROM_TRUTH.values():
        raise InputError(
            f"the reward {reward!r} needs ground truth, which only a scenario or boxes give"
        )
    return build
