"""Reading of video files, one frame at a time."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, cast

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.video.reformatter import VideoReformatter

from saccadia.hal.cameras.pictures import check_file, check_size, is_sequence
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError

MAX_FPS = 2000

_SEEK_AFTER_S = 1.0
_CLOCK_HZ = 1000
"""A raw stream of variable rate states its clock, of this or more, in place of a frame rate."""
_ANY_METADATA: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
)
"""Before 19, PyAV needs this to open a file whose tags are not UTF-8. From 19 it refuses it."""

_log = logging.getLogger(__name__)


class VideoFrame(NamedTuple):
    """An upright RGB picture and its time in seconds from the first frame."""

    time: float
    image: Image


class Video:
    """A video file. It holds nothing open, and `frames` may be called any number of times.

    Attributes:
        width: Stored pixels across, after the turn that a phone's portrait video asks for.
        height: Stored pixels down, likewise.
        display_size: The width and height in square pixels, which angles and distances need. It
            differs where the file states a sample aspect ratio, as DV and HDV do.
        fps: The mean frame rate.
        frame_count: How many frames the header promises, or 0 if it does not say. A file that was
            cut short has fewer, and the first pass to reach its end logs a warning.
        quarter_turns: How often a stored frame must be turned anticlockwise to stand upright.
        first_stamp: The first frame's time on the file's own clock, if it has one.
    """

    def __init__(self, path: str | Path) -> None:
        """Read the header and the first frame, raising `InputError` unless both are sound."""
        self.path = Path(path)
        _check_is_one_file(self.path)
        with self.open() as container:
            stream = container.streams.video[0]
            check_size(self.path, stream.codec_context.width, stream.codec_context.height)
            decoded = _pictures(container)
            first = next(decoded, None)
            # FFmpeg would also play a text file, as a scrolling terminal.
            if first is None or container.format.name == "tty":
                raise InputError(f"{self.path}: no frame of it can be decoded as video")
            self.quarter_turns = round(first.rotation / 90) % 4
            self.width, self.height = self._turned(first.width, first.height)
            stretched = max(1, round(first.width * float(stream.sample_aspect_ratio or 1)))
            self.display_size = self._turned(stretched, first.height)
            check_size(self.path, *self.display_size)
            # A still picture needs no rate.
            if _is_raw(container) and next(decoded, None) is not None:
                self.fps = self._stated_rate(stream)
            else:
                self.fps = float(stream.average_rate or stream.guessed_rate or 0)
            if not 0 < self.fps <= MAX_FPS:
                raise InputError(f"{self.path}: {self.fps:g} frames a second, not 0 to {MAX_FPS}")
            seconds = (container.duration or 0) / av.time_base
            self.frame_count = stream.frames or round(seconds * self.fps)
            self._is_counted, self._has_warned = stream.frames > 0, False
            # AVI stamps frames in the order of decoding, which is not the order of display.
            self._is_stamped_on_display = container.format.name != "avi"
            self.first_stamp = self._stamp(first)

    def frames(
        self, size: tuple[int, int] | None = None, *, rough: bool = False, start: float = 0.0
    ) -> Iterator[VideoFrame]:
        """Yield every frame that can be decoded, at strictly rising times.

        Args:
            size: Width and height to scale to, which is much cheaper than scaling afterwards.
                By default, the stored pixels.
            rough: Scale at a cost that hardly grows with size, but with some aliasing: for a caller
                that goes on to average several pixels into one.
            start: The time before which frames are passed over.
        """
        width, height = self._turned(*(size or (self.width, self.height)))
        shrinker, converter = VideoReformatter(), VideoReformatter()
        for time, frame in self.decoded(start):
            if rough and (frame.width, frame.height) != (width, height):
                method = "POINT" if frame.width > 2 * width else "AREA"
                frame = shrinker.reformat(
                    frame, width, height, "yuv420p", interpolation=method, threads=1
                )
            rgb = converter.reformat(frame, width, height, "rgb24", interpolation="AREA", threads=1)
            image = np.ascontiguousarray(np.rot90(rgb.to_ndarray(), self.quarter_turns))
            yield VideoFrame(time, image)

    def decoded(self, start: float = 0.0) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield the same times and frames as `frames`, as they are stored."""
        origin, time, count = None, -1.0, 0
        with self.open() as container:
            decoded = _pictures(container)
            if start > _SEEK_AFTER_S and self._packet_stamps[1] and self.first_stamp is not None:
                origin, decoded = self.first_stamp, self._seek(container, self.first_stamp, start)
            for frame in decoded:
                expected = 0.0 if time < 0 else time + 1 / self.fps
                stamp = self._stamp(frame)
                # Stamps may be missing, and start again where recordings were joined end to end.
                if stamp is not None and (origin is None or float(stamp - origin) <= time):
                    origin = stamp - Fraction(expected)
                time = expected if stamp is None or origin is None else float(stamp - origin)
                if time < start:
                    continue
                yield time, frame
                count += 1
        if not start:
            self._warn_if_short(count, time)

    def open(self) -> InputContainer:
        """Open the file, which the caller must close."""
        try:
            # An absolute path keeps FFmpeg from reading a colon in the name as a protocol.
            container: InputContainer = av.open(str(self.path.absolute()), "r", **_ANY_METADATA)
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path}: cannot be decoded as video, or was cut short: {error.strerror}"
            ) from None
        if not container.streams.video or container.streams.video[0].codec_context is None:
            container.close()
            raise InputError(f"{self.path}: holds no video that can be decoded")
        return container

    def timestamps(self) -> Array:
        """Return the time of each frame, without decoding any."""
        return self._packet_stamps[0]

    def stored_pixel(self, x: float, y: float) -> tuple[float, float]:
        """Turn a place in a picture of `display_size` into stored pixels."""
        across, down = self.width / self.display_size[0], self.height / self.display_size[1]
        return x * across + (across - 1) / 2, y * down + (down - 1) / 2

    @cached_property
    def _packet_stamps(self) -> tuple[Array, bool]:
        """Each frame's time, and whether the stamps all rise, so that they can be sought."""
        stamps: list[tuple[int | None, int | None]] = []
        with self.open() as container, suppress(av.FFmpegError):
            stream = container.streams.video[0]
            tick = float(_exact(stream.time_base))
            packets = (p for p in container.demux(stream) if p.size and not p.is_discard)
            stamps.extend((packet.pts, packet.dts) for packet in packets)
        shown, decoded = np.array(stamps, float).reshape(-1, 2).T
        ticks = np.sort(shown if self._is_stamped_on_display else decoded)
        if (np.diff(ticks) > 0).all() and not (np.diff(decoded) <= 0).any():
            return (ticks - ticks[:1]) * tick, True
        return np.arange(len(ticks)) / self.fps, False

    def _stamp(self, frame: av.VideoFrame) -> Fraction | None:
        ticks = frame.pts if self._is_stamped_on_display else frame.dts
        return None if ticks is None else ticks * _exact(frame.time_base)

    def _seek(
        self, container: InputContainer, origin: Fraction, time: float
    ) -> Iterator[av.VideoFrame]:
        """Decode from a key frame before `time`. Some formats land late, and are asked earlier."""
        early = 0.0
        while True:
            container.seek(round((origin + time - early) * av.time_base))
            frames = _pictures(container)
            first = list(islice(frames, 1))
            stamp = self._stamp(first[0]) if first else None
            if early > time or (stamp is not None and stamp - origin <= time):
                return chain(first, frames)
            early = 2 * early + 1

    def _stated_rate(self, stream: av.VideoStream) -> float:
        """Return the rate in a raw stream's own headers. FFmpeg's average for it is always 25."""
        rate = float(stream.codec_context.framerate or 0)
        if not 0 < rate < _CLOCK_HZ:
            raise InputError(
                f"{self.path}: a raw stream that states no frame rate: give it its true one, as in"
                f' `ffmpeg -r 30 -i "{self.path}" video.mp4`'
            )
        return rate

    def _warn_if_short(self, count: int, last_time: float) -> None:
        # Some headers give only a duration, which says nothing of the count at a variable rate.
        reached = count if self._is_counted else last_time * self.fps + 1
        if reached < 0.95 * self.frame_count - 2 and not self._has_warned:
            self._has_warned = True
            message = "%s may be damaged or cut short: it gave %d frames, and promises %d"
            _log.warning(message, self.path, count, self.frame_count)

    def _turned(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.quarter_turns % 2 else (width, height)


def _check_is_one_file(path: Path) -> None:
    if is_sequence(path):
        kind = "a folder of pictures" if path.is_dir() else "an image sequence"
        pattern = path / "%04d.png" if path.is_dir() else path
        glob = "-pattern_type glob " if "*" in str(path) else ""
        raise InputError(
            f"{path}: not a video file, and {kind} has no frame rate: make a video at the true"
            f' one, as in `ffmpeg -framerate 30 {glob}-i "{pattern}" video.mp4`'
        )
    if str(path).startswith("file:") and not path.exists():
        raise InputError(f"{path}: give a video by its path, not as a file: URL")
    check_file(path)


def _is_raw(container: InputContainer) -> bool:
    """Tell whether the file is coded pictures end to end, with no container to time them."""
    kind = container.format
    return bool(kind.flags & cast(int, Flags.no_timestamps.value)) or kind.name.endswith("_pipe")


def _exact(ratio: Fraction | None) -> Fraction:
    """From 19, PyAV gives ratios in a type of its own."""
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction()


def _pictures(container: InputContainer) -> Iterator[av.VideoFrame]:
    return decode_stream(container, container.streams.video[0])


def decode_stream(container: InputContainer, stream: Any) -> Iterator[Any]:
    """Yield the frames, passing over damaged packets and stopping where the file breaks off."""
    try:
        for packet in container.demux(stream):
            try:
                yield from stream.decode(packet)
            except av.InvalidDataError:
                continue
    except av.FFmpegError:
        return
