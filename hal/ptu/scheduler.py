"""Chooses the next command, when each serves one axis and few fit in a second.

An axis has two controls, a target and a speed, and uses them in one of two ways:

- It *jumps* to a still or distant aim: top speed, with the target where the two will meet.
- It *glides* with a moving aim: the speed closes the error, and the target is only a lead point,
  renewed before it is reached. If the host dies, the head stops there.

Each axis works out what it wants as of the moment when a command sent now would act, and how
much error waiting would cost. The axis with more to lose gets the link.
"""

import math
from typing import NamedTuple

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.limits import Limits
from saccadia.hal.ptu.handshake import AxisFacts
from saccadia.hal.ptu.stepper import Stepper

_DEADBAND = math.radians(0.22)
"""A resting axis ignores an aim this near its target."""
_HOLD = math.radians(0.03)
"""A still aim this near to where the axis was means "stop", not "come back here"."""
_WORTH = math.radians(0.15)
"""The error that a change of speed must save."""
_JUMP = math.radians(1.5)
"""The error beyond which a gliding axis jumps."""
_GLIDE_FROM, _GLIDE_UNTIL = math.radians(3.0), math.radians(1.5)
_CLOSING_S = 0.12
_LEAD_S = 1.0
_RECKONING_MARGIN = 0.05
"""The share of the amplitude limit that is kept back for error in the pose estimate."""


class Drive:
    """One axis as the driver believes it to be, in radians in the rig's frame."""

    def __init__(self, facts: AxisFacts, sign: int, span_deg: tuple[float, float], speed: float):
        step = self.step = facts.step
        self.scale = sign * step
        """Radians a count, with the mount's sign."""
        low, high = sorted((facts.low * sign, facts.high * sign))
        first, last = (math.radians(end) / step for end in span_deg)
        self.high = max(low, min(high, math.floor(last))) * step
        self.low = min(self.high, max(low, math.ceil(first)) * step)
        self.top = min(facts.fastest, math.floor(speed / step)) * step
        self.slowest = max(1, facts.slowest) * step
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


class Scheduler:
    """Turns the latest aim into wishes for the two axes.

    Args:
        drives: Pan and tilt.
        limits: Every target passes through them.
        lifetime: How long a moving aim is followed if no other comes.
    """

    def __init__(self, drives: list[Drive], limits: Limits, lifetime: float) -> None:
        self.drives = drives
        self._limits = limits
        self._reach = limits.amplitude * (1 - _RECKONING_MARGIN)
        self._lifetime = lifetime
        self._aim = Aim(Pose())
        self._holding = [True, True]

    def follow(self, aim: Aim | None) -> None:
        """Take up a new aim; None brings the head to rest."""
        if aim is None:
            self._holding = [True, True]
            return
        self._aim = aim
        self._holding = [
            not rate and abs(position - drive.motion.at(aim.time)[0]) < _HOLD
            for drive, position, rate in zip(self.drives, aim.direction, aim.velocity, strict=True)
        ]

    def wishes(self, now: float, latency: float, period: float) -> list[Wish]:
        """Say what each axis wants of a command that acts after `latency` and takes `period`."""
        aim, effect = self._aim, now + latency
        expired = now - aim.time > self._lifetime
        wishes = []
        for drive, start, rate, holding in zip(
            self.drives, aim.direction, aim.velocity, self._holding, strict=True
        ):
            position, velocity = drive.motion.at(effect)
            if holding or (expired and drive.gliding):
                drive.gliding &= not holding
                wishes.append(_stop(drive, position, velocity))
                continue
            free = start + rate * min(effect - aim.time, self._lifetime + latency)
            goal = drive.within(free)
            if goal != free or expired:
                rate = 0.0
            drive.gliding = abs(rate) > (_GLIDE_UNTIL if drive.gliding else _GLIDE_FROM)
            if drive.gliding and abs(goal - position) < _JUMP + abs(rate) * period:
                lead_s = min(_LEAD_S, self._reach / math.hypot(*aim.velocity))
                wish = _glide(drive, position, velocity, goal, rate, period, lead_s - latency)
            else:
                wish = _jump(drive, position, velocity, goal, rate, period)
            wishes.append(wish)
        return wishes

    def permitted(self, wishes: list[Wish], now: float, latency: float, axis: int | None) -> Pose:
        """Return the targets to send for `axis`, or for both if it is None."""
        pan, tilt = self.drives
        pose = Pose(pan.motion.at(now)[0], tilt.motion.at(now)[0])
        goal = self._limits.reachable(Pose(wishes[0].target, wishes[1].target), pose)
        # The head moves on until the command acts and while it brakes, and the other axis may
        # keep its old target. The pair of targets must be within reach all that time.
        spans = [_span(drive.motion, now, latency) for drive in self.drives]
        targets = [
            goal[index] if axis in (index, None) else drive.motion.target
            for index, drive in enumerate(self.drives)
        ]
        needs = [max(to - low, high - to) for to, (low, high) in zip(targets, spans, strict=True)]
        excess = math.hypot(*needs) / self._reach
        for index in (0, 1) if axis is None else (axis,):
            if excess > 1:
                shared = math.sqrt(max(0.0, self._reach**2 - needs[1 - index] ** 2))
                room = needs[index] / excess if axis is None else shared
                low, high = spans[index]
                room = max(room, (high - low) / 2)
                targets[index] = min(low + room, max(high - room, targets[index]))
            targets[index] = self.drives[index].within(targets[index])
        return Pose(*targets)


