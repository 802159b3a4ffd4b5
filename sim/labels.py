"""Ground truth as it lies in one picture."""

from collections.abc import Iterable

import cv2
import numpy as np

from saccadia.hal.geometry import AngularSize, Pinhole, Pose, separation
from saccadia.hal.support.arrays import Array
from saccadia.sim.truth import PixelBox, TruthTarget

_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])


def pixel_box(
    direction: Pose, half_size: AngularSize, camera: Pinhole, pose: Pose
) -> tuple[float, float, float, float] | None:
    """Return the corner and size of a box, cut to the picture; None if it lies outside."""
    if separation(direction, pose) > np.pi / 2:
        return None
    sides = camera.pixels(direction + _SIDES * half_size, pose) + 0.5
    ends = np.array([(sides[0, 0], sides[2, 1]), (sides[1, 0], sides[3, 1])])
    (left, top), (right, bottom) = ends.clip(0, (camera.width, camera.height)).tolist()
    return (left, top, right - left, bottom - top) if right > left and bottom > top else None


def pixel_boxes(
    targets: Iterable[TruthTarget], camera: Pinhole, pose: Pose
) -> tuple[PixelBox, ...]:
    """Return the box of each target that shows, its hidden parts included."""
    boxes = ((t, pixel_box(t.direction, t.half_size, camera, pose)) for t in targets if t.visible)
    return tuple(PixelBox(target.id, target.kind, *box) for target, box in boxes if box)


def outline_mask(targets: Iterable[TruthTarget], camera: Pinhole, pose: Pose) -> Array:
    """Return the id within each target's outline, and -1 elsewhere."""
    mask = np.full((camera.height, camera.width), -1, np.int32)
    for target in targets:
        if target.outline is not None and separation(target.direction, pose) < np.pi / 2:
            corners = camera.pixels(target.outline, pose).clip(-1e4, 1e4)
            cv2.fillPoly(mask, [np.rint(corners).astype(np.int32)], (target.id,))
    return mask
