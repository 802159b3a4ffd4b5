"""What a simulated step costs with tiles and with a direct render, side by side in one run.

    python -m benchmarks.speed.render

Times are CPU time on one thread, for all of `env.step`: head, picture, noise, blur and truth. The
head sweeps to and fro throughout, so no picture is a repeat. Each row starts with nothing drawn:
"first" is the first episode, "later" the mean of the next two with other seeds.
"""

import math
import resource
import time

import click
import cv2
import numpy as np
from tqdm import tqdm

from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec
from saccadia.robot.env.env import GazeEnv
from saccadia.scenarios.scenario import load_scenario
from saccadia.sim.backend import SimBackend
from saccadia.sim.render.cache import PICTURES

SIZES = (84, 84), (320, 240), (640, 480), (1280, 720)
CROWDS = 1, 10, 50, 200
STEPS, DIRECT_STEPS = 600, 12


def episode(env, seed, steps):
    """Return the milliseconds of a reset, and of a step."""
    started = time.process_time()
    observation, _ = env.reset(seed=seed)
    stepping = time.process_time()
    for step in range(steps):
        pan, tilt = observation["pose"].tolist()
        offset = 0.5 * math.sin(step / 70) - pan, 0.08 * math.sin(step / 50) - tilt
        rates = 0.2 * math.cos(step / 70), 0.045 * math.cos(step / 50)
        observation, *_ = env.step(np.float32([offset[0] / 0.157, offset[1] / 0.157, *rates]))
    return 1e3 * (stepping - started), 1e3 * (time.process_time() - stepping) / steps


def row(label, world, size):
    """Measure one world at one picture size."""
    spec = RigSpec.parse({"camera": {"width": size[0], "height": size[1]}})
    PICTURES.clear()
    times = []
    for renderer, seeds, steps in (("tiles", (0, 1, 2), STEPS), ("direct", (0,), DIRECT_STEPS)):
        backend = SimBackend(spec, world, renderer=renderer)
        with GazeEnv(Rig(backend), lambda *_: 0.0, backend) as env:
            times += [episode(env, seed, steps) for seed in seeds]
    (first_reset, first), *repeats, (_, direct) = times
    reset, later = np.mean(repeats, axis=0)
    cells = [f"{first:.2f}", f"{later:.2f}", f"{direct:.0f}", f"{direct / first:.0f}×"]
    cells += [f"{first_reset:.0f}", f"{reset:.0f}"]
    return f"| {label} | {size[0]}×{size[1]} | {' | '.join(cells)} |"


@click.command(help=__doc__)
def main():
    cv2.setNumThreads(1)
    street = load_scenario("bus-stop").world
    cases = [("`bus-stop`", street, size) for size in SIZES]
    walk = {"points": [[6.5, -3], [6.5, 9]], "spread_m": [2, 1], "start_s": [-20, 0]}
    for count in CROWDS:
        crowd = street.updated({"actors": [{"shape": "person", "count": count, "path": walk}]})
        cases.append((f"its street, {count} walking", crowd, SIZES[1]))
    rows = [row(*case) for case in tqdm(cases, leave=False, disable=None)]
    click.echo(
        "| World | Picture | Tiles, first (ms) | Tiles, later (ms) | Direct (ms) | Direct ÷ first"
        " | First reset (ms) | Later reset (ms) |\n|---|---|---|---|---|---|---|---|"
    )
    click.echo("\n".join(rows))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    click.echo(f"\nPeak memory over all rows: {peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
