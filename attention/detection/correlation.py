"""A background-aware correlation filter (Kiani Galoogahi, Fagg and Lucey, 2017), with colour.

The filter is confined to the target's box, so what surrounds the target is learnt as what it is
not. Colour votes too, as in Staple (Bertinetto et al., 2016), but band by band from top to bottom.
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

_PEAK_WIDTH = 0.08
"""The standard deviation of the wanted response, as a share of the target's size."""
_PENALTIES = (5.0, 25.0)
"""ADMM's μ at each iteration, in units of the features' mean energy."""
_OUTLINE_PX = 4
"""How far beyond the box the filter reaches, so that it holds the target's outline."""
_CORE = 0.4
"""How far from the centre the target's own colours are taken, as a share of its width."""
_BANDS = 3
_COLOUR_SHARE = 0.3


class Features(NamedTuple):
    """What is compared of a patch."""

    spectra: Array
    bins: Array


class CorrelationFilter:
    """Finds a target in patches of one size, and learns from patches that are centred on it.

    Args:
        patch: The first RGB patch, whose sides are multiples of `CELL_PX`.
        target: The target's width and height in it.
    """

    def __init__(self, patch: Image, target: tuple[int, int]) -> None:
        self._window = cosine_window(patch)
        rows, columns = self._window.shape
        across, down = offsets_in_target(patch, target)
        reach = np.maximum(abs(across), abs(down)).astype(np.float32)
        is_core, band = abs(across) < _CORE, np.floor((down + 0.5) * _BANDS)
        self._regions = [*(is_core & (band == b) for b in range(_BANDS)), reach > 0.5]
        self._band_px = round(2 * _CORE * target[0]), round(target[1] / _BANDS)
        beyond_px = np.maximum((abs(across) - 0.5) * target[0], (abs(down) - 0.5) * target[1])
        self._support = beyond_px[CELL_PX // 2 :: CELL_PX, CELL_PX // 2 :: CELL_PX] < _OUTLINE_PX

        v, u = fft.fftfreq(rows)[:, None], fft.rfftfreq(columns)
        variance = _PEAK_WIDTH**2 * target[0] * target[1] / CELL_PX**2
        self._wanted = np.exp(-2 * np.pi**2 * variance * (u**2 + v**2)).astype(np.float32)
        self._to_centre = np.exp(-1j * np.pi * (u * (columns - 1) + v * (rows - 1))).astype("c8")

        features = self.features(patch)
        self._template, self._histograms = features.spectra, self._histograms_of(features)
        self._filter = self._solve()

    def features(self, patch: Image) -> Features:
        """Describe a patch."""
        return Features(feature_spectra(patch, self._window), colour_bins(patch))

    def learn(self, features: Features, rate: float) -> None:
        """Replace a share `rate` of the model."""
        self._template = towards(self._template, features.spectra, rate)
        self._histograms = towards(self._histograms, self._histograms_of(features), rate)
        self._filter = self._solve()

    def response(self, features: Features) -> Array:
        """Return how well the target matches at each pixel: about 1 if well, and 0 if not."""
        shape = fft.irfft2((self._filter * features.spectra).sum(axis=0), self._window.shape)
        shape = cv2.resize(shape, features.bins.shape[::-1], interpolation=cv2.INTER_CUBIC)
        inside, outside = self._histograms[:-1], self._histograms[-1]
        colour = np.zeros_like(shape)
        for band, is_target in enumerate(target_likelihood(inside, outside)):
            rise = round(((_BANDS - 1) / 2 - band) * self._band_px[1])
            colour += np.roll(cv2.blur(is_target[features.bins], self._band_px), rise, axis=0)
        response: Array = shape + _COLOUR_SHARE * (colour / _BANDS - shape)
        return response

    def growth(self, features: Features) -> float:
        """Return by what share the target is larger than the template, by Lucas-Kanade in scale."""
        template, seen = fft.irfft2([self._template, features.spectra], self._window.shape)
        down, across = np.gradient(template, axis=(1, 2))
        y, x = np.indices(self._window.shape) - (np.reshape(self._window.shape, (2, 1, 1)) - 1) / 2
        causes = np.array([-x * across - y * down, across, down, template])[..., self._support]
        causes = causes.reshape(len(causes), -1)
        fit = np.linalg.lstsq(causes @ causes.T, causes @ seen[:, self._support].ravel())[0]
        return float(fit[0])

    def _histograms_of(self, features: Features) -> Array:
        """Return those of the bands, then that of the surroundings."""
        histograms = [colour_histogram(features.bins, region) for region in self._regions]
        return np.array(histograms, np.float32)

    def _solve(self) -> Array:
        """Fit the filter to the template by ADMM, and scale it to answer 1 there."""
        template, conjugate, cells = self._template, self._template.conj(), self._window.shape
        energy = (template * conjugate).real.sum(axis=0)
        confined = multiplier = np.zeros_like(template)
        for penalty in _PENALTIES:
            mu = penalty * float(energy.mean()) + 1e-6
            prior = confined - multiplier / mu
            error = self._wanted - (conjugate * prior).sum(axis=0)
            free = prior + template * (error / (energy + mu))
            confined = fft.rfft2(self._support * fft.irfft2(free + multiplier / mu, cells))
            multiplier = multiplier + mu * (free - confined)
        peak = fft.irfft2((confined.conj() * template).sum(axis=0), cells)[0, 0]
        scaled: Array = confined.conj() * self._to_centre / (peak + 1e-9)
        return scaled
