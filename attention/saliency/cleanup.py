"""Takes out of a pair of aligned pictures the changes that are not motion."""

import math
from functools import reduce

import cv2
import numpy as np

from saccadia.attention.saliency.egomotion import median
from saccadia.attention.saliency.flow import cell_means
from saccadia.hal.support.arrays import Array, Image

_DARK_LEVELS = 4.0
"""Added to both pictures, so that the ratio of two blacks is 1."""
_BRIGHTNESS_EDGES = np.array([8, 20, 45, 90, 160])
_FEWEST_CELLS = 40
_MOST_GRAIN = 3.0
"""A band that changes by more than this holds a large mover."""
_MOST_GAIN = 1.25
"""A larger change between two frames is a large, fast thing, whose flow must not be spoilt."""
_BEAM = 25.0
"""How much more the camera's own lamp or vignetting can change it, for each view that it turns."""
LONGEST_REPEAT_S = 0.26
_REPEAT_SHARE = 0.1
"""A repeat changes by less than this share of the last picture's change."""
_REPEATS_MEMORY_S, _FEWEST_RESUMPTIONS = 3.0, 1.5


def unexplained(
    aligned: tuple[Image, Image], after: Image, cell_px: int, slide_px: float
) -> tuple[Image, Image]:
    """Return the earlier picture in the later one's light, and the change that is left.

    Args:
        aligned: The earlier picture, turned as the landmarks say and as the head says. Landmarks
            can be misled by light, and the head by its backlash and its clock.
        after: The later picture.
        cell_px: The side of a cell.
        slide_px: How far the scenery has moved across the picture.
    """
    gain = _local_gain(aligned[0], after, cell_px, slide_px)
    relit = [cv2.multiply(before, gain, dtype=cv2.CV_8U) for before in aligned]
    # A lamp that saturates the sensor does not flicker with what is round it.
    differences = (cv2.absdiff(before, after) for before in (*relit, *aligned))
    return relit[0], reduce(cv2.min, differences)


def _local_gain(before: Image, after: Image, cell_px: int, slide_px: float) -> Array:
    """Return how shadows, lamps and bands have changed each pixel. A median keeps movers out."""
    then, now = (cell_means(picture, cell_px).astype(np.float32) for picture in (before, after))
    ratio = (now + _DARK_LEVELS) / (then + _DARK_LEVELS)
    overall = median(ratio[::2, ::2])
    most = _MOST_GAIN + _BEAM * slide_px / after.shape[1]
    bands = np.sort(ratio, axis=1)[:, ratio.shape[1] // 2, None]
    bands = _within(bands, overall, most**2)
    ratio = _within(ratio / bands, 1.0, most)
    gain: Array = cv2.resize(cv2.medianBlur(ratio, 5) * bands, before.shape[::-1])
    return gain


def _within(ratios: Array, usual: float, most: float) -> Array:
    """Put `usual` in place of the ratios that differ from it by more than a factor."""
    return np.where((ratios > usual * most) | (ratios < usual / most), np.float32(usual), ratios)


def without_bands(picture: Image) -> Image:
    """Give every row the same mean, so that no landmark follows the bands of mains light."""
    means = cv2.reduce(picture, 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F) + _DARK_LEVELS
    gain = cv2.repeat(means.mean() / means, 1, picture.shape[1])
    return cv2.multiply(picture, gain, dtype=cv2.CV_8U)


def noise_by_brightness(change: Array, brightness: Array) -> Array:
    """Return each cell's usual change: the median of those about as bright, since grain varies."""
    bands = _BRIGHTNESS_EDGES.searchsorted(brightness.ravel())
    # One sort orders the changes within every band, as no change reaches 256.
    ordered = np.sort(change.ravel() + (256 * bands).astype(np.float32))
    counts = np.bincount(bands, minlength=len(_BRIGHTNESS_EDGES) + 1)
    medians = ordered[np.minimum(counts.cumsum() - (counts + 1) // 2, change.size - 1)] % 256
    # A band with few cells may be all mover, and goes by the best filled one.
    medians = np.where(counts < _FEWEST_CELLS, medians[counts.argmax()], medians)
    noise: Array = np.minimum(medians, _MOST_GRAIN)[bands].reshape(change.shape)
    return noise


class Repeats:
    """Tells the repeats with which a slow camera's video is padded from things that stop.

    In both, all motion ends at once. Only after a repeat does it come back within a moment, so it
    is passed over only in a video that has of late done that.
    """

    def __init__(self) -> None:
        self._energy = self._since_motion_s = 0.0
        self._has_paused = False
        self._resumptions = 0.0

    def is_repeat(self, energy: float, dt: float) -> bool:
        """Take in how much a picture changed, and the seconds since the one before it."""
        self._resumptions *= math.exp(-dt / _REPEATS_MEMORY_S)
        self._since_motion_s += dt
        is_brief = self._since_motion_s < LONGEST_REPEAT_S
        if is_brief and energy < _REPEAT_SHARE * self._energy:
            self._has_paused = True
            return self._resumptions > _FEWEST_RESUMPTIONS
        if is_brief and self._has_paused and energy > self._energy / 4:
            self._resumptions += 1
        self._energy, self._since_motion_s, self._has_paused = energy, 0.0, False
        return False
