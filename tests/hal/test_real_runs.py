"""Real runs, through the serial driver and a network camera, that must not run away."""

import math
from contextlib import closing

import numpy as np
import pytest
from bench import QUICK_HEAD, NetworkCamera, Optics

import saccadia
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.driver.serial_head import SerialHead
from saccadia.hal.spec import RigSpec
from saccadia.robot.calibration.hardware import measure, room_to_measure


def test_a_calibrated_rig_with_another_camera_ends_in_failure(emulator, clock):
    optics, pans = Optics(), []

    def turn_left(env):
        env.reset()
        for _ in range(2000):
            env.step(np.array([1, 0, 0.5, 0], np.float32))
            pans.append(emulator.state(clock.now()).pose.pan)

    with closing(NetworkCamera(lambda: optics.see(Pose()), clock)) as laptop:
        rig = {"calibrated": True, "head": QUICK_HEAD}
        env = saccadia.make_env(ptu=emulator.port, camera=laptop.url, rig=rig)
        with env, pytest.raises(saccadia.DeviceError, match="camera is not on the head"):
            turn_left(env)
    assert 5 < math.degrees(max(pans)) < 20


def test_a_ceiling_mount_is_measured_where_it_stands(make_emulator, clock):
    emulator, optics, poses = make_emulator(pan_sign=-1, tilt_sign=-1), Optics(), []
    truth = RigSpec.parse({"head": QUICK_HEAD | {"pan_sign": -1, "tilt_sign": -1}})
    with closing(SerialHead(emulator.port, truth, clock)) as head:
        while head.state(clock.now()).pose.degrees()[1] > -24.7:
            head.aim(Aim(Pose.from_degrees(0, -25), time=clock.now()))
            clock.sleep_until(clock.now() + 0.03)

    def picture():
        poses.append(emulator.state(clock.now() - 0.05).pose)
        return optics.see(poses[-1])

    with closing(NetworkCamera(picture, clock)) as camera:
        limits = {"tilt_deg": (-30, -20)}
        devices = {"head": QUICK_HEAD | {"port": emulator.port}, "camera": {"source": camera.url}}
        found = measure(RigSpec.parse({"limits": limits, **devices}))
    assert (found.head.pan_sign, found.head.tilt_sign) == (-1, -1)
    assert (found.limits.tilt_deg, found.camera.source_size) == ((-30, -20), (320, 240))
    tilts = np.degrees(poses)[:, 1]
    assert -30 < tilts.min() < tilts.max() < -20


@pytest.mark.parametrize(
    ("angle", "permitted", "room"),
    [
        (0, (-90, 90), (-3, 3)),
        (0, (-46, -20), (-3, 3)),
        (21, (-46, -20), (20, 24)),
        (0, (-46, 2), (-2, 2)),
        (0, (-46, 0), (-1, 1)),
        (0, (0, 0), (0, 0)),
    ],
)
def test_an_axis_of_unknown_sign_keeps_to_what_either_sign_allows(angle, permitted, room):
    assert room_to_measure(angle, permitted, 3) == room


def test_a_camera_of_another_shape_than_was_calibrated_is_refused(network_camera, emulator):
    camera = {"lens_fov_deg": 70, "source_size": (1280, 720)}
    rig = {"calibrated": True, "head": QUICK_HEAD, "camera": camera}
    env = saccadia.make_env(ptu=emulator.port, camera=network_camera.url, rig=rig)
    with env, pytest.raises(saccadia.DeviceError, match="calibrated at 1280×720 but gives 320×240"):
        env.reset()
