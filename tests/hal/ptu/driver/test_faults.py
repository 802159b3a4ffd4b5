"""Connecting to a unit in any state, and outlasting what goes wrong afterwards."""

import logging
import re

import numpy as np
import pytest
from ptu_bench import Bench

from saccadia.hal.support.errors import DeviceError

ODD_QUIRKS = {
    "banner": False,
    "input_during_reset": "dropped",
    "halt_keeps_target": True,
    "setup_while_moving": "refused",
    "illegal_command": "What?",
    "sweep_deg_s": 60,
}
each_quirk = pytest.mark.parametrize("quirks", [{}, ODD_QUIRKS], ids=["usual", "odd"])


def assert_works(bench):
    goal = np.clip(bench.estimate + 5, -25, 25)
    assert bench.go(goal, 4)[-1] == pytest.approx(goal, abs=0.25)
    assert bench.estimate == pytest.approx(bench.pose, abs=0.01)
    assert bench.head.health().fault == ""


def seconds_until(bench, condition):
    start = bench.clock.now()
    while not condition():
        assert bench.clock.now() < start + 60
        bench.step((15, 0))
    return bench.clock.now() - start


@each_quirk
@pytest.mark.parametrize(
    "left",
    ["", "ED FT ", "CV PS300 ", "S PP3000 TP600 ", "LD ", "PP30", "R", "DS", "PS40 PP3000 ", "R "],
)
def test_connects_whatever_state_the_unit_was_left_in(left, quirks):
    bench = Bench(left, quirks)
    bench.wait(2)
    assert np.abs(bench.pose).max() < 25
    assert_works(bench)
    assert bench.unit.unit.modes.limits == "E"
    assert not [c for c in bench.handshake if re.fullmatch(r"LD|D[SF]|R.?|@.*T\)|[PT][ABUL]\d+", c)]


def test_a_half_typed_move_is_not_carried_out():
    assert Bench("PP300").pose.tolist() == [0, 0]


@each_quirk
def test_connects_during_power_up(quirks):
    assert_works(Bench(quirks=quirks, prepare=lambda unit: unit.power_cycle(-121.0, 1.5)))


def test_resolution_and_limits_are_read_from_the_unit():
    bench = Bench("WPE WTF R ", limits={"tilt_deg": (-80, 80)})
    assert bench.go((10, 35), 3)[-1] == pytest.approx((10, 31), abs=0.25)
    assert bench.head.health().errors == 0


def test_an_uncalibrated_unit_is_not_reset_unasked():
    with pytest.raises(DeviceError, match=r"not calibrated.*check --reset"):
        Bench("WPQ ")


def test_silence_names_the_port_the_command_and_the_rate():
    with pytest.raises(DeviceError, match="simulated head: 'H' got no reply at 9600 baud"):
        Bench(unit={"baud": 19200})


def test_the_pace_is_learnt_from_the_unit():
    bench = Bench(unit={"command_s": 0.2})
    assert_works(bench)
    assert bench.head.health().errors == 0


def test_the_e_series_is_sent_combined_commands():
    bench = Bench(unit={"model": "e46-17"})
    bench.go((3, -6), 0.3)
    assert bench.unit.commands[0] == "B58,-117,1166,1166"


def test_a_raised_baud_rate_lasts_for_the_run():
    bench = Bench(run_baud=38400)
    bench.unit.inject("power", 0.0)
    bench.wait(20)
    assert bench.unit.unit.baud == 38400
    assert_works(bench)
    bench.head.close()
    bench.wait(1)
    assert bench.unit.unit.baud == 9600
    assert_works(Bench("@(38400,0,F) ", run_baud=38400))


@each_quirk
@pytest.mark.parametrize("fault", ["drop", "garble", "split", "late", "refuse"])
def test_the_run_carries_on_through_a_bad_reply(fault, quirks, caplog):
    caplog.set_level(logging.INFO)
    for start in (0.1, 0.37, 0.8):
        bench = Bench(quirks=quirks)
        bench.pursue((15, -4), start)
        bench.unit.inject(fault, start)
        errors, _ = bench.pursue((15, -4), 3)
        assert errors[-15:].max() < 0.5
        assert bench.head.health()[1:] == (fault != "split", "")
        assert bench.unit.furthest_deg <= 9
    if fault == "refuse":
        assert re.search(r"head: '[PT].*' got the reply '! Illegal argument'", caplog.text)


