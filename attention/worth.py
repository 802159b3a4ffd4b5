"""How much each thing in view is worth a look."""

import math

import numpy as np

from saccadia.attention.history import Past
from saccadia.attention.things import Things, velocity_gap
from saccadia.hal.support.arrays import Array

_MATURING_S = 0.1
_JOURNEY = math.radians(3.5)
_SMALL_MASS = 4


def strength(things: Things, past: Past) -> Array:
    """The map's saliency on each thing, less for one that is tiny or only just seen."""
    size = things.mass / (things.mass + 2 * _SMALL_MASS)
    strength: Array = 0.55 * (0.3 + things.saliency) * size * maturity(past) ** 2
    return strength


def journey(things: Things, past: Past) -> Array:
    """From 0 to 1: how surely each thing has been going somewhere, not to and fro."""
    distance = abs(past.travel)
    along = (past.shift * past.travel.conjugate()).real / (distance + 1e-9)
    # Something small that has kept straight on, such as a far walker, need not go as far.
    short = np.minimum(_JOURNEY / 4 + things.half_sizes.min(axis=1), _JOURNEY)
    needed = np.where((past.evidence > 1) & (distance > 0.8 * past.path), short, _JOURNEY)
    journey: Array = (3 * np.minimum(distance, 1.3 * along) / needed - 2).clip(0, 1)
    return journey


def novelty(things: Things, travelling: Array, familiarity: Array, restlessness: float) -> Array:
    """From 0 to 1: what habituation leaves. A traveller is new wherever it goes.

    Where most of what moves is familiar or fleeting, as in wind and rain, a newcomer counts as
    familiar too until it travels.
    """
    staying = things.mass * things.reliability * (1 - travelling)
    scene = familiarity**3 @ staying / (staying.sum() + 2 * _SMALL_MASS)
    familiarity = np.maximum(familiarity, min(1.0, max(2 * scene, restlessness)))
    novelty: Array = (1 - familiarity * (1 - travelling)) ** 2
    return novelty


def pop_out(things: Things, past: Past, voters: Array) -> Array:
    """From 1 up: how much rarer each thing's velocity is than is usual among `voters`.

    This is eq. 2 over things instead of cells, with a kernel in place of bins: it is not swayed by
    their sizes, nor by a crowd whose speed or heading lies on the edge of a bin.
    """
    votes = voters * maturity(past) * np.minimum(things.mass / (3 * _SMALL_MASS), 1)
    alike = np.exp(-2 * velocity_gap(past.velocity[:, None], past.velocity) ** 2)
    information = np.log((votes.sum() + 0.5) / (alike @ votes + 0.5))
    excess = information - information @ votes / (votes.sum() + 1e-9)
    settled = np.minimum(past.evidence / 0.3, 1)
    pop_out: Array = 1 + 2.5 * np.maximum(excess - 0.7, 0) * settled
    return pop_out


def maturity(past: Past) -> Array:
    """From 0 to 1: how surely each thing is real, having been seen for a while."""
    return -np.expm1(-past.evidence / _MATURING_S)
