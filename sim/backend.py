"""The simulated backend: a world, a camera that sees it, and a D46 that turns the camera."""

import math
from collections.abc import Callable
from typing import NamedTuple, get_args

import numpy as np

from saccadia.hal.clock import Clock, VirtualClock, WallClock
from saccadia.hal.contracts import Devices, Head, HeadState
from saccadia.hal.devices import HeadOpener
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.emulator.simulated_head import SimulatedHead
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.shutdown import close_with
from saccadia.sim.camera import SimCamera
from saccadia.sim.episodes import EpisodePlan, Follow
from saccadia.sim.footage.footage import Footage
from saccadia.sim.labels import outline_mask, pixel_box, pixel_boxes
from saccadia.sim.outside import OutsideView
from saccadia.sim.randomise import Randomise
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.rig_errors import stamp_error_s, true_camera, with_backlash
from saccadia.sim.sensor import Sensor
from saccadia.sim.stage import Renderer, Stage, SyntheticStage
from saccadia.sim.truth import PixelBox, Truth
from saccadia.sim.world.world import World

_OUTSIDE_FOV, _OUTSIDE_TILT = math.radians(100), math.radians(-8)


class _Started(NamedTuple):
    camera: SimCamera
    true_state: Callable[[float], HeadState]


class SimBackend:
    """Supplies a simulated head and camera, and the ground truth about their world.

    Args:
        spec: The rig. Footage replaces its frame rate with the video's.
        world: What there is to see.
        depth: Whether captures carry depth. Footage has none.
        open_head: Opens a head to rehearse in real time, in place of the simulated one.
        renderer: "tiles" is the fast one and "direct" the reference. "none" gives flat grey
            pictures at no cost, with the same timing and truth, for policies that do not look.
        randomise: Ranges from which each episode draws parts of its rig.
        plan: Draws each episode, whose world then takes the place of `world`.
    """

    def __init__(
        self,
        spec: RigSpec,
        world: World | Footage,
        *,
        depth: bool = False,
        open_head: HeadOpener | None = None,
        renderer: Renderer = "tiles",
        randomise: Randomise | None = None,
        plan: Callable[[np.random.Generator], EpisodePlan] | None = None,
    ) -> None:
        if renderer not in get_args(Renderer):
            raise unknown("renderer", renderer, get_args(Renderer))
        if isinstance(world, Footage):
            from saccadia.sim.footage.clip import open_clip

            if spec.camera.baseline_m:
                raise InputError("footage has one viewpoint, so camera.baseline_m must be 0")
            spec = spec.updated({"camera": {"fps": open_clip(world).video.fps}}, str(world.video))
        self._spec, self._depth, self._renderer = spec, depth, renderer
        self._camera = true_camera(spec)
        self.episode_spec = spec
        """The rig as the present episode drew it."""
        self.start_pose: Pose | None = None
        """Where the present episode's head starts; None for at home."""
        self._randomise, self._open_head = randomise or Randomise(), open_head
        self._plan = plan or (lambda rng: EpisodePlan(world))
        self._follow = Follow()
        self._started: _Started | None = None
        self._close_head: Callable[[], object] = lambda: None
        self._set_stage(world)

    @property
    def spec(self) -> RigSpec:
        """The rig's description."""
        return self._spec

    def start(self, rng: np.random.Generator) -> Devices:
        """Begin an episode. All randomness descends from `rng`."""
        self._close_head()
        world_seed, *seeds = rng.integers(2**63, size=4).tolist()
        rig_rng, head_rng, sensor_rng = map(np.random.default_rng, seeds)
        plan = self._plan(np.random.default_rng([world_seed, 1]))
        if plan.world != self._world:
            self._close_stage()
            self._set_stage(plan.world)
        spec = self._spec.updated(plan.rig, "rig") if plan.rig else self._spec
        self.episode_spec = spec = self._randomise.draw(spec, rig_rng)
        self._stage.begin(world_seed, self._open_head is not None)
        self._follow = self._settled(plan.follow) if plan.follow is not None else Follow()
        self.start_pose = plan.start or (self._follow.box[0] if self._follow.box else None)
        is_seen = self._renderer != "none"
        actual = true_camera(spec)
        sensor = Sensor(actual, plan.world.weather, sensor_rng) if is_seen else None
        clock: Clock = WallClock() if self._open_head else VirtualClock()
        head: Head = (self._open_head or SimulatedHead)(spec, clock, head_rng)
        self._close_head = close_with(self, head.close) if self._open_head else head.close
        # A head that has no simulation of its own is taken at its word.
        true_state = with_backlash(getattr(head, "true_state", head.state), spec, clock.now())
        camera = SimCamera(actual, self._stage, sensor, true_state, clock, stamp_error_s(spec))
        self._started = _Started(camera, true_state)
        return Devices(head, camera, clock)

    def truth(self, time: float) -> Truth:
        """Return the ground truth at `time` on the devices' clock: now, or up to 2 s ago."""
        camera, true_state = self._running()
        elapsed, followed = time - camera.origin, self._follow.id
        targets = self._stage.targets(elapsed)
        if followed is not None:
            targets = tuple(target._replace(worth=target.id == followed) for target in targets)
        return Truth(elapsed, true_state(time).pose, targets, followed)

    def boxes(self) -> tuple[PixelBox, ...]:
        """Return the boxes in the latest picture, true at its exposure."""
        time, pose = self._running().camera.exposure
        return pixel_boxes(self._stage.targets(time), self._camera.pinhole, pose)

    def instance_mask(self) -> Array | None:
        """Return the id in each pixel of the latest picture; None on footage with no masks."""
        camera = self._running().camera
        time, pose = camera.exposure
        if isinstance(self._stage, SyntheticStage):
            return camera.aligned(self._stage.instance_mask(time, pose))
        if isinstance(self._world, Footage) and self._world.masks:
            targets = self._stage.targets(time)
            return camera.aligned(outline_mask(targets, self._camera.pinhole, pose))
        return None

    def follow_box(self) -> tuple[float, float, float, float] | None:
        """Return the box, in the episode's first picture, of the one to follow, if there is one."""
        if self._follow.box is None:
            return None
        pose = self._running().camera.exposure[1]
        if (box := pixel_box(*self._follow.box, self._camera.pinhole, pose)) is None:
            raise InputError(
                "the one to follow is not in the first picture: check the head's start"
            )
        return box

    def outside_view(self, time: float, pose: Pose, size: tuple[int, int] = (480, 360)) -> Image:
        """Draw the head in its world, with the frame of what it sees.

        It may be called after the episode, and is quickest with rising times.

        Args:
            time: Seconds from the start of the latest episode.
            pose: Where the head points.
            size: The picture's width and height.
        """
        self._running()
        return self._outside.draw(time, pose, size)

    def close(self) -> None:
        """Halt the head and release everything. A second call does nothing."""
        self._close_head()
        self._close_head = lambda: None
        self._close_stage()

    def _running(self) -> _Started:
        if self._started is None:
            raise InputError("the simulation is not started: call reset() first")
        return self._started

    def _set_stage(self, world: World | Footage) -> None:
        camera, self._world, self._scene = self._camera, world, BulletScene()
        self._stage: Stage
        if isinstance(world, Footage):
            from saccadia.sim.footage.stage import FootageStage

            self._stage = FootageStage(world, camera.pinhole)
            onlooker = math.radians(min(1.06 * max(world.fov_deg, camera.fov_deg), 150)), 0.0
        else:
            self._stage = SyntheticStage(world, camera, self._scene, self._depth, self._renderer)
            onlooker = _OUTSIDE_FOV, _OUTSIDE_TILT
        self._outside = OutsideView(self._stage, self._scene, camera.pinhole, *onlooker)

    def _close_stage(self) -> None:
        self._stage.close()
        self._scene.close()

    def _settled(self, follow: Follow) -> Follow:
        """Find the id and the box that `follow` leaves to ground truth."""
        if follow.box is not None:
            return follow
        for target in self._stage.targets(0.0):
            if target.visible and (target.id == follow.id or (follow.id is None and target.worth)):
                return Follow(target.id, (target.direction, target.half_size))
        whom = "nothing worth a look is" if follow.id is None else f"id {follow.id} is not"
        raise InputError(f"there is no one to follow: {whom} in sight at the start")
