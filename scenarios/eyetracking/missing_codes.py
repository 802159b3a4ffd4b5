"""Finds the positions that trackers write for a lost sample, such as (0, 0), -1 and -9999."""

import numpy as np
import pandas as pd

from saccadia.attention.eye.recordings import runs
from saccadia.hal.support.arrays import Array

_IMPOSSIBLE = (9999, -9999, 99999, -99999, 32767, -32767, -32768, 65535)
_POSSIBLE = (-1, -99, -999, -1000)
"""Like (0, 0), these are also real places, in degrees or in pixels from the centre."""
_LEAP_STEPS = 5
_FEWEST_RETURNS = 3


def coded_losses(position: Array, recorded: list[Array]) -> Array:
    """Return which rows hold a code in place of gaze.

    An eye passes through a place, but a tracker leaps to its code and back. So a place is a code
    if most visits to it are leaps, and it is a customary one or is leapt to again and again.

    Args:
        position: Each row's x + iy, NaN where lost.
        recorded: The row numbers of each recording, in time order.
    """
    lost = np.isin(position.real, _IMPOSSIBLE) | np.isin(position.imag, _IMPOSSIBLE)
    order = np.concatenate([np.empty(0, int), *recorded])
    order = order[np.isfinite(position[order]) & ~lost[order]]
    if len(order):
        path = position[order]
        lost[order] = np.isin(path, _codes(path))
    return lost


def _codes(path: Array) -> Array:
    starts, ends = runs(path)
    places = path[starts]
    is_customary = (places == 0) | np.isin(places.real, _POSSIBLE) | np.isin(places.imag, _POSSIBLE)
    others = places[~is_customary]
    if not len(others):
        return places if len(places) == 1 else others
    steps = abs(np.diff(others))
    usual_step = np.median(steps[steps > 0]) if steps.any() else np.inf

    jumps = abs(np.diff(places))
    shorter = np.minimum(np.append(np.inf, jumps), np.append(jumps, np.inf))
    across = np.pad(abs(places[2:] - places[:-2]), 1)[: len(places)]
    # A single sample in mid-saccade is far from its neighbours too, but lies between them.
    is_visit = (ends - starts > 1) | (across < shorter)
    is_leap = is_visit & (shorter > _LEAP_STEPS * usual_step)
    if np.mean((others.real > 0) & (others.imag > 0)) > 0.9:
        # Pixels from the top left. A code in the corner shows even if all steps are long.
        middle = complex(np.median(others.real), np.median(others.imag))
        is_corner = is_customary & (places.real <= 0) & (places.imag <= 0)
        is_leap |= is_corner & (shorter > abs(middle - places) / 4)

    suspect = np.isin(places, places[is_leap])
    visits = pd.DataFrame({"leap": is_leap[suspect], "customary": is_customary[suspect]})
    unique, numbers = np.unique(places[suspect], return_inverse=True)
    counts = visits.assign(all=1).groupby(numbers).sum()
    is_recurrent = (counts["leap"] >= _FEWEST_RETURNS) & (counts["leap"] > 0.9 * counts["all"])
    is_code = is_recurrent | ((counts["customary"] > 0) & (counts["leap"] >= counts["all"] / 2))
    codes: Array = unique[is_code.to_numpy()]
    return codes
