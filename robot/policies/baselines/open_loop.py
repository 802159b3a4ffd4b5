"""Baselines that never look at the picture: `still`, `random` and `sweep`."""

import math

from pydantic import Field

from saccadia.attention.modes import Mode
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.support.settings import Settings
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Decision, Policy, PolicyContext, has_arrived


class Still(Policy):
    """Never moves."""

    def decide(self, view: View) -> Decision:
        return Decision(Aim(view.pose), "holding still")


class RandomSettings(Settings):
    """The settings of `random`."""

    pan_deg: float = Field(default=8.0, ge=0, le=180)
    """How far to either side of home it looks."""
    tilt_deg: float = Field(default=5.0, ge=0, le=89)
    """How far above and below home it looks."""
    dwell_s: float = Field(default=0.5, ge=0)
    """How long it stays on each direction."""


class Random(Policy):
    """Looks in one random direction after another, drawn by the action space's generator."""

    def __init__(self, context: PolicyContext, settings: RandomSettings | None = None) -> None:
        super().__init__(context)
        self.settings = settings or RandomSettings()
        self.forget()

    def forget(self) -> None:
        self._goal = Pose()
        self._leave_at = 0.0

    def decide(self, view: View) -> Decision:
        settings, limits = self.settings, self.context.rig.limits
        if self.time >= self._leave_at:
            pan, tilt = self.context.action_space.np_random.uniform(-1, 1, 2).tolist()
            offset = Pose.from_degrees(pan * settings.pan_deg, tilt * settings.tilt_deg)
            self._goal = limits.in_range(limits.home.offset(offset))
        if not has_arrived(view.pose, self._goal):
            self._leave_at = math.inf
            return Decision(Aim(self._goal), "turning to a random direction", Mode.SACCADE)
        if not self.time < self._leave_at < math.inf:
            self._leave_at = self.time + settings.dwell_s
        return Decision(Aim(self._goal), "dwelling on a random direction")


class SweepSettings(Settings):
    """The settings of `sweep`."""

    pan_deg: float = Field(default=14.0, gt=0, le=180)
    """How far to either side of home it turns."""
    tilt_deg: float = Field(default=-7.0, ge=-89, le=89)
    """The tilt that it keeps."""
    speed_deg_s: float = Field(default=10.0, gt=0, le=300)


class Sweep(Policy):
    """Pans from side to side at a steady speed, as a patrolling camera does."""

    def __init__(self, context: PolicyContext, settings: SweepSettings | None = None) -> None:
        super().__init__(context)
        self.settings = settings or SweepSettings()

    def decide(self, view: View) -> Decision:
        settings = self.settings
        # A triangle wave that starts in the middle, heading left.
        phase = (self.time * settings.speed_deg_s / settings.pan_deg + 1) % 4 - 2
        pan_deg = (1 - abs(phase)) * settings.pan_deg
        home = self.context.rig.limits.home
        aim = Aim(
            Pose(home.pan + math.radians(pan_deg), math.radians(settings.tilt_deg)),
            AngularVelocity.from_degrees(math.copysign(settings.speed_deg_s, -phase), 0),
        )
        return Decision(aim, "sweeping", Mode.PURSUIT)
