"""Pictures of an actor's parts, each drawn by PyBullet through a small off-axis frustum.

A card is the picture of one rigid part on a plane that moves with it. Warping it follows the part
smoothly to a fraction of a pixel, so it is drawn again only when the part has turned or neared
enough to look different. A flat panel lies in its own card and looks the same from every side.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.hal.arrays import Array, Image
from saccadia.sim.render.cache import PICTURES
from saccadia.sim.render.studio import FAR_M, Lens, Studio, shrunk
from saccadia.sim.render.warping import sheet
from saccadia.sim.shapes.mesh import Model, Part, unit

_POP_PX = 0.7
"""How far a point may jump when one card replaces another."""
_FINEST_TURN, _COARSEST_TURN = 0.08, 0.3
_LONGEST_SIDE_PX = 640
_MARGIN_PX = 1.5
_GRAZING = 0.12


class Card(NamedTuple):
    """One part's picture and its place in the model."""

    rgba: Image
    """Colour weighted by cover, and in alpha how much of the background shows through."""
    relief: Array
    """Each pixel's depth as a share of its plane's; infinite beside the part."""
    sheets: Array
    """3 × 4 × 7: the part's sheet is the first, plus the others by the cosine and sine of its turn."""
    gain: float
    centre: Array
    thickness_m: float

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return self.rgba.nbytes + self.relief.nbytes


class Viewpoint(NamedTuple):
    """Where a model is seen from, rounded so that nearby views share their cards."""

    scale: int
    """Pixels a metre, as a power of √2."""
    cell_m: float
    cell: tuple[int, int, int]

    @classmethod
    def of(cls, model: Model, x: float, y: float, z: float, focal_px: float) -> "Viewpoint":
        """Round an eye at (x, y, z) in the model's frame."""
        distance = max(math.hypot(x, y, z - model.size[2] / 2), 0.1)
        scale = round(2 * math.log2(focal_px / distance))
        px_per_m = 2 ** (scale / 2)
        turn = min(max(_POP_PX / (model.bulge_m * px_per_m + 1e-9), _FINEST_TURN), _COARSEST_TURN)
        cell = (turn if model.bulge_m else _FINEST_TURN) * focal_px / px_per_m
        # Heights are rounded more finely: level ground keeps them fixed, so that costs nothing.
        return cls(scale, cell, (round(x / cell), round(y / cell), round(4 * z / cell)))


def bodies_of(studio: Studio, model: Model, part: Part, copy: int = 0) -> list[int]:
    """Return the bodies of one copy of an actor's part."""
    key = model.key, model.parts.index(part), copy
    return studio.bodies(key, lambda: part.meshes, _even_light)


def cards_of(studio: Studio, model: Model, viewpoint: Viewpoint) -> list[Card]:
    """Return the cards that show a model, the furthest first."""
    eye = viewpoint.cell_m * np.array(viewpoint.cell) * (1, 1, 0.25)
    cards = []
    for index, part in enumerate(model.parts):
        if not part.is_flat:
            key: tuple[object, ...] = model.key, index, viewpoint
            cards.append(PICTURES.get(key, _solid_card, studio, model, part, eye, viewpoint.scale))
            continue
        axes, sight = _own_axes(part), unit(part.centre - eye)
        right, down, facing = (sight @ axes).tolist()
        if facing > -_GRAZING:
            # A panel seen at a slant needs fewer pixels that way, or warping it would alias.
            across, up = (
                viewpoint.scale + round(math.log2(max(1 - slant**2, _GRAZING**2)))
                for slant in (right, down)
            )
            front = part.centre - 10 * axes[:, 2]
            key = model.key, index, across, up
            cards.append(PICTURES.get(key, _draw, studio, model, part, front, axes, (across, up)))
    return sorted(cards, key=lambda card: -math.dist(card.centre, eye))


def _own_axes(part: Part) -> Array:
    return _axes(tuple((-part.meshes[0].normals[0, 0]).tolist()))


def _axes(forward: tuple[float, ...]) -> Array:
    """Return right, down and `forward` as columns, with right level."""
    x, y, z = forward
    level = math.hypot(x, y)
    sin, cos = (y / level, x / level) if level > 1e-6 else (0.0, 1.0)
    return np.array([[sin, z * cos, x], [-cos, z * sin, y], [0, -level, z]])


def _solid_card(studio: Studio, model: Model, part: Part, eye: Array, scale: int) -> Card:
    sight = part.centre - eye + (1e-6, 0, 0)
    if part.gain and abs(sight[2]) < 2 * math.hypot(*sight[:2]):
        # An upright plane holds a limb's axis, and so foreshortens as the limb does.
        sight[2] = 0
    return _draw(studio, model, part, eye, _axes(tuple(unit(sight).tolist())), (scale, scale))


def _draw(
    studio: Studio, model: Model, part: Part, eye: Array, axes: Array, scales: tuple[int, int]
) -> Card:
    """Draw a part as `eye` sees it, onto the plane through its centre that `axes` span."""
    distance = float((part.centre - eye) @ axes[:, 2])
    x, y, depths = ((part.points - eye) @ axes).T
    spots = np.array([x, y]) * (distance / np.maximum(depths, 0.2 * distance))
    low, extent = spots.min(axis=1), np.maximum(np.ptp(spots, axis=1), 1e-6)
    density = np.minimum(2 ** (np.array(scales) / 2), _LONGEST_SIDE_PX / extent)
    width, height = np.ceil(extent * density + 2 * _MARGIN_PX + 1).astype(int).tolist()
    (fx, fy), (cx, cy) = (density * distance).tolist(), (_MARGIN_PX - low * density).tolist()
    lens = Lens(eye, axes, (fx, fy), (cx, cy), (width, height), 0.1 * distance)
    samples = 4 if width * height < 300 else 2 if width * height < 40_000 else 1

    bodies = bodies_of(studio, model, part)
    studio.place(bodies)
    rgba, depth = studio.shoot(bodies, lens.finer(samples))
    is_beside = depth > FAR_M / 2
    rgba = cv2.bitwise_and(rgba, (255, 255, 255, 0))
    rgba[is_beside] = (0, 0, 0, 255)
    relief = np.where(is_beside, np.inf, depth / distance)[
        samples // 2 :: samples, samples // 2 :: samples
    ]

    to_point = axes @ np.array([[1 / fx, 0, -cx / fx], [0, 1 / fy, -cy / fy], [0, 0, 1]]) * distance
    to_point[:, 2] += eye
    at_rest = sheet(np.vstack([to_point, (0, 0, 1)]), width, height)
    thickness = max(0.0, distance - float(depths.min()))
    return Card(
        shrunk(rgba, samples),
        relief.copy(),
        part.hinge @ at_rest,
        part.gain,
        part.centre,
        thickness,
    )


def _even_light(normals: Array) -> Array:
    """Light that turns with the actor, so that its cards stay true as it turns."""
    light: Array = 0.84 + 0.16 * normals[..., 2] + 0.1 * normals[..., 0] ** 2
    return np.minimum(light, 1)
