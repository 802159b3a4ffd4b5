"""Emulators and cameras for tests that run in real time."""

from contextlib import ExitStack, closing

import cv2
import numpy as np
import pytest
from bench import QUICK_HEAD, NetworkCamera, Optics

from saccadia.hal.clock import WallClock
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.emulator.emulator import Emulator
from saccadia.hal.ptu.emulator.firmware import Firmware
from saccadia.hal.ptu.models import Quirks
from saccadia.hal.spec import HeadSpec


@pytest.fixture
def clock():
    return WallClock()


@pytest.fixture
def make_emulator(clock):
    """Start emulators on pseudo-terminals. They are quick, unless told otherwise."""
    with ExitStack() as stack:

        def make(**head):
            spec = HeadSpec(**QUICK_HEAD | head)
            firmware = Firmware(spec, np.random.default_rng(0), Quirks(sweep_deg_s=5000))
            return stack.enter_context(closing(Emulator(firmware, clock)))

        yield make


@pytest.fixture
def emulator(make_emulator):
    return make_emulator()


@pytest.fixture
def network_camera(emulator, clock):
    """A camera that `emulator` turns."""
    optics = Optics()
    camera = NetworkCamera(lambda: optics.see(emulator.state(clock.now() - 0.05).pose), clock)
    with closing(camera):
        yield camera


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """The path of a video of the wall, 10 s long."""
    path = str(tmp_path_factory.mktemp("recording") / "wall.mp4")
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"mp4v"), 30, (320, 240))
    picture = Optics().see(Pose())[..., ::-1].copy()
    for _ in range(300):
        writer.write(picture)
    writer.release()
    return path
