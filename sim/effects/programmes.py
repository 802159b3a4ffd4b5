"""What a screen shows: a user's video, or shots that the seed makes up."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image

if TYPE_CHECKING:
    from saccadia.hal.cameras.video import VideoFrame

_SET_CELLS, _SET_DETAIL = (4, 5), (18, 24)
"""A shot's backdrop is blotches of colour on the first grid, and of shade on the second."""
_PAN_WIDTHS_S, _FIGURE_RAD_S, _FIGURES = 0.2, 2.5, 4
_SUBPIXEL_BITS = 4


class LoopedVideo:
    """A video at its own pace, stretched to `size`, which starts again when it ends."""

    def __init__(self, path: Path, size: tuple[int, int]) -> None:
        from saccadia.hal.cameras.video import Video

        self._video, self._size = Video(path), size
        self._start(0.0)

    def rgba_at(self, time: float) -> Image:
        """Return the frame that shows at `time`, which never goes back."""
        self._play_to(time)
        length = self._frame.time + 1 / self._video.fps
        if self._next is None and time >= self._began + length:
            self._start(time - (time - self._began) % length)
            self._play_to(time)
        return cv2.cvtColor(self._frame.image, cv2.COLOR_RGB2RGBA)

    def _start(self, time: float) -> None:
        self._began, self._frames = time, self._video.frames(self._size)
        self._frame: VideoFrame = next(self._frames)
        self._next: VideoFrame | None = next(self._frames, None)

    def _play_to(self, time: float) -> None:
        while self._next is not None and self._began + self._next.time <= time:
            self._frame, self._next = self._next, next(self._frames, None)


class MadeUpProgramme:
    """Shots in which figures move before a panning backdrop, with a cut about every `cut_s`."""

    def __init__(self, cut_s: float, size: tuple[int, int], rng: np.random.Generator) -> None:
        self._cut_s, self._size, self._rng = cut_s, size, rng
        self._cut(0.0)

    def rgba_at(self, time: float) -> Image:
        """Return the picture at `time`, which never goes back."""
        while time >= self._ends:
            self._cut(self._ends)
        elapsed, size = time - self._began, np.array(self._size)
        x, y = self._pan_px_s * elapsed % (2 * size)
        slide = np.array([[1, 0, x], [0, 1, y]])
        picture = cv2.warpAffine(self._set, slide, self._size, borderMode=cv2.BORDER_REFLECT)
        places = size * (0.5 + 0.4 * np.sin(self._rates * elapsed + self._phases))
        for place, radii, colour in zip(
            _fixed_point(places), _fixed_point(self._radii * size), self._colours, strict=True
        ):
            cv2.ellipse(picture, place, radii, 0, 0, 360, colour, -1, cv2.LINE_AA, _SUBPIXEL_BITS)
        return cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)

    def _cut(self, time: float) -> None:
        rng = self._rng
        self._began, self._ends = time, time + self._cut_s * rng.uniform(0.5, 1.5)
        colours = rng.integers(30, 220, 3) + rng.normal(0, 25, (*_SET_CELLS, 3))
        shade = rng.uniform(0.6, 1.3, _SET_DETAIL)
        coarse = cv2.resize(colours, shade.shape[::-1]) * shade[..., None]
        self._set = cv2.resize(coarse.clip(0, 255).astype(np.uint8), self._size)
        self._pan_px_s = rng.normal(0, _PAN_WIDTHS_S * self._size[0], 2) * (1, 0.3)
        self._rates = rng.uniform(0, _FIGURE_RAD_S, (_FIGURES, 2)) * (1, 0.5)
        self._phases = rng.uniform(0, math.tau, (_FIGURES, 2))
        self._radii = rng.uniform((0.04, 0.1), (0.1, 0.25), (_FIGURES, 2))
        self._colours = rng.integers(0, 256, (_FIGURES, 3)).tolist()


def _fixed_point(pixels: Array) -> list[list[int]]:
    return np.rint(pixels * 2**_SUBPIXEL_BITS).astype(int).tolist()  # type: ignore[no-any-return]
