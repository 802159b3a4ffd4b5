"""Pictures of an actor's parts, each drawn by PyBullet through a small off-axis frustum.

An impostor is the picture of one rigid part on a plane that moves with it. Warped, it follows
the part to a fraction of a pixel, so it is drawn again only when the part has turned or neared
enough to look different. A flat panel lies in its own impostor and looks the same from every side.
"""

import math
from typing import NamedTuple

import numpy as np

from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.render.bullet_scene import FAR_M, BulletScene, RenderCamera, downsampled
from saccadia.sim.render.cache import PICTURES
from saccadia.sim.render.warping import quad
from saccadia.sim.shapes.mesh import Model, Part, Vector, unit

CLEAR = (0, 0, 0, 255)
"""A pixel of an impostor that hides nothing."""
CLEAR_WORD = np.array(CLEAR, np.uint8).view(np.uint32)

_POP_PX = 1.0
"""How far a point may jump when one impostor replaces another."""
_FINEST_TURN, _COARSER_TURNS = 2 * math.pi / 72, (12, 8, 6, 4, 3, 2)
_LONGEST_SIDE_PX = 640
_MARGIN_PX = 1.5
_GRAZING = 0.12


class Impostor(NamedTuple):
    """One part's picture and its place in the model."""

    rgba: Image
    """Colour weighted by cover, and in alpha how much of the background shows through."""
    relief: Array
    """Each pixel's depth as a share of its plane's; infinite beside the part."""
    quads: Array
    """3 × 4 × 7: its quad is the first, plus the others by the cosine and sine of its turn."""
    gain: float
    is_flat: bool

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return self.rgba.nbytes + self.relief.nbytes


class Viewpoint(NamedTuple):
    """Where a model's middle is seen from, rounded so that nearby views share their impostors."""

    scale: int
    """Pixels a metre, as a power of √2."""
    yaw: int
    elevation: int
    """Both in units of the finest turn."""
    focal_px: float

    @classmethod
    def of(cls, x: float, y: float, z: float, focal_px: float) -> "Viewpoint":
        """Round an eye at (x, y, z) from the model's middle, along the model's own axes."""
        ground = math.hypot(x, y)
        scale = round(2 * math.log2(focal_px / max(math.hypot(ground, z), 0.1)))
        yaw, elevation = math.atan2(y, x) / _FINEST_TURN, math.atan2(z, ground) / _FINEST_TURN
        return cls(scale, round(yaw), round(elevation), focal_px)

    def rounded_for(self, part: Part) -> "Viewpoint":
        """Round further, as far as the part's thinness on the screen allows."""
        pop_px = part.bulge_m * 2 ** (self.scale / 2) * _FINEST_TURN
        step = next((step for step in _COARSER_TURNS if step * pop_px < _POP_PX), 1)
        yaw, elevation = (step * round(angle / step) for angle in (self.yaw, self.elevation))
        return Viewpoint(self.scale, yaw, elevation, self.focal_px)

    def eye(self, model: Model) -> Vector:
        """Return the eye in the model's frame."""
        yaw, elevation = _FINEST_TURN * self.yaw, _FINEST_TURN * self.elevation
        distance = self.focal_px / 2 ** (self.scale / 2)
        ground, up = distance * math.cos(elevation), distance * math.sin(elevation)
        return ground * math.cos(yaw), ground * math.sin(yaw), up + model.size[2] / 2


def bodies_of(scene: BulletScene, model: Model, part: Part, copy: int = 0) -> list[int]:
    """Return the bodies of one copy of an actor's part."""
    key = model.key, model.parts.index(part), copy
    return scene.bodies(key, lambda: part.meshes, _even_light)


def impostors_of(scene: BulletScene, model: Model, viewpoint: Viewpoint) -> list[Impostor]:
    """Return the impostors that show a model, the furthest first."""
    eye = viewpoint.eye(model)
    impostors = []
    for part in sorted(model.parts, key=lambda part: -math.dist(part.centre, eye)):
        name = model.key, model.parts.index(part)
        if not part.is_flat:
            own = viewpoint.rounded_for(part)
            impostors.append(PICTURES.get((name, own), _solid_card, scene, model, part, own))
        elif scales := _panel_scales(part, eye, viewpoint.scale):
            impostors.append(PICTURES.get((name, scales), _flat_card, scene, model, part, scales))
    return impostors


