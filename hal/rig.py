"""A head and camera used together: every aim is limited, every picture gets its pose."""

import numpy as np

from saccadia.hal.contracts import Aim, Backend, Devices, Frame, HeadState, Health
from saccadia.hal.errors import InputError
from saccadia.hal.spec import RigSpec


class Rig:
    """The only way from a policy to a head, whichever backend supplies it."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.overruns = 0
        """How many steps of this episode took longer than a frame to ask for."""
        self._devices: Devices | None = None
        self._stepped_at = 0.0
        self._captured_at = -np.inf

    @property
    def spec(self) -> RigSpec:
        """The rig's description."""
        return self.backend.spec

    @property
    def devices(self) -> Devices:
        """The present episode's devices."""
        if self._devices is None:
            raise InputError("the rig is not started: call reset() first")
        return self._devices

    @property
    def time(self) -> float:
        """When the latest frame was handed over, on the devices' clock."""
        return self._stepped_at

    def reset(self, rng: np.random.Generator) -> Frame:
        """Begin an episode with the head at home, and return its first frame."""
        self._devices = self.backend.start(rng)
        self.overruns = 0
        self._captured_at = -np.inf
        self._stepped_at = self.devices.clock.now()
        return self.next_frame()

    def state(self) -> HeadState:
        """Estimate the head's state at `time`."""
        return self.devices.head.state(self._stepped_at)

    def health(self) -> Health:
        """Report on the devices."""
        return self.devices.head.health()

    def aim(self, aim: Aim) -> Aim:
        """Limit `aim`, send it, and return what was sent."""
        head, _, clock = self.devices
        limits = self.spec.limits
        clock.sleep_until(self._stepped_at + self.spec.think_s)
        direction = limits.reachable(aim.direction, self.state().pose)
        sent = Aim(direction, limits.in_speed(aim.velocity), self._stepped_at)
        head.aim(sent)
        return sent

    def next_frame(self) -> Frame:
        """Wait for the camera's next picture, or repeat the last if that is late."""
        head, camera, clock = self.devices
        period = 1 / self.spec.camera.fps
        self.overruns += clock.now() > self._stepped_at + period
        capture = camera.read(self._stepped_at + 1.5 * period)
        self._stepped_at = clock.now()
        is_new, self._captured_at = capture.time > self._captured_at, capture.time
        return Frame(capture, head.state(capture.time).pose, is_new)

    def close(self) -> None:
        """Halt the head and release the devices."""
        self._devices = None
        self.backend.close()
