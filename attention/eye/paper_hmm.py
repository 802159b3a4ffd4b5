"""The HMM of Mancas, Pirri and Pizzoli (2011), section 4: speed and acceleration, no labels.

It is the baseline for the fitted model. Departures: both features are logarithms, since they span
four decades, and the states start at typical values, since the paper does not say how it names one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saccadia.attention.eye.examples import at_rate, pieces
from saccadia.attention.eye.hmm import Hmm
from saccadia.attention.eye.recordings import GazeRecording
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError

_MOST_SAMPLES = 60_000
_ROUNDS = 30
_RATE_HZ = 30.0


class PaperFit(NamedTuple):
    """The paper's HMM and the samples that it was fitted on."""

    hmm: Hmm
    features: Array
    """(n, 2): log10 of speed in degrees a second, and of acceleration in degrees a second²."""
    modes: Array
    """The `Mode` that the HMM gives each sample."""
    labels: Array
    """The recording's own label of each sample, which the fit never saw."""


def fit_paper_hmm(tracks: Sequence[GazeRecording], seed: int = 0) -> PaperFit:
    """Fit three states of three Gaussians each, on gaze slowed to the paper's 30 Hz."""
    rng = np.random.default_rng(seed)
    grids = [at_rate(piece, _RATE_HZ, rng) for piece in pieces(tracks, rng)]
    grids = [grid for grid in grids if len(grid.lost) > 2]
    if not grids:
        raise InputError("there is too little gaze to fit")
    rows = []
    for grid in grids:
        velocity = np.gradient(grid.gaze_deg, grid.dt)
        acceleration = np.diff(grid.gaze_deg, 2, prepend=grid.gaze_deg[0], append=grid.gaze_deg[-1])
        motion = [np.abs(velocity) + 0.1, np.abs(acceleration) / grid.dt**2 + 1]
        rows.append(np.log10(motion).T[~grid.lost])
    features = np.concatenate(rows)[:_MOST_SAMPLES]
    labels = np.concatenate([grid.labels[~grid.lost] for grid in grids])[:_MOST_SAMPLES]

    dt = float(np.median([grid.dt for grid in grids]))
    # Most gaze is fixation and the fastest tenth is saccades; pursuit lies between.
    means = np.quantile(features, [[0.1, 0.3, 0.5], [0.9, 0.95, 0.99], [0.6, 0.7, 0.8]], axis=0)
    hmm = Hmm.guess(1 / dt, means, spread=0.3).fitted(features, dt, None, _ROUNDS)
    return PaperFit(hmm, features, hmm.decode(features, dt), labels)
