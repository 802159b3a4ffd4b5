"""Where results go: folders that keep earlier results safe, CSV tables and progress bars."""

import csv
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from tqdm import tqdm

from saccadia.hal.support.errors import InputError
from saccadia.hal.support.files import is_file, replacing

_LOCK = ".saccadia.lock"
# A spreadsheet runs a cell that starts like this, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+]\d*[.,]?\d+(?:[eE][-+]?\d+)?\Z)\s*[-+=@]")


def check_folder(
    folder: str | Path,
    names: Iterable[str],
    overwrite: bool = False,
    inputs: Iterable[str | Path | None] = (),
    option: str = "--out",
) -> None:
    """Refuse a folder that cannot take the files called `names`, and change nothing.

    With or without `overwrite`, none of them may be one of `inputs`, under any name. A refusal
    asks for another value of `option`.
    """
    folder = Path(folder)
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder: choose another {option}")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"no permission to write in {nearest}: choose another {option}")
    present, inputs = [folder / name for name in names if (folder / name).exists()], list(inputs)
    for path in present:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file: choose another {option}")
        if is_among(path, inputs):
            raise InputError(f"{path} is an input, and would be lost: choose another {option}")
    if present and not overwrite:
        raise InputError(
            f"{present[0]} already exists: choose another {option}, or pass --overwrite"
        )


def is_among(path: Path, files: Iterable[str | Path | None]) -> bool:
    """Tell whether an existing file is one of `files`, under any name."""
    return any(file and is_file(file) and path.samefile(file) for file in files)


@contextmanager
def locked_folder(folder: str | Path) -> Iterator[Path]:
    """Make `folder`, and keep every other command from writing there until the block ends.

    The system frees the lock of a process that is killed. A new folder that stays empty is removed.
    """
    check_folder(folder, ())
    folder = Path(folder)
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"another command is writing in {folder}: wait for it, or choose another --out"
        ) from None
    try:
        yield folder
    finally:
        # Once released, the file may be another's lock. Windows removes it on release instead.
        with suppress(OSError):
            (folder / _LOCK).unlink()
        lock.release()
        with suppress(OSError):
            for path in made:
                path.rmdir()


def clear_folder(
    folder: Path,
    names: Collection[str],
    overwrite: bool = False,
    inputs: Iterable[str | Path | None] = (),
) -> None:
    """Remove the files called `names` from a locked folder, if `check_folder` allows it."""
    check_folder(folder, names, overwrite, inputs)
    for name in names:
        (folder / name).unlink(missing_ok=True)


@contextmanager
def claimed_folder(
    folder: str | Path,
    names: Collection[str],
    overwrite: bool = False,
    inputs: Iterable[str | Path | None] = (),
) -> Iterator[Path]:
    """Lock `folder` and make it ready for the files called `names`, once the input is known good.

    With `overwrite` all earlier files of those names go, so that two runs' results never mix.
    """
    with locked_folder(folder) as path:
        clear_folder(path, names, overwrite, inputs)
        yield path


def claim_file(
    path: str | Path, overwrite: bool = False, inputs: Iterable[str | Path | None] = ()
) -> Path:
    """Make ready to write one file, which must be none of `inputs`, under any name.

    An earlier one stays in place until it is written over.
    """
    path = Path(path)
    check_folder(path.parent, [path.name], overwrite, inputs)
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
    """Write a whole CSV file, or leave `path` as it was."""
    with replacing(path) as draft, TableWriter(draft, columns) as table:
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
    hidden = None if show and sys.stderr else True
    return tqdm(items, label, total, leave=False, unit=unit, disable=hidden, dynamic_ncols=True)
