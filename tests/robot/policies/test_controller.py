"""The controller's behaviour in closed loop, in small worlds that no benchmark uses."""

import numpy as np
import pytest
from controlled import ball, play, targets, travel_deg
from worlds import RED_BALL

from saccadia.attention.modes import Mode
from saccadia.hal.geometry import separation
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.criteria import angle_to_box


def test_it_saccades_to_a_mover_pursues_it_and_fixates_when_it_stops():
    moments = play(4, ball((2, 1.5), (-1, 1.5)))
    modes = [moment.decision.mode for moment in moments]
    assert [modes[12], modes[60], modes[-1]] == [Mode.SACCADE, Mode.PURSUIT, Mode.FIXATION]
    errors = [separation(m.truth.pose, m.truth.targets[0].direction) for m in moments[30:]]
    assert np.degrees(np.median(errors)) < 0.6
    assert len(targets(moments)) == 1


def test_the_head_rests_in_a_still_flickering_scene():
    assert travel_deg(play(3, weather={"flicker": 0.08})) == 0


def test_it_waits_for_a_target_to_come_out_from_behind_a_screen():
    screen = {"at": [5, 0, 0], "size_m": [0.1, 1.2, 3], "colour": "navy"}
    moments = play(4.5, ball((2.2, 1.2), (-3, 1.2)), scenery=[screen])
    assert sum(not moment.truth.targets[0].visible for moment in moments) > 20
    assert moments[-1].is_on(0)
    assert len(targets(moments)) == 1


def test_it_turns_to_a_newcomer_and_says_so():
    newcomer = ball((-1, 2.6), (-1, 0.5), colour="yellow", start_s=1.5, speed_m_s=0.7)
    moments = play(3.2, ball((2.2, 1.2), (-3, 1.2), speed_m_s=0.5), newcomer)
    assert moments[40].is_on(0) and moments[-1].is_on(1)
    turn = f"turning to track {moments[-1].decision.target}, something new"
    assert turn in {moment.decision.reason for moment in moments}


@pytest.mark.parametrize(("idle", "comes_back"), [("return", True), ("hold", False)])
def test_after_a_target_has_gone_for_good_it_comes_back(idle, comes_back):
    door = {"at": [5, -5, 0], "size_m": [0.1, 4, 4], "colour": "navy"}
    leaver = ball((1, 1.2), (-5, 1.2), speed_m_s=2)
    pans = [m.truth.pose.degrees()[0] for m in play(5.5, leaver, scenery=[door], idle=idle)]
    assert min(pans) < -25
    assert (pans[-1] > -10) == comes_back


def test_motion_that_goes_nowhere_stops_holding_the_head():
    bush = {"shape": "bush", "sway": 1, "heading_deg": 90, "stand": {"at": [[8, 2]]}}
    moments = play(9, bush)
    assert targets(moments[:60])
    assert travel_deg(moments[220:]) == 0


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
