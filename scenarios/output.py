"""Where results go: folders that keep earlier results safe, CSV tables and progress bars."""

import csv
import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

from tqdm import tqdm

from saccadia.hal.errors import InputError

# A spreadsheet runs a cell that starts like this, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+]\d*[.,]?\d+(?:[eE][-+]?\d+)?\Z)\s*[-+=@]")


def check_folder(folder: str | Path, names: Iterable[str], overwrite: bool = False) -> None:
    """Refuse now what `claim_folder` would refuse later, and change nothing."""
    folder = Path(folder)
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder: choose another --out")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"no permission to write in {nearest}: choose another --out")
    for name in names:
        if (path := folder / name).is_dir():
            raise InputError(f"{path} is a folder, not a file: choose another --out")
        if path.exists() and not overwrite:
            raise InputError(f"{path} already exists: choose another --out, or pass --overwrite")


def claim_folder(folder: str | Path, names: Collection[str], overwrite: bool = False) -> Path:
    """Make `folder` ready for the files called `names`. Call it once the input is known good.

    With `overwrite` all earlier files of those names go, so that two runs' results never mix.
    """
    check_folder(folder, names, overwrite)
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).unlink(missing_ok=True)
    return folder


def claim_file(
    path: str | Path, overwrite: bool = False, inputs: Iterable[str | Path] = ()
) -> Path:
    """Make ready to write one file, which must be none of `inputs`, under any name.

    An earlier one stays in place until it is written over.
    """
    path = Path(path)
    if path.exists() and any(Path(file).exists() and path.samefile(file) for file in inputs):
        raise InputError(f"{path} is an input, and would be lost: choose another --out")
    check_folder(path.parent, [path.name], overwrite)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def as_cell(value: object) -> object:
    """Prepare a value for CSV: floats to 6 decimals, NaN empty, and text never a formula."""
    if isinstance(value, float):
        return round(float(value), 6) + 0.0 if value == value else ""
    if isinstance(value, str) and _FORMULA.match(value):
        return "'" + value
    return value


class TableWriter:
    """Writes a CSV file row by row. Each row reaches the system at once, so a kill loses none."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self._file = path.open("w", encoding="utf-8", newline="", buffering=1)
        self._rows = csv.writer(self._file, lineterminator="\n")
        self.write(columns)

    def write(self, row: Iterable[object]) -> None:
        """Add one row."""
        self._rows.writerow(map(as_cell, row))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a whole CSV file."""
    with TableWriter(path, columns) as table:
        for row in rows:
            table.write(row)


def progress_bar(
    label: str,
    items: Iterable[Any] | None = None,
    *,
    total: float | None = None,
    unit: str = "frame",
    show: bool = True,
) -> Any:
    """Return a tqdm bar that shows only on a terminal, and leaves no trace."""
    hidden = None if show else True
    return tqdm(items, label, total, leave=False, unit=unit, disable=hidden, dynamic_ncols=True)
