"""The command set of the emulated firmware: what each command does, and what it answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from saccadia.hal.ptu.emulator.axis import (
    STEPS_PER_HALF_STEP,
    AxisSettings,
    CommandError,
    EmulatedAxis,
)
from saccadia.hal.ptu.models import Quirks, UnitModel
from saccadia.hal.spec import BAUD_RATES

_COMMAND = re.compile(r"([A-Z?@]*)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?[0-9]{1,9}")
_COMBINED = re.compile(",".join([f"({_NUMBER.pattern})"] * 4))
_BAUD = re.compile(r"\(([0-9]{1,6}),([0-9]{1,4}),([TF])\)")
_SWITCHES = {
    "EE": ("echo", True),
    "ED": ("echo", False),
    "FT": ("terse", True),
    "FV": ("terse", False),
    "LE": ("limits", "E"),
    "LD": ("limits", "D"),
}
_RESET_AXES = {"RE": "TP", "RP": "P", "RT": "T"}
_HELP = "Commands: PP PO PS PD PA PB PU PL PR PN PX PH PM (T for tilt) A C D E F H I L O R S V W @"


@dataclass
class Modes:
    """The settings of the whole unit that `DS` saves, at their factory values."""

    echo: bool = True
    terse: bool = False
    limits: str = "E"
    """Enabled, disabled, or the user's own."""


