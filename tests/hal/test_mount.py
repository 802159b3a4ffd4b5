"""The check that the picture moves as the head does, on a virtual clock."""

import math

import cv2
import numpy as np
import pytest
from bench import Optics, VirtualBench

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import DeviceError

UPRIGHT, ON_ITS_SIDE = Optics(), Optics(roll_deg=90)


def drive(look, policy, seconds, camera=None, true_camera=None):
    """Run `policy(time, pose)` with a camera that shows `look(time, pose)`.

    Returns the head's path in degrees, and the error that ended the run, if one did.
    """
    spec = RigSpec.parse({"camera": camera or {}})
    bench = VirtualBench(spec, spec.updated({"camera": true_camera or {}}))
    bench.look = lambda pose: look(bench.clock.now() - bench.truth.camera.delay_s, pose)
    rig, path = Rig(bench, check_mount=True), []
    rig.reset(np.random.default_rng(0))
    try:
        while rig.time < seconds:
            rig.aim(policy(rig.time, rig.state().pose))
            rig.next_frame()
            path.append((rig.time, *bench.head.true_state(rig.time).pose.degrees()))
    except DeviceError as error:
        bench.clock.sleep_until(rig.time + 1)
        assert bench.head.true_state(rig.time + 1).velocity == (0, 0)
        return np.array(path), str(error)
    return np.array(path), ""


def bolting(time, pose):
    return Aim(pose.advanced(Pose(1, -0.2), 1), Pose(1, -0.2))


def creeping(time, pose):
    return Aim(Pose.from_degrees(4 * time, -time), Pose.from_degrees(4, -1))


def pursuing(speed_deg_s):
    velocity = Pose.from_degrees(speed_deg_s, 0)
    return lambda time, pose: Aim(Pose().advanced(velocity, time), velocity)


def blank(time):
    return np.random.default_rng(round(time * 1000) % 999).integers(118, 126, (240, 320, 3), "u1")


def ball_on_a_wall(time, pose):
    picture, x = blank(time), round(80 + 40 * math.sin(time))
    picture[100:130, x : x + 30] = UPRIGHT.see(Pose())[:30, :30]
    return picture


def passer_by(time, pose):
    """Off the head, with over a third of the view moving just as scenery would."""
    picture = UPRIGHT.see(Pose())
    picture[:100] = UPRIGHT.see(pose)[:100]
    return picture


def captioned_wall(time, pose):
    picture = blank(time)
    for y in (20, 230):
        cv2.putText(picture, "2020-01-01 CAM 1", (8, y), 0, 0.5, (255, 255, 255))
    return picture


@pytest.mark.parametrize("policy", [bolting, creeping])
@pytest.mark.parametrize(
    ("look", "cause"),
    [
        (lambda time, pose: UPRIGHT.see(Pose()), "not on the head"),
        (lambda time, pose: UPRIGHT.see(Pose(-0.1 * time, 0)), "not on the head"),
        (ball_on_a_wall, "not on the head"),
        (passer_by, "not on the head"),
        (lambda time, pose: UPRIGHT.see(pose)[::-1, ::-1].copy(), "upside down"),
        (lambda time, pose: UPRIGHT.see(pose)[:, ::-1].copy(), "pan axis is reversed"),
        (lambda time, pose: ON_ITS_SIDE.see(pose), "on its side"),
        (lambda time, pose: UPRIGHT.see(Pose(0, pose.tilt)), "pan axis hardly turns"),
    ],
)
def test_a_picture_that_does_not_follow_halts_the_head_within_20_degrees(look, cause, policy):
    path, error = drive(look, policy, 12)
    assert cause in error
    assert np.hypot(*path[:, 1:].T).max() < 20


@pytest.mark.parametrize("camera", [{"delay_s": 0.5}, {"fps": 8}])
def test_a_late_or_slow_camera_is_caught_as_soon(camera):
    path, error = drive(lambda time, pose: UPRIGHT.see(Pose()), bolting, 8, camera)
    assert "not on the head" in error
    assert np.hypot(*path[:, 1:].T).max() < 20


def test_a_camera_that_falls_off_in_the_middle_of_a_run_is_caught():
    def look(time, pose):
        return UPRIGHT.see(Pose(min(pose.pan, math.radians(25)), 0))

    path, error = drive(look, pursuing(15), 10)
    assert "not on the head" in error
    assert 25 < path[:, 1].max() < 45


@pytest.mark.parametrize("speed_deg_s", [10, 30])
@pytest.mark.parametrize(
    "look",
    [
        lambda time, pose, rate: blank(time),
        lambda time, pose, rate: captioned_wall(time, pose),
        # A subject that fills the view, or a base that turns the other way.
        lambda time, pose, rate: UPRIGHT.see(Pose(pose.pan - rate * time, pose.tilt)),
        lambda time, pose, rate: UPRIGHT.see(
            Pose(pose.pan - rate * time + 0.05 * math.sin(2 * time), pose.tilt)
        ),
    ],
)
def test_a_sound_rig_pursues_whatever_it_sees(look, speed_deg_s):
    rate, seconds = math.radians(speed_deg_s), 90 / speed_deg_s
    path, error = drive(lambda time, pose: look(time, pose, rate), pursuing(speed_deg_s), seconds)
    assert not error
    assert np.median(np.abs(path[:, 1] - speed_deg_s * path[:, 0])) < 1


@pytest.mark.parametrize("period_s", [0.6, 0.8, 1.0])
def test_a_subject_whose_own_motion_drowns_the_dither_is_no_fault(period_s):
    def look(time, pose):
        sway = 0.1 * math.sin(math.tau * time / period_s) + 0.1 * math.sin(13 * time)
        return UPRIGHT.see(Pose(pose.pan - min(time, 1) * math.radians(30) + sway, pose.tilt))

    _, error = drive(look, pursuing(30), 8)
    assert not error


def glancing(time, pose):
    return Aim(Pose.from_degrees(*[(0, 0), (25, 5), (20, -10), (-15, 0), (-12, 3)][int(time) % 5]))


def test_a_sound_rig_moves_as_it_would_unchecked(monkeypatch):
    checked, error = drive(lambda time, pose: UPRIGHT.see(pose), glancing, 5)
    monkeypatch.setattr("saccadia.hal.rig.MountCheck", lambda spec, head: None)
    unchecked, _ = drive(lambda time, pose: UPRIGHT.see(pose), glancing, 5)
    assert not error
    assert np.abs(checked - unchecked).max() < 1


@pytest.mark.parametrize(("fov_deg", "delay_s"), [(45, 0.06), (80, 0.06), (60, 0.16), (60, 0)])
def test_a_rig_that_is_only_roughly_known_is_no_fault(fov_deg, delay_s):
    optics = Optics(fov_deg=fov_deg)
    _, error = drive(lambda time, pose: optics.see(pose), glancing, 10, None, {"delay_s": delay_s})
    assert not error
