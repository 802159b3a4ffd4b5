"""Reading of video files, one frame at a time."""

import logging
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from saccadia.hal.arrays import Image
from saccadia.hal.errors import InputError
from saccadia.hal.pictures import check_file, check_size

MAX_FPS = 2000

_log = logging.getLogger(__name__)


class VideoFrame(NamedTuple):
    """An upright RGB picture and its time in seconds from the first frame."""

    time: float
    image: Image


class Video:
    """A video file. It holds nothing open, and `frames` may be called any number of times.

    Attributes:
        width: Pixels across, after the turn that a phone's portrait video asks for.
        height: Pixels down, likewise.
        fps: The mean frame rate.
        frame_count: How many frames the header promises, or 0 if it does not say. A file that was
            cut short has fewer, and the first pass to reach its end logs a warning.
    """

    def __init__(self, path: str | Path) -> None:
        """Read the header and the first frame, raising `InputError` unless both are sound."""
        self.path = Path(path)
        check_file(self.path)
        with self._open() as container:
            stream = container.streams.video[0]
            check_size(self.path, stream.width, stream.height)
            first = next(_decode(container), None)
            # FFmpeg would also play a text file, as a scrolling terminal.
            if first is None or container.format.name == "tty":
                raise InputError(f"{self.path}: no frame of it can be decoded as video")
            self._quarter_turns = round(first.rotation / 90) % 4
            self.width, self.height = self._turned(first.width, first.height)
            self.fps = float(stream.average_rate or stream.guessed_rate or 0)
            if not 0 < self.fps <= MAX_FPS:
                raise InputError(f"{self.path}: {self.fps:g} frames a second, not 0 to {MAX_FPS}")
            seconds = (container.duration or 0) / av.time_base
            self.frame_count = stream.frames or round(seconds * self.fps)
            self._is_counted, self._has_warned = stream.frames > 0, False
            # AVI stamps frames in the order of decoding, which is not the order of display.
            self._is_stamped_on_display = container.format.name != "avi"

    def frames(
        self, size: tuple[int, int] | None = None, *, rough: bool = False
    ) -> Iterator[VideoFrame]:
        """Yield every frame that can be decoded, at strictly rising times.

        Args:
            size: Width and height to scale to, which is much cheaper than scaling afterwards.
            rough: Scale at a cost that hardly grows with size, but with some aliasing: for a caller
                that goes on to average several pixels into one.
        """
        width, height = self._turned(*(size or (self.width, self.height)))
        shrinker, converter = VideoReformatter(), VideoReformatter()
        origin, time, count = None, -1.0, 0
        with self._open() as container:
            for frame in _decode(container):
                ticks = frame.pts if self._is_stamped_on_display else frame.dts
                expected = 0.0 if time < 0 else time + 1 / self.fps
                stamp = None if ticks is None else ticks * (frame.time_base or 0)
                # Stamps may be missing, and start again where recordings were joined end to end.
                if stamp is not None and (origin is None or float(stamp - origin) <= time):
                    origin = stamp - Fraction(expected)
                time = expected if stamp is None or origin is None else float(stamp - origin)
                if rough and (frame.width, frame.height) != (width, height):
                    method = "POINT" if frame.width > 2 * width else "AREA"
                    frame = shrinker.reformat(
                        frame, width, height, "yuv420p", interpolation=method, threads=1
                    )
                rgb = converter.reformat(
                    frame, width, height, "rgb24", interpolation="AREA", threads=1
                )
                image = np.ascontiguousarray(np.rot90(rgb.to_ndarray(), self._quarter_turns))
                yield VideoFrame(time, image)
                count += 1
        self._warn_if_short(count, time)

    def _warn_if_short(self, count: int, last_time: float) -> None:
        # Some headers give only a duration, which says nothing of the count at a variable rate.
        reached = count if self._is_counted else last_time * self.fps + 1
        if reached < 0.95 * self.frame_count - 2 and not self._has_warned:
            self._has_warned = True
            message = "%s may be damaged or cut short: it gave %d frames, and promises %d"
            _log.warning(message, self.path, count, self.frame_count)

    def _open(self) -> InputContainer:
        try:
            # An absolute path keeps FFmpeg from reading a colon in the name as a protocol.
            container = av.open(str(self.path.absolute()), metadata_errors="replace")
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path}: cannot be decoded as video, or was cut short: {error.strerror}"
            ) from None
        if not container.streams.video or container.streams.video[0].codec_context is None:
            container.close()
            raise InputError(f"{self.path}: holds no video that can be decoded")
        return container

    def _turned(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self._quarter_turns % 2 else (width, height)


def _decode(container: InputContainer) -> Iterator[av.VideoFrame]:
    """Yield the frames, passing over damaged packets and stopping where the file breaks off."""
    stream = container.streams.video[0]
    try:
        for packet in container.demux(stream):
            try:
                yield from stream.decode(packet)
            except av.InvalidDataError:
                continue
    except av.FFmpegError:
        return
