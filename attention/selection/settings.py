"""The numbers of selection."""

from pydantic import Field

from saccadia.hal.support.settings import Settings


class MemorySettings(Settings):
    """What is remembered of things and of places."""

    novelty: float = Field(default=3.0, ge=1, le=100)
    """How many times more a thing scores before it has been looked at."""
    glance_s: float = Field(default=1.3, gt=0, le=60)
    """The time constant with which a look wears that off."""
    cell_deg: float = Field(default=2.0, ge=0.5, le=20)
    """The side of the cells in which places are remembered."""
    roam_deg: float = Field(default=16.0, ge=0, le=180)
    """A thing that covers less than this could be a picture on a screen."""
    activity_s: float = Field(default=60.0, gt=0, le=1e6)
    """The time constant with which it is forgotten where things went by."""
