"""Weather, light and a camera's faults neither move the head nor keep it from a mover."""

import pytest
from controlled import ball, play, travel_deg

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
    moments = play(9, weather={"screens": [{"pan_deg": 12}]})
    has_target = [moment.decision.target is not None for moment in moments]
    assert sum(has_target[:90]) > 45 and sum(has_target[180:]) < 18
