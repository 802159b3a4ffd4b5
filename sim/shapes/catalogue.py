"""The shapes that a scenario may name, and how each is built."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

import cv2
import numpy as np
from pydantic import Field, field_validator, model_validator

from saccadia.hal.cameras.pictures import check_file, read_rgb
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.settings import Settings
from saccadia.sim.shapes import indoors, mesh, outdoors, people, vehicles
from saccadia.sim.shapes.imported import read_mesh
from saccadia.sim.shapes.materials import Texture, lettering, paint, rgb
from saccadia.sim.shapes.mesh import Material, Mesh, Model, Part, Vector

Length = Annotated[float, Field(ge=0.001, le=1000)]

_BUILT_TO_SIZE: dict[str, Vector] = {
    "box": (1, 1, 1),
    "ball": (1, 1, 1),
    "cylinder": (1, 1, 1),
    "room": (8, 8, 3),
    "table": (0.8, 1.4, 0.75),
    "shelves": (0.35, 1.2, 1.9),
    "building": (10, 8, 12),
}
_INDIVIDUALS = ("person", "building", "tree", "bush")
"""Shapes whose variants differ in more than colour."""
_FIXTURES = {"shelter": outdoors.shelter, "bench": outdoors.bench, "lamp": outdoors.lamp}
_FURNITURE = {"room": indoors.room, "table": indoors.table, "shelves": indoors.shelves}
_SOLIDS: dict[str, Callable[[Vector, Material], Mesh]] = {
    "box": mesh.box,
    "ball": mesh.ball,
    "cylinder": mesh.cylinder,
}
_COLOURS = (
    "#9fb7c9", "#3b6fb0", "#d9b243", "#4a9160", "#e3ded2", "#80579c", "#d67f3a", "#3b929c",
    "#8a6f55", "#6d7480", "#c77f95", "#3c4048",
)  # fmt: skip
_MAX_PICTURE_SIDE = 1024


class Asset(Settings):
    """What something looks like."""

    shape: Literal[
        "box", "ball", "cylinder", "mesh", "person", "car", "bus", "building", "shelter", "bench",
        "lamp", "tree", "bush", "room", "table", "shelves",
    ] = "box"  # fmt: skip
    size_m: tuple[Length, Length, Length] | None = None
    """Length, width and height; by default the shape's own."""
    colour: str | None = None
    """A CSS colour; by default each copy has its own."""
    texture: Texture = "plain"
    text: str = Field(default="", max_length=80)
    """Lettering on each face of a box."""
    picture: Path | None = None
    """A picture to stretch over each face."""
    file: Path | None = None
    """The mesh of the shape "mesh"."""
    up: Literal["y", "z"] | None = None
    """The axis of `file` that points up; by default y in glTF, as its standard says, and else z."""
    variant: int | None = Field(default=None, ge=0)
    """Fixes all that is otherwise drawn by lot, so that things with the same number look alike."""
    clothes: people.Clothes = "casual"
    """What a person wears."""
    seated: bool = False
    """Whether a person sits, at the height of a chair."""

    @field_validator("colour")
    @classmethod
    def _known_colour(cls, colour: str | None) -> str | None:
        if colour is not None:
            rgb(colour)
        return colour

    @model_validator(mode="after")
    def _suits_its_shape(self) -> Self:
        if (self.shape == "mesh") != (self.file is not None):
            raise ValueError('shape = "mesh" and file = "..." go together')
        if self.shape in (*_INDIVIDUALS, *_FIXTURES, "car", "bus") and self.has_surface:
            raise ValueError(f"a {self.shape} has its own surface: no texture, picture or text")
        if self.colour and self.shape in _FIXTURES:
            raise ValueError(f"a {self.shape} has its own colours")
        if self.shape != "person" and (self.seated or self.clothes != "casual"):
            raise ValueError(f"clothes and seated are for a person, not a {self.shape}")
        return self

    @property
    def has_surface(self) -> bool:
        """Whether it names a covering other than plain colour."""
        return bool(self.picture or self.text or self.texture != "plain")

    @property
    def fingerprint(self) -> str:
        """Text that differs between things that look different, even by an edit to a file."""
        looks = self.model_dump_json(include=set(Asset.model_fields))
        return looks + file_stamp(self.file) + file_stamp(self.picture)

    def model(self, variant: int) -> Model:
        """Build one of this thing's variants, unless it names its own."""
        variant = variant if self.variant is None else self.variant
        looks = Asset.model_construct(**{name: getattr(self, name) for name in Asset.model_fields})
        is_uniform = self.colour or self.file or self.picture or self.shape in (*_FIXTURES, "bus")
        varies = self.shape in _INDIVIDUALS or not is_uniform
        return _model(looks, variant if varies else 0, self.fingerprint)


def file_stamp(path: Path | None) -> str:
    """Return text that changes whenever the file does."""
    if path is None:
        return ""
    check_file(path)
    return f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}"


@lru_cache(maxsize=256)
def _model(thing: Asset, variant: int, fingerprint: str) -> Model:
    rng = np.random.default_rng(variant)
    match thing.shape:
        case "person":
            parts = people.person(rng, variant, thing.colour, thing.clothes, thing.seated)
        case "car":
            parts = vehicles.car(variant, thing.colour)
        case "bus":
            parts = vehicles.bus(thing.colour)
        case "tree" | "bush":
            parts = outdoors.plant(rng, thing.colour, 2.4 if thing.shape == "tree" else 0.0)
        case _:
            parts = [Part(_rigid(thing, variant))]
    stretch = np.ones(3)
    if thing.size_m and thing.shape not in _BUILT_TO_SIZE:
        stretch = thing.size_m / np.maximum(Model("", parts).size, 1e-6)
    return Model(f"{fingerprint} {variant}", [_stretched(part, stretch) for part in parts])


def _rigid(thing: Asset, variant: int) -> list[Mesh]:
    if thing.file:
        surface = _surface(thing, variant) if thing.colour or thing.has_surface else None
        return read_mesh(thing.file, surface, thing.up)
    if thing.shape in _FIXTURES:
        return _FIXTURES[thing.shape]()
    size = thing.size_m or _BUILT_TO_SIZE[thing.shape]
    if thing.shape == "building":
        return outdoors.building(size, variant, thing.colour)
    if thing.shape in _FURNITURE:
        return _FURNITURE[thing.shape](size, _surface(thing, variant))
    return [_SOLIDS[thing.shape](size, _surface(thing, variant))]


def _surface(thing: Asset, variant: int) -> Material:
    colour = thing.colour or _COLOURS[variant % len(_COLOURS)]
    if thing.picture:
        picture = read_rgb(thing.picture)
        size = np.minimum(picture.shape[1::-1], _MAX_PICTURE_SIDE).tolist()
        return Material(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    if thing.text:
        length, width, height = thing.size_m or (1, 1, 1)
        return lettering(thing.text, colour, max(length, width) / height)
    return paint(colour, thing.texture)


def _stretched(part: Part, stretch: Array) -> Part:
    meshes = [piece.scaled(stretch) for piece in mesh.joined(part.meshes)]
    x, y, z = (stretch * part.pivot).tolist()
    return replace(part, meshes=meshes, pivot=(x, y, z))
