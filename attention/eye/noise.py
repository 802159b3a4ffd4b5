"""Measures each mode's process noise from gaze whose modes are known."""

from collections.abc import Sequence

import numpy as np

from saccadia.attention.eye.recordings import Grid, runs
from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array

_LAG_S = 0.07
_FEWEST = 5


def process_noise(grids: Sequence[Grid]) -> dict[str, float]:
    """Return those noise fields of `Dynamics` that the labelled `grids` have enough data for."""
    noise = {}
    # A random walk's step over a lag has variance q·lag. Where velocity walks, the second
    # difference of position has q·lag³·2/3.
    if (rate := _diffusion(grids, Mode.FIXATION, order=1, power=1)) is not None:
        noise["fixation_drift_deg"] = max(np.sqrt(rate), 0.05)
    if (rate := _diffusion(grids, Mode.PURSUIT, order=2, power=3)) is not None:
        noise["pursuit_drift_deg_s"] = max(np.sqrt(1.5 * rate), 1.0)
    amplitudes, durations = np.concatenate([_saccades(grid) for grid in grids], axis=1)
    if len(durations) >= _FEWEST:
        # From the whole jump, because a slow tracker cannot see inside one: a sine of
        # acceleration that covers A in T has an RMS of πA/T² on each of the two axes.
        amplitude, duration = np.sqrt(np.mean(amplitudes**2)), durations.mean()
        noise["saccade_time_s"] = duration
        noise["saccade_acceleration_deg_s2"] = np.clip(np.pi * amplitude / duration**2, 100, 1e5)
    return {name: float(f"{value:.4g}") for name, value in noise.items()}


def _diffusion(grids: Sequence[Grid], mode: Mode, order: int, power: int) -> float | None:
    """Return how fast the variance of a difference of position grows with lag to that `power`.

    Comparing two lags cancels the tracker's own noise, which is the same at both.
    """
    variances, lags = [], []
    for multiple in (1, 2):
        squares, seconds = [], []
        for grid in grids:
            lag = multiple * max(1, round(_LAG_S / grid.dt))
            difference = grid.gaze_deg
            for _ in range(order):
                difference = difference[lag:] - difference[:-lag]
            outside = np.append(0, np.cumsum((grid.labels != mode) | grid.lost))
            span = order * lag + 1
            squares.append(np.abs(difference[outside[span:] == outside[:-span]]) ** 2 / 2)
            seconds.append(lag * grid.dt)
        if len(pooled := np.concatenate(squares)) < _FEWEST:
            return None
        # The median of an exponential variable is ln 2 of its mean, and ignores missed saccades.
        variances.append(np.median(pooled) / np.log(2))
        lags.append(np.mean(seconds))
    return max(0.0, float((variances[1] - variances[0]) / (lags[1] ** power - lags[0] ** power)))


def _saccades(grid: Grid) -> Array:
    """Return the amplitudes in degrees, and under them the durations in seconds."""
    starts, ends = runs(grid.labels)
    whole = (grid.labels[starts] == Mode.SACCADE) & (starts > 0) & (ends < len(grid.labels))
    starts, ends = starts[whole], ends[whole]
    amplitudes = np.abs(grid.gaze_deg[ends] - grid.gaze_deg[starts - 1])
    return np.array([amplitudes, (ends - starts) * grid.dt])
