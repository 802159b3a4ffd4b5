"""Reads what a user's detector returns."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from saccadia.hal.support.arrays import Image
from saccadia.hal.support.errors import InputError
from saccadia.robot.detectors.results import ScoredBox
from saccadia.robot.env.box import Box

Detector: TypeAlias = Callable[[Image], Any]
"""From a uint8 RGB picture to rows of x1, y1, x2, y2, score and class, or an object with `xyxy`.

The score and the class are optional. It may have a `reset()`, and `class_names` that lists every
class that it knows.
"""

_MOST_BOXES = 1000
_FORM = "rows of x1, y1, x2, y2 with optional score and class, or an object with .xyxy"


class _Row(NamedTuple):
    corners: list[float]
    score: float
    labels: list[str]
    """Its class's name, then its number, as far as the detector gives them."""


def read_boxes(
    output: Any, width: int, height: int, classes: Sequence[str] = ()
) -> tuple[ScoredBox, ...]:
    """Check a detector's output, and return its boxes of `classes`, cut to the picture."""
    rows = [_row(values) for values in _rows(output)]
    if rows and all(0 < max(row.corners) <= 1 and min(row.corners) >= 0 for row in rows):
        raise InputError("a detector's corners are pixels, not shares of the picture from 0 to 1")
    found = []
    for row in rows:
        left, top, right, bottom = row.corners
        box = Box(left, top, right - left, bottom - top).within(width, height)
        if box is not None and is_wanted(row.labels, classes):
            found.append(ScoredBox(box, row.score, next(iter(row.labels), None)))
    return tuple(found)


def is_wanted(labels: Sequence[str], classes: Sequence[str]) -> bool:
    """Tell whether a box with these names for its class is one of `classes`, if any are given."""
    if not classes:
        return True
    if not labels:
        raise InputError("classes is set, but the detector gives no class: drop it")
    if all(map(str.isdigit, labels)) and not any(map(str.isdigit, classes)):
        raise InputError(f"the detector numbers its classes: give a number, not {classes[0]!r}")
    return any(label.casefold() == name.casefold() for label in labels for name in classes)


def _rows(output: Any) -> list[list[Any]]:
    """Return each box as its corners, its score, and any names for its class."""
    if not hasattr(output, "xyxy"):
        return _table(output, (4, 5, 6))
    rows = _table(output.xyxy, (4,))
    data = getattr(output, "data", None)
    scores = _attribute(output, "confidence", "conf")
    columns = (
        [1.0] * len(rows) if scores is None else scores,
        data.get("class_name") if isinstance(data, Mapping) else None,
        _attribute(output, "class_id", "cls"),
    )
    for values in (_listed(column) for column in columns if column is not None):
        if values is None or len(values) != len(rows):
            raise InputError("a detector gives one score and one class for each row of .xyxy")
        for row, value in zip(rows, values, strict=True):
            row.append(value)
    return rows


def _table(output: Any, lengths: tuple[int, ...]) -> list[list[Any]]:
    if (items := _listed(output)) is None:
        raise InputError(f"a detector returns {_FORM}, not {_shown(output)}")
    if len(items) > _MOST_BOXES:
        raise InputError(f"a detector returns at most {_MOST_BOXES:,} boxes, not {len(items):,}")
    rows = []
    for item in items:
        if (row := _listed(item)) is None or len(row) not in lengths:
            raise InputError(f"a detector returns {_FORM}, not the row {_shown(item)}")
        rows.append(row)
    return rows


def _row(values: list[Any]) -> _Row:
    try:
        left, top, right, bottom, score = numbers = [float(value) for value in [*values, 1][:5]]
        labels = [_label(value) for value in values[5:] if value is not None]
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"a detector returns {_FORM}, not the row {_shown(values)}") from None
    if not all(map(math.isfinite, numbers)):
        raise InputError(f"a detector's row holds NaN or infinity: {_shown(numbers)}")
    if right < left or bottom < top:
        raise InputError(
            f"a detector's row is x1, y1, x2, y2, with no width or height: {_shown(numbers[:4])}"
            " ends before it starts"
        )
    if not 0 <= score <= 1:
        raise InputError(f"a detector's score is from 0 to 1, not {score:g}")
    return _Row(numbers[:4], score, labels)


def _label(value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if int(value) != value:
        raise ValueError(value)
    return str(int(value))


def _attribute(output: Any, *names: str) -> Any:
    values = (getattr(output, name, None) for name in names)
    return next((value for value in values if value is not None), None)


def _listed(values: Any) -> list[Any] | None:
    """Return a sequence, an array or a tensor as a new list; None for anything else."""
    if hasattr(values, "tolist"):
        values = values.tolist()
    is_rows = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
    return list(values) if is_rows else None


def _shown(value: Any) -> str:
    return f"{' '.join(repr(value).split()):.60}"
