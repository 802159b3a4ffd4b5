"""One command at a time over a link that loses, spoils and delays replies.

A transaction is a generator. It yields a `Transmission`, and is resumed when its time is up or
something has happened, so it reads like blocking code while doing no I/O.

Replies do not say which command they answer. So after any doubt `synchronise` sends two queries
whose answers look like no other, and discards all that comes before them.
"""

import re
from collections import deque
from collections.abc import Generator
from typing import TypeAlias, TypeVar

from saccadia.hal.ptu.protocol import BITS_PER_BYTE, Reply, ReplyKind, ReplyParser
from saccadia.hal.spec import HeadSpec
from saccadia.hal.support.errors import DeviceError

Transmission: TypeAlias = tuple[bytes, float]
"""Bytes to send now, and until when to wait if nothing happens."""
_T = TypeVar("_T")
Transaction: TypeAlias = Generator[Transmission, None, _T]

NOTHING = re.compile("")
ANYTHING = re.compile(".*")
INTEGER = re.compile(r"-?[0-9]{1,7}")
DECIMAL = re.compile(r"[0-9]{1,4}\.[0-9]+")
FEEDBACK_MODE = re.compile(r".*ASCII.*", re.IGNORECASE)

_RESOLUTION = re.compile(rf"{DECIMAL.pattern}( seconds.*)?")
_BANNER = re.compile(r"pan.tilt|directed perception|flir", re.IGNORECASE)
_TIMEOUT_MARGIN_S = 0.15
_SLOWEST_COMMAND_S = 0.6
_DEAD_AFTER_S = 1.3
_LONG_REPLY_BYTES = 50
_LONGEST_STOP_S = 10.0


class LinkError(Exception):
    """A command got no reply, or the wrong one."""

    def __init__(self, command: str, reply: Reply | None) -> None:
        super().__init__(f"{command!r} got " + (f"the reply {reply}" if reply else "no reply"))
        self.reply = reply


