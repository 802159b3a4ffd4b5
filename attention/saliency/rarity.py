"""Motion rarity: section 2 of Mancas, Pirri and Pizzoli (2011).

Motion is sorted into 4 directions and 5 speeds, each channel is filtered in space and time at two
scales (eq. 1), and a cell's saliency is the self-information of its filtered value (eq. 2).
"""

import math

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array

SPEED_EDGES = np.radians([3.0, 6.0, 12.0, 24.0])
"""Between very slow, slow, mean, fast and very fast. The paper gives none."""

_DIRECTIONS, _CHANNELS, _BINS = 4, 9, 5
_SCALES = ((3, 0.9), (9, 0.8))
"""Kernel size m in cells, and β for one frame at `_PAPER_FPS`."""
_PAPER_FPS = 30
_GUTTER = 4
"""Empty rows below each channel, so that all are blurred as one picture without mixing."""


class Rarity:
    """The running space-time filter and the conspicuity maps that come from it.

    Args:
        shape: Rows and columns of cells.
        floor: The least range that a channel's histogram spans. With 0, as in the paper, a
            channel that holds only noise is stretched until the noise is the rarest thing in view.
    """

    def __init__(self, shape: tuple[int, int], floor: float) -> None:
        self._floor = max(floor, 1e-6)
        self._rows, columns = shape
        self._sums = np.zeros((len(_SCALES), _CHANNELS, self._rows + _GUTTER, columns), np.float32)
        self._blurred = np.empty_like(self._sums)
        self._unscrolled = np.zeros(2)

    def update(self, cells: Array, rates: Array, dt: float, slide: Array) -> Array:
        """Take in one frame's motion.

        Args:
            cells: Flat indices of the moving cells.
            rates: Their n × 2 pan and tilt rates.
            dt: Seconds since the last frame.
            slide: How many cells the scenery moved right and down. The filter moves with it.

        Returns:
            The direction and speed conspicuity maps, 2 × rows × columns, in [0, 1].
        """
        self._scroll(slide)
        pan, tilt = rates.T
        direction = np.where(abs(pan) >= abs(tilt), pan > 0, 2 + (tilt > 0))
        speed = _DIRECTIONS + SPEED_EDGES.searchsorted(np.hypot(pan, tilt))
        columns, plane = self._sums.shape[3], self._sums[0, 0].size
        active = np.concatenate((direction * plane + cells, speed * plane + cells))
        for sums, blurred, (size, beta) in zip(self._sums, self._blurred, _SCALES, strict=True):
            keep = beta ** (dt * _PAPER_FPS)
            sums *= keep
            sums += 1e-9  # Left to fade for ever, it would reach denormal numbers, which are slow.
            sums.ravel()[active] += 1 - keep
            cv2.GaussianBlur(
                sums.reshape(-1, columns), (size, size), 0, blurred.reshape(-1, columns)
            )
        filtered = self._blurred.reshape(-1, plane)[:, : self._rows * columns]
        information = self_information(filtered, self._floor).reshape(
            -1, _CHANNELS, self._rows, columns
        )
        summed = information[0] + information[1]
        conspicuity = np.array((summed[:_DIRECTIONS].max(axis=0), summed[_DIRECTIONS:].max(axis=0)))
        conspicuity /= len(_SCALES) * math.log(self._rows * columns)
        return conspicuity

    def _scroll(self, slide: Array) -> None:
        self._unscrolled += slide
        whole = self._unscrolled.round()
        if whole.any():
            self._unscrolled -= whole
            picture = self._sums[:, :, : self._rows]
            (to_x, from_x), (to_y, from_y) = (
                (slice(max(by, 0), max(size + by, 0)), slice(max(-by, 0), max(size - by, 0)))
                for by, size in zip(whole.astype(int), picture.shape[:1:-1], strict=True)
            )
            self._sums = np.zeros_like(self._sums)
            self._sums[:, :, : self._rows][..., to_y, to_x] = picture[..., from_y, from_x]


def self_information(channels: Array, floor: float) -> Array:
    """Eq. 2 for each row of `channels`: −log of the share of the row in each value's bin.

    The 5 bins span from 0 to the row's largest value, or to `floor` if that is more.
    """
    count, size = channels.shape
    scale = np.float32(_BINS - 1e-3) / np.maximum(channels.max(axis=1, keepdims=True), floor)
    bins = (channels * scale).astype(np.uint8)
    first = np.arange(0, count * _BINS, _BINS, dtype=np.uint8)
    is_raised = bins > 0
    bins += first[:, None]
    # Nearly all of a row is in its first bin, so only the rest is counted.
    counts = np.bincount(bins[is_raised], minlength=256)
    counts[first] = size - counts[: count * _BINS].reshape(count, _BINS).sum(axis=1)
    information: Array = cv2.LUT(bins, np.log(size / np.maximum(counts, 1)).astype(np.float32))
    return information
