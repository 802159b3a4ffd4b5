import math

import cv2
import numpy as np
import pytest
from pytest import approx
from search_scenes import texture

from saccadia.attention.saliency.maxima import local_maxima
from saccadia.attention.saliency.motion import MotionSaliency, MotionSettings
from saccadia.attention.saliency.rarity import Rarity, self_information
from saccadia.hal.geometry import Pinhole, Pose

WIDE = Pinhole.from_fov(640, 480, math.radians(100))
CAMERA = Pinhole.from_fov(320, 240, math.radians(60))
GRAIN_PX = 6


def film(frames, pan_deg_s=0.0, mover_px=0, flicker=0.0, camera=CAMERA):
    """Yield noisy pictures, with their poses, of a textured wall and maybe a patch crossing it."""
    rng = np.random.default_rng(0)
    for frame in range(frames):
        world, pose = texture(640, 480, 1, GRAIN_PX), Pose.from_degrees(pan_deg_s * frame / 30, 0)
        if mover_px:
            left = 260 + mover_px * frame
            world[216:264, left : left + 48] = texture(48, 48, 2, GRAIN_PX)
        view = WIDE.homography(Pose(), camera, pose)
        picture = cv2.warpPerspective(world, view, (camera.width, camera.height))
        lit = picture * (0.8 + flicker * (frame % 2)) + rng.normal(0, 2, picture.shape)
        yield lit.clip(0, 255).astype(np.uint8), pose


def last_motion(pictures, camera=CAMERA, with_pose=True, **settings):
    saliency = MotionSaliency(MotionSettings(**settings), camera)
    return [
        saliency.update(image, 1 / 30, pose if with_pose else None) for image, pose in pictures
    ][-1]


@pytest.mark.parametrize("flow", ["sparse", "farneback"])
@pytest.mark.parametrize("pan_deg_s", [0, 20])
def test_a_mover_is_the_peak_and_has_its_true_rate_while_the_head_turns(flow, pan_deg_s):
    motion = last_motion(film(8, pan_deg_s, mover_px=2), flow=flow)
    (peak,), _ = local_maxima(motion.saliency, 1)
    truth = WIDE.directions(np.array([260 + 14 + 23.5, 239.5]), Pose())
    assert motion.grid.directions(peak, motion.pose) == approx(truth, abs=math.radians(6.5))
    on_it = (abs(motion.directions - truth) < math.radians(1.5)).all(axis=1)
    true_rate = -2 * 30 / WIDE.focal_px
    assert np.median(motion.rates[on_it], axis=0) == approx((true_rate, 0), abs=0.04)


@pytest.mark.parametrize("with_pose", [True, False])
def test_the_cameras_own_motion_is_not_salient(with_pose):
    assert last_motion(film(8, pan_deg_s=25), with_pose=with_pose).saliency.max() < 0.05


def test_noise_and_flicker_are_salient_only_without_the_floor():
    assert last_motion(film(8, flicker=0.08)).saliency.max() == 0
    unfloored = last_motion(film(8), flow="farneback", noise_floor=0, slowest_deg_s=0.0)
    assert unfloored.saliency.max() > 0.3


@pytest.mark.parametrize("size", [(84, 84), (161, 97), (1280, 720)])
def test_rates_are_in_angles_at_any_picture_size(size):
    camera = CAMERA.resized(*size)
    motion = last_motion(film(4, mover_px=3, camera=camera), camera)
    assert np.percentile(motion.rates[:, 0], 10) == approx(-3 * 30 / WIDE.focal_px, rel=0.35)


def test_self_information_is_eq_2():
    values = np.zeros((10, 10), np.float32)
    values[0, :4], values[1, 0] = 0.5, 1.0
    information = self_information(values.reshape(1, -1), 0.1).reshape(10, 10)
    assert [information[5, 5], information[0, 0], information[1, 0]] == approx(
        -np.log([0.95, 0.04, 0.01])
    )


@pytest.mark.parametrize(("odd_rate", "which"), [((-0.15, 0), 0), ((0.6, 0), 1)])
def test_the_odd_one_stands_out_in_its_own_conspicuity_map(odd_rate, which):
    rates = np.zeros((48, 64, 2))
    for row in (4, 20, 36):
        for column in range(4, 60, 10):
            rates[row : row + 6, column : column + 4] = (0.15, 0)
    rates[20:26, 24:28] = odd_rate
    cells, rarity = np.flatnonzero(rates.any(axis=2)), Rarity((48, 64), floor=0.25)
    for _ in range(20):
        conspicuity = rarity.update(cells, rates.reshape(-1, 2)[cells], 1 / 30, np.zeros(2))[which]
    assert conspicuity[23, 26] > 1.5 * conspicuity[23, 46]


def test_a_plateau_is_one_maximum_at_its_centre():
    saliency = np.zeros((20, 30), np.float32)
    saliency[4:7, 10:15], saliency[15, 3] = 0.5, 0.9
    cells, values = local_maxima(saliency, 5)
    assert cells.tolist() == [[3, 15], [12, 5]]
    assert values == approx([0.9, 0.5])
