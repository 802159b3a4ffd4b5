"""Tracks from made-up detections."""

import math

import numpy as np
import pytest

from saccadia.attention.detection.detections import Detection, Source
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.tracking.tracker import Tracker
from saccadia.hal.geometry import Pose

HALF_SIZE = np.radians([1.5, 4])


def blob(time, pan_deg, speed_deg_s, **more):
    direction, velocity = np.radians([pan_deg, 0]), np.radians([speed_deg_s, 0])
    return Detection(Source.MOTION, time, direction, HALF_SIZE, velocity, rate_noise=0.05, **more)


def tracked(seconds, detections_at):
    tracker = Tracker(TrackingSettings())
    for time in np.arange(0, seconds, 1 / 30):
        tracker.predict(time)
        tracker.update(detections_at(time), Pose())
    return tracker


def test_two_that_cross_keep_their_ids():
    tracker = tracked(2, lambda t: [blob(t, -10 + 10 * t, 10), blob(t, 10 - 10 * t, -10)])
    assert {track.id: round(np.degrees(track.velocity[0])) for track in tracker.confirmed} == {
        1: 10,
        2: -10,
    }


@pytest.mark.parametrize("doubt", [{"solidity": 0.3}, {"is_fixed": True}])
def test_an_insect_or_a_speck_gets_no_id(doubt):
    assert tracked(1, lambda t: [blob(t, 10 * t, 10)]).confirmed
    assert not tracked(1, lambda t: [blob(t, 10 * t, 10, **doubt)]).confirmed


def test_what_flows_in_one_place_does_not_travel():
    assert not tracked(2, lambda t: [blob(t, 0, 10)]).tracks[0].is_travelling


@pytest.mark.parametrize(("speed_deg_s", "is_awaited"), [(5, True), (40, False)])
def test_a_fast_thing_is_not_awaited_as_long_as_a_slow_one(speed_deg_s, is_awaited):
    tracker = tracked(2, lambda t: [blob(t, speed_deg_s * t, speed_deg_s)] * bool(t < 1))
    assert bool(tracker.confirmed) == is_awaited


def test_a_late_box_is_applied_at_its_own_time():
    def late(time):
        seen = time - 0.3
        box = Detection(Source.BOX, seen, np.radians([10 * seen, 0]), HALF_SIZE)
        return [box] if round(30 * time) % 10 == 0 else []

    (track,) = tracked(4, late).confirmed
    assert math.degrees(track.direction[0]) == pytest.approx(10 * track.time, abs=0.5)


def test_tracks_are_limited_in_number():
    def swarm(time):
        return [blob(time, pan, 1) for pan in range(-170, 170, 5)]

    assert len(tracked(0.2, swarm).tracks) == TrackingSettings().most_tracks
