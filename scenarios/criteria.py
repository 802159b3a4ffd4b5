"""What counts as looking at a target. Metrics and rewards share it, and it reads only truth."""

import math

import cv2
import numpy as np

from saccadia.hal.geometry import Pose, separation
from saccadia.hal.limits import Limits
from saccadia.sim.truth import Truth, TruthTarget

ON_TARGET = math.radians(2)
"""The gaze is on a target when it is this close to the target's box or outline."""
ON_FOLLOWED = math.radians(1)
"""The same in the follow task, where people pass close by each other."""
FOVEA = math.radians(3)
DWELL_S = 0.25
"""A target is seen, or found, once the gaze has stayed this long without a break."""


def angle_to_box(gaze: Pose, target: TruthTarget) -> float:
    """Return the angle from `gaze` to the nearest point of the target's box or outline."""
    if target.outline is not None:
        # Thousandths of a radian, since OpenCV takes points that are very close for one.
        scale = 1000 * np.array([math.cos(gaze.tilt), 1])
        offsets = (target.outline - gaze + math.pi) % math.tau - math.pi
        inside = cv2.pointPolygonTest((offsets * scale).astype(np.float32), (0, 0), True)
        return max(0.0, -inside / 1000)
    (pan, tilt), (wide, high) = target.direction, target.half_size
    nearest = Pose(
        pan + min(wide, max(-wide, math.remainder(gaze.pan - pan, math.tau))),
        min(tilt + high, max(tilt - high, gaze.tilt)),
    )
    return separation(gaze, nearest)


def available(truth: Truth, limits: Limits) -> list[TruthTarget]:
    """Return the targets that are worth a look, in line of sight and within the head's range."""
    return [
        target
        for target in truth.targets
        if target.worth and target.visible and limits.in_range(target.direction) == target.direction
    ]


def looked_at(truth: Truth) -> list[TruthTarget]:
    """Return the worthwhile targets that the gaze is on, hidden for the moment or not."""
    margin = ON_TARGET if truth.followed is None else ON_FOLLOWED
    return [t for t in truth.targets if t.worth and angle_to_box(truth.pose, t) <= margin]


def in_fovea(truth: Truth) -> list[TruthTarget]:
    """Return the worthwhile, visible targets whose centre is near the picture's."""
    return [
        target
        for target in truth.targets
        if target.worth and target.visible and separation(truth.pose, target.direction) <= FOVEA
    ]


def nearest(gaze: Pose, targets: list[TruthTarget]) -> TruthTarget:
    """Return the target whose centre is closest to `gaze`."""
    return min(targets, key=lambda target: separation(gaze, target.direction))


class DwellTimer:
    """Notes when each target has first been looked at for `DWELL_S`."""

    def __init__(self) -> None:
        self.completed: dict[int, float] = {}
        """The time of each target's first dwell, earliest first."""
        self._since: dict[int, float] = {}

    def add(self, time: float, targets: list[TruthTarget]) -> int:
        """Take the targets under the gaze at `time`; return how many complete a first dwell."""
        before = len(self.completed)
        self._since = {target.id: self._since.get(target.id, time) for target in targets}
        for identity, since in self._since.items():
            if time - since >= DWELL_S - 1e-9:
                self.completed.setdefault(identity, time)
        return len(self.completed) - before
