"""Calibration and the self-test, on rigs whose true values they are not told."""

import math

import numpy as np
import pytest
from bench import Optics, VirtualBench
from ptu_bench import Bench

from saccadia.hal.geometry import Pose
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import DeviceError
from saccadia.robot.calibration.calibration import calibrate
from saccadia.robot.calibration.check import check_motion


def hidden(fov_deg=60, delay_s=0.06, fps=15, roll_deg=0, **head):
    camera = {"fov_deg": fov_deg, "delay_s": delay_s, "fps": fps, "roll_deg": roll_deg}
    truth = RigSpec.parse({"camera": camera, "head": head})
    return VirtualBench(RigSpec(), truth, Optics(fov_deg=fov_deg, roll_deg=roll_deg))


@pytest.mark.parametrize(
    "bench",
    [
        hidden(48, 0.11, 30, 0, pan_sign=1, tilt_sign=1, motion_delay_s=0.024),
        hidden(20, 0.02, 15, 3, pan_sign=-1, tilt_sign=1, motion_delay_s=0.001),
        hidden(95, 0.7, 15, -6, pan_sign=1, tilt_sign=-1, command_s=0.1, motion_delay_s=0.09),
        hidden(70, 0.2, 10, 1, pan_sign=-1, tilt_sign=-1, command_s=0.05, motion_delay_s=0.01),
        hidden(60, 0.06, 10, 90, motion_delay_s=0.002, command_s=0.004, model="e46-17"),
    ],
)
def test_hidden_values_are_recovered(bench):
    found, truth = calibrate(bench), bench.truth
    assert found.calibrated
    assert found.camera.pinhole.focal_px == pytest.approx(truth.camera.pinhole.focal_px, rel=0.01)
    assert found.camera.roll_deg == pytest.approx(truth.camera.roll_deg, abs=0.3)
    assert found.camera.delay_s == pytest.approx(truth.camera.delay_s, abs=0.005)
    assert found.camera.fps == truth.camera.fps
    for name in ("pan_sign", "tilt_sign", "command_s", "motion_delay_s"):
        assert getattr(found.head, name) == pytest.approx(getattr(truth.head, name), abs=0.001)
    assert math.degrees(max(map(abs, bench.firmware.state(math.inf).pose))) < 0.3


def test_calibration_mends_the_pose_estimate():
    unit = {"motion_delay_s": 0.024}
    found = calibrate(hidden(**unit)).head.motion_delay_s
    assert Bench(unit=unit).pursue((35, 0), 2)[1].max() > 0.3
    assert Bench(unit=unit, motion_delay_s=found).pursue((35, 0), 2)[1].max() < 0.06


def test_things_that_move_by_themselves_are_ignored():
    bench = hidden(50)
    patch = Optics().see(Pose(0.3, 0.3))[:150, :90]

    def look(pose):
        picture, left = bench.optics.see(pose), int(bench.clock.now() * 30)
        picture[40:190, left : left + 90] = patch
        return picture

    bench.look = look
    assert calibrate(bench).camera.fov_deg == pytest.approx(50, rel=0.01)


def test_a_head_that_may_only_pan_is_calibrated_too():
    bench = hidden(40, pan_sign=-1)
    bench.spec = RigSpec.parse({"limits": {"tilt_deg": (0, 0)}})
    found = calibrate(bench)
    assert (found.head.pan_sign, found.camera.fov_deg) == (-1, pytest.approx(40, rel=0.01))


@pytest.mark.parametrize(
    ("view", "cause"),
    [
        (lambda pose, time: Pose(), "not on the head"),
        (lambda pose, time: Pose(0.05 * time, 0.02 * math.sin(time)), "not on the head"),
        (lambda pose, time: Pose(pose.pan, 0), "the tilt axis turns the picture less"),
        (lambda pose, time: Pose(0, pose.tilt), "the pan axis turns the picture less"),
    ],
)
def test_a_picture_that_does_not_follow_the_head_is_refused(view, cause):
    bench = hidden(fps=10)
    bench.look = lambda pose: bench.optics.see(view(pose, bench.clock.now()))
    with pytest.raises(DeviceError, match=cause):
        calibrate(bench)


def test_a_covered_lens_is_named():
    bench, rng = hidden(fps=5), np.random.default_rng(0)
    bench.look = lambda pose: rng.integers(8, 12, (240, 320, 3), np.uint8)
    with pytest.raises(DeviceError, match="lens cap"):
        calibrate(bench)


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        ({"head": {"pan_sign": -1}}, "the pan axis is reversed"),
        ({"head": {"pan_sign": -1, "tilt_sign": -1}}, "both reversed.*--upside-down"),
        ({"camera": {"roll_deg": -90}}, "on its side"),
        ({"camera": {"fov_deg": 45}}, "field of view is -25%"),
        ({"camera": {"delay_s": 0.2}}, r"delay is \+140 ms"),
    ],
)
def test_check_names_what_differs_from_the_rig_file(found, cause):
    described = RigSpec(calibrated=True)
    assert len(list(check_motion(described, described))) == 3
    with pytest.raises(DeviceError, match=f"{cause}"):
        list(check_motion(described, described.updated(found)))
