"""The time that search policies take to find 80% of the targets, with the model's ablations.

Usage: python -m benchmarks.search.time_to_find [--seeds 30] [--first 0] [--scenario NAME] [ROW ...]

Each row is compared with the first, seed by seed. An episode takes about a tenth of its simulated
time. Tuning used the seeds from 1000.
"""

import argparse
import math
import time

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import saccadia
from saccadia.scenarios.benchmark.intervals import stratified
from saccadia.scenarios.criteria import DwellTimer, available, in_fovea
from saccadia.scenarios.metrics.summary import FOUND_SHARE

SCENARIOS = ("clutter-search", "open-search", "shelf-search", "park-search")
BLIND = ("raster", "random-gates", "oracle")
# Nothing moves in these scenes, so these rows save the cost of watching for motion.
ABLATIONS = {
    "whole-model": {},
    "no-depth": {"use_depth": False},
    "no-relief": {"relief": 0},
    "no-nearness": {"k": 0, "temperature": 100},
    "no-frequency": {"delta": 0},
    "no-zones": {"use_zones": False},
    "no-memorisation": {"gamma": 0},
    "short-memory": {"memory_gates": 10},
    "no-tour": {"tour_gates": 1},
}
ROWS = ("search", "static-saliency", *BLIND, *ABLATIONS)
COLUMNS = (
    *("Policy", "Scenario", "Mean (s)", "Median", "Less the first row"),
    *("First row over this", "Cut off", "Step (ms)"),
)
RESAMPLES = 10_000


def time_to_find(env, policy, seed, cut_off_s, step_times):
    """Run an episode until the figure is known, noting the CPU time of each decision."""
    observation, info = env.reset(seed=seed)
    policy.reset()
    needed = math.ceil(FOUND_SHARE * len(available(info["truth"], env.rig.spec.limits)))
    dwells = DwellTimer()
    while len(dwells.completed) < needed and info["t"] < cut_off_s:
        start = time.process_time()
        action = policy(observation)
        step_times.append(time.process_time() - start)
        observation, *_, info = env.step(action)
        dwells.add(info["t"], in_fovea(info["truth"]))
    return min(info["t"], cut_off_s)


def measure(row, scenario, seeds, cut_off_s, step_times):
    name, settings = row, {}
    if row in ABLATIONS:
        name, settings = "search", ABLATIONS[row] | {"give_way_s": 0}
    options = {"pictures": row not in BLIND, "depth": name == "search"}
    with saccadia.make_env(scenario, **options) as env:
        times = []
        for seed in seeds:
            policy = saccadia.make_policy(name, env, seed=seed, **settings)
            times.append(time_to_find(env, policy, seed, cut_off_s, step_times))
    return times


def ratio(first, times):
    """Write the ratio of two means, with a 95% interval from resampling each scenario's seeds."""
    scenarios, seeds = times.shape
    drawn = np.random.default_rng(0).integers(seeds, size=(RESAMPLES, scenarios, seeds))
    above, below = (
        np.take_along_axis(values[None], drawn, axis=2).mean(axis=(1, 2))
        for values in (first, times)
    )
    low, high = np.quantile(above / below, [0.025, 0.975])
    return f"{first.mean() / times.mean():.2f} ({low:.2f} to {high:.2f})"


def cells(first, times, cut_off_s):
    """Compare a row with the first. Both are scenarios × seeds."""
    return (
        stratified(times.tolist()).text(),
        f"{np.median(times):.1f}",
        stratified((times - first).tolist()).text(sign="+"),
        ratio(first, times),
        np.sum(times >= cut_off_s),
    )


def print_row(*values):
    print("|", " | ".join(map(str, values)), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS, metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--scenario", action="append", choices=SCENARIOS)
    parser.add_argument("--cut-off", type=float, default=200, help="an episode's most seconds")
    given = parser.parse_args()
    seeds, scenarios = range(given.first, given.first + given.seeds), given.scenario or SCENARIOS
    cv2.setNumThreads(1)
    threadpool_limits(1)

    print_row(*COLUMNS)
    print("|---" * len(COLUMNS) + "|")
    parts = {scenario: [index] for index, scenario in enumerate(scenarios)}
    if len(scenarios) > 1:
        parts["all"] = slice(None)
    first = None
    for row in given.rows:
        steps = []
        times = np.array([measure(row, each, seeds, given.cut_off, steps) for each in scenarios])
        first = times if first is None else first
        cost = f"{1000 * np.mean(steps):.1f}, at most {1000 * max(steps):.0f}"
        for name, part in parts.items():
            print_row(row, name, *cells(first[part], times[part], given.cut_off), cost)


if __name__ == "__main__":
    main()
