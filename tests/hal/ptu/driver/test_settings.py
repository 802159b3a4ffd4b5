"""The driver keeps an owner's limits, and leaves the unit as it found it."""

import math
import re

import numpy as np
import pytest
from ptu_bench import Bench, Spy, settings_of

from saccadia.hal.ptu.driver.driver import Driver
from saccadia.hal.ptu.models import Quirks
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import DeviceError

USER_LIMITS = "PNU-175 PXU350 TNU-70 TXU105 LU "
REACH_DEG = np.array([(-9, -3.6), (18, 5.4)])
each_quirk = pytest.mark.parametrize(
    "quirks",
    [
        {},
        {"limit_queries": "enforced"},
        {"user_limits": "unreadable"},
        {"reset_keeps_user_limits": False, "input_during_reset": "dropped"},
    ],
    ids=str,
)


class Wire:
    """A driver and a unit, from before the first byte."""

    def __init__(self, left="", quirks=None, reset=False, seed=0, **head):
        spec = RigSpec.parse({"head": head})
        self.unit = Spy(spec.head, np.random.default_rng(seed), Quirks(**quirks or {}))
        self.unit.receive(left.encode(), -60.0)
        self.unit.transmit(0.0)
        self.found = settings_of(self.unit)
        self.driver, self.time = Driver(spec, "unit", reset=reset), 0.0

    def run(self, until):
        driver, unit = self.driver, self.unit
        while not (driver.finished or until()):
            self.time = max(self.time, min(driver.wake_at, unit.next_output))
            if received := unit.transmit(self.time, driver.link.baud):
                driver.receive(received, self.time)
            if command := driver.advance(self.time):
                unit.receive(command, self.time, driver.link.baud)

    def connect(self):
        self.run(lambda: self.driver.ready)

    def close(self):
        self.driver.close()
        self.driver.wake_at = self.time
        self.run(lambda: False)


def assert_keeps_to_the_limits(bench):
    errors = bench.head.health().errors
    assert np.degrees(bench.head.reach) == pytest.approx(REACH_DEG, abs=0.01)
    assert bench.go((60, 25), 2)[-1] == pytest.approx(REACH_DEG[1], abs=0.25)
    assert bench.go((-60, -25), 2)[-1] == pytest.approx(REACH_DEG[0], abs=0.25)
    assert bench.head.health()[1:] == (errors, "")
    assert bench.unit.unit.modes.limits == "U"


@each_quirk
@pytest.mark.parametrize("model", ["d46-17", "e46-17"])
def test_user_limits_are_kept(model, quirks):
    bench = Bench(USER_LIMITS, quirks, model=model)
    assert_keeps_to_the_limits(bench)
    assert not [c for c in bench.handshake if re.fullmatch(r"LE|DS|[PT][NX]U.+", c)]


@pytest.mark.parametrize("left", ["", "LD ", "PXU350 "])
@pytest.mark.parametrize("user_limits", ["readable", "absent"])
def test_otherwise_the_factory_limits_are_turned_on(left, user_limits):
    bench = Bench(left, {"user_limits": user_limits})
    assert "LE" in bench.handshake
    assert math.degrees(bench.head.reach[1].pan) == pytest.approx(158.9, abs=0.1)


@each_quirk
@pytest.mark.parametrize("saved", ["", "DS "])
@pytest.mark.parametrize("fault", ["power", "unplug"])
def test_user_limits_outlast_an_outage(fault, saved, quirks):
    bench = Bench(USER_LIMITS + saved, quirks)
    bench.unit.inject(fault, 0.0)
    bench.wait(30)
    assert_keeps_to_the_limits(bench)


def test_user_limits_that_collapse_in_a_power_cut_end_the_run():
    bench = Bench("PNU0 PXU0 DS " + USER_LIMITS)
    bench.unit.inject("power", 0.0)
    bench.wait(30)
    with pytest.raises(DeviceError, match="lost its user limits"):
        bench.head.health()


@each_quirk
@pytest.mark.parametrize("uncalibrated", ["", "WPQ "])
def test_user_limits_outlast_a_reset(uncalibrated, quirks):
    wire = Wire(USER_LIMITS + uncalibrated, quirks, reset=True)
    wire.connect()
    assert np.degrees(wire.driver.reach) == pytest.approx(REACH_DEG, abs=0.01)
    assert wire.unit.unit.modes.limits == "U"


def test_a_head_outside_its_user_limits_comes_back_in():
    bench = Bench("PNU700 PXU1400 LU ")
    assert bench.pose == pytest.approx((36, 0), abs=0.01)
    assert bench.estimate == pytest.approx(bench.pose)
    assert bench.go((50, 0), 1)[-1] == pytest.approx((50, 0), abs=0.25)
    assert bench.head.health().errors == 0


@each_quirk
def test_spoilt_replies_change_no_limit_and_no_setting(quirks):
    for seed in range(30):
        wire = Wire(USER_LIMITS + "CV ", quirks, seed=seed, run_baud=38400)
        wire.unit.fault_rate = 0.05
        wire.connect()
        assert np.degrees(wire.driver.reach) == pytest.approx(REACH_DEG, abs=0.01)
        wire.close()
        assert settings_of(wire.unit) == wire.found


@pytest.mark.parametrize("left", ["", "ED FT CV ", "FT PS300 TS2000 ", "ED " + USER_LIMITS])
def test_the_settings_are_restored_wherever_connecting_is_interrupted(left):
    for commands in range(1, 90):
        wire = Wire(left, run_baud=38400)
        wire.run(lambda: wire.driver.link.sent >= commands)  # noqa: B023
        wire.close()
        assert settings_of(wire.unit) == wire.found, wire.unit.commands
    assert wire.driver.controller


def test_the_settings_are_restored_when_connecting_fails():
    wire = Wire("CV WPQ ", run_baud=38400)
    wire.connect()
    assert "not calibrated" in str(wire.driver.failure)
    assert settings_of(wire.unit) == wire.found


def test_a_reset_that_is_interrupted_leaves_the_settings_alone():
    wire = Wire(quirks={"input_during_reset": "dropped"}, reset=True)
    wire.run(lambda: wire.driver.link.markers)
    wire.close()
    assert settings_of(wire.unit) == wire.found


@pytest.mark.parametrize("ending", ["close", "limit"])
def test_restoring_the_speed_does_not_start_a_halted_head(ending):
    bench = Bench("CV ", {"halt_keeps_target": True})
    bench.pursue((8, 0), 1)
    bench.head.close() if ending == "close" else bench.unit.inject("limit", bench.clock.now())
    bench.wait(5)
    assert bench.pose[0] < 9
    assert settings_of(bench.unit) == Wire("CV ").found
