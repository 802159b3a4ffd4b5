"""Textured triangles, the solids that they make, and models whose parts swing.

A model stands on z = 0, centred on the z axis, and faces along x. Lengths are metres.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from saccadia.hal.support.arrays import Array, Image

Vector: TypeAlias = tuple[float, float, float]

_BEARINGS = np.array([way for way in product((-1, 0, 1), repeat=3) if any(way)], float)


@dataclass(frozen=True, eq=False)
class Material:
    """A picture to cover a surface with."""

    picture: Image
    repeat_m: float | None = None
    """The side of one repeat of the picture; None to stretch it over each face."""
    glows: bool = False
    """Whether it is as bright in the shade as in the sun."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one paint, each counter-clockwise from the side on which it is seen."""

    corners: Array
    """Triangles × 3 × 3 positions."""
    normals: Array
    """Triangles × 3 × 3 unit vectors."""
    uv: Array
    """Triangles × 3 × 2 places in the picture, from its bottom left, in units of its size."""
    paint: Material

    def moved(self, to: ArrayLike = (0, 0, 0), heading: float = 0.0) -> Self:
        """Return this mesh turned left by `heading` radians, then carried to `to`."""
        turn = turning(heading).T
        corners = self.corners @ turn + np.asarray(to)
        return replace(self, corners=corners, normals=self.normals @ turn)

    def scaled(self, factors: ArrayLike) -> Self:
        """Return this mesh stretched along each axis."""
        factors = np.asarray(factors)
        return replace(self, corners=self.corners * factors, normals=unit(self.normals / factors))

    def mapped(self, left: float, bottom: float, right: float, top: float) -> Self:
        """Return this mesh covered with only one window of its picture."""
        return replace(self, uv=self.uv * (right - left, top - bottom) + (left, bottom))


@dataclass(frozen=True, eq=False)
class Part:
    """A rigid piece of a model."""

    meshes: Sequence[Mesh]
    gain: float = 0.0
    """Radians that it turns about the y axis through `pivot`, for each unit of swing."""
    pivot: Vector = (0.0, 0.0, 0.0)
    is_flat: bool = False
    """Whether it lies in one plane, so that a single picture of it serves from every side."""
    gesture_gain: float = 0.0
    """Its gain while the model gestures in place."""

    @cached_property
    def points(self) -> Array:
        """All its corners, n × 3."""
        return np.concatenate([mesh.corners.reshape(-1, 3) for mesh in self.meshes])

    @cached_property
    def centre(self) -> Array:
        """The middle of its bounding box, or of its corners if it is flat."""
        points = self.points
        middle: Array = points.mean(0) if self.is_flat else (points.min(0) + points.max(0)) / 2
        return middle

    @cached_property
    def bulge_m(self) -> float:
        """How far it typically stands out from an upright plane through its centre."""
        offsets = np.linalg.norm((self.points - self.centre)[:, :2], axis=1)
        return 0.0 if self.is_flat else float(np.percentile(offsets, 80))

    def motion(self, swing: float) -> Array:
        """Return its 4×4 motion within the model at `swing`."""
        turn = self.gain * swing
        motion: Array = (
            self.hinge[0] + math.cos(turn) * self.hinge[1] + math.sin(turn) * self.hinge[2]
        )
        return motion

    @cached_property
    def hinge(self) -> Array:
        """3 × 4 × 4: its motion is the first, plus the others by its turn's cosine and sine."""
        x, _, z = self.pivot
        return np.array(
            [
                [(0, 0, 0, x), (0, 1, 0, 0), (0, 0, 0, z), (0, 0, 0, 1)],
                [(1, 0, 0, -x), (0, 0, 0, 0), (0, 0, 1, -z), (0, 0, 0, 0)],
                [(0, 0, 1, -z), (0, 0, 0, 0), (-1, 0, 0, x), (0, 0, 0, 0)],
            ]
        )


@dataclass(frozen=True, eq=False)
class Model:
    """A thing that can be placed in a world. Models with the same `key` look the same."""

    key: str
    parts: Sequence[Part]

    @cached_property
    def outline(self) -> Array:
        """Its outermost points in 26 directions, which stand in for it in ground truth."""
        points = np.concatenate([part.points for part in self.parts])
        even = points / np.maximum(np.ptp(points, axis=0), 1e-6)
        outline: Array = points[[(even @ bearing).argmax() for bearing in _BEARINGS]]
        return outline

    @cached_property
    def size(self) -> Vector:
        """Its length, width and height."""
        length, width, height = np.ptp(self.outline, axis=0).tolist()
        return length, width, height

    @cached_property
    def at_rest(self) -> "Model":
        """The same without joints, which takes fewer impostors to draw."""
        if not any(part.gain for part in self.parts):
            return self
        meshes = joined(mesh for part in self.parts for mesh in part.meshes)
        return Model(f"{self.key} at rest", [Part(meshes)])

    @cached_property
    def gesturing(self) -> "Model":
        """The same with joints that swing to gesture, not to walk."""
        parts = [replace(part, gain=part.gesture_gain) for part in self.parts]
        return Model(f"{self.key} gesturing", parts)


