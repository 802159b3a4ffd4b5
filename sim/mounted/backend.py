"""The backend of a simulated head that is mounted in the user's own PyBullet world."""

import numpy as np

from saccadia.hal.clock import VirtualClock
from saccadia.hal.contracts import Devices
from saccadia.hal.ptu.emulator.simulated_head import SimulatedHead
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.sim.mounted.camera import MountedCamera
from saccadia.sim.mounted.head_body import HeadBody
from saccadia.sim.mounted.mount import BulletMount
from saccadia.sim.mounted.stopwatch import Stopwatch
from saccadia.sim.rig_errors import true_camera, with_backlash
from saccadia.sim.sensor import Sensor
from saccadia.sim.weather import Weather


class MountedBackend:
    """Adds the head to the user's world at the first `start`, and takes it out at `close`.

    Args:
        spec: The rig.
        mount: Where it rides.
        depth: Whether captures carry depth.
        pictures: False leaves the pictures blank.
    """

    def __init__(
        self, spec: RigSpec, mount: BulletMount, *, depth: bool = False, pictures: bool = True
    ) -> None:
        if not isinstance(mount, BulletMount):
            raise InputError(f"a mount is a saccadia.BulletMount, not {mount!r:.60}")
        self.spec = spec
        self._mount, self._depth, self._pictures = mount, depth, pictures
        self._parts: tuple[HeadBody, Stopwatch] | None = None

    def start(self, rng: np.random.Generator) -> Devices:
        """Begin an episode in the world as it is. All randomness descends from `rng`."""
        if self._parts is None or not all(part.body.is_present for part in self._parts):
            self.close()
            self._parts = HeadBody(self._mount), Stopwatch(self._mount.client)
        spec, clock, (head_rng, sensor_rng) = self.spec, VirtualClock(), rng.spawn(2)
        head = SimulatedHead(spec, clock, head_rng)
        true_state = with_backlash(head.true_state, spec, clock.now())
        sensor = Sensor(true_camera(spec), Weather(), sensor_rng) if self._pictures else None
        camera = MountedCamera(spec, *self._parts, sensor, true_state, clock, self._depth)
        return Devices(head, camera, clock)

    def close(self) -> None:
        """Remove what was added, and leave the client connected. A second call does nothing."""
        for part in self._parts or ():
            part.body.remove()
        self._parts = None
