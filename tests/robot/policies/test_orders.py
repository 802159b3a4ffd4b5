import math
import threading

import numpy as np
import pytest
from operated import running

from saccadia.attention.modes import Mode
from saccadia.hal.geometry import separation
from saccadia.hal.support.errors import InputError


def ends_at(steps):
    return pytest.approx(steps[-1].view.pose.degrees(), abs=0.3)


def test_a_far_look_is_a_chain_of_limited_saccades_and_then_the_policy_resumes():
    with running() as (policy, advance):
        policy.look_at(30, -10, seconds=1.5)
        steps = advance(1.5)
        assert ends_at(steps) == (30, -10)
        assert max(separation(s.command, s.view.pose) for s in steps) <= math.radians(9.001)
        assert (steps[0].decision.mode, steps[-1].decision.mode) == (Mode.SACCADE, Mode.FIXATION)
        assert steps[0].decision.reason == "told to look at pan 30.0°, tilt -10.0°"
        assert advance(0.1)[-1].decision.aim.direction.degrees() == pytest.approx((-5, 0))


def test_a_pixel_is_taken_from_the_pose_of_its_picture():
    with running() as (policy, advance):
        policy.look_at(20, 0, seconds=None)
        advance(1.5)
        policy.look_at(pixel=(-0.5, 23.5))
        assert ends_at(advance(1.5)) == (20 + policy.context.rig.camera.fov_deg / 2, 0)


def test_hold_and_home_last_until_resume():
    with running() as (policy, advance):
        advance(0.8)
        policy.hold()
        assert ends_at(advance(8)) == (5, 0)
        policy.home()
        assert ends_at(advance(8)) == (0, 0)
        assert policy.order.kind == "home"
        policy.resume()
        assert advance(0.1)[0].decision.reason == "nothing"


def test_an_order_stays_inside_the_permitted_range():
    with running(rig={"limits": {"pan_deg": [-10, 10]}}) as (policy, advance):
        policy.look_at(90, 0)
        steps = advance(1.5)
        assert max(step.info["truth"].pose.degrees()[0] for step in steps) < 10.06
        assert steps[-1].decision.mode == Mode.FIXATION


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"pan_deg": 1},
        {"pan_deg": math.nan, "tilt_deg": 0},
        {"pan_deg": 1, "tilt_deg": 1, "pixel": (1, 1)},
        {"pan_deg": 1, "tilt_deg": 1, "seconds": -1},
        {"pixel": (640, 5)},
    ],
)
def test_a_meaningless_order_is_refused_where_it_is_given(arguments):
    with running() as (policy, _), pytest.raises(InputError):
        policy.look_at(**arguments)


def test_events_tell_the_story_in_order():
    heard = []
    with running() as (policy, advance):
        policy.on_event(heard.append)
        advance(2.5)
    assert [(e.kind, round(e.time), round(e.pan_deg), e.target) for e in heard] == [
        ("saccade", 0, 5, 0),
        ("target_acquired", 0, 5, 0),
        ("target_lost", 1, 5, 0),
        ("saccade", 1, -5, 1),
        ("target_acquired", 1, -5, 1),
        ("target_lost", 2, -5, 1),
    ]


def test_the_last_of_many_orders_from_another_thread_wins():
    with running() as (policy, advance):
        pans = np.linspace(-12, 12, 5000)
        giver = threading.Thread(target=lambda: [policy.look_at(pan, 0, None) for pan in pans])
        giver.start()
        while giver.is_alive():
            advance(0.1)
        assert ends_at(advance(1.5)) == (12, 0)
