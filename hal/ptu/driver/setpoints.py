"""How one axis uses its two controls, a target and a speed, to follow an aim.

- It *slews* to a still or distant aim: top speed, with the target where the two will meet.
- It *pursues* a moving aim: the speed closes the error, and the target is only a lookahead point,
  renewed before it is reached. If the host dies, the head stops there.

The weights here were tuned on simulated aims, at 25 to 100 ms a command.
"""

import math
from typing import NamedTuple

from saccadia.hal.limits import Limits
from saccadia.hal.ptu.driver.handshake import AxisParameters
from saccadia.hal.ptu.stepper import Stepper

_DEADBAND = math.radians(0.22)
_MIN_SAVING = math.radians(0.15)
"""The error that a change of speed must save."""
_STOP_COST = math.radians(0.5)
"""What it is taken to cost to run into a lookahead point."""
_TIME_CONSTANT_S = 0.1


class AxisModel:
    """One axis as the driver believes it to be, in radians in the rig's frame."""

    def __init__(
        self, parameters: AxisParameters, sign: int, span_deg: tuple[float, float], limits: Limits
    ):
        step = self.step = parameters.step
        self.scale = sign * step
        """Radians a count, with the mount's sign."""
        low, high = sorted((parameters.low * sign, parameters.high * sign))
        first, last = (math.radians(end) / step for end in span_deg)
        self.high = max(low, min(high, math.floor(last))) * step
        self.low = min(self.high, max(low, math.ceil(first)) * step)
        self.max_speed = min(parameters.max_speed, math.floor(limits.speed / step)) * step
        self.min_speed = max(1, parameters.min_speed) * step
        self.deadband = max(1.2 * step, min(_DEADBAND, limits.amplitude / 4))
        """A resting axis ignores an aim this near its target."""
        self.motion = Stepper(
            0.0, self.max_speed, parameters.base * step, parameters.acceleration * step
        )
        self.pursuing = False

    def clamp(self, position: float) -> float:
        """Return the nearest position that both the unit and the limits permit."""
        return self.low if position < self.low else self.high if position > self.high else position


class Setpoint(NamedTuple):
    """The target and speed that an axis should be set to."""

    priority: float
    """Roughly the error that waiting would cost; 0 if nothing needs to be sent."""
    target: float
    speed: float
    speed_first: bool = False


def stop(model: AxisModel, position: float, velocity: float) -> Setpoint:
    """Come to rest as soon as possible."""
    motion = model.motion
    nearest = position + motion.stopping_distance(velocity)
    if abs(motion.target - nearest) > 2 * model.step:
        return Setpoint(abs(motion.target - nearest), nearest, motion.speed)
    return _rest(model, velocity)


def slew(
    model: AxisModel, position: float, velocity: float, goal: float, rate: float, period: float
) -> Setpoint:
    """Hurry to an aim that is at `goal` and moves at `rate`. A command takes `period`."""
    motion, error, deadband = model.motion, goal - position, model.deadband
    if model.pursuing:
        # Arrive a little ahead, which leaves time for the two commands that begin pursuit.
        closing = max(model.max_speed - rate * math.copysign(1, error), 0.1 * model.max_speed)
        target = model.clamp(goal + rate * (abs(error) / closing + 1.5 * period))
        miss = abs(target - motion.target)
        is_off = miss > deadband + abs(rate) * period
    else:
        # Step past a creeping aim, so that it needs half as many steps.
        past = max(-0.7 * deadband, min(0.7 * deadband, rate * _TIME_CONSTANT_S))
        target = model.clamp(goal + past)
        miss = abs(goal - motion.target)
        is_off = miss > (deadband / 2 if velocity and not rate else deadband)
    distance = abs(target - position)
    is_slow = (
        distance > _STOP_COST and distance / motion.speed - distance / model.max_speed > period
    )
    if not (is_off or is_slow):
        return Setpoint(0.0, motion.target, motion.speed) if rate else _rest(model, velocity)
    to_go = (motion.target - position) * math.copysign(1, target - position)
    # Hurrying towards the old target is a fine start, if it cannot carry the axis too far.
    can_speed_up = (
        to_go > model.max_speed * period and min(to_go, 2 * model.max_speed * period) < distance
    )
    if is_slow and (can_speed_up or not is_off):
        return Setpoint(distance, target, model.max_speed, speed_first=True)
    # A target that is about to be reached, or lies the wrong way, costs more than a distant one.
    spare = max(0.0, min(to_go, distance) - motion.speed * period)
    return Setpoint(0.6 * miss / (1 + spare / (2 * _STOP_COST)), target, model.max_speed)


def pursue(
    model: AxisModel,
    position: float,
    velocity: float,
    goal: float,
    rate: float,
    period: float,
    lookahead_s: float,
) -> Setpoint:
    """Follow a near aim, behind a lookahead point that is `lookahead_s` of its travel ahead."""
    motion, sign, aim_speed = model.motion, math.copysign(1, rate), abs(rate)
    lag = (goal - position) * sign
    # Above the base speed a change of speed takes a ramp, during which the lag changes further.
    ramp = max(aim_speed, motion.base) - max(velocity * sign, motion.base)
    lag += ramp * abs(ramp) / (2 * motion.acceleration)
    horizon = _TIME_CONSTANT_S + 1.2 * period + 2 * abs(ramp) / motion.acceleration
    speed = min(model.max_speed, max(model.min_speed, aim_speed + lag / horizon))
    drift = aim_speed - motion.speed
    saving = _error(lag, drift, horizon) - _error(lag, aim_speed - speed, horizon)

    lookahead = model.clamp(position + rate * lookahead_s)
    to_go, extension = (motion.target - position) * sign, (lookahead - motion.target) * sign
    # Before the next chance, the other axis may take a turn and a frame may pass.
    needed = speed * (period + max(period, 0.04)) + motion.stopping_distance(speed)
    if to_go >= needed or extension <= model.step:
        return Setpoint(saving if saving > _MIN_SAVING else 0.0, lookahead, speed, speed_first=True)
    lost = min(extension, max(0.0, speed * period - to_go))
    risk = lost + 0.3 * min(extension, needed - to_go)
    would_overshoot = -drift * period - lag > 2 * _MIN_SAVING and saving > _MIN_SAVING
    speed_first = would_overshoot or saving > risk + _STOP_COST * (lost > 0)
    return Setpoint(max(risk, saving), lookahead, speed, speed_first)


def _rest(model: AxisModel, velocity: float) -> Setpoint:
    """Leave the target alone, and get ready for a slew to start with a single command."""
    motion = model.motion
    unready = not velocity and motion.speed < model.max_speed
    return Setpoint(
        1e-9 * unready, motion.target, model.max_speed if unready else motion.speed, True
    )


def _error(lag: float, drift: float, horizon: float) -> float:
    """Return the mean error half way to the horizon and at it."""
    return (abs(lag + drift * horizon / 2) + abs(lag + drift * horizon)) / 2
