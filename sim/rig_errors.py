"""The rig as it really is, where that differs from the description that a policy is given."""

import math
from collections import deque
from collections.abc import Callable

from saccadia.hal.contracts import HeadState
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.spec import CameraSpec, RigSpec

_SAMPLE_S = 0.005
_KEPT_S = 4.0


def true_camera(spec: RigSpec) -> CameraSpec:
    """Return the camera with its true focal length and delay."""
    camera, errors = spec.camera, spec.errors
    changes = {"delay_s": max(0.0, camera.delay_s + errors.delay_s)}
    if errors.focal_length:
        half_width = math.tan(math.radians(camera.fov_deg) / 2) / (1 + errors.focal_length)
        changes["fov_deg"] = math.degrees(2 * math.atan(half_width))
    return camera.model_copy(update=changes)


def stamp_error_s(spec: RigSpec) -> float:
    """Return how much later than its exposure a picture is stamped, for want of the true delay."""
    return true_camera(spec).delay_s - spec.camera.delay_s


def with_backlash(
    motors: Callable[[float], HeadState], spec: RigSpec, start: float
) -> Callable[[float], HeadState]:
    """Turn the motors' true state at a time into the camera's, from `start` on."""
    play = math.radians(spec.errors.backlash_deg)
    return Backlash(motors, play, start).state if play else motors


class Backlash:
    """Play in the gears: on each axis the camera stays put until the motor has taken up the slack.

    The motors are sampled at fixed times, so an answer does not depend on what was asked before.

    Args:
        motors: The motors' true state at a time.
        play: How far a motor turns back before the camera follows, in radians.
        start: When the camera is in the middle of the play.
    """

    def __init__(self, motors: Callable[[float], HeadState], play: float, start: float) -> None:
        self._motors, self._slack, self._start = motors, play / 2, start
        self._poses = deque([motors(start).pose], maxlen=round(_KEPT_S / _SAMPLE_S))
        self._newest = 0

    def state(self, time: float) -> HeadState:
        """Return the camera's state at `time`: now, or up to two seconds ago."""
        sample = math.floor((time - self._start) / _SAMPLE_S)
        while self._newest < sample:
            self._newest += 1
            motors = self._motors(self._start + self._newest * _SAMPLE_S)
            self._poses.append(self._dragged(self._poses[-1], motors.pose))
        before = self._poses[max(sample - self._newest - 1, -len(self._poses))]
        motors = self._motors(time)
        pose = self._dragged(before, motors.pose)
        rates = (
            rate if angle == motor - math.copysign(self._slack, rate) else 0.0
            for angle, motor, rate in zip(pose, motors.pose, motors.velocity, strict=True)
        )
        return HeadState(pose, AngularVelocity(*rates))

    def _dragged(self, camera: Pose, motors: Pose) -> Pose:
        angles = (
            min(max(angle, motor - self._slack), motor + self._slack)
            for angle, motor in zip(camera, motors, strict=True)
        )
        return Pose(*angles)
