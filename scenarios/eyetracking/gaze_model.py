"""Fits the gaze model to files or tables of gaze, and labels them with it."""

import csv
import gzip
import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from saccadia.attention.dynamics import SHIPPED_MODEL
from saccadia.attention.eye.fitting import STAGES, fit_model
from saccadia.attention.eye.model import GazeModel, load_model
from saccadia.attention.eye.recordings import UNKNOWN, GazeRecording
from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.files import replacing
from saccadia.hal.support.tables import Table
from saccadia.scenarios.eyetracking.cleaning import clean_table
from saccadia.scenarios.eyetracking.gaze_files import (
    MIN_CONFIDENCE,
    open_gaze,
    parse_gaze,
    read_gaze,
)
from saccadia.scenarios.eyetracking.recordings import to_recordings
from saccadia.scenarios.reporting.output import as_cell, claim_file, progress_bar

Gaze: TypeAlias = str | Path | pd.DataFrame
"""A gaze file, or a table with the columns `t`, `x`, `y` and perhaps `observer` and `label`."""
_Model: TypeAlias = GazeModel | str | Path | None
_SUFFIXES = (".csv", ".tsv", ".asc")
_TABLE = "the table"


def read_recordings(
    gaze: Gaze | Sequence[Gaze],
    px_per_deg: float | Sequence[float] | None = None,
    *,
    labels: bool = True,
    size: tuple[int, int] | None = None,
    min_confidence: float = MIN_CONFIDENCE,
) -> list[GazeRecording]:
    """Return every recording in these files, folders or tables.

    Args:
        gaze: One source or several.
        px_per_deg: One scale for all sources, or one for each. Pupil's exports need none.
        labels: Whether to take `label` columns.
        size: As for `read_gaze`.
        min_confidence: As for `read_gaze`.
    """
    sources = [gaze] if isinstance(gaze, str | Path | pd.DataFrame) else list(gaze)
    scales = np.ravel(np.array(px_per_deg, dtype=object)).tolist() or [None]
    if len(scales) not in (1, len(sources)):
        raise InputError(f"give one --px-per-deg, or one for each of the {len(sources)} inputs")
    tracks = []
    for source, scale in zip(sources, scales * len(sources), strict=False):
        if isinstance(source, pd.DataFrame):
            tracks += to_recordings(clean_table(source, _TABLE), scale, _TABLE, labels)
            continue
        for path in gaze_files_at(Path(source)):
            tracks += to_recordings(read_gaze(path, size, min_confidence), scale, str(path), labels)
    return [track for _, track in tracks]


def gaze_files_at(path: Path) -> list[Path]:
    """Return the gaze files in a folder, or else the path itself."""
    if not path.is_dir():
        return [path]
    files = [f for f in path.iterdir() if f.name.lower().removesuffix(".gz").endswith(_SUFFIXES)]
    if not files:
        raise InputError(f"{path}: holds no {', '.join(_SUFFIXES)} file")
    return sorted(files)


def fit_gaze(
    gaze: Gaze | Sequence[Gaze],
    px_per_deg: float | Sequence[float] | None = None,
    *,
    seed: int = 0,
    labels: bool = True,
    size: tuple[int, int] | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    progress: bool = False,
) -> GazeModel:
    """Fit a gaze model; `save` it for use as `--model`. Arguments are as for `read_recordings`."""
    tracks = read_recordings(
        gaze, px_per_deg, labels=labels, size=size, min_confidence=min_confidence
    )
    with progress_bar("fitting", total=STAGES, unit="stage", show=progress) as bar:
        return fit_model(tracks, seed, advance=bar.update)


def label_gaze(
    gaze: Gaze, px_per_deg: float | None = None, *, model: _Model = None
) -> pd.DataFrame:
    """Return a copy of a table, or a file as `read_gaze` reads it, with a `mode` for each row.

    Args:
        gaze: The table or file.
        px_per_deg: The scale of `x` and `y`. Pupil's exports need none.
        model: A fitted model or its file; by default, the shipped one.

    Returns:
        The table, whose categorical `mode` is missing where gaze was lost.
    """
    if isinstance(gaze, pd.DataFrame):
        table, modes = gaze, _modes(clean_table(gaze, _TABLE), px_per_deg, model, _TABLE, False)
    else:
        table = read_gaze(gaze)
        modes = _modes(table, px_per_deg, model, str(gaze), False)
    return table.assign(mode=pd.Categorical.from_codes(modes, [mode.label for mode in Mode]))


def label_file(
    path: str | Path,
    out: str | Path,
    px_per_deg: float | None = None,
    *,
    model: _Model = None,
    size: tuple[int, int] | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    overwrite: bool = False,
    progress: bool = False,
) -> Counter[str]:
    """Write a gaze file's own rows, in order, plus `mode`, as CSV; gzipped if `out` is so named.

    Returns:
        How many rows have each mode, under `""` those that have none.
    """
    table = open_gaze(path)
    model_file = None if isinstance(model, GazeModel) else model or SHIPPED_MODEL
    out = claim_file(out, overwrite, inputs=[path, model_file])
    modes = _modes(parse_gaze(table, size, min_confidence), px_per_deg, model, str(path), progress)
    names = np.array([*(mode.label for mode in Mode), ""], dtype=object)[modes]
    with replacing(out) as draft:
        _write_rows(table, names, draft, out.suffix.lower() == ".gz", progress)
    return Counter(names)


def _modes(
    gaze: pd.DataFrame, px_per_deg: float | None, model: _Model, source: str, progress: bool
) -> Array:
    fitted = model if isinstance(model, GazeModel) else load_model(model)
    modes = np.full(len(gaze), UNKNOWN, np.int8)
    with progress_bar("labelling", total=len(gaze), unit="sample", show=progress) as bar:
        for rows, track in to_recordings(gaze, px_per_deg, source):
            modes[rows] = fitted.label(track, bar.update)
    return modes


def _write_rows(table: Table, modes: Array, out: Path, gzipped: bool, progress: bool) -> None:
    header = [
        f"input_{name}" if key == "mode" else name
        for name, key in zip(table.header, table.keys, strict=True)
    ]
    with (
        gzip.open(out, "wb", 1) if gzipped else out.open("wb") as stream,
        io.TextIOWrapper(stream, "utf-8", "surrogateescape", newline="") as text,
    ):
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*map(as_cell, header), "mode"])
        rows = progress_bar("writing", table.rows(), total=len(modes), unit="row", show=progress)
        # A tracker may still be adding to the file; its new rows have no mode, and are left out.
        for mode, (_, row) in zip(modes, rows, strict=False):
            cells = [c if c[:1].isalnum() else as_cell(c) for c in table.with_points(row)]
            cells.append(mode)
            writer.writerow(cells)
