"""Tells a search's own files from a user's of the same names, so that only the former ever go.

A table is known by its header, and a picture by a note inside it.
"""

import io
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import PIL.Image
from PIL.PngImagePlugin import PngInfo

from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.files import write_atomically
from saccadia.scenarios.reporting.output import check_folder, clear_folder, is_among

GAZE, FIXATIONS, MOSAIC = "gaze.csv", "fixations.csv", "mosaic.png"
GATES, TOUR, STEREO_DEPTH = "gates.csv", "tour.csv", "stereo_depth.png"
COLUMNS = {
    GAZE: ("t", "x", "y", "pan_deg", "tilt_deg", "x_m", "y_m", "z_m", "speed_deg_s", "mode"),
    FIXATIONS: ("t", "duration_s", "x", "y", "pan_deg", "tilt_deg", "distance_m"),
    GATES: ("x", "y", "depth_m", "pan_deg", "tilt_deg", "utility"),
    TOUR: ("gate", "turn_pan_deg", "turn_tilt_deg", "pan_deg", "tilt_deg"),
}
_TABLE_BEFORE = {MOSAIC: FIXATIONS, STEREO_DEPTH: TOUR}
_SEARCH_FILES = (*COLUMNS, *_TABLE_BEFORE)


def write_picture(path: Path, pixels: Array) -> None:
    """Write an RGB or 16-bit grey PNG file, with a note of which result it is."""
    note, png = PngInfo(), io.BytesIO()
    note.add_text("Saccadia", path.name)
    PIL.Image.fromarray(pixels).save(png, "png", pnginfo=note, compress_level=1)
    write_atomically(path, png.getvalue())


def check_results(
    folder: str | Path, names: Collection[str], overwrite: bool, inputs: Iterable[str | Path | None]
) -> None:
    """Refuse what `check_folder` does, and a user's file that has the name of a search's."""
    inputs = list(inputs)
    check_folder(folder, names, overwrite=True, inputs=inputs)
    for path in (Path(folder, name) for name in names if name in _SEARCH_FILES):
        if path.exists() and not (_is_result(path) or _follows_its_table(path)):
            raise InputError(
                f"{path} already exists and is not a search's result, so even --overwrite keeps"
                " it: move it, or choose another --out"
            )
    check_folder(folder, names, overwrite)


def clear_results(
    folder: Path, names: Collection[str], overwrite: bool, inputs: Iterable[str | Path | None]
) -> None:
    """Clear a locked folder of `names`, and with `overwrite` of any earlier search's files too."""
    inputs = list(inputs)
    check_results(folder, names, overwrite, inputs)
    clear_folder(folder, names, overwrite)
    for path in (folder / name for name in _SEARCH_FILES):
        if overwrite and _is_result(path) and not is_among(path, inputs):
            path.unlink()


def _is_result(path: Path) -> bool:
    with suppress(OSError, PIL.Image.DecompressionBombError), path.open("rb") as file:
        if path.name in COLUMNS:
            return file.readline(200) == ",".join(COLUMNS[path.name]).encode() + b"\n"
        return PIL.Image.open(file, formats=["png"]).info.get("Saccadia") == path.name
    return False


def _follows_its_table(picture: Path) -> bool:
    """Know a picture from release 0.1.0, which has no note, by its being written with its table."""
    if picture.name not in _TABLE_BEFORE:
        return False
    table = picture.with_name(_TABLE_BEFORE[picture.name])
    return _is_result(table) and 0 <= picture.stat().st_mtime - table.stat().st_mtime <= 2
