"""The backend of a real head and a real camera."""

from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from saccadia.hal.clock import Clock, WallClock
from saccadia.hal.contracts import Devices
from saccadia.hal.devices import is_recording, open_camera, open_head
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.shutdown import close_with


class RealBackend:
    """Opens the devices that `spec` names at the first `start`, and keeps them until `close`."""

    def __init__(self, spec: RigSpec) -> None:
        if spec.head.port is None or spec.camera.source is None:
            raise InputError("a real rig needs both a head and a camera: give --ptu and --camera")
        self.spec = spec
        self._devices: Devices | None = None
        self._close: Callable[[], object] = lambda: None

    @property
    def is_open(self) -> bool:
        """Whether it holds the devices now."""
        return self._devices is not None

    def start(self, rng: np.random.Generator) -> Devices:
        if self._devices is None:
            with ExitStack() as stack:
                clock: Clock = WallClock()
                # The head is first to be closed, since a stalled camera can take seconds.
                cameras = stack.enter_context(ExitStack())
                head = open_head(self.spec, clock, rng)
                stack.callback(head.close)
                camera = open_camera(self.spec, clock, head)
                cameras.callback(camera.close)
                self._devices = Devices(head, camera, clock)
                self._close = close_with(self, stack.pop_all().close)
        elif is_recording(self.spec.camera):
            head, camera, clock = self._devices
            camera.close()
            self._devices = Devices(head, open_camera(self.spec, clock, head), clock)
        return self._devices

    def close(self) -> None:
        self._devices = None
        self._close()
