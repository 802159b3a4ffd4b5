"""Light and weather, which lie over a synthetic world or over footage alike."""

from pydantic import Field

from saccadia.hal.support.settings import Settings


class Weather(Settings):
    """What changes the picture without being a thing in the world."""

    light_change: float = Field(default=0.0, ge=0, le=0.9)
    """The share of the light that passing clouds take."""
    flicker: float = Field(default=0.0, ge=0, le=0.5)
    """The share by which lamps on the mains swing from frame to frame."""
    rain: int = Field(default=0, ge=0, le=5000)
    """Streaks in each picture."""
