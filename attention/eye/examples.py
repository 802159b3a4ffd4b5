"""Turns recordings into a bounded set of examples, as other trackers would have recorded them."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d

from saccadia.attention.eye.features import features
from saccadia.attention.eye.recordings import UNKNOWN, GazeRecording, Grid, to_grid
from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array

RATES_HZ = (30.0, 60.0, 120.0, 250.0)
"""A model has an HMM near each of these rates. The last resolves every saccade."""

_PIECE_S = 30.0
_MOST_PIECES = 500
_MOST_EXAMPLES = 900_000
# Each piece is seen as it is, at lower rates, and at any rate through a worse tracker.
_VIEWS = (
    *[(250.0, False)] * 4,
    *[(rate, False) for rate in (120.0, 80.0, 60.0, 40.0, 30.0, 25.0)],
    *[(rate, True) for rate in (250.0, 250.0, 120.0, 60.0, 30.0)],
)


def pieces(tracks: Sequence[GazeRecording], rng: np.random.Generator) -> list[GazeRecording]:
    """Cut tracks into short pieces and draw a bounded number, the labelled ones first."""
    found: list[GazeRecording] = []
    for track in tracks:
        starts = np.flatnonzero(np.diff((track.t - track.t[0]) // _PIECE_S, prepend=-1))
        found += map(track.part, map(slice, starts, [*starts[1:], None]))
    found = [found[index] for index in rng.permutation(len(found))]
    usable = [piece for piece in found if len(np.unique(piece.t[np.isfinite(piece.gaze_deg)])) > 9]
    return sorted(usable, key=lambda piece: bool((piece.labels == UNKNOWN).all()))[:_MOST_PIECES]


def at_rate(piece: GazeRecording, rate: float, rng: np.random.Generator) -> Grid:
    """Return what a tracker at about `rate`, or the piece's own if lower, would have recorded."""
    if rate < RATES_HZ[-1]:
        stride = max(1, round(1 / rate / piece.interval()))
        # Counting from a sample that is there keeps at least one.
        phase = rng.choice(np.flatnonzero(np.isfinite(piece.gaze_deg))) % stride
        piece = piece.part(slice(phase, None, stride))
    return to_grid(piece, RATES_HZ[-1])[0]


def grids_near(
    pieces: Sequence[GazeRecording], rate: float, rng: np.random.Generator
) -> list[Grid]:
    """Return the pieces that can be had nearer to `rate` than to any other of `RATES_HZ`."""
    grids = [at_rate(piece, rate, rng) for piece in pieces]
    return [g for g in grids if min(RATES_HZ, key=lambda hz: abs(np.log(hz * g.dt))) == rate]


def training_set(pieces: Sequence[GazeRecording], rng: np.random.Generator) -> tuple[Array, Array]:
    """Return rows of features and their labels. Every piece has an equal say, if long enough."""
    labelled = [piece for piece in pieces if (piece.labels != UNKNOWN).any()]
    quota = _MOST_EXAMPLES // (len(labelled) * len(_VIEWS))
    rows, labels = [], []
    for piece in labelled:
        for rate, is_degraded in _VIEWS:
            grid = at_rate(_degraded(piece, rng) if is_degraded else piece, rate, rng)
            drawn = rng.permutation(np.flatnonzero(grid.labels != UNKNOWN))[:quota]
            rows.append(features(grid)[drawn])
            labels.append(grid.labels[drawn])
    return np.concatenate(rows), np.concatenate(labels)


def _degraded(piece: GazeRecording, rng: np.random.Generator) -> GazeRecording:
    """Return a piece with faster pursuit, another scale, more noise and dropped samples."""
    size = len(piece.t)
    steps = np.nan_to_num(np.diff(piece.gaze_deg, prepend=np.nan))
    pursued = np.where(piece.labels == Mode.PURSUIT, steps, 0)
    smooth = uniform_filter1d(pursued, max(1, round(0.2 / piece.interval())))
    faster = np.where(piece.labels == Mode.PURSUIT, smooth, 0).cumsum() * 6 * rng.random() ** 2
    noise = np.exp(rng.uniform(np.log(0.01), np.log(0.4))) * (rng.normal(size=(size, 2)) @ [1, 1j])
    gaze = (piece.gaze_deg + faster) * np.exp(rng.uniform(-0.3, 0.4)) + noise
    dropped = rng.random(size) < 0.15 * rng.random() ** 3
    dropped[np.isfinite(gaze).argmax()] = False
    return GazeRecording(piece.t, np.where(dropped, np.nan, gaze), piece.labels)
