"""The benchmark's table: the controller and every baseline, in simulation and on real footage.

    python -m benchmarks.control.table ../shared/data --out table

It resumes as `saccadia eval` does, and writes the same files. With --policy it plays only those,
on every task that it is asked for.
"""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

import click

from saccadia.commands._options.common import given_settings, overrides
from saccadia.scenarios.benchmark.evaluation import REPORT, evaluate
from saccadia.scenarios.benchmark.intervals import Scores, interval
from saccadia.scenarios.benchmark.planning import plan_episodes
from saccadia.scenarios.benchmark.report import terminal_summary, write_report
from saccadia.scenarios.benchmark.tables import ReportTable
from saccadia.scenarios.scenario import builtin_names, load_scenario

BLIND = ("sweep", "random", "still", "oracle")
WATCHERS = ("attention", "kalman", "tracker", "argmax", "kalman-detector", *BLIND)
POLICIES = {
    "watch": WATCHERS,
    "rest": WATCHERS,
    "follow": ("attention", "appearance", "kalman", "tracker", "kalman-detector", *BLIND),
    "search": ("search", "static-saliency", "raster", "random-gates", "oracle"),
}
SEARCHES = ("shelf-search", "park-search")
SEARCH_SEEDS = 3
"""A search lasts as long as seven other episodes."""

SIX_CLIPS = ("CAVIAR1", "Candela", "IBMtest2", "CaVignal", "HighwayI", "HighwayII")
# Each clip's file, its view and the camera's in degrees, and its tasks.
CLIPS = {
    "PETS": ("pets2009/vtest.avi", 70, 35, ("watch", "follow")),
    "TUD-Stadtmitte": ("identities/TUD-Stadtmitte.mp4", 40, 30, ("watch", "follow")),
    "TUD-Campus": ("identities/TUD-Campus.mp4", 40, 30, ("watch",)),
    "MOT16-11": ("identities/MOT16-11.mp4", 60, 35, ("watch", "follow")),
    # Its other people and cars have no boxes.
    "OTB-Crossing": ("identities/OTB-Crossing.mp4", 60, 35, ("follow",)),
    **{name: (f"sbi2015/{name}.mp4", 60, 35, ("watch",)) for name in (*SIX_CLIPS, "Board")},
    # Its masks mark a waving bough.
    "Foliage": ("sbi2015/Foliage.mp4", 60, 35, ("rest",)),
}
POOLS = {
    "On a mover, six clips of SBI 2015": SIX_CLIPS,
    "On one person, PETS and TUD-Stadtmitte": ("PETS-follow", "TUD-Stadtmitte-follow"),
}


def clips(data):
    for name, (file, footage_deg, view_deg, tasks) in CLIPS.items():
        video = data / file
        footage = {"video": video, "fov_deg": footage_deg}
        if (boxes := video.with_suffix(".boxes.csv")).exists():
            footage["boxes"] = boxes
        elif tasks != ("rest",):
            footage["masks"] = video.with_suffix(".masks.npz")
        for task in tasks:
            tables = {"name": f"{name}-follow" if task == "follow" else name, "task": task}
            about = {"description": f"A {view_deg}° view of footage taken as {footage_deg}° wide."}
            rig = {"camera": {"fov_deg": view_deg}}
            yield load_scenario(tables | about | {"footage": footage, "rig": rig})


def worlds(split):
    for scenario in map(load_scenario, builtin_names()):
        if scenario.generator:
            if scenario.generator.split == split:
                yield scenario
        elif scenario.task != "search" or scenario.name in SEARCHES:
            yield scenario


def plan(scenarios, policies, seeds, **options):
    episodes = []
    for scenario in scenarios:
        count = 1 if scenario.footage else SEARCH_SEEDS if scenario.task == "search" else None
        own = plan_episodes(
            [scenario], policies or POLICIES[scenario.task], seeds[:count], **options
        )
        if scenario.task == "follow" and not policies:
            helped = plan_episodes([scenario], ["attention"], seeds[:count], detector="simulated")
            own += [replace(episode, label="attention-detector") for episode in helped]
        # A generated world is drawn once for all the policies that meet it.
        episodes += sorted(own, key=lambda episode: episode.seed)
    return episodes


def pooled(scores):
    """Tabulate time on target over the episodes of each of `POOLS`."""
    rows = []
    for policy in scores.policies:
        cells = []
        for names in POOLS.values():
            columns = [scores.by_seed("time_on_target", policy, name) for name in names]
            values = [value for column in columns for value in column.values()]
            cells.append(interval(values if all(columns) else []).text(100))
        if set(cells) != {"–"}:
            rows.append([policy, *cells])
    return ReportTable("Time on target (%)", ["policy", *POOLS], rows, [])


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--split", type=click.Choice(["development", "test"]), default="test")
@click.option("--seeds", type=(int, int), default=(0, 4), metavar="FIRST LAST")
@click.option("--scenario", "names", multiple=True, help="Only these, such as PETS-follow.")
@click.option("--policy", "policies", multiple=True)
@click.option("--detector", help="For the policies that are named.")
@click.option("--jobs", type=int)
@overrides
def main(data, out, split, seeds, names, policies, detector, jobs, overrides):
    scenarios = [each for each in (*clips(data), *worlds(split)) if not names or each.name in names]
    options = {"detector": detector, "settings": given_settings(None, overrides)}
    episodes = plan(scenarios, policies, range(seeds[0], seeds[1] + 1), **options)
    command = shlex.join(["python", "-m", __spec__.name, *sys.argv[1:]])
    evaluation = evaluate(
        episodes, out, jobs=jobs, on_end=lambda ended: write_report(ended, out / REPORT, command)
    )
    click.echo(terminal_summary(evaluation))
    if (table := pooled(Scores(evaluation.results))).rows:
        click.echo(f"\n{table.text()}")


if __name__ == "__main__":
    main()
