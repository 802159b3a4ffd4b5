"""Decides what to ask of the unit, when each command serves one axis and few fit in a second.

Each axis picks a tactic as of the moment when a command sent now would act, and says how much
error waiting would cost. The axis with more to lose gets the link.
"""

import math

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.limits import Limits
from saccadia.hal.ptu.stepper import Stepper
from saccadia.hal.ptu.tactics import Drive, Wish, glide, jump, stop

_HOLD = math.radians(0.03)
"""A still aim this near to where the axis was means "stop", not "come back here"."""
_JUMP = math.radians(0.85)
"""The error beyond which a gliding axis jumps, if commands cost no time."""
_GLIDE_FROM, _GLIDE_UNTIL = math.radians(3.5), math.radians(2.0)
_LEAD_S = 1.0
_SMOOTHING_S = 0.08
_NOISE = math.radians(0.6)
_RECKONING_MARGIN = 0.05
"""The share of the amplitude limit that is kept back for error in the pose estimate."""


class Scheduler:
    """Turns the latest aim into wishes for the two axes.

    Args:
        drives: Pan and tilt.
        limits: Every target passes through them.
        lifetime: How long a moving aim is followed if no other comes.
    """

    def __init__(self, drives: list[Drive], limits: Limits, lifetime: float) -> None:
        self._drives = drives
        self._limits = limits
        step = max(drive.step for drive in drives)
        self._reach = max(step, limits.amplitude * (1 - _RECKONING_MARGIN) - step)
        self._lifetime = lifetime
        self._aim = Aim(Pose(), time=-math.inf)
        self._holding = (True, True)

    def follow(self, aim: Aim | None) -> None:
        """Take up a new aim; None brings the head to rest."""
        if aim is None:
            self._holding = (True, True)
            return
        (pan, tilt), (pan_rate, tilt_rate), time = aim
        self._aim = _steadied(self._aim, aim) if pan_rate or tilt_rate else aim
        self._holding = (
            not pan_rate and abs(pan - self._drives[0].motion.at(time)[0]) < _HOLD,
            not tilt_rate and abs(tilt - self._drives[1].motion.at(time)[0]) < _HOLD,
        )

    def wish(self, axis: int, now: float, latency: float, period: float) -> Wish:
        """Say what `axis` wants of a command that acts after `latency` and takes `period`."""
        drive, aim = self._drives[axis], self._aim
        position, velocity = drive.motion.at(now + latency)
        rate, age = aim.velocity[axis], now - aim.time
        if self._holding[axis] or (rate and age > self._lifetime):
            drive.gliding = False
            return stop(drive, position, velocity)
        free = aim.direction[axis] + rate * (age + latency)
        goal = drive.within(free)
        if goal != free:
            rate = 0.0
        pace = abs(rate)
        drive.gliding = pace > (_GLIDE_UNTIL if drive.gliding else _GLIDE_FROM)
        # A jump costs three commands, so the slower the link, the more error a glide must close.
        tolerance = _JUMP + 1.7 * pace * period + 0.6 * max(0.0, period - 0.03)
        # Nor can it glide so fast that it would reach its lead point during one other command.
        too_fast = 2.5 * pace * period > self._reach
        if not drive.gliding or too_fast or abs(goal - position) > tolerance:
            return jump(drive, position, velocity, goal, rate, period)
        # The axes share a circle, so a long lead on the slower one costs the faster one little.
        lead = self._reach * (pace / math.hypot(*aim.velocity)) ** 0.2
        lead_s = min(_LEAD_S, lead / pace)
        return glide(
            drive, position, velocity, goal, rate, period, max(lead_s / 2, lead_s - latency)
        )

    def permitted(self, wanted: dict[int, float], now: float, latency: float) -> dict[int, float]:
        """Return the targets that may be sent now, for the axes that want one."""
        pan, tilt = (drive.motion for drive in self._drives)
        pose = Pose(pan.at(now)[0], tilt.at(now)[0])
        goal = self._limits.reachable(Pose(wanted.get(0, pose.pan), wanted.get(1, pose.tilt)), pose)
        # The head moves on until the command acts and while it brakes, and the other axis may
        # keep its old target. The pair of targets must be within reach all that time.
        spans = _span(pan, pose.pan, now + latency), _span(tilt, pose.tilt, now + latency)
        targets = goal.pan if 0 in wanted else pan.target, goal.tilt if 1 in wanted else tilt.target
        needs = [max(to - low, high - to) for to, (low, high) in zip(targets, spans, strict=True)]
        excess = max(1.0, math.hypot(*needs) / self._reach)
        permitted = {}
        for axis in wanted:
            drive, (low, high) = self._drives[axis], spans[axis]
            left = math.sqrt(max(0.0, self._reach**2 - needs[1 - axis] ** 2))
            room = max(left if len(wanted) == 1 else needs[axis] / excess, (high - low) / 2)
            # A head that is found outside its range is led back in, within reach at each step.
            lowest, highest = min(drive.low, low), max(drive.high, high)
            permitted[axis] = min(low + room, highest, max(high - room, lowest, targets[axis]))
        return permitted


def _steadied(earlier: Aim, aim: Aim) -> Aim:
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
        Pose(pan_rate + kept * left_rate, tilt_rate + kept * up_rate),
        time,
    )


def _span(motion: Stepper, start: float, effect: float) -> tuple[float, float]:
    """Return the lowest and highest position from `start` to the earliest stop after `effect`."""
    position, velocity = motion.at(effect)
    end = position + motion.braking(velocity)
    return min(start, position, end), max(start, position, end)
