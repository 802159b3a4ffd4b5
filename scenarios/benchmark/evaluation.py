"""Evaluates policies over scenarios and seeds, into a folder from which it can resume."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from saccadia.hal.support.errors import InputError
from saccadia.hal.support.redact import redact
from saccadia.scenarios.benchmark.episode import Episode, score
from saccadia.scenarios.benchmark.journal import Result, append_journal, read_journal
from saccadia.scenarios.benchmark.workers import Failure, connect, run_jobs
from saccadia.scenarios.metrics.summary import METRICS
from saccadia.scenarios.reporting.output import (
    TableWriter,
    check_folder,
    clear_folder,
    locked_folder,
    progress_bar,
    write_table,
)
from saccadia.scenarios.reporting.stale_results import clear_results
from saccadia.sim.render.bullet import require_pybullet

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
    if scheduler is not None:
        connect(scheduler).close()  # Refuse a wrong address before touching the folder.
    elif any(episode.scenario.footage is None for episode in episodes):
        require_pybullet()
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
    return (*result.name, *(result.metrics.get(metric, math.nan) for metric in METRICS))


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
