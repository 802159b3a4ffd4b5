"""Light and weather, which lie over a synthetic world or over footage alike.

All of it keeps its place in the head's pan and tilt. A density is stated for a view of 60° by 45°,
so a narrower view holds less.
"""

import math
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import Field, model_validator

from saccadia.hal.geometry import Pose
from saccadia.hal.spec import Schedule
from saccadia.hal.support.settings import Settings

MAX_PLACED = 16
"""Of each of lamps, screens and boughs."""

_Extent: TypeAlias = Annotated[float, Field(ge=0.1, le=120)]


class Snow(Settings):
    """Flakes that drift down. Nearer ones are larger and faster, up to 1.5 times these figures."""

    flakes: int = Field(default=40, ge=1, le=1000)
    """How many a view of 60° by 45° holds."""
    size_deg: float = Field(default=0.6, ge=0.02, le=5)
    fall_deg_s: float = Field(default=14.0, ge=0, le=200)
    wind_deg_s: float = Field(default=3.0, ge=-200, le=200)
    """The drift to the left."""


class Insects(Settings):
    """Lit insects near the lens, each of which shows for one dart of about 0.4 s."""

    darts_hz: float = Field(default=0.5, ge=0.01, le=50)
    """How many darts a second are centred in a view of 60° by 45°."""
    size_deg: float = Field(default=1.0, ge=0.02, le=10)
    speed_deg_s: float = Field(default=80.0, ge=1, le=500)


class CloudShadow(Settings):
    """Shadows that sweep over the scene, with as much sun between them. The seed draws the way."""

    depth: float = Field(default=0.35, gt=0, le=0.9)
    """The share of the light that a shadow takes."""
    speed_deg_s: float = Field(default=15.0, ge=0, le=200)
    edge_deg: float = Field(default=10.0, ge=1, le=90)
    """The width of the soft edge."""
    width_deg: float = Field(default=90.0, ge=5, le=3600)
    """From one edge to the next."""


class Region(Settings):
    """A part of the scene, as the head sees it."""

    pan_deg: float = Field(default=0.0, ge=-180, le=180)
    tilt_deg: float = Field(default=0.0, ge=-90, le=90)
    size_deg: tuple[_Extent, _Extent] = (14.0, 11.0)
    """Its width and height."""

    @property
    def centre(self) -> Pose:
        """The direction of its middle."""
        return Pose.from_degrees(self.pan_deg, self.tilt_deg)

    @property
    def extent(self) -> tuple[float, float]:
        """Its width and height on a plane that faces the head at unit distance."""
        wide, high = (2 * math.tan(math.radians(side) / 2) for side in self.size_deg)
        return wide, high


class Lamp(Region, Schedule):
    """A soft pool of light, which is half as bright at the edge of its region."""

    size_deg: tuple[_Extent, _Extent] = (20.0, 20.0)
    """Its width and height."""
    brightness: float = Field(default=0.6, gt=0, le=4)
    """The light that it adds at its centre, where full daylight is 1."""


class Screen(Region):
    """A screen that plays moving pictures, in front of all else."""

    video: Path | None = None
    """A video to play in a loop. Unset, the seed makes up a programme."""
    cut_s: float = Field(default=2.0, ge=0.1, le=3600)
    """The mean time between cuts in a made-up programme."""


class Bough(Region):
    """A leafy bough that waves in gusts, in front of all else."""

    sway: float = Field(default=1.0, ge=0, le=3)
    """The strength of the wind; 1 is a fresh breeze."""


class Weather(Settings):
    """What changes the picture without being a thing in the world."""

    light_change: float = Field(default=0.0, ge=0, le=0.9)
    """The share of the light that passing clouds take."""
    flicker: float = Field(default=0.0, ge=0, le=0.5)
    """The share by which lamps on the mains swing. A camera with `readout_s` sees it as bands."""
    mains_hz: float = Field(default=50.0, ge=10, le=1000)
    """The mains' frequency. Lamps flicker at twice this."""
    rain: int = Field(default=0, ge=0, le=5000)
    """Streaks in each picture."""
    daylight: float = Field(default=1.0, ge=0, le=1)
    """The light that there is without `lamps`."""
    snow: Snow | None = None
    insects: Insects | None = None
    cloud_shadow: CloudShadow | None = None
    lamps: tuple[Lamp, ...] = Field(default=(), max_length=MAX_PLACED)
    screens: tuple[Screen, ...] = Field(default=(), max_length=MAX_PLACED)
    boughs: tuple[Bough, ...] = Field(default=(), max_length=MAX_PLACED)

    @model_validator(mode="before")
    @classmethod
    def _is_of_the_world(cls, table: Any) -> Any:
        for key in ("clock", "night", "readout_s", "sensor_fps", "specks"):
            if isinstance(table, dict) and key in table:
                raise ValueError(f"{key} is the camera's own: set rig.camera.{key}")
        return table
