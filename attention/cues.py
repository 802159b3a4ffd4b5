"""Users' own maps: a saliency model, or one more cue such as a detector."""

from collections.abc import Callable
from typing import TypeAlias

import cv2
import numpy as np

from saccadia.hal.arrays import Array, Image
from saccadia.hal.errors import InputError
from saccadia.hal.plugins import load_callable

Cue: TypeAlias = Callable[[Image], Array]
"""From a uint8 RGB picture to a 2-D map of any size that covers it. Higher draws the eye."""


def load_cue(source: str | Cue) -> Cue:
    """Pass a cue through, or build the one that `module:factory` names."""
    if not isinstance(source, str):
        return source
    factory = load_callable(source)
    try:
        cue: Cue = factory()
    except TypeError as error:
        raise InputError(f"{source} must be a function of no arguments: {error}") from error
    if not callable(cue):
        raise InputError(f"{source} must return a callable, not {type(cue).__name__}")
    return cue


def call_cue(cue: Cue, image: Image, size: tuple[int, int]) -> Array:
    """Return the cue's map of `image` as float32 of `size` (width, height), values unchanged."""
    name = getattr(cue, "__name__", type(cue).__name__)
    # The cue gets a copy, since detectors often draw on what they are given.
    return fit_map(cue(image.copy()), size, f"the map from {name}")


def fit_map(values: object, size: tuple[int, int], source: str) -> Array:
    """Check that `values` is a finite 2-D map, and return it as float32 of `size`."""
    array = np.asarray(values)
    if array.ndim == 3 and 1 in array.shape:
        array = array.squeeze(array.shape.index(1))
    if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "biuf":
        found = "None" if values is None else f"{array.dtype} of shape {array.shape}"
        raise InputError(f"{source} must be a 2-D array of numbers, not {found}")
    array = array.astype(np.float32)
    if not np.isfinite(array).all():
        raise InputError(f"{source} holds NaN or infinity")
    return resize(array, size)


def resize(picture: Array, size: tuple[int, int]) -> Array:
    """Scale a picture or map to `size` (width, height), without aliasing or blocks."""
    if picture.shape[1::-1] == size:
        return picture
    method = cv2.INTER_AREA if picture.shape[1] > size[0] else cv2.INTER_LINEAR
    return cv2.resize(picture, size, interpolation=method)


def unit_range(values: Array) -> Array:
    """Stretch a map over 0 to 1; a flat one becomes 0."""
    shifted: Array = values - values.min()
    return shifted / (shifted.max() or 1)
