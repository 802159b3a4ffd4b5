"""How well the head follows an aim over links of several speeds, and how well a rig calibrates.

    python -m benchmarks.hardware.link

All of it runs on the virtual clock, so the figures are the same on any machine.
"""

import math

import numpy as np

from saccadia.hal.clock import VirtualClock
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import AngularVelocity, Pose, separation
from saccadia.hal.ptu.emulator.simulated_head import SimulatedHead
from saccadia.hal.spec import RigSpec
from saccadia.robot.calibration.calibration import calibrate
from saccadia.scenarios.scenario import load_scenario
from saccadia.sim.backend import SimBackend

FPS = 30
SPEEDS_DEG_S = (1, 5, 15, 25, 40)
NOISE = np.radians([0.15, 0.15, 1.5, 1.5])
LINKS = {
    "25 ms a command": {},
    "50 ms": {"command_s": 0.05},
    "100 ms": {"command_s": 0.1},
    "E-series, 4 ms": {"model": "e46-17", "command_s": 0.004},
}


def pursue(spec, speed_deg_s, seed):
    """Follow a noisy aim for 3.5 s; return the errors after the first second, and commands/s."""
    rng, clock = np.random.default_rng(seed), VirtualClock()
    head = SimulatedHead(spec, clock, rng)
    bearing = rng.uniform(-0.3, 0.2)
    heading = np.array([math.cos(bearing), math.sin(bearing)])
    velocity = AngularVelocity(*np.radians(speed_deg_s) * heading)
    errors = []
    for time in np.arange(0, 3.5, 1 / FPS).tolist():
        clock.sleep_until(time)
        target = Pose.from_degrees(2, 1).advanced(velocity, time)
        seen = (rng.normal(0, NOISE) + np.array([*target, *velocity])).tolist()
        goal = spec.limits.reachable(Pose(*seen[:2]), head.state(time).pose)
        head.aim(Aim(goal, AngularVelocity(*seen[2:]), time))
        errors.append(math.degrees(separation(head.true_state(time).pose, target)))
    return errors[FPS:], head.health().commands_sent / 3.5


def pursuit_table():
    print("| Link |", " | ".join(f"{speed}°/s" for speed in SPEEDS_DEG_S), "|")
    print("|---" * (len(SPEEDS_DEG_S) + 1) + "|")
    for name, head in LINKS.items():
        cells = []
        for speed in SPEEDS_DEG_S:
            runs = [pursue(RigSpec.parse({"head": head}), speed, 1000 + seed) for seed in range(20)]
            errors, rates = zip(*runs, strict=True)
            cells.append(f"{np.median(errors):.2f}° ({np.mean(rates):.0f})")
        print(f"| {name} |", " | ".join(cells), "|")


def calibration_errors():
    """The fit takes neither the view nor the delay from the rig's description."""
    rng, focal, delay = np.random.default_rng(0), [], []
    for name in ("bus-stop", "quiet-room", "corridor", "windy-day") * 2:
        camera = {"fov_deg": rng.uniform(25, 100), "delay_s": rng.uniform(0.02, 0.4)}
        spec = RigSpec.parse({"camera": camera})
        found = calibrate(SimBackend(spec, load_scenario(name).world)).camera
        focal.append(abs(found.pinhole.focal_px / spec.camera.pinhole.focal_px - 1))
        delay.append(abs(found.delay_s - spec.camera.delay_s))
    print(
        f"\nWorst of 8 calibrations: focal length {max(focal):.2%}, delay {1e3 * max(delay):.1f} ms"
    )


if __name__ == "__main__":
    pursuit_table()
    calibration_errors()
