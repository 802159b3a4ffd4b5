"""Decides what to ask of the unit, when each command serves one axis and few fit in a second.

Each axis picks a setpoint as of the moment when a command sent now would act, and says how much
error waiting would cost. The axis with more to lose gets the link.
"""

import math

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.limits import Limits
from saccadia.hal.ptu.driver.setpoints import AxisModel, Setpoint, pursue, slew, stop
from saccadia.hal.ptu.stepper import Stepper

_HOLD = math.radians(0.03)
"""A still aim this near to where the axis was means "stop", not "come back here"."""
_SLEW_ERROR = math.radians(0.85)
"""The error beyond which a pursuing axis slews, if commands cost no time."""
_PURSUIT_ON, _PURSUIT_OFF = math.radians(3.5), math.radians(2.0)
_LOOKAHEAD_S = 1.0
_SMOOTHING_S = 0.08
_NOISE = math.radians(0.6)
_ESTIMATE_MARGIN = 0.05
"""The share of the amplitude limit that is kept back for error in the pose estimate."""


class Scheduler:
    """Turns the latest aim into setpoints for the two axes.

    Args:
        drives: Pan and tilt.
        limits: Every target passes through them.
        lifetime: How long a moving aim is followed if no other comes.
    """

    def __init__(self, models: list[AxisModel], limits: Limits, lifetime: float) -> None:
        self._models = models
        self._limits = limits
        step = max(model.step for model in models)
        self._max_travel = max(step, limits.amplitude * (1 - _ESTIMATE_MARGIN) - step)
        self._lifetime = lifetime
        self._aim = Aim(Pose(), time=-math.inf)
        self._holding = (True, True)

    def follow(self, aim: Aim | None) -> None:
        """Take up a new aim; None brings the head to rest."""
        if aim is None:
            self._holding = (True, True)
            return
        (pan, tilt), (pan_rate, tilt_rate), time = aim
        self._aim = _smoothed(self._aim, aim) if pan_rate or tilt_rate else aim
        self._holding = (
            not pan_rate and abs(pan - self._models[0].motion.at(time)[0]) < _HOLD,
            not tilt_rate and abs(tilt - self._models[1].motion.at(time)[0]) < _HOLD,
        )

    def setpoint(self, axis: int, now: float, latency: float, period: float) -> Setpoint:
        """Plan `axis` for a command that acts after `latency` and takes `period`."""
        model, aim = self._models[axis], self._aim
        position, velocity = model.motion.at(now + latency)
        rate, age = aim.velocity[axis], now - aim.time
        if self._holding[axis] or (rate and age > self._lifetime):
            model.pursuing = False
            return stop(model, position, velocity)
        free = aim.direction[axis] + rate * (age + latency)
        goal = model.clamp(free)
        if goal != free:
            rate = 0.0
        aim_speed = abs(rate)
        model.pursuing = aim_speed > (_PURSUIT_OFF if model.pursuing else _PURSUIT_ON)
        # A slew costs three commands, so the slower the link, the more error pursuit must close.
        tolerance = _SLEW_ERROR + 1.7 * aim_speed * period + 0.6 * max(0.0, period - 0.03)
        # Nor can it pursue so fast that it would reach its lookahead point within a command.
        too_fast = 2.5 * aim_speed * period > self._max_travel
        if not model.pursuing or too_fast or abs(goal - position) > tolerance:
            return slew(model, position, velocity, goal, rate, period)
        # The axes share a circle, so a long lookahead on the slower costs the faster little.
        lookahead = self._max_travel * (aim_speed / math.hypot(*aim.velocity)) ** 0.2
        lookahead_s = min(_LOOKAHEAD_S, lookahead / aim_speed)
        return pursue(
            model,
            position,
            velocity,
            goal,
            rate,
            period,
            max(lookahead_s / 2, lookahead_s - latency),
        )

    def limit_targets(
        self, wanted: dict[int, float], now: float, latency: float
    ) -> dict[int, float]:
        """Return the targets that may be sent now, for the axes that want one."""
        pan, tilt = (model.motion for model in self._models)
        pose = Pose(pan.at(now)[0], tilt.at(now)[0])
        goal = self._limits.reachable(Pose(wanted.get(0, pose.pan), wanted.get(1, pose.tilt)), pose)
        # The head moves on until the command acts and while it brakes, and the other axis may
        # keep its old target. The pair of targets must be within reach all that time.
        spans = _span(pan, pose.pan, now + latency), _span(tilt, pose.tilt, now + latency)
        targets = goal.pan if 0 in wanted else pan.target, goal.tilt if 1 in wanted else tilt.target
        needs = [max(to - low, high - to) for to, (low, high) in zip(targets, spans, strict=True)]
        excess = max(1.0, math.hypot(*needs) / self._max_travel)
        limited = {}
        for axis in wanted:
            model, (low, high) = self._models[axis], spans[axis]
            left = math.sqrt(max(0.0, self._max_travel**2 - needs[1 - axis] ** 2))
            room = max(left if len(wanted) == 1 else needs[axis] / excess, (high - low) / 2)
            # A head that is found outside its range is led back in, within reach at each step.
            lowest, highest = min(model.low, low), max(model.high, high)
            limited[axis] = min(low + room, highest, max(high - room, lowest, targets[axis]))
        return limited


def _smoothed(earlier: Aim, aim: Aim) -> Aim:
    """Smooth the noise out of a moving aim. A real change is taken up at once."""
    (pan, tilt), (pan_rate, tilt_rate), time = aim
    elapsed = time - earlier.time
    if not 0 < elapsed < 2 * _SMOOTHING_S:
        return aim
    (old_pan, old_tilt), (old_pan_rate, old_tilt_rate), _ = earlier
    left, up = old_pan + old_pan_rate * elapsed - pan, old_tilt + old_tilt_rate * elapsed - tilt
    left_rate, up_rate = old_pan_rate - pan_rate, old_tilt_rate - tilt_rate
    if math.hypot(left, up, left_rate * _SMOOTHING_S, up_rate * _SMOOTHING_S) > _NOISE:
        return aim
    kept = _SMOOTHING_S / (_SMOOTHING_S + elapsed)
    return Aim(
        Pose(pan + kept * left, tilt + kept * up),
        AngularVelocity(pan_rate + kept * left_rate, tilt_rate + kept * up_rate),
        time,
    )


def _span(motion: Stepper, start: float, effect: float) -> tuple[float, float]:
    """Return the lowest and highest position from `start` to the earliest stop after `effect`."""
    position, velocity = motion.at(effect)
    end = position + motion.stopping_distance(velocity)
    return min(start, position, end), max(start, position, end)
