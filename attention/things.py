"""Grouping of moving cells into things, each with a place, a size and a velocity."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.attention.motion import Motion
from saccadia.hal.support.arrays import Array

_BRIDGE = np.ones((2, 1), np.uint8)
"""Cells this near join up. It is tall because a plain coat shows motion only at its edges."""
_HEADINGS = 12
_SPEEDS = np.radians(1.5 * 1.5 ** np.arange(10))
_SPEED_EDGES = np.sqrt(_SPEEDS[1:] * _SPEEDS[:-1])
_VELOCITIES = np.outer(_SPEEDS, np.exp(2j * np.pi * np.arange(_HEADINGS) / _HEADINGS)).ravel()
_SLOW = math.radians(2.0)
_APART = 1.25
"""A `velocity_gap` that a swinging leg stays within."""


def velocity_gap(a: Array, b: Array | complex, slack: Array | float = 0.0) -> Array:
    """Return how unlike two complex velocities are: 1 is about the least that the eye notices."""
    gap: Array = np.abs(a - b) / (_SLOW + slack + 0.2 * (np.abs(a) + np.abs(b)))
    return gap


_AGREEMENT = np.exp(-3 * velocity_gap(_VELOCITIES[:, None], _VELOCITIES) ** 2)


class Cells(NamedTuple):
    """The n cells of one frame that may belong to something."""

    flat: Array
    """Flat indices into the grid."""
    directions: Array
    rates: Array
    reliability: Array
    saliency: Array


class Things(NamedTuple):
    """The k things of one frame. Angles are radians, and pairs are pan and tilt."""

    directions: Array
    half_sizes: Array
    velocities: Array
    scatter: Array
    """How much the rates of its cells differ."""
    mass: Array
    """How many cells it has."""
    reliability: Array
    saliency: Array


def worthwhile_cells(motion: Motion, saliency: Array, marked: Array | None) -> Cells:
    """Return the `marked` cells, or else the moving ones."""
    index = motion.cells
    if marked is None:
        values = saliency.ravel()[index]
        return Cells(index, motion.directions, motion.rates, motion.reliability, values)
    # A marked cell with no motion of its own, such as a plain coat's, has that of those around it.
    known = np.zeros((saliency.size, 3), np.float32)
    known[index] = np.column_stack((motion.rates, np.ones(len(index))))
    known[index] *= motion.reliability[:, None]
    index = np.flatnonzero(marked)
    around = cv2.blur(known.reshape(*saliency.shape, 3), (7, 7)).reshape(-1, 3)[index]
    rates = around[:, :2] / (around[:, 2:] + 0.01)
    directions = motion.grid.directions(np.argwhere(marked)[:, ::-1], motion.pose)
    return Cells(index, directions, rates, np.ones(len(index)), saliency.ravel()[index])


def blobs(cells: Cells, shape: tuple[int, int]) -> Array:
    """Number each cell by the group of neighbours that it is in."""
    mask = np.zeros(shape, np.uint8)
    mask.ravel()[cells.flat] = 1
    _, labels = cv2.connectedComponents(cv2.dilate(mask, _BRIDGE), connectivity=8)
    return labels.ravel()[cells.flat]


def split(cells: Cells, blob: Array, most: int) -> Array:
    """Return the k × n membership of the `most` weightiest things.

    A blob is one thing, unless a good part of it moves unlike the rest, as when two people pass.
    """
    count = blob.max(initial=0) + 1
    rates = cells.rates @ (1, 1j)
    heading = (np.angle(rates) * (_HEADINGS / math.tau)).round().astype(np.intp) % _HEADINGS
    velocity_bin = _SPEED_EDGES.searchsorted(abs(rates)) * _HEADINGS + heading
    votes = np.bincount(
        blob * len(_VELOCITIES) + velocity_bin, cells.reliability, count * len(_VELOCITIES)
    )
    main = _VELOCITIES[(votes.reshape(count, -1) @ _AGREEMENT).argmax(axis=1)]
    group = 2 * blob + (velocity_gap(rates, main[blob]) * cells.reliability**0.25 > _APART)
    weight = np.bincount(group, cells.reliability, 2 * count)
    is_stray = (weight[1::2] < 0.08 * weight[::2]) | (weight[1::2] < 4)
    group -= group & is_stray[blob]
    weight[1::2] *= ~is_stray
    best = np.argsort(-weight, kind="stable")[:most]
    members: Array = np.equal(best[weight[best] > 1, None], group).astype(float)
    return members


def describe(members: Array, cells: Cells, cell_angle: float, dt: float) -> Things:
    """Summarise each row of a k × n membership, whose weights run from 0 to 1."""
    mass = members.sum(axis=1)
    features = np.column_stack(
        (cells.directions, cells.directions**2, cells.reliability, cells.saliency)
    )
    means = members @ features / mass[:, None]
    centres = means[:, :2]
    half_sizes = np.sqrt(3 * np.maximum(means[:, 2:4] - centres**2, 0) + cell_angle**2 / 4)

    # Limbs and wrong matches are outliers, so the mean is taken again with less weight on them.
    rates = cells.rates @ (1, 1j)
    weights = members * (cells.reliability**2 + 1e-3)
    velocity = weights @ rates / weights.sum(axis=1)
    for _ in range(2):
        apart = abs(rates - velocity[:, None])
        scatter = (weights * apart).sum(axis=1) / weights.sum(axis=1)
        robust = weights / (1 + (apart / (0.6 * scatter[:, None] + 1e-4)) ** 2)
        velocity = robust @ rates / robust.sum(axis=1)
    velocities = np.column_stack((velocity.real, velocity.imag))
    # Cells change both where a thing was and where it is, so their centre is half a step behind.
    directions = centres + velocities * (dt / 2)
    return Things(directions, half_sizes, velocities, scatter, mass, *means[:, 4:].T)
