"""Reads CSV tables as people and spreadsheets save them, a block of rows at a time.

`pandas.read_csv` would misread some without a word: it swallows the rows between two stray quotes,
cuts rows that are too long, and takes 2,5 for 25 beside thousands marks. Nor does it name a line.
"""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError

MAX_ROWS = 50_000_000
MAX_TITLE_LINES = 100
_MAX_HEADER_CHARACTERS = 100_000
# Few enough that a block's rows are gone before the garbage collector comes to look at them.
_BLOCK_ROWS = 256
_SEPARATORS = ",;\t| "
_MISSING = {"", ".", "-", "–", "—", "?", "na", "n/a", "#n/a", "null", "none"}
_SPELLING = str.maketrans({"−": "-", **dict.fromkeys(" '’\u00a0\u202f")})
_AMBIGUOUS = "may hold decimals or thousands: save it with points, and no thousands marks"
_FOOTERS = {"Total", "TOTAL", "total", "Totals", "Grand Total", "```"}
_NUMBER_START = re.compile(r"\s*[-+−]?[.,]?\d")
_UNITS = {
    **{unit: unit for unit in ("ms", "us", "ns", "min", "m", "cm", "mm", "rad", "hz", "%")},
    **dict.fromkeys(["s", "sec", "second", "seconds"], "s"),
    **dict.fromkeys(["px", "pix", "pixel", "pixels"], "px"),
    **dict.fromkeys(["°", "deg", "degree", "degrees"], "deg"),
    **dict.fromkeys(["μs", "µs"], "us"),
}
# Numbers whose mark cannot be grouping thousands: it is not before just three digits, or it comes
# after 0, after four digits or after the other mark.
_PROOFS = {
    mark: re.compile(
        rf"^[-−]?(\d+(\{other}\d{{3}})*\{mark}(\d\d?|\d{{4,}}|\d+[eE]\S+)"
        rf"|(0|\d{{4,}}|[\d{other}]+\{other}\d{{3}})\{mark}\d+)$",
        re.MULTILINE,
    )
    for mark, other in (".,", ",.")
}
_COMMA_NUMBER = re.compile(r"-?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+([eE][-+]?\d+)?)?")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(\D\d*)?") for mark in ".,"}


