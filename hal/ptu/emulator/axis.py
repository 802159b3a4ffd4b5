"""One axis of the emulated firmware, with the commands that begin with its letter."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from saccadia.hal.ptu.models import Quirks, UnitModel
from saccadia.hal.ptu.stepper import Stepper

STEPS_PER_HALF_STEP = {"F": 0.5, "H": 1, "Q": 2, "E": 4, "A": 4}

_SLOWEST_MOTOR = 31
_FASTEST_MOTOR = 6000
_HARD_STOP = math.radians(1)
_POWER = {"R": "REGULAR", "L": "LOW", "O": "OFF", "H": "HIGH"}


class CommandError(Exception):
    """The firmware refuses a command, with this reason."""


@dataclass
class AxisSettings:
    """The settings of an axis that `DS` saves, at their factory values. Speeds are counts/s."""

    speed: int = 1000
    acceleration: int = 2000
    base: int = 1000
    upper: int = 2902
    lower: int = _SLOWEST_MOTOR
    hold_power: str = "R"
    move_power: str = "R"
    user_limits: tuple[float, float] = (-math.inf, math.inf)
    """In half steps, so that they keep their angles when the step mode changes."""


class EmulatedAxis:
    """A stepper with its settings and limits. Positions are counts."""

    def __init__(self, name: str, half_steps: tuple[int, int], model: UnitModel, quirks: Quirks):
        self.name = name
        self.setup = AxisSettings()
        self.motion = Stepper(0, self.setup.speed, self.setup.base, self.setup.acceleration)
        self.step_mode = "H"
        self.calibrated = True
        self.target = 0
        """The latest target, which may be held back or lie beyond a hard stop."""
        self.hit_at = math.inf
        """When the axis will trip a limit sensor."""
        self._half_steps = half_steps
        self._model = model
        self._quirks = quirks

    @property
    def arcsec(self) -> float:
        """The size of one count."""
        return self._model.half_step_arcsec / STEPS_PER_HALF_STEP[self.step_mode]

    @property
    def step(self) -> float:
        """The size of one count in radians."""
        return math.radians(self.arcsec / 3600)

    @property
    def limits(self) -> tuple[int, int]:
        """The range that the latest reset found."""
        scale = STEPS_PER_HALF_STEP[self.step_mode] * self.calibrated
        return int(self._half_steps[0] * scale), int(self._half_steps[1] * scale)

    @property
    def user_limits(self) -> tuple[int, int]:
        """The range that the owner has set, which `LU` enforces."""
        (low, high), scale = self.limits, STEPS_PER_HALF_STEP[self.step_mode]
        first, last = (round(min(high, max(low, end * scale))) for end in self.setup.user_limits)
        return first, last

    def set_user_limit(self, index: int, count: int) -> None:
        """Set the lower (0) or upper (1) user limit."""
        self.check_target(count, self.limits)
        low, high = self.setup.user_limits
        end = count / STEPS_PER_HALF_STEP[self.step_mode]
        self.setup.user_limits = (low, end) if index else (end, high)

    def position(self, time: float) -> int:
        """Return the count at `time`."""
        return round(self.motion.at(time)[0])

    def load(self, setup: AxisSettings, time: float) -> None:
        """Take on saved settings."""
        self.setup = replace(setup)
        self.motion.base, self.motion.acceleration = setup.base, setup.acceleration
        self.motion.move(time, self.motion.target, setup.speed)

    def check_target(self, target: int, bounds: Sequence[int] | None) -> None:
        """Refuse a target beyond `bounds`, if there are any."""
        low, high = bounds or (target, target)
        if self._model.e_series and not self.calibrated:
            raise CommandError("EmulatedAxis Error")
        if target > high:
            raise CommandError(f"Maximum allowable {self.name} position is {high}")
        if target < low:
            raise CommandError(f"Minimum allowable {self.name} position is {low}")

    def check_speed(self, speed: int) -> None:
        """Refuse a speed outside the bounds."""
        if speed > self.setup.upper:
            raise CommandError(f"{self.name} speed cannot exceed {self.setup.upper} positions/sec")
        if speed < self.setup.lower:
            bound = f"{self.setup.lower} positions/sec"
            raise CommandError(f"{self.name} speed cannot be less than {bound}")

    def go(self, time: float) -> None:
        """Start towards the target."""
        reached = self.target
        low, high = self.limits
        if not low <= reached <= high:
            scale, margin = STEPS_PER_HALF_STEP[self.step_mode], _HARD_STOP / self.step
            low, high = (int(end * scale + math.copysign(margin, end)) for end in self._half_steps)
            reached = min(high, max(low, reached))
        self.motion.move(time, reached, max(1, self.setup.speed))
        self.hit_at = math.inf if reached == self.target else self.motion.arrival

    def set_speed(self, time: float, speed: int) -> None:
        """Change the cruise speed, mid-move or at rest."""
        self.setup.speed = speed
        self.motion.move(time, self.motion.target, max(1, speed))
        if self.hit_at < math.inf:
            self.hit_at = self.motion.arrival

    def halt(self, time: float) -> None:
        """Ramp down and stop."""
        position, velocity = self.motion.at(time)
        stop = position + self.motion.stopping_distance(velocity)
        count = math.ceil(stop - 1e-6) if velocity > 0 else math.floor(stop + 1e-6)
        self.motion.move(time, count, self.motion.speed)
        self.hit_at = math.inf
        if not self._quirks.halt_keeps_target:
            self.target = count

    def stall(self, time: float) -> None:
        """Stop dead, as when the power fails."""
        self.target, self.hit_at = self.position(time), math.inf
        self.motion.place(time, self.target)

    def sweep(self, time: float) -> list[float]:
        """Calibrate, and return when each end and then zero is reached."""
        self.calibrated, self.target, self.hit_at = True, 0, math.inf
        speed = self.motion.base = math.radians(self._quirks.sweep_deg_s) / self.step
        times = []
        for goal in (*self.limits[::-1], 0):
            self.motion.move(time, goal, speed)
            times.append(time := self.motion.arrival)
        self.load(self.setup, time)
        return times

    def set_step_mode(self, time: float, mode: str) -> None:
        """Change the size of a count, which calls for a reset."""
        if mode != self.step_mode:
            scale = STEPS_PER_HALF_STEP[mode] / STEPS_PER_HALF_STEP[self.step_mode]
            self.target = round(self.position(time) * scale)
            self.motion.place(time, self.target)
            self.step_mode, self.calibrated = mode, False

    def set_up(self, time: float, letter: str, value: int) -> float:
        """Set acceleration, base speed or a speed bound, and return when that is done."""
        setup = self.setup
        if self.motion.arrival > time and self._quirks.setup_while_moving == "refused":
            raise CommandError(f"{self.name} axis is moving")
        min_speed = 0 if self._model.e_series else _SLOWEST_MOTOR
        field, low, high = {
            "A": ("acceleration", 1, 1_000_000),
            "B": ("base", 0, setup.upper),
            "U": ("upper", max(1, setup.lower), _FASTEST_MOTOR * 4),
            "L": ("lower", min_speed, setup.upper),
        }[letter]
        if letter == "L" and value < low:
            raise CommandError(f"Motor speed cannot be less than {low} pos/sec")
        if not low <= value <= high:
            raise CommandError(f"Value out of range: {low} to {high}")
        setattr(setup, field, value)
        setup.speed = min(setup.upper, max(setup.lower, setup.speed))
        time = max(time, self.motion.arrival)
        self.load(setup, time)
        return time

    def query(self, time: float, letter: str) -> tuple[str, object] | None:
        """Return the wordy form and the value of the answer to a query, if there is one."""
        name, setup, e_series = self.name, self.setup, self._model.e_series
        match letter:
            case "P":
                return f"Current {name} position is {{}}", self.position(time)
            case "O":
                return f"Target {name} position is {{}}", self.target
            case "S":
                return f"Target {name} speed is {{}} positions/sec", setup.speed
            case "D":
                speed = round(abs(self.motion.at(time)[1]))
                return f"Current {name} speed is {{}} positions/sec", speed
            case "A":
                unit = self._quirks.acceleration_unit
                return f"{name} acceleration is {{}} {unit}", setup.acceleration
            case "B":
                return f"Current {name} base speed is {{}} positions/sec", setup.base
            case "U":
                return f"Maximum {name} speed is {{}} positions/sec", setup.upper
            case "L":
                return f"Minimum {name} speed is {{}} positions/sec", setup.lower
            case "R" if e_series:
                return "{} seconds arc per position", f"{self.arcsec:.6f}"
            case "R":
                return f"{{}} seconds arc per {name} position", f"{self.arcsec:.4f}"
            case "H" | "M":
                use = "hold" if letter == "H" else "move"
                level = _POWER[setup.hold_power if letter == "H" else setup.move_power]
                text = f"{name} in {level} {use} power mode"
                return text, level.removesuffix("ULAR") if e_series else text
        return None
