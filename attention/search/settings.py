"""The constants that the search paper leaves open."""

import math

from pydantic import Field

from saccadia.hal.support.settings import Settings


class SearchSettings(Settings):
    """How a search is planned. Depths are relative to the scene's, so one set suits any scale."""

    fovea_deg: float = Field(default=3.0, ge=0.5, le=20)
    """A thing is recognised within this angle of the line of sight."""
    dwell_s: float = Field(default=0.25, ge=0, le=10)
    """How long the head stays on a gate."""
    give_way_s: float = Field(default=2.0, ge=0, le=3600)
    """The longest that the policy follows sudden motion before it searches on; 0 for never."""
    shift_deg_s: float = Field(default=20.0, gt=0, le=1000)
    """Faster gaze is a shift, not a fixation; a frame from a faster head is blurred."""
    share: float = Field(default=0.8, gt=0, le=1)
    """The stopping rule: a plan has the fewest gates that use up this share of the utility."""
    use_depth: bool = True
    """Whether depth is used where there is some."""
    relief: float = Field(default=0.95, ge=0, le=0.999)
    """On a mosaic: the share of its utility that a flat place loses to one that stands out."""
    tour_gates: int = Field(default=12, ge=1, le=100)
    """On a head: how many of the best gates are toured. With 1, it goes to the best."""
    memory_gates: int | None = Field(default=None, ge=1)
    """On a head: how many of the latest dwells are remembered. Unset, all are."""
    use_zones: bool = True
    """Whether zones and surfaces have a part in the density."""
    clusters: int = Field(default=8, ge=1, le=32)
    """The number of k-means clusters. Each connected piece of one is a zone."""
    sectors: int = Field(default=5, ge=1, le=32)
    """The number of depth sectors."""
    temperature: float = Field(default=1.0, ge=0.05, le=100)
    """Of the Boltzmann distribution, as a multiple of the furthest sector's depth."""
    alpha: float = Field(default=0.85, ge=0, le=1)
    """The Boltzmann probability's share of the mix in a deep scene; a flat scene gives it none."""
    k: float = Field(default=1.0, ge=0, le=100)
    """The depth utility of the nearest things."""
    beta: float = Field(default=1.5, ge=0.05, le=100)
    """Where the depth utility reaches zero, as a multiple of the furthest sector's depth."""
    gamma: float = Field(default=0.5, ge=0, le=100)
    """The memorisation utility, which is the same everywhere."""
    delta: float = Field(default=1.0, ge=0, le=100)
    """The frequency utility, for each multiple of the scene's mean clutter."""

    @property
    def fovea(self) -> float:
        """The fovea's radius in radians."""
        return math.radians(self.fovea_deg)
