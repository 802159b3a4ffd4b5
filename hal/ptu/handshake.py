"""Brings a unit from whatever state it was left in to a known one, and learns what it is.

Nothing here disables the limits, writes to the EEPROM or moves the head.
"""

import math
import re
from typing import NamedTuple

from saccadia.hal.errors import DeviceError
from saccadia.hal.ptu.link import ANYTHING, DECIMAL, INTEGER, Link, LinkError, Talk

AXES = "PT"
RESET_S = 90.0
"""The longest that a reset may take."""
RESET_ADVICE = "clear the space around the head and run `saccadia check --reset`"

_LONGEST_STOP_S = 10.0
_VERSION = re.compile(r"v(\d+)\.")


class AxisFacts(NamedTuple):
    """What an axis says of itself, in counts and seconds."""

    step: float
    """Radians a count."""
    low: int
    high: int
    slowest: int
    fastest: int
    base: int
    acceleration: int


class Identity(NamedTuple):
    """What a unit says of itself."""

    version: str
    combined: bool
    """Whether one command can set both targets and both speeds."""
    axes: tuple[AxisFacts, ...]


def greet(link: Link) -> Talk[None]:
    """Stop the head, and have the unit answer tersely, without echo."""
    # A bare delimiter would carry out a half-typed command, even a reset. This spoils it instead.
    yield from link.probe("H")
    yield from link.synchronise()
    for command in ("H", "ED", "FT"):
        yield from link.insist(command)


def identify(link: Link) -> Talk[Identity]:
    """Ask the unit for its version, resolution, limits and speeds."""
    yield from link.insist("FV")
    version = yield from link.insist("V", ANYTHING, patience=link.wire(120) + 0.01)
    yield from link.insist("FT")
    major = _VERSION.search(version)
    combined = bool(major and int(major[1]) >= 3) and (yield from _accepts(link, "B"))
    # The oldest firmware has no velocity mode, and refuses the command that leaves it.
    yield from _accepts(link, "CI")
    yield from link.insist("LE")
    axes = []
    for axis in AXES:
        arcsec = float((yield from _confirmed(link, f"{axis}R", DECIMAL)))
        numbers = []
        for query in "NXLUBA":
            numbers.append(int((yield from _confirmed(link, axis + query, INTEGER))))
        facts = AxisFacts(math.radians(arcsec / 3600), *numbers)
        if facts.low >= facts.high or not facts.step:
            raise DeviceError(f"the unit is not calibrated and knows no limits: {RESET_ADVICE}")
        axes.append(facts._replace(acceleration=max(1, facts.acceleration)))
    return Identity(version, combined, tuple(axes))


def settle(link: Link, identity: Identity, speeds: list[int]) -> Talk[list[int]]:
    """Wait for a halted head to stand, make that place its target, and return it."""
    counts = []
    for axis, facts, speed in zip(AXES, identity.axes, speeds, strict=True):
        count = int((yield from _confirmed(link, f"{axis}P", INTEGER)))
        counts.append(min(facts.high, max(facts.low, count)))
        yield from link.insist(f"{axis}P{counts[-1]}")
        yield from link.insist(f"{axis}S{speed}")
    # Only now is it safe to leave slaved mode, which releases whatever targets were held.
    yield from link.insist("I")
    return counts


def switch_baud(link: Link, baud: int) -> Talk[None]:
    """Change the rate at both ends, until the unit next loses power."""
    if baud != link.baud:
        yield from link.ask(f"@({baud},0,F)", patience=0.5)
        link.baud = baud


def _accepts(link: Link, command: str) -> Talk[bool]:
    try:
        yield from link.insist(command, ANYTHING)
    except LinkError as error:
        if error.reply is None:
            raise
        return False
    return True


def _confirmed(link: Link, query: str, expect: re.Pattern[str]) -> Talk[str]:
    """Ask until two answers in a row agree: replies carry no checksum."""
    deadline, earlier = link.now + _LONGEST_STOP_S, None
    while (answer := (yield from link.insist(query, expect))) != earlier:
        if link.now > deadline:
            raise DeviceError(f"the answer to {query!r} keeps changing, though the head is halted")
        earlier = answer
    return answer
