"""A short tour of gaze gates, and the saccades that make it."""

import numpy as np

from saccadia.hal.geometry import Pose
from saccadia.hal.limits import Limits
from saccadia.hal.support.arrays import Array

_PATIENCE_S = 10.0
"""The time constant with which a later gain counts for less."""


def short_tour(start: Pose, directions: Array) -> list[int]:
    """Order (n, 2) directions into a short path from `start`: nearest first, then 2-opt.

    Distances are in pan and tilt, because the head cannot turn through its back.
    """
    points = np.vstack([start, directions])
    count = len(points)
    # A last stop at no distance from anywhere lets the path end where it likes.
    lengths = np.pad(np.linalg.norm(points[:, None] - points, axis=-1), (0, 1))
    order, left = [0], list(range(1, count))
    while left:
        order.append(left.pop(int(lengths[order[-1], left].argmin())))
    path = np.array([*order, count])

    improved = True
    while improved:
        improved = False
        for first in range(1, count - 1):
            before, here = path[first - 1], path[first]
            ends, after = path[first + 1 : -1], path[first + 2 :]
            now = lengths[before, here] + lengths[ends, after]
            saving = now - lengths[before, ends] - lengths[here, after]
            if saving.max() > 1e-9:
                stretch = slice(first, first + int(saving.argmax()) + 2)
                path[stretch] = path[stretch][::-1]
                improved = True
    return [int(stop) - 1 for stop in path[1:-1]]


def first_stop(start: Pose, stops: Array, gains: Array, stop_s: float, speed: float) -> int:
    """Return the stop that begins the tour which gains most, soonest.

    From each beginning, a tour is continued greedily by gain over time.

    Args:
        start: Where the head points.
        stops: (n, 2) pan and tilt.
        gains: What each stop gains.
        stop_s: The time that a stop takes.
        speed: Of each axis; they turn at once.
    """
    seconds = stop_s + np.abs(stops[:, None] - stops).max(axis=-1) / speed
    rates = gains / seconds**2
    tours = here = np.arange(len(stops))
    clock = stop_s + np.abs(stops - start).max(axis=-1) / speed
    left = np.ones(seconds.shape)
    discounted = np.zeros(len(stops))
    for _ in tours:
        discounted += gains[here] * np.exp(-clock / _PATIENCE_S)
        left[tours, here] = 0
        before, here = here, (rates[here] * left).argmax(axis=1)
        clock += seconds[before, here]
    return int(discounted.argmax())


def saccades(start: Pose, goal: Pose, limits: Limits) -> list[Pose]:
    """Return where each saccade on the way to `goal` ends. None exceeds the amplitude limit."""
    goal = limits.in_range(goal)
    stops = [limits.reachable(goal, start)]
    while stops[-1] != goal:
        stops.append(limits.reachable(goal, stops[-1]))
    return stops
