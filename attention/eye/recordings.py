"""Recorded gaze, and the even grid of times on which it is analysed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array

UNKNOWN = -1
"""The label of a sample that has no mode."""
ARTEFACT = len(Mode)
"""The label of movement that is no saccade, though it may look like one: a blink, an overshoot."""

_SHORTEST_INTERVAL_S = 1e-5
_LONGEST_WAIT_S = 0.04
# Longer gaps are shortened to this, so that the grid never outgrows the recording by much.
_LONGEST_GAP_S = 0.1
_CLOCK_RESET_S = 0.25


class GazeRecording(NamedTuple):
    """Gaze as recorded: in time order, but with gaps, repeated times and an uneven rate."""

    t: Array
    """Seconds, (n,)."""
    gaze_deg: Array
    """Positions as x + iy, (n,) complex; NaN where lost."""
    labels: Array
    """A `Mode`, `ARTEFACT` or `UNKNOWN` for each sample."""

    def part(self, rows: Array | slice) -> "GazeRecording":
        """Return some of the samples."""
        return GazeRecording(self.t[rows], self.gaze_deg[rows], self.labels[rows])

    def interval(self) -> float:
        """Return the usual time between samples, or NaN if time never advances."""
        steps = np.diff(self.t)
        steps = steps[steps > 0]
        if not len(steps):
            return np.nan
        # The upper quartile sees past the near-duplicates that two eye cameras give.
        usual = np.quantile(steps, 0.75, method="lower")
        return float(steps[(steps > 0.4 * usual) & (steps < 1.6 * usual)].mean())


class Grid(NamedTuple):
    """Gaze at even steps of `dt` seconds, drawn straight across the steps that are `lost`."""

    dt: float
    gaze_deg: Array
    lost: Array
    labels: Array

    def part(self, steps: slice) -> "Grid":
        """Return a stretch of the grid."""
        return Grid(self.dt, self.gaze_deg[steps], self.lost[steps], self.labels[steps])


def recordings(t: Array) -> Iterator[Array]:
    """Yield the row numbers of each of one observer's recordings, in time order.

    A clock that now and then jumps far back starts a new trial. Any other disorder is sorted out.
    """
    resets = np.flatnonzero(np.diff(t) < -_CLOCK_RESET_S) + 1
    is_shuffled = len(resets) > len(t) / 10
    for rows in np.split(np.arange(len(t)), [] if is_shuffled else resets):
        yield rows[np.argsort(t[rows], kind="stable")]


def to_grid(track: GazeRecording, top_rate: float) -> tuple[Grid, Array]:
    """Put a track on a grid at its own rate, or averaged down to about `top_rate` if it is faster.

    Samples are moved to the nearest step and not interpolated: an eye camera runs more evenly
    than its timestamps say, and interpolation would smear saccades at low rates.

    Returns:
        The grid, and the step that each sample fell in. The track must not be all lost.
    """
    interval = track.interval()
    interval = 1 / top_rate if np.isnan(interval) else max(interval, _SHORTEST_INTERVAL_S)
    waits = np.diff(track.t, prepend=track.t[0])
    is_gap = waits > max(_LONGEST_WAIT_S, 2.5 * interval)
    waits[is_gap] = np.minimum(waits[is_gap], _LONGEST_GAP_S + interval)
    steps = np.floor(waits / interval + 0.6)
    if steps[~is_gap].any():
        interval = float(waits[~is_gap].sum() / steps[~is_gap].sum())
    ticks = steps.astype(np.int64).cumsum()
    pooled = max(1, round(1 / top_rate / interval))
    cells = ticks // pooled
    size = cells[-1] + 1

    seen = np.isfinite(track.gaze_deg)
    filled, gaze = cells[seen], track.gaze_deg[seen]
    counts = np.bincount(filled, minlength=size)
    sums = np.bincount(filled, gaze.real, size) + 1j * np.bincount(filled, gaze.imag, size)
    known = np.flatnonzero(counts)
    labels = np.full(size, UNKNOWN, np.int8)
    labels[filled] = track.labels[seen]
    gaze = np.interp(np.arange(size), known, sums[known] / counts[known])
    # A step that the tracker merely skipped is no loss, which would hint at a blink.
    is_failing = ~seen | np.append(is_gap[1:], False)
    latest = np.cumsum(np.bincount(cells, minlength=size)) - 1
    return Grid(interval * pooled, gaze, (counts == 0) & is_failing[latest], labels), cells


def runs(values: Array) -> tuple[Array, Array]:
    """Return where each run of equal values starts, and where the next does."""
    edges = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.append(0, edges), np.append(edges, len(values))
