import math

import numpy as np
import pytest
from search_scenes import CAMERA, dome_colour, dome_view

from saccadia.attention.search.fixations import gaze_path, sight
from saccadia.attention.search.mosaic import Mosaic
from saccadia.hal.geometry import Pose, to_directions

SHIFT = math.radians(20)


def whole_sphere():
    return Mosaic(Pose(-4, -2), Pose(4, 2), math.radians(6))


@pytest.mark.parametrize("degrees", [(0, 0), (50, -40), (175, 10), (-20, 80)])
def test_a_frame_lands_where_it_was_taken_with_distance_from_the_head(degrees):
    mosaic, pose = whole_sphere(), Pose.from_degrees(*degrees)
    mosaic.add(*dome_view(pose), CAMERA, pose)
    directions = to_directions(mosaic.rays)
    x, y = np.moveaxis(CAMERA.pixels(directions, pose), -1, 0)
    assert mosaic.seen[(x > 3) & (x < 316) & (y > 3) & (y < 236)].all()
    assert not mosaic.seen[(x < 0) | (x > 319) | (y < 0) | (y > 239)].any()
    errors = np.abs(mosaic.colour.astype(int) - dome_colour(directions))[mosaic.seen]
    assert np.quantile(errors, 0.8) <= 1
    assert np.abs(mosaic.nearness[mosaic.seen] - 0.5).max() < 0.005
    assert mosaic.pixels(np.array(pose)) == pytest.approx(mosaic.cell_at(pose)[::-1], abs=0.51)


def test_missing_depth_does_not_erase_what_was_known():
    mosaic, (image, depth) = whole_sphere(), dome_view(Pose())
    mosaic.add(image, depth, CAMERA, Pose())
    mosaic.add(image, depth * 0, CAMERA, Pose())
    assert mosaic.nearness[mosaic.seen].min() > 0.49


def test_the_gate_follows_the_eye_offset_and_the_eye_tracker():
    pose = Pose.from_degrees(30, 0)
    depth = dome_view(pose)[1]
    below = -math.atan(15 / CAMERA.focal_px)
    assert sight(CAMERA, pose, depth, eye_offset_px=15) == pytest.approx((pose.pan, below, 2), 0.01)
    turned = sight(CAMERA, pose, depth, Pose.from_degrees(-20, 0))
    assert turned == pytest.approx((math.radians(10), 0, 2), abs=0.02)
    assert sight(CAMERA, pose, depth, Pose.from_degrees(50, 0)).distance_m == 0


@pytest.mark.parametrize("rate", [15, 30, 200])
@pytest.mark.parametrize("distance", [0, 0.5, 30])
def test_fixations_are_found_at_any_rate_and_distance(rate, distance):
    times = np.arange(0, 2, 1 / rate)
    noise = np.random.default_rng(0).normal(size=(3, len(times)))
    pans = np.radians(np.interp(times, [0.8, 1.2], [0, 90]) + 0.1 * noise[0])
    sights = np.column_stack([pans, 0.002 * noise[1], distance * (1 + 0.005 * noise[2])])
    gaze = gaze_path(times, sights, SHIFT)
    first, second = gaze.fixations
    assert (first.duration_s, second.start_s) == pytest.approx((0.8, 1.2), abs=0.1)
    assert second.direction.degrees() == pytest.approx((90, 0), abs=0.2)
    expected = (0, distance, 0) if distance else (math.nan,) * 3
    assert gaze.points[-1] == pytest.approx(expected, abs=0.02 * distance, nan_ok=True)


def test_a_shift_in_depth_alone_ends_a_fixation():
    times = np.arange(60) / 30
    sights = np.column_stack([0 * times, 0 * times, np.where(times < 1, 1, 3)])
    assert [f.distance_m for f in gaze_path(times, sights, SHIFT).fixations] == [1, 3]


def test_a_walker_who_keeps_looking_at_one_point_fixates():
    times = np.arange(30) / 30
    places = np.outer(times - 0.5, (0, 1, 0))
    offsets = (1.5, 0, 0) - places
    sights = np.column_stack([to_directions(offsets), np.linalg.norm(offsets, axis=1)])
    gaze = gaze_path(times, sights, SHIFT, places)
    assert gaze.fixating.all()
    assert np.allclose(gaze.points, (1.5, 0, 0))
    assert not gaze_path(times, sights, SHIFT).fixating.any()
