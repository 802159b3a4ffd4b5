"""Weather, light and a camera's faults neither move the head nor keep it from a mover."""

import pytest
from controlled import ball, play, targets, travel_deg

DISTURBANCES = {
    "snow": {"weather": {"snow": {}}},
    "insects": {"weather": {"insects": {"darts_hz": 1}}},
    "shadow": {"weather": {"cloud_shadow": {}}},
    "lamp": {"weather": {"daylight": 0.4, "lamps": [{"pan_deg": 12, "on_s": 0.5, "for_s": 0.7}]}},
    "bands": {"weather": {"flicker": 0.08}, "camera": {"readout_s": 0.03}},
    "night": {"camera": {"night": {"on_s": 0.5}}},
    "clock": {"camera": {"clock": {}}},
    "specks": {"camera": {"specks": {"count": 3}}},
    "repeats": {"camera": {"sensor_fps": 10}},
}


@pytest.mark.parametrize("name", DISTURBANCES)
def test_the_head_rests_and_then_follows_a_mover(name):
    moments = play(4, ball((1.5, 1.3), (-2, 1.3), start_s=2), **DISTURBANCES[name])
    assert travel_deg(moments[:60]) < 2
    assert all(moment.is_on(0) for moment in moments[90:])


def test_a_screen_becomes_familiar():
    moments = play(11, weather={"screens": [{"pan_deg": 12}]})
    # At 5.5 s it cuts to a far stronger motion, which is new again.
    has_target = [moment.decision.target is not None for moment in moments]
    assert sum(has_target[:90]) > 45 and not any(has_target[240:])


def test_a_mover_is_seen_through_snow_that_has_become_familiar():
    moments = play(6.5, ball((1.5, 1.3), (-2, 1.3), start_s=5), weather={"snow": {}})
    assert travel_deg(moments[:150]) < 2
    assert moments[-1].is_on(0)


@pytest.mark.parametrize("fps", [5, 8])
def test_a_slow_camera_follows_a_mover(fps):
    moments = play(5, ball((1.5, 1.3), (-3, 1.3), speed_m_s=0.6), camera={"fps": fps})
    assert all(moment.is_on(0) for moment in moments[2 * fps :])


def test_follow_rests_on_one_who_fidgets():
    fidget = ball((0.9, 1.3), (1, 1.35), (0.92, 1.25), speed_m_s=0.3, then="return")
    moments = play(6, fidget, preset="follow")
    assert moments[-1].is_on(0) and travel_deg(moments[60:]) < 4


def test_the_head_does_not_chase_what_it_could_not_catch():
    racer = ball((5, 1.3), (-5, 1.3), speed_m_s=9, then="repeat", gap_s=0.2)
    assert not targets(play(3, racer))
