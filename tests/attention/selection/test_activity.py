"""Where an idle head is sent."""

import math

import numpy as np
import pytest

from saccadia.attention.presets import AttentionSettings
from saccadia.attention.saliency.motion import Motion
from saccadia.attention.selection.activity import Activity
from saccadia.hal.geometry import Pinhole, Pose

CAMERA = Pinhole.from_fov(64, 48, math.radians(60))


def traffic_at(pan_deg, tilt_deg):
    """Return a frame's motion, which covers 8° round one place."""
    directions = np.radians(np.indices((9, 9)).reshape(2, -1).T - 4 + (pan_deg, tilt_deg))
    ones = np.ones(len(directions))
    return Motion(
        CAMERA,
        Pose(),
        0.1,
        *[None] * 2,
        directions,
        None,
        30 * ones,
        ones,
        None,
        None,
        0 * ones[:2],
    )


def watched(motion, **settings):
    activity = Activity(CAMERA, AttentionSettings.parse(settings))
    for _ in range(30):
        activity.update([], motion)
    return activity


def test_it_rests_on_motion_that_it_does_not_follow():
    activity = watched(traffic_at(15, -9))
    goal = activity.best_view(Pose())
    assert goal.degrees() == pytest.approx((15, -9), abs=4.1)
    assert activity.best_view(goal) is None


def test_it_never_rests_in_an_ignore_zone():
    goal = watched(traffic_at(15, -9), ignore=[{"pan_deg": [12, 40]}]).best_view(Pose())
    assert 8 < goal.degrees()[0] < 12
