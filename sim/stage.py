"""A world in progress, as the simulated camera meets it. Times count from the episode's start."""

from itertools import product
from typing import Literal, NamedTuple, Protocol, TypeAlias

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.render.bullet import require_pybullet
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.render.direct import DirectRenderer
from saccadia.sim.render.tiled import TiledRenderer
from saccadia.sim.shapes.mesh import turning
from saccadia.sim.truth import TruthTarget
from saccadia.sim.world.actors import Actors
from saccadia.sim.world.scenery import DEPTH_RANGE_M, Scenery
from saccadia.sim.world.world import World

Renderer: TypeAlias = Literal["tiles", "direct", "none"]

_REHEARSAL_S = 20


class Exposure(NamedTuple):
    """The light that reaches the sensor, before blur and noise."""

    image: Image
    depth: Array | None = None
    right_image: Image | None = None


class Stage(Protocol):
    """What a simulated camera looks at."""

    def begin(self, seed: int, is_real_time: bool) -> None:
        """Start again at time 0. In real time, first do all that might later make a frame late."""

    def showing(self, time: float, now: float) -> float:
        """Return the time of the picture that a shutter opened at `time` would take.

        Raises:
            EOFError: The world has ended by `now`.
        """

    def expose(self, time: float, pose: Pose) -> Exposure:
        """Return what the camera sees from `pose`."""

    def targets(self, time: float) -> tuple[TruthTarget, ...]:
        """Return the ground truth."""

    def behind_head(self, time: float, camera: Pinhole, eye: Array, pose: Pose) -> Image:
        """Return the view of an onlooker at `eye`, relative to the head and its pan 0."""

    def close(self) -> None:
        """Release what it holds."""


class SyntheticStage:
    """A world of scenery and actors, drawn with PyBullet."""

    def __init__(
        self, world: World, camera: CameraSpec, scene: BulletScene, depth: bool, renderer: Renderer
    ) -> None:
        require_pybullet()
        self._scenery = Scenery(world, scene)
        self._heading, self._baseline_m, self._depth = world.head_heading, camera.baseline_m, depth
        self._renderer = (
            DirectRenderer(self._scenery, camera.pinhole)
            if renderer == "direct" or any(world.lens_offset_m)
            else TiledRenderer(self._scenery, camera.pinhole, self._scenery.eye)
        )
        self._is_seen = renderer != "none"
        self._onlooker: tuple[Pinhole, TiledRenderer] | None = None
        self._actors: Actors

    def begin(self, seed: int, is_real_time: bool) -> None:
        self._actors = Actors(self._scenery, seed)
        self._actors.targets(0.0)
        if self._is_seen:
            self._renderer.prepare(Pose(self._heading, 0), thoroughly=is_real_time)
            if is_real_time:
                # A sweep ahead of time readies the largest impostors and every actor's bodies.
                for second, pan in product(range(_REHEARSAL_S), (-1.0, 1.0, 0.0)):
                    self.expose(second, Pose(pan, 0))
                self.expose(0.0, Pose())

    def showing(self, time: float, now: float) -> float:
        return time

    def expose(self, time: float, pose: Pose) -> Exposure:
        pose, actor_poses = (
            Pose(pose.pan + self._heading, pose.tilt),
            self._actors.actor_poses(time),
        )
        depth: Array | None
        if self._baseline_m:
            image, depth, right = self._renderer.draw_pair(pose, actor_poses, self._baseline_m)
        else:
            (image, depth), right = self._renderer.draw(pose, actor_poses, self._depth), None
        if depth is None or not self._depth:
            return Exposure(image, None, right)
        _, in_range = cv2.threshold(depth, DEPTH_RANGE_M, 0, cv2.THRESH_TOZERO_INV)
        return Exposure(image, in_range, right)

    def instance_mask(self, time: float, pose: Pose) -> Array:
        """Return the `TruthTarget.id` of the actor in each pixel of that exposure, or else −1.

        It is int32, height × width, and for a stereo pair it is the left picture's.
        """
        actor_poses = self._actors.actor_poses(time)
        members = self._renderer.members(Pose(pose.pan + self._heading, pose.tilt), actor_poses)
        # The spare last entry is the one that −1 looks up.
        ids = np.full(max((actor.member for actor in actor_poses), default=0) + 2, -1, np.int32)
        for actor, target in zip(actor_poses, self._actors.targets(time), strict=True):
            ids[actor.member] = target.id
        mask: Array = ids[members]
        return mask

    def targets(self, time: float) -> tuple[TruthTarget, ...]:
        return self._actors.targets(time)

    def behind_head(self, time: float, camera: Pinhole, eye: Array, pose: Pose) -> Image:
        if self._onlooker is None or self._onlooker[0] != camera:
            place = self._scenery.eye + turning(self._heading) @ eye
            self._onlooker = camera, TiledRenderer(self._scenery, camera, place)
        turned = Pose(pose.pan + self._heading, pose.tilt)
        return self._onlooker[1].draw(turned, self._actors.actor_poses(time), depth=False)[0]

    def close(self) -> None:
        self._onlooker = None
