"""Cars and buses, made of flat painted panels so that each is drawn once for all angles."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.shapes.materials import mottle, paint, rgb, to_picture, write
from saccadia.sim.shapes.mesh import Material, Mesh, Part, facets, panels

_CAR_COLOURS = ("#2d5fa8", "#e8e8e4", "#b52f2a", "#e0b030", "#2f7a62", "#9aa3ad", "#34383f")
_GLASS, _TYRE, _LAMP, _TAIL = "#2b3d4d", "#1b1b1e", "#fff6d6", "#e0382c"
_OVERLAP_M = 0.02
"""Panels reach this far past their joints, so that no background shows through the seams."""


class _Canvas:
    """A painted panel, addressed in metres from its bottom centre."""

    def __init__(self, width: float, height: float, colour: str, px_per_m: float) -> None:
        self._origin, self._scale = np.array([-width / 2, height]), (px_per_m, -px_per_m)
        size = round(width * px_per_m), round(height * px_per_m)
        sheen = np.linspace(1.1, 0.86, size[1])[:, None]
        grime = cv2.resize(mottle(np.random.default_rng(0), 14, 5), size)
        self.picture: Image = to_picture((sheen + 0.025 * grime)[..., None] * rgb(colour))

    def polygon(self, points: Sequence[tuple[float, float]] | Array, colour: str) -> None:
        pixels = np.rint((np.array(points) - self._origin) * self._scale).astype(np.int32)
        cv2.fillPoly(self.picture, [pixels], rgb(colour).tolist(), cv2.LINE_AA)

    def patch(self, left: float, bottom: float, right: float, top: float, colour: str) -> None:
        self.polygon([(left, bottom), (right, bottom), (right, top), (left, top)], colour)

    def window(self, left: float, bottom: float, right: float, top: float) -> None:
        self.patch(left, bottom, right, top, _GLASS)
        glint = [(left, top), (left, (bottom + 2 * top) / 3), (right, (bottom + 6 * top) / 7)]
        self.polygon([*glint, (right, top)], "#55738c")

    def wheel(self, x: float, radius: float) -> None:
        for share, colour in ((1.16, _TYRE), (0.58, "#b9bdc2"), (0.2, "#55585e")):
            self.polygon(_disc(x, radius, share * radius), colour)

    def lamps(self, half_width: float, height: float, colour: str) -> None:
        for side in (-half_width, half_width):
            self.patch(0.6 * side, height, 0.92 * side, height + 0.16, colour)
        self.patch(-0.26, height - 0.2, 0.26, height - 0.08, "#f0f0ea")


def car(variant: int, colour: str | None) -> list[Part]:
    """Build a hatchback, 4.2 m long."""
    colour = colour or _CAR_COLOURS[variant % len(_CAR_COLOURS)]
    side = _Canvas(4.2, 1.46, colour, 56)
    side.polygon([(1.0, 0.98), (0.36, 1.38), (-1.4, 1.38), (-1.8, 0.98)], _GLASS)
    for pillar in (-0.25, -1.2):
        side.patch(pillar - 0.04, 0.98, pillar + 0.04, 1.4, colour)
    side.patch(-2.1, 0.0, 2.1, 0.3, "#2a2b2f")
    side.patch(1.85, 0.62, 2.1, 0.74, _LAMP)
    side.patch(-2.1, 0.74, -1.92, 0.9, _TAIL)
    front, back = _Canvas(1.76, 0.56, colour, 56), _Canvas(1.76, 0.72, colour, 56)
    front.patch(-0.45, 0.3, 0.45, 0.46, _TYRE)
    front.lamps(0.88, 0.32, _LAMP)
    back.lamps(0.88, 0.46, _TAIL)
    metal, screen = _Canvas(1.76, 1, colour, 24), _Canvas(1.76, 0.9, colour, 40)
    screen.window(-0.8, 0.06, 0.8, 0.84)
    profile = [(2.1, 0.22), (2.1, 0.78), (1.15, 0.96), (0.42, 1.46), (-1.5, 1.46), (-2.1, 0.94)]
    skins = [front, metal, screen, metal, screen, back]
    return _vehicle([*profile, (-2.1, 0.22)], 1.76, side, skins, (1.3, -1.3), 0.33)


def bus(colour: str | None) -> list[Part]:
    """Build a city bus, 10.6 m long."""
    colour = colour or "#c8322b"
    side = _Canvas(10.6, 3.0, colour, 48)
    side.patch(-5.3, 2.62, 5.3, 3.0, "#efeae0")
    side.patch(-5.3, 1.08, 5.3, 1.2, "#efeae0")
    side.patch(-5.3, 0.0, 5.3, 0.42, "#2a2b2f")
    for left in (-5.05, -3.7, -2.35, 0.45, 1.6, 2.75):
        side.window(left, 1.36, left + (1.25 if left < 0 else 1.05), 2.5)
    for left in (-0.95, -0.33, 3.95, 4.55):
        side.window(left, 0.5, left + 0.55, 2.5)
    front, back = _Canvas(2.5, 2.7, colour, 64), _Canvas(2.5, 2.7, colour, 64)
    for end, sill, lamp in ((front, 0.85, _LAMP), (back, 1.4, _TAIL)):
        end.window(-1.14, sill, 1.14, 2.15)
        end.patch(-1.14, 2.22, 1.14, 2.6, _TYRE)
        end.patch(-1.25, 0.0, 1.25, 0.14, "#2a2b2f")
        end.lamps(1.25, 0.42, lamp)
        write(end.picture, "46 CENTRE", (0.1, 0.06, 0.9, 0.15), (255, 190, 60))
    profile = [(5.3, 0.3), (5.3, 3.0), (-5.3, 3.0), (-5.3, 0.3)]
    skins = [front, _Canvas(2.5, 10.6, "#dedad2", 8), back]
    return _vehicle(profile, 2.5, side, skins, (3.1, -2.9), 0.5)


def _vehicle(
    profile: list[tuple[float, float]],
    width: float,
    side: _Canvas,
    skins: list[_Canvas],
    axles: tuple[float, float],
    wheel_radius: float,
) -> list[Part]:
    """Stretch `skins` across a convex side profile of (x, z), from the nose over to the tail."""
    outline, half = np.array(profile), width / 2
    for axle in axles:
        side.wheel(axle, wheel_radius)
    shapes = [outline, *(_disc(axle, wheel_radius, wheel_radius) for axle in axles)]
    fans = np.array([(shape[0], *edge) for shape in shapes for edge in pairwise(shape[1:])])
    uv = fans / (2 * outline[0, 0], outline[:, 1].max()) + (0.5, 0)
    flank = Material(side.picture)
    meshes: list[Mesh] = [
        facets(np.insert(fans, 1, y, axis=-1)[:, ::order], uv[:, ::order].clip(0, 0.999), flank)
        for y, order in ((-half, 1), (half, -1))
    ]
    half += _OVERLAP_M
    for (start, end), skin in zip(pairwise(outline), skins, strict=True):
        reach = _OVERLAP_M * (end - start) / np.linalg.norm(end - start)
        (x0, z0), (x1, z1) = start - reach, end + reach
        quad = np.array([(x0, -half, z0), (x0, half, z0), (x1, half, z1), (x1, -half, z1)])
        upright = quad if z1 >= z0 else np.roll(quad, 2, axis=0)
        meshes.append(panels(upright, Material(skin.picture)))
    x, y = 0.95 * outline[0, 0], half - 0.3
    shadow = [(-x, -y, 0.02), (x, -y, 0.02), (x, y, 0.02), (-x, y, 0.02)]
    meshes.append(panels(shadow, paint("#303237")))
    return [Part([mesh], is_flat=True) for mesh in meshes]


def _disc(x: float, z: float, radius: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    return np.column_stack([x + radius * np.cos(angles), z + radius * np.sin(angles)])
