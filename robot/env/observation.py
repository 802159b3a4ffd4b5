"""The env's observations and actions, and their typed meaning."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from gymnasium import spaces

from saccadia.hal.contracts import Aim, Frame, HeadState
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.limits import Limits
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError

Observation: TypeAlias = dict[str, Any]

_LONGEST_S = 60.0
_FASTEST = 10.0


@dataclass(frozen=True)
class View:
    """An observation as a typed record, in radians and seconds."""

    image: Image
    frame_pose: Pose
    """Where the head pointed when `image` was exposed."""
    pose: Pose
    velocity: AngularVelocity
    frame_age: float
    frame_is_new: bool
    dt: float
    """The time since the previous observation."""
    depth: Array | None = None

    @classmethod
    def of(cls, observation: Observation) -> Self:
        """Read an observation."""
        return cls(
            observation["image"],
            Pose(*observation["frame_pose"].tolist()),
            Pose(*observation["pose"].tolist()),
            AngularVelocity(*observation["velocity"].tolist()),
            observation["frame_age"].item(),
            bool(observation["frame_is_new"].item()),
            observation["dt"].item(),
            observation.get("depth"),
        )


def check_observation(observation: Observation, space: spaces.Space[Any]) -> None:
    """Refuse an observation that does not fit `space`, or has a number that is not finite."""
    if not isinstance(space, spaces.Dict):
        return
    if not isinstance(observation, Mapping):
        raise InputError(f"an observation is a dict, not a {type(observation).__name__}")
    for key, entry in space.spaces.items():
        value = observation.get(key)
        if not isinstance(value, np.ndarray):
            raise InputError(f"the observation needs {key!r}, an array of shape {entry.shape}")
        if value.shape != entry.shape or (key == "image" and value.dtype != entry.dtype):
            raise InputError(
                f"the observation's {key} must be {entry.dtype} of shape {entry.shape},"
                f" not {value.dtype} of shape {value.shape}"
            )
        if value.ndim == 1 and not all(map(math.isfinite, value.tolist())):
            raise InputError(f"the observation's {key} is not finite: {value.tolist()}")


def base_spaces(spec: RigSpec) -> dict[str, spaces.Space[Any]]:
    """Return the space of each entry that every observation has."""
    return {
        "image": spaces.Box(0, 255, (spec.camera.height, spec.camera.width, 3), np.uint8),
        "frame_pose": spaces.Box(-np.pi, np.pi, (2,)),
        "pose": spaces.Box(-np.pi, np.pi, (2,)),
        "velocity": spaces.Box(-_FASTEST, _FASTEST, (2,)),
        "frame_age": spaces.Box(0, _LONGEST_S, (1,)),
        "frame_is_new": spaces.Box(0, 1, (1,)),
        "dt": spaces.Box(0, _LONGEST_S, (1,)),
    }


def observe(frame: Frame, head: HeadState, now: float, dt: float) -> Observation:
    """Build the entries that every observation has, sharing no memory with any other."""
    age = min(max(now - frame.capture.time, 0.0), _LONGEST_S)
    return {
        "image": frame.capture.image.copy(),
        "frame_pose": np.array(frame.pose, np.float32),
        "pose": np.array(head.pose, np.float32),
        "velocity": np.array(head.velocity, np.float32),
        "frame_age": np.array([age], np.float32),
        "frame_is_new": np.array([frame.is_new], np.float32),
        "dt": np.array([min(dt, _LONGEST_S)], np.float32),
    }


def action_space() -> spaces.Box:
    """Return the space of (pan offset, tilt offset, pan velocity, tilt velocity)."""
    return spaces.Box(-1, 1, (4,), np.float32)


def to_action(aim: Aim, pose: Pose, limits: Limits) -> Array:
    """Express `aim` as an action from `pose`. A far aim keeps its bearing."""
    pan = (aim.direction.pan - pose.pan) / limits.amplitude
    tilt = (aim.direction.tilt - pose.tilt) / limits.amplitude
    excess = max(1.0, abs(pan), abs(tilt))
    pan_rate, tilt_rate = (rate / limits.speed for rate in limits.in_speed(aim.velocity))
    return np.array([pan / excess, tilt / excess, pan_rate, tilt_rate], np.float32)


def to_aim(action: Any, pose: Pose, limits: Limits) -> Aim:
    """Read an action as an aim from `pose`. The rig limits it."""
    values = np.asarray(action, float)
    if values.shape != (4,):
        raise InputError(f"an action is 4 numbers in [-1, 1], not an array of shape {values.shape}")
    pan, tilt, pan_rate, tilt_rate = values.clip(-1, 1).tolist()
    velocity = AngularVelocity(pan_rate * limits.speed, tilt_rate * limits.speed)
    return Aim(pose.offset((pan, tilt), limits.amplitude), velocity)
