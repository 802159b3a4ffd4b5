"""The figures that belong to one scenario each, read from an episode's ground truth.

A probe returns lists of samples by name, which are pooled over the episodes.
"""

import math
from itertools import pairwise

import numpy as np

from saccadia.hal.geometry import separation
from saccadia.scenarios.criteria import ON_TARGET, angle_to_box, available, looked_at

NEVER_S = 1e6
"""The latency of a response that never came."""
SETTLE_S = 0.5
"""When, after a target reappears, the gaze must be on it."""
SHORTEST_OCCLUSION_S = 0.8
UPPER_BODY = 0.4
"""The share of a person's box, from the top, that is the upper body."""


def odd_one_out(truths, rig):
    """Whether the gaze is on the odd one, in each step from 2 s on."""
    scored = (truth for truth in truths if truth.time >= 2 and available(truth, rig.limits))
    return {"on_odd_one": [np.mean([bool(looked_at(truth)) for truth in scored])]}


def sudden_onset(truths, rig):
    """For each target that appears, the time until the head has moved 1° towards it."""
    latencies, known = [], {target.id for target in available(truths[0], rig.limits)}
    for index, (before, truth) in enumerate(pairwise(truths), 1):
        for target in available(truth, rig.limits):
            if target.id not in known:
                known.add(target.id)
                # It appeared at some moment between the two steps.
                onset = (before.time + truth.time) / 2
                latencies.append(min(NEVER_S, _moved_towards(target, truths[index:]) - onset))
    return {"onset_s": latencies}


def quiet_room(truths, rig):
    """Degrees of travel a minute."""
    travel = sum(separation(a.pose, b.pose) for a, b in pairwise(truths))
    return {"travel_deg_min": [math.degrees(travel) * 60 / truths[-1].time]}


def windy_day(truths, rig):
    """The longest time for which foliage holds the head.

    It holds the head while the gaze is on foliage and on no target, and the head either has moved
    within the last second or is ignoring a target that is in the picture. A head that has let go
    and rests where it is, for want of anything better, is not held.
    """
    longest, since, stirred_at = 0.0, None, -math.inf
    for before, truth in pairwise(truths):
        if truth.pose != before.pose:
            stirred_at = truth.time
        on_foliage = any(t.kind == "foliage" and _is_on(truth, t) for t in truth.targets)
        offered = available(truth, rig.limits)
        ignoring = any(off_centre(target.direction, truth.pose, rig) <= 1 for target in offered)
        if on_foliage and not looked_at(truth) and (ignoring or truth.time - stirred_at < 1):
            since = before.time if since is None else since
            longest = max(longest, truth.time - since)
        else:
            since = None
    return {"held_by_foliage_s": [longest]}


PROBES = {
    "odd-one-out": odd_one_out,
    "sudden-onset": sudden_onset,
    "quiet-room": quiet_room,
    "windy-day": windy_day,
}


def off_centre(direction, pose, rig):
    """Return how far out in the picture a direction is: 0 at its centre and 1 at its edge."""
    camera = rig.camera.pinhole
    centre = camera.matrix[:2, 2]
    return float(np.abs(camera.pixels(np.array(direction), pose) / centre - 1).max())


def _find(truth, identity):
    return next((target for target in truth.targets if target.id == identity), None)


def _is_on(truth, target):
    return angle_to_box(truth.pose, target) <= ON_TARGET


def _moved_towards(target, truths):
    """When the head had come 1° nearer to where the target appeared; infinity if it left first."""
    start = separation(truths[0].pose, target.direction)
    for before, truth in pairwise(truths):
        if _find(truth, target.id) is None:
            break
        gains = [
            math.degrees(start - separation(t.pose, target.direction)) for t in (before, truth)
        ]
        if gains[1] >= 1:
            return float(np.interp(1, gains, (before.time, truth.time)))
    return math.inf
