"""Measure `attention` against the baselines, and against the goal set for each scenario.

    python -m benchmarks.control.scenarios --out DIR --command-ms 25 --command-ms 100

Finished episodes are kept in DIR. After a change to a policy's code, name it with --redo. Seeds
from 1000 up are for tuning, and 0 to 19 for the figures that are published.
"""

import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.control.probes import PROBES
from saccadia.commands._options.common import given_settings, overrides
from saccadia.scenarios.benchmark.episode import play, score
from saccadia.scenarios.benchmark.evaluation import plan_episodes
from saccadia.scenarios.benchmark.intervals import Scores, paired
from saccadia.scenarios.benchmark.journal import Result, append_journal, read_journal
from saccadia.scenarios.benchmark.report import ReportTable, differences, overview
from saccadia.scenarios.benchmark.workers import Failure, run_jobs
from saccadia.scenarios.reporting.output import progress_bar
from saccadia.scenarios.scenario import builtin_names, load_scenario

OURS, FOLLOW = "attention", "follow"
BASELINES = ("tracker", "argmax", "paper", "sweep", "random", "still")
POLICIES = (OURS, FOLLOW, *BASELINES, "oracle")

# Each figure: its label, scenario, samples, how they are pooled, a scale, and the goal.
FIGURES = (
    ("within 3° (%)", "pursuit", "within_3_deg", np.mean, 100, "≥ 90"),
    ("median error (°)", "pursuit", "pursuit_error_deg", np.median, 1, "< 1"),
    ("on it from 2 s (%)", "odd-one-out", "on_odd_one", np.mean, 100, "≥ 70"),
    ("median to move 1° (ms)", "sudden-onset", "onset_s", np.median, 1000, "≤ 250"),
    ("on it before (%)", "occlusion", "on_before_occlusion", np.mean, 100, ""),
    ("then on it after (%)", "occlusion", "same_after_occlusion", np.mean, 100, "≥ 80"),
    ("upper body in view (%)", "corridor", "upper_body_in_view", np.mean, 100, "≥ 90, follow"),
    ("in the central half (%)", "corridor", "upper_body_central", np.mean, 100, ""),
    ("travel (°/min)", "quiet-room", "travel_deg_min", np.mean, 1, "< 1"),
    ("longest foliage hold, median (s)", "windy-day", "held_by_foliage_s", np.median, 1, ""),
    ("longest foliage hold, worst (s)", "windy-day", "held_by_foliage_s", np.max, 1, "≤ 5"),
)


def measure(job):
    """Return an episode's metrics, and its probe's samples under names like `onset_s.0`."""
    _, episode = job
    infos = list(play(episode))
    measured = score(episode, infos)
    if probe := PROBES.get(episode.scenario.name):
        for name, samples in probe([info["truth"] for info in infos], episode.rig).items():
            measured |= {f"{name}.{index}": float(value) for index, value in enumerate(samples)}
    return measured


def plan(scenarios, policies, seeds, command_ms, changes):
    """Return a result to be filled in, and its episode, for all that is asked for."""
    jobs = []
    for label in policies:
        name, preset = (OURS, FOLLOW) if label == FOLLOW else (label, None)
        chosen = [s for s in scenarios if label != FOLLOW or s == "corridor"]
        settings = {name: changes.get(name, {}), "rig": changes.get("rig", {})}
        rig = {"head": {"command_s": command_ms / 1000}}
        for scenario in chosen:
            (first,) = plan_episodes(
                [scenario], [name], [0], rig=rig, preset=preset, settings=settings
            )
            stamp = first.fingerprint()
            jobs += [(Result(scenario, label, s, stamp, {}), replace(first, seed=s)) for s in seeds]
    return jobs


def collect(journal, jobs, redo, processes):
    """Play what the journal lacks, and return the results of `jobs`."""
    kept = {r[:4]: r for r in read_journal(journal) if r.policy not in redo}
    waiting = sorted((job for job in jobs if job[0][:4] not in kept), key=lambda j: j[0].scenario)
    finished = run_jobs(measure, waiting, processes)
    for (blank, _), outcome in progress_bar(journal.stem, finished, total=len(waiting), unit="run"):
        if isinstance(outcome, Failure):
            click.echo(f"FAILED {blank.name}: {outcome.cause}", err=True)
        else:
            kept[blank[:4]] = blank._replace(metrics=outcome)
            append_journal(journal, kept[blank[:4]])
    return [kept[blank[:4]] for blank, _ in jobs if blank[:4] in kept]