def column_key(name: str) -> str:
    """Reduce a column's name to its lower-case letters and digits: `Gaze X [px]` is `gazexpx`."""
    return re.sub(r"[^a-z0-9]", "", name.lower().replace("μ", "u").replace("µ", "u"))


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 text, gzipped if so named. Other bytes survive as surrogate escapes."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: a folder or a pipe, not a file")
    try:
        with (
            gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream,
            io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="") as text,
        ):
            yield text
    except csv.Error as error:
        raise InputError(f"{path}: a quotation mark is out of place: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


class Table:
    """A CSV file with any common separator, decimal mark, title lines, units and empty rows.

    Attributes:
        header: The column names as written.
        keys: Their `column_key`s, by which columns are asked for.
    """

    def __init__(self, path: str | Path, is_header: Callable[[set[str]], bool], needs: str) -> None:
        """Find the header.

        Args:
            path: The file.
            is_header: Says whether a row with these keys is the header.
            needs: The columns that it looks for, in words, for the refusal.
        """
        self.path = Path(path)
        self._decimal_mark, self._is_mark_proven = "", False
        self._units: tuple[int, list[str]] | None = None
        self.header = self._find_header(is_header, needs)
        self.keys = [column_key(name) for name in self.header]

    def _find_header(self, is_header: Callable[[set[str]], bool], needs: str) -> list[str]:
        with open_text(self.path) as text:
            head = text.read(_MAX_HEADER_CHARACTERS)
        if "\0" in head:
            raise InputError(f"{self.path}: not UTF-8 text; save it as CSV in UTF-8")
        if not head.strip():
            raise InputError(f"{self.path}: the file is empty")
        lines = list(islice(io.StringIO(head, newline=""), MAX_TITLE_LINES + 1))
        for self._header_line, line in enumerate(lines, 1):
            for self._separator in _SEPARATORS:
                (cells,) = csv.reader([line], delimiter=self._separator, skipinitialspace=True)
                if is_header({column_key(cell) for cell in cells}):
                    while not cells[-1].strip():
                        cells.pop()
                    return cells
        first = head.strip().splitlines()[0]
        raise InputError(f"{self.path}: found no header with {needs}; it starts {first!r:.80}")

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row that holds data, as wide as the header, after its line number."""
        header, width, is_first = self.header, len(self.header), True
        with open_text(self.path) as text:
            below = islice(text, self._header_line, None)
            reader = csv.reader(
                below, delimiter=self._separator, skipinitialspace=True, strict=True
            )
            for row in reader:
                line = self._header_line + reader.line_num
                if len(row) != width:
                    if len(row) == 1 and row[0].startswith("#"):
                        continue
                    if any(row[width:]):
                        raise InputError(
                            f"{self.path}: line {line} has {len(row)} cells but the header {width}"
                        )
                    row = (row + [""] * width)[:width]
                if any(row) and row != header and row[0] not in _FOOTERS:
                    if is_first and _is_row_of_units(row):
                        self._units = line, row
                    else:
                        yield line, row
                    is_first = False

    def _blocks(self) -> Iterator[tuple[Sequence[int], Sequence[list[str]]]]:
        """Yield `rows` in blocks: their line numbers, then the rows."""
        rows = self.rows()
        while block := list(islice(rows, _BLOCK_ROWS)):
            lines, cells = zip(*block, strict=True)
            if lines[-1] > MAX_ROWS:
                raise InputError(f"{self.path}: longer than the limit of {MAX_ROWS:,} lines")
            yield lines, cells

    def read(self, numbers: Collection[str], texts: Collection[str] = ()) -> dict[str, Array]:
        """Return whole columns by key: `numbers` as floats, NaN if missing, and `texts` as str."""
        for key in (*numbers, *texts):
            if self.keys.count(key) > 1:
                name = self.header[self.keys.index(key)]
                raise InputError(f"{self.path}: more than one column is named {name!r}")
        parts: dict[str, list[Array]] = {key: [] for key in (*numbers, *texts)}
        places = {key: self.keys.index(key) for key in parts}
        for lines, rows in self._blocks():
            cells = {key: [row[place] for row in rows] for key, place in places.items()}
            if not self._is_mark_proven:
                is_first = not any(parts.values())
                self._find_decimal_mark([cells[key] for key in numbers], rows if is_first else [])
            for key in numbers:
                values = self._numbers(cells[key], lines, self.header[places[key]])
                parts[key].append(np.where(np.isinf(values), np.nan, values))
            for key in texts:
                # Equal cells share one string, so a column costs a pointer a row.
                shared = {cell: cell.strip() for cell in set(cells[key])}
                parts[key].append(np.array([shared[cell] for cell in cells[key]], dtype=object))
        if not all(parts.values()):
            raise InputError(f"{self.path}: has no rows of data")
        self._check_units([places[key] for key in numbers])
        return {key: np.concatenate(parts.pop(key)) for key in places}

    def _check_units(self, places: Iterable[int]) -> None:
        """Refuse a unit that the column's name does not imply. A bare name is seconds or pixels."""
        if self._units is None:
            return
        line, row = self._units
        for name, cell in ((self.header[place], row[place]) for place in places):
            agrees = bool(_units_in(cell) & (_units_in(name) or {"s", "px"}))
            if not agrees and cell.strip("[]() ").lower() not in _MISSING:
                raise InputError(
                    f"{self.path}: line {line} is a row of units, and gives {name} in {cell!r:.40}:"
                    " convert that column or rename it, as in t_ms, and delete the row"
                )

    def with_points(self, row: list[str]) -> list[str]:
        """Respell a row's numbers with decimal points, if `read` met decimal commas."""
        if self._decimal_mark != ",":
            return row
        return [
            cell.replace(".", "").replace(",", ".") if _COMMA_NUMBER.fullmatch(cell) else cell
            for cell in row
        ]

    def _find_decimal_mark(self, wanted: list[list[str]], rows: Sequence[list[str]]) -> None:
        """Go by the wanted columns or, if these are whole numbers, by the rest of their rows."""
        marks = _proven_marks(wanted)
        if len(marks) > 1:
            raise InputError(f"{self.path}: mixes decimal points and decimal commas: use one kind")
        self._is_mark_proven = bool(marks)
        marks = marks or _proven_marks(rows)
        if len(marks) == 1:
            self._decimal_mark = marks[0]

    def _numbers(self, cells: list[str], lines: Sequence[int], name: str) -> Array:
        plain = cells
        # Beside 998, is 1.002 a thousand and two?
        if not self._is_mark_proven and any(len(cell) == 3 and cell.isdigit() for cell in cells):
            for cell, line in zip(cells, lines, strict=True):
                if len(cell) == 5 and cell[1] == (self._decimal_mark or "."):
                    raise self._refusal(cell, line, name, _AMBIGUOUS)
        if self._decimal_mark == ",":
            plain = [cell.replace(".", "?").replace(",", ".") for cell in cells]
        try:
            return np.array([cell or "nan" for cell in plain], dtype=float)
        except ValueError:
            pairs = zip(cells, lines, strict=True)
            return np.array([self._number(cell, line, name) for cell, line in pairs])

    def _number(self, cell: str, line: int, name: str) -> float:
        text = cell.strip().translate(_SPELLING)
        if text.lower() in _MISSING:
            return np.nan
        problem = "is not a number"
        grouping = "." if self._decimal_mark == "," else ","
        if _GROUPED[grouping].fullmatch(text):
            if self._decimal_mark or "." in text:
                text = text.replace(grouping, "")
            else:
                text, problem = "", _AMBIGUOUS
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise self._refusal(cell, line, name, problem) from None

    def _refusal(self, cell: str, line: int, name: str, problem: str) -> InputError:
        return InputError(f"{self.path}: line {line}: {name} {cell!r:.40} {problem}")


def _units_in(text: str) -> set[str]:
    return {_UNITS[word] for word in re.findall(r"[^\W_]+|[°%]", text.lower()) if word in _UNITS}


def _is_row_of_units(row: list[str]) -> bool:
    """Tell whether a row has no number, but a unit or the dash that stands for none."""
    bare = {cell.strip("[]() ").lower() for cell in row}
    return not any(map(_NUMBER_START.match, row)) and not bare.isdisjoint({*_UNITS, *"-–—"})


def _proven_marks(groups: Iterable[list[str]]) -> list[str]:
    """Return the marks that some cell proves to be a decimal mark."""
    text = "\n".join(map(str.strip, chain.from_iterable(groups)))
    return [mark for mark, proof in _PROOFS.items() if mark in text and proof.search(text)]
