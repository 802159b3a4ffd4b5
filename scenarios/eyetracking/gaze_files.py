"""Reads gaze from our own CSV and from Pupil Core, Pupil Cloud, Tobii and EyeLink exports."""

import re
import sys
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.tables import Table
from saccadia.scenarios.eyetracking.cleaning import clean_gaze
from saccadia.scenarios.eyetracking.eyelink import EyeLinkTable
from saccadia.scenarios.eyetracking.observers import observer_key

MIN_CONFIDENCE = 0.6
"""Pupil's own threshold, under which a sample counts as lost."""

_NEEDS = "the columns t, x and y, or those of a Pupil Core, Pupil Cloud or Tobii export"
_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}
_TRIAL_ROWS = 5000


class _Request(NamedTuple):
    """An open file with the keys of its time, x and y columns, and how to take them."""

    table: Table
    t: str
    x: str
    y: str
    size: tuple[int, int] | None
    min_confidence: float

    def read(self, numbers: Iterable[str] = (), texts: Iterable[str] = ()) -> dict[str, Array]:
        """Return `t`, `x`, `y` and `label`, and whichever of the other columns the file has."""
        keys = self.table.keys
        columns = self.table.read(
            [key for key in (self.t, self.x, self.y, *numbers) if key in keys],
            [key for key in ("label", *texts) if key in keys],
        )
        position = {"t": columns.pop(self.t), "x": columns.pop(self.x), "y": columns.pop(self.y)}
        return columns | position


def _plain(request: _Request) -> dict[str, Array]:
    key = observer_key(request.table.keys)
    columns = request.read(texts=[key] if key else [])
    columns["t"] *= _SECONDS.get(request.t[-2:], 1)
    if key:
        columns["observer"] = columns[key]
    return columns


def _pupil_core(request: _Request) -> dict[str, Array]:
    point = [f"gazepoint3d{axis}" for axis in "xyz"]
    columns = request.read(["confidence", *point])
    width, height = request.size or (np.nan, np.nan)
    columns["x"] = columns["x"] * width
    columns["y"] = (1 - columns["y"]) * height
    if all(key in columns for key in point) and np.isfinite(columns[point[2]]).any():
        # Ratios, because diverging eyes put the point behind the camera.
        with np.errstate(all="ignore"):
            right, down = (columns[key] / columns[point[2]] for key in point[:2])
        columns["x_deg"] = np.degrees(np.arctan(right))
        columns["y_deg"] = np.degrees(np.arctan2(down, np.hypot(1, right)))
    elif request.size is None:
        raise InputError(
            f"{request.table.path}: positions are shares of the scene camera's picture:"
            " give its size, as in --size 1280 720"
        )
    columns["lost"] = columns.get("confidence", np.array(1)) < request.min_confidence
    return _from_zero(columns, 1)


def _pupil_cloud(request: _Request) -> dict[str, Array]:
    columns = request.read(["blinkid", "azimuthdeg", "elevationdeg"], ["recordingid", "worn"])
    if "azimuthdeg" in columns and "elevationdeg" in columns:
        columns |= {"x_deg": columns["azimuthdeg"], "y_deg": -columns["elevationdeg"]}
    if "recordingid" in columns:
        columns["observer"] = columns["recordingid"]
    off = np.isin(columns.get("worn", ""), ["0", "0.0", "0,0", "False", "FALSE", "false"])
    columns["lost"] = off | np.isfinite(columns.get("blinkid", np.nan))
    return _from_zero(columns, _SECONDS["ns"])


def _tobii(request: _Request) -> dict[str, Array]:
    names = ("participantname", "recordingname")
    columns = request.read(texts=["sensor", *names])
    if parts := [columns[key] for key in names if key in columns]:
        columns["observer"] = parts[0] + " " + parts[1] if len(parts) == 2 else parts[0]
    unit = _SECONDS.get(request.t[-2:])
    if unit is None:
        # Trackers run at 30 to 1200 Hz, so a step of 100 or more cannot be milliseconds.
        steps = np.diff(columns["t"])
        unit = _SECONDS["us" if np.sum(steps >= 100) > len(steps) / 2 else "ms"]
    columns = _from_zero(columns, unit)
    if "sensor" in columns:
        # Mouse and event rows lie between the samples, and are no gaps in them.
        is_sample = pd.Series(columns["sensor"]).str.lower() == "eye tracker"
        columns["t"] = np.where(is_sample, columns["t"], np.nan)
    return columns


def _eyelink(request: _Request) -> dict[str, Array]:
    columns = request.read(["xright", "yright"])
    for axis in "xy":
        left, right = columns[axis], columns[f"{axis}right"]
        # When one eye is lost, a plain mean would jump by half their distance, like a saccade.
        both = np.flatnonzero(np.isfinite(left + right))
        half = np.interp(np.arange(len(left)), both, (right - left)[both] / 2) if len(both) else 0
        columns[axis] = np.where(np.isfinite(left), left + half, right - half)
    return _from_zero(columns, _SECONDS["ms"])