class Interpreter:
    """Carries out one command at a time, at the moment that it is given."""

    def __init__(self, model: UnitModel, quirks: Quirks, baud: int) -> None:
        self.axes = {
            "P": EmulatedAxis("Pan", model.pan_range, model, quirks),
            "T": EmulatedAxis("Tilt", model.tilt_range, model, quirks),
        }
        self.modes = Modes()
        self.slaved = False
        self.velocity_mode = False
        self.baud = self._saved_baud = baud
        self.byte_gap = 0.0
        """The pause after each byte sent."""
        self.done_at = 0.0
        """When the latest command finished, which for some is long after it was given."""
        self.markers: list[tuple[float, str]] = []
        """The limit markers that a reset will send, and when."""
        self._model = model
        self._quirks = quirks
        self._saved = (Modes(), AxisSettings(), AxisSettings())
        self._reset_axes = "TP"
        self._resets_at_power_up = True

    def execute(self, command: str, time: float) -> str:
        """Carry out `command` at `time`, and return its reply without the line end."""
        self.done_at = time
        name, argument = _COMMAND.findall(command.upper())[0]
        try:
            if len(name) > 1 and name[0] in self.axes:
                answer = self._axis_command(self.axes[name[0]], name[1:], argument, time)
            elif argument:
                answer = self._with_argument(name, argument, time)
            else:
                answer = self._query(name, time) or self._action(name, time)
        except CommandError as refusal:
            return f"! {refusal}"
        return f"* {answer}" if answer else "*"

    def power_up(self, time: float) -> bool:
        """Start afresh from the saved settings, and return whether a reset has begun."""
        self.baud, self.byte_gap, self.done_at = self._saved_baud, 0.0, time
        self.slaved = self.velocity_mode = False
        self._restore(time)
        for axis in self.axes.values():
            axis.calibrated = False
        if self._resets_at_power_up:
            self._reset()
        return self._resets_at_power_up

    def _axis_command(self, axis: EmulatedAxis, name: str, argument: str, time: float) -> str:
        if name in ("N", "X", "NU", "XU"):
            return self._limit(axis, name, argument)
        if not argument:
            if answer := axis.query(time, name):
                return str(answer[1]) if self.modes.terse else answer[0].format(answer[1])
            if name in ("HR", "HL", "HO"):
                axis.setup.hold_power = name[1]
            elif name in ("MH", "MR", "ML"):
                axis.setup.move_power = name[1]
            else:
                raise self._illegal()
        elif name not in ("P", "O", "S", "D", "A", "B", "U", "L"):
            raise self._illegal()
        elif name in "PO":
            self._aim(axis, _number(argument) + (axis.position(time) if name == "O" else 0), time)
        elif name in "SD":
            velocity = round(axis.motion.at(time)[1]) if name == "D" else 0
            start = velocity if self.velocity_mode else abs(velocity)
            self._set_speed(axis, start + _number(argument), time)
        else:
            self.done_at = axis.set_up(time, name, _number(argument))
        return ""

    def _limit(self, axis: EmulatedAxis, name: str, argument: str) -> str:
        index, is_user, quirks = "NX".index(name[0]), name.endswith("U"), self._quirks
        if argument and is_user and quirks.user_limits != "absent":
            axis.set_user_limit(index, _number(argument))
            return ""
        if argument or (is_user and quirks.user_limits != "readable"):
            raise self._illegal()
        is_user |= self.modes.limits == "U" and quirks.limit_queries == "enforced"
        words = (
            "" if self.modes.terse else f"{('Minimum', 'Maximum')[index]} {axis.name} position is "
        )
        return f"{words}{(axis.user_limits if is_user else axis.limits)[index]}"

    def _bounds(self, axis: EmulatedAxis) -> Sequence[int] | None:
        return {"E": axis.limits, "U": axis.user_limits, "D": None}[self.modes.limits]

    def _aim(self, axis: EmulatedAxis, target: int, time: float) -> None:
        axis.check_target(target, self._bounds(axis))
        axis.target = target
        if not self.slaved:
            axis.go(time)

    def _set_speed(self, axis: EmulatedAxis, speed: int, time: float) -> None:
        if not self.velocity_mode:
            axis.check_speed(speed)
            axis.set_speed(time, speed)
            if self._quirks.halt_keeps_target and not self.slaved:
                axis.go(time)
        elif speed == 0:
            axis.halt(time)
        else:
            axis.check_speed(abs(speed))
            bounds = self._bounds(axis) or axis.limits
            axis.setup.speed, axis.target = abs(speed), bounds[speed > 0]
            axis.go(time)

    def _with_argument(self, name: str, argument: str, time: float) -> str:
        if name == "B" and self._model.e_series and (match := _COMBINED.fullmatch(argument)):
            values = [int(value) for value in match.groups()]
            orders = list(zip(self.axes.values(), values[:2], values[2:], strict=True))
            for axis, target, speed in orders:
                axis.check_target(target, self._bounds(axis))
                axis.check_speed(speed)
            for axis, target, speed in orders:
                axis.setup.speed = speed
                self._aim(axis, target, time)
        elif name == "@" and (match := _BAUD.fullmatch(argument)):
            if int(match[1]) not in BAUD_RATES:
                raise CommandError("Illegal argument")
            self.baud, self.byte_gap = int(match[1]), int(match[2]) / 1000
            if match[3] == "T":
                self._saved_baud = self.baud
        else:
            raise self._illegal()
        return ""

    def _query(self, name: str, time: float) -> str:
        """Return the answer to a query about the whole unit, or nothing if `name` is not one."""
        pan, tilt = self.axes.values()
        match name:
            case "V":
                return self._model.version
            case "F":
                return f"ASCII {'terse' if self.modes.terse else 'verbose'} mode"
            case "E":
                return f"Echoing {'ON' if self.modes.echo else 'OFF'}"
            case "L" if self.modes.limits == "U":
                return "Limit bounds are ENABLED (user limits enabled)"
            case "L" if self.modes.limits == "E":
                return "Limit bounds are ENABLED (soft limits enabled)"
            case "L":
                return "Limit bounds are DISABLED (hard limits only: use care)"
            case "C":
                names = ("independent (default)", "pure velocity", "Independent", "Pure Velocity")
                return f"{names[self.velocity_mode + 2 * self._model.e_series]} speed control mode"
            case "O":
                return "Input 30 VDC @ 86 degF"
            case "U":
                return "Unit ID is 0"
            case "?":
                return _HELP
            case "WP" | "WT":
                return self.axes[name[1]].step_mode
            case "B" | "BT" if self._model.e_series:
                speeds = (round(abs(axis.motion.at(time)[1])) for axis in (pan, tilt))
                state = "P({},{}) S({},{})".format(pan.position(time), tilt.position(time), *speeds)
                return state if name == "B" else f"{state} {round(time * 1000)}"
        return ""

    def _action(self, name: str, time: float) -> str:
        axes = self.axes
        if name in _SWITCHES:
            setattr(self.modes, *_SWITCHES[name])
        elif name in ("H", "HP", "HT"):
            for letter in name[1:] or "PT":
                axes[letter].halt(time)
        elif name in ("I", "A"):
            for axis in axes.values() if self.slaved else ():
                axis.go(time)
            if name == "I":
                self.slaved = False
            else:
                self.done_at = max(time, *(axis.motion.arrival for axis in axes.values()))
        elif name == "LU" and self._quirks.user_limits != "absent":
            self.modes.limits = "U"
        elif name == "S":
            self.slaved = True
        elif name in ("CI", "CV"):
            self.velocity_mode = name == "CV"
        elif name == "R":
            if self.modes.limits == "U" and not self._quirks.reset_keeps_user_limits:
                self.modes.limits = "E"
            self._reset()
        elif name == "RD":
            self._resets_at_power_up = False
        elif name in _RESET_AXES:
            self._reset_axes, self._resets_at_power_up = _RESET_AXES[name], True
            if self._model.e_series:
                self._reset()
        elif name == "DS":
            self._saved = (replace(self.modes), replace(axes["P"].setup), replace(axes["T"].setup))
        elif name in ("DR", "DF"):
            if name == "DF":
                self._saved = (Modes(), AxisSettings(), AxisSettings())
            self._restore(time)
        elif name[:2] in ("WP", "WT") and name[2:] in STEPS_PER_HALF_STEP:
            axes[name[1]].set_step_mode(time, name[2:])
        else:
            raise self._illegal()
        return ""

    def _reset(self) -> None:
        for axis in self.axes.values():
            axis.halt(self.done_at)
        for letter in self._reset_axes:
            *ends, self.done_at = self.axes[letter].sweep(self.done_at)
            self.markers += [(end, f"!{letter}") for end in ends]

    def _restore(self, time: float) -> None:
        modes, *setups = self._saved
        self.modes = replace(modes)
        for axis, setup in zip(self.axes.values(), setups, strict=True):
            axis.load(setup, time)

    def _illegal(self) -> CommandError:
        e_series = self._model.e_series
        return CommandError("Illegal Command Entered" if e_series else self._quirks.illegal_command)


def _number(argument: str) -> int:
    if not _NUMBER.fullmatch(argument):
        raise CommandError("Illegal argument")
    return int(argument)
