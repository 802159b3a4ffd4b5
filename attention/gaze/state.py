"""What every gaze model is set by, and gives."""

from typing import NamedTuple

from pydantic import Field

from saccadia.attention.modes import Mode
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.support.settings import Settings


class GazeSettings(Settings):
    """How candidates are weighed."""

    switch_ratio: float = Field(default=1.5, gt=0, le=1e6)
    """How many times more salient than the target a rival must be to draw the gaze."""
    least_saliency: float = Field(default=0.05, ge=0, le=1)
    """Anything fainter draws no saccade."""
    position_noise_deg: float = Field(default=0.4, gt=0, le=30)
    velocity_noise_deg_s: float = Field(default=1.0, gt=0, le=1000)


class GazeState(NamedTuple):
    """Where the gaze is, and how it came there."""

    direction: Pose = Pose()
    velocity: AngularVelocity = AngularVelocity()
    mode: Mode = Mode.FIXATION
    probabilities: tuple[float, ...] = (1.0, 0.0, 0.0)
    chosen: int | None = None
    """The peak that is looked at; None while the target is unseen, or is no peak of a map."""
    jumped: bool = False
    """Whether this step left for a new target."""
    attending: bool = False
    """Whether there is a target, seen or awaited."""
