"""The D46 as a body in the user's world, and what its camera sees from there."""

import cv2

from saccadia.hal.geometry import Pose, rotation_camera_to_base
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Array
from saccadia.sim.mounted.client import AddedBody
from saccadia.sim.mounted.mount import BulletMount
from saccadia.sim.render.bullet_scene import HEAD_URDF, centred_camera, take_picture, turn_head
from saccadia.sim.stage import Exposure
from saccadia.sim.world.scenery import DEPTH_RANGE_M

_MAST_LINK = 4
_NEAR_M = 0.1
"""Just beyond the URDF's own lens."""


class HeadBody:
    """The D46 without its mast. It is placed, not jointed, so it has no weight and hits nothing."""

    def __init__(self, mount: BulletMount) -> None:
        self._mount, self._call = mount, mount.client.call
        self.base = mount.base_in_world()
        """The head's base frame in the world, as it was last placed."""
        self._pose = Pose()
        self.body = AddedBody(mount.client, HEAD_URDF)
        self._call("changeVisualShape", self.body.id, _MAST_LINK, rgbaColor=(0, 0, 0, 0))

    @property
    def base_rpy(self) -> tuple[float, float, float]:
        """The roll, pitch and yaw of that frame, about the world's x, y and z in turn."""
        roll, pitch, yaw = self._call("getEulerFromQuaternion", self.base.rotation.as_quat())
        return roll, pitch, yaw

    def place(self, pose: Pose) -> None:
        """Move to where the mount is now, with the joints at `pose`."""
        body = self.body.id
        self.base, self._pose = self._mount.base_in_world(), pose
        position, rotation = self.base
        self._call("resetBasePositionAndOrientation", body, position, rotation.as_quat())
        turn_head(self._call, body, pose)

    def expose(self, spec: CameraSpec, has_depth: bool) -> Exposure:
        """Return what the camera sees from where it was last placed."""
        axes = self.base.rotation.as_matrix() @ rotation_camera_to_base(self._pose)

        def shoot(right_m: float) -> tuple[Array, Array]:
            eye = self.base.position + right_m * axes[:, 0]
            lens = centred_camera(eye, axes, spec.pinhole.focal_px, spec.width, spec.height)
            rgba, depth = take_picture(self._call, lens._replace(near_m=_NEAR_M))
            return cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), depth

        image, depth = shoot(0.0)
        depth[depth > DEPTH_RANGE_M] = 0
        right = shoot(spec.baseline_m)[0] if spec.baseline_m else None
        return Exposure(image, depth if has_depth else None, right)
