"""Staple (Bertinetto et al., 2016): a correlation filter and a colour histogram, with one vote.

It departs from the paper in its features, which are gradient orientations and colour on a coarse
grid in place of HOG, and in leaving the search over place and scale to its caller.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from saccadia.hal.support.arrays import Array, Image

_CELL_PX = 3
_ORIENTATIONS = 6
_RIDGE = 1e-2
_PEAK_WIDTH = 0.08
"""The standard deviation of the wanted response, as a share of the target's size."""
_BINS = 16
_LAB_WEIGHTS = np.array([1, 4, 4], np.float32)
"""Colour spans less of its range than lightness does."""


class Match(NamedTuple):
    """Where the target is in a patch."""

    pixel: Array
    score: float
    """About 1 for a perfect match, and 0 for none."""


class Staple:
    """Finds a target in patches of one size, and learns from patches that are centred on it.

    Args:
        patch: The first RGB patch, whose sides are multiples of `Staple.CELL_PX`.
        target: The target's width and height in it.
        colour_share: The histogram's share of the vote.
    """

    CELL_PX = _CELL_PX

    def __init__(self, patch: Image, target: tuple[int, int], colour_share: float) -> None:
        self._target, self._colour_share = target, colour_share
        height, width = patch.shape[:2]
        self._grid = columns, rows = width // _CELL_PX, height // _CELL_PX
        self._window = np.outer(np.hanning(rows), np.hanning(columns)).astype(np.float32)
        y, x = np.ogrid[:height, :width]
        across, down = abs(x - (width - 1) / 2) / target[0], abs(y - (height - 1) / 2) / target[1]
        reach = np.maximum(across, down)
        self._inside, self._outside = reach < 0.4, reach > 0.5
        y, x = np.ogrid[:rows, :columns]
        squared = ((x - (columns - 1) / 2) ** 2 + (y - (rows - 1) / 2) ** 2) * _CELL_PX**2
        wanted = np.exp(-squared / (2 * _PEAK_WIDTH**2 * target[0] * target[1]))
        self._wanted = fft.rfft2((wanted / wanted.max()).astype(np.float32))
        self._model = self._statistics(patch)

    def learn(self, patch: Image, rate: float) -> None:
        """Replace a share `rate` of the model."""
        pairs = zip(self._model, self._statistics(patch), strict=True)
        self._model = [old + rate * (new - old) for old, new in pairs]

    def find(self, patch: Image) -> Match:
        """Return the best place for the target."""
        _, score, _, pixel = cv2.minMaxLoc(self.response(patch))
        return Match(np.array(pixel, float), score)

    def response(self, patch: Image) -> Array:
        """Return how well the target matches at each pixel."""
        numerator, energy, inside, outside = self._model
        spectrum = (numerator * self._spectra(patch)).sum(axis=0) / (energy + _RIDGE)
        shape = fft.irfft2(spectrum, self._window.shape)
        shape = cv2.resize(shape, patch.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        is_target = (inside / (inside + outside + 1e-4))[_colour_bins(patch)]
        colour = cv2.blur(is_target.astype(np.float32), self._target)
        response: Array = shape + self._colour_share * (colour - shape)
        return response

    def _statistics(self, patch: Image) -> list[Array]:
        spectra, bins = self._spectra(patch), _colour_bins(patch)
        histograms = (
            np.bincount(bins[part], minlength=_BINS**3) / part.sum()
            for part in (self._inside, self._outside)
        )
        return [self._wanted * spectra.conj(), (abs(spectra) ** 2).sum(axis=0), *histograms]

    def _spectra(self, patch: Image) -> Array:
        lab = cv2.cvtColor(patch, cv2.COLOR_RGB2Lab).astype(np.float32) / 255
        slopes = (cv2.Sobel(lab[..., 0], cv2.CV_32F, *axis, ksize=1) for axis in ((1, 0), (0, 1)))
        strength, angle = cv2.cartToPolar(next(slopes), next(slopes))
        strength /= cv2.blur(strength, (4 * _CELL_PX + 1,) * 2) + 0.02
        turns = angle * (_ORIENTATIONS / np.pi) - np.arange(_ORIENTATIONS, dtype="f")[:, None, None]
        apart = abs(turns - _ORIENTATIONS * np.rint(turns / _ORIENTATIONS))
        planes = [*(strength * (1 - apart).clip(0)), *cv2.split(lab * _LAB_WEIGHTS)]
        cells = np.array([cv2.resize(p, self._grid, interpolation=cv2.INTER_AREA) for p in planes])
        spectra: Array = fft.rfft2((cells - cells.mean(axis=(1, 2), keepdims=True)) * self._window)
        return spectra


def _colour_bins(patch: Image) -> Array:
    red, green, blue = np.moveaxis(patch // (256 // _BINS), 2, 0).astype(np.intp)
    bins: Array = (red * _BINS + green) * _BINS + blue
    return bins
