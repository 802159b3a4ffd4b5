"""The settings of `kalman`, for motion blobs and for a detector's boxes."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field

from saccadia.hal.support.settings import Settings, merge


class BlobSettings(Settings):
    """How motion is found."""

    threshold: float = Field(default=8.0, gt=0, le=255)
    """The change in grey level that counts as motion."""
    lag_s: float = Field(default=0.07, ge=0, le=1)
    """How much older the picture is that each is compared with. Slow things need longer."""
    merge_deg: float = Field(default=1.5, ge=0, le=20)
    """Changed pixels this close together belong to one blob."""
    smallest_deg2: float = Field(default=3.0, ge=0)
    """Blobs of less area are noise."""


class TrackSettings(Settings):
    """How boxes become tracks, and when the head takes one. A size is a box's mean side."""

    noise: float = Field(default=0.15, gt=0, le=10)
    """The standard deviation of a box's centre, as a share of its side."""
    agility: float = Field(default=0.6, gt=0, le=100)
    """How far a thing's rate wanders in a second, in sizes a second."""
    size_noise: float = Field(default=0.6, gt=0, le=100)
    """The standard deviation of the logarithm of a box's size."""
    colour_weight: float = Field(default=14.0, ge=0, le=1000)
    """What a wholly different colour adds to the cost of a match."""
    gate: float = Field(default=12.0, gt=0, le=1000)
    """A match may cost this much: half the squared standard errors, plus the colour's part."""
    coast_s: float = Field(default=0.7, ge=0, le=60)
    """How long an unseen thing is taken to go on moving."""
    patience_s: float = Field(default=1.0, gt=0, le=60)
    """A track that goes unseen for this long is deleted, unless it is to be followed."""
    confirm_s: float = Field(default=0.1, ge=0, le=60)
    """A track must be seen for this long to be a target."""
    least_size_deg: float = Field(default=3.5, ge=0, le=90)
    """A smaller track is no target, which keeps the head from chasing snow and insects."""
    leave_s: float = Field(default=0.25, ge=0, le=60)
    """A target that goes unseen for this long is left, unless it is to be followed."""
    least_travel_deg: float = Field(default=0.7, ge=0, le=90)
    """A track is a mover once it has gone this far from where it last was one."""
    still_s: float = Field(default=2.0, gt=0, le=1e6)
    """After this long with no such travel, a target is left if there is a mover."""
    same_colour: float = Field(default=0.35, ge=0, le=1)
    """A new track within this colour distance of a lost one that is to be followed is that one."""


class KalmanSettings(Settings):
    """The settings of `kalman`."""

    blobs: BlobSettings = BlobSettings()
    on_blobs: TrackSettings = TrackSettings()
    """With no detector."""
    on_boxes: TrackSettings = TrackSettings(
        noise=0.08,
        agility=2.5,
        size_noise=0.25,
        colour_weight=6.0,
        gate=10.0,
        confirm_s=0.15,
        least_size_deg=0.0,
        least_travel_deg=1.5,
    )
    """With a detector."""
    home_after_s: float = Field(default=0.3, ge=0)
    """With no target for this long, the head goes home."""
    wait_s: float = Field(default=4.0, ge=0)
    """It waits this long where it lost someone whom it is to follow, then looks from home."""

    def updated(self, changes: Mapping[str, Any], source: str = "settings") -> Self:
        # A table's other keys keep their values here, which are not its class's defaults.
        return self.parse(merge(self.model_dump(), changes), source)
