"""The description of a rig, which is also the rig file's format."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args

import tomli_w
from pydantic import Field, PositiveInt, field_validator, model_validator

from saccadia.hal.cameras.stereo import StereoCalibration
from saccadia.hal.geometry import Pinhole
from saccadia.hal.limits import Limits
from saccadia.hal.support.settings import Settings, check_format, read_toml

RIG_FORMAT = 1
MIN_PICTURE_SIDE, MAX_PICTURE_SIDE = 32, 8192

Baud = Literal[600, 1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200]
BAUD_RATES: tuple[int, ...] = get_args(Baud)

_Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]


class Schedule(Settings):
    """When something in a simulation is switched on. By default, always."""

    on_s: float = Field(default=0.0, ge=0)
    """When it first goes on."""
    for_s: float | None = Field(default=None, ge=0.01)
    """How long it stays on. Unset, for good."""
    every_s: float | None = Field(default=None, gt=0)
    """From one switching on to the next. Unset, it goes on once."""

    @model_validator(mode="after")
    def _goes_off_between(self) -> Self:
        if self.every_s and not (self.for_s and self.for_s < self.every_s):
            raise ValueError(f"every_s = {self.every_s:g} needs a for_s that is shorter")
        return self

    def state(self, time: float) -> tuple[bool, float]:
        """Return whether it is on, and the seconds since it switched: infinite if it has not."""
        elapsed = max(time, 0.0) - self.on_s
        if elapsed < 0:
            return False, math.inf
        phase = elapsed % self.every_s if self.every_s else elapsed
        if self.for_s and phase >= self.for_s:
            return False, phase - self.for_s
        return True, phase if self.on_s or phase < elapsed else math.inf


class BurntInClock(Settings):
    """The date and time, which the camera writes on its pictures. The seed draws the start."""

    size: float = Field(default=0.03, ge=0.01, le=0.2)
    """The digits' height as a share of the picture's, or as much as fits across it."""
    corner: Literal["top-left", "top-right", "bottom-left", "bottom-right"] = "top-left"


class Specks(Settings):
    """Dirt on the lens, far out of focus. The seed draws where."""

    count: int = Field(default=1, ge=1, le=100)
    size: float = Field(default=0.075, ge=0.005, le=0.5)
    """A typical speck's diameter, as a share of the picture's height."""
    opacity: float = Field(default=0.7, gt=0, le=1)


class NightMode(Schedule):
    """Grey, grainy pictures, lit by the camera's own infrared beam."""

    beam_at: tuple[_Share, _Share] = (0.5, 0.6)
    """The beam's centre, as shares of the picture's width and height from its top left."""
    beam_width: float = Field(default=0.6, ge=0.05, le=10)
    """Its width at half brightness, as a share of the picture's."""
    grain: float = Field(default=3.0, ge=0, le=50)
    """The standard deviation at grey level 100. It goes as the square root of brightness."""
    settle_s: float = Field(default=0.3, ge=0, le=10)
    """The time constant with which exposure recovers from each switch."""


class CameraSpec(Settings):
    """The camera, as the controller sees it: upright and undistorted."""

    source: int | str | None = Field(default=None, repr=False)
    """A real camera: its index, device, URL, video file or `module:factory`."""
    right_source: int | str | None = Field(default=None, repr=False)
    """The second camera of a real stereo pair."""
    options: dict[str, Any] = Field(default_factory=dict, repr=False)
    """Keywords for a camera that is named as `module:factory`."""
    stereo: StereoCalibration | None = None
    """How to rectify the pair. Without it, the two must be alike and parallel."""
    width: int = Field(default=320, ge=MIN_PICTURE_SIDE, le=MAX_PICTURE_SIDE)
    height: int = Field(default=240, ge=MIN_PICTURE_SIDE, le=MAX_PICTURE_SIDE)
    fov_deg: float = Field(default=60.0, ge=2, le=140)
    """The horizontal view."""
    fps: float = Field(default=30.0, ge=1, le=240)
    delay_s: float = Field(default=0.06, ge=0, le=1.5)
    """From exposure to delivery."""
    lens_fov_deg: float | None = Field(default=None, ge=2, le=170)
    """A real camera's own view along its rows. Unset, the largest crop that fits is `fov_deg`."""
    source_size: tuple[PositiveInt, PositiveInt] | None = None
    """The width and height of a real camera's own pictures, in the mode that was calibrated."""
    roll_deg: float = Field(default=0.0, ge=-360, le=360)
    """How far clockwise a real camera's picture must be turned to stand upright."""
    distortion: tuple[float, ...] = Field(default=(), max_length=5)
    """A real lens's k1, k2, p1, p2 and k3, as OpenCV defines them; those left out are 0."""
    baseline_m: float = Field(default=0.0, ge=0, le=2)
    """Distance to a second camera on the right; 0 for none."""
    noise: float = Field(default=2.0, ge=0, le=50)
    """In simulation: the standard deviation of sensor noise, in grey levels."""
    exposure_s: float = Field(default=0.008, ge=0, le=0.1)
    """In simulation: how long the shutter is open, which sets motion blur."""
    auto_exposure: bool = False
    """In simulation: whether gain follows the picture's brightness."""
    readout_s: float = Field(default=0.0, ge=0, le=0.1)
    """In simulation: from the top row's exposure to the bottom's; 0 for a global shutter."""
    sensor_fps: float | None = Field(default=None, ge=2, le=240)
    """In simulation: the rate of fresh pictures. If it is below `fps`, repeats fill the gaps."""
    clock: BurntInClock | None = None
    """In simulation: a clock that is burnt into the picture."""
    specks: Specks | None = None
    """In simulation: dirt on the lens."""
    night: NightMode | None = None
    """In simulation: night mode, and when it is on."""

    @field_validator("source", "right_source", mode="before")
    @classmethod
    def _read_source(cls, source: Any) -> Any:
        if isinstance(source, str) and re.fullmatch("[0-9]{1,4}", source):
            return int(source)
        return str(source) if isinstance(source, Path) else source

    @model_validator(mode="after")
    def _check_pair(self) -> Self:
        if self.stereo and self.right_source is None:
            raise ValueError("stereo needs a right_source")
        if self.right_source is not None and not (self.stereo or self.baseline_m):
            raise ValueError("right_source needs a stereo table, or baseline_m if it is rectified")
        return self

    @property
    def pinhole(self) -> Pinhole:
        """The camera's geometry."""
        return Pinhole.from_fov(self.width, self.height, math.radians(self.fov_deg))


