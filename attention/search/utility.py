"""The expected utility of looking at each cell of a scene.

It is f·u, where the density f mixes a Boltzmann distribution over depth with a probability by
zone, and u adds utilities of depth, memorisation and frequency. Relief then weighs it.
"""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import cv2
import numpy as np

from saccadia.attention.search import zones
from saccadia.attention.search.relief import relief
from saccadia.attention.search.scene import Scene
from saccadia.attention.search.settings import SearchSettings
from saccadia.attention.search.zones import Sectors
from saccadia.hal.support.arrays import Array

_Result = TypeVar("_Result")

Steps: TypeAlias = Generator[None, None, _Result]
"""Work that pauses every few milliseconds, so that a control loop can do a piece at each step."""

_SPECK = 0.15
"""A region smaller than this share of the fovea is less and less likely to be a thing."""


@dataclass(frozen=True)
class Analysis:
    """A scene's segmentations and expected utility, as maps of the scene's size."""

    scene: Scene
    zones: Array
    """Connected pieces of the k-means clusters, numbered from 1; 0 on creases and unseen cells."""
    surfaces: Array
    """Areas of known depth between creases, numbered from 1; 0 elsewhere."""
    borders: Array
    """Creases, and the cells without depth that touch a surface."""
    sectors: Sectors
    utility: Array
    """Each cell's share of the expected utility. It sums to 1."""


def finish(steps: Steps[_Result]) -> _Result:
    """Do all of the work at once."""
    try:
        while True:
            next(steps)
    except StopIteration as done:
        result: _Result = done.value
        return result


def analyse(scene: Scene, settings: SearchSettings, saturation: float = 200.0) -> Steps[Analysis]:
    """Segment `scene`, of which something must have been seen, and find its expected utility.

    The frequency utility levels off at `saturation` times delta.
    """
    nearness = scene.nearness if settings.use_depth else np.zeros_like(scene.nearness)
    known = nearness > 0
    looks = zones.appearance(scene.colour, scene.seen)
    yield
    clusters = zones.cluster(looks, scene.seen, settings.clusters)
    yield
    creases = zones.creases(nearness, scene.cell)
    sectors = zones.depth_sectors(nearness, settings.sectors)
    yield
    zone_map = zones.pieces(clusters, scene.seen & ~creases)
    surfaces = zones.pieces(np.zeros_like(clusters), known & ~creases)
    borders = creases | (cv2.dilate(known.view(np.uint8), np.ones((3, 3), np.uint8)) > known)
    yield
    depths = sectors.relative_depths()
    boltzmann = np.exp((depths[0] - depths) / settings.temperature)[sectors.labels] * scene.seen
    speck = _SPECK * np.pi * (settings.fovea / scene.cell) ** 2
    by_zone = _normalised(
        _normalised(boltzmann * _by_area(zone_map, speck))
        + _normalised(boltzmann * _by_area(surfaces, speck))
    )
    alpha = settings.alpha * (1 - depths[0]) if settings.use_zones else 1.0
    density = alpha * _normalised(boltzmann) + (1 - alpha) * by_zone

    by_depth = settings.k * np.maximum(0, 1 - depths / settings.beta) * known.any()
    clutter = looks.clutter / (looks.clutter[scene.seen].mean() + 1e-6)
    frequency = clutter / (1 + clutter / saturation)
    utility = density * (by_depth[sectors.labels] + settings.gamma + settings.delta * frequency)
    if settings.relief and known.any():
        yield
        utility *= 1 - settings.relief * (1 - relief(nearness, settings.fovea / scene.cell))
    if not utility.any():
        utility = scene.seen.astype(np.float32)
    return Analysis(scene, zone_map, surfaces, borders, sectors, _normalised(utility))


def _by_area(regions: Array, speck: float) -> Array:
    """Spread over each region's cells a probability that grows as the root of its area."""
    areas = np.bincount(regions.ravel()).astype(float)
    density = areas**1.5 / (areas**2 + speck**2)
    density[0] = 0
    spread: Array = density.astype(np.float32)[regions]
    return spread


def _normalised(weights: Array) -> Array:
    return (weights / (weights.sum() or 1)).astype(np.float32)
