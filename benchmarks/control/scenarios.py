"""Measure the figures that belong to one fixed scenario each, such as the response to an onset.

    python -m benchmarks.control.scenarios --seeds 0 19

Seeds from 1000 up are for tuning.
"""

import math
from collections import defaultdict

import click
import numpy as np

from benchmarks.control.probes import PROBES
from saccadia.commands._options.common import given_settings, overrides
from saccadia.scenarios.benchmark.episode import play
from saccadia.scenarios.benchmark.planning import plan_episodes
from saccadia.scenarios.benchmark.tables import ReportTable
from saccadia.scenarios.benchmark.workers import Failure, run_jobs
from saccadia.scenarios.metrics.summary import Metrics
from saccadia.scenarios.reporting.output import progress_bar

# Each figure: its label, scenario, samples, how they are pooled, and a scale.
FIGURES = (
    ("within 3° (%)", "pursuit", "within_3_deg", np.mean, 100),
    ("median error (°)", "pursuit", "pursuit_error_deg", np.median, 1),
    ("on it from 2 s (%)", "odd-one-out", "on_odd_one", np.mean, 100),
    ("median to move 1° (ms)", "sudden-onset", "onset_s", np.median, 1000),
    ("travel (°/min)", "quiet-room", "travel_deg_min", np.mean, 1),
    ("longest foliage hold, median (s)", "windy-day", "held_by_foliage_s", np.median, 1),
    ("longest foliage hold, worst (s)", "windy-day", "held_by_foliage_s", np.max, 1),
)


def measure(episode):
    """Return the samples of an episode's metrics and of its probe, by name."""
    infos, metrics = list(play(episode)), Metrics(episode.rig.limits)
    for info in infos:
        metrics.add(info)
    samples = {name: [value] for name, value in metrics.summary().items() if not math.isnan(value)}
    probe = PROBES.get(episode.scenario.name)
    return samples | (probe([info["truth"] for info in infos], episode.rig) if probe else {})


def _number(value):
    return "never" if value >= 1e5 else f"{value:.0f}" if value >= 100 else f"{value:.3g}"


@click.command(help=__doc__)
@click.option("--seeds", type=(int, int), default=(0, 19), metavar="FIRST LAST")
@click.option(
    "--policy", "policies", multiple=True, default=["attention", "tracker", "argmax", "oracle"]
)
@overrides
def main(seeds, policies, overrides):
    scenarios = list(dict.fromkeys(figure[1] for figure in FIGURES))
    settings = given_settings(None, overrides)
    episodes = plan_episodes(scenarios, policies, range(seeds[0], seeds[1] + 1), settings=settings)
    pools = defaultdict(list)
    for episode, outcome in progress_bar("runs", run_jobs(measure, episodes), total=len(episodes)):
        if isinstance(outcome, Failure):
            raise click.ClickException(f"{episode.name}: {outcome.cause}")
        for name, samples in outcome.items():
            pools[*episode.name[:2], name] += samples
    rows = []
    for label, scenario, name, pool, scale in FIGURES:
        samples = [pools[scenario, policy, name] for policy in policies]
        cells = [_number(pool(values) * scale) if values else "–" for values in samples]
        rows.append([f"{scenario}: {label}", *cells])
    click.echo(ReportTable("Figures by scenario", ["figure", *policies], rows, []).text())


if __name__ == "__main__":
    main()
