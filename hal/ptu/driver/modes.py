"""The settings that the driver changes, read on connecting and put back on disconnecting.

Two are not put back. Disabled limits stay enabled, which is safer, and slaved mode cannot be read.
"""

from typing import NamedTuple

from saccadia.hal.ptu.driver.link import ANYTHING, FEEDBACK_MODE, INTEGER, Link, Transaction
from saccadia.hal.ptu.protocol import AXES


class SavedModes(NamedTuple):
    """How the unit was found."""

    echo: bool
    verbose: bool
    velocity_control: bool


def read_modes(link: Link) -> Transaction[SavedModes]:
    """Read the modes without changing any."""
    feedback = yield from link.confirm("F", FEEDBACK_MODE, extra_s=link.wire_time(40) + 0.01)
    echo = link.echoed
    # The oldest firmware has no velocity mode.
    control = yield from link.confirm_if_known("C", ANYTHING)
    return SavedModes(
        echo=echo,
        verbose="terse" not in feedback.lower(),
        velocity_control=(control or "").lower().startswith("p"),
    )


def restore_modes(link: Link, modes: SavedModes) -> Transaction[None]:
    """Put the modes back."""
    if modes.velocity_control:
        yield from link.request_with_retry("CV")
        # No source says that the speed setting cannot start the head in this mode.
        yield from link.request_with_retry("H")
    yield from link.request_with_retry("FV" if modes.verbose else "FT")
    yield from link.request_with_retry("EE" if modes.echo else "ED")


def read_speeds(link: Link) -> Transaction[list[int]]:
    """Read the speed setting of each axis, in terse mode."""
    speeds = []
    for axis in AXES:
        speeds.append(abs(int((yield from link.confirm(f"{axis}S", INTEGER)))))
    return speeds


def restore_speeds(link: Link, speeds: list[int]) -> Transaction[None]:
    """Put back the speed settings of a halted head."""
    yield from link.request_with_retry("FT")
    for axis, speed in zip(AXES, speeds, strict=True):
        # A halted axis may have kept its target, and a speed would start it again.
        position = yield from link.confirm(f"{axis}P", INTEGER)
        if (yield from link.accepts(f"{axis}P{position}")):
            yield from link.accepts(f"{axis}S{speed}")