class HeadSpec(Settings):
    """The pan-tilt unit and its link."""

    port: str | None = None
    """A real head: a serial device, a pyserial URL, or `module:factory` for another make."""
    options: dict[str, Any] = Field(default_factory=dict, repr=False)
    """Keywords for that factory."""
    model: Literal["d46-17", "d46-70", "e46-17"] = "d46-17"
    """The unit that is simulated or emulated. A real one says what it is."""
    baud: Baud = 9600
    """The rate that the unit starts up with."""
    run_baud: Baud | None = None
    """A rate to switch to until the head is closed. The unit does not store it."""
    command_s: float = Field(default=0.025, ge=0, le=0.5)
    """How long the unit takes to serve one command, beyond wire time."""
    motion_delay_s: float | None = Field(default=None, ge=0, le=0.5)
    """From a command's last byte to its effect. Unset, it is half of the time to serve it."""
    pan_sign: Literal[1, -1] = 1
    """-1 if the unit's positive pan turns the picture's view right."""
    tilt_sign: Literal[1, -1] = 1
    """-1 if the unit's positive tilt turns the picture's view down."""

    @field_validator("baud", "run_baud", "pan_sign", "tilt_sign", mode="before")
    @classmethod
    def _read_quoted(cls, value: Any) -> Any:
        """Accept quotes round these, as round any other number."""
        return int(value) if isinstance(value, str) and value.lstrip("+-").isdecimal() else value


class RigErrors(Settings):
    """How a simulated rig differs from its description. Only the simulator may read these."""

    focal_length: float = Field(default=0.0, ge=-0.25, le=0.25)
    """The share by which the true focal length is longer than `camera.fov_deg` implies."""
    delay_s: float = Field(default=0.0, ge=-0.25, le=0.25)
    """How much longer the true delay is than `camera.delay_s`. The true one stops at 0."""
    backlash_deg: float = Field(default=0.0, ge=0, le=5)
    """How far each motor turns back before the camera follows."""


class RigSpec(Settings):
    """Everything that a policy may know about the rig that it drives, and a simulation's errors."""

    format: int = RIG_FORMAT
    calibrated: bool = False
    """Whether signs and scale were measured. If not, a real run measures them first."""
    camera: CameraSpec = CameraSpec()
    head: HeadSpec = HeadSpec()
    limits: Limits = Limits()
    think_s: float = Field(default=0.0, ge=0, le=1)
    """In simulation: the time that the policy is taken to need for each action."""
    errors: RigErrors = RigErrors()
    """In simulation: what is wrong in this description."""

    @field_validator("format")
    @classmethod
    def _readable(cls, version: int) -> int:
        return check_format(version, RIG_FORMAT)


def load_rig(path: str | Path) -> RigSpec:
    """Read a rig file."""
    return RigSpec.parse(read_toml(path), str(path))


def rig_toml(spec: RigSpec) -> str:
    """Return the text of a rig file that holds what was set in `spec`."""
    values = spec.model_dump(exclude_unset=True, exclude_none=True)
    return tomli_w.dumps({"format": RIG_FORMAT, **values})
