"""The one place that enforces range, speed and saccade amplitude."""

import math
from typing import Self

from pydantic import Field, model_validator

from saccadia.hal.geometry import AngularVelocity, Pose, separation
from saccadia.hal.support.errors import DeviceError
from saccadia.hal.support.settings import Settings


class Limits(Settings):
    """What the head may be asked to do. The default range is the D46's."""

    amplitude_deg: float = Field(default=9.0, gt=0, le=90)
    """No command aims further than this, on a great circle, from where the head points."""
    speed_deg_s: float = Field(default=60.0, ge=2, le=300)
    """The fastest that either axis may turn."""
    pan_deg: tuple[float, float] = (-158.0, 158.0)
    """The permitted range of pan, from right to left."""
    tilt_deg: tuple[float, float] = (-46.0, 31.0)
    """The permitted range of tilt, from down to up."""

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        for name, (low, high), end in (("pan", self.pan_deg, 180), ("tilt", self.tilt_deg, 89)):
            if not -end <= low <= high <= end:
                raise ValueError(f"{name}_deg must be [low, high] within ±{end}, not {[low, high]}")
        return self

    @property
    def amplitude(self) -> float:
        """The amplitude limit in radians."""
        return math.radians(self.amplitude_deg)

    @property
    def speed(self) -> float:
        """The speed limit in radians a second."""
        return math.radians(self.speed_deg_s)

    @property
    def home(self) -> Pose:
        """The permitted direction nearest to straight ahead."""
        return self.in_range(Pose())

    def narrowed(self, low: Pose, high: Pose) -> Self:
        """Return these limits with their range cut to the one from `low` to `high`."""
        (right, bottom), (left, top) = low.degrees(), high.degrees()
        pan = max(self.pan_deg[0], right), min(self.pan_deg[1], left)
        tilt = max(self.tilt_deg[0], bottom), min(self.tilt_deg[1], top)
        if pan[0] > pan[1] or tilt[0] > tilt[1]:
            raise DeviceError(
                f"the head cannot go home: it reaches pan {right:.0f}° to {left:.0f}° and tilt"
                f" {bottom:.0f}° to {top:.0f}°, and the rig's limits lie outside that"
            )
        return self.model_copy(update={"pan_deg": pan, "tilt_deg": tilt})

    def in_range(self, direction: Pose) -> Pose:
        """Return the permitted direction nearest to `direction`."""
        return Pose(
            _clip(direction.pan, *map(math.radians, self.pan_deg)),
            _clip(direction.tilt, *map(math.radians, self.tilt_deg)),
        )

    def reachable(self, direction: Pose, pose: Pose) -> Pose:
        """Return the furthest point towards `direction` that one command may aim at from `pose`.

        An axis asked for NaN stays where it is. A head found outside its range is led back in.
        """
        goal = self.in_range(
            Pose(*(now if math.isnan(to) else to for to, now in zip(direction, pose, strict=True)))
        )
        shift = Pose(goal.pan - pose.pan, goal.tilt - pose.tilt)
        # Start from a step that cannot wrap round the back, where far ends look close.
        share = min(1.0, math.pi / 2 / max(abs(shift.pan), 1e-9))
        step = goal if share == 1.0 else pose.offset(shift, share)
        while (angle := separation(step, pose)) > self.amplitude:
            share *= self.amplitude / angle * (1 - 1e-6)
            step = pose.offset(shift, share)
        return step

    def in_speed(self, velocity: AngularVelocity) -> AngularVelocity:
        """Return `velocity` with each axis held to the speed limit; NaN becomes rest."""
        top = self.speed
        return AngularVelocity(
            *(0.0 if math.isnan(rate) else _clip(rate, -top, top) for rate in velocity)
        )


def _clip(value: float, low: float, high: float) -> float:
    return min(high, max(low, value))
