"""Follows aims over a connected link, and reckons where the head is between polls."""

import math
from typing import NamedTuple

from saccadia.hal.contracts import HeadState
from saccadia.hal.errors import DeviceError
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.handshake import Identity, settle
from saccadia.hal.ptu.link import INTEGER, Link, LinkError, Talk
from saccadia.hal.ptu.protocol import AXES, Kind, Reply
from saccadia.hal.ptu.scheduler import Scheduler
from saccadia.hal.ptu.tactics import Drive, Wish
from saccadia.hal.spec import RigSpec

_POLL_S = 0.5
"""An idle link is polled this often, which is also how a dead one is noticed."""
_OVERDUE_S = 2.0
_RETHINK_S = 0.04
_AGEING = 0.2
"""How much more urgent a wish grows each time that the other axis is served instead."""
_TIMING_ERROR_S = 0.004
_SURPRISE = math.radians(0.2)
_WORTHWHILE = math.radians(0.5)
_TYPICAL_BYTES, _TYPICAL_COMBINED_BYTES = 7, 19


class _Change(NamedTuple):
    """What a command does to one axis, in counts."""

    axis: int
    target: int | None = None
    speed: int | None = None


class Tracker:
    """Sends what the scheduler wants, and keeps each axis's model in step with the unit."""

    def __init__(self, link: Link, identity: Identity, spec: RigSpec) -> None:
        limits, head = spec.limits, spec.head
        self.identity = identity
        self.unconfirmed: list[_Change] = []
        """What a command that went unanswered was to do."""
        self._drives = [
            Drive(identity.axes[0], head.pan_sign, limits.pan_deg, limits),
            Drive(identity.axes[1], head.tilt_sign, limits.tilt_deg, limits),
        ]
        for drive in self._drives:
            if drive.top < drive.slowest:
                slowest = f"{math.degrees(drive.slowest):.1f}°/s"
                raise DeviceError(f"the unit cannot go below {slowest}: raise limits.speed_deg_s")
        lifetime = max(0.25, 2.5 / spec.camera.fps) + spec.think_s
        self.scheduler = Scheduler(self._drives, limits, lifetime)
        self._link = link
        self._test_move = min(math.radians(2), limits.amplitude / 2)
        self._command_bytes = _TYPICAL_COMBINED_BYTES if identity.combined else _TYPICAL_BYTES
        self._polled_at = link.now
        self._next_poll = 0
        self._passed_over = (0, 0)

    def state(self, time: float) -> HeadState:
        """Estimate the state at `time`."""
        pan, pan_rate = self._drives[0].motion.at(time)
        tilt, tilt_rate = self._drives[1].motion.at(time)
        return HeadState(Pose(pan, tilt), Pose(pan_rate, tilt_rate))

    def expect_halt(self) -> None:
        """Reckon on a halt command being sent now."""
        self.scheduler.follow(None)
        effect = self._link.now + self._link.latency(2)
        for drive in self._drives:
            position, velocity = drive.motion.at(effect)
            drive.motion.move(effect, position + drive.motion.braking(velocity), drive.motion.speed)

    def settle(self, since: float = 0.0) -> Talk[None]:
        """Find out where a halted head has stopped, and take it to have been there `since` s."""
        speeds = [round(drive.top / drive.step) for drive in self._drives]
        counts = yield from settle(self._link, self.identity, speeds)
        for drive, count in zip(self._drives, counts, strict=True):
            drive.motion.speed = drive.top
            drive.motion.place(self._link.now - since, count * drive.scale)
        self.unconfirmed, self._polled_at = [], self._link.now

    def step(self) -> Talk[None]:
        """Send the most useful command, or wait a little if there is none."""
        now, due = self._link.now, self._polled_at + _POLL_S
        if now < self._polled_at + _OVERDUE_S and (changes := self._choose()):
            self.unconfirmed = changes
            yield from self._send(*changes)
            self.unconfirmed = []
        elif now >= due:
            self._next_poll = 1 - self._next_poll
            yield from self._poll(self._next_poll)
        else:
            pan, tilt = self._drives
            is_moving = pan.motion.arrival > now or tilt.motion.arrival > now
            yield b"", min(due, now + _RETHINK_S) if is_moving else due

    def repeat(self) -> Talk[bool]:
        """Send the unconfirmed command again, if the head is where that command would have put it.

        Anywhere else, the command's target might be out of reach.
        """
        for change in self.unconfirmed:
            sampled = self._link.now + self._link.latency(3)
            answer = yield from self._link.ask(f"{AXES[change.axis]}P", INTEGER)
            drive = self._drives[change.axis]
            if abs(int(answer) * drive.scale - drive.motion.at(sampled)[0]) > _SURPRISE:
                return False
        yield from self._send(*self.unconfirmed)
        self.unconfirmed = []
        return True

    def time_motion(self) -> Talk[None]:
        """Measure the delay from command to motion, by how late short moves are reported done."""
        link = self._link
        axis = max((0, 1), key=lambda index: self._drives[index].high - self._drives[index].low)
        drive, lateness = self._drives[axis], []
        start = drive.motion.target
        inwards = drive.low + drive.high - 2 * start
        away = drive.within(start + math.copysign(self._test_move, inwards))
        speed = abs(away - start) / (0.1 + 2 * link.round_trip(_TYPICAL_BYTES))
        speed = min(drive.top, max(drive.slowest, speed))
        yield from self._send(_Change(axis, speed=round(speed / drive.step)))
        for target in (away, start) * 2:
            yield from self._send(_Change(axis, round(target / drive.scale)))
            arrival = drive.motion.arrival
            if arrival > link.now + link.round_trip(2):
                yield from link.ask("A", patience=arrival - link.now + 1.0)
                lateness.append(link.now - link.wire(3) - arrival)
        if lateness:
            # A busy host can only add to each measurement.
            link.motion_delay_s = max(0.0, min(link.service_s, link.latency(0) + min(lateness)))

    def _choose(self) -> list[_Change]:
        link, count, wish = self._link, self._command_bytes, self.scheduler.wish
        now, latency, period = link.now, link.latency(count), link.round_trip(count)
        wishes = wish(0, now, latency, period), wish(1, now, latency, period)
        pan, tilt = (wishes[i].urgency * (1 + _AGEING * self._passed_over[i]) for i in (0, 1))
        for axis in (1, 0) if tilt > pan else (0, 1):
            if wishes[axis].urgency and (changes := self._grant(wishes, axis, latency)):
                waits = self._passed_over[1 - axis] + 1 if wishes[1 - axis].urgency else 0
                self._passed_over = (waits, 0) if axis else (0, waits)
                return changes
        return []

    def _grant(self, wishes: tuple[Wish, Wish], axis: int, latency: float) -> list[_Change]:
        """Meet the wish of `axis`, unless the limits leave nothing worth sending."""
        drives, wish, combined = self._drives, wishes[axis], self.identity.combined
        if wish.speed_first and not combined:
            return [_Change(axis, speed=round(wish.speed / drives[axis].step))]
        wanted = {0: wishes[0].target, 1: wishes[1].target} if combined else {axis: wish.target}
        targets = self.scheduler.permitted(wanted, self._link.now, latency)
        miss = abs(wish.target - drives[axis].motion.target)
        progress = miss - abs(wish.target - targets[axis])
        if not wish.speed_first and progress < max(
            drives[axis].step / 2, min(miss / 4, _WORTHWHILE)
        ):
            return []
        return [
            _Change(
                index,
                round(target / drives[index].scale),
                round(wishes[index].speed / drives[index].step) if combined else None,
            )
            for index, target in targets.items()
        ]

    def _send(self, first: _Change, second: _Change | None = None) -> Talk[str]:
        if second:
            command = f"B{first.target},{second.target},{first.speed},{second.speed}"
        elif first.speed is None:
            command = f"{AXES[first.axis]}P{first.target}"
        else:
            command = f"{AXES[first.axis]}S{first.speed}"
        effect = self._link.now + self._link.latency(len(command) + 1)
        for axis, count, speed in (first, second) if second else (first,):
            drive = self._drives[axis]
            motion = drive.motion
            target = motion.target if count is None else count * drive.scale
            motion.move(effect, target, motion.speed if speed is None else speed * drive.step)
        return self._link.ask(command)

    def _poll(self, axis: int) -> Talk[None]:
        """Correct an axis's model. A surprising answer may be garbled, so it needs a second."""
        link, drive = self._link, self._drives[axis]
        self._polled_at, earlier = link.now, 0.0
        for _ in range(5):
            sampled = link.now + link.latency(3)
            answer = yield from link.ask(f"{AXES[axis]}P", INTEGER)
            found = int(answer) * drive.scale
            position, velocity = drive.motion.at(sampled)
            error = found - position
            # Nobody knows just when a moving axis is sampled.
            doubt = 0.6 * drive.step + abs(velocity) * _TIMING_ERROR_S
            if abs(error) <= doubt:
                return
            if not velocity and abs(error - earlier) <= doubt:
                drive.motion.place(sampled, found)
                return
            if velocity and abs(error - earlier) <= doubt + _SURPRISE:
                drive.motion.correct(sampled, found - math.copysign(doubt / 2, error))
                return
            earlier = error
        raise LinkError(link.command, Reply(Kind.ACCEPTED, answer))
