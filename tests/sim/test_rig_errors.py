"""A simulated rig that differs from what its policy is told."""

import csv
import math

import numpy as np
import pytest
from click.testing import CliRunner
from made_up_video import write_video
from worlds import CLEAN, RED_BALL, centroid, frames, redness, yard

from saccadia.cli import saccadia
from saccadia.hal.contracts import HeadState
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec
from saccadia.scenarios.backends import measure_rig
from saccadia.scenarios.env_settings import resolve_env
from saccadia.sim.backend import SimBackend
from saccadia.sim.footage.footage import Footage
from saccadia.sim.rig_errors import Backlash

MIDDLE = np.array([79.5, 59.5])


@pytest.fixture(params=["world", "footage"])
def red_spot(request, tmp_path):
    """Something red that stands to the right of home."""
    if request.param == "world":
        return yard(RED_BALL | {"stand": {"at": [[6, -1.5, 1.35]]}})
    image = np.full((240, 320, 3), 90, np.uint8)
    image[112:128, 200:216] = 255, 0, 0
    times = np.arange(75) / 30
    video = write_video(tmp_path / "spot.mkv", [image] * 75, times, "ffv1", "bgr0", fps=30)
    return Footage.parse({"video": video, "fov_deg": 90})


def started(world, **errors):
    spec = RigSpec.parse({"camera": CLEAN | {"delay_s": 0.1}, "errors": errors})
    rig = Rig(SimBackend(spec, world))
    return rig, rig.reset(np.random.default_rng(0))


def spot(frame):
    return centroid(redness(frame.capture.image))


def apparent_pan_deg(frame):
    """Where a policy would place the spot."""
    return math.degrees(frame.intrinsics.directions(spot(frame), frame.pose)[0])


@pytest.mark.parametrize("error", [0.1, -0.1])
def test_a_longer_lens_magnifies_and_the_policy_is_not_told(red_spot, error):
    exact, wrong = started(red_spot)[1], started(red_spot, focal_length=error)[1]
    assert spot(wrong) - MIDDLE == pytest.approx((1 + error) * (spot(exact) - MIDDLE), abs=0.4)
    assert wrong.intrinsics == exact.intrinsics


def test_true_boxes_fit_the_picture_of_the_true_lens():
    rig, first = started(yard(RED_BALL | {"stand": {"at": [[6, -2, 1.35]]}}), focal_length=0.2)
    (box,) = rig.backend.boxes()
    assert (box.x + box.w / 2, box.y + box.h / 2) == pytest.approx(spot(first) + 0.5, abs=0.5)


@pytest.mark.parametrize(("error", "late_s"), [(0.1, 0.1), (-1 / 15, -1 / 15), (-0.2, -0.1)])
def test_a_wrong_delay_pairs_a_picture_with_the_pose_of_another_moment(red_spot, error, late_s):
    rig, first = started(red_spot, delay_s=error)
    taken = frames(rig, 45, pan_rate=-0.2)
    assert rig.time - taken[-1].capture.time == pytest.approx(0.1, abs=0.002)
    then, stamped = (rig.backend.truth(rig.time - 0.1 - s).pose.pan for s in (late_s, 0))
    slip_deg = math.degrees(stamped - then)
    assert abs(slip_deg) > 0.5
    assert apparent_pan_deg(taken[-1]) - apparent_pan_deg(first) == pytest.approx(slip_deg, abs=0.2)


def test_backlash_leaves_the_camera_behind_the_pose_that_is_reported(red_spot):
    rig, first = started(red_spot, backlash_deg=2)
    for rate in (-0.2, 0.2):
        last = frames(rig, 30, rate)[-1]
        lag_deg = math.degrees(last.pose.pan - rig.backend.truth(last.capture.time).pose.pan)
        assert lag_deg == pytest.approx(math.copysign(1, rate), abs=0.1)
        assert apparent_pan_deg(last) - apparent_pan_deg(first) == pytest.approx(lag_deg, abs=0.2)


def out_and_back(time):
    rate = 1.0 if time < 1 else -1.0
    pan = max(0.0, 1 - abs(time - 1))
    return HeadState(Pose(pan, -pan), AngularVelocity(rate, -rate))


@pytest.mark.parametrize("order", [1, -1])
def test_the_camera_rests_while_the_slack_is_taken_up_whatever_was_asked_before(order):
    backlash = Backlash(out_and_back, play=0.2, start=0.0)
    expected = [(-0.1, 0, 0), (0.05, 0, 0), (0.5, 0.4, 1), (1.15, 0.9, 0), (1.5, 0.6, -1)]
    for time, pan, rate in expected[::order]:
        pose, velocity = backlash.state(time)
        assert (*pose, *velocity) == pytest.approx((pan, -pan, rate, -rate))


def test_calibration_finds_the_true_view_and_delay():
    errors = {"focal_length": 0.1, "delay_s": 0.05}
    measured = measure_rig(resolve_env("quiet-room", {"errors": errors}))
    assert measured.camera.fov_deg == pytest.approx(55.4, abs=0.7)
    assert measured.camera.delay_s == pytest.approx(0.11, abs=0.01)
    assert measured.errors == RigSpec().errors


def test_eval_takes_the_errors_and_zero_changes_nothing(tmp_path):
    def scores(*errors):
        out = tmp_path / "-".join(("out", *errors))
        options = [word for error in errors for word in ("--set", f"rig.errors.{error}")]
        common = "eval pursuit --policy tracker --seeds 1 --seconds 1.5 --jobs 1 --out"
        result = CliRunner().invoke(saccadia, [*common.split(), str(out), *options])
        assert result.exit_code == 0, result.output
        return list(csv.reader((out / "episodes.csv").read_text().splitlines()))

    exact = scores()
    assert scores("focal_length=0", "delay_s=0", "backlash_deg=0") == exact
    assert scores("focal_length=0.1", "delay_s=0.05", "backlash_deg=0.3") != exact
