"""An evaluation's report, task by task: for the terminal, and as a page."""

import math
import textwrap
from pathlib import Path
from typing import Any

from saccadia.scenarios.benchmark.evaluation import Evaluation
from saccadia.scenarios.benchmark.standings import Standings
from saccadia.scenarios.benchmark.suites import Suite, split_into_suites
from saccadia.scenarios.benchmark.tables import (
    ReportTable,
    cell_text,
    differences_table,
    heading,
    legend,
    metrics_table,
    scenarios_table,
)
from saccadia.scenarios.benchmark.verdicts import deciding, sample_note, verdicts
from saccadia.scenarios.metrics.summary import METRICS, TASK_METRICS
from saccadia.scenarios.reporting.page import Page

_MOST_FAILURES = 50
_TERMINAL_WIDTH = 120
_PLAIN_SIGNS = str.maketrans("↑↓≥≤", "^v><")


def terminal_summary(evaluation: Evaluation, encoding: str = "utf-8") -> str:
    """Return each suite's verdict and main tables, in Markdown that `encoding` can hold."""
    blocks, shown = [_wrapped(warning) for warning in _warnings(evaluation)], []
    for suite in split_into_suites(evaluation):
        tables = _main_tables(suite)
        blocks += [f"### {suite.title}", *map(_wrapped, verdicts(suite))]
        blocks += [table.text(_TERMINAL_WIDTH) for table in tables]
        blocks += [_wrapped(note) for note in _sample_notes(suite, tables)]
        shown += tables
    if shown:
        blocks.append("\n".join(f"- {note}" for note in legend(shown)))
    text = "\n\n".join(blocks)
    if not "↑".encode(encoding, "ignore"):
        text = text.translate(_PLAIN_SIGNS)
    return text.encode(encoding, "replace").decode(encoding)


def write_report(evaluation: Evaluation, path: Path, command: str) -> None:
    """Write the page. `command` is the line that repeats the evaluation."""
    episodes, suites = evaluation.episodes, split_into_suites(evaluation)
    page = Page("Gaze policies compared", "Each task and each source of scenes is judged by itself")
    descriptions = {episode.name[0]: episode.scenario.description for episode in episodes}
    page.tiles(
        {
            "Scenarios": len(descriptions),
            "Policies": len({episode.name[1] for episode in episodes}),
            "Episodes finished": f"{len(evaluation.results)} of {len(episodes)}",
        }
    )
    for warning in _warnings(evaluation):
        page.text(warning, warning=True)
    if failures := evaluation.failures:
        caption = f"The first {_MOST_FAILURES}." if len(failures) > _MOST_FAILURES else ""
        page.table(("scenario", "policy", "seed", "cause"), failures[:_MOST_FAILURES], caption)
    for suite in suites:
        _add_suite(page, suite, descriptions)
    if metrics := [metric for metric in METRICS if any(suite.has(metric) for suite in suites)]:
        page.heading("What the metrics mean")
        page.add("glossary.html", terms=[(heading(name), METRICS[name].about) for name in metrics])
    page.code(command, folded_under="The command")
    page.write(path)


def _warnings(evaluation: Evaluation) -> list[str]:
    warnings, failed = [], len(evaluation.failures)
    planned = len(evaluation.episodes)
    if evaluation.interrupted:
        warnings.append("This evaluation was interrupted. The same command resumes it.")
    if missing := planned - len(evaluation.results):
        warnings.append(
            f"No result for {missing} of {planned} episodes ({failed} failed). They may be the"
            " hardest, so a policy is not ranked where it lacks one."
        )
    if lengths := {episode.seconds for episode in evaluation.episodes if episode.seconds}:
        given = " or ".join(f"{seconds:g} s" for seconds in sorted(lengths))
        warnings.append(f"Episodes were given {given}, in place of each scenario's own length.")
    return warnings


def _main_tables(suite: Suite) -> list[ReportTable]:
    """Return the task's main metrics, and the deciding one scenario by scenario."""
    main = TASK_METRICS[suite.task]
    if not any(map(suite.has, main)):
        return []
    first, *others = suite.planned
    scope = "all people" if suite.unit == "person" else "the mean of the scenarios"
    caption = f"Main metrics: {scope if others else first}"
    tables = [metrics_table(suite, main)._replace(caption=caption)]
    if others and suite.has(main[0]):
        tables.append(scenarios_table(suite, main[0]))
    return tables


def _sample_notes(suite: Suite, tables: list[ReportTable]) -> list[str]:
    """Say what the intervals cover, if there are any."""
    has_intervals = any("±" in cell for table in tables for row in table.rows for cell in row)
    return [sample_note(suite)] if has_intervals else []


def _add_suite(page: Page, suite: Suite, descriptions: dict[str, str]) -> None:
    page.heading(suite.title)
    tables = _main_tables(suite)
    page.add("verdict.html", verdicts=verdicts(suite), notes=_sample_notes(suite, tables))
    if (standings := deciding(suite)) is not None:
        caption = f"{heading(standings.metric)}, over {standings.size}"
        page.add("bars.html", caption=caption, bars=_bars(standings))
    for table in tables:
        _add_table(page, table, legend([table]))
    if standings is not None and len(suite.policies) > 1:
        table = differences_table(suite, standings.metric)
        notes = legend([table], bold="Bold is a difference that is shown.")
        _add_table(page, table, notes, "Paired differences")
    for scenario in suite.planned:
        table = metrics_table(suite, METRICS, suite.pool(scenario))
        if len(table.columns) > 1:
            table = table._replace(caption=descriptions[scenario])
            _add_table(page, table, legend([table]), f"{scenario}: every metric")


def _add_table(page: Page, table: ReportTable, notes: list[str], folded_under: str = "") -> None:
    page.add("figures.html", table=table, notes=notes, label=folded_under)


def _bars(standings: Standings) -> list[dict[str, Any]]:
    """Lay out a bar from zero for each policy with a fair figure, in % of the axis."""
    drawn = {
        policy: (standing.interval.mean, 0.0 if standing.censored else standing.interval.margin)
        for policy, standing in standings.of.items()
        if standing.is_complete and standing.is_reached
    }
    drawn = {
        p: (mean, 0.0 if math.isnan(margin) else margin) for p, (mean, margin) in drawn.items()
    }
    end = 1.0 if standings.scale > 1 else max(map(sum, drawn.values()), default=0.0) or 1.0
    order = [policy for league in standings.leagues() for policy in standings.ranked(league)]
    suite, winners, bars = standings.suite, standings.winners(), []
    for policy in dict.fromkeys([*order, *suite.policies]):
        mean, margin = drawn.get(policy, (0.0, 0.0))
        kinds = {
            "best": policy in winners,
            "detector": bool(suite.detectors[policy]),
            "oracle": policy in suite.oracles,
            "censored": standings.of[policy].censored > 0,
            "absent": policy not in drawn,
        }
        low, length, high = (
            min(100.0, max(0.0, 100 * (mean + k * margin) / end)) for k in (-1, 0, 1)
        )
        bars.append(
            {
                "label": suite.label(policy),
                "text": cell_text(standings, policy),
                "kinds": [kind for kind, holds in kinds.items() if holds],
                "length": length,
                "whisker": (low, high) if margin else None,
            }
        )
    return bars


def _wrapped(text: str) -> str:
    return textwrap.fill(text, _TERMINAL_WIDTH, break_long_words=False, break_on_hyphens=False)
