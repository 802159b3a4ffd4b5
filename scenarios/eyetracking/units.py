"""Recognises gaze that is given as a share of the screen, where pixels were expected."""

import numpy as np

from saccadia.hal.support.arrays import Array


def relative_unit(path: Array, px_per_deg: float | None = None) -> str | None:
    """Say in words which relative unit the positions seem to be in, if any.

    Args:
        path: Positions as x + iy, one recording after another; NaN where lost.
        px_per_deg: The scale that they are said to have, if there is one.
    """
    path = path[np.isfinite(path)]
    if len(path) < 2:
        return None
    low, middle, high = np.percentile([path.real, path.imag], [5, 50, 95], axis=1)
    spread = (high - low).max()
    # One fixation may lie anywhere, but spreads little further than it moves between samples.
    roams = spread > 5 * np.median(abs(np.diff(path)))

    def fills(full: float) -> bool:
        is_inside = low.min() >= -0.2 * full and high.max() <= 1.1 * full
        return bool(is_inside and middle.min() > 0.1 * full and spread > 0.1 * full and roams)

    # A scale that makes the whole range as wide as a screen was meant for that range.
    scale = np.inf if px_per_deg is None else px_per_deg
    is_within_a_pixel = scale > 2 and spread > 0 and low.min() >= -1.2 and high.max() <= 1.2
    if is_within_a_pixel or (scale > 0.2 and fills(1) and spread > 0.3):
        return "between 0 and 1" if low.min() > -0.2 else "between -1 and 1"
    if scale > 10 and fills(100):
        return "between 0 and 100, like percentages"
    return None
