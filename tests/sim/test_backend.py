"""The simulated camera and backend, through a rig."""

import gc
import subprocess
import sys
import tracemalloc

import cv2
import numpy as np
import pytest
from worlds import RED_BALL, WALKER, centroid, frames, redness, rig_in, yard

from saccadia.hal.geometry import Pose
from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.sim.backend import SimBackend
from saccadia.sim.randomise import Randomise
from saccadia.sim.render.cache import PICTURES

BUSY = yard(WALKER | {"count": 3}, weather={"rain": 20, "flicker": 0.1, "light_change": 0.3})


def pictures(taken):
    return np.array([frame.capture.image for frame in taken])


def test_a_picture_shows_the_world_and_the_pose_of_one_delay_ago():
    ball = RED_BALL | {"path": {"points": [[6, -2, 1.4], [6, 1, 1.4]], "speed_m_s": 2}}
    rig, first = rig_in(yard(ball), {"delay_s": 0.2})
    assert (rig.time, first.capture.time) == (0, -0.2)
    capture = frames(rig, 24, pan_rate=0.3)[-1].capture
    assert (rig.time, capture.time) == pytest.approx((0.8, 0.6))
    then = rig.backend.truth(capture.time)
    expected = rig.spec.camera.pinhole.pixels(np.array(then.targets[0].direction), then.pose)
    assert then.pose.pan > 0.05
    assert centroid(redness(capture.image)) == pytest.approx(expected, abs=0.5)


def test_the_episode_starts_with_the_first_frame_even_if_homing_took_time():
    spec = RigSpec.parse({"camera": {"width": 32, "height": 32}, "limits": {"pan_deg": [20, 40]}})
    rig = Rig(SimBackend(spec, yard(), renderer="none"))
    rig.reset(np.random.default_rng(0))
    assert rig.time > 0.2
    assert rig.backend.truth(rig.time).time == 0


def test_a_slow_reader_gets_the_newest_picture_and_an_early_deadline_the_last():
    rig, _ = rig_in(yard(), renderer="none")
    _, camera, clock = rig.devices
    clock.sleep_until(0.51)
    newest = camera.read(1.0)
    assert (clock.now(), newest.time) == pytest.approx((0.51, 0.5 - 0.06))
    assert camera.read(0.52) is newest
    assert clock.now() == 0.52


def test_the_same_seed_gives_the_same_bits_whatever_ran_before():
    rig, _ = rig_in(BUSY, {"noise": 3, "exposure_s": 0.01}, seed=5)
    first = pictures(frames(rig, 30, 0.4))
    rig.reset(np.random.default_rng(6))
    other = pictures(frames(rig, 30, -0.4))
    rig.backend.outside_view(0.5, Pose(), (64, 48))
    rig.reset(np.random.default_rng(5))
    assert np.array_equal(pictures(frames(rig, 30, 0.4)), first)
    PICTURES.clear()
    fresh, _ = rig_in(BUSY, {"noise": 3, "exposure_s": 0.01}, seed=5)
    assert np.array_equal(pictures(frames(fresh, 30, 0.4)), first)
    assert not np.array_equal(other[0], first[0])


def test_skipping_the_pictures_changes_neither_truth_nor_timing():
    runs = []
    for renderer in ("tiles", "none"):
        rig, _ = rig_in(BUSY, {"noise": 2}, renderer=renderer)
        last = frames(rig, 20, 0.4)[-1]
        runs.append((last.pose, last.capture.time, rig.backend.truth(rig.time)))
    assert runs[0] == runs[1]
    assert np.ptp(last.capture.image) == 0


def test_noise_has_the_asked_spread_and_no_memory():
    rig, _ = rig_in(yard(), {"noise": 4})
    noise = pictures(frames(rig, 40)) - rig_in(yard())[1].capture.image.astype(float)
    noise = noise[:, :, 80:]  # The navy post would clip at black.
    assert noise.std() == pytest.approx(4, rel=0.05)
    assert abs(noise.mean()) < 0.1
    assert abs((noise[1:] * noise[:-1]).mean()) < 0.1


def test_a_turning_head_blurs_along_its_motion():
    def edges(exposure_s):
        rig, _ = rig_in(yard(), {"exposure_s": exposure_s})
        image = frames(rig, 14, pan_rate=0.9)[-1].capture.image.astype(float)
        return np.array([(np.diff(image, axis=axis) ** 2).mean() for axis in (1, 0)])

    across, down = edges(0.04) / edges(0)
    assert across < 0.5
    assert across < down / 2