class Link:
    """Sends commands, matches replies to them, and learns how fast the unit answers."""

    def __init__(self, spec: HeadSpec, serial: bool) -> None:
        self.now = 0.0
        self.baud: int = spec.baud
        """The rate that the host's port must be set to."""
        self.sent = 0
        self.command = ""
        """The latest command."""
        self.waiting = False
        """Whether nothing has answered it yet."""
        self.echoed = False
        """Whether the latest command to succeed came back before its reply."""
        self.service_s = spec.command_s
        """How long the unit has lately taken to answer, beyond wire time."""
        self.motion_delay_s = spec.motion_delay_s
        self.received_at: float | None = None
        """When the latest bytes came, whatever they were."""
        self.markers = ""
        """The axis letters of the latest limit markers."""
        self.marked_after = ""
        """The command before the first of them."""
        self.configured = False
        """Whether the unit has been told to be terse and not to echo."""
        self.restarted = False
        """Whether the unit has shown signs of a power cycle."""
        self.replies: deque[Reply] = deque(maxlen=64)
        self._serial = serial
        self._measured = False
        self._parser = ReplyParser()

    def receive(self, data: bytes, time: float) -> None:
        """Take bytes from the unit."""
        self.received_at = time
        for reply in self._parser.feed(data):
            if reply.kind is not ReplyKind.MARKER:
                if self.command != "V" and _BANNER.search(reply.text + reply.echo):
                    self.restarted = True
                self.waiting = False
                self.replies.append(reply)
            elif reply.text in ("!P", "!T"):
                self.marked_after = self.marked_after if self.markers else self.command
                self.markers = self.markers[-7:] + reply.text[1]

    def wire_time(self, count: int) -> float:
        """Return how long `count` bytes take."""
        return count * BITS_PER_BYTE / self.baud if self._serial else 0.0

    def round_trip(self, count: int) -> float:
        """Return how long a command of `count` bytes keeps the link busy."""
        return max(0.0, self.wire_time(count + 3) + self.service_s)

    def latency(self, count: int) -> float:
        """Return how long a command of `count` bytes takes to have its effect."""
        delay = self.service_s / 2 if self.motion_delay_s is None else self.motion_delay_s
        return max(0.0, self.wire_time(count) + delay)

    def request(
        self, command: str, expect: re.Pattern[str] = NOTHING, extra_s: float = 0.0
    ) -> Transaction[str]:
        """Send `command` and return the text of its reply, which must match `expect`.

        `extra_s` is extra time for a command that is known to be slow.
        """
        start = self.now
        deadline = self._deadline(command, 12) + extra_s
        yield self._send(command, deadline)
        while not self.replies and self.now < deadline:
            yield b"", deadline
        reply = self.replies.popleft() if self.replies else None
        if not reply or reply.kind is not ReplyKind.ACCEPTED or not expect.fullmatch(reply.text):
            raise LinkError(command, reply)
        self.echoed = reply.echo.upper().endswith(command)
        if not extra_s:
            self._update_service_time(
                self.now - start - self.wire_time(len(command) + 4 + _length(reply.text))
            )
        return reply.text

    def request_with_retry(
        self, command: str, expect: re.Pattern[str] = NOTHING, extra_s: float = 0.0
    ) -> Transaction[str]:
        """Like `request`, but try again after a fault. The command must be safe to repeat."""
        for _ in range(3):
            try:
                return (yield from self.request(command, expect, extra_s))
            except LinkError:
                yield from self.synchronise()
        return (yield from self.request(command, expect, extra_s))

    def confirm(
        self, query: str, expect: re.Pattern[str], extra_s: float = 0.0
    ) -> Transaction[str]:
        """Ask until two answers in a row agree: replies carry no checksum."""
        deadline, earlier = self.now + _LONGEST_STOP_S, None
        while (answer := (yield from self.request_with_retry(query, expect, extra_s))) != earlier:
            if self.now > deadline:
                raise DeviceError(
                    f"the answer to {query!r} keeps changing, though the head is halted"
                )
            earlier = answer
        return answer

    def confirm_if_known(self, query: str, expect: re.Pattern[str]) -> Transaction[str | None]:
        """Like `confirm`, for a wordy answer; None if this firmware does not know the query."""
        try:
            return (yield from self.confirm(query, expect, self.wire_time(80) + 0.01))
        except LinkError as error:
            if error.reply is None or error.reply.kind is ReplyKind.NOISE:
                raise
            return None

    def accepts(self, command: str) -> Transaction[bool]:
        """Send a command that the unit may refuse, and return whether it was carried out."""
        try:
            yield from self.request_with_retry(command, ANYTHING)
        except LinkError as error:
            if error.reply is None:
                raise
            return False
        return True

    def probe(self, command: str, expect: re.Pattern[str] = ANYTHING) -> Transaction[Reply]:
        """Send `command`, and discard replies until one matches `expect`."""
        deadline = self._deadline(command, _LONG_REPLY_BYTES)
        self.replies.clear()
        yield self._send(command, deadline)
        reply = None
        while self.replies or self.now < deadline:
            if not self.replies:
                yield b"", deadline
                continue
            reply = self.replies.popleft()
            if reply.kind is not ReplyKind.NOISE and expect.fullmatch(reply.text):
                return reply
        raise LinkError(command, reply)

    def synchronise(self) -> Transaction[None]:
        """Make sure that no reply is still on its way."""
        for _ in range(3):
            try:
                return (yield from self._flush())
            except LinkError:
                if self.received_at is None or self.now - self.received_at > _DEAD_AFTER_S:
                    raise
        return (yield from self._flush())

    def pause(self, seconds: float) -> Transaction[None]:
        """Wait for `seconds`, or until the unit sends a line."""
        deadline = self.now + seconds
        while not self.replies and self.now < deadline:
            yield b"", deadline

    def reset_timeout(self) -> None:
        """Allow for the slowest of units until the next reply is timed."""
        self._measured = False

    def _flush(self) -> Transaction[None]:
        mode = yield from self.probe("F", FEEDBACK_MODE)
        self.restarted |= self.configured and (mode.echo == "F" or "verbose" in mode.text)
        yield from self.probe("PR", _RESOLUTION)

    def _send(self, command: str, deadline: float) -> Transmission:
        self.sent += 1
        self.command, self.waiting = command, True
        return f"{command} ".encode(), deadline

    def _deadline(self, command: str, reply_bytes: int) -> float:
        service = 1.5 * max(self.service_s, 0.0) if self._measured else _SLOWEST_COMMAND_S
        return self.now + self.wire_time(len(command) + reply_bytes) + service + _TIMEOUT_MARGIN_S

    def _update_service_time(self, service: float) -> None:
        # A busy host can only add to a measurement, so believe fast ones sooner than slow ones.
        change = service - self.service_s
        self.service_s += min(0.1 * change, 0.002) if self._measured and change > 0 else change
        self._measured = True


def _length(text: str) -> int:
    return len(text) + 1 if text else 0
