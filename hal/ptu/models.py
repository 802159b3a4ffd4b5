"""The units that can be emulated, and the behaviour that their manuals leave open."""

from typing import Literal, NamedTuple

from pydantic import Field

from saccadia.hal.support.settings import Settings


class UnitModel(NamedTuple):
    """What sets one kind of unit apart."""

    version: str
    half_step_arcsec: float
    pan_range: tuple[int, int]
    """In half steps, as is `tilt_range`."""
    tilt_range: tuple[int, int]
    e_series: bool = False


_D_SERIES = (
    "Pan-Tilt Controller v2.14.0d1(C14/E), (C)2003 Directed Perception, Inc., All Rights Reserved"
)
_E_SERIES = (
    "Pan-Tilt Controller v3.3.0, (C)2010-2011 FLIR Commercial Systems, Inc., All Rights Reserved"
)

MODELS = {
    "d46-17": UnitModel(_D_SERIES, 185.1428, (-3090, 3090), (-907, 604)),
    "d46-70": UnitModel(_D_SERIES, 46.2857, (-12360, 12360), (-3628, 2416)),
    "e46-17": UnitModel(_E_SERIES, 185.142857, (-3090, 3090), (-907, 604), e_series=True),
}


class Quirks(Settings):
    """Guesses at what no source settles. The driver must work whichever way they are set."""

    banner: bool = True
    """Whether the version text is sent at power-up."""
    sweep_deg_s: float = Field(default=150.0, ge=10, le=100_000)
    """How fast a reset sweeps the axes."""
    input_during_reset: Literal["queued", "dropped"] = "queued"
    """What becomes of commands that arrive during a reset."""
    setup_while_moving: Literal["waits", "refused"] = "waits"
    """What a change of acceleration, base speed or speed bound does to a moving axis."""
    halt_keeps_target: bool = False
    """Whether a halted axis remembers its target, so that a speed command starts it again."""
    return_echo: Literal["\r", "\r\n", " "] = "\r"
    """How a carriage return is echoed."""
    acceleration_unit: Literal["positions/sec^2", "positions/sec/sec"] = "positions/sec^2"
    """How a wordy acceleration ends. Some drivers cannot parse the manual's form."""
    user_limits: Literal["readable", "unreadable", "absent"] = "readable"
    """Whether the unit has user limits, and answers `PNU` and its like. Old firmware has none."""
    limit_queries: Literal["factory", "enforced"] = "factory"
    """Which limits `PN` and `PX` report while user limits are in force."""
    reset_keeps_user_limits: bool = True
    """Whether user limits are still in force after `R`."""
    illegal_command: str = "Illegal command"
    """The reason given for an unknown command."""
