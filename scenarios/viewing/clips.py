"""Videos paired with the gaze of the people who watched them."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd

from saccadia.hal.cameras.video import Video
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.eyetracking.cleaning import positions
from saccadia.scenarios.eyetracking.gaze_files import read_gaze
from saccadia.scenarios.eyetracking.observers import recording_rows
from saccadia.scenarios.eyetracking.units import relative_unit

VIDEO_SUFFIXES = (
    *(".avi", ".flv", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv"),
    *(".ts", ".webm", ".wmv", ".y4m"),
)
GAZE_SUFFIXES = (".csv", ".csv.gz", ".tsv", ".tsv.gz", ".asc", ".asc.gz")

_ROUNDING_S = 1e-3
"""A sample stamped this little before a frame belongs to it: files round their times."""
_MOST_OFF_PICTURE = 0.1
"""People glance away, but with more than this share of gaze elsewhere the pixels are others."""


class Clip:
    """A video and its gaze.

    Attributes:
        places: The n × 2 samples that fell on the picture, as shares of its width and height.
        off_picture: The share of the samples that fell elsewhere, and are not scored.
    """

    def __init__(self, video: Path, gaze: Path) -> None:
        self.name, self.gaze_path = video.stem, gaze
        self.video = Video(video)
        size = (self.video.width, self.video.height)
        self.aspect = self.video.display_size[0] / self.video.display_size[1]
        samples = _read_samples(gaze, size)
        places = (samples[["x", "y"]].to_numpy() + 0.5) / size
        on_picture = ((places >= 0) & (places <= 1 + 0.5 / min(size))).all(axis=1)
        self.off_picture = float(np.mean(~on_picture))
        if self.off_picture > _MOST_OFF_PICTURE:
            raise InputError(
                f"{gaze}: {self.off_picture:.0%} of the samples lie outside the {size[0]}×{size[1]}"
                " video; x and y must be in its pixels, not the screen's. If people did look away,"
                " leave those samples empty"
            )
        self.places: Array = places[on_picture]
        self._times = samples["t"].to_numpy()[on_picture]
        self._observers = samples["observer"].to_numpy()[on_picture]
        seconds = self.video.frame_count / self.video.fps
        if seconds and np.mean((self._times >= 0) & (self._times <= seconds)) < 0.05:
            raise InputError(
                f"{gaze}: t runs from {self._times[0]:g} to {self._times[-1]:g} but the video lasts"
                f" {seconds:.1f} s; t must be seconds from its first frame"
            )

    def place_of(self, x: float, y: float) -> Array:
        """Turn a pixel of the video into shares of its width and height."""
        return np.array([(x + 0.5) / self.video.width, (y + 0.5) / self.video.height])

    def gaze_at(self, time: float) -> tuple[Array, Array]:
        """Return the places and observers' numbers of the samples in the frame shown at `time`."""
        start = time - min(_ROUNDING_S, 0.25 / self.video.fps)
        during = slice(*self._times.searchsorted((start, start + 1 / self.video.fps)))
        return self.places[during], self._observers[during]


def _read_samples(path: Path, size: tuple[int, int]) -> pd.DataFrame:
    """Return the samples that are not lost, in time order, with a number for each observer."""
    gaze = read_gaze(path, size)
    if gaze["x"].isna().all():
        raise InputError(f"{path}: no row has all of t, x and y")
    recorded = recording_rows(gaze)
    unit = relative_unit(positions(gaze)[np.concatenate(recorded)])
    # On a tiny video, pixels look like percentages.
    if unit and max(size) > (200 if "percent" in unit else 8):
        raise InputError(f"{path}: x and y lie {unit}; give them in the video's pixels")
    observers = gaze["observer"].cat.codes.to_numpy(int, copy=True)
    if not observers.any():
        # With no names, a clock that starts again is the next viewing.
        for number, rows in enumerate(recorded):
            observers[rows] = number
    return gaze.assign(observer=observers).dropna(subset="x").sort_values("t", kind="stable")


def find_clips(source: str | Path, gaze: str | Path | None = None) -> list[Clip]:
    """Open one video, or each in a folder, with the gaze file of the same name beside it.

    Args:
        source: A video or a folder.
        gaze: The gaze file of one video, if it has another name.
    """
    source = Path(source)
    if not source.is_dir():
        Video(source)
        found = Path(gaze) if gaze else _gaze_beside(source)
        if found is None:
            raise InputError(f"{source}: no {source.stem}.csv beside it; name its gaze with --gaze")
        return [Clip(source, found)]
    if gaze:
        raise InputError(f"--gaze goes with one video, and {source} is a folder")
    videos = sorted(
        path
        for path in source.iterdir()
        if path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")
    )
    pairs = {video: found for video in videos if (found := _gaze_beside(video))}
    if not pairs:
        raise InputError(f"{source}: holds no video with gaze beside it, as in a.mp4 and a.csv")
    if len(set(pairs.values())) < len(pairs):
        raise InputError(f"{source}: two videos have one name, and so one gaze file")
    for video in sorted(set(videos) - pairs.keys()):
        logging.getLogger(__name__).warning("%s is left out: it has no gaze file", video.name)
    return [Clip(*pair) for pair in pairs.items()]


def _gaze_beside(video: Path) -> Path | None:
    beside = {path.name.lower(): path for path in video.parent.iterdir()}
    names = (video.stem.lower() + suffix for suffix in GAZE_SUFFIXES)
    return next((beside[name] for name in names if name in beside), None)
