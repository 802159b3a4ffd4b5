"""Follows aims over a connected link, and reckons where the head is between polls."""

import math

from saccadia.hal.contracts import HeadState
from saccadia.hal.errors import DeviceError
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.handshake import AXES, Identity, settle
from saccadia.hal.ptu.link import INTEGER, Link, LinkError, Step, Talk
from saccadia.hal.ptu.protocol import Kind, Reply
from saccadia.hal.ptu.scheduler import Drive, Scheduler, Wish
from saccadia.hal.spec import RigSpec

_POLL_S = 0.5
"""An idle link is polled this often, which is also how a dead one is noticed."""
_OVERDUE_S = 2.0
_RETHINK_S = 0.04
_TIMING_ERROR_S = 0.004
_SURPRISE = math.radians(0.2)
_WORTHWHILE = math.radians(0.5)

_Changes = list[tuple[int, int | None, int | None]]
"""For each axis that a command affects: its index, new target and new speed, in counts."""
_Order = tuple[str, _Changes]


class Tracker:
    """Sends what the scheduler wants, and keeps each axis's model in step with the unit."""

    def __init__(self, link: Link, identity: Identity, spec: RigSpec) -> None:
        limits, signs = spec.limits, (spec.head.pan_sign, spec.head.tilt_sign)
        self.identity = identity
        self.drives = [
            Drive(facts, sign, span, limits.speed)
            for facts, sign, span in zip(
                identity.axes, signs, (limits.pan_deg, limits.tilt_deg), strict=True
            )
        ]
        for drive in self.drives:
            if drive.top < drive.slowest:
                slowest = f"{math.degrees(drive.slowest):.1f}°/s"
                raise DeviceError(f"the unit cannot go below {slowest}: raise limits.speed_deg_s")
        lifetime = max(0.25, 2.5 / spec.camera.fps) + spec.think_s
        self.scheduler = Scheduler(self.drives, limits, lifetime)
        self._link = link
        self._test_move = min(math.radians(2), limits.amplitude / 2)
        self._command_bytes = 19 if identity.combined else 7
        self._polled_at = link.now
        self._next_poll = 0
        self._unconfirmed: tuple[int, ...] = ()

    def state(self, time: float) -> HeadState:
        """Estimate the state at `time`."""
        pan, pan_rate = self.drives[0].motion.at(time)
        tilt, tilt_rate = self.drives[1].motion.at(time)
        return HeadState(Pose(pan, tilt), Pose(pan_rate, tilt_rate))

    def expect_halt(self) -> None:
        """Reckon on a halt command being sent now."""
        self.scheduler.follow(None)
        effect = self._link.now + self._link.latency(2)
        for drive in self.drives:
            position, velocity = drive.motion.at(effect)
            stop = position + drive.motion.braking(velocity)
            drive.motion.move(effect, stop, drive.motion.speed)

    def settle(self) -> Talk[None]:
        """Find out where a halted head has stopped."""
        speeds = [round(drive.top / drive.step) for drive in self.drives]
        counts = yield from settle(self._link, self.identity, speeds)
        for drive, count in zip(self.drives, counts, strict=True):
            drive.motion.speed = drive.top
            drive.motion.place(self._link.now, count * drive.scale)
        self._unconfirmed, self._polled_at = (), self._link.now

    def step(self) -> Talk[None]:
        """Send the most useful command, or wait a little if there is none."""
        link, count = self._link, self._command_bytes
        now, latency = link.now, link.latency(count)
        wishes = self.scheduler.wishes(now, latency, link.round_trip(count))
        if now < self._polled_at + _OVERDUE_S:
            first = int(wishes[1].urgency > wishes[0].urgency)
            for axis in (first, 1 - first):
                if wishes[axis].urgency and (order := self._order(wishes, axis, latency)):
                    yield from self._send(*order)
                    return
        due = self._polled_at + _POLL_S
        if now >= due:
            self._next_poll = 1 - self._next_poll
            yield from self._poll(self._next_poll)
        else:
            pan, tilt = self.drives
            is_moving = max(pan.motion.arrival, tilt.motion.arrival) > now
            yield Step(b"", min(due, now + _RETHINK_S) if is_moving else due)

    def mend(self) -> Talk[None]:
        """After a command that may or may not have acted, tell its axis everything again."""
        link = self._link
        for axis in self._unconfirmed:
            yield from self._poll(axis)
        for axis in self._unconfirmed:
            drive, latency = self.drives[axis], link.latency(7)
            wishes = self.scheduler.wishes(link.now, latency, link.round_trip(7))
            target = self.scheduler.permitted(wishes, link.now, latency, axis)[axis]
            count, speed = round(target / drive.scale), round(wishes[axis].speed / drive.step)
            yield from self._command(f"{AXES[axis]}P{count}", [(axis, count, None)])
            yield from self._command(f"{AXES[axis]}S{speed}", [(axis, None, speed)])
            yield from self._poll(axis)
        self._unconfirmed = ()

    def time_motion(self) -> Talk[None]:
        """Measure the delay from command to motion, by how late short moves are reported done."""
        link = self._link
        axis = max((0, 1), key=lambda index: self.drives[index].high - self.drives[index].low)
        drive, lateness = self.drives[axis], []
        start = drive.motion.target
        away = drive.within(
            start + math.copysign(self._test_move, drive.low + drive.high - 2 * start)
        )
        seconds = 0.1 + 2 * link.round_trip(7)
        speed = round(min(drive.top, max(drive.slowest, abs(away - start) / seconds)) / drive.step)
        yield from self._command(f"{AXES[axis]}S{speed}", [(axis, None, speed)])
        for target in (away, start) * 2:
            count = round(target / drive.scale)
            yield from self._command(f"{AXES[axis]}P{count}", [(axis, count, None)])
            if drive.motion.arrival > link.now + link.round_trip(2):
                yield from link.ask("A", patience=drive.motion.arrival - link.now + 1.0)
                lateness.append(link.now - link.wire(3) - drive.motion.arrival)
        if lateness:
            # A busy host can only add to each measurement.
            link.motion_delay_s = max(0.0, min(link.service_s, link.latency(0) + min(lateness)))

    def _order(self, wishes: list[Wish], axis: int, latency: float) -> _Order | None:
        """Word the command for `axis`, unless the limits leave nothing worth sending."""
        drive, wish, now = self.drives[axis], wishes[axis], self._link.now
        combined = self.identity.combined
        if wish.speed_first and not combined:
            speed = round(wish.speed / drive.step)
            return f"{AXES[axis]}S{speed}", [(axis, None, speed)]
        targets = self.scheduler.permitted(wishes, now, latency, None if combined else axis)
        old = drive.motion.target
        progress = abs(wish.target - old) - abs(wish.target - targets[axis])
        if not wish.speed_first and progress < min(abs(wish.target - old) / 4, _WORTHWHILE):
            return None
        counts = [round(to / each.scale) for to, each in zip(targets, self.drives, strict=True)]
        if not combined:
            return f"{AXES[axis]}P{counts[axis]}", [(axis, counts[axis], None)]
        speeds = [round(w.speed / d.step) for w, d in zip(wishes, self.drives, strict=True)]
        changes: _Changes = [(index, counts[index], speeds[index]) for index in (0, 1)]
        return "B{},{},{},{}".format(*counts, *speeds), changes

    def _send(self, command: str, changes: _Changes) -> Talk[None]:
        self._unconfirmed = tuple(change[0] for change in changes)
        yield from self._command(command, changes)
        self._unconfirmed = ()

    def _command(self, command: str, changes: _Changes) -> Talk[str]:
        effect = self._link.now + self._link.latency(len(command) + 1)
        for axis, count, speed in changes:
            drive = self.drives[axis]
            motion = drive.motion
            target = motion.target if count is None else count * drive.scale
            motion.move(effect, target, motion.speed if speed is None else speed * drive.step)
        return self._link.ask(command)

    def _poll(self, axis: int) -> Talk[None]:
        """Correct an axis's model. A surprising answer may be garbled, so it needs a second."""
        link, drive = self._link, self.drives[axis]
        self._polled_at, earlier = link.now, 0.0
        for _ in range(4):
            sampled = link.now + link.latency(3)
            found = int((yield from link.ask(f"{AXES[axis]}P", INTEGER))) * drive.scale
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
        raise LinkError(link.command, Reply(Kind.ACCEPTED, str(round(found / drive.scale))))
