"""The description of a rig, which is also the rig file's format."""

import math
from typing import Literal

from pydantic import Field, field_validator

from saccadia.hal.geometry import Pinhole
from saccadia.hal.limits import Limits
from saccadia.hal.settings import Settings, check_format

RIG_FORMAT = 1
MAX_PICTURE_SIDE = 8192


class CameraSpec(Settings):
    """The camera, as the controller sees it: upright and undistorted."""

    width: int = Field(default=320, ge=32, le=MAX_PICTURE_SIDE)
    height: int = Field(default=240, ge=32, le=MAX_PICTURE_SIDE)
    fov_deg: float = Field(default=60.0, ge=2, le=140)
    """The horizontal view."""
    fps: float = Field(default=30.0, ge=1, le=240)
    delay_s: float = Field(default=0.06, ge=0, le=1.5)
    """From exposure to delivery."""
    baseline_m: float = Field(default=0.0, ge=0, le=2)
    """Distance to a second camera on the right; 0 for none."""
    noise: float = Field(default=2.0, ge=0, le=50)
    """In simulation: the standard deviation of sensor noise, in grey levels."""
    exposure_s: float = Field(default=0.008, ge=0, le=0.1)
    """In simulation: how long the shutter is open, which sets motion blur."""
    auto_exposure: bool = False
    """In simulation: whether gain follows the picture's brightness."""

    @property
    def pinhole(self) -> Pinhole:
        """The camera's geometry."""
        return Pinhole.from_fov(self.width, self.height, math.radians(self.fov_deg))


class HeadSpec(Settings):
    """The pan-tilt unit and its link."""

    model: Literal["d46-17", "d46-70", "e46-17"] = "d46-17"
    """The unit that is simulated or emulated. A real one says what it is."""
    baud: int = Field(default=9600, ge=600, le=115200)
    command_s: float = Field(default=0.025, ge=0, le=0.5)
    """How long the unit takes to serve one command, beyond wire time."""


class RigSpec(Settings):
    """Everything that a policy may know about the rig that it drives."""

    format: int = RIG_FORMAT
    camera: CameraSpec = CameraSpec()
    head: HeadSpec = HeadSpec()
    limits: Limits = Limits()
    think_s: float = Field(default=0.0, ge=0, le=1)
    """In simulation: the time that the policy is taken to need for each action."""

    @field_validator("format")
    @classmethod
    def _readable(cls, version: int) -> int:
        return check_format(version, RIG_FORMAT)
