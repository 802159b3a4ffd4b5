"""The controller's tracks, and orders to follow one of them."""

import numpy as np
import pytest
from controlled import ball, play, targets, travel_deg
from worlds import RED_BALL

from saccadia.hal.support.errors import InputError
from saccadia.robot.env.box import Box
from saccadia.robot.policies.tracks import _distance

CROSSING = ball((2, 1.5), (-2, 1.5)), ball((-2, 1.6), (2, 1.6), colour="yellow")


def test_tracks_say_where_each_mover_is():
    last = play(1, *CROSSING)[-1]
    found = sorted((track.pan_deg, track.tilt_deg) for track in last.tracks)
    true = sorted(target.direction.degrees() for target in last.truth.targets)
    assert np.array(found) == pytest.approx(np.array(true), abs=1.5)
    assert all(track.box and track.label is track.distance_m is None for track in last.tracks)


@pytest.mark.parametrize("by", ["track", "pixel", "box"])
@pytest.mark.parametrize("index", [0, 1])
def test_an_order_holds_either_of_two_through_their_crossing_and_keeps_its_id(by, index):
    chosen = []

    def order(policy, step):
        if step == 25:
            track = sorted(policy.tracks, key=lambda track: -track.pan_deg)[index]
            chosen.append(track.id)
            policy.follow(**{by: {"track": track.id, "pixel": track.box.centre}.get(by, track.box)})

    moments = play(3.5, *CROSSING, each=order)
    assert moments[-1].is_on(index)
    assert targets(moments[27:]) == set(chosen)
    assert moments[-1].decision.reason.endswith("as told")


def test_one_that_stands_is_held_while_another_passes_and_until_resume():
    still = {**RED_BALL, "texture": "patches", "stand": {"at": [[6, 0, 1.5]]}}

    def order(policy, step):
        if step == 0:
            policy.follow(pixel=(160, 120))
        if step == 60:
            policy.resume()

    moments = play(3.2, still, ball((2, 2.6), (-3, 2.6), colour="yellow"), each=order)
    assert all(moment.is_on(0) for moment in moments[10:60])
    assert moments[-1].is_on(1)


def test_it_says_when_it_is_unsure_and_knows_the_followed_one_again():
    screen = {"at": [5, 0, 0], "size_m": [0.1, 1.8, 3], "colour": "navy"}

    def order(policy, step):
        if step == 15:
            policy.follow(track=policy.decision.target)

    moments = play(5, ball((2.4, 1.2), (-3, 1.2)), scenery=[screen], each=order)
    unsure = [moment for moment in moments if moment.decision.reason.startswith("unsure")]
    assert unsure and not targets(unsure)
    assert moments[-1].is_on(0) and moments[-1].decision.target == 1


def test_a_detectors_boxes_become_labelled_tracks_even_of_what_stands_still():
    def detect(image):
        rows, columns = np.nonzero(image[..., 0].astype(int) - image[..., 1] > 90)
        return [(columns.min(), rows.min(), columns.max(), rows.max(), 0.9, "ball")]

    last = play(1.5, {**RED_BALL, "stand": {"at": [[6, 2, 2]]}}, detector=detect)[-1]
    assert last.is_on(0)
    assert [(track.id, track.label) for track in last.tracks] == [(1, "ball")]
    assert "ball 1" in last.decision.reason


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ({"track": 7}, "no track 7 is in view; those in view are: none"),
        ({"track": 1, "pixel": (3, 3)}, "follow takes one of"),
        ({"box": (0.1, 0.1, 0.3, 0.4)}, "not in shares of the picture"),
    ],
)
def test_an_order_that_names_nothing_is_refused(order, message):
    with pytest.raises(InputError, match=message):
        play(0.1, each=lambda policy, step: policy.follow(**order))


def test_a_tracks_distance_is_that_of_the_middle_of_its_box_where_depth_is_known():
    depth = np.full((40, 40), 9.0)
    depth[14:27, 14:27], depth[20, 20] = 3.0, np.nan
    assert _distance(Box(10, 10, 20, 20), depth) == 3
    assert _distance(Box(10, 10, 20, 20), 0 * depth) is None


@pytest.mark.parametrize("size", [(32, 32), (84, 84), (200, 40)])
def test_any_order_and_any_boxes_leave_the_action_finite(size):
    rng, (width, height) = np.random.default_rng(0), size

    def boxes(count):
        corners = rng.uniform(0, size, (count, 2))
        return np.hstack((corners, corners + rng.choice([1.1, 3, 20, 500], (count, 2))))

    def order(policy, step):
        if step % 9 == 0:
            x1, y1, x2, y2 = boxes(1)[0]
            policy.follow(box=(x1, y1, x2 - x1, y2 - y1))
        if step % 31 == 30:
            policy.resume()

    camera = {"width": width, "height": height}
    moments = play(3, *CROSSING, camera=camera, each=order, detector=lambda _: boxes(6))
    assert np.isfinite(
        [[*m.decision.aim.direction, *m.decision.aim.velocity] for m in moments]
    ).all()


def test_one_that_stops_is_held_for_half_a_minute():
    def order(policy, step):
        if step == 8:
            policy.follow(track=policy.decision.target)

    camera = {"width": 160, "height": 120, "fps": 10}
    moments = play(33, ball((1.5, 1.3), (0, 1.3)), camera=camera, each=order)
    assert all(moment.is_on(0) and moment.decision.target == 1 for moment in moments[10:])
    assert travel_deg(moments[40:]) < 1


def test_a_slow_detector_still_draws_the_head():
    still = {**RED_BALL, "stand": {"at": [[6, 1.5, 1.5]]}}
    slow = {"detector": "simulated", "detector_hz": 2, "detector_delay_s": 0.8}
    assert play(3, still, **slow)[-1].is_on(0)
