"""Brings a unit from whatever state it was left in to a known one, and learns what it is.

Nothing here disables the limits or writes to the EEPROM. A head within its limits is not moved.
"""

import math
import re
from typing import NamedTuple

from saccadia.hal.ptu.driver.link import ANYTHING, DECIMAL, INTEGER, Link, Transaction
from saccadia.hal.ptu.driver.user_limits import read_user_limits, user_limits_enabled
from saccadia.hal.ptu.protocol import AXES
from saccadia.hal.support.errors import DeviceError

RESET_S = 90.0
"""The longest that a reset may take."""
RESET_ADVICE = "clear the space around the head and run `saccadia check --reset`"

_RAMPS_S = 10.0
_VERSION = re.compile(r"v(\d+)\.")


class AxisParameters(NamedTuple):
    """What an axis says of itself, in counts and seconds."""

    step: float
    """Radians a count."""
    low: int
    high: int
    min_speed: int
    max_speed: int
    base: int
    acceleration: int


class DeviceInfo(NamedTuple):
    """What a unit says of itself."""

    version: str
    combined: bool
    """Whether one command can set both targets and both speeds."""
    user_limits: bool
    """Whether the ranges in `axes` are those that an owner has set."""
    axes: tuple[AxisParameters, ...]


def halt_and_synchronise(link: Link) -> Transaction[None]:
    """Stop the head, and get in step with the unit's replies. No setting is changed."""
    # A bare delimiter would carry out a half-typed command, even a reset. This spoils it instead.
    yield from link.probe("H")
    yield from link.synchronise()
    yield from link.request_with_retry("H")


def identify(link: Link, user_limits: bool, earlier: DeviceInfo | None) -> Transaction[DeviceInfo]:
    """Turn limits on, and ask the unit for its version, resolution, limits and speeds.

    Args:
        link: The link to a unit that does not echo.
        user_limits: Whether user limits were in force before a reset or a power cut.
        earlier: What the unit said before it was lost.
    """
    enabled = yield from user_limits_enabled(link)
    version = yield from link.request_with_retry("V", ANYTHING, extra_s=link.wire_time(120) + 0.01)
    yield from link.request_with_retry("FT")
    major = _VERSION.search(version)
    combined = bool(major and int(major[1]) >= 3) and (yield from link.accepts("B"))
    # The oldest firmware has no velocity mode, and refuses the command that leaves it.
    yield from link.accepts("CI")
    if user_limits and not enabled:
        enabled = yield from link.accepts("LU")
    if not enabled:
        yield from link.request_with_retry("LE")
    axes = []
    for index, axis in enumerate(AXES):
        parameters = yield from _read_axis(link, axis)
        low, high = parameters.low, parameters.high
        if enabled:
            low, high = yield from read_user_limits(link, axis, low, high)
        if earlier and earlier.user_limits:
            # A power cut may have lost the user limits, and changed the step mode.
            known = earlier.axes[index]
            scale = known.step / parameters.step
            low, high = max(low, round(known.low * scale)), min(high, round(known.high * scale))
            if low >= high and known.low < known.high:
                raise DeviceError(
                    "the unit has lost its user limits: set them again, and save them"
                )
        if low > high:
            raise DeviceError(f"the unit's user limits leave no range: see {axis}NU and {axis}XU")
        axes.append(parameters._replace(low=low, high=high))
    return DeviceInfo(version, combined, enabled or user_limits, tuple(axes))


def settle(link: Link, info: DeviceInfo, speeds: list[int]) -> Transaction[list[int]]:
    """Wait for a halted head to stand, make that place its target, and return it.

    The unit takes no target outside its limits, so an axis found there goes to the nearest one.
    """
    counts, returning = [], []
    for axis, parameters, speed in zip(AXES, info.axes, speeds, strict=True):
        found = int((yield from link.confirm(f"{axis}P", INTEGER)))
        count = min(parameters.high, max(parameters.low, found))
        counts.append(count)
        if count != found:
            returning.append((axis, count, abs(count - found) / speed))
        yield from link.request_with_retry(f"{axis}P{count}")
        yield from link.request_with_retry(f"{axis}S{speed}")
    # Only now is it safe to leave slaved mode, which releases whatever targets were held.
    yield from link.request_with_retry("I")
    for axis, count, seconds in returning:
        deadline = link.now + 2 * seconds + _RAMPS_S
        while int((yield from link.request_with_retry(f"{axis}P", INTEGER))) != count:
            if link.now > deadline:
                raise DeviceError(f"the head does not return to its limit, {axis}P{count}")
    return counts


def switch_baud(link: Link, baud: int) -> Transaction[None]:
    """Change the rate at both ends, until the unit next loses power."""
    if baud != link.baud:
        yield from link.request(f"@({baud},0,F)", extra_s=0.5)
        link.baud = baud


def _read_axis(link: Link, axis: str) -> Transaction[AxisParameters]:
    arcsec = float((yield from link.confirm(f"{axis}R", DECIMAL)))
    numbers = []
    for query in "NXLUBA":
        numbers.append(int((yield from link.confirm(axis + query, INTEGER))))
    parameters = AxisParameters(math.radians(arcsec / 3600), *numbers)
    if parameters.low >= parameters.high or not parameters.step:
        raise DeviceError(f"the unit is not calibrated and knows no limits: {RESET_ADVICE}")
    return parameters._replace(acceleration=max(1, parameters.acceleration))
