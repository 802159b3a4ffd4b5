"""The description of a clip, which is the `[footage]` table of a scenario file."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from saccadia.hal.support.settings import Settings
from saccadia.sim.weather import Weather

_WIDEST_PINHOLE_DEG = 170


class Footage(Settings):
    """A video centred on pan 0, tilt 0. Around it is flat grey."""

    video: Path
    """A file, or the folder of a MOTChallenge sequence."""
    fov_deg: float
    """The video's horizontal view."""
    projection: Literal["pinhole", "equirectangular"] | None = None
    """By default equirectangular from 180° on, and else pinhole."""
    boxes: Path | None = None
    """Ground truth: a CSV file of `frame,id,x,y,w,h`, or MOTChallenge's gt.txt."""
    masks: Path | None = None
    """Or else a NumPy file of frames × height × width, which marks what is worth a look."""
    start_s: float = Field(default=0.0, ge=0)
    """The time in the video at which an episode begins."""
    end_s: float | None = Field(default=None, gt=0)
    """The time at which it ends; by default, with the video."""
    weather: Weather = Weather()

    @model_validator(mode="after")
    def _check(self) -> Self:
        widest = 360 if self.is_equirectangular else _WIDEST_PINHOLE_DEG
        if not 2 <= self.fov_deg <= widest:
            raise ValueError(
                f"the footage's view must be 2° to {_WIDEST_PINHOLE_DEG}°, or up to 360° if it is"
                f" equirectangular, not {self.fov_deg:g}°"
            )
        if self.boxes and self.masks:
            raise ValueError("give boxes or masks, not both")
        if self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError(f"end_s must come after start_s, which is {self.start_s:g}")
        return self

    @property
    def is_equirectangular(self) -> bool:
        """Whether a pixel's place is proportional to its pan and tilt."""
        return self.projection == "equirectangular" or (not self.projection and self.fov_deg >= 180)

    @property
    def has_truth(self) -> bool:
        """Whether it says what is worth a look."""
        return bool(self.boxes or self.masks)
