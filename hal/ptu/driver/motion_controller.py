"""Follows aims over a connected link, and reckons where the head is between polls."""

import math
from typing import NamedTuple

from saccadia.hal.contracts import HeadState
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.ptu.driver.handshake import DeviceInfo, settle
from saccadia.hal.ptu.driver.link import INTEGER, Link, LinkError, Transaction
from saccadia.hal.ptu.driver.scheduler import Scheduler
from saccadia.hal.ptu.driver.setpoints import AxisModel, Setpoint
from saccadia.hal.ptu.protocol import AXES, Reply, ReplyKind
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import DeviceError

_POLL_S = 0.5
"""An idle link is polled this often, which is also how a dead one is noticed."""
_OVERDUE_S = 2.0
_REPLAN_S = 0.04
_AGEING = 0.2
"""How much a setpoint's priority grows each time that the other axis is served instead."""
_TIMING_ERROR_S = 0.004
_POSITION_TOLERANCE = math.radians(0.2)
_MIN_PROGRESS = math.radians(0.5)
_TYPICAL_BYTES, _TYPICAL_COMBINED_BYTES = 7, 19


class _AxisUpdate(NamedTuple):
    """What a command does to one axis, in counts."""

    axis: int
    target: int | None = None
    speed: int | None = None


class MotionController:
    """Sends what the scheduler wants, and keeps each axis's model in step with the unit."""

    def __init__(self, link: Link, info: DeviceInfo, spec: RigSpec) -> None:
        limits, head = spec.limits, spec.head
        self.info = info
        self.unconfirmed: list[_AxisUpdate] = []
        """What a command that went unanswered was to do."""
        self._models = [
            AxisModel(info.axes[0], head.pan_sign, limits.pan_deg, limits),
            AxisModel(info.axes[1], head.tilt_sign, limits.tilt_deg, limits),
        ]
        for model in self._models:
            if model.max_speed < model.min_speed:
                min_speed = f"{math.degrees(model.min_speed):.1f}°/s"
                raise DeviceError(f"the unit cannot go below {min_speed}: raise limits.speed_deg_s")
        lifetime = max(0.25, 2.5 / spec.camera.fps) + spec.think_s
        self.scheduler = Scheduler(self._models, limits, lifetime)
        self._link = link
        self._test_move = min(math.radians(2), limits.amplitude / 2)
        self._command_bytes = _TYPICAL_COMBINED_BYTES if info.combined else _TYPICAL_BYTES
        self._polled_at = link.now
        self._next_poll = 0
        self._skipped_turns = (0, 0)

    def state(self, time: float) -> HeadState:
        """Estimate the state at `time`."""
        pan, pan_rate = self._models[0].motion.at(time)
        tilt, tilt_rate = self._models[1].motion.at(time)
        return HeadState(Pose(pan, tilt), AngularVelocity(pan_rate, tilt_rate))

    def expect_halt(self) -> None:
        """Reckon on a halt command being sent now."""
        self.scheduler.follow(None)
        effect = self._link.now + self._link.latency(2)
        for model in self._models:
            position, velocity = model.motion.at(effect)
            model.motion.move(
                effect, position + model.motion.stopping_distance(velocity), model.motion.speed
            )

    def settle(self, since: float = 0.0) -> Transaction[None]:
        """Find out where a halted head has stopped, and take it to have been there `since` s."""
        speeds = [round(model.max_speed / model.step) for model in self._models]
        counts = yield from settle(self._link, self.info, speeds)
        for model, count in zip(self._models, counts, strict=True):
            model.motion.speed = model.max_speed
            model.motion.place(self._link.now - since, count * model.scale)
        self.unconfirmed, self._polled_at = [], self._link.now

    def step(self) -> Transaction[None]:
        """Send the most useful command, or wait a little if there is none."""
        now, due = self._link.now, self._polled_at + _POLL_S
        if now < self._polled_at + _OVERDUE_S and (updates := self._arbitrate()):
            self.unconfirmed = updates
            yield from self._send(*updates)
            self.unconfirmed = []
        elif now >= due:
            self._next_poll = 1 - self._next_poll
            yield from self._poll(self._next_poll)
        else:
            pan, tilt = self._models
            is_moving = pan.motion.arrival > now or tilt.motion.arrival > now
            yield b"", min(due, now + _REPLAN_S) if is_moving else due

    def repeat(self) -> Transaction[bool]:
        """Send the unconfirmed command again, if the head is where that command would have put it.

        Anywhere else, the command's target might be out of reach.
        """
        for update in self.unconfirmed:
            sampled = self._link.now + self._link.latency(3)
            answer = yield from self._link.request(f"{AXES[update.axis]}P", INTEGER)
            model = self._models[update.axis]
            if abs(int(answer) * model.scale - model.motion.at(sampled)[0]) > _POSITION_TOLERANCE:
                return False
        yield from self._send(*self.unconfirmed)
        self.unconfirmed = []
        return True

    def measure_motion_delay(self) -> Transaction[None]:
        """Measure the delay from command to motion, by how late short moves are reported done."""
        link = self._link
        axis = max((0, 1), key=lambda index: self._models[index].high - self._models[index].low)
        model, lateness = self._models[axis], []
        start = model.motion.target
        inwards = model.low + model.high - 2 * start
        away = model.clamp(start + math.copysign(self._test_move, inwards))
        speed = abs(away - start) / (0.1 + 2 * link.round_trip(_TYPICAL_BYTES))
        speed = min(model.max_speed, max(model.min_speed, speed))
        yield from self._send(_AxisUpdate(axis, speed=round(speed / model.step)))
        for target in (away, start) * 2:
            yield from self._send(_AxisUpdate(axis, round(target / model.scale)))
            arrival = model.motion.arrival
            if arrival > link.now + link.round_trip(2):
                yield from link.request("A", extra_s=arrival - link.now + 1.0)
                lateness.append(link.now - link.wire_time(3) - arrival)
        if lateness:
            # A busy host can only add to each measurement.
            link.motion_delay_s = max(0.0, min(link.service_s, link.latency(0) + min(lateness)))

    def _arbitrate(self) -> list[_AxisUpdate]:
        link, count, setpoint = self._link, self._command_bytes, self.scheduler.setpoint
        now, latency, period = link.now, link.latency(count), link.round_trip(count)
        setpoints = setpoint(0, now, latency, period), setpoint(1, now, latency, period)
        pan, tilt = (setpoints[i].priority * (1 + _AGEING * self._skipped_turns[i]) for i in (0, 1))
        for axis in (1, 0) if tilt > pan else (0, 1):
            if setpoints[axis].priority and (updates := self._to_updates(setpoints, axis, latency)):
                waits = self._skipped_turns[1 - axis] + 1 if setpoints[1 - axis].priority else 0
                self._skipped_turns = (waits, 0) if axis else (0, waits)
                return updates
        return []

    def _to_updates(
        self, setpoints: tuple[Setpoint, Setpoint], axis: int, latency: float
    ) -> list[_AxisUpdate]:
        """Apply the setpoint of `axis`, unless the limits leave nothing worth sending."""
        models, setpoint, combined = self._models, setpoints[axis], self.info.combined
        if setpoint.speed_first and not combined:
            return [_AxisUpdate(axis, speed=round(setpoint.speed / models[axis].step))]
        wanted = (
            {0: setpoints[0].target, 1: setpoints[1].target}
            if combined
            else {axis: setpoint.target}
        )
        targets = self.scheduler.limit_targets(wanted, self._link.now, latency)
        miss = abs(setpoint.target - models[axis].motion.target)
        progress = miss - abs(setpoint.target - targets[axis])
        needed = max(models[axis].step / 2, min(miss / 4, _MIN_PROGRESS))
        if not setpoint.speed_first and progress < needed:
            return []
        return [
            _AxisUpdate(
                index,
                round(target / models[index].scale),
                round(setpoints[index].speed / models[index].step) if combined else None,
            )
            for index, target in targets.items()
        ]

    def _send(self, first: _AxisUpdate, second: _AxisUpdate | None = None) -> Transaction[str]:
        if second:
            command = f"B{first.target},{second.target},{first.speed},{second.speed}"
        elif first.speed is None:
            command = f"{AXES[first.axis]}P{first.target}"
        else:
            command = f"{AXES[first.axis]}S{first.speed}"
        effect = self._link.now + self._link.latency(len(command) + 1)
        for axis, count, speed in (first, second) if second else (first,):
            model = self._models[axis]
            motion = model.motion
            target = motion.target if count is None else count * model.scale
            motion.move(effect, target, motion.speed if speed is None else speed * model.step)
        return self._link.request(command)

    def _poll(self, axis: int) -> Transaction[None]:
        """Correct an axis's model. A surprising answer may be garbled, so it needs a second."""
        link, model = self._link, self._models[axis]
        self._polled_at, earlier = link.now, 0.0
        for _ in range(5):
            sampled = link.now + link.latency(3)
            answer = yield from link.request(f"{AXES[axis]}P", INTEGER)
            found = int(answer) * model.scale
            position, velocity = model.motion.at(sampled)
            error = found - position
            # Nobody knows just when a moving axis is sampled.
            tolerance = 0.6 * model.step + abs(velocity) * _TIMING_ERROR_S
            if abs(error) <= tolerance:
                return
            if not velocity and abs(error - earlier) <= tolerance:
                model.motion.place(sampled, found)
                return
            if velocity and abs(error - earlier) <= tolerance + _POSITION_TOLERANCE:
                model.motion.correct(sampled, found - math.copysign(tolerance / 2, error))
                return
            earlier = error
        raise LinkError(link.command, Reply(ReplyKind.ACCEPTED, answer))
