import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from saccadia.hal.geometry import Pose, separation
from saccadia.hal.limits import Limits
from saccadia.hal.support.errors import InputError

LIMITS = Limits()
anything = st.builds(Pose, st.floats(), st.floats())
permitted = st.builds(Pose.from_degrees, st.floats(-158, 158), st.floats(-46, 31))


@given(anything, permitted)
@example(Pose(math.nan, math.inf), Pose())
@example(Pose(-9, 0), Pose.from_degrees(158, 0))
def test_any_request_becomes_a_step_within_range_and_amplitude(request, pose):
    step = LIMITS.reachable(request, pose)
    assert separation(step, pose) <= math.radians(9)
    assert step == pytest.approx(LIMITS.in_range(step))


@given(anything)
def test_any_velocity_is_held_to_the_speed_limit(velocity):
    assert all(abs(rate) <= math.radians(60) for rate in LIMITS.in_speed(velocity))


def test_a_near_aim_is_untouched():
    assert LIMITS.reachable(Pose(0.1, 0.05), Pose()) == Pose(0.1, 0.05)


def test_a_far_aim_is_reached_by_a_chain_of_full_saccades():
    goal, pose, saccades = Pose.from_degrees(40, 0), Pose(), 0
    while pose != goal:
        pose, saccades = LIMITS.reachable(goal, pose), saccades + 1
    assert saccades == 5


def test_the_far_end_is_not_reached_round_the_back():
    limits = Limits(pan_deg=(-180, 180))
    step = limits.reachable(Pose.from_degrees(-179, 0), Pose.from_degrees(179, 0))
    assert 170 <= step.degrees()[0] < 179


def test_a_reversed_range_is_refused():
    with pytest.raises(InputError, match="pan_deg"):
        Limits.parse({"pan_deg": [30, -30]})