def test_a_late_reply_is_not_taken_for_the_next_commands():
    bench = Bench()
    bench.go((8, -3), 1)
    for _ in range(4):
        bench.unit.inject("late", bench.clock.now())
        for _ in range(50):
            bench.wait(0.04)
            assert bench.estimate == pytest.approx(bench.pose, abs=0.01)
    assert bench.head.health().errors == 4


@each_quirk
@pytest.mark.parametrize("seed", range(3))
def test_a_storm_of_bad_replies_breaks_no_limit(seed, quirks):
    bench, rng = Bench(quirks=quirks, seed=seed), np.random.default_rng(seed)
    bench.unit.fault_rate = 0.1
    for _ in range(40):
        bench.pursue(rng.uniform(-50, 50, 2), 1)
    assert bench.head.health().errors > 20
    assert bench.unit.furthest_deg <= 9
    bench.unit.fault_rate = 0
    bench.go((0, 0), 8)
    assert_works(bench)


@each_quirk
@pytest.mark.parametrize("left", ["", "ED FT DS "], ids=["factory", "saved terse"])
@pytest.mark.parametrize("fault", ["power", "unplug"])
@pytest.mark.parametrize("moving", [True, False])
def test_an_outage_is_reported_within_two_seconds_and_outlasted(fault, moving, left, quirks):
    bench = Bench(left, quirks)
    bench.go((15, 0), 0.1 if moving else 1.03)
    bench.unit.inject(fault, bench.clock.now())
    assert seconds_until(bench, lambda: bench.head.health().fault) < 2
    assert re.match(r"simulated head: '\w+' got no reply", bench.head.health().fault)
    seconds_until(bench, lambda: not bench.head.health().fault)
    assert_works(bench)


def test_a_slow_unit_is_missed_as_soon_and_found_where_it_was_left():
    bench = Bench(command_s=0.2)
    bench.go((15, 0), 3.1)
    bench.unit.inject("unplug", bench.clock.now())
    assert seconds_until(bench, lambda: bench.head.health().fault) < 2
    seconds_until(bench, lambda: not bench.head.health().fault)
    assert bench.head.state(bench.clock.now() - 1).pose.degrees() == pytest.approx(bench.pose)


@each_quirk
def test_a_blink_of_the_power_is_not_taken_for_a_limit_hit(quirks):
    bench = Bench(quirks=quirks | {"sweep_deg_s": 50_000})
    bench.go((15, 0), 1)
    bench.unit.power_cycle(bench.clock.now(), 0.01)
    seconds_until(bench, lambda: bench.head.health().fault)
    seconds_until(bench, lambda: not bench.head.health().fault)
    assert_works(bench)


@pytest.mark.parametrize("delay", [0.0, 0.01, 0.02, 0.03, 0.9])
def test_a_limit_hit_halts_the_head_and_ends_the_run(delay):
    bench = Bench()
    bench.go((15, 15), 0.1)
    bench.wait(delay)
    bench.unit.inject("limit", bench.clock.now())
    bench.wait(0.5)
    with pytest.raises(DeviceError, match=r"pan axis hit a limit.*'!P'.*check --reset"):
        bench.head.health()
    assert "H" in bench.unit.commands


@each_quirk
def test_halt_stops_a_pursuit(quirks):
    bench = Bench(quirks=quirks)
    bench.pursue((20, 0), 1)
    bench.head.halt()
    bench.wait(2)
    assert bench.pose[0] < 21.5
    assert bench.estimate == pytest.approx(bench.pose, abs=0.01)


def test_the_reach_is_in_the_rigs_signs():
    reach = np.degrees(Bench(tilt_sign=-1).head.reach)
    assert reach == pytest.approx(np.array([(-158.9, -31.1), (158.9, 46.6)]), abs=0.05)
