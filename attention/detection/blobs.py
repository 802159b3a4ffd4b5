"""Detections from a map: its cells are grouped by place and velocity."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.attention.detection.detections import Detection, Source
from saccadia.attention.saliency.motion import Motion
from saccadia.hal.support.arrays import Array

_MOST_BLOBS = 32
_BRIDGE = np.ones((2, 1), np.uint8)
"""Cells this near join up. It is tall because a plain coat shows motion only at its edges."""
_HEADINGS = 12
_SPEEDS = np.radians(1.5 * 1.5 ** np.arange(10))
_SPEED_EDGES = np.sqrt(_SPEEDS[1:] * _SPEEDS[:-1])
_VELOCITIES = np.outer(_SPEEDS, np.exp(2j * np.pi * np.arange(_HEADINGS) / _HEADINGS)).ravel()
_SLOW = math.radians(2.0)
_FAINT_GREY_LEVELS = 3.0
"""A cell that changes by this much counts for half, and by half as much, for nothing. If its flow
explains none of the change, it must be double."""
_CLUTTER_CELLS = 4.0
"""A blob of this many moving cells is as likely to be clutter as a thing."""
_MANY_SPECKS = 7.75
_SACCADE_CLUTTER = 4.0
"""How many times larger clutter is in a saccade."""
_COHERENCE = 0.55
"""The share of a blob's change that its flow must explain to be believed."""
_FASTEST_SIZES_S = 10.0
"""What goes this many of its own sizes a second is as likely to be a speck near the lens."""
_FLOW_NOISE, _FAILED_FLOW_NOISE, _LEAST_RATE_NOISE = 0.25, 4.0, math.radians(1.5)
"""The error of flow as a share of its speed, that of flow which explains nothing, and the least."""
_ANY_MOTION = 0.3
"""Added to the map, whose bins favour whatever is small."""
_APART = 1.25
"""A `_velocity_gap` that a swinging leg stays within."""


def _velocity_gap(a: Array, b: Array, slack: Array | float = 0.0) -> Array:
    """Return how unlike two complex velocities are: 1 is about the least that the eye notices."""
    gap: Array = np.abs(a - b) / (_SLOW + slack + 0.2 * (np.abs(a) + np.abs(b)))
    return gap


_AGREEMENT = np.exp(-3 * _velocity_gap(_VELOCITIES[:, None], _VELOCITIES) ** 2)


class _Cells(NamedTuple):
    """The n cells of one frame that may belong to something."""

    flat: Array
    """Flat indices into the grid."""
    directions: Array
    rates: Array
    """Complex: pan + i·tilt."""
    reliability: Array
    weights: Array
    """From 0 to 1: how much each one counts."""


class _Blobs(NamedTuple):
    centres: Array
    half_sizes: Array
    velocities: Array
    """Complex."""
    mass: Array
    """How many cells each has, by their weights."""
    scatter: Array
    """How much the rates of its cells differ."""


def detect_blobs(
    motion: Motion, saliency: Array, marked: Array | None, time: float
) -> list[Detection]:
    """Group the `marked` cells, or else the moving ones, and value each by `saliency`."""
    cells, cell = _cells(motion, marked), 1 / motion.grid.focal_px
    members = _split(cells, saliency.shape)
    if not len(members):
        return []
    blobs = _describe(members, cells, cell)
    if (together := _belong_together(blobs)).sum() > len(members):
        members = _components(together) @ members
        blobs = _describe(members, cells, cell)
    velocities = np.column_stack((blobs.velocities.real, blobs.velocities.imag))
    # A difference of two pictures covers both where a thing was and where it is.
    smear = velocities * (motion.dt / 2)
    half_sizes = np.maximum(blobs.half_sizes - np.abs(smear), cell / 2)
    # Among many specks, as in rain, one more proves less.
    specks = np.count_nonzero(blobs.mass < 2 * _CLUTTER_CELLS)
    clutter_cells = _CLUTTER_CELLS * math.hypot(1, specks / _MANY_SPECKS)
    sure_cells = clutter_cells * (_SACCADE_CLUTTER if motion.is_saccade else 1)
    scores = blobs.mass**2 / (blobs.mass**2 + sure_cells**2)
    values = _ANY_MOTION + members @ saliency.ravel()[cells.flat] / members.sum(axis=1)
    values *= 2 * blobs.mass / (blobs.mass + 4 * clutter_cells)
    coherence = members @ (cells.weights * cells.reliability) / blobs.mass
    explained, speeds = np.minimum(1, coherence / _COHERENCE), np.abs(blobs.velocities)
    sizes_s = speeds / (2 * np.sqrt(half_sizes.prod(axis=1)))
    solidity = explained**3 / (1 + (sizes_s / _FASTEST_SIZES_S) ** 4)
    rate_noise = (_FLOW_NOISE + _FAILED_FLOW_NOISE * (1 - explained)) * speeds + _LEAST_RATE_NOISE
    rate_noise /= scores
    turn_rate = complex(*motion.turn_rate)
    is_fixed = (np.abs(blobs.velocities - turn_rate) < abs(turn_rate) / 2).tolist()
    numbers = np.array((scores, values, _rarity(blobs), solidity, rate_noise)).tolist()
    rows = zip(blobs.centres + smear, half_sizes, velocities, *numbers, is_fixed, strict=True)
    return [Detection(Source.MOTION if marked is None else Source.CUE, time, *row) for row in rows]


def solid_directions(motion: Motion) -> Array:
    """Return the directions of the cells that clearly moved, whether or not as one thing."""
    is_solid = (motion.reliability > _COHERENCE) & (motion.change > 2 * _FAINT_GREY_LEVELS)
    directions: Array = motion.directions[is_solid]
    return directions


