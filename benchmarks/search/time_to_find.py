"""The time that search policies take to find 80% of the targets, with the model's ablations.

Usage: python -m benchmarks.search.time_to_find [--seeds 30] [--first 0] [--scenario NAME] [ROW ...]

Each row takes about a minute for each scenario. Tuning used the seeds from 1000.
"""

import argparse
import math
import time

import cv2
import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

import saccadia
from saccadia.scenarios.criteria import DwellTimer, available, in_fovea
from saccadia.scenarios.metrics.summary import FOUND_SHARE

SCENARIOS = ("clutter-search", "open-search", "shelf-search", "park-search")
LONGEST_S = 200
BLIND = ("raster", "random-gates")
# Nothing moves in these scenes, so the ablations save the cost of watching for motion.
ABLATIONS = {
    "no-depth": {"use_depth": False, "give_way_s": 0},
    "no-depth-utility": {"k": 0, "give_way_s": 0},
    "no-memorisation": {"gamma": 0, "give_way_s": 0},
    "no-frequency": {"delta": 0, "give_way_s": 0},
}
ROWS = ("search", "static-saliency", *BLIND, *ABLATIONS, "oracle")


def time_to_find(env, policy, seed, step_times):
    """Run an episode until the figure is known, noting the CPU time of each decision."""
    observation, info = env.reset(seed=seed)
    policy.reset()
    needed = math.ceil(FOUND_SHARE * len(available(info["truth"], env.rig.spec.limits)))
    dwells = DwellTimer()
    while len(dwells.completed) < needed and info["t"] < LONGEST_S:
        start = time.process_time()
        action = policy(observation)
        step_times.append(time.process_time() - start)
        observation, *_, info = env.step(action)
        dwells.add(info["t"], in_fovea(info["truth"]))
    return min(info["t"], LONGEST_S)


def measure(row, scenario, seeds, step_times):
    name = "search" if row in ABLATIONS else row
    options = {"pictures": row not in (*BLIND, "oracle"), "depth": name == "search"}
    with saccadia.make_env(scenario, **options) as env:
        times = []
        for seed in seeds:
            policy = saccadia.make_policy(name, env, seed=seed, **ABLATIONS.get(row, {}))
            times.append(time_to_find(env, policy, seed, step_times))
    return np.array(times)


def interval(values):
    """Return the half-width of the mean's 95% interval."""
    return stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS, metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--scenario", action="append", choices=SCENARIOS)
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.seeds)
    cv2.setNumThreads(1)
    threadpool_limits(1)

    print("| Policy | Scenario | Mean (s) | Median | Less the first row | Unfinished | Step (ms) |")
    print("|---" * 7 + "|")
    first = {}
    for row in arguments.rows:
        for scenario in arguments.scenario or SCENARIOS:
            step_times = []
            times = measure(row, scenario, seeds, step_times)
            excess = times - first.setdefault(scenario, times)
            print(
                f"| {row} | {scenario} | {times.mean():.1f} ± {interval(times):.1f} "
                f"| {np.median(times):.1f} | {excess.mean():+.1f} ± {interval(excess):.1f} "
                f"| {np.sum(times >= LONGEST_S)} "
                f"| {1000 * np.mean(step_times):.1f}, at most {1000 * max(step_times):.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
