"""A long real-time run through the serial driver, while the emulator suffers random faults.

    python -m benchmarks.speed.endurance_real_time [MINUTES]

One reply in a hundred is spoilt, and about once a minute the power fails or the cable is pulled.
It fails if anything is NaN, a limit is broken, or memory grows. Linux only.
"""

import logging
import math
import sys
from contextlib import closing

import numpy as np

from benchmarks.speed.resident import resident_mb
from saccadia.hal.geometry import separation
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.registry import make_policy

OUTAGE_EVERY_S = 60
CALM_AFTER_OUTAGE_S = 15
GROWTH_MB = 10


def main(minutes):
    logging.disable(logging.WARNING)
    rng = np.random.default_rng(0)
    with closing(make_env("bus-stop", ptu="emulator", seconds=60 * minutes)) as env:
        policy, limits = make_policy("attention", env), env.rig.spec.limits
        observation, info = env.reset(seed=0)
        policy.reset()
        head, _, clock = env.rig.devices
        head.emulator.firmware.fault_rate = 0.01
        next_outage, sweeps_until = rng.exponential(OUTAGE_EVERY_S), 0.0
        steps = outages = reported = recovered = 0
        memory, furthest, fastest, ended = [], 0.0, 0.0, False
        while not ended:
            action, earlier = policy(observation), info["fault"]
            observation, reward, _, ended, info = env.step(action)
            steps += 1
            reported += bool(info["fault"] and not earlier)
            recovered += bool(earlier and not info["fault"])
            assert all(
                np.isfinite(value).all() for value in (action, reward, *observation.values())
            )
            # The unit's own power-up sweep knows nothing of the limits.
            if info["t"] > sweeps_until:
                target = head.true_state(math.inf).pose
                pose, velocity = head.true_state(clock.now())
                assert limits.in_range(pose) == pose
                furthest = max(furthest, math.degrees(separation(target, pose)))
                fastest = max(fastest, *map(abs, velocity.degrees()))
            if next_outage < info["t"] < 60 * minutes - CALM_AFTER_OUTAGE_S:
                fault = str(rng.choice(["power", "unplug"]))
                head.emulator.inject(fault)
                outages += 1
                sweeps_until = info["t"] + 10 * (fault == "power")
                next_outage = info["t"] + CALM_AFTER_OUTAGE_S + rng.exponential(OUTAGE_EVERY_S)
            if info["t"] >= 6 * minutes * (len(memory) + 1) - 1e-3:
                memory.append(round(resident_mb()))
    print(f"{steps} steps, {info['commands_sent']} commands, {info['link_errors']} link errors")
    print(f"{outages} outages, {reported} faults reported, {recovered} recovered from")
    print(f"Furthest target {furthest:.2f}°, top speed {fastest:.1f}°/s")
    print(f"Resident MB after each tenth of the run: {memory}")
    assert furthest <= limits.amplitude_deg
    assert fastest <= limits.speed_deg_s
    assert recovered == reported >= outages
    assert memory[-1] - memory[2] < GROWTH_MB


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 15)
