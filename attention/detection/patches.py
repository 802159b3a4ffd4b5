"""Small pictures of one thing, and the features in which a correlation filter compares them."""

import math

import cv2
import numpy as np
from scipy import fft

from saccadia.attention.detection.detections import Picture
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image

CELL_PX = 3
_COLOUR_BINS = 16**3
_ORIENTATIONS = 6
_LAB_WEIGHTS = np.array([1, 4, 4], np.float32)
"""Colour spans less of its range than lightness does."""
_NARROWEST = 6.0
"""The most that a thing's one side is taken to exceed its other."""


def patch_layout(
    aspect: float, size_px: int, margin_px: float
) -> tuple[tuple[int, int], tuple[int, int]]:
    """Return the width and height of a thing in its patch, and those of the patch.

    Args:
        aspect: Its width over its height.
        size_px: The geometric mean of the two, in the patch.
        margin_px: The least by which the patch is wider and taller.
    """
    stretch = math.sqrt(min(max(aspect, 1 / _NARROWEST), _NARROWEST))
    target = round(size_px * stretch), round(size_px / stretch)
    width, height = (CELL_PX * math.ceil((side + margin_px) / CELL_PX) for side in target)
    return target, (width, height)


def patch_towards(picture: Picture, lens: Pinhole, direction: Pose) -> Image:
    """Return what `lens` would have seen, pointed in `direction`."""
    # Rendering at twice the size and then averaging keeps a near target from aliasing.
    fine = lens.resized(2 * lens.width, 2 * lens.height)
    turn = picture.camera.homography(picture.pose, fine, direction)
    size = fine.width, fine.height
    patch = cv2.warpPerspective(picture.image, turn, size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(patch, (lens.width, lens.height), interpolation=cv2.INTER_AREA)


def offsets_in_target(patch: Image, target: tuple[int, int]) -> tuple[Array, Array]:
    """Return each column's and row's offset from the centre, in the target's width and height."""
    height, width = patch.shape[:2]
    y, x = np.ogrid[:height, :width]
    return (x - (width - 1) / 2) / target[0], (y - (height - 1) / 2) / target[1]


def cosine_window(patch: Image) -> Array:
    """Return the window that tapers a patch's cells."""
    rows, columns = (side // CELL_PX for side in patch.shape[:2])
    return np.outer(np.hanning(rows), np.hanning(columns)).astype(np.float32)


def feature_spectra(patch: Image, window: Array) -> Array:
    """Return the Fourier transforms of gradient orientations and of colour, cell by cell."""
    lab = cv2.cvtColor(patch, cv2.COLOR_RGB2Lab).astype(np.float32) / 255
    slopes = (cv2.Sobel(lab[..., 0], cv2.CV_32F, *axis, ksize=1) for axis in ((1, 0), (0, 1)))
    strength, angle = cv2.cartToPolar(next(slopes), next(slopes))
    strength /= cv2.blur(strength, (4 * CELL_PX + 1,) * 2) + 0.02
    turns = angle * (_ORIENTATIONS / np.pi) - np.arange(_ORIENTATIONS, dtype="f")[:, None, None]
    apart = abs(turns - _ORIENTATIONS * np.rint(turns / _ORIENTATIONS))
    planes = [*(strength * (1 - apart).clip(0)), *cv2.split(lab * _LAB_WEIGHTS)]
    grid = window.shape[::-1]
    cells = np.array([cv2.resize(plane, grid, interpolation=cv2.INTER_AREA) for plane in planes])
    spectra: Array = fft.rfft2((cells - cells.mean(axis=(1, 2), keepdims=True)) * window)
    return spectra


def colour_bins(patch: Image) -> Array:
    """Return each pixel's bin of colour."""
    red, green, blue = np.moveaxis(patch >> 4, 2, 0).astype(np.intp)
    bins: Array = red << 8 | green << 4 | blue
    return bins


def colour_histogram(bins: Array, region: Array) -> Array:
    """Return the share of a region's pixels that is in each bin."""
    shares: Array = np.bincount(bins[region], minlength=_COLOUR_BINS) / region.sum()
    return shares


def target_likelihood(inside: Array, outside: Array) -> Array:
    """Return from two histograms how likely a pixel of each colour is to be of the target."""
    likelihood: Array = inside / (inside + outside + 1e-4)
    return likelihood
