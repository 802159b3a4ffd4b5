"""Pictures as encoders take them: 8-bit planes of luma, and of chroma at half the size."""

from collections.abc import Sequence

import av
import numpy as np
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    Colorspace,
    ColorTrc,
    VideoReformatter,
)

from saccadia.hal.support.arrays import Array

PIXEL_FORMAT = "yuv420p"
_COLOUR_TAGS = "colorspace", "color_range", "color_primaries", "color_trc"
_UNSPECIFIED = 2
_HD_ROWS = 720


class YuvConverter:
    """Converts the frames of one stream. Those in YUV keep their colours and the tags for them."""

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame, size: tuple[int, int] | None = None) -> av.VideoFrame:
        """Return `frame` in `PIXEL_FORMAT` and limited range, scaled to `size`."""
        is_yuv = not frame.format.is_rgb and len(frame.format.components) >= 3
        width, height = size or (frame.width, frame.height)
        converted = self._reformatter.reformat(
            frame,
            width,
            height,
            PIXEL_FORMAT,
            dst_colorspace=None if is_yuv else Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation="BICUBIC",
            threads=1,
        )
        if not is_yuv:
            converted.color_primaries, converted.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        elif frame.colorspace == _UNSPECIFIED and size is None and height < _HD_ROWS:
            # Players guess by the size, which may not stay as it is.
            converted.colorspace = Colorspace.ITU601
        return converted


def planes_of(frame: av.VideoFrame) -> list[Array]:
    """Return views of the three planes of a frame in `PIXEL_FORMAT`."""
    return [
        np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
        for plane in frame.planes
    ]


def frame_of(planes: Sequence[Array], like: av.VideoFrame) -> av.VideoFrame:
    """Build a frame of three planes, whose colours mean what those of `like` do."""
    height, width = planes[0].shape
    frame = av.VideoFrame(width, height, PIXEL_FORMAT)
    for own, plane in zip(planes_of(frame), planes, strict=True):
        own[:] = plane
    copy_colour_tags(like, frame)
    return frame


def copy_colour_tags(source: av.VideoFrame, target: av.VideoFrame | av.VideoCodecContext) -> None:
    """Say of `target` what `source` says of its matrix, range, primaries and transfer curve."""
    for tag in _COLOUR_TAGS:
        setattr(target, tag, getattr(source, tag))
