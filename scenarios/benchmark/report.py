"""An evaluation's tables, for the terminal and as a page."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from saccadia.scenarios.benchmark.evaluation import Evaluation
from saccadia.scenarios.benchmark.intervals import Interval, Scores, paired
from saccadia.scenarios.benchmark.metrics import METRICS
from saccadia.scenarios.reporting.page import Page

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_HEADLINES = ("time_on_target", "time_to_find_s", "travel_deg")
_MOST_FAILURES = 50


class ReportTable(NamedTuple):
    """Text in rows, with the (row, column) places that stand out."""

    caption: str
    columns: list[str]
    rows: list[list[str]]
    bold: list[tuple[int, int]]

    def text(self) -> str:
        """Lay it out in Markdown, which also reads well in a terminal."""
        lines = [self.columns, *self.rows]
        first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        cells = [[name.ljust(first), *map(str.rjust, values, widths)] for name, *values in lines]
        cells.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
        return "\n".join([self.caption, "", *(f"| {' | '.join(line)} |" for line in cells)])


def headline_tables(scores: Scores) -> list[ReportTable]:
    """Return the overview of each main metric that applies."""
    return [overview(scores, metric) for metric in _HEADLINES if scores.scenarios_with(metric)]


def overview(scores: Scores, metric: str) -> ReportTable:
    """Tabulate one metric by scenario and policy."""
    rows, bold = [], []
    for row, (label, scenarios) in enumerate(_groups(scores, metric)):
        cells = {policy: scores.interval(metric, policy, *scenarios) for policy in scores.policies}
        rows.append([label, *(cell.text(_scale(metric)) for cell in cells.values())])
        bold += [(row, place + 1) for place in _best(metric, cells)]
    return ReportTable(_label(metric), ["scenario", *scores.policies], rows, bold)


def differences(scores: Scores, metric: str) -> ReportTable:
    """Tabulate the first policy's lead over each other one, seed by seed."""
    ours, *others = scores.policies
    rows, bold = [], []
    for row, (label, scenarios) in enumerate(_groups(scores, metric)):
        mine = scores.by_seed(metric, ours, *scenarios)
        cells = [paired(mine, scores.by_seed(metric, other, *scenarios)) for other in others]
        rows.append([label, *(cell.text(_scale(metric), "+") for cell in cells)])
        bold += [(row, place + 1) for place, cell in enumerate(cells) if cell.excludes_zero]
    caption = f"{_label(metric)}: {ours} less each other policy, paired by seed"
    return ReportTable(caption, ["scenario", *others], rows, bold)


def write_report(evaluation: Evaluation, path: Path, command: str) -> None:
    """Write the page. `command` is the line that repeats the evaluation."""
    scores, planned = Scores(evaluation.results), len(evaluation.episodes)
    page = Page("Gaze policies compared", "Means over seeds, with 95% confidence intervals")
    seeds = {episode.seed for episode in evaluation.episodes}
    page.tiles(
        {
            "Scenarios": len(scores.scenarios),
            "Policies": len(scores.policies),
            "Seeds": f"{min(seeds)} to {max(seeds)}",
            "Episodes": f"{len(evaluation.results)} of {planned}",
        }
    )
    if evaluation.interrupted:
        page.text("This evaluation was interrupted. The same command resumes it.", warning=True)
    if failures := evaluation.failures:
        page.text(f"{len(failures)} failed, and are left out of every figure.", warning=True)
        page.table(("scenario", "policy", "seed", "cause"), failures[:_MOST_FAILURES])
    for metric in filter(scores.scenarios_with, _HEADLINES):
        page.heading(METRICS[metric].label)
        with page.plot(_label(metric), wide=True, height=2.8) as figure:
            _bars(figure.subplots(), scores, metric)
        _add(page, overview(scores, metric), "The best, oracle aside, is bold.")
        if len(scores.policies) > 1:
            _add(page, differences(scores, metric), "An interval that excludes zero is bold.")
    descriptions = {e.scenario.name: e.scenario.description for e in evaluation.episodes}
    for scenario in scores.scenarios:
        page.heading(scenario)
        _add(page, _details(scores, scenario, descriptions[scenario]))
    page.code(command, folded_under="The command")
    page.write(path)


def _details(scores: Scores, scenario: str, caption: str) -> ReportTable:
    metrics = [metric for metric in METRICS if scenario in scores.scenarios_with(metric)]
    rows, bold = [[policy] for policy in scores.policies], []
    for column, metric in enumerate(metrics, 1):
        cells = {policy: scores.interval(metric, policy, scenario) for policy in scores.policies}
        for row, cell in zip(rows, cells.values(), strict=True):
            row.append(cell.text(_scale(metric)))
        bold += [(place, column) for place in _best(metric, cells)]
    return ReportTable(caption, ["policy", *map(_label, metrics)], rows, bold)


def _bars(axes: "Axes", scores: Scores, metric: str) -> None:
    groups, scale = _groups(scores, metric), _scale(metric)
    width = 0.8 / max(3, len(scores.policies))
    for place, policy in enumerate(scores.policies):
        cells = [scores.interval(metric, policy, *scenarios) for _, scenarios in groups]
        offset = (place - (len(scores.policies) - 1) / 2) * width
        axes.bar(
            [index + offset for index in range(len(groups))],
            [cell.mean * scale for cell in cells],
            width,
            yerr=[cell.margin * scale for cell in cells],
            error_kw={"elinewidth": 0.7},
            label=policy,
        )
    axes.set_xticks(range(len(groups)), [label for label, _ in groups])
    axes.set(xlim=(-0.6, len(groups) - 0.4), ylim=(0, 100 if scale > 1 else None))
    axes.grid(visible=False, axis="x")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _add(page: Page, table: ReportTable, note: str = "") -> None:
    caption = f"{table.caption}. {note}" if note else table.caption
    unbroken = [[cell.replace(" ± ", "\xa0±\xa0") for cell in row] for row in table.rows]
    page.table(table.columns, unbroken, caption, bold=table.bold)


def _groups(scores: Scores, metric: str) -> list[tuple[str, list[str]]]:
    """Each scenario that has the metric, then all of them together."""
    scenarios = scores.scenarios_with(metric)
    groups = [(scenario, [scenario]) for scenario in scenarios]
    return [*groups, ("mean", scenarios)] if len(groups) > 1 else groups


def _best(metric: str, cells: dict[str, Interval]) -> list[int]:
    """The places of the best means. The oracle is a bound, not a rival."""
    rivals = {
        place: cell.mean
        for place, (policy, cell) in enumerate(cells.items())
        if policy != "oracle" and not math.isnan(cell.mean)
    }
    if len(rivals) < 2:
        return []
    best = (max if METRICS[metric].better == "higher" else min)(rivals.values())
    return [place for place, mean in rivals.items() if mean == best]


def _label(metric: str) -> str:
    label, unit, _ = METRICS[metric]
    return f"{label} ({unit})" if unit else label


def _scale(metric: str) -> float:
    return 100.0 if METRICS[metric].unit == "%" else 1.0
