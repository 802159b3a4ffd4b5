"""Describes the gaze around each sample, from a few milliseconds to seconds either side.

A saccade shows in the nearest samples. Pursuit is slower than the tracker's noise, and shows only
as drift that keeps its direction once saccades are cut out. No feature depends on where the gaze
is or which way it goes. Stored networks are trained on exactly these, in this order: a change here
needs a new model format.
"""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from saccadia.attention.eye.recordings import Grid, runs
from saccadia.hal.support.arrays import Array

FEATURE_COUNT = 104
CONTEXT_S = 5.0
"""How far either side of a sample its features look, unless a pause lasts longer."""


def features(grid: Grid) -> Array:
    """Return a float32 row of features for each step of `grid`."""
    window = _Window(grid.gaze_deg, grid.lost, grid.dt)
    columns = [*window.quality(), *window.jumps(), *window.drifts(), *window.pauses()]
    return np.array(columns, np.float32).T


class _Window:
    """A stretch of gaze, as complex degrees, and its features."""

    def __init__(self, gaze: Array, lost: Array, dt: float) -> None:
        self.dt = dt
        self.lost = lost
        self.gaze = (gaze - gaze[0]).astype(np.complex64)
        self.step = self.gaze - _shift(self.gaze, -1)
        self.speed = np.abs(self.moved(0.008)) / (2 * self.lag(0.008) * dt)
        self.noise = self.mean(_log(np.abs(self.step), 0.01), 2.0)
        # A rough cut is enough, since the network makes the real decision.
        usual = np.exp(self.mean(np.log(self.speed + 1), 1.0))
        fast = (self.speed > 14 + 2.5 * usual) | lost
        self.fast = maximum_filter1d(fast, 2 * round(0.012 / dt) + 1)
        drift = np.where(self.fast | _shift(self.fast, -1), 0, self.step)
        self.path = drift.cumsum()
        self.clock = np.cumsum(~self.fast, dtype=np.float32) * dt

    def lag(self, seconds: float) -> int:
        return max(1, round(seconds / self.dt))

    def mean(self, values: Array, seconds: float) -> Array:
        width = 2 * round(seconds / self.dt / 2) + 1
        mean: Array = uniform_filter1d(values, width, mode="reflect")
        return mean

    def moved(self, seconds: float) -> Array:
        moved: Array = _shift(self.gaze, self.lag(seconds)) - _shift(self.gaze, -self.lag(seconds))
        return moved

    def quality(self) -> Iterator[Array]:
        """The rate, the noise, and how near a loss is."""
        yield np.full(len(self.lost), np.log(self.dt))
        yield self.noise
        roughness = _log(np.abs(_shift(self.step, 1) - self.step), 0.01)
        yield from (self.mean(roughness, seconds) for seconds in (0.03, 0.25, 2.0))
        for seconds in (0.03, 0.12, 0.4):
            share = self.mean(self.lost.astype(np.float32), seconds)
            yield from (_shift(share, side * self.lag(seconds / 2)) for side in (-1, 1))

    def jumps(self) -> Iterator[Array]:
        """The shape of the fast movement nearby, if any."""
        speed = _log(np.abs(self.step) / self.dt, 2)
        yield from (_shift(speed, offset) for offset in range(-2, 4))
        # Speed along the whole jump turns negative in the overshoot after it.
        heading = _unit(self.moved(0.032)).conj() / np.float32(10 * self.dt)
        yield from (np.arcsinh((_shift(self.step, k) * heading).real) for k in range(-3, 5))
        speed = _log(self.speed, 2)
        for seconds in (0.012, 0.024, 0.04, 0.064):
            yield from (_shift(speed, side * self.lag(seconds)) for side in (-1, 1))
        for seconds in (0.016, 0.032, 0.064, 0.128):
            lag = self.lag(seconds)
            before, after = self.gaze - _shift(self.gaze, -lag), _shift(self.gaze, lag) - self.gaze
            yield from (_log(np.abs(move), 0.05) for move in (before, after, before + after))
        for seconds in (0.03, 0.1):
            lag = self.lag(seconds)
            peak = maximum_filter1d(speed, 2 * lag + 1)
            yield from (_shift(peak, side * lag) for side in (-1, 1))
        height = np.abs(self.gaze - self.mean(self.gaze, 0.4))
        yield _log(height, 0.1)

    def drifts(self) -> Iterator[Array]:
        """Velocity without the saccades, before and after, over ever longer windows."""
        nearer = None
        for seconds in (0.06, 0.12, 0.25, 0.5, 1.0):
            lag = self.lag(seconds)
            path, clock = self.mean(self.path, seconds / 2), self.mean(self.clock, seconds / 2)
            velocity = (_shift(path, lag) - path) / (_shift(clock, lag) - clock + seconds / 10)
            before, after = _shift(velocity, -lag), velocity
            around = before + after
            yield from (_log(np.abs(drift), 0.3) for drift in (before, after, around))
            yield _cosine(before, after)
            if nearer is not None:
                yield _cosine(nearer, around)
                # Catch-up saccades go the way that the pursuit does.
                whole = self.moved(seconds)
                yield _cosine(whole, around)
                yield _log(np.abs(whole), 0.2)
            if seconds in (0.12, 0.5):
                # Whether the scene gives this observer anything to pursue at all.
                yield from (self.mean(_log(np.abs(around), 0.3), span) for span in (1.5, 8.0))
            nearer = around
        yield self.mean(self.fast.astype(np.float32), 6.0)

    def pauses(self) -> Iterator[Array]:
        """The whole pause between saccades that a sample is in, and the pauses either side."""
        starts, ends = runs(self.fast)
        lengths = ends - starts
        run = np.repeat(np.arange(len(starts)), lengths)
        since = np.arange(len(run)) - starts[run]
        yield self.fast
        yield _log(since * self.dt, 0.02)
        yield _log((lengths[run] - 1 - since) * self.dt, 0.02)

        time = (since - (lengths[run] - 1) / 2) * self.dt
        offset = self.gaze - (np.add.reduceat(self.gaze, starts) / lengths)[run]
        inertia = np.add.reduceat(time**2, starts) + 1e-9
        velocity = np.add.reduceat(time * offset, starts) / inertia
        scatter = np.add.reduceat(np.abs(offset - velocity[run] * time) ** 2, starts) / lengths
        duration = lengths * self.dt
        jump = self.gaze[ends - 1] - self.gaze[np.maximum(starts - 1, 0)]
        speed, travel = _log(np.abs(velocity), 0.3), _log(np.abs(velocity) * duration, 0.1)
        columns = [speed, travel, np.log(duration), _log(np.sqrt(scatter), 0.01)]
        for side in (-1, 1):
            saccade = _shift(jump, side)
            columns += [_log(np.abs(saccade), 0.2), _cosine(saccade, velocity)]
            columns += [_shift(column, 2 * side) for column in (speed, travel)]
            columns.append(_cosine(_shift(velocity, 2 * side), velocity))
        yield from (column.astype(np.float32)[run] for column in columns)


def _shift(values: Array, offset: int) -> Array:
    """Return the value `offset` places later, holding the first and last."""
    count = min(abs(offset), len(values))
    if offset >= 0:
        return np.concatenate([values[count:], values[-1:].repeat(count)])
    return np.concatenate([values[:1].repeat(count), values[: len(values) - count]])


def _log(values: Array, floor: float) -> Array:
    scaled: Array = np.log(values + floor)
    return scaled


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / (np.abs(vectors) + 1e-4)
    return unit


def _cosine(a: Array, b: Array) -> Array:
    cosine: Array = (a * b.conj()).real / (np.abs(a) * np.abs(b) + 1e-4)
    return cosine
