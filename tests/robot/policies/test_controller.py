"""The controller's behaviour in closed loop, in small worlds that no benchmark uses."""

from typing import NamedTuple

import numpy as np
import pytest
from worlds import RED_BALL, WALL

from saccadia.attention.modes import Mode
from saccadia.hal.geometry import separation
from saccadia.hal.support.errors import InputError
from saccadia.robot.policies.policy import Decision
from saccadia.scenarios.criteria import ON_TARGET, angle_to_box
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.registry import make_policy
from saccadia.scenarios.scenario import Scenario
from saccadia.sim.truth import Truth


class Moment(NamedTuple):
    decision: Decision
    truth: Truth

    def is_on(self, index):
        return angle_to_box(self.truth.pose, self.truth.targets[index]) <= ON_TARGET


def ball(*points, colour="red", **path):
    route = {"points": [[6, *point] for point in points], "speed_m_s": 1.0, "then": "stay", **path}
    return {**RED_BALL, "colour": colour, "texture": "patches", "worth": "always", "path": route}


def play(seconds, *actors, scenery=(), weather=None, policy="attention", **settings):
    world = {"scenery": [WALL, *scenery], "actors": actors, "weather": weather or {}}
    with make_env(Scenario.parse({"format": 1, "world": world}), seconds=seconds) as env:
        controller = make_policy(policy, env, **settings)
        observation, info = env.reset(seed=0)
        controller.reset()
        moments = []
        for _ in range(round(30 * seconds)):
            action = controller(observation)
            moments.append(Moment(controller.decision, info["truth"]))
            observation, _, _, _, info = env.step(action)
    return moments


def travel_deg(moments):
    poses = [moment.truth.pose for moment in moments]
    return np.degrees(sum(map(separation, poses, poses[1:])))


def targets(moments):
    return {moment.decision.target for moment in moments} - {None}


def test_it_saccades_to_a_mover_pursues_it_and_fixates_when_it_stops():
    moments = play(4, ball((2, 1.5), (-1, 1.5)))
    modes = [moment.decision.mode for moment in moments]
    assert [modes[8], modes[60], modes[-1]] == [Mode.SACCADE, Mode.PURSUIT, Mode.FIXATION]
    errors = [separation(m.truth.pose, m.truth.targets[0].direction) for m in moments[30:]]
    assert np.degrees(np.median(errors)) < 0.6
    assert len(targets(moments)) == 1


def test_the_head_rests_in_a_still_flickering_scene():
    assert travel_deg(play(3, weather={"flicker": 0.08})) == 0


def test_it_waits_for_a_target_to_come_out_from_behind_a_screen():
    screen = {"at": [5, 0, 0], "size_m": [0.1, 1.2, 3], "colour": "navy"}
    rival = ball((-2.6, 2.6), (-0.8, 2.6), colour="yellow", start_s=1, speed_m_s=0.5)
    moments = play(4.5, ball((2.2, 1.2), (-3, 1.2)), rival, scenery=[screen])
    assert sum(not moment.truth.targets[0].visible for moment in moments) > 20
    assert moments[-1].is_on(0)
    assert len(targets(moments)) == 1


def test_motion_that_goes_nowhere_stops_holding_the_head():
    bush = {"shape": "bush", "sway": 1, "heading_deg": 90, "stand": {"at": [[8, 2]]}}
    moments = play(7, bush)
    assert targets(moments[:60])
    assert travel_deg(moments[150:]) == 0


@pytest.mark.parametrize(("preset", "kept"), [("robot", 1), ("follow", 0)])
def test_only_follow_stays_with_one_that_stands_still_while_another_passes(preset, kept):
    passer = ball((-2, 2.5), (3, 2.5), colour="yellow", start_s=2.5, speed_m_s=0.8)
    assert play(5.5, ball((1.5, 1), (0, 1)), passer, preset=preset)[-1].is_on(kept)


def test_a_cue_draws_the_gaze_to_something_still():
    def red(image):
        return image[..., 0].astype(int) - image[..., 1] > 90

    still = {**RED_BALL, "stand": {"at": [[6, 2, 2]]}}
    assert play(1.5, still, cue=red)[-1].is_on(0)
    assert play(1.5, still, saliency=red)[-1].is_on(0)
    assert not play(1.5, still)[-1].is_on(0)


@pytest.mark.parametrize(
    "settings",
    [
        {"policy": "argmax"},
        {"preset": "viewer"},
        # As printed, the paper finds sensor noise rarer than the mover.
        {"policy": "paper", "motion": {"noise_floor": 2.2}},
    ],
)
def test_the_other_ways_to_choose_also_turn_towards_a_lone_mover(settings):
    last = play(1.5, ball((2.5, 1.5), (1, 1.5), speed_m_s=0.5), **settings)[-1]
    assert np.degrees(angle_to_box(last.truth.pose, last.truth.targets[0])) < 6


@pytest.mark.parametrize("setting", [{"priority": [{"pan_deg": [0, 9]}]}, {"longest_dwell_s": 2}])
def test_the_paper_refuses_a_setting_that_it_could_not_heed(setting):
    with pytest.raises(InputError, match=f"paper: {min(setting)} needs targets"):
        play(1, policy="paper", **setting)
