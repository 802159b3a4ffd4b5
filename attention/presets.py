"""The settings of attention, and the named sets of them."""

from typing import Literal

from saccadia.attention.gaze import GazeSettings
from saccadia.attention.motion import MotionSettings
from saccadia.hal.settings import Settings


class AttentionSettings(Settings):
    """Everything that shapes where the head looks."""

    selection: Literal["objects", "paper"] = "objects"
    """Whether the IMM chooses among moving things, or among the map's maxima as in the paper."""
    motion: MotionSettings = MotionSettings()
    gaze: GazeSettings = GazeSettings()


PRESETS = {
    "robot": AttentionSettings(),
    "follow": AttentionSettings(),
    "paper": AttentionSettings(
        selection="paper",
        motion=MotionSettings(flow="farneback", noise_floor=0, slowest_deg_s=0),
        gaze=GazeSettings(position_noise_deg=1.0),
    ),
}
