"""What the controller loses without each of its parts, and on a rig that is not as it is told.

    python -m benchmarks.control.ablations ../shared/data --out ablations

Each row is paired with the whole controller on a true rig, seed by seed or person by person.
"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from benchmarks.control.table import SIX_CLIPS, clips, worlds
from saccadia.attention.detection import blobs
from saccadia.attention.gaze.tracked import TrackGaze
from saccadia.attention.presets import PRESETS
from saccadia.attention.saliency.motion import Motion
from saccadia.attention.selection.selector import Selector
from saccadia.attention.selection.usual import UsualMotion
from saccadia.robot.policies.controller import AttentionPolicy
from saccadia.scenarios.benchmark.evaluation import evaluate
from saccadia.scenarios.benchmark.intervals import Scores, interval, stratified
from saccadia.scenarios.benchmark.planning import plan_episodes
from saccadia.scenarios.benchmark.tables import ReportTable

WATCH = ("bus-stop", "odd-one-out", "pursuit", "windy-day", "porch-test", "street-test")
FOLLOW = ("occlusion", "lecture-hall-test", "porch-follow-test", "street-follow-test")
PEOPLE = ("PETS-follow", "TUD-Stadtmitte-follow")
# Each column's scenarios, metric and scale.
COLUMNS = {
    "watch, worlds (%)": (WATCH, "time_on_target", 100),
    "odd-one-out (%)": (("odd-one-out",), "time_on_target", 100),
    "pursuit within 3° (%)": (("pursuit",), "within_3_deg", 100),
    "pursuit error (°)": (("pursuit",), "pursuit_error_deg", 1),
    "six clips (%)": (SIX_CLIPS, "time_on_target", 100),
    "follow, worlds (%)": (FOLLOW, "time_on_target", 100),
    "follow, people (%)": (PEOPLE, "time_on_target", 100),
    "rest (°)": (("empty-scene-test",), "travel_deg", 1),
}
WRONG_RIG = {"errors": {"focal_length": 0.1, "delay_s": 0.05, "backlash_deg": 0.3}}
HERE = "benchmarks.control.ablations"
# Each row's policy, its changed tables, and the tasks in which the change can show.
ROWS = {
    "attention": ("attention", {}, "watch follow rest"),
    "no rarity": (f"{HERE}:no_rarity", {}, "watch"),
    "no IMM": (f"{HERE}:no_imm", {}, "watch"),
    "no appearance": ("attention", {"policy": {"tracking": {"appearance": False}}}, "follow"),
    "no memory": (f"{HERE}:no_memory", {}, "watch rest"),
    "wrong rig": ("attention", {"rig": WRONG_RIG}, "watch follow rest"),
}


class Ablated(AttentionPolicy):
    """Decides with each of `replacements`, an owner, a name and a stand-in, in place."""

    def __init__(self, context, replacements, **settings):
        super().__init__(context, PRESETS["robot"].updated(settings))
        self._replacements = replacements

    def decide(self, view):
        with ExitStack() as stack:
            for replacement in self._replacements:
                stack.enter_context(patch.object(*replacement))
            return super().decide(view)


def no_rarity(context):
    """The map is even, and no thing is rarer than another."""
    even = property(lambda motion: np.full(motion.conspicuity.shape[1:], 0.6, np.float32))
    alike = blobs, "_rarity", lambda found: np.ones(len(found.mass))
    return Ablated(context, [(Motion, "saliency", even), alike])


def no_imm(context):
    """The gaze is the track's own Kalman filter, with the same dead zone."""
    return Ablated(context, [(TrackGaze, "_measure", lambda gaze, track, _: gaze._restart(track))])


def no_memory(context):
    """Nothing is new or usual, and the head stays where it lost its target."""
    unfamiliar = UsualMotion, "familiarity", lambda *_: 0.0
    unrivalled = Selector, "_is_outdone", lambda *_: False
    return Ablated(context, [unfamiliar, unrivalled], idle="hold", memory={"novelty": 1})


def plan(scenarios, seeds):
    episodes = []
    for scenario in scenarios:
        own = seeds[:1] if scenario.footage else seeds
        for label, (policy, settings, tasks) in ROWS.items():
            if scenario.task in tasks:
                planned = plan_episodes([scenario], [policy], own, settings=settings)
                episodes += [replace(episode, label=label) for episode in planned]
    return sorted(episodes, key=lambda episode: (episode.scenario.name, episode.seed))


def cell(scores, row, names, metric, scale):
    """Return the whole controller's mean, or another row's paired difference from it."""
    strata = []
    for name in names:
        whole, values = (scores.by_seed(metric, label, name) for label in ("attention", row))
        strata.append([v - whole[seed] * (row != "attention") for seed, v in values.items()])
    # Clips and people are samples themselves; worlds are fixed, and their seeds the sample.
    is_pooled = names in (SIX_CLIPS, PEOPLE)
    mean = interval(np.concatenate(strata).tolist()) if is_pooled else stratified(strata)
    return mean.text(scale, "" if row == "attention" else "+")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--seeds", type=(int, int), default=(0, 4), metavar="FIRST LAST")
@click.option("--jobs", type=int)
def main(data, out, seeds, jobs):
    names = {name for names, _, _ in COLUMNS.values() for name in names}
    scenarios = [each for each in (*clips(data), *worlds("test")) if each.name in names]
    episodes = plan(scenarios, range(seeds[0], seeds[1] + 1))
    scores = Scores(evaluate(episodes, out, jobs=jobs).results)
    rows = [[row, *(cell(scores, row, *column) for column in COLUMNS.values())] for row in ROWS]
    click.echo(ReportTable("The change from the first row", ["", *COLUMNS], rows, []).text())


if __name__ == "__main__":
    main()
