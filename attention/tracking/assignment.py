"""Gated one-to-one assignment of detections to tracks."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from saccadia.attention.tracking.colours import colour_distance
from saccadia.attention.tracking.detections import Detection, Source
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.tracking.track import Track
from saccadia.hal.support.arrays import Array

_LEAST_NOISE, _LEAST_RATE_NOISE = math.radians(0.2), math.radians(2)
_COLOUR_NOISE = 0.14
"""In Hellinger distance."""
_BOX_SIZE_NOISE, _BLOB_SIZE_NOISE = 0.35, 0.7
"""In the logarithm of a side."""
_SPECK = 0.1
"""A detection with less than this share of a track's area is not of it."""
_WHOLE = np.array([0.55, 0.3])
"""A blob whose sides' logarithms are within this of a track's is the whole of it, and no more."""
_BARRED = 1e3


def assign(
    tracks: Sequence[Track], detections: Sequence[Detection], settings: TrackingSettings
) -> list[tuple[Track, int]]:
    """Pair tracks with the indices of detections, which are of one source and one time."""
    if not (tracks and detections):
        return []
    seen, seen_size = np.array([(d.direction, d.half_size) for d in detections]).swapaxes(0, 1)
    states = [(t.direction, t.velocity, t.half_size, t.filter.variance) for t in tracks]
    direction, velocity, size, variance = np.array(states).swapaxes(0, 1)[:, :, None]
    expected = direction - velocity * (tracks[0].time - detections[0].time)
    extent = size.sum(axis=2, keepdims=True)
    # However long a thing has been unseen, one far from it is another.
    widest = extent / 4 + math.radians(settings.coast_deg) / settings.gate
    noise = settings.position_noise * extent + _LEAST_NOISE
    spread = np.minimum(variance, widest**2) + noise**2 + np.square(seen_size - size) / 4
    squared = (np.square(seen - expected) / spread).sum(axis=2)
    growth = np.log(seen_size / size)
    cost = np.log(spread).sum(axis=2)
    is_open = growth.sum(axis=2) > math.log(_SPECK)
    if detections[0].is_blob:
        squared += _unlike_velocity(tracks, detections, settings)
        cost += np.square(growth / _BLOB_SIZE_NOISE).sum(axis=2)
        takes_any = np.array([track.takes_any_blob for track in tracks])[:, None]
        is_open &= takes_any | (np.abs(growth) < _WHOLE).all(axis=2)
    else:
        squared += _unlike_box(tracks, detections, growth, settings)
    is_open &= squared < settings.gate**2
    rows, columns = linear_sum_assignment(np.where(is_open, cost + squared, _BARRED))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return [(tracks[row], column) for row, column in pairs if is_open[row, column]]


def _unlike_velocity(
    tracks: Sequence[Track], blobs: Sequence[Detection], settings: TrackingSettings
) -> Array:
    states = np.array([(track.velocity, track.filter.rate_variance) for track in tracks])
    velocity, variance = states.swapaxes(0, 1)[:, :, None]
    flow = np.array([blob.velocity for blob in blobs])
    noise = np.array([[blob.rate_noise(settings) + _LEAST_RATE_NOISE] for blob in blobs])
    squared = (np.square(flow - velocity) / (variance + noise**2)).mean(axis=2)
    # A thing may turn at any time, so velocity alone rules nothing out.
    capped: Array = np.minimum(squared, settings.gate**2 / 2)
    return capped


def _unlike_box(
    tracks: Sequence[Track], boxes: Sequence[Detection], growth: Array, settings: TrackingSettings
) -> Array:
    size_noise = [[[_BOX_SIZE_NOISE if track.source is Source.BOX else 1]] for track in tracks]
    squared: Array = np.square(growth / size_noise).sum(axis=2)
    if settings.appearance:
        apart = [[colour_distance(track.colours, box.colours) for box in boxes] for track in tracks]
        squared += np.square(np.array(apart) / _COLOUR_NOISE)
    return squared
