"""Check that nothing grows or breaks over simulated hours, or over a thousand envs.

    python -m benchmarks.speed.endurance hours     # a simulated 2 hours
    python -m benchmarks.speed.endurance envs      # 1,000 envs made, stepped and closed

Each prints resident memory at every tenth of the way. It needs Linux, for /proc.
"""

import gc
import math
import threading
import time
from pathlib import Path

import click
import cv2
import numpy as np

import saccadia
from benchmarks.speed.resident import resident_mb
from saccadia.hal.geometry import separation
from saccadia.scenarios.scenario import builtin_names

SLACK = math.radians(0.06)
"""One step of the motor."""


def held():
    """Describe what the process holds."""
    gc.collect()
    return (
        f"{resident_mb():6.1f} MB, {len(gc.get_objects()):,} objects,"
        f" {len(list(Path('/proc/self/fd').iterdir()))} files, {threading.active_count()} threads"
    )


def broken_limits(limits, before, info):
    """Name each limit that the step from the info `before` to `info` broke."""
    start, end = before["truth"].pose, info["truth"].pose
    furthest = limits.speed * (info["t"] - before["t"]) + SLACK
    checks = {
        "range": separation(limits.in_range(end), end) <= SLACK,
        "speed": np.abs(np.subtract(end, start)).max() <= furthest,
        "amplitude": separation(info["aim"], before["pose"]) <= limits.amplitude + 1e-6,
    }
    return [name for name, is_kept in checks.items() if not is_kept]


@click.group(help=__doc__)
def main():
    cv2.setNumThreads(1)


@main.command()
@click.option("--hours", default=2.0)
@click.option("--scenario", default="bus-stop")
@click.option("--width", default=320)
def hours(hours, scenario, width):
    """Run `attention` for one long episode."""
    seconds = hours * 3600
    with saccadia.make_env(scenario, seconds=seconds, width=width, height=width * 3 // 4) as env:
        policy, limits = saccadia.make_policy("attention", env), env.rig.spec.limits
        metrics = saccadia.Metrics(limits)
        observation, info = env.reset(seed=0)
        metrics.add(info)
        for tenth in range(1, 11):
            steps, started = 0, time.process_time()
            while info["t"] < seconds * tenth / 10 - 1e-6:
                action = policy(observation)
                before = {**info, "pose": saccadia.View.of(observation).pose}
                observation, reward, _, _, info = env.step(action)
                numbers = [*action, *observation["pose"], *policy.decision.aim.direction, reward]
                assert np.isfinite(numbers).all(), f"not a number at {info['t']} s"
                assert not (broken := broken_limits(limits, before, info)), (broken, info["t"])
                metrics.add(info)
                steps += 1
            click.echo(
                f"{info['t'] / 60:5.0f} min: {held()},"
                f" {(time.process_time() - started) / steps * 1e3:.2f} ms a step,"
                f" on target {metrics.summary()['time_on_target']:.0%} so far"
            )
    click.echo("No NaN, and no limit broken.")


@main.command()
@click.option("--count", default=1000)
@click.option("--scenario", "scenarios", multiple=True, type=click.Choice(builtin_names()))
def envs(count, scenarios):
    """Make, reset, step and close many envs, each with a policy."""
    scenarios = scenarios or ("bus-stop", "pursuit")
    for made in range(1, count + 1):
        with saccadia.make_env(scenarios[made % len(scenarios)]) as env:
            policy = saccadia.make_policy("attention", env)
            env.step(policy(env.reset(seed=made)[0]))
        if made % max(1, count // 10) == 0:
            click.echo(f"{made:5} envs: {held()}")


if __name__ == "__main__":
    main()
