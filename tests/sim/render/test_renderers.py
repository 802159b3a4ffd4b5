"""The fast renderer against the direct one, and both against geometry."""

import math

import cv2
import numpy as np
import pytest
from worlds import RED_BALL, centroid, redness, yard

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.scenarios.scenario import load_scenario
from saccadia.sim.render.bullet_scene import BulletScene
from saccadia.sim.render.cache import LruCache
from saccadia.sim.render.direct import DirectRenderer
from saccadia.sim.render.tiled import TiledRenderer
from saccadia.sim.world.actors import Actors
from saccadia.sim.world.scenery import Scenery
from saccadia.sim.world.world import World

CAMERA = Pinhole.from_fov(320, 240, math.radians(60))
SMALL = CAMERA.resized(160, 120)


def renderers(scenery, camera, samples=1):
    fine = camera.resized(camera.width * samples, camera.height * samples)
    return TiledRenderer(scenery, camera, scenery.eye), DirectRenderer(scenery, fine)


def softened(image, camera):
    image = cv2.resize(image, (camera.width, camera.height), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), 1)


@pytest.fixture(scope="module")
def street():
    return Scenery(load_scenario("bus-stop").world, BulletScene())


@pytest.mark.parametrize(
    ("time", "pan_deg", "tilt_deg"), [(3, 20, 0), (7, 42, -9), (17, -14, 6), (12, 5, -20)]
)
def test_the_renderers_agree_on_the_bus_stop(street, time, pan_deg, tilt_deg):
    tiled, direct = renderers(street, CAMERA, samples=2)
    pose, actor_poses = Pose.from_degrees(pan_deg, tilt_deg), Actors(street, 1).actor_poses(time)
    (fast, depth), (reference, true_depth) = (
        r.draw(pose, actor_poses, True) for r in (tiled, direct)
    )
    error = np.abs(softened(fast, CAMERA) - softened(reference, CAMERA)).mean(axis=2)
    on_actors = (fast != tiled.draw(pose, [], False)[0]).any(axis=2)
    assert error.mean() < 4
    assert on_actors.mean() > 0.01
    assert error[on_actors].mean() < 6
    depth_error = np.abs(depth / true_depth[::2, ::2] - 1)
    assert np.median(depth_error) < 0.01
    assert np.median(depth_error[on_actors]) < 0.01


def test_turning_the_head_makes_far_less_false_motion_with_tiles(street):
    before, after = Pose.from_degrees(20, -3), Pose.from_degrees(20.5, -3)
    back = CAMERA.homography(after, CAMERA, before)

    def shimmer(renderer):
        first, second = (renderer.draw(pose, [], False)[0] for pose in (before, after))
        second = cv2.warpPerspective(second, back, (320, 240), flags=cv2.INTER_CUBIC)
        return np.abs(softened(first, CAMERA) - softened(second, CAMERA))[9:-9, 9:-9].mean()

    tiled, direct = map(shimmer, renderers(street, CAMERA))
    assert tiled < 0.5
    assert tiled < direct / 4


@pytest.mark.parametrize("fov_deg", [4, 60, 140])
def test_tiles_leave_no_gap_at_any_pose(fov_deg):
    white = {"shape": "room", "at": [0, 0, -3], "size_m": [9, 9, 9], "colour": "white"}
    floor = {"at": [0, 0, -3], "size_m": [9, 9, 0.1], "colour": "white"}
    scenery = Scenery(World.parse({"scenery": [white, floor]}), BulletScene())
    camera = Pinhole.from_fov(33, 47, math.radians(fov_deg))
    tiled = TiledRenderer(scenery, camera, scenery.eye)
    for pose in np.random.default_rng(0).uniform(
        (-3.2, -1.5), (3.2, 1.5), (3 if fov_deg < 9 else 40, 2)
    ):
        image, depth = tiled.draw(Pose(*pose), [], True)
        assert image.min() > 150
        assert depth.min() > 0.5


def test_a_mover_glides_to_where_the_truth_says_within_a_fraction_of_a_pixel():
    route = {"points": [[6, -2.5, 1], [5, 0, 2]], "speed_m_s": 0.5}
    scenery = Scenery(yard(RED_BALL | {"path": route}), BulletScene())
    cast, pose, errors = Actors(scenery, 0), Pose(-0.1, 0.05), []
    tiled, _ = renderers(scenery, SMALL)
    for time in np.arange(0, 4, 1 / 30):
        seen = centroid(redness(tiled.draw(pose, cast.actor_poses(time), False)[0]))
        errors.append(seen - SMALL.pixels(np.array(cast.targets(time)[0].direction), pose))
    assert np.abs(errors).max() < 0.5
    assert np.abs(np.diff(errors, axis=0)).mean() < 0.05


def test_scenery_hides_what_is_behind_it_in_the_picture_and_in_the_truth():
    places = [[6, 1.8, 1.4], [2, 0.6, 1.4]]
    for place, is_seen in zip(places, (False, True), strict=True):
        scenery = Scenery(yard(RED_BALL | {"stand": {"at": [place]}}), BulletScene())
        cast = Actors(scenery, 0)
        assert cast.targets(0)[0].visible == is_seen
        for renderer in renderers(scenery, SMALL):
            assert (
                redness(renderer.draw(Pose(), cast.actor_poses(0), False)[0]).sum() > 1
            ) == is_seen


def test_the_right_picture_agrees_with_a_second_camera():
    scenery = Scenery(yard(RED_BALL | {"stand": {"at": [[4, -0.5, 1.4]]}}), BulletScene())
    actor_poses = Actors(scenery, 0).actor_poses(0)
    tiled, direct = renderers(scenery, SMALL, samples=2)
    (left, depth, right), (_, _, reference) = (
        r.draw_pair(Pose(), actor_poses, 0.2) for r in (tiled, direct)
    )
    assert depth[5, 100] == pytest.approx(10, rel=0.01)
    assert np.abs(softened(right, SMALL) - softened(reference, SMALL)).mean() < 4
    shift = centroid(redness(left)) - centroid(redness(right))
    assert shift == pytest.approx((SMALL.focal_px * 0.2 / 3.85, 0), abs=0.5)


def test_a_bus_that_reaches_behind_the_camera_is_still_drawn_right():
    bus = {"shape": "bus", "heading_deg": 0, "stand": {"at": [[2, -2.6]]}}
    scenery = Scenery(yard(bus), BulletScene())
    actor_poses = Actors(scenery, 0).actor_poses(0)
    fast, reference = (
        r.draw(Pose(-0.4, 0), actor_poses, False)[0] for r in renderers(scenery, SMALL, 2)
    )
    assert np.abs(softened(fast, SMALL) - softened(reference, SMALL)).mean() < 6


def test_the_store_forgets_what_was_used_longest_ago():
    store, made = LruCache(budget_bytes=25_000), []

    def make(name):
        made.append(name)
        return np.zeros(10_000, np.uint8)

    for name in "abacab":
        store.get(name, make, name)
    assert made == list("abcb")
