"""Finding a thing, and telling it from others, by how it looks."""

import math

import cv2
import numpy as np
import pytest

from saccadia.attention.detection.appearance import AppearanceModel
from saccadia.attention.detection.colours import colour_distance, colour_signature
from saccadia.attention.detection.detections import Picture, size_of
from saccadia.hal.geometry import Pinhole, Pose

CAMERA = Pinhole.from_fov(320, 240, math.radians(40))
HALF_SIZE = np.array([12, 36]) / CAMERA.focal_px
RED, BLUE = (170, 30, 30), (30, 40, 150)


def picture(x=160, scale=1.0, coat=RED, trousers=BLUE, ground=0):
    noise = np.random.default_rng(ground).uniform(60, 200, (30, 40, 3))
    image = cv2.resize(noise, (320, 240), interpolation=cv2.INTER_CUBIC).clip(0, 255).astype("u1")
    parts = (5, -36, -26, (220, 180, 150)), (12, -26, 4, coat), (8, 4, 36, trousers)
    for half, top, bottom, colour in parts if x else ():
        corners = np.rint((x, 120) + scale * np.array([(-half, top), (half, bottom)])).astype(int)
        cv2.rectangle(image, *corners.tolist(), colour, -1)
    return Picture(image, CAMERA, Pose(), 0.0)


def test_it_finds_the_thing_before_another_background_and_not_the_background_alone():
    model, size = AppearanceModel(picture(), np.zeros(2), HALF_SIZE), size_of(HALF_SIZE)
    score, direction = model.find(picture(170, ground=1), np.zeros(2), size)
    assert CAMERA.pixels(direction, Pose()) == pytest.approx((170, 120), abs=2)
    assert score > 0.6 > 0.4 > model.find(picture(None), np.zeros(2), size).score


@pytest.mark.parametrize("scale", [0.9, 1.1])
def test_it_tells_which_way_the_size_has_changed(scale):
    model = AppearanceModel(picture(), np.zeros(2), HALF_SIZE)
    growth = model.learn(picture(scale=scale), np.zeros(2), size_of(HALF_SIZE), 0)
    assert 0.2 < growth / (scale - 1) < 1.5


def test_colours_tell_clothes_apart_from_top_to_bottom_whatever_the_background():
    ours, moved, swapped = (
        colour_signature(each, np.zeros(2), HALF_SIZE)
        for each in (picture(), picture(ground=1), picture(coat=BLUE, trousers=RED))
    )
    assert 2 * colour_distance(ours, moved) < colour_distance(ours, swapped)
