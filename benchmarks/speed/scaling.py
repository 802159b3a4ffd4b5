"""Start-up, `reset`, and how evaluation and vector envs gain from a second core.

Run it on a quiet machine:

    python -m benchmarks.speed.scaling
"""

import subprocess
import sys
import tempfile
import time
from contextlib import closing

import click
import gymnasium as gym
import numpy as np

import saccadia

PURSUIT = saccadia.gymnasium_id("pursuit")


def eval_seconds(jobs, seeds):
    """Time the whole command, from its start to its report."""
    with tempfile.TemporaryDirectory() as out:
        command = ["eval", "pursuit", "bus-stop", "--seeds", seeds, "--jobs", jobs, "--out", out]
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "saccadia", *map(str, command)], check=True, capture_output=True
        )
        return time.perf_counter() - started


def steps_a_second(count, mode, width, height, steps=450):
    """Step `count` envs together, on a second pass so that the scenery is already drawn."""
    with closing(gym.make_vec(PURSUIT, count, mode, width=width, height=height)) as envs:
        for _ in range(2):
            envs.reset(seed=0)
            started = time.perf_counter()
            for step in range(steps):
                envs.step(np.tile(np.float32([0.2 * np.cos(step / 20), 0, 0, 0]), (count, 1)))
        return count * steps / (time.perf_counter() - started)


def milliseconds(call, *arguments, **options):
    started = time.perf_counter()
    call(*arguments, **options)
    return round(1000 * (time.perf_counter() - started))


def start_up():
    command = [sys.executable, "-m", "saccadia", "--help"]
    helps = sorted(milliseconds(subprocess.run, command, capture_output=True) for _ in range(5))
    with gym.make(saccadia.gymnasium_id("bus-stop")) as env:
        first, *later = (milliseconds(env.reset, seed=seed) for seed in range(11))
    click.echo(
        f"--help {helps[2]} ms; reset {first} ms at first, then {min(later)} to {max(later)} ms"
    )


@click.command(help=__doc__)
@click.option("--seeds", default=20, help="For each of two scenarios.")
def main(seeds):
    start_up()
    for size in ((84, 84), (320, 240)):
        alone = steps_a_second(1, "sync", *size)
        sync, parallel = (steps_a_second(2, mode, *size) / alone for mode in ("sync", "async"))
        click.echo(
            f"{size[0]}×{size[1]}: one env {alone:,.0f} steps a second;"
            f" two, sync {sync:.2f}×, async {parallel:.2f}×"
        )
    one, two = eval_seconds(1, seeds), eval_seconds(2, seeds)
    click.echo(f"eval, {2 * seeds} episodes: {one:.0f} s on one core, {one / two:.2f}× on two")


if __name__ == "__main__":
    main()
