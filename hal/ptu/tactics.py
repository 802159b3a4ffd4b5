"""How one axis uses its two controls, a target and a speed, to follow an aim.

- It *jumps* to a still or distant aim: top speed, with the target where the two will meet.
- It *glides* with a moving aim: the speed closes the error, and the target is only a lead point,
  renewed before it is reached. If the host dies, the head stops there.

The weights here were tuned on simulated aims, at 25 to 100 ms a command.
"""

import math
from typing import NamedTuple

from saccadia.hal.limits import Limits
from saccadia.hal.ptu.handshake import AxisFacts
from saccadia.hal.ptu.stepper import Stepper

_DEADBAND = math.radians(0.22)
_WORTH = math.radians(0.15)
"""The error that a change of speed must save."""
_STALL = math.radians(0.5)
"""What it is taken to cost to run into a lead point."""
_CLOSING_S = 0.1


class Drive:
    """One axis as the driver believes it to be, in radians in the rig's frame."""

    def __init__(self, facts: AxisFacts, sign: int, span_deg: tuple[float, float], limits: Limits):
        step = self.step = facts.step
        self.scale = sign * step
        """Radians a count, with the mount's sign."""
        low, high = sorted((facts.low * sign, facts.high * sign))
        first, last = (math.radians(end) / step for end in span_deg)
        self.high = max(low, min(high, math.floor(last))) * step
        self.low = min(self.high, max(low, math.ceil(first)) * step)
        self.top = min(facts.fastest, math.floor(limits.speed / step)) * step
        self.slowest = max(1, facts.slowest) * step
        self.deadband = max(1.2 * step, min(_DEADBAND, limits.amplitude / 4))
        """A resting axis ignores an aim this near its target."""
        self.motion = Stepper(0.0, self.top, facts.base * step, facts.acceleration * step)
        self.gliding = False

    def within(self, position: float) -> float:
        """Return the nearest position that both the unit and the limits permit."""
        return self.low if position < self.low else self.high if position > self.high else position


class Wish(NamedTuple):
    """What an axis would like to be set to."""

    urgency: float
    """Roughly the error that waiting would cost; 0 if nothing needs to be sent."""
    target: float
    speed: float
    speed_first: bool = False


def stop(drive: Drive, position: float, velocity: float) -> Wish:
    """Come to rest as soon as possible."""
    motion = drive.motion
    nearest = position + motion.braking(velocity)
    if abs(motion.target - nearest) > 2 * drive.step:
        return Wish(abs(motion.target - nearest), nearest, motion.speed)
    return _rest(drive, velocity)


def jump(
    drive: Drive, position: float, velocity: float, goal: float, rate: float, period: float
) -> Wish:
    """Hurry to an aim that is at `goal` and moves at `rate`. A command takes `period`."""
    motion, error, deadband = drive.motion, goal - position, drive.deadband
    if drive.gliding:
        # Arrive a little ahead, which leaves time for the two commands that begin the glide.
        closing = max(drive.top - rate * math.copysign(1, error), 0.1 * drive.top)
        target = drive.within(goal + rate * (abs(error) / closing + 1.5 * period))
        miss = abs(target - motion.target)
        is_off = miss > deadband + abs(rate) * period
    else:
        # Step past a creeping aim, so that it needs half as many steps.
        past = max(-0.7 * deadband, min(0.7 * deadband, rate * _CLOSING_S))
        target = drive.within(goal + past)
        miss = abs(goal - motion.target)
        is_off = miss > (deadband / 2 if velocity and not rate else deadband)
    way = abs(target - position)
    is_slow = way > _STALL and way / motion.speed - way / drive.top > period
    if not (is_off or is_slow):
        return Wish(0.0, motion.target, motion.speed) if rate else _rest(drive, velocity)
    runway = (motion.target - position) * math.copysign(1, target - position)
    # Hurrying towards the old target is a fine start, if it cannot carry the axis too far.
    can_hurry = runway > drive.top * period and min(runway, 2 * drive.top * period) < way
    if is_slow and (can_hurry or not is_off):
        return Wish(way, target, drive.top, speed_first=True)
    # A target that is about to be reached, or lies the wrong way, costs more than a distant one.
    spare = max(0.0, min(runway, way) - motion.speed * period)
    return Wish(0.6 * miss / (1 + spare / (2 * _STALL)), target, drive.top)


def glide(
    drive: Drive,
    position: float,
    velocity: float,
    goal: float,
    rate: float,
    period: float,
    lead_s: float,
) -> Wish:
    """Keep pace with a near aim, behind a lead point that is `lead_s` of its travel ahead."""
    motion, sign, pace = drive.motion, math.copysign(1, rate), abs(rate)
    lag = (goal - position) * sign
    # Above the base speed a change of speed takes a ramp, during which the lag changes further.
    ramp = max(pace, motion.base) - max(velocity * sign, motion.base)
    lag += ramp * abs(ramp) / (2 * motion.acceleration)
    horizon = _CLOSING_S + 1.2 * period + 2 * abs(ramp) / motion.acceleration
    speed = min(drive.top, max(drive.slowest, pace + lag / horizon))
    saving = _error(lag, pace - motion.speed, horizon) - _error(lag, pace - speed, horizon)

    lead = drive.within(position + rate * lead_s)
    runway, extension = (motion.target - position) * sign, (lead - motion.target) * sign
    # Before the next chance, the other axis may take a turn and a frame may pass.
    needed = speed * (period + max(period, 0.04)) + motion.braking(speed)
    if runway >= needed or extension <= drive.step:
        return Wish(saving if saving > _WORTH else 0.0, lead, speed, speed_first=True)
    lost = min(extension, max(0.0, speed * period - runway))
    risk = lost + 0.3 * min(extension, needed - runway)
    would_race = (motion.speed - pace) * period - lag > 2 * _WORTH and saving > _WORTH
    return Wish(max(risk, saving), lead, speed, would_race or saving > risk + _STALL * (lost > 0))


def _rest(drive: Drive, velocity: float) -> Wish:
    """Leave the target alone, and get ready for a jump to start with a single command."""
    motion = drive.motion
    unready = not velocity and motion.speed < drive.top
    return Wish(1e-9 * unready, motion.target, drive.top if unready else motion.speed, True)


def _error(lag: float, drift: float, horizon: float) -> float:
    """Return the mean error half way to the horizon and at it."""
    return (abs(lag + drift * horizon / 2) + abs(lag + drift * horizon)) / 2
