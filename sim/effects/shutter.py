"""A rolling shutter, which exposes the rows in turn. A picture's time is its middle row's."""

import math

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image

_LEAST_SKEW_PX = 0.1


class RollingShutter:
    """Reads out `height` rows in `readout_s`."""

    def __init__(self, readout_s: float, height: int) -> None:
        self._row_s, self._middle = readout_s / height, (height - 1) / 2
        self._lags_s = self._row_s * (np.arange(height) - self._middle)

    def skewed(self, layer: Array, flow_px_s: tuple[float, float], interpolation: int) -> Array:
        """Lean and stretch a picture across which the scene moves right and down at `flow_px_s`."""
        across, down = (self._row_s * rate for rate in flow_px_s)
        if math.hypot(across, down) * self._middle < _LEAST_SKEW_PX:
            return layer
        sources = np.array(
            [[1, -across, across * self._middle], [0, 1 - down, down * self._middle]]
        )
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(layer, sources, layer.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)

    def banded(self, image: Image, time: float, depth: float, flicker_hz: float) -> Image:
        """Give each row the light of its own moment, under lamps that swing by `depth`."""
        light = 1 + depth * np.sin(math.tau * flicker_hz * (time + self._lags_s))
        rows = image.reshape(len(image), -1).astype(np.float32)
        rows *= light.astype(np.float32)[:, None]
        return cv2.convertScaleAbs(rows).reshape(image.shape)
