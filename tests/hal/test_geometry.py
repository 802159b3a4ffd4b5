import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from saccadia.hal.geometry import Pinhole, Pose, separation, to_rays

CAMERA = Pinhole.from_fov(320, 240, math.radians(60))
poses = st.builds(Pose, st.floats(-3, 3), st.floats(-0.8, 0.8))
pixels = st.tuples(st.floats(0, 319), st.floats(0, 239)).map(np.array)


def test_positive_pan_is_left_and_positive_tilt_is_up():
    left_edge, top_edge = CAMERA.directions(np.array([[-0.5, 119.5], [159.5, -0.5]]), Pose())
    assert np.degrees(left_edge) == approx([30, 0])
    assert top_edge == approx([0, CAMERA.vertical_fov / 2])


@given(poses)
def test_the_centre_pixel_shows_the_pose(pose):
    assert CAMERA.directions(np.array([159.5, 119.5]), pose) == approx(np.array(pose))


@given(poses, pixels)
def test_pixels_and_directions_are_inverse(pose, pixel):
    assert CAMERA.pixels(CAMERA.directions(pixel, pose), pose) == approx(pixel, abs=1e-6)


@given(poses, pixels)
def test_the_homography_keeps_a_pixel_on_its_direction(pose, pixel):
    turned, small = pose.advanced(Pose(0.1, -0.05), 1), CAMERA.resized(64, 48)
    x, y, w = CAMERA.homography(pose, small, turned) @ (*pixel, 1)
    assert [x / w, y / w] == approx(small.pixels(CAMERA.directions(pixel, pose), turned), abs=1e-6)


@given(poses, poses)
def test_separation_is_the_angle_between_the_rays(a, b):
    assert math.cos(separation(a, b)) == approx(to_rays(np.array(a)) @ to_rays(np.array(b)))


def test_pan_does_not_wrap_within_a_picture():
    left_edge = CAMERA.directions(np.array([-0.5, 119.5]), Pose.from_degrees(158, 0))
    assert np.degrees(left_edge) == approx([188, 0])
