"""A world's fixed scenery: its meshes, the light on them, and what they hide."""

import math
from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from saccadia.hal.cameras.pictures import read_rgb
from saccadia.hal.geometry import Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError, unknown
from saccadia.sim.render.bullet_scene import BulletScene, centred_camera
from saccadia.sim.render.cache import PICTURES
from saccadia.sim.shapes.materials import sky
from saccadia.sim.shapes.mesh import Material, Mesh, joined, lathe, unit
from saccadia.sim.world.world import Prop, World

MAX_SCENERY_TRIANGLES = 400_000
DEPTH_RANGE_M = 200.0
"""Depth beyond this, the backdrop's included, is reported as missing."""

_SUN = unit(np.array([-0.55, -0.35, 0.75]))
_PANORAMA_PX = 4096
_VARIANTS = 42
_SKY_M = 2000.0
_LEAST_DICE_M = 2.5
_CUBE_PX = 384
_CUBE = np.array(
    [
        rotation_camera_to_base(Pose.from_degrees(*face))
        for face in ((0, 0), (90, 0), (0, 90), (180, 0), (-90, 0), (0, -90))
    ]
)


class Scenery:
    """The part of a world that is the same at every time and for every seed."""

    def __init__(self, world: World, scene: BulletScene) -> None:
        self.world, self.scene = world, scene
        self.key = world.scenery_key
        self.eye = np.array(world.head_at)
        self._tops: dict[str, Array] = {}

    def bodies(self) -> list[int]:
        """Return its bodies in the scene, the backdrop last since it is mostly hidden."""
        return self.scene.bodies(("scenery", self.key), self._meshes, _sunlight)

    def tops(self, name: str) -> Array:
        """Return the level, upward triangles of the props called `name`, n × 3 × 3."""
        if name not in self._tops:
            names = [prop.name or prop.shape for prop in self.world.scenery]
            if name not in names:
                raise unknown("scenery", name, set(names))
            meshes = [
                mesh
                for index, prop in enumerate(self.world.scenery)
                if names[index] == name
                for mesh in _placed(prop, index)
            ]
            level = [mesh.corners[mesh.normals[..., 2].min(axis=1) > 0.99] for mesh in meshes]
            self._tops[name] = np.concatenate(level)
        return self._tops[name]

    def in_sight(self, points: Array) -> Array:
        """Tell which of (..., 3) points no scenery hides from the head."""
        offsets = points - self.eye
        axis = np.abs(offsets).argmax(axis=-1)
        faces = axis + 3 * (np.take_along_axis(offsets, axis[..., None], -1)[..., 0] < 0)
        x, y, depth = np.einsum("...i,...ij->j...", offsets, _CUBE[faces])
        across = (np.array([x, y]) / np.maximum(depth, 1e-9) + 1) * (_CUBE_PX / 2)
        column, row = across.astype(int).clip(0, _CUBE_PX - 1)
        in_sight: Array = depth < self._depth_cube[faces, row, column]
        return in_sight

    @cached_property
    def _depth_cube(self) -> Array:
        """Depth all round. Ground truth uses it, so that truth is the same for every camera."""

        def draw() -> Array:
            lenses = (
                centred_camera(self.eye, axes, _CUBE_PX / 2, _CUBE_PX, _CUBE_PX) for axes in _CUBE
            )
            return np.array([self.scene.shoot(self.bodies(), lens).depth for lens in lenses])

        return PICTURES.get(("depth cube", self.key, self.world.head_at), draw)

    def _meshes(self) -> list[Mesh]:
        placed, triangles = [], 0
        for index, prop in enumerate(self.world.scenery):
            for mesh in _placed(prop, index):
                if (triangles := triangles + len(mesh.corners)) > MAX_SCENERY_TRIANGLES:
                    raise InputError(
                        f"the scenery is past the limit of {MAX_SCENERY_TRIANGLES:,} triangles"
                    )
                placed.append(mesh)
        meshes = joined(placed)
        return [
            *(_diced(mesh, self.eye) for mesh in meshes),
            _dome(self._backdrop()).moved(self.eye),
        ]

    def _backdrop(self) -> Image:
        if self.world.panorama is None:
            return sky()
        picture = read_rgb(self.world.panorama)
        height, width = picture.shape[:2]
        if width < 1.9 * height:
            raise InputError(
                f"{self.world.panorama}: a panorama spans 360°, so it is at least twice as wide as"
                f" high, not {width}×{height}"
            )
        # TinyRenderer does not interpolate between texels, so a small panorama is enlarged too.
        method = cv2.INTER_AREA if width > _PANORAMA_PX else cv2.INTER_CUBIC
        band = min(_PANORAMA_PX // 2, math.ceil(_PANORAMA_PX * height / width))
        picture = cv2.resize(picture, (_PANORAMA_PX, band), interpolation=method)
        poles = (_PANORAMA_PX // 2 - band) // 2
        return cv2.copyMakeBorder(picture, poles, poles, 0, 0, cv2.BORDER_REPLICATE)


def _placed(prop: Prop, first_variant: int) -> Iterator[Mesh]:
    for copy in range(prop.count):
        at = np.add(prop.at, copy * np.array(prop.step))
        for part in prop.model((first_variant + copy) % _VARIANTS).parts:
            yield from (mesh.moved(at, math.radians(prop.heading_deg)) for mesh in part.meshes)


def _diced(mesh: Mesh, eye: Array) -> Mesh:
    """Halve triangles until each is small beside its distance from `eye`.

    TinyRenderer visits every pixel of the picture for a triangle that reaches behind the camera.
    """
    done, rest = [], np.dstack([mesh.corners, mesh.normals, mesh.uv])
    while len(rest):
        corners = rest[..., :3]
        edges = np.linalg.norm(corners - np.roll(corners, -1, axis=1), axis=-1)
        distances = np.linalg.norm(corners.mean(axis=1) - eye, axis=-1)
        is_large = edges.max(axis=1) > np.maximum(_LEAST_DICE_M, distances)
        done.append(rest[~is_large])
        from_longest = (edges[is_large].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(rest[is_large], from_longest[..., None], 1).swapaxes(0, 1)
        rest = np.concatenate([np.stack([a, (a + b) / 2, c], 1), np.stack([(a + b) / 2, b, c], 1)])
    corners, normals, uv = np.split(np.concatenate(done), [3, 6], axis=-1)
    return Mesh(corners, normals, uv, mesh.paint)


def _dome(panorama: Image) -> Mesh:
    tilts = np.linspace(-np.pi / 2, np.pi / 2, 25)
    ball = lathe(
        np.column_stack([np.cos(tilts), np.sin(tilts)]), Material(panorama, glows=True), 48
    )
    corners, uv = ball.corners[:, ::-1], ball.uv[:, ::-1]
    latitude = np.arcsin(corners[..., 2].clip(-1, 1)) / np.pi + 0.5
    inside = np.stack([1 - uv[..., 0], latitude], axis=-1).clip(1e-5, 1 - 1e-5)
    return Mesh(_SKY_M * corners, -corners, inside, ball.paint)


def _sunlight(normals: Array) -> Array:
    sun = normals @ _SUN
    light: Array = np.minimum(1, 0.78 + 0.04 * normals[..., 2] + 0.07 * sun + 0.2 * sun.clip(0))
    return light
