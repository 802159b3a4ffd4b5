"""The numbers of selection."""

from pydantic import Field

from saccadia.hal.support.settings import Settings


class MemorySettings(Settings):
    """What is remembered of things and of places."""

    novelty: float = Field(default=2.5, ge=1, le=100)
    """How many times more salient a thing is until it has been looked at."""
    glance_s: float = Field(default=0.5, ge=0, le=60)
    """How long a look must last for that."""
    halving_deg: float = Field(default=60.0, gt=0, le=1e6)
    """A thing this far from the gaze counts for half, as the way there takes time."""
    activity_s: float = Field(default=120.0, gt=0, le=1e6)
    """The time constant with which it is forgotten where things went by."""
    revisit_s: float = Field(default=4.0, gt=0, le=1e6)
    """A place that has been out of view for this long counts double."""
