"""Users' own maps: a saliency model, or one more cue such as a detector."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from saccadia.attention.saliency.maps import resize, unit_range
from saccadia.hal.geometry import Pinhole
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.plugins import load_callable

Cue: TypeAlias = Callable[[Image], Array]
"""From a uint8 RGB picture to a 2-D map of any size that covers it. Higher draws the eye."""

_CUE_WEIGHT = 2.0
"""A user's cue at full strength outshines whatever else is in the map."""


def load_cue(source: str | Cue | None) -> Cue | None:
    """Pass a cue through, or build the one that `module:factory` names, if any."""
    if not source:
        return None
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


def own_map(saliency: Cue, image: Image, grid: Pinhole) -> Array:
    """Return a user's saliency map on `grid`, from 0 to 1."""
    return unit_range(_call(saliency, image, grid))


def cue_map(cue: Cue, image: Image, grid: Pinhole) -> Array:
    """Return what a user's cue adds to a map on `grid` that peaks at about 1."""
    return weighted(_call(cue, image, grid).clip(0))


def weighted(values: Array) -> Array:
    """Return what a cue's map of values from 0 up adds to one that peaks at about 1."""
    return values * np.float32(_CUE_WEIGHT / max(1.0, float(values.max())))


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


def _call(cue: Cue, image: Image, grid: Pinhole) -> Array:
    name = getattr(cue, "__name__", type(cue).__name__)
    # The cue gets a copy, since detectors often draw on what they are given.
    values = cue(image.copy())
    if _are_boxes(values):
        raise InputError(
            f"{name} returns boxes, not a map: give it as the detector, or paint them into an array"
        )
    return fit_map(values, (grid.width, grid.height), f"the map from {name}")


def _are_boxes(values: object) -> bool:
    """Tell rows of corners or of corner and size, perhaps with a score and class, from a map."""
    if hasattr(values, "xyxy"):
        return True
    rows = np.asarray(values)
    if rows.ndim != 2 or not 4 <= rows.shape[1] <= 7 or rows.dtype.kind not in "iuf":
        return False
    starts, ends = rows[:, :2], rows[:, 2:4]
    return bool((ends > 1).all() or (ends > starts).all())
