"""Gives a table of gaze one observer to a name, and NaN for every lost sample."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd

from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.tables import column_key
from saccadia.scenarios.eyetracking.missing_codes import coded_losses
from saccadia.scenarios.eyetracking.observers import (
    interleaving_column,
    may_be_interleaved,
    observer_key,
    recording_rows,
)

_PAIRS = (("x", "y"), ("x_deg", "y_deg"))
_MOST_GROUPINGS = 3


def clean_table(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Return a caller's own table, row for row, in the form that `read_gaze` gives."""
    pairs = [pair for pair in _PAIRS if pair[0] in table] or _PAIRS[:1]
    numbers = ["t", *(name for pair in pairs for name in pair)]
    gaze = pd.DataFrame({name: _numbers(table, name, source) for name in numbers}, copy=False)
    gaze.attrs = table.attrs
    names = {column_key(str(name)): name for name in table.columns}
    key = observer_key(names)
    gaze["observer"] = table[names[key]].array if key else ""
    if "label" in table:
        gaze["label"] = table["label"].array
    rest = table.drop(columns=gaze.columns, errors="ignore")
    return clean_gaze(gaze, lambda: [column.astype(str).to_numpy() for _, column in rest.items()])


def _numbers(table: pd.DataFrame, name: str, source: str) -> Array:
    try:
        values: Array = table[name].to_numpy(float, na_value=np.nan)
    except (KeyError, ValueError, TypeError):
        raise InputError(f"{source}: needs a column of numbers named {name!r}") from None
    return values


def clean_gaze(gaze: pd.DataFrame, other_columns: Callable[[], Sequence[Array]]) -> pd.DataFrame:
    """Empty the samples that hold a code, and part observers whom `observer` does not tell apart.

    Args:
        gaze: Columns as from `read_gaze`, which are changed in place.
        other_columns: Returns the source's other columns as text; called only if there is need.
    """
    pairs = [pair for pair in _PAIRS if pair[0] in gaze]
    pair = next((pair for pair in pairs if gaze[pair[0]].notna().any()), pairs[0])
    position, t, columns = positions(gaze, pair), gaze["t"].to_numpy(), cache(other_columns)
    lost = np.zeros(len(gaze), bool)
    # Codes hide observers, observers hide codes, and each observer may have two eyes.
    for _ in range(_MOST_GROUPINGS + 1):
        recorded = recording_rows(gaze)
        lost |= coded_losses(position, recorded)
        position[lost] = np.nan
        if not may_be_interleaved(position, recorded):
            break
        column = interleaving_column(t, position, recorded, columns())
        if column is None:
            break
        names = gaze["observer"].astype(str).fillna("") + " " + pd.Series(column).fillna("")
        gaze["observer"] = pd.Categorical(names.str.strip())
    if lost.any():
        for name in (name for pair in pairs for name in pair):
            gaze[name] = gaze[name].mask(lost)
    return gaze


def positions(gaze: pd.DataFrame, names: tuple[str, str] = _PAIRS[0]) -> Array:
    """Return two columns as x + iy; NaN unless both are numbers that a tracker could have given."""
    position = np.empty(len(gaze), complex)
    position.real, position.imag = (gaze[name].to_numpy() for name in names)
    position[~((abs(position.real) < 1e30) & (abs(position.imag) < 1e30))] = np.nan
    return position
