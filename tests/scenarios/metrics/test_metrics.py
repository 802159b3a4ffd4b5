"""The metrics, against episodes whose scores are worked out on paper."""

import math

import pytest

from saccadia.hal.geometry import Pose
from saccadia.hal.limits import Limits
from saccadia.scenarios.metrics.summary import METRICS, Metrics
from saccadia.sim.truth import Truth, TruthTarget


def target(pan_deg, tilt_deg=0, *, id=0, half_deg=1, visible=True, worth=True):
    direction, half = Pose.from_degrees(pan_deg, tilt_deg), Pose.from_degrees(half_deg, half_deg)
    return TruthTarget(id, "ball", direction, half, Pose(), 5.0, visible, worth)


def scored(pan_deg, targets, seconds=4, task="track"):
    """Score a head that follows `pan_deg(t)` among `targets(t)`, at 100 steps a second."""
    metrics = Metrics(Limits(), task)
    for step in range(seconds * 100 + 1):
        t = step / 100
        truth = Truth(t, Pose.from_degrees(pan_deg(t), 0), tuple(targets(t)))
        metrics.add({"t": t, "commands_sent": 7 + step // 10, "truth": truth})
    return metrics.summary()


def test_an_approach_that_overshoots_and_settles():
    def pan_deg(t):
        return min(20 * t, 22) if t < 1.5 else 20

    scores = scored(pan_deg, lambda t: [target(20)])
    # The box reaches 1° from the centre, so the gaze is on it from 17°, at 0.85 s.
    assert scores["shake_deg"] > 0
    assert scores == pytest.approx(
        {
            **dict.fromkeys(scores, math.nan),
            "shake_deg": scores["shake_deg"],
            "time_on_target": (4 - 0.85) / 4,
            "time_to_acquire_s": 0.85,
            "pursuit_error_deg": 0,
            "within_3_deg": (4 - 0.85) / 4,
            "overshoot_deg": 2,
            "targets_seen": 1,
            "time_to_find_s": math.nan,
            "travel_deg": 24,
            "reversals": 1,
            "commands_sent": 40,
        },
        abs=0.011,
        nan_ok=True,
    )
    assert list(scores) == list(METRICS)


def test_a_target_never_reached_costs_all_the_time_that_it_was_there():
    scores = scored(lambda t: 0, lambda t: [target(30)] if t >= 1 else [])
    assert scores["time_on_target"] == scores["targets_seen"] == 0
    assert scores["time_to_acquire_s"] == pytest.approx(3)
    assert scores["pursuit_error_deg"] == pytest.approx(30)


@pytest.mark.parametrize(
    "other", [target(40, visible=False), target(40, 60), target(0, worth=False)]
)
def test_time_with_nothing_to_look_at_is_not_scored(other):
    assert (
        scored(lambda t: 0, lambda t: [target(0, id=1) if t < 1 else other])["time_on_target"] == 1
    )
    assert math.isnan(scored(lambda t: 0, lambda t: [other])["time_on_target"])


def test_a_distractor_earns_nothing():
    scores = scored(lambda t: 0, lambda t: [target(0, worth=False), target(20, id=1)])
    assert scores["time_on_target"] == 0


def test_reversals_leave_out_tremor():
    assert scored(lambda t: 0.1 * math.sin(20 * t), lambda t: [])["reversals"] == 0
    assert scored(lambda t: 5 * math.sin(math.tau * t), lambda t: [])["reversals"] == 8


def test_a_search_finds_only_by_dwelling_near_the_centre():
    def targets(t):
        return [target(10 * (i + 1), id=i, half_deg=4) for i in range(5)]

    stepping = scored(lambda t: 10 * int(t), targets, 6, "search")
    assert stepping["time_to_find_s"] == pytest.approx(4.25)
    assert stepping["targets_seen"] == 1
    for pan_deg in (lambda t: min(60 * t, 60), lambda t: 10 * int(t) + 3.5):
        missing = scored(pan_deg, targets, 6, "search")
        assert (missing["targets_seen"], missing["time_to_find_s"]) == (0, 6)


def test_without_truth_the_heads_own_pose_gives_travel():
    metrics = Metrics(Limits())
    for step in range(11):
        metrics.add({"t": step, "commands_sent": step}, Pose.from_degrees(step, 0))
    assert metrics.summary()["travel_deg"] == pytest.approx(10)
    assert math.isnan(metrics.summary()["time_on_target"])