def _cells(motion: Motion, marked: Array | None) -> _Cells:
    if marked is None:
        # A codec's artefacts and reflections pass any floor that is set by the noise, but faintly.
        faint = _FAINT_GREY_LEVELS * (2 - motion.reliability)
        contrast = motion.change**2 / (motion.change**2 + faint**2)
        weights = contrast * (0.25 + 0.75 * motion.reliability)
        rates = motion.rates @ (1, 1j)
        every = _Cells(motion.cells, motion.directions, rates, motion.reliability, weights)
        return _Cells._make(values[contrast > 0.2] for values in every)
    # A marked cell with no motion of its own, such as a plain coat's, has that of those around it.
    known = np.zeros((marked.size, 3), np.float32)
    known[motion.cells] = np.column_stack((motion.rates, np.ones(len(motion.cells))))
    known[motion.cells] *= motion.reliability[:, None]
    index = np.flatnonzero(marked)
    around = cv2.blur(known.reshape(*marked.shape, 3), (7, 7)).reshape(-1, 3)[index]
    rates = around[:, :2] @ (1, 1j) / (around[:, 2] + 0.01)
    directions = motion.grid.directions(np.argwhere(marked)[:, ::-1], motion.pose)
    return _Cells(index, directions, rates, *np.ones((2, len(index))))


def _split(cells: _Cells, shape: tuple[int, ...]) -> Array:
    """Return the k × n membership of the weightiest groups of neighbours.

    Neighbours are one group, unless a good part moves unlike the rest, as when two people pass.
    """
    mask = np.zeros(shape, np.uint8)
    mask.ravel()[cells.flat] = 1
    count, labels = cv2.connectedComponents(cv2.dilate(mask, _BRIDGE), connectivity=8)
    blob, rates = labels.ravel()[cells.flat], cells.rates
    heading = (np.angle(rates) * (_HEADINGS / math.tau)).round().astype(np.intp) % _HEADINGS
    velocity_bin = _SPEED_EDGES.searchsorted(abs(rates)) * _HEADINGS + heading
    votes = np.bincount(
        blob * len(_VELOCITIES) + velocity_bin, cells.reliability, count * len(_VELOCITIES)
    )
    main = _VELOCITIES[(votes.reshape(count, -1) @ _AGREEMENT).argmax(axis=1)]
    group = 2 * blob + (_velocity_gap(rates, main[blob]) * cells.reliability**0.25 > _APART)
    weight = np.bincount(group, cells.weights * cells.reliability, 2 * count)
    is_stray = weight[1::2] < np.maximum(0.1 * weight[::2], 4)
    group -= group & is_stray[blob]
    weight[1::2] *= ~is_stray
    best = np.argsort(-weight, kind="stable")[:_MOST_BLOBS]
    members: Array = np.equal(best[weight[best] > 0.4, None], group).astype(float)
    return members


def _describe(members: Array, cells: _Cells, cell: float) -> _Blobs:
    weights = members * cells.weights
    mass = weights.sum(axis=1)
    centres = weights @ cells.directions / mass[:, None]
    variances = np.maximum(weights @ cells.directions**2 / mass[:, None] - centres**2, 0)
    # Limbs and wrong matches are outliers, so the mean is taken again with less weight on them.
    weights *= cells.reliability + 1e-3
    velocities = weights @ cells.rates / weights.sum(axis=1)
    for _ in range(2):
        apart = abs(cells.rates - velocities[:, None])
        scatter = (weights * apart).sum(axis=1) / weights.sum(axis=1)
        robust = weights / (1 + (apart / (0.6 * scatter[:, None] + 1e-4)) ** 2)
        velocities = robust @ cells.rates / robust.sum(axis=1)
    # A filled box reaches √3 standard deviations from its centre.
    half_sizes = np.sqrt(3 * variances + cell**2 / 4)
    return _Blobs(centres, half_sizes, velocities, mass, scatter)


def _belong_together(blobs: _Blobs) -> Array:
    """A plain surface shows no motion, so near blobs that move alike are one thing."""
    centres, half_sizes, velocities, _, scatter = blobs
    gaps = np.abs(centres[:, None] - centres) - half_sizes[:, None] - half_sizes
    # A limb does not move as the body does, but then the flow of both is scattered.
    slack = (scatter[:, None] + scatter) * 2
    is_alike = _velocity_gap(velocities[:, None], velocities, slack) < _APART
    # What shows of a plain thing is its edges, which are long and thin.
    elongation = np.ptp(half_sizes, axis=1)
    reach = 0.55 * elongation + 0.35 * elongation[:, None]
    together: Array = is_alike & (gaps.max(axis=2) < reach)
    return together


def _components(linked: Array) -> Array:
    """Return the groups × n membership of a small graph, far sooner than scipy checks one."""
    steps = linked | linked.T | np.eye(len(linked), dtype=bool)
    paths = np.linalg.matrix_power(steps, len(linked))
    groups: Array = paths[paths.argmax(axis=1) == np.arange(len(paths))]
    return groups


def _rarity(blobs: _Blobs) -> Array:
    """Eq. 2's share, counted over things and not cells, with a kernel in place of bins."""
    alike = np.exp(-np.square(_velocity_gap(blobs.velocities[:, None], blobs.velocities)))
    # Something far smaller does not make a thing common.
    votes = alike * np.minimum(1, 3 * blobs.mass / blobs.mass[:, None])
    rarity: Array = 1 / votes.sum(axis=1)
    return rarity