def _span(motion: Stepper, now: float, latency: float) -> tuple[float, float]:
    """Return the lowest and highest position between now and the earliest possible stop."""
    first = motion.at(now)[0]
    position, velocity = motion.at(now + latency)
    last = position + motion.braking(velocity)
    return (first, last) if first < last else (last, first)


def _stop(drive: Drive, position: float, velocity: float) -> Wish:
    motion = drive.motion
    stop = position + motion.braking(velocity)
    if abs(motion.target - stop) > 2 * drive.step:
        return Wish(abs(motion.target - stop), stop, motion.speed)
    return _rest(drive, velocity)


def _rest(drive: Drive, velocity: float) -> Wish:
    """Leave the target alone, and get ready for a jump to start with a single command."""
    motion = drive.motion
    unready = not velocity and motion.speed < drive.top
    return Wish(1e-9 * unready, motion.target, drive.top if unready else motion.speed, True)


def _jump(
    drive: Drive, position: float, velocity: float, goal: float, rate: float, period: float
) -> Wish:
    motion, error = drive.motion, goal - position
    if drive.gliding:
        # Arrive a little ahead, which leaves time for the two commands that begin the glide.
        closing = max(drive.top - rate * math.copysign(1, error), 0.1 * drive.top)
        target = drive.within(goal + rate * (abs(error) / closing + period))
        miss = abs(target - motion.target)
        is_off = miss > _DEADBAND + abs(rate) * period
    else:
        # Step past a creeping aim, so that it needs half as many steps.
        past = max(-0.7 * _DEADBAND, min(0.7 * _DEADBAND, rate * _CLOSING_S))
        target = drive.within(goal + past)
        miss = abs(goal - motion.target)
        is_off = miss > (_DEADBAND / 2 if velocity and not rate else _DEADBAND)
    way = abs(target - position)
    is_slow = way / motion.speed - way / drive.top > max(period, _JUMP / 2 / motion.speed)
    if not (is_off or is_slow):
        return Wish(0.0, motion.target, motion.speed) if rate else _rest(drive, velocity)
    runway = (motion.target - position) * math.copysign(1, target - position)
    # Hurrying towards the old target is a fine start, if it cannot carry the axis too far.
    can_hurry = runway > drive.top * period and min(runway, 2 * drive.top * period) < way
    if is_slow and (can_hurry or not is_off):
        return Wish(way, target, drive.top, speed_first=True)
    # A target that is about to be reached, or lies the wrong way, costs more than a distant one.
    spare = max(0.0, min(runway, way) - motion.speed * period)
    return Wish(miss * _JUMP / (_JUMP + spare), target, drive.top)


def _glide(
    drive: Drive,
    position: float,
    velocity: float,
    goal: float,
    rate: float,
    period: float,
    lead_s: float,
) -> Wish:
    """Work along the direction of travel, where `lag` is how far the axis trails the aim."""
    motion, sign, pace = drive.motion, math.copysign(1, rate), abs(rate)
    lag = (goal - position) * sign
    # Above the base speed a change of speed takes a ramp, during which the lag changes further.
    ramp = max(pace, motion.base) - max(velocity * sign, motion.base)
    lag += ramp * abs(ramp) / (2 * motion.acceleration)
    horizon = _CLOSING_S + 2 * period + 2 * abs(ramp) / motion.acceleration
    speed = min(drive.top, max(drive.slowest, pace + lag / horizon))
    saving = _error(lag, pace - motion.speed, horizon) - _error(lag, pace - speed, horizon)

    lead = drive.within(position + rate * lead_s)
    runway = (motion.target - position) * sign
    # Before the next chance, the other axis may take a turn and a frame may pass.
    needed = speed * (period + max(period, 0.04)) + motion.braking(speed)
    extension = (lead - motion.target) * sign
    shortfall = min(needed - runway, extension)
    if shortfall > 0 and extension > drive.step:
        would_race = (motion.speed - pace) * period - lag > 2 * _WORTH and saving > _WORTH
        speed_first = would_race or saving > shortfall + _JUMP * (runway < speed * period)
        return Wish(max(shortfall, saving), lead, speed, speed_first)
    return Wish(saving if saving > _WORTH else 0.0, lead, speed, speed_first=True)


def _error(lag: float, drift: float, horizon: float) -> float:
    """Return the mean error half way to the horizon and at it."""
    return (abs(lag + drift * horizon / 2) + abs(lag + drift * horizon)) / 2