def scenario_figures(results):
    """Tabulate `FIGURES` for every policy."""
    pools = defaultdict(list)
    for result in results:
        for key, value in result.metrics.items():
            if not math.isnan(value):
                pools[result.scenario, key.partition(".")[0], result.policy].append(value)
    policies, rows = list(dict.fromkeys(result.policy for result in results)), []
    for label, scenario, name, pool, scale, goal in FIGURES:
        samples = [pools[scenario, name, policy] for policy in policies]
        if any(samples):
            cells = [_number(pool(values) * scale) if values else "–" for values in samples]
            rows.append([f"{scenario}: {label}", goal, *cells])
    return ReportTable("Figures by scenario", ["figure", "goal", *policies], rows, [])


def verdicts(scores):
    """Yield a line for each goal that spans the scenarios with moving targets."""
    moving = [name for name in scores.scenarios if load_scenario(name).task == "track"]
    rivals = [policy for policy in BASELINES if policy in scores.policies]
    if not (moving and rivals and OURS in scores.policies):
        return

    def on_target(policy, *scenarios):
        return scores.by_seed("time_on_target", policy, *scenarios)

    off = {p: 1 - scores.interval("time_on_target", p, *moving).mean for p in (OURS, *rivals)}
    best = min(rivals, key=off.get)
    yield (
        f"Time off target is {off[OURS]:.1%}, against {off[best]:.1%} for {best}, the best"
        f" baseline: a ratio of {off[OURS] / off[best]:.2f} (goal: at most 0.5)."
    )
    leads = {(s, p): paired(on_target(OURS, s), on_target(p, s)) for s in moving for p in rivals}
    worse = [f"{p} in {s}" for (s, p), lead in leads.items() if lead.mean + lead.margin < 0]
    yield f"Worse by a paired 95% interval than: {', '.join(worse) or 'none'} (goal: none)."
    if "tracker" in rivals:
        lead = paired(on_target(OURS, *moving), on_target("tracker", *moving))
        yield f"Its lead over tracker is {lead.text(100, '+')} points (goal: above 0 at 100 ms)."
    if "argmax" in rivals:
        ours, theirs = (scores.interval("travel_deg", p, *moving).mean for p in (OURS, "argmax"))
        yield f"Its travel is {ours / theirs:.2f} of argmax's (goal: at most 0.5)."


def _number(value):
    return "never" if value >= 1e5 else f"{value:.0f}" if value >= 100 else f"{value:.3g}"


@click.command(help=__doc__)
@click.option("--out", type=click.Path(path_type=Path), required=True)
@click.option("--seeds", type=(int, int), default=(0, 19), metavar="FIRST LAST")
@click.option("--scenario", "scenarios", multiple=True, help="All but the searches by default.")
@click.option("--policy", "policies", multiple=True, default=POLICIES)
@click.option("--command-ms", multiple=True, type=int, default=[25])
@click.option("--redo", multiple=True, metavar="POLICY", help="Play its episodes again.")
@click.option("--jobs", type=int)
@click.option("--kept-only", is_flag=True, help="Play nothing; tabulate what is kept.")
@overrides
def main(out, seeds, scenarios, policies, command_ms, redo, jobs, kept_only, overrides):
    scenarios = scenarios or [s for s in builtin_names() if load_scenario(s).task != "search"]
    seeds, changes = range(seeds[0], seeds[1] + 1), given_settings(None, overrides)
    out.mkdir(parents=True, exist_ok=True)
    for milliseconds in command_ms:
        journal = out / f"{milliseconds}ms.jsonl"
        planned = plan(scenarios, policies, seeds, milliseconds, changes)
        if kept_only:
            kept = {result[:4] for result in read_journal(journal)}
            planned = [job for job in planned if job[0][:4] in kept]
        results = collect(journal, planned, redo, jobs)
        scores = Scores([result for result in results if result.policy != FOLLOW])
        tables = [overview(scores, "time_on_target"), overview(scores, "travel_deg")]
        if len(scores.policies) > 1:
            tables.insert(1, differences(scores, "time_on_target"))
        click.echo(f"## {milliseconds} ms a command, seeds {seeds[0]} to {seeds[-1]}\n")
        for table in (*tables, scenario_figures(results)):
            if table.rows:
                click.echo(table.text() + "\n")
        click.echo("".join(f"- {line}\n" for line in verdicts(scores)))


if __name__ == "__main__":
    main()
