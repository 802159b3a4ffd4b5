"""Fits a gaze model to recordings, with labels or without."""

from collections.abc import Callable, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from saccadia.attention.dynamics import Dynamics
from saccadia.attention.eye.examples import RATES_HZ, grids_near, pieces, training_set
from saccadia.attention.eye.features import features
from saccadia.attention.eye.hmm import Hmm
from saccadia.attention.eye.model import GazeModel, load_model
from saccadia.attention.eye.network import EPOCHS, Network, train_network
from saccadia.attention.eye.noise import process_noise
from saccadia.attention.eye.recordings import UNKNOWN, GazeRecording, Grid
from saccadia.attention.modes import Mode
from saccadia.hal.support.errors import InputError

STAGES = EPOCHS + len(RATES_HZ)
"""How often a fit reports progress, at most."""

_LEAST_GAZE_S = 1.0
_LEAST_LABELLED_S = 300.0
_LEAST_OF_EACH_MODE_S = 15.0
_MOST_STEPS = 150_000
_ROUNDS_WITH_LABELS = 10
# Unpinned states drift from what the names mean, towards whatever the Gaussians fit best.
_ROUNDS_WITHOUT = 2
# Evidence for a saccade and for pursuit at which each mode's three Gaussians start.
_FIRST_MEANS = np.array(
    [
        [(-2.2, -1.8), (-2.0, -0.7), (-1.0, -1.2)],
        [(1.8, -1.0), (1.0, 0.3), (0.3, -1.0)],
        [(-2.2, 1.2), (-2.0, 0.0), (-1.0, 0.5)],
    ]
)


def fit_model(
    tracks: Sequence[GazeRecording],
    seed: int = 0,
    base: GazeModel | None = None,
    advance: Callable[[], object] = int,
) -> GazeModel:
    """Fit a model; the same tracks and seed give the same one.

    Args:
        tracks: The recordings. Any share of their samples may be labelled.
        seed: Seeds the choice of examples and the network's first weights.
        base: Lends its network, and its HMMs as a start, when there are too few labels to train
            a network. By default, the shipped model.
        advance: Called after each of up to `STAGES` stages.
    """
    rng = np.random.default_rng(seed)
    drawn = pieces(tracks, rng)
    seconds = np.zeros(len(Mode) + 1)
    for piece in drawn:
        seen = piece.labels[np.isfinite(piece.gaze_deg)]
        seconds += piece.interval() * np.array([*(np.sum(seen == m) for m in Mode), len(seen)])
    *labelled, total = seconds
    if total < _LEAST_GAZE_S:
        raise InputError(
            f"a fit needs {_LEAST_GAZE_S:g} s of gaze that is not lost, not {total:.2f}"
        )

    # The sums of a threaded matrix product depend on the number of cores.
    with threadpool_limits(1):
        if sum(labelled) >= _LEAST_LABELLED_S and min(labelled) >= _LEAST_OF_EACH_MODE_S:
            base, network = None, train_network(*training_set(drawn, rng), rng, advance)
        else:
            base = base or load_model()
            network = base.network
        hmms = []
        for rate in RATES_HZ:
            start = base.hmm_for(1 / rate) if base else _first_guess(rate)
            if grids := grids_near(drawn, rate, rng):
                hmm, decoded = _fit_hmm(start, network, grids)
                hmms.append(hmm)
            elif base and start not in hmms:
                hmms.append(start)
            advance()

    # The slowest HMM runs at about a camera's rate; the fastest sees the movements best.
    kernel = {"transitions": hmms[0].transitions, "step_s": round(1 / hmms[0].rate_hz, 6)}
    fallback = base.dynamics.model_dump() if base else {}
    dynamics = Dynamics.parse(fallback | kernel | process_noise(decoded))
    credit = base.credit if base else ""
    return GazeModel(credit=credit, dynamics=dynamics, hmms=tuple(hmms), network=network)


def _first_guess(rate: float) -> Hmm:
    return Hmm.guess(rate, _FIRST_MEANS, spread=0.5, sharpness=2.0, share_power=0.7)


def _fit_hmm(start: Hmm, network: Network, grids: Sequence[Grid]) -> tuple[Hmm, list[Grid]]:
    """Return the fitted HMM, and the grids that it used, labelled by it where they were not."""
    ends = np.cumsum([len(grid.lost) for grid in grids])
    grids = grids[: int(np.searchsorted(ends, _MOST_STEPS)) + 1]
    seen = ~np.concatenate([grid.lost for grid in grids])
    observed = np.concatenate([network.observe(features(grid)) for grid in grids])[seen]
    labels = np.concatenate([grid.labels for grid in grids])
    dt = float(np.median([grid.dt for grid in grids]))
    is_labelled = np.mean(labels[seen] != UNKNOWN) > 0.5
    rounds = _ROUNDS_WITH_LABELS if is_labelled else _ROUNDS_WITHOUT
    hmm = start.fitted(observed, dt, labels[seen], rounds)
    labels[seen] = hmm.decode(observed, dt, labels[seen])
    parts = np.split(labels, ends[: len(grids) - 1])
    return hmm, [grid._replace(labels=part) for grid, part in zip(grids, parts, strict=True)]
