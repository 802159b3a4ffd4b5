"""Finds, by their shape, the saccades that the network would take for blinks.

The network learnt from people at screens. There, a very large movement, or a fast one beside lost
samples, is nearly always the eyelid. But a wearable tracker sees saccades of 40°, and often loses
the blurred pupil at their height. The two differ in where they lead: a blink drags the gaze away
and back round a long loss, but a saccade goes straight to a new place and stays there.
"""

import numpy as np
from scipy.ndimage import binary_closing

from saccadia.attention.eye.recordings import Grid, runs
from saccadia.hal.support.arrays import Array

_LAG_S = 0.008
_SPEED_DEG_S = 75.0
"""Faster than pursuit, and than a tracker's noise over `_LAG_S`."""
_LARGE_DEG = 20.0
"""Under this, and with no sample lost, the network is the better judge."""
_SMALL_DEG = 3.0
# A generous main sequence: the longest that a saccade lasts grows with its amplitude.
_LONGEST_S, _LONGEST_S_PER_DEG = 0.05, 0.003
_SHORTEST_BLINK_S = 0.09
_STAY_S = 0.2
"""How long the gaze must have been at the start, and remain at the end."""
_WIDEST_DETOUR = 1.3
"""The way through any one sample, as a multiple of the straight line."""


def evident_saccades(grid: Grid) -> Array:
    """Return which steps lie in a saccade that is very large, or has lost samples inside it."""
    gaze, lag = grid.gaze_deg, max(1, round(_LAG_S / grid.dt))
    found = np.zeros(len(gaze), bool)
    has_moved = np.abs(gaze[lag:] - gaze[:-lag]) > _SPEED_DEG_S * lag * grid.dt
    fast = np.zeros_like(found)
    fast[lag:-lag] = has_moved[lag:] & has_moved[:-lag]
    fast = binary_closing(fast, np.ones(2 * lag + 1))
    starts, ends = runs(fast)
    starts, ends = starts[fast[starts]], ends[fast[starts]]
    amplitudes = np.abs(gaze[ends - 1 + lag] - gaze[starts - lag])
    losses = np.append(0, grid.lost.cumsum())
    has_loss = losses[ends + lag] > losses[starts - lag]
    is_likely = amplitudes >= np.where(has_loss, _SMALL_DEG, _LARGE_DEG)
    is_likely &= (ends - starts) * grid.dt <= _LONGEST_S + _LONGEST_S_PER_DEG * amplitudes
    for start, end in zip(starts[is_likely], ends[is_likely], strict=True):
        found[start:end] = _is_relocation(grid, start - lag, end - 1 + lag)
    return found


def _is_relocation(grid: Grid, first: int, last: int) -> bool:
    """Tell whether gaze goes straight between two steps and keeps to each, with no blink near."""
    gaze, stay = grid.gaze_deg, round(_STAY_S / grid.dt)
    if first < stay / 2 or len(gaze) - last < stay / 2:
        return False
    before, after = slice(max(0, first - stay), first + 1), slice(last, last + stay + 1)
    start, end, path = gaze[first], gaze[last], gaze[first:last]
    amplitude = abs(end - start)
    return bool(
        grid.lost[before.start : after.stop].sum() * grid.dt < _SHORTEST_BLINK_S
        and (abs(path - start) + abs(end - path)).max() < _WIDEST_DETOUR * amplitude
        and abs(gaze[before] - start).max() < amplitude / 2
        and abs(gaze[after] - end).max() < amplitude / 2
    )
