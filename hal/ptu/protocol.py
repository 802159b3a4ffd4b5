"""The unit's side of the ASCII protocol, parsed without any I/O.

A reply is a line: `*` and perhaps a value, or `!`, a space and a reason. The limit markers `!P`
and `!T` have no line end and may come at any time, even inside a reply.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

AXES = "PT"
BITS_PER_BYTE = 10
LONGEST_LINE = 256

_BREAK = re.compile(rb"(\n|![PTD]|[#$][PT])")
_REPLY = re.compile(r"(.*?)(\*|! )(.*)", re.DOTALL)


class ReplyKind(Enum):
    """What the unit has sent."""

    ACCEPTED = auto()
    REFUSED = auto()
    MARKER = auto()
    NOISE = auto()


class Reply(NamedTuple):
    """A line or a marker."""

    kind: ReplyKind
    text: str
    """What follows `*` or `!`; for a marker or noise, all of it."""
    echo: str = ""
    """Whatever came before the `*` or `!`."""

    def __str__(self) -> str:
        sign = {ReplyKind.ACCEPTED: "*", ReplyKind.REFUSED: "!"}.get(self.kind)
        return ascii(" ".join(filter(None, (self.echo, sign, self.text))))


ACKNOWLEDGED = Reply(ReplyKind.ACCEPTED, "")


class ReplyParser:
    """Turns bytes into replies, the same however they are split, in bounded memory."""

    def __init__(self) -> None:
        self._line = b""
        self._held = b""

    def feed(self, data: bytes) -> list[Reply]:
        """Return the replies that `data` completes."""
        if data == b"*\r\n" and not self._line and not self._held:
            return [ACKNOWLEDGED]
        replies = []
        *pieces, rest = _BREAK.split(self._held + data)
        for text, end in zip(pieces[::2], pieces[1::2], strict=True):
            self._extend(text)
            if end != b"\n":
                replies.append(Reply(ReplyKind.MARKER, end.decode()))
                continue
            line, self._line = self._line, b""
            if line.strip():
                replies.append(_classify(line))
        # The last byte may turn out to begin a marker.
        self._held = rest[-1:] if rest.endswith((b"!", b"#", b"$")) else b""
        self._extend(rest.removesuffix(self._held))
        return replies

    def _extend(self, text: bytes) -> None:
        self._line = (self._line + text)[:LONGEST_LINE]


def _classify(line: bytes) -> Reply:
    text = line.decode("latin-1").strip(" \r")
    match = _REPLY.fullmatch(text)
    if match is None or len(line) == LONGEST_LINE:
        return Reply(ReplyKind.NOISE, text)
    echo, sign, rest = match.groups()
    return Reply(
        ReplyKind.ACCEPTED if sign == "*" else ReplyKind.REFUSED, rest.strip(" "), echo.strip(" ")
    )
