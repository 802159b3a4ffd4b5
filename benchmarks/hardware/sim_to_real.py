"""The same controller in pure simulation, and in real time through the serial driver.

    python -m benchmarks.hardware.sim_to_real

It takes about four minutes, and needs a machine with a core to spare.
"""

import math
from contextlib import closing

import numpy as np

from saccadia.hal.geometry import Pose, separation
from saccadia.hal.ptu.emulator.emulated_head import EmulatedHead
from saccadia.hal.spec import RigSpec
from saccadia.robot.calibration.calibration import calibrate
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.metrics.summary import Metrics
from saccadia.scenarios.registry import make_policy
from saccadia.scenarios.scenario import load_scenario
from saccadia.sim.backend import SimBackend

SEEDS = range(5)
HIDDEN_DELAY_S = 0.021


def episode(scenario, seed, motion_delay_s=None, **options):
    """Return the metrics, the loop's rate, and the pose errors in degrees during pursuit."""
    with closing(make_env(scenario, **options)) as env:
        policy, metrics = make_policy("attention", env), Metrics(env.rig.spec.limits)
        observation, info = env.reset(seed=seed)
        if motion_delay_s is not None:
            env.rig.devices.head.driver.link.motion_delay_s = motion_delay_s
        policy.reset()
        metrics.add(info)
        steps, errors, ended = 0, [], False
        while not ended:
            observation, _, _, ended, info = env.step(policy(observation))
            metrics.add(info)
            steps += 1
            if policy.decision.mode.name == "PURSUIT":
                estimate = Pose(*observation["pose"].tolist())
                errors.append(math.degrees(separation(estimate, info["truth"].pose)))
    return metrics.summary(), steps / info["t"], errors


def compare():
    print("| bus-stop | Time on target | Pursuit error | Steps a second |\n|---|---|---|---|")
    for name, ptu in (("simulation", None), ("driver and emulator", "emulator")):
        runs = [episode("bus-stop", seed, ptu=ptu) for seed in SEEDS]
        on, error = (
            np.mean([run[0][key] for run in runs])
            for key in ("time_on_target", "pursuit_error_deg")
        )
        print(f"| {name} | {on:.1%} | {error:.2f}° | {min(run[1] for run in runs):.1f} |")


def pose_error():
    """The driver is told only the delay that calibration measured, not the unit's own."""
    rig = RigSpec.parse({"head": {"motion_delay_s": HIDDEN_DELAY_S}})
    found = calibrate(SimBackend(rig, load_scenario("bus-stop").world, open_head=EmulatedHead))
    delay = found.head.motion_delay_s
    errors = episode("pursuit", 0, delay, ptu="emulator", rig=rig, seconds=30)[2]
    print(f"\nDelay from command to motion: {HIDDEN_DELAY_S} s, measured as {delay} s")
    print(f"Pose error in pursuit, 95th percentile: {np.percentile(errors, 95):.2f}°")


if __name__ == "__main__":
    compare()
    pose_error()
