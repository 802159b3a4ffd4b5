"""A suite's figures as tables, each cell with whatever qualifies it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from saccadia.scenarios.benchmark.standings import Standings
from saccadia.scenarios.benchmark.suites import Pool, Suite
from saccadia.scenarios.metrics.summary import METRICS

_SIZE = "rests on"
_BOLD = "Bold is shown to beat every rival, by paired 95% intervals."
_MARKS = {
    "±": "± is a 95% interval.",
    "†": "†m/n: only m of n episodes have a value, so it is not ranked and has no overall mean.",
    "‡": "‡ Barely moves, or is on target under half as much as its best rival: not ranked here.",
    "≥": "≥ is a lower bound: an episode that ended first counts as the time that it lasted.",
    "≤": "≤ is an upper bound, since the other policy's time is a lower one.",
    "Time to notice": "Time to notice charges a missed target only the time that it was there.",
    "Time to acquire": "Time to acquire charges a wait that failed only the time that it lasted.",
    "(all same)": "(all same): the value never varies, which gives no interval.",
    "(bound)": "(bound): reads ground truth to show what the head allows, and is no rival.",
    "(+detector)": "(+detector): is given boxes, and ranked only against those given the same.",
}


class ReportTable(NamedTuple):
    """Text in rows, with the (row, column) places that stand out."""

    caption: str
    columns: list[str]
    rows: list[list[str]]
    bold: list[tuple[int, int]]

    def text(self, width: float = math.inf) -> str:
        """Lay it out in Markdown, which also reads well in a terminal.

        Columns that do not fit in `width` characters go on in another table.
        """
        lines = [[_markdown(cell) for cell in line] for line in (self.columns, *self.rows)]
        for row, column in self.bold:
            lines[row + 1][column] = f"**{lines[row + 1][column]}**"
        columns = list(zip(*lines, strict=True))
        widths = [max(2, *map(len, column)) for column in columns]
        first = [name.ljust(widths[0]) for name in columns[0]]
        first = [f"| {name} |" for name in (first[0], "-" * widths[0], *first[1:])]
        parts = [first]
        for (head, *cells), size in zip(columns[1:], widths[1:], strict=True):
            if parts[-1] is not first and len(parts[-1][0]) + size + 3 > width:
                parts.append(first)
            added = (head, "-" * (size - 1) + ":", *cells)
            parts[-1] = [f"{a} {b.rjust(size)} |" for a, b in zip(parts[-1], added, strict=True)]
        return "\n\n".join([self.caption, *map("\n".join, parts)])

    def transposed(self, corner: str) -> "ReportTable":
        """Swap rows for columns; `corner` heads the new first column."""
        columns, *rows = map(list, zip(self.columns, *self.rows, strict=True))
        bold = [(column - 1, row + 1) for row, column in self.bold]
        return ReportTable(self.caption, [corner, *columns[1:]], rows, bold)


def metrics_table(suite: Suite, metrics: Iterable[str], pool: Pool | None = None) -> ReportTable:
    """Tabulate those of `metrics` that apply, by policy, for one pool or the whole suite."""
    lines = [
        (heading(metric), Standings(suite, metric, pool or suite.pools(metric)[-1]))
        for metric in metrics
        if suite.has(metric) and (pool is None or pool in suite.pools(metric))
    ]
    table = _figures("", suite, lines)
    for row, (_, standings) in zip(table.rows, lines, strict=True):
        if pool is None and len(standings.pool.scenarios) == 1 < len(suite.planned):
            row[-1] += f", {standings.pool.label} only"
    return table.transposed("policy")


def scenarios_table(suite: Suite, metric: str) -> ReportTable:
    """Tabulate one metric by scenario and policy, with the longer list down the side."""
    lines = [(pool.label, Standings(suite, metric, pool)) for pool in suite.pools(metric)]
    return _upright(_figures(heading(metric), suite, lines))


def differences_table(suite: Suite, metric: str) -> ReportTable:
    """Tabulate the first policy less each other one, episode by episode."""
    ours, *others = sorted(suite.detectors, key=suite.oracles.__contains__)
    rows, bold = [], []
    for row, pool in enumerate(suite.pools(metric)):
        standings = Standings(suite, metric, pool)
        cells = [_difference(standings, ours, other) for other in others]
        rows.append([pool.label, *cells, standings.size])
        for column, other in enumerate(others, 1):
            if standings.beats(ours, other) or standings.beats(other, ours):
                bold.append((row, column))
    caption = f"{heading(metric)}: {suite.label(ours)} less each other policy, paired"
    columns = ["scenario", *map(suite.label, others), _SIZE]
    return _upright(ReportTable(caption, columns, rows, bold))


def heading(metric: str) -> str:
    """Name a metric, with its unit and which way is better."""
    entry = METRICS[metric]
    unit = f" ({entry.unit})" if entry.unit else ""
    return f"{entry.label}{unit} {'↑' if entry.better == 'higher' else '↓'}"


def cell_text(standings: Standings, policy: str) -> str:
    """Write a policy's figure so that it cannot be taken for more than it is."""
    standing = standings.of[policy]
    if not standing.owed:
        return "not run"
    text = standing.interval.text(standings.scale)
    if standing.censored and not standing.is_reached:
        text = "not reached"
    elif math.isnan(standing.interval.mean):
        text = "–"
    elif standing.censored:
        bound = standing.interval._replace(margin=math.nan).text(standings.scale)
        text = f"≥ {bound} ({standing.censored} of {standing.episodes} not reached)"
    elif math.isnan(standing.interval.margin) and standings.has_repeats(policy):
        text += " (all same)"
    if not standing.is_complete:
        text += f" †{standing.episodes}/{standing.owed}"
    return f"{text} ‡" if standing.is_idle else text


def legend(tables: Sequence[ReportTable], bold: str = _BOLD) -> list[str]:
    """Explain the marks that occur in `tables`, and no others."""
    cells = " ".join(cell for t in tables for line in (t.columns, *t.rows) for cell in line)
    notes = ["↑ Higher is better. ↓ Lower is better."]
    if any(table.bold for table in tables):
        notes.append(bold)
    return notes + [note for mark, note in _MARKS.items() if mark in cells]


def _figures(caption: str, suite: Suite, lines: list[tuple[str, Standings]]) -> ReportTable:
    rows, bold = [], []
    for row, (label, standings) in enumerate(lines):
        rows.append([label, *(cell_text(standings, p) for p in suite.policies), standings.size])
        bold += sorted((row, suite.policies.index(name) + 1) for name in standings.winners())
    return ReportTable(caption, ["scenario", *map(suite.label, suite.policies), _SIZE], rows, bold)


def _upright(table: ReportTable) -> ReportTable:
    return table.transposed("policy") if len(table.columns) - 2 > len(table.rows) else table


def _difference(standings: Standings, ours: str, theirs: str) -> str:
    difference = standings.difference(ours, theirs)
    we_fell_short, they_fell_short = standings.of[ours].censored, standings.of[theirs].censored
    if math.isnan(difference.mean) or (we_fell_short and they_fell_short):
        return "–"
    bound = "≥ " if we_fell_short else "≤ " if they_fell_short else ""
    return bound + difference.text(standings.scale, "+")


def _markdown(text: str) -> str:
    """Keep a name within its cell, and a terminal's control codes out of it."""
    return "".join(c if c.isprintable() else " " for c in text).replace("|", "\\|")