def unit(vectors: Array) -> Array:
    """Scale (..., 3) vectors to length one."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def turning(heading: float) -> Array:
    """Return the 3×3 rotation to the left about the vertical."""
    cos, sin = math.cos(heading), math.sin(heading)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def facets(corners: Array, uv: Array, paint: Material) -> Mesh:
    """Build a mesh whose triangles are each evenly lit."""
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return Mesh(corners, np.repeat(normals[:, None], 3, axis=1), uv, paint)


def panels(quads: ArrayLike, paint: Material) -> Mesh:
    """Build quadrilaterals, each given from its bottom left corner, counter-clockwise."""
    corners = np.asarray(quads, float).reshape(-1, 4, 3)
    uv = np.tile([(0.0, 0.0), (1, 0), (1, 1), (0, 1)], (len(corners), 1, 1))
    if paint.repeat_m:
        sides = np.linalg.norm(corners[:, [1, 3]] - corners[:, :1], axis=-1)
        uv *= sides[:, None] / paint.repeat_m
    halves = [0, 1, 2, 0, 2, 3]
    return facets(corners[:, halves].reshape(-1, 3, 3), uv[:, halves].reshape(-1, 3, 2), paint)


def box(size: Vector, paint: Material, at: Vector = (0, 0, 0)) -> Mesh:
    """Build a box whose base is centred on `at`."""
    corners = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1)))) * size + at
    faces = [(4, 6, 7, 5), (6, 2, 3, 7), (2, 0, 1, 3), (0, 4, 5, 1), (1, 5, 7, 3), (2, 6, 4, 0)]
    return panels(corners[np.array(faces)], paint)


def lathe(profile: ArrayLike, paint: Material, sides: int = 10) -> Mesh:
    """Spin a profile of (radius, height), from the bottom up, about the z axis.

    The picture wraps once round it, with its middle facing x, and spans the profile's height.
    """
    radii, heights = np.asarray(profile, float).T[..., None]
    around = np.linspace(0, 1, sides + 1)
    cos, sin = -np.cos(2 * np.pi * around), -np.sin(2 * np.pi * around)
    rise, widening = np.gradient(heights, axis=0), np.gradient(radii, axis=0)
    up = (heights - heights.min()) / np.ptp(heights)
    fields = radii * cos, radii * sin, heights, rise * cos, rise * sin, -widening, around, up
    grid = np.stack(np.broadcast_arrays(*fields), axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 8)
    return Mesh(triangles[..., :3], unit(triangles[..., 3:6]), triangles[..., 6:], paint)


def ball(size: Vector, paint: Material, at: Vector = (0, 0, 0), sides: int = 16) -> Mesh:
    """Build an ellipsoid whose lowest point is `at`."""
    return replace(_sphere(sides), paint=paint).scaled(size).moved(at)


@cache
def _sphere(sides: int) -> Mesh:
    angles = np.linspace(0, np.pi, sides // 2 + 1)
    profile = np.column_stack([np.sin(angles), 1 - np.cos(angles)]) / 2
    return lathe(profile, Material(np.zeros((1, 1, 3), np.uint8)), sides)


def cylinder(size: Vector, paint: Material, at: Vector = (0, 0, 0), sides: int = 12) -> Mesh:
    """Build an upright cylinder whose base is centred on `at`."""
    profile = [(0, 0), (0.5, 0), (0.5, 0.01), (0.5, 0.99), (0.5, 1), (0, 1)]
    return lathe(profile, paint, sides).scaled(size).moved(at)


def joined(meshes: Iterable[Mesh]) -> list[Mesh]:
    """Join the meshes that share a paint, since PyBullet charges for each body."""
    groups: dict[Material, list[tuple[Array, Array, Array]]] = {}
    for mesh in meshes:
        groups.setdefault(mesh.paint, []).append((mesh.corners, mesh.normals, mesh.uv))
    whole = []
    for paint, group in groups.items():
        corners, normals, uv = map(np.concatenate, zip(*group, strict=True))
        whole.append(Mesh(corners, normals, uv, paint))
    return whole
