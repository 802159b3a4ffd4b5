"""Gated one-to-one assignment of detections to tracks."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from saccadia.attention.detection.colours import colour_distance
from saccadia.attention.detection.detections import Detection, Source
from saccadia.attention.tracking.settings import TrackingSettings
from saccadia.attention.tracking.track import Track
from saccadia.hal.support.arrays import Array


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
    # However long a thing has been unseen, one far from it is another.
    reach = 2 * size.mean(axis=2, keepdims=True) + math.radians(settings.coast_deg)
    noise = np.array([track.noise for track in tracks])[:, None, None]
    spread = np.minimum(variance, (reach / settings.gate) ** 2) + noise**2
    spread = spread + np.square((seen_size - size) / 2)
    squared = (np.square(seen - expected) / spread).sum(axis=2)

    growth = np.log(seen_size / size) / settings.size_noise
    has_box = np.array([track.source is Source.BOX for track in tracks])[:, None]
    # A blob's sides tell less than a box's, and so does a box's width, which changes with a stride.
    unlike_size = np.square(growth / 2).sum(axis=2)
    cost = np.log(spread).sum(axis=2)
    is_open = growth.mean(axis=2) > -settings.gate
    if detections[0].is_blob:
        unlike = _unlike_velocity(tracks, detections)
        # A thing may turn at any time. But a blob guides a box only if it is just that thing.
        squared += np.where(has_box, 2 * unlike, np.minimum(unlike, settings.gate**2 / 2))
        is_whole = (np.abs(growth) < (settings.gate, 1)).all(axis=2)
        is_whole &= [blob.solidity > 1 / 2 for blob in detections]
        is_whole &= np.array([track.unseen_s < settings.course_s for track in tracks])[:, None]
        is_open &= ~has_box | is_whole
        cost += unlike_size
    else:
        squared += np.where(has_box, np.square(growth / (2, 1)).sum(axis=2), unlike_size / 2)
        squared += _unlike_colours(tracks, detections, settings)
    is_open &= squared < settings.gate**2
    cost += squared
    barred = cost.max() + np.ptp(cost) * len(tracks) + 1
    rows, columns = linear_sum_assignment(np.where(is_open, cost, barred))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return [(tracks[row], column) for row, column in pairs if is_open[row, column]]


def _unlike_velocity(tracks: Sequence[Track], blobs: Sequence[Detection]) -> Array:
    states = np.array([(track.velocity, track.filter.rate_variance) for track in tracks])
    velocity, variance = states.swapaxes(0, 1)[:, :, None]
    flow = np.array([blob.velocity for blob in blobs])
    noise = np.array([[blob.rate_noise] for blob in blobs])
    squared: Array = (np.square(flow - velocity) / (variance + 2 * noise**2)).mean(axis=2)
    return squared


def _unlike_colours(
    tracks: Sequence[Track], boxes: Sequence[Detection], settings: TrackingSettings
) -> Array | float:
    if not settings.appearance:
        return 0.0
    apart = [[colour_distance(track.colours, box.colours) for box in boxes] for track in tracks]
    squared: Array = np.square(np.divide(apart, settings.colour_noise))
    return squared
