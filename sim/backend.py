"""The simulated backend: a world, a camera that sees it, and a D46 that turns the camera."""

import math
from collections.abc import Callable
from typing import get_args

import numpy as np

from saccadia.hal.clock import Clock, VirtualClock, WallClock
from saccadia.hal.contracts import Devices, Head, HeadState
from saccadia.hal.devices import HeadOpener
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.emulator.simulated_head import SimulatedHead
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.arrays import Image
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.shutdown import close_with
from saccadia.sim.camera import SimCamera
from saccadia.sim.footage import Footage, FootageStage
from saccadia.sim.outside import OutsideView
from saccadia.sim.randomise import Randomise
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.sensor import Sensor
from saccadia.sim.stage import Renderer, Stage, SyntheticStage
from saccadia.sim.truth import Truth
from saccadia.sim.weather import Weather
from saccadia.sim.world.world import World

_OUTSIDE_FOV, _OUTSIDE_TILT = math.radians(100), math.radians(-8)
_NOT_STARTED = "the simulation is not started: call reset() first"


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
    ) -> None:
        if renderer not in get_args(Renderer):
            raise unknown("renderer", renderer, get_args(Renderer))
        self._scene = BulletScene()
        self._stage: Stage
        if isinstance(world, Footage):
            if spec.camera.baseline_m:
                raise InputError("footage has one viewpoint, so camera.baseline_m must be 0")
            self._stage = stage = FootageStage(world, spec.camera.pinhole)
            spec = spec.updated({"camera": {"fps": stage.fps}}, str(world.path))
            self._weather = Weather()
            onlooker = math.radians(min(1.06 * max(world.fov_deg, spec.camera.fov_deg), 150)), 0.0
        else:
            self._stage = SyntheticStage(world, spec.camera, self._scene, depth, renderer)
            self._weather = world.weather
            onlooker = _OUTSIDE_FOV, _OUTSIDE_TILT
        self._outside = OutsideView(self._stage, self._scene, spec.camera.pinhole, *onlooker)
        self._spec = spec
        self.episode_spec = spec
        """The rig as the present episode drew it."""
        self._randomise = randomise or Randomise()
        self._open_head, self._is_seen = open_head, renderer != "none"
        self._true_state: Callable[[float], HeadState] | None = None
        self._close_head: Callable[[], object] = lambda: None
        self._camera: SimCamera | None = None

    @property
    def spec(self) -> RigSpec:
        """The rig's description."""
        return self._spec

    def start(self, rng: np.random.Generator) -> Devices:
        """Begin an episode. All randomness descends from `rng`."""
        self._close_head()
        world_seed, *seeds = rng.integers(2**63, size=4).tolist()
        rig_rng, head_rng, sensor_rng = map(np.random.default_rng, seeds)
        self.episode_spec = spec = self._randomise.draw(self._spec, rig_rng)
        self._stage.begin(world_seed, self._open_head is not None)
        sensor = Sensor(spec.camera, self._weather, sensor_rng) if self._is_seen else None
        clock: Clock = WallClock() if self._open_head else VirtualClock()
        head: Head = (self._open_head or SimulatedHead)(spec, clock, head_rng)
        self._close_head = close_with(self, head.close) if self._open_head else head.close
        # A head that has no simulation of its own is taken at its word.
        self._true_state = true_state = getattr(head, "true_state", head.state)
        self._camera = SimCamera(spec.camera, self._stage, sensor, true_state, clock)
        return Devices(head, self._camera, clock)

    def truth(self, time: float) -> Truth:
        """Return the ground truth at `time` on the devices' clock: now, or up to 2 s ago."""
        if self._true_state is None or self._camera is None:
            raise InputError(_NOT_STARTED)
        elapsed = time - self._camera.origin
        return Truth(elapsed, self._true_state(time).pose, self._stage.targets(elapsed))

    def outside_view(self, time: float, pose: Pose, size: tuple[int, int] = (480, 360)) -> Image:
        """Draw the head in its world, with the frame of what it sees.

        It may be called after the episode, and is quickest with rising times.

        Args:
            time: Seconds from the start of the latest episode.
            pose: Where the head points.
            size: The picture's width and height.
        """
        if self._camera is None:
            raise InputError(_NOT_STARTED)
        return self._outside.draw(time, pose, size)

    def close(self) -> None:
        """Halt the head and release everything. A second call does nothing."""
        self._close_head()
        self._true_state, self._close_head = None, lambda: None
        self._stage.close()
        self._scene.close()
