"""Maps and scan-paths that were made elsewhere, read as if they were our own predictions."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from saccadia.attention.modes import Mode
from saccadia.attention.saliency.cues import fit_map
from saccadia.attention.viewer.predictor import Prediction
from saccadia.hal.cameras.pictures import check_file, read_rgb
from saccadia.hal.cameras.video import Video
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.tables import Table
from saccadia.scenarios.viewing.clips import VIDEO_SUFFIXES
from saccadia.scenarios.viewing.predict import MAPS_FILE, SCANPATH_FILE

_PICTURE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff")
_LONGEST_SIDE = 320
"""Larger maps are shrunk to this, far finer than gaze is measured."""
_MODES = {mode.label: mode for mode in Mode}


def find_maps(source: Path, video: Video, *, is_only_clip: bool) -> Path:
    """Return the .npy file, video or folder of pictures in `source` that holds a clip's maps."""
    name = video.path.stem
    places = [source / (name + suffix) for suffix in (".npy", *VIDEO_SUFFIXES)]
    places += [source / name / MAPS_FILE, source / name]
    if is_only_clip:
        places += [source / MAPS_FILE, source]
    for place in places:
        if (
            place.exists()
            and not place.samefile(video.path)
            and (place.is_file() or _pictures(place))
        ):
            return place
    raise InputError(f"{source}: no maps for {name}, such as {name}.npy or {name}/{MAPS_FILE}")


def read_predictions(maps: Path, video: Video) -> Iterator[Prediction]:
    """Yield each frame's map, with its gaze if `predict`'s scanpath.csv lies beside the maps."""
    table = maps.with_name(SCANPATH_FILE)
    has_path = maps.name == MAPS_FILE and table.is_file()
    path = _scanpath(table) if has_path else itertools.repeat((math.nan, math.nan, Mode.FIXATION))
    times = [frame.time for frame in video.frames((16, 16))]
    count = 0
    for count, values in enumerate(_maps(maps, len(times)), 1):
        if count > len(times):
            continue
        place = next(path, None)
        if place is None:
            raise InputError(f"{table}: has fewer rows than the {len(times)} frames of the video")
        scale = min(1, _LONGEST_SIDE / max(values.shape))
        height, width = (math.ceil(side * scale) for side in values.shape)
        saliency = fit_map(values, (width, height), f"{maps}: map {count - 1}")
        yield Prediction(times[count - 1], *place, (), saliency)
    if count != len(times):
        raise InputError(f"{maps}: {count} maps for the {len(times)} frames of {video.path.name}")


def _maps(source: Path, frames: int) -> Iterable[Array]:
    if source.is_dir():
        return (read_rgb(picture).mean(axis=2) for picture in _pictures(source))
    if source.suffix.lower() != ".npy":
        return (frame.image.mean(axis=2) for frame in Video(source).frames())
    check_file(source)
    try:
        stack: Array = np.lib.format.open_memmap(source, "r")
    except (ValueError, EOFError) as error:
        raise InputError(f"{source}: not a NumPy array of numbers: {error}") from None
    if stack.ndim not in (2, 3) or not stack.size:
        raise InputError(f"{source}: must be frames × h × w, or one h × w map, not {stack.shape}")
    return itertools.repeat(stack, frames) if stack.ndim == 2 else stack


def _pictures(folder: Path) -> list[Path]:
    """List a folder's pictures by the numbers in their names, so that 10 follows 9."""
    found = [path for path in folder.iterdir() if path.suffix.lower() in _PICTURE_SUFFIXES]
    return sorted(found, key=lambda path: ([*map(int, re.findall(r"\d+", path.stem))], path.name))


def _scanpath(path: Path) -> Iterator[tuple[float, float, Mode]]:
    table = Table(path, lambda keys: {"x", "y", "mode"} <= keys, "the columns x, y and mode")
    columns = table.read(numbers=["x", "y"], texts=["mode"])
    for x, y, label in zip(columns["x"], columns["y"], columns["mode"], strict=True):
        if label.lower() not in _MODES:
            raise InputError(f"{path}: {unknown('mode', label, _MODES)}")
        yield x, y, _MODES[label.lower()]
