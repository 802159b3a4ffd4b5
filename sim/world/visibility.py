"""How actors appear from the head: their boxes in pan and tilt, and whether they are hidden."""

import numpy as np

from saccadia.hal.geometry import to_rays
from saccadia.hal.support.arrays import Array
from saccadia.sim.world.scenery import Scenery

_PROBES = 0.6 * np.array([(0, 0), (-1, 0), (1, 0), (0, 1), (0, -1)])
"""An actor is visible while any of these points of its box is, so a pole does not hide it."""
_SOLID_SHARE = 0.85
"""How much of an actor's box, each way, is taken to hide what lies behind it."""


def wrapped(angles: Array) -> Array:
    """Bring angles into [−π, π)."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def observe_actors(
    scenery: Scenery, places: Array, headings: Array, outlines: Array, is_here: Array
) -> tuple[Array, Array]:
    """Look at n actors at each of t times.

    Args:
        scenery: The head's place, and what may be in the way.
        places: The centres of their bases, t × n × 3.
        headings: The way each faces, t × n.
        outlines: Each one's outermost points in its own frame, n × k × 3.
        is_here: Whether each is in the world, t × n.

    Returns:
        Pan, tilt, half the extent in each, and distance, t × n × 5; and whether each is visible.
    """
    offsets = places - scenery.eye
    bearing = np.arctan2(offsets[..., 1], offsets[..., 0])
    ground = np.hypot(offsets[..., 0], offsets[..., 1])
    # Measuring from each actor's own bearing keeps its box whole where pan wraps round.
    turn = (headings - bearing)[..., None].astype(np.float32)
    x, y, z = outlines.astype(np.float32).transpose(2, 0, 1)
    along = ground[..., None].astype(np.float32) + np.cos(turn) * x - np.sin(turn) * y
    across = np.sin(turn) * x + np.cos(turn) * y
    up = offsets[..., 2:].astype(np.float32) + z
    angles = np.array([np.arctan2(across, along), np.arctan2(up, np.sqrt(along**2 + across**2))])
    low, high = angles.min(axis=-1).transpose(1, 2, 0), angles.max(axis=-1).transpose(1, 2, 0)
    centres, halves = (low + high).astype(float) / 2, (high - low).astype(float) / 2
    centres[..., 0] += bearing
    distances = np.hypot(ground, offsets[..., 2] + z.max(axis=1, initial=0) / 2)

    probes = to_rays(centres[:, :, None] + halves[:, :, None] * _PROBES)
    visible = scenery.in_sight(scenery.eye + probes * distances[..., None, None]).any(axis=-1)
    visible &= ~_behind_others(centres, halves, np.where(is_here, distances, np.inf))
    centres[..., 0] = wrapped(centres[..., 0] - scenery.world.head_heading)
    return np.dstack([centres, halves, distances]), visible


def _behind_others(centres: Array, halves: Array, distances: Array) -> Array:
    """Tell which actors have all their probes behind one nearer actor."""
    hidden = np.zeros(distances.shape, bool)
    spans = _PROBES.max() * halves
    # Only pairs whose whole travels overlap are compared row by row, which keeps crowds cheap.
    unwound = centres[:1] + wrapped(centres - centres[:1])
    is_here = np.isfinite(distances)[..., None]
    low = np.where(is_here, unwound - halves, 9).min(axis=0)
    high = np.where(is_here, unwound + halves, -9).max(axis=0)
    middles, reaches = (low + high) / 2, (high - low) / 2
    gaps = np.abs(wrapped(middles[:, None] - middles))
    is_near = (gaps < reaches[:, None] + reaches).all(axis=-1)
    may_hide = distances.min(axis=0)[:, None] < distances.max(axis=0)
    for front in np.flatnonzero((pairs := is_near & may_hide).sum(axis=1)):
        backs = np.flatnonzero(pairs[front])
        apart = np.abs(wrapped(centres[:, backs] - centres[:, front, None])) + spans[:, backs]
        is_covered = (apart < _SOLID_SHARE * halves[:, front, None]).all(axis=-1)
        hidden[:, backs] |= is_covered & (distances[:, front, None] < distances[:, backs])
    return hidden
