"""The segmentations of a scene: zones of like appearance, convex surfaces, and depth sectors."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image

_LIGHTNESS = 0.5
"""Its weight beside hue: shading changes lightness where there is no new thing."""
_TEXTURE_CELLS = 1.5
_CONTEXT_CELLS = 6.0
_TEXTURE_WEIGHT = 0.5
"""Of gradient and of context in the clustering, where the three colour channels total 1."""
_SAMPLES = 2500
_CREASE = math.radians(25)
_CREASE_CELLS = 2
_HOLE_CELLS = 9
_OUT_OF_RANGE = 2.0
"""Wide areas without depth are taken to lie at this multiple of the furthest sector's depth."""


class Sectors(NamedTuple):
    """A partition of the scene by depth."""

    labels: Array
    """Each cell's sector, from near to far. The last is for cells without depth."""
    depths_m: Array
    """The mean depth of each sector; empty when the scene has no depth."""

    def relative_depths(self) -> Array:
        """Return each label's depth as a multiple of the furthest sector's."""
        if not len(self.depths_m):
            return np.ones(1, np.float32)
        return np.append(self.depths_m / self.depths_m[-1], _OUT_OF_RANGE).astype(np.float32)


def blur(values: Array, cells: float, border: int = cv2.BORDER_DEFAULT) -> Array:
    """Smooth a map with a Gaussian of the given standard deviation."""
    side = 2 * math.ceil(2.5 * cells) + 1
    return cv2.GaussianBlur(values, (side, side), cells, borderType=border)


class Appearance(NamedTuple):
    """Smooth maps of how a scene looks."""

    lab: Array
    gradient: Array
    """The size of the colour gradient."""
    clutter: Array
    """The gradient's energy in its weakest direction. Along a straight edge there is none."""


def appearance(colour: Image, seen: Array) -> Appearance:
    """Measure colour and its structure tensor."""
    lab = cv2.cvtColor(colour, cv2.COLOR_RGB2Lab).astype(np.float32)
    lab[..., 0] *= _LIGHTNESS * 100 / 255
    x, y = (cv2.Sobel(lab, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    # The edge of what has been photographed is no edge in the world.
    inside = cv2.erode(seen.astype(np.uint8), np.ones((3, 3), np.uint8))
    xx, yy, xy = (
        blur(product @ np.ones(3, np.float32) * inside, _TEXTURE_CELLS)
        for product in (x * x, y * y, x * y)
    )
    weakest = (xx + yy - np.sqrt((xx - yy) ** 2 + 4 * xy**2)) / 2
    return Appearance(blur(lab, _TEXTURE_CELLS), np.sqrt(xx + yy), np.maximum(weakest, 0))


def cluster(looks: Appearance, seen: Array, count: int) -> Array:
    """Label cells by k-means on colour, gradient and context: the roughness round about."""
    lab, gradient, _ = looks
    texture = [np.log1p(gradient), np.log1p(blur(gradient, _CONTEXT_CELLS))]
    features = cv2.merge([lab, *texture]).reshape(-1, 5)
    sample = features[_sample(seen)]
    variance = sample.var(axis=0)
    # The floor keeps sensor noise in a plain scene from being stretched into zones.
    scale = np.float32(_TEXTURE_WEIGHT) / np.sqrt(variance + 0.01)
    scale[:3] = 1 / np.sqrt(variance[:3].sum() + 1)
    centres = _centres(sample * scale, count)
    distances = features @ (-2 * centres * scale).T + (centres**2).sum(axis=1)
    labels: Array = distances.argmin(axis=1).reshape(seen.shape)
    return labels


def creases(nearness: Array, cell: float) -> Array:
    """Mark where one thing ends: concave folds, and the far side of steps in depth."""
    reach = _CREASE_CELLS
    height, width = nearness.shape
    found = np.zeros(nearness.shape, bool)
    known = nearness > 0
    if not known.any():
        return found
    sample = _sample(known)
    padded = np.pad(nearness, reach)
    for down, across in ((0, reach), (reach, 0), (reach, reach), (reach, -reach)):
        ahead = padded[reach + down :, reach + across :][:height, :width]
        behind = padded[reach - down :, reach - across :][:height, :width]
        run = nearness * (cell * math.hypot(down, across))
        fold = np.arctan2(ahead - nearness, run) + np.arctan2(behind - nearness, run)
        bend = ahead + behind - 2 * nearness
        # Most of a scene is flat, so the median bend measures the sensor's noise.
        noise = np.median(np.abs(bend.flat[sample]))
        # On a steep slope, resampling by a fraction of a cell makes a bend too.
        real = bend > 3 * noise + 0.25 * np.abs(ahead - behind)
        found |= (fold > _CREASE) & real & (ahead > 0) & (behind > 0)
    found &= known
    return found


def pieces(labels: Array, inside: Array) -> Array:
    """Number the connected pieces of each label from 1; cells not `inside` get 0."""
    numbers = np.zeros(labels.shape, np.int32)
    total = 0
    for label in range(labels.max() + 1):
        mask = inside & (labels == label)
        count, found = cv2.connectedComponents(mask.view(np.uint8), connectivity=4)
        np.add(found, total, out=numbers, where=mask)
        total += count - 1
    return numbers


def depth_sectors(nearness: Array, count: int) -> Sectors:
    """Partition a scene by k-means on the logarithm of depth."""
    known = nearness > 0
    if not known.any():
        return Sectors(np.zeros(nearness.shape, np.intp), np.empty(0))
    depths = 1 / nearness.flat[_sample(known)]
    # A few wild readings must not get a sector to themselves, since the furthest sets the scale.
    depths = depths.clip(*np.quantile(depths, [0.01, 0.99]))
    centres = np.unique(_centres(np.log(depths)[:, None], count))
    bounds = np.exp((centres[1:] + centres[:-1]) / 2)
    members = np.digitize(depths, bounds)
    sizes = np.bincount(members, minlength=len(centres))
    sums = np.bincount(members, depths, len(centres))
    means = np.divide(sums, sizes, out=np.exp(centres, dtype=float), where=sizes > 0)
    filled = without_holes(nearness)
    return Sectors(np.digitize(filled, np.concatenate((1 / bounds, [0.0])), right=True), means)


def without_holes(nearness: Array) -> Array:
    """Fill narrow holes, which are a sensor's shadows and dropouts, not distance."""
    closed = cv2.morphologyEx(nearness, cv2.MORPH_CLOSE, np.ones((_HOLE_CELLS,) * 2, np.uint8))
    return np.where(nearness > 0, nearness, closed)


def _sample(mask: Array) -> Array:
    """Return the flat indices of cells spread evenly over `mask`."""
    cells = np.flatnonzero(mask)
    return cells[np.linspace(0, len(cells) - 1, min(_SAMPLES, len(cells)), dtype=np.intp)]


def _centres(points: Array, count: int) -> Array:
    if len(points) <= count:
        return points
    cv2.setRNGSeed(0)
    criteria = cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 10, 0.01
    labels = np.empty((len(points), 1), np.int32)
    points = points.astype(np.float32)
    return cv2.kmeans(points, count, labels, criteria, 1, cv2.KMEANS_PP_CENTERS)[2]
