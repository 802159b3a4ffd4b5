"""A MOTChallenge sequence: numbered pictures, and a seqinfo.ini that gives their rate."""

import configparser
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from saccadia.hal.cameras.pictures import read_rgb
from saccadia.hal.cameras.video import MAX_FPS, Video, VideoFrame
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.files import is_file

SEQUENCE_INFO = "seqinfo.ini"


class ImageSequence:
    """A folder that is read as a `Video` is."""

    quarter_turns = 0

    def __init__(self, folder: Path) -> None:
        self.path, info = folder, configparser.ConfigParser(interpolation=None)
        try:
            info.read(folder / SEQUENCE_INFO, "utf-8-sig")
            about = info["Sequence"]
            self.fps = float(about["frameRate"])
        except (configparser.Error, KeyError, ValueError):
            raise InputError(f"{folder / SEQUENCE_INFO}: needs [Sequence] and frameRate") from None
        if not 0 < self.fps <= MAX_FPS:
            raise InputError(f"{folder}: {self.fps:g} frames a second, not 0 to {MAX_FPS}")
        pictures = folder / about.get("imDir", "img1")
        files = (file for file in pictures.glob("*" + about.get("imExt", ".jpg")))
        numbered = sorted((int(file.stem), file) for file in files if file.stem.isdecimal())
        if not numbered or numbered[-1][0] - numbered[0][0] + 1 != len(numbered):
            raise InputError(f"{pictures}: needs pictures that are numbered without a gap")
        self._files = [file for _, file in numbered]
        self.frame_count = len(self._files)
        self.height, self.width = read_rgb(self._files[0]).shape[:2]
        self.display_size = self.width, self.height

    def timestamps(self) -> Array:
        """Return the time of each frame."""
        return np.arange(self.frame_count) / self.fps

    def frames(self, size: tuple[int, int], *, start: float = 0.0) -> Iterator[VideoFrame]:
        """Yield the frames from the time `start` on, scaled to `size`."""
        for time, file in zip(self.timestamps().tolist(), self._files, strict=True):
            if time >= start:
                yield VideoFrame(time, cv2.resize(read_rgb(file), size, None, 0, 0, cv2.INTER_AREA))

    def decoded(self, start: float = 0.0) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield the same times and frames as `frames`, at their own size."""
        for time, image in self.frames(self.display_size, start=start):
            yield time, av.VideoFrame.from_ndarray(image, "rgb24")


def open_video(path: Path) -> Video | ImageSequence:
    """Open a video file, or the folder of a sequence."""
    if (path / SEQUENCE_INFO).is_file():
        return ImageSequence(path)
    if path.is_dir():
        for info in (path.parent / SEQUENCE_INFO, *sorted(path.glob(f"*/{SEQUENCE_INFO}"))):
            if info.is_file():
                raise InputError(f"{path}: name one sequence's own folder, as in {info.parent}")
    return Video(path)


def sequence_truth(folder: Path) -> Path | None:
    """Return the ground truth in a sequence's folder, if it is one and has any."""
    return file if is_file(file := folder / "gt" / "gt.txt") else None
