"""Gaze gates in 3-D, and the fixations among them, told from shifts by the gate's velocity."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from saccadia.hal.geometry import Pinhole, Pose, to_directions, to_rays
from saccadia.hal.support.arrays import Array

_STRAIGHT_AHEAD = Pose()
_PATCH = math.radians(0.5)
"""Depth is the median this far round the gate."""
_HALF_WINDOW_S = 1 / 30
"""Velocity is measured this far either side, so that jitter weighs the same at any rate."""
_DEPTH_NOISE = 0.05
"""A smaller change of distance, as a share of it, is the sensor's and not the gaze's."""
_SHORTEST_FIXATION_S = 0.06


class LineOfSight(NamedTuple):
    """The gaze gate of one frame, as seen from the head."""

    pan: float
    tilt: float
    distance_m: float
    """0 is missing."""


class Fixation(NamedTuple):
    """A stretch of time for which the gaze gate stood still."""

    start_s: float
    duration_s: float
    direction: Pose
    distance_m: float
    """0 is missing."""


@dataclass(frozen=True)
class GazePath:
    """The gaze gate at each of n frames."""

    times: Array
    directions: Array
    """(n, 2) pan and tilt."""
    points: Array
    """(n, 3) metres in the base frame; NaN where depth is missing."""
    speeds: Array
    """The gate's speed in 3-D over its distance, in radians a second."""
    fixating: Array
    fixations: list[Fixation]


def sight(
    camera: Pinhole,
    pose: Pose,
    depth: Array | None,
    eye: Pose = _STRAIGHT_AHEAD,
    eye_offset_px: float = 0.0,
) -> LineOfSight:
    """Find what is looked at in one frame.

    Args:
        camera: The scene camera.
        pose: The head's angles.
        depth: Metres along the view; 0 is missing.
        eye: The eye's angles in the head, from an eye tracker.
        eye_offset_px: How far below the picture's centre the eyes look when straight ahead.
    """
    pixel = camera.pixels(np.array(eye), _STRAIGHT_AHEAD) + np.array([0, eye_offset_px])
    ray = camera.rays(pixel, pose)
    x, y = (round(value) for value in pixel.tolist())
    distance = 0.0
    if depth is not None and 0 <= x < camera.width and 0 <= y < camera.height:
        reach = math.ceil(_PATCH * camera.focal_px)
        patch = depth[max(0, y - reach) : y + reach + 1, max(0, x - reach) : x + reach + 1]
        if len(known := np.sort(patch[patch > 0])):
            distance = float(known[len(known) // 2]) * math.hypot(*ray)
    pan, tilt = to_directions(ray).tolist()
    return LineOfSight(pan, tilt, distance)


def gaze_path(times: Array, sights: Array, shift: float, places: Array | None = None) -> GazePath:
    """Place each frame's gate in 3-D, and find the fixations.

    Args:
        times: Rising, in seconds.
        sights: (n, 3), the fields of each frame's `LineOfSight`.
        shift: The least speed of a shift, in radians a second.
        places: (n, 3), where the head was in metres; by default it only turned.
    """
    directions, measured = sights[:, :2], sights[:, 2]
    places = np.zeros((len(times), 3)) if places is None else places
    known = measured > 0
    rays = to_rays(directions)
    points = np.where(known[:, None], places + rays * measured[:, None], np.nan)

    # Without any depth the gate is taken to be far off, where only turning moves it.
    distances = np.interp(times, times[known], measured[known]) if known.any() else measured + 1e3
    padded = np.pad(distances, 1, "edge")
    distances = np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)[:, None]
    deepening = _rate(times, np.log(distances))
    deepening *= np.abs(deepening) * 2 * _HALF_WINDOW_S > _DEPTH_NOISE
    # The paper's ω × P + T, with the movement along the line of sight, all over the distance.
    velocity = _rate(times, rays) + _rate(times, places) / distances + deepening * rays
    speeds = np.linalg.norm(velocity, axis=1)

    fixating = np.zeros(len(times), bool)
    fixations = []
    edges = np.flatnonzero(np.diff(speeds < shift, prepend=False, append=False))
    for first, end in edges.reshape(-1, 2):
        duration = float(times[end - 1] - times[first])
        if duration >= _SHORTEST_FIXATION_S:
            fixating[first:end] = True
            direction = Pose(*to_directions(rays[first:end].mean(axis=0)).tolist())
            depths = measured[first:end][known[first:end]]
            distance = float(np.median(depths)) if len(depths) else 0.0
            fixations.append(Fixation(float(times[first]), duration, direction, distance))
    return GazePath(times, directions, points, speeds, fixating, fixations)


def turning_speeds(times: Array, directions: Array) -> Array:
    """Return how fast (n, 2) pan and tilt sweep the view, in radians a second."""
    speeds: Array = np.linalg.norm(_rate(times, to_rays(directions)), axis=1)
    return speeds


def _rate(times: Array, values: Array) -> Array:
    before = np.maximum(times - _HALF_WINDOW_S, times[0])
    after = np.minimum(times + _HALF_WINDOW_S, times[-1])
    changes = [np.interp(after, times, v) - np.interp(before, times, v) for v in values.T]
    rates: Array = (changes / np.maximum(after - before, 1e-9)).T
    return rates
