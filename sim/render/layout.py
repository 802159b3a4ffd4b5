"""Which impostors show the actors at an instant, and where those lie before the camera."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saccadia.hal.geometry import Pinhole
from saccadia.hal.support.arrays import Array
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.render.impostors import Impostor, Viewpoint, impostors_of
from saccadia.sim.render.tiles import detail_px, range_code
from saccadia.sim.shapes.mesh import Model
from saccadia.sim.world.actors import ActorPose

_LEAST_JOINTED_PX = 8
"""In a figure less tall than this, a limb is a fraction of a pixel wide and swings by one."""


class Layout(NamedTuple):
    """The impostors in view, the furthest first."""

    impostors: list[Impostor]
    quads: Array
    """n × 3 × 7, in the camera's pixels."""
    codes: list[int]
    """The range code of the near side of each impostor's actor."""
    members: list[int]
    """The actor that each impostor belongs to. One actor's impostors are together."""


class LayoutBuilder:
    """Lays out actors for a camera at `eye`."""

    def __init__(self, scene: BulletScene, camera: Pinhole, eye: Array) -> None:
        self._scene, self._camera, self._eye = scene, camera, eye.tolist()
        self._looks: dict[int, tuple[Model, Viewpoint, list[Impostor], Array]] = {}

    def lay_out(self, axes: Array, actor_poses: Sequence[ActorPose]) -> Layout | None:
        """Place the impostors for a camera with `axes`; None if nobody is in view."""
        focal, (eye_x, eye_y, eye_z) = detail_px(self._camera), self._eye
        impostors: list[Impostor] = []
        motions: list[float] = []
        turns: list[float] = []
        members: list[int] = []
        quads, counts, fronts = [], [], []
        for distance, (member, model, x, y, z, heading, swing) in self._in_view(axes, actor_poses):
            x, y, z = x - eye_x, y - eye_y, z - eye_z
            cos, sin, (length, width, height) = math.cos(heading), math.sin(heading), model.size
            ahead, left, up = -cos * x - sin * y, sin * x - cos * y, -z - height / 2
            viewpoint = Viewpoint.of(ahead, left, up, focal)
            if not swing or height * focal < _LEAST_JOINTED_PX * distance:
                model = model.at_rest
            own, own_sheets = self._look(member, model, viewpoint)
            impostors += own
            members += [member] * len(own)
            quads.append(own_sheets)
            counts.append(len(own))
            motions += cos, -sin, 0, x, sin, cos, 0, y, 0, 0, 1, z
            for impostor in own:
                turns += 1.0, math.cos(impostor.gain * swing), math.sin(impostor.gain * swing)
            bulk = length * abs(ahead) + width * abs(left) + height * abs(up)
            fronts.append(distance - bulk / 2 / distance)
        if not impostors:
            return None
        swung = (np.array(turns).reshape(-1, 1, 3) @ np.concatenate(quads)).reshape(-1, 4, 7)
        to_pixels = self._camera.matrix @ axes.T @ np.array(motions).reshape(-1, 3, 4)
        codes = range_code(np.array(fronts)).repeat(counts).tolist()
        return Layout(impostors, to_pixels.repeat(counts, axis=0) @ swung, codes, members)

    def _in_view(
        self, axes: Array, actor_poses: Sequence[ActorPose]
    ) -> list[tuple[float, ActorPose]]:
        """Return the actors that may reach into the view, with their distances, furthest first."""
        camera, (eye_x, eye_y, eye_z) = self._camera, self._eye
        (right_x, down_x, ahead_x), (right_y, down_y, ahead_y), (_, down_z, ahead_z) = axes.tolist()
        wide, high = camera.width / 2 / camera.focal_px, camera.height / 2 / camera.focal_px
        wide_slant, high_slant = math.hypot(1, wide), math.hypot(1, high)
        found = []
        for figure in actor_poses:
            size = figure.model.size
            x, y, z = figure.x - eye_x, figure.y - eye_y, figure.z - eye_z + size[2] / 2
            ahead, radius = ahead_x * x + ahead_y * y + ahead_z * z, 0.55 * math.hypot(*size)
            if (
                abs(right_x * x + right_y * y) < wide * ahead + wide_slant * radius
                and abs(down_x * x + down_y * y + down_z * z) < high * ahead + high_slant * radius
            ):
                found.append((math.hypot(x, y, z, 1e-3), figure))
        return sorted(found, reverse=True)

    def _look(
        self, member: int, model: Model, viewpoint: Viewpoint
    ) -> tuple[list[Impostor], Array]:
        """Return an actor's impostors and their stacked quads, which seldom change."""
        look = self._looks.get(member)
        if look is None or look[0] is not model or look[1] != viewpoint:
            impostors = impostors_of(self._scene, model, viewpoint)
            quads = np.array([impostor.quads for impostor in impostors]).reshape(-1, 3, 28)
            self._looks[member] = look = model, viewpoint, impostors, quads
        return look[2:]
