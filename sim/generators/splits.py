"""What the development and test splits draw from, apart from their layouts and disturbances."""

from typing import NamedTuple, TypeAlias

from saccadia.sim.shapes.materials import Texture
from saccadia.sim.shapes.people import Clothes

Range: TypeAlias = tuple[float, float]


class Finish(NamedTuple):
    """The colours and textures that one kind of surface may have."""

    colours: tuple[str, ...]
    textures: tuple[Texture, ...]


class Split(NamedTuple):
    """Looks and ranges. A range is drawn from uniformly."""

    name: str
    ground: Finish
    walls: Finish
    trim: Finish
    foliage: tuple[str, ...]
    clothes: Clothes
    tops: tuple[str, ...]
    paintwork: tuple[str, ...]
    head_height_m: Range
    distance: Range
    """A multiple of each layout's own distances."""
    walk_m_s: Range
    drive_m_s: Range
    delay_s: Range
    noise: Range
    exposure_s: Range
    auto_exposure_chance: float
    command_s: Range


DEVELOPMENT = Split(
    name="development",
    ground=Finish(("#c9c0b0", "#b5ab9a", "#cbbb9c", "#a9a59c"), ("paving", "wood")),
    walls=Finish(("#d9b98a", "#e6ddca", "#cf8f62", "#c9a4a0", "#ddd8cb"), ("plaster",)),
    trim=Finish(("#8f6239", "#24506e", "#2f5d46", "#8a3b2c", "#c7a252"), ("patches", "wood")),
    foliage=("#5a8c3e", "#6f9a3f", "#47773f"),
    clothes="casual",
    tops=(
        "#c8402f", "#2f6db5", "#e2b13c", "#3c8f5f", "#e9e4d8", "#7a4a9c", "#dd7a2e", "#44506b",
        "#a9c4de", "#33353a",
    ),
    paintwork=("#2d5fa8", "#e8e8e4", "#b52f2a", "#e0b030"),
    head_height_m=(1.7, 2.8),
    distance=(0.85, 1.15),
    walk_m_s=(0.8, 1.5),
    drive_m_s=(5.0, 9.0),
    delay_s=(0.03, 0.11),
    noise=(1.0, 4.0),
    exposure_s=(0.002, 0.012),
    auto_exposure_chance=0.4,
    command_s=(0.015, 0.04),
)  # fmt: skip

TEST = Split(
    name="test",
    ground=Finish(("#7d8288", "#8a8f7a", "#958a86", "#6f7a80"), ("asphalt", "grass")),
    walls=Finish(("#9a5f4c", "#8793a0", "#7f8f86", "#a39c8e", "#b0b8bf"), ("brick",)),
    trim=Finish(("#5c6f7c", "#7c3f6b", "#a8a060", "#3b929c", "#b7b0a4"), ("stripes", "books")),
    foliage=("#a8842f", "#9a5a2c", "#6b7040"),
    clothes="coat",
    tops=(
        "#6b2f38", "#27364f", "#a88a5a", "#56603c", "#b9bcc0", "#2a7d80", "#c9708a", "#4a3b32",
        "#c7d13a", "#70747a",
    ),
    paintwork=("#2f7a62", "#9aa3ad", "#34383f", "#6a3d7a"),
    head_height_m=(2.4, 3.8),
    distance=(1.0, 1.35),
    walk_m_s=(1.0, 1.8),
    drive_m_s=(7.0, 12.0),
    delay_s=(0.06, 0.16),
    noise=(2.0, 6.0),
    exposure_s=(0.006, 0.02),
    auto_exposure_chance=0.7,
    command_s=(0.025, 0.055),
)  # fmt: skip
