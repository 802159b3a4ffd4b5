"""Reading of a video file's sound, in step with its pictures."""

import logging
from collections.abc import Generator, Iterator
from itertools import groupby

import av
import numpy as np

from saccadia.hal.cameras.video import Video, decode_stream
from saccadia.hal.support.arrays import Array

_USUAL_RATES = 44_100, 48_000
_JITTER_S = 0.02
"""Stamps are rounded, so sound that is this near its time is played on without a cut."""
_REWOUND_S = 1.0
"""Stamps that fall by more have started again, as where recordings were joined end to end."""

_log = logging.getLogger(__name__)


class Soundtrack:
    """One sound track as unbroken mono or stereo, with silence wherever the file has no sound.

    Args:
        video: The file.
        stream: The track's header.
        start: The time of the first sample, in seconds from the first frame.
    """

    def __init__(self, video: Video, stream: av.AudioStream, start: float) -> None:
        stored = stream.codec_context
        self.rate = stored.rate if stored.rate in _USUAL_RATES else max(_USUAL_RATES)
        self.layout, self.channels = ("mono", 1) if stored.channels == 1 else ("stereo", 2)
        self._blocks = self._placed(video, stream.index, start)
        self._block = next(self._blocks, None)
        self._position = 0

    def read(self, count: int) -> Array:
        """Return the next `count` samples, as float32 channels × samples."""
        samples = np.zeros((self.channels, count), np.float32)
        while self._block is not None:
            offset, block = self._block[0] - self._position, self._block[1]
            first, last = max(offset, 0), min(offset + block.shape[1], count)
            if first < last:
                samples[:, first:last] = block[:, first - offset : last - offset]
            if offset + block.shape[1] > count:
                break
            self._block = next(self._blocks, None)
        self._position += count
        return samples

    def close(self) -> None:
        """Release the file."""
        self._blocks.close()

    def _placed(self, video: Video, index: int, start: float) -> Generator[tuple[int, Array]]:
        """Yield each block of samples, with the position of its first."""
        origin = float(video.first_stamp or 0) + start
        position, is_first = -round(start * self.rate), True
        with video.open() as container:
            for frame in self._converted(decode_stream(container, container.streams[index])):
                late_s = 0.0 if frame.time is None else frame.time - origin - position / self.rate
                if not is_first and late_s < -_REWOUND_S:
                    origin += late_s
                elif is_first or abs(late_s) > _JITTER_S:
                    position += round(late_s * self.rate)
                yield position, frame.to_ndarray()
                position, is_first = position + frame.samples, False

    def _converted(self, frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
        """A broadcast may change its rate or channels as it goes, which a resampler cannot."""
        for _, alike in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
            resampler = av.AudioResampler("fltp", self.layout, self.rate)
            for frame in alike:
                yield from resampler.resample(frame)


def open_soundtrack(video: Video, start: float = 0.0) -> Soundtrack | None:
    """Open the first sound track that can be decoded, from `start` seconds on, if there is one."""
    with video.open() as container:
        for stream in container.streams.audio:
            if stream.codec_context is not None:
                return Soundtrack(video, stream, start)
        if container.streams.audio:
            _log.warning("%s: its sound cannot be decoded, so it is left out", video.path)
    return None
