"""How well, and how safely, the simulated head follows aims."""

import math

import numpy as np
import pytest
from bench import VirtualBench
from hypothesis import given
from hypothesis import strategies as st
from ptu_bench import FRAME_S, Bench, Spy

from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec
from saccadia.robot.env.observation import to_aim

LINKS = [{}, {"command_s": 0.1}, {"model": "d46-70"}, {"model": "e46-17", "command_s": 0.004}]


def moves(bench):
    return [command for command in bench.unit.commands if command[2:]]


@pytest.mark.parametrize("speed", [0.5, 1.5, 5, 15, 25, 40])
def test_pursuit_of_a_noisy_aim(speed):
    errors, estimates = Bench().pursue((0.97 * speed, -0.24 * speed), 3.5, noise=0.15)
    assert np.median(errors[15:]) < 0.35
    assert estimates.max() < 0.05


@pytest.mark.parametrize("velocity", [(15, 0), (14, -5), (11, -10)])
def test_ten_commands_a_second_still_pursue_without_oscillating(velocity):
    bench = Bench(command_s=0.09)
    errors, _ = bench.pursue(velocity, 4, noise=0.05)
    path = [bench.unit.state(time).pose.pan for time in np.arange(0, 4, 0.01)]
    assert np.median(errors[45:]) < 0.5
    assert min(np.diff(path)) >= 0


def test_a_saccade_starts_with_the_next_command_on_the_larger_axis():
    bench = Bench()
    bench.go((3, -6), 0.3)
    assert moves(bench) == ["TP-117", "PP58"]
    assert bench.pose == pytest.approx((3, -6), abs=0.03)


@pytest.mark.parametrize("link", LINKS)
def test_saccades_chain_without_overshoot(link):
    bench = Bench(**link)
    path = bench.go((60, -20), 4)
    assert (np.diff(path * (1, -1), axis=0) >= 0).all()
    assert path[-1] == pytest.approx((60, -20), abs=0.25)
    if not link:
        assert np.argmax(path[:, 0] > 59.5) * FRAME_S < 60 / 50


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("velocity", [(8, 5), (-40, 10), (60, -60)])
def test_a_zero_action_brings_the_head_to_rest(link, velocity):
    bench = Bench(**link)
    bench.pursue(velocity, 0.7)
    path = [bench.pose]
    for _ in range(30):
        bench.step(bench.estimate)
        path.append(bench.pose)
    assert (np.diff(path, axis=0) * np.sign(velocity) > -0.06).all()
    bench.unit.commands.clear()
    for _ in range(60):
        bench.step(bench.estimate)
    assert moves(bench) == []
    assert (bench.pose == path[-1]).all()


def test_jitter_in_a_still_aim_moves_nothing():
    bench, rng = Bench(), np.random.default_rng(0)
    bench.go((5.09, 1.91), 0.5)
    bench.unit.commands.clear()
    for _ in range(150):
        bench.step(rng.uniform((4.9, 1.9), (5.1, 2.1)), rng.uniform(-0.5, 0.5, 2))
    assert moves(bench) == []


def test_a_moving_aim_expires_when_the_policy_stalls():
    bench = Bench()
    bench.pursue((10, 0), 1)
    bench.wait(5)
    assert 10 < bench.pose[0] < 13.5


def test_a_head_found_outside_its_range_is_led_back_within_reach():
    bench = Bench(limits={"pan_deg": (40, 60)})
    assert bench.go((50, 0), 2)[-1] == pytest.approx((50, 0), abs=0.25)
    assert bench.unit.furthest_deg <= 9


def test_the_estimate_follows_the_unit_when_the_delay_is_misjudged():
    bench = Bench(unit={"motion_delay_s": 0.024})
    bench.pursue((20, 5), 2)
    bench.go((30, 0), 1.5)
    assert bench.estimate == pytest.approx(bench.pose, abs=0.01)


numbers = st.sampled_from([-1, 0, 1, math.nan, math.inf, -math.inf]) | st.floats(-1.5, 1.5)
actions = st.lists(st.tuples(st.tuples(*[numbers] * 4), st.integers(1, 25)), max_size=12)
limits = st.sampled_from(
    [
        {},
        {"pan_deg": (-12.01, 20), "tilt_deg": (-3, 0), "speed_deg_s": 20},
        {"amplitude_deg": 2, "speed_deg_s": 140},
        {"amplitude_deg": 30, "speed_deg_s": 300, "tilt_deg": (-89, 89)},
    ]
)


@given(actions, limits, st.sampled_from(LINKS), st.sampled_from([1, -1]))
def test_no_actions_take_the_true_head_past_a_limit(actions, limits, link, sign):
    spec = RigSpec.parse({"limits": limits, "head": link | {"pan_sign": sign, "tilt_sign": sign}})
    backend = VirtualBench(spec, firmware=Spy)
    backend.look = lambda pose: None
    rig, limits = Rig(backend), spec.limits
    rig.reset(np.random.default_rng(0))
    for action, repeats in actions:
        for _ in range(repeats):
            rig.aim(to_aim(action, rig.state().pose, limits))
            rig.next_frame()
            pose, velocity = backend.head.true_state(rig.time)
            assert limits.in_range(pose) == pytest.approx(pose, abs=1e-9)
            assert max(map(abs, velocity)) <= limits.speed + 1e-9
    assert backend.firmware.furthest_deg <= limits.amplitude_deg
    assert rig.health().errors == 0
