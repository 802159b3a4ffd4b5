"""Writes H.264 and AAC to an MP4 file that plays however its writing ends.

The file grows by fragments, each complete in itself. Closing turns it into an ordinary MP4, which
editors prefer, by adding an index: that is FFmpeg's `hybrid_fragmented`.
"""

import math
from fractions import Fraction
from pathlib import Path

import av
from av.video.frame import PictureType

from saccadia.hal.cameras.soundtrack import Soundtrack
from saccadia.hal.cameras.yuv import PIXEL_FORMAT, YuvConverter, copy_colour_tags

_MUXER = {
    "movflags": "hybrid_fragmented+delay_moov",
    "frag_duration": "500000",
    "flush_packets": "1",
}
# The fastest preset, with the three tools that give most for their time. It has no B-frames, so
# pictures are stored in the order shown, and each one's length is known when the next comes.
_X264 = {"preset": "ultrafast", "crf": "18", "x264-params": "cabac=1:8x8dct=1:deblock=0,0"}
_AAC = {"aac_coder": "fast"}
_THREADS = 4
"""Each holds back a frame, which a kill would lose."""
_KEY_FRAME_S = 1.0
_CHANNEL_BITS_S = 96_000
_LEAST_TICKS_S = 60_000


class Mp4Writer:
    """A new MP4 file, whose time 0 is its first picture.

    Args:
        path: The file.
        size: Its width and height, both even.
        fps: The usual rate of its pictures, which may come at any rising times.
        sound: Is read for as long as the pictures last.
    """

    def __init__(
        self, path: Path, size: tuple[int, int], fps: float, sound: Soundtrack | None = None
    ) -> None:
        rate = Fraction(fps).limit_denominator(1001)
        # A period is a whole number of ticks, so that a constant rate stays exactly so.
        self._tick = Fraction(1, rate.numerator * math.ceil(_LEAST_TICKS_S / rate.numerator))
        self._period = int(1 / rate / self._tick)
        self._file = av.open(str(path.absolute()), "w", "mp4", container_options=dict(_MUXER))
        self._video = self._file.add_stream("libx264", rate, dict(_X264))
        assert isinstance(self._video, av.VideoStream)
        encoder = self._encoder = self._video.codec_context
        encoder.width, encoder.height = size
        encoder.pix_fmt, encoder.gop_size = PIXEL_FORMAT, math.ceil(fps * _KEY_FRAME_S)
        encoder.time_base = self._video.time_base = self._tick
        encoder.thread_type, encoder.thread_count = "FRAME", _THREADS
        self._to_yuv = YuvConverter()
        self._latest = -1
        self._held: av.Packet[av.VideoStream] | None = None
        self._sound, self._samples = sound, 0
        if sound is not None:
            self._audio = self._file.add_stream("aac", sound.rate, dict(_AAC), layout=sound.layout)
            self._audio.codec_context.bit_rate = _CHANNEL_BITS_S * sound.channels

    def write(self, time: float, picture: av.VideoFrame) -> None:
        """Add a picture of any format and size. The first sets the file's colour tags."""
        frame = self._to_yuv(picture, (self._encoder.width, self._encoder.height))
        if self._latest < 0:
            copy_colour_tags(frame, self._encoder)
        self._latest = max(self._latest + 1, round(time / self._tick))
        frame.pts, frame.time_base = self._latest, self._tick
        frame.pict_type = PictureType.NONE
        self._encode(frame)
        self._add_sound(self._latest)

    def close(self) -> None:
        """Complete the file."""
        with self._file:
            if self._latest < 0:
                return
            self._encode(None)
            self._release(self._latest + self._period)
            self._add_sound(self._latest + self._period)
            if self._sound is not None:
                self._file.mux(self._audio.encode(None))

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._video.encode(frame):
            assert packet.pts is not None
            self._release(packet.pts)
            self._held = packet

    def _release(self, until: int) -> None:
        """Store the picture that waited to learn how long it shows."""
        packet, self._held = self._held, None
        if packet is not None and packet.pts is not None:
            packet.duration = until - packet.pts
            self._file.mux(packet)

    def _add_sound(self, until: int) -> None:
        if (sound := self._sound) is None:
            return
        while count := min(round(until * self._tick * sound.rate) - self._samples, sound.rate):
            frame = av.AudioFrame.from_ndarray(sound.read(count), "fltp", sound.layout)
            frame.sample_rate, frame.time_base = sound.rate, Fraction(1, sound.rate)
            frame.pts = self._samples
            self._file.mux(self._audio.encode(frame))
            self._samples += count
