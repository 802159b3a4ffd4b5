"""Evaluates policies over scenarios and seeds, into a folder from which it can resume."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from saccadia.attention.dynamics import load_dynamics
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.plugins import is_reference, load_callable
from saccadia.hal.support.redact import redact
from saccadia.hal.support.settings import merge
from saccadia.scenarios.benchmark.episode import Episode, score
from saccadia.scenarios.benchmark.journal import Result, append_journal, read_journal
from saccadia.scenarios.benchmark.metrics import METRICS
from saccadia.scenarios.benchmark.workers import Failure, connect, run_jobs
from saccadia.scenarios.env_settings import RigSource, resolve_env
from saccadia.scenarios.registry import POLICIES, policy_settings
from saccadia.scenarios.reporting.output import (
    TableWriter,
    check_folder,
    clear_folder,
    locked_folder,
    progress_bar,
    write_table,
)
from saccadia.scenarios.reporting.stale_results import clear_results
from saccadia.scenarios.scenario import Scenario, builtin_names, load_scenario
from saccadia.sim.render.bullet import require_pybullet

MAX_EPISODES = 1_000_000
EPISODES, FAILURES, REPORT = "episodes.csv", "failures.csv", "report.html"
_JOURNAL = "episodes.jsonl"
_FILES = (EPISODES, FAILURES, REPORT, _JOURNAL)
_NAME_COLUMNS = ("scenario", "policy", "seed")


class Evaluation(NamedTuple):
    """What came of the planned episodes, in their order."""

    episodes: Sequence[Episode]
    results: list[Result]
    failures: list[tuple[str, str, int, str]]
    """The scenario, policy, seed and cause of each episode that failed."""
    resumed: int
    """How many results were already in the folder."""
    interrupted: bool


def plan_episodes(
    scenarios: Iterable[str | Path],
    policies: Iterable[str],
    seeds: Sequence[int],
    *,
    rig: RigSource = None,
    seconds: float | None = None,
    preset: str | None = None,
    model: Path | None = None,
    saliency: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> list[Episode]:
    """Check every input, and list an episode for each scenario, policy and seed.

    Args:
        scenarios: Names or files; none for all the built-in ones.
        policies: Names or `module:factory`.
        seeds: The seeds.
        rig: A rig file or its tables, laid over each scenario's.
        seconds: Each episode's length, in place of the scenario's.
        preset: For the policies that take one; `paper` keeps its own.
        model: A gaze model, for the same.
        saliency: A `module:factory` that replaces their saliency map.
        settings: Tables of changes: `rig`, `policy` for every policy, or one by a policy's name.
    """
    names = list(dict.fromkeys(name if is_reference(name) else name.lower() for name in policies))
    tables = _tables(settings or {}, names)
    shared = {"preset": preset, "model": model and load_dynamics(model), "saliency": saliency}
    options = _options(names, {key: value for key, value in shared.items() if value}, tables)
    loaded = _scenarios(scenarios)
    if len(loaded) * len(names) * len(seeds) > MAX_EPISODES:
        raise InputError(f"that is more than the limit of {MAX_EPISODES:,} episodes")
    episodes = []
    for scenario in loaded:
        spec = resolve_env(scenario, rig, tables.get("rig"), seconds=seconds).rig
        for name in names:
            first = Episode(scenario, name, spec, 0, seconds, options[name])
            episodes += [replace(first, seed=seed) for seed in seeds]
    return episodes


def evaluate(
    episodes: Sequence[Episode],
    out: Path,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    inputs: Iterable[str | Path] = (),
    on_end: Callable[[Evaluation], object] | None = None,
) -> Evaluation:
    """Play the episodes that `out` does not hold yet, and write its tables. Ctrl-C ends early.

    Args:
        episodes: From `plan_episodes`.
        out: The folder for the results.
        jobs: How many processes; None for one on each core.
        scheduler: A Dask scheduler's address, to play them there instead.
        overwrite: Whether to discard the episodes that `out` holds.
        inputs: The files that the plan was read from, which no result may replace.
        on_end: Is handed the outcome while the folder is still locked, to write its report.
    """
    if scheduler is None:
        require_pybullet()
    else:
        connect(scheduler).close()  # Refuse a wrong address before touching the folder.
    samples = {episode.name[:2]: episode for episode in episodes}
    fingerprints = {pair: episode.fingerprint() for pair, episode in samples.items()}
    inputs = [*inputs, *(file for episode in samples.values() for file in episode.dependencies())]
    with locked_folder(out):
        if overwrite or not (out / _JOURNAL).is_file():
            clear_results(out, _FILES, overwrite, inputs)
            (out / _JOURNAL).touch()
        check_folder(out, _FILES, overwrite=True, inputs=inputs)
        done = _earlier_results(out, episodes, fingerprints)
        clear_folder(out, (FAILURES, REPORT), overwrite=True)
        evaluation = _play(episodes, out, fingerprints, done, jobs, scheduler)
        if on_end is not None:
            on_end(evaluation)
    return evaluation


def _play(
    episodes: Sequence[Episode],
    out: Path,
    fingerprints: Mapping[tuple[str, str], str],
    done: dict[tuple[str, str, int], Result],
    jobs: int | None,
    scheduler: str | None,
) -> Evaluation:
    resumed, interrupted = len(done), False
    failed: dict[tuple[str, str, int], str] = {}
    # They go scenario by scenario, since a process draws a world's scenery only once.
    waiting = [episode for episode in episodes if episode.name not in done]
    with (
        TableWriter(out / EPISODES, (*_NAME_COLUMNS, *METRICS)) as table,
        closing(run_jobs(score, waiting, jobs, scheduler)) as finished,
    ):
        for result in done.values():
            table.write(_row(result))
        try:
            for episode, outcome in progress_bar("eval", finished, total=len(waiting), unit="run"):
                if isinstance(outcome, Failure):
                    failed[episode.name] = " ".join(redact(outcome.cause).split())
                    continue
                scenario, policy, seed = episode.name
                result = Result(scenario, policy, seed, fingerprints[scenario, policy], outcome)
                append_journal(out / _JOURNAL, result)
                done[result.name] = result
                table.write(_row(result))
        except KeyboardInterrupt:
            interrupted = True
    results = [done[episode.name] for episode in episodes if episode.name in done]
    write_table(out / EPISODES, (*_NAME_COLUMNS, *METRICS), map(_row, results))
    failures = [(*e.name, failed[e.name]) for e in episodes if e.name in failed]
    if failures:
        write_table(out / FAILURES, (*_NAME_COLUMNS, "cause"), failures)
    return Evaluation(episodes, results, failures, resumed, interrupted)


def _row(result: Result) -> tuple[object, ...]:
    return (*result.name, *(result.metrics[metric] for metric in METRICS))


def _earlier_results(
    out: Path, episodes: Sequence[Episode], fingerprints: Mapping[tuple[str, str], str]
) -> dict[tuple[str, str, int], Result]:
    """Return the results in the folder. They must all belong to this evaluation."""
    journal, planned = out / _JOURNAL, {episode.name: episode for episode in episodes}
    earlier = {result.name: result for result in read_journal(journal)}
    written = journal.stat().st_mtime

    @cache
    def is_current(pair: tuple[str, str], fingerprint: str) -> bool:
        if fingerprint != fingerprints[pair].partition("+")[0]:
            return fingerprint == fingerprints[pair]
        # Release 0.1.0 kept no digest of the dependencies, so their dates have to tell.
        episode = next(episode for episode in episodes if episode.name[:2] == pair)
        return all(file.stat().st_mtime <= written for file in episode.dependencies())

    for name, result in earlier.items():
        if not (name in planned and is_current(name[:2], result.fingerprint)):
            why = (
                "made with other settings or code"
                if name in planned
                else "which is not asked for now"
            )
            raise InputError(
                f"{out} holds {result.policy} on {result.scenario} with seed {result.seed}, {why}:"
                " choose another --out, or pass --overwrite"
            )
    for name, result in earlier.items():
        if result.fingerprint != fingerprints[name[:2]]:
            earlier[name] = result._replace(fingerprint=fingerprints[name[:2]])
            append_journal(journal, earlier[name])
    return earlier


def _scenarios(sources: Iterable[str | Path]) -> list[Scenario]:
    loaded: dict[str, Scenario] = {}
    for source in list(sources) or builtin_names():
        scenario = load_scenario(source)
        if loaded.setdefault(scenario.name, scenario) != scenario:
            raise InputError(f"two different scenarios are named {scenario.name!r}: rename one")
    return list(loaded.values())


def _tables(settings: Mapping[str, Any], policies: list[str]) -> dict[str, Mapping[str, Any]]:
    """Return the tables of settings under the names of what they change."""
    known = {next(iter(merge({name: 0}, {}))): name for name in ("rig", "policy", *policies)}
    tables = {}
    for key, table in merge(settings, {}).items():
        if key not in known:
            raise unknown("table of settings", key, known.values())
        if not isinstance(table, Mapping):
            raise InputError(f"{key} is a table: give one of its settings, as {key}.NAME=VALUE")
        tables[known[key]] = table
    return tables


def _options(
    policies: list[str], shared: dict[str, Any], tables: Mapping[str, Mapping[str, Any]]
) -> dict[str, dict[str, Any]]:
    """Check and return each policy's keyword arguments."""
    takers = [name for name in policies if POLICIES.find(name).preset and name != "paper"]
    if shared and not takers:
        raise InputError(f"--{min(shared)} is for attention and argmax, and neither is evaluated")
    if "saliency" in shared:
        load_callable(shared["saliency"])
    options = {}
    for name in policies:
        changes = merge(tables.get("policy", {}), tables.get(name, {}))
        given = shared if name in takers else {}
        if not is_reference(name):
            policy_settings(name, given.get("preset"), changes)
        options[name] = {**given, **changes}
    return options
