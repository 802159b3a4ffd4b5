"""A clip's ground truth, frame by frame."""

import numpy as np

from saccadia.hal.geometry import AngularSize, AngularVelocity, Pose
from saccadia.hal.support.arrays import Array
from saccadia.sim.footage.projections import Projection, angular_boxes
from saccadia.sim.truth import TruthTarget

_MOST_COVERED = 0.2
_VELOCITY_S = 0.1
"""Boxes jitter, so a velocity is taken from this long before a frame to this long after."""


class Annotations:
    """Boxes with identities, and perhaps an outline in each.

    Args:
        rows: Frame, id, x, y, w and h, in shares of the picture, by id and then by frame.
        times: The time of each frame of the video.
        projection: The video's geometry.
        outlines: For masks: each row's polygon, in the same shares.
    """

    def __init__(
        self, rows: Array, times: Array, projection: Projection, outlines: list[Array] | None = None
    ) -> None:
        self._frames, self._ids = rows[:, :2].astype(int).T
        self._boxes, self._times = rows[:, 2:], times
        self._angles = angular_boxes(projection, self._boxes)
        self._outlines = outlines and [projection.directions(outline) for outline in outlines]
        self._by_frame = np.argsort(self._frames, kind="stable")
        self._starts = self._frames[self._by_frame].searchsorted(np.arange(len(times) + 1))
        self._rates = np.zeros((len(rows), 2))
        for own in self._of_each_id():
            at = times[self._frames[own]]
            before, after = (
                np.maximum(at - _VELOCITY_S, at[0]),
                np.minimum(at + _VELOCITY_S, at[-1]),
            )
            for axis, angles in enumerate(np.unwrap(self._angles[own, :2], axis=0).T):
                change = np.interp(after, at, angles) - np.interp(before, at, angles)
                self._rates[own, axis] = change / np.maximum(after - before, 1e-9)

    def targets(self, frame: int) -> tuple[TruthTarget, ...]:
        """Return all that is in a frame. Hidden people have boxes too, and count as visible."""
        targets = []
        for row in self._in_frame(frame).tolist():
            pan, tilt, wide, high = self._angles[row].tolist()
            box = Pose(pan, tilt), AngularSize(wide, high)
            velocity = AngularVelocity(*self._rates[row].tolist())
            kind, outline = ("mover", self._outlines[row]) if self._outlines else ("person", None)
            identity = int(self._ids[row])
            targets.append(TruthTarget(identity, kind, *box, velocity, 0.0, True, True, outline))
        return tuple(targets)

    def follow_frames(self, earliest: int = 0) -> dict[int, tuple[int, int]]:
        """Return each id's first and last frame, from when it is first in plain sight.

        That is, wholly in the picture and less than a fifth covered. Frames before `earliest` are
        passed over.
        """
        spans = {}
        for own in self._of_each_id():
            for row in own[self._frames[own] >= earliest].tolist():
                if self._is_in_plain_sight(row):
                    spans[int(self._ids[row])] = int(self._frames[row]), int(self._frames[own[-1]])
                    break
        return spans

    def identity_in(self, frame: int, box: Array) -> int | None:
        """Return the id whose box in `frame` is most like `box`, if any overlaps it."""
        rows = self._in_frame(frame)
        shared = _overlaps(box, self._boxes[rows])
        unions = box[2:].prod() + self._boxes[rows, 2:].prod(axis=1) - shared
        return int(self._ids[rows[(shared / unions).argmax()]]) if shared.any() else None

    def _of_each_id(self) -> list[Array]:
        groups = np.split(np.arange(len(self._ids)), np.flatnonzero(np.diff(self._ids)) + 1)
        return [group for group in groups if len(group)]

    def _in_frame(self, frame: int) -> Array:
        return self._by_frame[self._starts[frame] : self._starts[frame + 1]]

    def _is_in_plain_sight(self, row: int) -> bool:
        box, others = self._boxes[row], self._boxes[self._in_frame(self._frames[row])]
        # Of two people on the ground, the one whose feet are lower in the picture is nearer.
        nearer = others[others[:, 1] + others[:, 3] > box[1] + box[3]]
        is_inside = (box[:2] >= 0).all() and (box[:2] + box[2:] <= 1).all()
        return bool(is_inside and _overlaps(box, nearer).sum() < _MOST_COVERED * box[2:].prod())


def _overlaps(box: Array, others: Array) -> Array:
    low = np.maximum(box[:2], others[:, :2])
    high = np.minimum(box[:2] + box[2:], others[:, :2] + others[:, 2:])
    areas: Array = (high - low).clip(0).prod(axis=1)
    return areas
