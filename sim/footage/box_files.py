"""Reads boxes with identities: our own CSV, or MOTChallenge's gt.txt."""

import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np

from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.tables import MAX_TITLE_LINES, Table, open_text

_NAMES = (
    ("frame", "frameid", "framenumber"),
    ("id", "trackid", "identity"),
    ("x", "left", "bbleft"),
    ("y", "top", "bbtop"),
    ("w", "width", "bbwidth"),
    ("h", "height", "bbheight"),
)
_MOT_COLUMNS = ("frame", "id", "x", "y", "w", "h", "considered", "class", "visible", "z")
_PEDESTRIAN = 1
_MOT_ROW = re.compile(r'\s*"?\d+(?:\.0+)?"?([,;\t| ]) *"?-?\d')


class _MotTable(Table):
    """MOTChallenge's files have no header."""

    def _find_header(self, is_header: Callable[[set[str]], bool], needs: str) -> list[str]:
        first = _first_mot_row(self.path)
        assert first is not None
        self._header_line, self._separator, count = first
        if not 7 <= count <= len(_MOT_COLUMNS):
            raise InputError(
                f"{self.path}: has no header, and not MOTChallenge's 7 to 10 columns: begin it"
                " with frame,id,x,y,w,h, and count frames from 0"
            )
        return list(_MOT_COLUMNS[:count])


def read_boxes(path: Path, size: tuple[int, int], frame_count: int) -> Array:
    """Return rows of frame, id, x, y, w and h, by id and then by frame, all counted from 0.

    Args:
        path: The file.
        size: The video's width and height, which the boxes must fit.
        frame_count: Its length, likewise.
    """
    is_mot = _first_mot_row(path) is not None
    table = (_MotTable if is_mot else Table)(
        path, lambda keys: all(keys.intersection(n) for n in _NAMES), "the columns frame,id,x,y,w,h"
    )
    keys = [next(name for name in names if name in table.keys) for names in _NAMES]
    columns = table.read(table.keys[:8] if is_mot else keys)
    rows: Array = np.column_stack([columns[key] for key in keys])
    if is_mot:
        # With nine columns the eighth is a class. With ten it is a place in metres.
        has_classes = len(table.keys) == 9
        is_kept = (columns["considered"] != 0) & (
            np.isin(columns["class"], (_PEDESTRIAN, -1)) if has_classes else True
        )
        rows = rows[is_kept] - (1, 0, 1, 1, 0, 0)
    # A row with no box at all says that the target is absent.
    rows = rows[np.nan_to_num(rows[:, 2:]).any(axis=1)]
    rows = rows[np.lexsort((rows[:, 0], rows[:, 1]))]
    if problem := _problem(rows, size, frame_count, first_frame=int(is_mot)):
        raise InputError(f"{path}: {problem}")
    return rows


def _first_mot_row(path: Path) -> tuple[int, str, int] | None:
    """Return how many lines precede it, its separator and its width; None after any header."""
    with open_text(path) as text:
        for number, line in enumerate(islice(text, MAX_TITLE_LINES)):
            if row := _MOT_ROW.match(line):
                cells = line.strip().rstrip(row[1]).split(row[1].strip() or None)
                return number, row[1], len(cells)
            if any(len(re.findall(rf"[^{mark}\r\n]+", line)) >= len(_NAMES) for mark in ",;\t|"):
                break
            # A header that lacks some columns is still a header.
            words = set(re.findall(r"[a-z]+", line.lower()))
            if {"frame", "id"} <= set(line.lower().split()) or {"x", "y"} <= words:
                break
    return None


def _problem(rows: Array, size: tuple[int, int], frame_count: int, first_frame: int) -> str:
    if not len(rows):
        return "holds no box of a pedestrian that is to be considered"
    frames, ids, corners, sizes = rows[:, 0], rows[:, 1], rows[:, 2:4], rows[:, 4:]
    is_repeat = np.append(False, (np.diff(rows[:, :2], axis=0) == 0).all(axis=1))
    for is_wrong, problem in (
        (np.isnan(rows).any(axis=1), "a cell is empty"),
        ((rows[:, :2] % 1 != 0).any(axis=1), "frame and id must be whole numbers"),
        (ids < 0, "the id is negative, so these are detections and not ground truth"),
        (is_repeat, "the id has two boxes"),
        ((sizes <= 0).any(axis=1), "w and h must be above 0"),
        (
            (frames < 0) | (frames >= frame_count),
            f"the video's frames are {first_frame} to {frame_count - 1 + first_frame}",
        ),
    ):
        if is_wrong.any():
            frame, identity = rows[is_wrong.argmax(), :2]
            return f"frame {frame + first_frame:g}, id {identity:g}: {problem}"
    if rows[:, 2:].max() <= 2:
        return "the boxes lie between 0 and 1: give them in the video's pixels"
    limits = np.add(size, 1)
    could_be_corners = (sizes > corners).all() and (sizes <= limits).all()
    if could_be_corners and (corners + sizes > limits).any(axis=1).mean() > 0.25:
        return "w and h look like the far corner: give each box's width and height"
    centres = corners + sizes / 2
    if ((centres < 0) | (centres > size)).any(axis=1).mean() > 0.25:
        return f"many boxes lie outside the {size[0]}×{size[1]} video: give them in its pixels"
    return ""
