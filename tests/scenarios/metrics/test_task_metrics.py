"""The metrics of watching, following and resting, on episodes worked out on paper."""

import math

import gymnasium as gym
import numpy as np
import pytest

import saccadia
from saccadia.hal.geometry import AngularSize, AngularVelocity, Pose
from saccadia.hal.limits import Limits
from saccadia.scenarios.benchmark.planning import plan_episodes
from saccadia.sim.truth import Truth, TruthTarget

HALF = AngularSize(math.radians(1), math.radians(4))


def person(identity, pan_deg, visible=True, worth=True):
    direction = Pose.from_degrees(pan_deg, 0)
    return TruthTarget(identity, "person", direction, HALF, AngularVelocity(), 5, visible, worth)


def scored(task, pan_deg, targets, target=lambda t: None, seconds=12):
    metrics = saccadia.Metrics(Limits(), task)
    for t in (np.arange(seconds * 20 + 1) / 20).tolist():
        followed = 0 if task == "follow" else None
        truth = Truth(t, Pose.from_degrees(pan_deg(t), 0), tuple(targets(t)), followed)
        info = {"t": t, "commands_sent": 0, "truth": truth}
        metrics.add(info, target=target(t), reward=0.5 if t else None)
    return metrics.summary()


def test_a_newcomer_is_timed_until_noticed_or_gone():
    def targets(t):
        return [person(0, 0), *[person(1, 20)] * (t >= 2), *[person(2, -30)] * (4 <= t <= 9)]

    summary = scored("watch", lambda t: 20 * (t >= 3), targets)
    assert summary["time_to_notice_s"] == pytest.approx((1 + 5) / 2)
    assert (summary["targets_seen"], summary["return"]) == (pytest.approx(2 / 3), 120)


@pytest.mark.parametrize(
    ("target", "unreported"),
    [(lambda t: 5, 1), (lambda t: None, 1), (lambda t: 5 + (t > 4), 0), (lambda t: 5 + (t > 1), 1)],
)
def test_a_switch_is_reported_only_by_a_timely_change_of_id(target, unreported):
    def pan_deg(t):
        return 10 if 4 < t <= 7 or 9 < t <= 9.5 else 0

    summary = scored(
        "follow", pan_deg, lambda t: [person(0, 0), person(1, 10, worth=False)], target
    )
    assert (summary["identity_switches"], summary["unreported_switches"]) == (1, unreported)
    assert summary["time_on_target"] == pytest.approx(8.5 / 12)
    assert math.isnan(summary["recovery"])


def test_following_is_judged_within_one_degree():
    for task, share in ("watch", 1), ("follow", 0):
        assert scored(task, lambda t: 2.5, lambda t: [person(0, 0)])["time_on_target"] == share


def test_recovery_counts_returns_and_not_blinks():
    def targets(t):
        is_hidden = 1 < t < 3 or 5 < t < 5.5 or 6 < t < 8
        return [person(0, 0 if t < 2 else 20 if t < 7 else -20, visible=not is_hidden)]

    assert scored("follow", lambda t: 20 * (t > 4.5), targets)["recovery"] == 0.5


def test_a_false_target_is_one_reported_or_a_move_made_without_one():
    def pan_deg(t):
        return np.interp(t, [2, 2.5, 6, 6.5], [0, 10, 10, 20])

    assert scored("rest", pan_deg, lambda t: [])["false_targets"] == 2
    assert (
        scored("rest", pan_deg, lambda t: [], lambda t: 1 if 2 < t < 3 else None)["false_targets"]
        == 2
    )
    assert scored("rest", lambda t: 0, lambda t: [], lambda t: int(t // 5))["false_targets"] == 3


def test_shake_is_what_smoothing_takes_away():
    assert scored("rest", lambda t: 5 * t, lambda t: [])["shake_deg"] < 1e-6
    shaky = scored("rest", lambda t: 5 * t + math.sin(2 * math.pi * 3 * t), lambda t: [])
    assert shaky["shake_deg"] == pytest.approx(math.sqrt(0.5), abs=0.01)


@pytest.mark.filterwarnings("ignore:.*out of date")
def test_a_task_that_shows_its_target_has_a_new_id_and_the_old_one_is_unchanged():
    for version, task, starts_at_home in (0, "watch", True), (1, "follow", False):
        with gym.make(f"Saccadia/Crossing-v{version}", pictures=False) as env:
            observation, info = env.reset(seed=0)
        assert (env.unwrapped.task, "follow_box" not in info) == (task, starts_at_home)
        assert (not observation["pose"].any()) == starts_at_home


def test_presets_stand_side_by_side():
    episodes = plan_episodes(["pursuit"], ["attention", "still"], [0], presets=["robot", "follow"])
    assert [(episode.name[1], episode.options.get("preset")) for episode in episodes] == [
        ("attention[robot]", "robot"),
        ("attention[follow]", "follow"),
        ("still", None),
    ]
