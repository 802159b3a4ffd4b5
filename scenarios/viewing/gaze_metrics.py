"""How well a map or a scan-path agrees with human gaze.

Places are shares of the frame's width and height, from its top left corner, so that maps of any
size compare. A score that cannot be told is NaN.
"""

import math
from typing import NamedTuple

import numpy as np

from saccadia.attention.modes import Mode
from saccadia.hal.support.arrays import Array

HIT_RADIUS = 0.1
"""In frame widths."""


class MapScores(NamedTuple):
    """One map's agreement with gaze."""

    nss: float
    """The z-scored map at the gaze; 0 is chance."""
    auc: float
    """The chance that a gazed cell outranks a random one."""
    shuffled_auc: float
    """The chance that it outranks a cell gazed at in other clips, which cancels the centre bias."""


class ScanpathStatistics(NamedTuple):
    """How a scan-path moves."""

    saccades_per_s: float
    median_fixation_s: float
    pursuit_share: float


def gaze_shares(places: Array, shape: tuple[int, ...]) -> Array:
    """Return each cell's share of n × 2 `places`, flattened; all 0 if there are none."""
    rows, columns = shape
    x, y = (places * (columns, rows)).astype(np.intp).clip(0, (columns - 1, rows - 1)).T
    return np.bincount(y * columns + x, minlength=rows * columns) / max(1, len(places))


def score_map(saliency: Array, gaze: Array, elsewhere: Array) -> MapScores:
    """Score a map against the `gaze_shares` of its frame, and those of other clips."""
    values = saliency.ravel().astype(float)
    # Ties count half, so a flat map scores exactly chance.
    levels, level_of = np.unique(values, return_inverse=True)
    gazed = np.bincount(level_of, gaze)

    def auc(negatives: Array | None) -> float:
        at = np.bincount(level_of, negatives)
        return float(gazed @ (at.cumsum() - at / 2) / at.sum()) if at.any() else math.nan

    nss = (gaze @ values - values.mean()) / values.std() if len(levels) > 1 else 0.0
    return MapScores(float(nss), auc(None), auc(elsewhere))


def peak_place(saliency: Array) -> Array:
    """Return the place of a map's highest cell."""
    row, column = np.unravel_index(saliency.argmax(), saliency.shape)
    return (np.array([column, row]) + 0.5) / saliency.shape[::-1]


def distances(place: Array, gaze: Array, aspect: float) -> Array:
    """Return the frame widths between places, in a frame `aspect` times as wide as tall."""
    lengths: Array = np.linalg.norm((gaze - place) / (1, aspect), axis=-1)
    return lengths


def score_places(places: Array, gaze: Array, aspect: float) -> tuple[float, float]:
    """Return the hits and squared error to expect from one of n × 2 `places`, drawn at random."""
    lengths = distances(places[:, None], gaze, aspect)
    error = float((lengths**2).mean())
    return math.nan if math.isnan(error) else float((lengths <= HIT_RADIUS).mean()), error


def hits_between(gaze: Array, aspect: float) -> float:
    """Return how often one of n × 2 observers' places is a hit for another's."""
    if len(gaze) < 2:
        return math.nan
    pairs = (distances(gaze[:, None], gaze, aspect) <= HIT_RADIUS).sum() - len(gaze)
    return float(pairs / (len(gaze) * (len(gaze) - 1)))


def rhythm(times: Array, modes: Array) -> ScanpathStatistics:
    """Describe a scan-path from the time and `Mode` of each of its frames."""
    if len(times) < 2:
        return ScanpathStatistics(math.nan, math.nan, math.nan)
    edges = np.append(times, 2 * times[-1] - times[-2])
    starts = np.flatnonzero(np.diff(modes, prepend=-1))
    lengths, kinds = np.diff(edges[np.append(starts, len(times))]), modes[starts]
    fixations = lengths[kinds == Mode.FIXATION]
    return ScanpathStatistics(
        float((kinds == Mode.SACCADE).sum() / lengths.sum()),
        float(np.median(fixations)) if len(fixations) else math.nan,
        float(lengths[kinds == Mode.PURSUIT].sum() / lengths.sum()),
    )