def test_auto_exposure_brings_a_dim_scene_up_and_holds_it_as_the_light_changes():
    cloudy = yard(weather={"light_change": 0.6})
    fixed, auto = (
        pictures(frames(rig_in(cloudy, {"auto_exposure": on})[0], 240)).mean(axis=(1, 2, 3))
        for on in (False, True)
    )
    assert auto.mean() == pytest.approx(118, abs=6)
    assert auto.std() / auto.mean() < 0.6 * fixed.std() / fixed.mean()


@pytest.mark.parametrize("renderer", ["tiles", "direct"])
def test_depth_is_metres_along_the_view_and_missing_in_the_sky(renderer):
    world = yard(RED_BALL | {"stand": {"at": [[4, 0, 1.35]]}}, head_heading_deg=0)
    capture = rig_in(world, {"fov_deg": 110}, depth=True, renderer=renderer)[1].capture
    assert capture.depth.dtype == np.float32
    assert capture.depth[[60, 60, 0], [80, 130, 80]] == pytest.approx((3.75, 10, 0), abs=0.05)
    assert capture.right_image is None


def test_a_stereo_rig_gives_a_pair_and_depth_only_when_asked():
    capture = rig_in(yard(), {"baseline_m": 0.3})[1].capture
    left, right = (np.float32(side[:, 90:, 0]) for side in (capture.image, capture.right_image))
    assert cv2.phaseCorrelate(right, left)[0][0] == pytest.approx(138.6 * 0.3 / 10, abs=0.3)
    assert capture.depth is None


def test_a_lens_off_the_axes_sees_parallax():
    ball = RED_BALL | {"stand": {"at": [[4, -0.3, 1.35]]}}
    on_axis, to_the_left = (
        centroid(redness(rig_in(yard(ball, lens_offset_m=[0, left, 0]))[1].capture.image))
        for left in (0, 0.2)
    )
    assert to_the_left - on_axis == pytest.approx((138.6 * 0.2 / 4, 0), abs=0.5)


def test_the_rig_is_randomised_by_seed_within_its_ranges():
    ranges = Randomise.parse({"delay_s": [0.02, 0.2], "noise": [1, 6], "command_s": [0.05, 0.1]})
    drawn = []
    for seed in (0, 1, 0):
        rig, first = rig_in(yard(), seed=seed, renderer="none", randomise=ranges)
        spec = rig.backend.episode_spec
        assert first.capture.time == -spec.camera.delay_s
        drawn.append((spec.camera.delay_s, spec.camera.noise, spec.head.command_s))
    assert drawn[0] == drawn[2]
    assert np.all(np.array(drawn[0]) != drawn[1])
    assert np.all((np.array(drawn) >= (0.02, 1, 0.05)) & (np.array(drawn) <= (0.2, 6, 0.1)))


def test_the_outside_view_shows_the_head_turning_and_the_frame_of_its_view():
    rig, _ = rig_in(yard(WALKER), renderer="none")
    left, right = (rig.backend.outside_view(1, Pose(pan, 0), (240, 180)) for pan in (0.3, -0.3))
    frame_centres = [
        centroid((view == (255, 196, 64)).all(axis=2) * 1.0)[0] for view in (left, right)
    ]
    assert frame_centres[0] < 100 < 140 < frame_centres[1]
    assert np.abs(left[130:165, 105:135].astype(int) - right[130:165, 105:135]).mean() > 10


def test_truth_before_a_reset_and_an_unknown_renderer_are_refused():
    with pytest.raises(InputError, match="reset"):
        SimBackend(RigSpec(), yard()).truth(0)
    with pytest.raises(InputError, match="did you mean 'tiles'"):
        SimBackend(RigSpec(), yard(), renderer="tile")


def test_closing_frees_the_meshes_and_the_client():
    import pybullet

    def cycle():
        rig, _ = rig_in(yard(WALKER), {"width": 32, "height": 32}, renderer="direct")
        rig.close()
        rig.close()

    def clients():
        gc.collect()
        return sum(pybullet.isConnected(client) for client in range(64))

    cycle()
    before = clients()
    tracemalloc.start()
    cycle()
    assert clients() == before
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 100_000


def test_pybullet_prints_nothing():
    code = (
        "from saccadia.sim.render.bullet_scene import *; from saccadia.hal.geometry import Pose;"
        "BulletScene().shoot_head(Pose(), centred_camera(np.ones(3), np.eye(3), 9, 9, 9))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
