"""The settings of attention, and the named sets of them."""

from typing import Literal, Self

from pydantic import Field, model_validator

from saccadia.attention.dynamics import PAPER_DYNAMICS, Dynamics, load_dynamics
from saccadia.attention.gaze.state import GazeSettings
from saccadia.attention.saliency.motion import MotionSettings
from saccadia.attention.selection.settings import MemorySettings
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.zones import PriorityZone, Zone
from saccadia.hal.support.settings import Settings

MAX_ZONES = 100


class AttentionSettings(Settings):
    """Everything that shapes where the head looks."""

    map: Literal["motion", "viewer"] = "motion"
    """Motion rarity, or its fusion with appearance that best predicts a viewer."""
    saliency: str | None = None
    """The `module:factory` of a map that replaces `map`."""
    cue: str | None = None
    """The `module:factory` of a map that is added to it, such as a detector's."""
    motion: MotionSettings = MotionSettings(cleanup=True, pyramid_levels=3)

    selection: Literal["things", "paper"] = "things"
    """Whether the IMM chooses among moving things, or among the map's maxima as in the paper."""
    tracking: TrackingSettings = TrackingSettings()
    memory: MemorySettings = MemorySettings()
    gaze: GazeSettings = GazeSettings()
    dynamics: Dynamics | None = None
    """The gaze model. By default it is the shipped one, or eq. 16 when `selection` is "paper"."""
    patience_s: float = Field(default=1.6, ge=0, le=60)
    """How long a traveller that slipped out of sight is awaited."""
    stillness_s: float = Field(default=8.0, gt=0, le=1e6)
    """The time constant with which a target that stands still loses its saliency."""
    habituation_s: float = Field(default=2.5, gt=0, le=1e6)
    """How long it takes to get used to motion that goes nowhere."""
    fastest_deg_s: float = Field(default=45.0, gt=0, le=1e6)
    """The head does not turn to anything faster, as it would not catch up."""
    dead_zone: float = Field(default=0.2, ge=0, le=10)
    """How far a target may stray from a resting gaze, as a share of its half size."""
    aim_height: float = Field(default=0.0, ge=-1, le=1)
    """Where on the target the head aims: −1 is its foot, 0 its centre and 1 its top."""

    ignore: tuple[Zone, ...] = Field(default=(), max_length=MAX_ZONES)
    """Where nothing is looked at."""
    priority: tuple[PriorityZone, ...] = Field(default=(), max_length=MAX_ZONES)
    """Where things count for more."""
    longest_dwell_s: float | None = Field(default=None, gt=0)
    """After this long on one target, it is left alone for as long again."""
    idle: Literal["return", "hold", "home", "search"] = "return"
    """What the head does when there is nothing to look at."""
    idle_after_s: float = Field(default=3.0, ge=0)
    """How long it holds still before it goes home or searches."""

    @model_validator(mode="after")
    def _can_be_heeded(self) -> Self:
        for name in ("priority", "longest_dwell_s"):
            if self.selection == "paper" and getattr(self, name):
                raise ValueError(
                    f"{name} needs targets, which the paper's gaze has none of: "
                    "drop it, or use the policy attention with another preset"
                )
        return self

    @property
    def gaze_model(self) -> Dynamics:
        """The dynamics in force."""
        return self.dynamics or (PAPER_DYNAMICS if self.selection == "paper" else load_dynamics())

    def complete(self) -> Self:
        """Return these settings with the gaze model written out, so that a run can be repeated."""
        return self.model_copy(update={"dynamics": self.gaze_model})


PRESETS = {
    "robot": AttentionSettings(),
    "follow": AttentionSettings(
        gaze=GazeSettings(switch_ratio=1e6),
        tracking=TrackingSettings(memory_s=3.0, coast_deg=12.0),
        patience_s=3.0,
        stillness_s=120.0,
        habituation_s=10.0,
        aim_height=0.75,
    ),
    "viewer": AttentionSettings(map="viewer"),
    "paper": AttentionSettings(
        selection="paper",
        idle="hold",
        motion=MotionSettings(flow="farneback", noise_floor=0),
        gaze=GazeSettings(position_noise_deg=1.0),
    ),
}