def _from_zero(columns: dict[str, Array], seconds: float) -> dict[str, Array]:
    """Turn a tracker's clock, which ticks in `seconds`, into time from each recording's start."""
    t = pd.Series(columns["t"])
    start = t.groupby(columns["observer"]).transform("min") if "observer" in columns else t.min()
    return columns | {"t": (t - start).to_numpy() * seconds}


# Patterns for the keys of each format's time and x columns; its y column is named like x.
_FORMATS: dict[Callable[[_Request], dict[str, Array]], tuple[str, str]] = {
    _pupil_cloud: (r"timestampns", r"gaze(x)px"),
    _plain: (r"(t|time|timestamp)(s|sec|seconds|ms|us|ns)?", r"(?:gaze)?(x)(px|pixels)?"),
    _pupil_core: (r"(gaze)?timestamp", r"normpos(x)"),
    _tobii: (r"recordingtimestamp(ms|us)?", r"gazepoint(x)(dacspx|adcspx|mcspx|px)?"),
    _eyelink: (r"timems", r"(x)left"),
}


def _recognise(
    keys: set[str],
) -> tuple[Callable[[_Request], dict[str, Array]], str, str, str] | None:
    """Return the reader for a header with these keys, and its time, x and y keys."""
    plainest_first = sorted(keys, key=lambda key: (len(key), key))
    for reader, (time, across) in _FORMATS.items():
        t = next((key for key in plainest_first if re.fullmatch(time, key)), None)
        for key in plainest_first:
            if t and (x := re.fullmatch(across, key)):
                y = f"{key[: x.start(1)]}y{key[x.end(1) :]}"
                if y in keys:
                    return reader, t, key, y
    return None


def open_gaze(path: str | Path) -> Table:
    """Open a gaze file as the table of text that it holds."""
    is_eyelink = Path(path).name.lower().endswith((".asc", ".asc.gz"))
    kind = EyeLinkTable if is_eyelink else Table
    return kind(path, lambda keys: _recognise(keys) is not None, _NEEDS)


def read_gaze(
    path: str | Path, size: tuple[int, int] | None = None, min_confidence: float = MIN_CONFIDENCE
) -> pd.DataFrame:
    """Read a gaze file of any supported kind, gzipped or not.

    Args:
        path: The file.
        size: The scene picture's width and height. Pupil Core has pixels only when it is given.
        min_confidence: The confidence under which a Pupil Core sample is lost.

    Returns:
        One row for each of the file's, in order. `observer` is text. `t` is seconds, from the
        recording's start for a tracker's export, and NaN in a row that is no sample. `x` and `y`
        are pixels from the top left, NaN where gaze was lost or is a code for that. Where the file
        has them, `label` is its own, and `x_deg` and `y_deg` are the tracker's angles, rightwards
        and downwards.
    """
    return parse_gaze(open_gaze(path), size, min_confidence)


def parse_gaze(table: Table, size: tuple[int, int] | None, min_confidence: float) -> pd.DataFrame:
    """Do as `read_gaze` on a file that `open_gaze` has opened."""
    found = _recognise(set(table.keys))
    assert found is not None
    reader, t, x, y = found
    columns = reader(_Request(table, t, x, y, size, min_confidence))
    names = columns.get("observer", np.full(len(columns["t"]), "", dtype=object))
    gaze = {"observer": pd.Categorical(names), "t": columns["t"]}
    no_sample = columns.get("lost", False) | ~np.isfinite(columns["t"])
    for pair in (("x", "y"), ("x_deg", "y_deg")):
        if pair[0] in columns:
            lost = no_sample | ~np.isfinite(columns[pair[0]]) | ~np.isfinite(columns[pair[1]])
            gaze |= {key: np.where(lost, np.nan, columns[key]) for key in pair}
    if "label" in columns:
        gaze["label"] = pd.Categorical(columns["label"])
    samples = pd.DataFrame(gaze, copy=False)
    if reader is _pupil_core:
        # Pupil may map each eye alone. The gaze model averages the two.
        samples.attrs["eyes_alternate"] = True
        return samples
    return clean_gaze(samples, lambda: _categories(table, {t, x, y, "label"}, len(samples)))


def _categories(table: Table, taken: set[str], count: int) -> list[Array]:
    """Return `count` rows of each column that is not `taken`, if its first cells often repeat."""
    top = [row for _, row in islice(table.rows(), _TRIAL_ROWS)]
    places = [
        place
        for place, key in enumerate(table.keys)
        if key not in taken and len({row[place] for row in top}) <= len(top) / 2
    ]
    cells = (sys.intern(row[place].strip()) for _, row in table.rows() for place in places)
    return list(np.fromiter(cells, object, count * len(places)).reshape(count, -1).T)
