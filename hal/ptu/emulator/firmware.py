"""The emulated unit as its host sees it: bytes in, bytes out, each at its proper time.

There is no clock and no I/O here. A command is worked out in full as soon as it is received, and
its effect and its reply are dated in the future, so that nothing needs to tick.
"""

import math
import re
from collections import deque
from typing import Literal, get_args

import numpy as np

from saccadia.hal.contracts import HeadState
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.ptu.emulator.commands import Interpreter
from saccadia.hal.ptu.models import MODELS, Quirks
from saccadia.hal.ptu.protocol import BITS_PER_BYTE
from saccadia.hal.spec import HeadSpec
from saccadia.hal.support.errors import InputError

ReplyFault = Literal["drop", "garble", "split", "late", "refuse"]
Fault = Literal[ReplyFault, "limit", "power", "unplug"]

OUTAGE_S = 3.0
"""How long the power stays off, or the cable out."""

_LATE_S = 0.6
_SPLIT_S = 0.02
_LONGEST_COMMAND = 64
_TX_QUEUE_SIZE = 1024
_TOKEN = re.compile(r"(?!\Z)([^ \r\n]*)([ \r\n]?)")


class Firmware:
    """A calibrated unit at factory defaults, at rest at zero.

    Args:
        spec: Its model, baud rate, timing and mounting.
        rng: Draws the faults.
        quirks: How it behaves where the manuals are silent.
    """

    def __init__(self, spec: HeadSpec, rng: np.random.Generator, quirks: Quirks | None = None):
        self.quirks = quirks or Quirks()
        self.model = MODELS[spec.model]
        self.unit = Interpreter(self.model, self.quirks, spec.baud)
        self.fault_rate = 0.0
        """The chance that a command meets one of the reply faults."""
        self._spec = spec
        self._delay = spec.command_s / 2 if spec.motion_delay_s is None else spec.motion_delay_s
        self._rng = rng
        self._pan, self._tilt = self.unit.axes.values()
        self._rx_buffer = ""
        self._faults: deque[str] = deque()
        self._tx_queue: deque[tuple[float, bytes, int]] = deque()
        self._rx_until = self._busy_until = self._tx_until = -math.inf
        self._rx_disabled_until = self._unplugged_until = -math.inf

    @property
    def next_output(self) -> float:
        """When `transmit` will next have something."""
        due = self._tx_queue[0][0] if self._tx_queue else math.inf
        return min(due, self._pan.hit_at, self._tilt.hit_at)

    def state(self, time: float) -> HeadState:
        """Return the true state at `time`, in whole counts."""
        pan, pan_rate = self._pan.motion.at(time)
        tilt, tilt_rate = self._tilt.motion.at(time)
        pan_step = self._pan.step * self._spec.pan_sign
        tilt_step = self._tilt.step * self._spec.tilt_sign
        return HeadState(
            Pose(round(pan) * pan_step, round(tilt) * tilt_step),
            AngularVelocity(pan_rate * pan_step, tilt_rate * tilt_step),
        )

    def set_user_limits(
        self, pan_deg: tuple[float, float] | None, tilt_deg: tuple[float, float] | None
    ) -> None:
        """Set, enable and save user limits as an owner would, in the unit's own signs."""
        commands = []
        for (letter, axis), span in zip(self.unit.axes.items(), (pan_deg, tilt_deg), strict=True):
            if span:
                low, high = (math.degrees(end * axis.step) for end in axis.limits)
                if not low <= span[0] < span[1] <= high:
                    raise InputError(
                        f"the {axis.name.lower()} limits must be LOW HIGH within {math.ceil(low)}° "
                        f"to {math.floor(high)}°, not {span[0]:g} {span[1]:g}"
                    )
                first, last = (round(math.radians(end) / axis.step) for end in span)
                commands += [f"{letter}NU{first}", f"{letter}XU{last}"]
        for command in (*commands, "LU", "DS"):
            if self.unit.execute(command, self.unit.done_at) != "*":
                raise InputError("a unit with the quirk user_limits=absent cannot have user limits")

    def receive(self, data: bytes, time: float, baud: int | None = None) -> None:
        """Take bytes that the host began to send at `time`, at `baud` if that is known."""
        unit = self.unit
        if (
            time < self._rx_disabled_until
            or time < self._unplugged_until
            or baud not in (None, unit.baud)
        ):
            return
        self._rx_until = max(self._rx_until, time)
        for text, delimiter in _TOKEN.findall(data.decode("latin-1")):
            self._receive_token(text, delimiter)

    def transmit(self, time: float, baud: int | None = None) -> bytes:
        """Return what has reached the host by `time`. At the wrong `baud`, that is rubbish."""
        data = b""
        for axis in (self._pan, self._tilt):
            if axis.hit_at <= time:
                data += f"!{axis.name[0]}".encode()
                axis.stall(max(time, self.unit.done_at))
        while self._tx_queue and self._tx_queue[0][0] <= time:
            due, chunk, rate = self._tx_queue.popleft()
            if due >= self._unplugged_until:
                data += chunk if baud in (None, rate) else b"\xf8" * len(chunk)
        return data

    def inject(self, fault: Fault, time: float) -> None:
        """Suffer `fault` at `time`; a reply fault strikes the next command."""
        if fault == "limit":
            self._pan.hit_at = time
        elif fault == "unplug":
            self._unplugged_until = time + OUTAGE_S
        elif fault == "power":
            self.power_cycle(time, OUTAGE_S)
        else:
            self._faults.append(fault)

    def power_cycle(self, time: float, seconds_off: float) -> None:
        """Lose power at `time`, and start up again `seconds_off` later."""
        self._tx_queue.clear()
        self._rx_buffer = ""
        self._pan.stall(time)
        self._tilt.stall(time)
        on = self._rx_disabled_until = self._busy_until = self._tx_until = time + seconds_off
        resets = self.unit.power_up(on)
        if self.quirks.banner:
            self._send(f"{self.model.version}\r\n", on, self.unit.baud)
        if resets:
            self._finish("*\r\n", on, self.unit.baud)

    def _receive_token(self, text: str, delimiter: str) -> None:
        unit = self.unit
        if len(self._tx_queue) > _TX_QUEUE_SIZE or self._rx_until < self._rx_disabled_until:
            return
        baud, byte_s = unit.baud, BITS_PER_BYTE / unit.baud
        first_byte = max(self._rx_until + byte_s, self._busy_until)
        self._rx_until += (len(text) + len(delimiter)) * byte_s
        if unit.modes.echo:
            self._send(text + delimiter.replace("\r", self.quirks.return_echo), first_byte, baud)
        command = self._rx_buffer = (self._rx_buffer + text)[:_LONGEST_COMMAND]
        if not (delimiter and command):
            return
        self._rx_buffer = ""
        start = max(self._rx_until, self._busy_until)
        fault = self._draw_fault()
        if fault == "refuse":
            reply, unit.done_at = "! Illegal argument\r\n", start
        else:
            reply = unit.execute(command, start + self._delay) + "\r\n"
        ready = start + self._spec.command_s
        if fault == "garble":
            index = int(self._rng.integers(len(reply)))
            reply = f"{reply[:index]}{chr(self._rng.integers(256))}{reply[index + 1 :]}"
        elif fault == "split":
            self._send(reply[:1], max(ready, unit.done_at), baud)
            reply, ready = reply[1:], max(ready, unit.done_at) + _SPLIT_S
        elif fault == "late":
            ready += _LATE_S
        self._finish("" if fault == "drop" else reply, ready, baud)

    def _draw_fault(self) -> str:
        if self._faults:
            return self._faults.popleft()
        if self.fault_rate and self._rng.random() < self.fault_rate:
            return str(self._rng.choice(get_args(ReplyFault)))
        return ""

    def _finish(self, reply: str, ready: float, baud: int) -> None:
        """Send a reset's markers, if any, and then `reply` once the command is done."""
        unit = self.unit
        self._busy_until = max(ready, unit.done_at)
        if unit.markers:
            for time, marker in unit.markers:
                self._send(marker, time, baud)
            unit.markers.clear()
            if self.quirks.input_during_reset == "dropped":
                self._rx_disabled_until = self._busy_until
        self._send(reply, self._busy_until, baud)

    def _send(self, text: str, time: float, baud: int) -> None:
        wire_time = len(text) * (BITS_PER_BYTE / baud + self.unit.byte_gap)
        self._tx_until = max(self._tx_until, time) + wire_time
        self._tx_queue.append((self._tx_until, text.encode("latin-1"), baud))
