"""The backend of a real head and a real camera."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from saccadia.hal.cameras.live_camera import LiveCamera
from saccadia.hal.cameras.pictures import is_sequence
from saccadia.hal.clock import Clock, WallClock
from saccadia.hal.contracts import Camera, Devices, Head
from saccadia.hal.ptu.driver.serial_head import SerialHead
from saccadia.hal.spec import CameraSpec, RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.plugins import load_callable
from saccadia.hal.support.shutdown import close_with

EMULATOR = "emulator"
"""The name of a port that has an emulated unit of its own."""

_FACTORY = re.compile(r"[\w.]+:[A-Za-z_]\w*")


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
                camera = open_camera(self.spec.camera, clock, head)
                cameras.callback(camera.close)
                self._devices = Devices(head, camera, clock)
                self._close = close_with(self, stack.pop_all().close)
        elif is_recording(self.spec.camera):
            head, camera, clock = self._devices
            camera.close()
            self._devices = Devices(head, open_camera(self.spec.camera, clock, head), clock)
        return self._devices

    def close(self) -> None:
        self._devices = None
        self._close()


def is_serial(port: str) -> bool:
    """Tell a device or pyserial URL from the emulator and from another make of head."""
    return port != EMULATOR and not _FACTORY.fullmatch(port)


def is_recording(spec: CameraSpec) -> bool:
    """Tell a video file or an image sequence from a live camera."""
    return _is_on_disk(spec.source)


def open_head(spec: RigSpec, clock: Clock, rng: np.random.Generator) -> Head:
    """Connect to the head at `spec.head.port`."""
    port = str(spec.head.port)
    if is_serial(port):
        return SerialHead(port, spec, clock)
    if port == EMULATOR:
        from saccadia.hal.ptu.emulator.emulated_head import EmulatedHead

        return EmulatedHead(spec, clock, rng)
    head: Head = load_callable(port)(spec, clock)
    return head


def open_camera(spec: CameraSpec, clock: Clock, head: Head) -> Camera:
    """Open the camera at `spec.source`."""
    if _is_on_disk(spec.right_source):
        raise InputError("a stereo pair needs two live cameras, not a video file")
    if not is_recording(spec):
        return LiveCamera(spec, clock, head)
    from saccadia.hal.cameras.file_camera import FileCamera
    from saccadia.hal.cameras.video import Video

    return FileCamera(Video(str(spec.source)), spec, clock, head)


def _is_on_disk(source: int | str | None) -> bool:
    """OpenCV would play any of these as if it were live, and the head would chase its picture."""
    if not isinstance(source, str):
        return False
    if source.startswith("file:"):
        return True
    return "://" not in source and (Path(source).is_file() or is_sequence(Path(source)))
