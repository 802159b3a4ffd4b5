"""Motion rarity: section 2 of Mancas, Pirri and Pizzoli (2011).

Motion is sorted into 4 directions and 5 speeds, each channel is filtered in space and time at two
scales (eq. 1), and a cell's saliency is the self-information of its filtered value (eq. 2).
"""

import math

import cv2
import numpy as np

from saccadia.hal.arrays import Array

SPEED_EDGES = np.radians([3.0, 6.0, 12.0, 24.0])
"""Between very slow, slow, mean, fast and very fast. The paper gives none."""

_DIRECTIONS, _CHANNELS, _BINS = 4, 9, 5
_SCALES = ((3, 0.9), (9, 0.8))
"""Kernel size m in cells, and β for one frame at `_PAPER_FPS`."""
_PAPER_FPS = 30


class Rarity:
    """The running space-time filter and the conspicuity maps that come from it.

    Args:
        shape: Rows and columns of cells.
        floor: The least range that a channel's histogram spans. With 0, as in the paper, a
            channel that holds only noise is stretched until the noise is the rarest thing in view.
    """

    def __init__(self, shape: tuple[int, int], floor: float) -> None:
        self._floor = max(floor, 1e-6)
        self._channels = np.zeros((len(_SCALES), _CHANNELS, *shape), np.float32)
        self._blurred = np.empty_like(self._channels)
        self._peaks = np.zeros((len(_SCALES), _CHANNELS), np.float32)

    def update(self, cells: Array, rates: Array, dt: float, shift: Array | None) -> Array:
        """Take in one frame's motion.

        Args:
            cells: Flat indices of the moving cells.
            rates: Their n × 2 pan and tilt rates.
            dt: Seconds since the last frame.
            shift: The homography, in cells, by which the scenery moved; None if it did not.

        Returns:
            The direction and speed conspicuity maps, 2 × rows × columns, in [0, 1].
        """
        pan, tilt = rates.T
        direction = np.where(abs(pan) >= abs(tilt), pan > 0, 2 + (tilt > 0))
        speed = _DIRECTIONS + SPEED_EDGES.searchsorted(np.hypot(pan, tilt))
        rows, columns = self._channels.shape[2:]
        used = np.bincount(np.concatenate((direction, speed)), minlength=_CHANNELS) > 0
        # A channel far below its first bin edge can show nothing, so it is not worked on.
        live = used | (self._peaks > self._floor / (2 * _BINS))
        self._channels[~live] = 0
        for scale, (size, beta) in enumerate(_SCALES):
            keep = beta ** (dt * _PAPER_FPS)
            for channel in np.flatnonzero(live[scale]):
                plane = self._channels[scale, channel]
                if shift is not None:
                    plane[:] = cv2.warpPerspective(plane, shift, (columns, rows))
            self._channels[scale] *= keep
            flat = self._channels[scale].reshape(_CHANNELS, -1)
            flat[direction, cells] += 1 - keep
            flat[speed, cells] += 1 - keep
            for channel in np.flatnonzero(live[scale]):
                plane = self._channels[scale, channel]
                cv2.GaussianBlur(plane, (size, size), 0, self._blurred[scale, channel])
        self._blurred[~live] = 0
        self._peaks = self._blurred.max(axis=(2, 3))

        information = np.zeros((_CHANNELS, rows, columns), np.float32)
        for scale, channel in zip(*np.nonzero(live), strict=True):
            top = max(float(self._peaks[scale, channel]), self._floor)
            information[channel] += self_information(self._blurred[scale, channel], top)
        conspicuity = np.stack(
            (information[:_DIRECTIONS].max(axis=0), information[_DIRECTIONS:].max(axis=0))
        )
        return conspicuity / np.float32(len(_SCALES) * math.log(rows * columns))


def self_information(values: Array, top: float) -> Array:
    """Eq. 2: −log of the share of the map that falls in each cell's bin, of 5 from 0 to `top`."""
    bins = cv2.convertScaleAbs(values, alpha=(_BINS - 1e-3) / top, beta=-0.499)
    counts = cv2.calcHist([bins], [0], None, [_BINS], [0, _BINS]).ravel()
    table = np.zeros(256, np.float32)
    table[:_BINS] = np.log(values.size / np.maximum(counts, 1))
    return cv2.LUT(bins, table)
