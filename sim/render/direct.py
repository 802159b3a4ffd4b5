"""The reference renderer: PyBullet draws the whole world for every picture."""

from collections import Counter
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.render.bullet_scene import RenderCamera, centred_camera
from saccadia.sim.render.impostors import bodies_of
from saccadia.sim.shapes.mesh import turning
from saccadia.sim.world.actors import ActorPose
from saccadia.sim.world.scenery import Scenery


class DirectRenderer:
    """Draws what the head's camera sees, parallax included. Poses are in the world's frame."""

    def __init__(self, scenery: Scenery, camera: Pinhole) -> None:
        self._scenery, self._camera = scenery, camera

    def prepare(self, pose: Pose, thoroughly: bool) -> None:
        """Do ahead of time what views around `pose` will need."""
        self._scenery.bodies()

    def draw(
        self, pose: Pose, actor_poses: Sequence[ActorPose], depth: bool
    ) -> tuple[Image, Array | None]:
        """Return the RGB picture and, if asked for, float32 metres along the view."""
        picture, depths = self._shoot(pose, self._arrange(actor_poses), 0.0)
        return picture, depths if depth else None

    def draw_pair(
        self, pose: Pose, actor_poses: Sequence[ActorPose], baseline_m: float
    ) -> tuple[Image, Array, Image]:
        """Return the picture, its depth, and the picture from `baseline_m` to the right."""
        bodies = self._arrange(actor_poses)
        return *self._shoot(pose, bodies, 0.0), self._shoot(pose, bodies, baseline_m)[0]

    def members(self, pose: Pose, actor_poses: Sequence[ActorPose]) -> Array:
        """Return the `ActorPose.member` that shows in each pixel, or −1, as int32."""
        bodies = self._arrange(actor_poses)
        # The spare last entry is for pixels that show no body.
        owners = np.full(max(bodies) + 2, -1, np.int32)
        owners[list(bodies)] = list(bodies.values())
        members: Array = owners[self._scenery.scene.segment(bodies, self._lens(pose, 0.0))]
        return members

    def _arrange(self, actor_poses: Sequence[ActorPose]) -> dict[int, int]:
        """Place the actors, and return every body to draw with its member, or −1 for scenery."""
        scene, copies = self._scenery.scene, Counter[str]()
        shown = dict.fromkeys(self._scenery.bodies(), -1)
        for member, model, x, y, z, heading, swing in actor_poses:
            for part in model.parts:
                bodies = bodies_of(scene, model, part, copies[model.key])
                at = turning(heading) @ part.motion(swing)[:3, 3] + (x, y, z)
                scene.place(bodies, at.tolist(), heading, part.gain * swing)
                shown |= dict.fromkeys(bodies, member)
            copies[model.key] += 1
        return shown

    def _shoot(self, pose: Pose, bodies: Iterable[int], right_m: float) -> tuple[Image, Array]:
        rgba, depths = self._scenery.scene.shoot(bodies, self._lens(pose, right_m))
        return cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), depths

    def _lens(self, pose: Pose, right_m: float) -> RenderCamera:
        camera, axes = self._camera, rotation_camera_to_base(pose)
        forward, left, up = self._scenery.world.lens_offset_m
        eye = self._scenery.eye + axes @ (right_m - left, -up, forward)
        return centred_camera(eye, axes, camera.focal_px, camera.width, camera.height)