def _panel_scales(part: Part, eye: Vector, scale: int) -> tuple[int, ...]:
    """Return a panel's scale across and down, or nothing if it faces well away from `eye`.

    A panel seen at a slant needs fewer pixels that way, or warping it would alias.
    """
    right, down, facing = (unit(part.centre - eye) @ _panel_axes(part)).tolist()
    if facing < -_FINEST_TURN * 0.7:
        return ()
    shares = [max(1 - slant**2, _GRAZING**2) for slant in (right, down)]
    skew = max(facing, _GRAZING) / math.sqrt(math.prod(shares))
    return tuple(scale + round(math.log2(share * min(skew, 1))) for share in shares)


def _panel_axes(part: Part) -> Array:
    return _axes(*(-part.meshes[0].normals[0, 0]).tolist())


def _flat_card(scene: BulletScene, model: Model, part: Part, scales: tuple[int, ...]) -> Impostor:
    axes = _panel_axes(part)
    return _draw(scene, model, part, part.centre - 10 * axes[:, 2], axes, scales)


def _axes(x: float, y: float, z: float) -> Array:
    """Return right, down and the unit vector (x, y, z) as columns, with right level."""
    level = math.hypot(x, y)
    sin, cos = (y / level, x / level) if level > 1e-6 else (0.0, 1.0)
    return np.array([[sin, z * cos, x], [-cos, z * sin, y], [0, -level, z]])


def _solid_card(scene: BulletScene, model: Model, part: Part, viewpoint: Viewpoint) -> Impostor:
    eye = np.array(viewpoint.eye(model))
    x, y, z = (part.centre - eye + 1e-6).tolist()
    if part.gain and abs(z) < 2 * math.hypot(x, y):
        # An upright plane holds a limb's axis, and so foreshortens as the limb does.
        z = 0.0
    length = math.hypot(x, y, z)
    axes = _axes(x / length, y / length, z / length)
    return _draw(scene, model, part, eye, axes, (viewpoint.scale, viewpoint.scale))


def _draw(
    scene: BulletScene, model: Model, part: Part, eye: Array, axes: Array, scales: tuple[int, ...]
) -> Impostor:
    """Draw a part as `eye` sees it, onto the plane through its centre that `axes` span."""
    distance = float((part.centre - eye) @ axes[:, 2])
    x, y, depths = ((part.points - eye) @ axes).T
    spots = np.array([x, y]) * (distance / np.maximum(depths, 0.2 * distance))
    low, extent = spots.min(axis=1), np.maximum(np.ptp(spots, axis=1), 1e-6)
    density = np.minimum(2 ** (np.array(scales) / 2), _LONGEST_SIDE_PX / extent)
    width, height = np.ceil(extent * density + 2 * _MARGIN_PX + 1).astype(int).tolist()
    (fx, fy), (cx, cy) = (density * distance).tolist(), (_MARGIN_PX - low * density).tolist()
    lens = RenderCamera(eye, axes, (fx, fy), (cx, cy), (width, height), 0.1 * distance)
    samples = 3 if width * height < 300 else 2 if width * height < 40_000 else 1

    bodies = bodies_of(scene, model, part)
    scene.place(bodies)
    rgba, depth = scene.shoot(bodies, lens.finer(samples))
    is_beside = depth > FAR_M / 2
    rgba[..., 3] = 0
    np.putmask(rgba.view(np.uint32), is_beside, CLEAR_WORD)
    middles = slice(samples // 2, None, samples), slice(samples // 2, None, samples)
    relief = np.where(is_beside[middles], np.inf, depth[middles] / distance)

    to_point = axes @ np.array([[1 / fx, 0, -cx / fx], [0, 1 / fy, -cy / fy], [0, 0, 1]]) * distance
    to_point[:, 2] += eye
    at_rest = quad(np.vstack([to_point, (0, 0, 1)]), width, height)
    return Impostor(
        downsampled(rgba, samples), relief, part.hinge @ at_rest, part.gain, part.is_flat
    )


def _even_light(normals: Array) -> Array:
    """Light that turns with the actor, so that its impostors stay true as it turns."""
    light: Array = 0.84 + 0.16 * normals[..., 2] + 0.1 * normals[..., 0] ** 2
    return np.minimum(light, 1)
