"""Staple (Bertinetto et al., 2016): a correlation filter and a colour histogram, with one vote.

It departs from the paper in its features, which are gradient orientations and colour on a coarse
grid in place of HOG, and in leaving the search over place and scale to its caller.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from saccadia.attention.detection.patches import (
    CELL_PX,
    colour_bins,
    colour_histogram,
    cosine_window,
    feature_spectra,
    offsets_in_target,
    target_likelihood,
)
from saccadia.attention.running_mean import towards
from saccadia.hal.support.arrays import Array, Image

_RIDGE = 1e-2
_PEAK_WIDTH = 0.08
"""The standard deviation of the wanted response, as a share of the target's size."""


class Match(NamedTuple):
    """Where the target is in a patch."""

    pixel: Array
    score: float
    """About 1 for a perfect match, and 0 for none."""


class Staple:
    """Finds a target in patches of one size, and learns from patches that are centred on it.

    Args:
        patch: The first RGB patch, whose sides are multiples of `CELL_PX`.
        target: The target's width and height in it.
        colour_share: The histogram's share of the vote.
    """

    def __init__(self, patch: Image, target: tuple[int, int], colour_share: float) -> None:
        self._target, self._colour_share = target, colour_share
        self._window = cosine_window(patch)
        rows, columns = self._window.shape
        across, down = offsets_in_target(patch, target)
        reach = np.maximum(abs(across), abs(down))
        self._inside, self._outside = reach < 0.4, reach > 0.5
        y, x = np.ogrid[:rows, :columns]
        squared = ((x - (columns - 1) / 2) ** 2 + (y - (rows - 1) / 2) ** 2) * CELL_PX**2
        wanted = np.exp(-squared / (2 * _PEAK_WIDTH**2 * target[0] * target[1]))
        self._wanted = fft.rfft2((wanted / wanted.max()).astype(np.float32))
        self._model = self._statistics(patch)

    def learn(self, patch: Image, rate: float) -> None:
        """Replace a share `rate` of the model."""
        pairs = zip(self._model, self._statistics(patch), strict=True)
        self._model = [towards(old, new, rate) for old, new in pairs]

    def find(self, patch: Image) -> Match:
        """Return the best place for the target."""
        _, score, _, pixel = cv2.minMaxLoc(self.response(patch))
        return Match(np.array(pixel, float), score)

    def response(self, patch: Image) -> Array:
        """Return how well the target matches at each pixel."""
        numerator, energy, inside, outside = self._model
        spectra = feature_spectra(patch, self._window)
        spectrum = (numerator * spectra).sum(axis=0) / (energy + _RIDGE)
        shape = fft.irfft2(spectrum, self._window.shape)
        shape = cv2.resize(shape, patch.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        is_target = target_likelihood(inside, outside)[colour_bins(patch)]
        colour = cv2.blur(is_target.astype(np.float32), self._target)
        response: Array = shape + self._colour_share * (colour - shape)
        return response

    def _statistics(self, patch: Image) -> list[Array]:
        spectra, bins = feature_spectra(patch, self._window), colour_bins(patch)
        histograms = (colour_histogram(bins, part) for part in (self._inside, self._outside))
        return [self._wanted * spectra.conj(), (abs(spectra) ** 2).sum(axis=0), *histograms]
