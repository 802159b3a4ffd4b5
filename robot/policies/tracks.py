"""Between boxes in a picture and tracks in pan and tilt."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from saccadia.attention.detection.colours import colour_signature
from saccadia.attention.detection.detections import Detection, Picture, Source
from saccadia.attention.tracking.track import Track
from saccadia.hal.support.arrays import Array
from saccadia.robot.detectors.results import DetectorResult
from saccadia.robot.env.box import Box
from saccadia.robot.policies.policy import TrackInfo

_KEPT_S = 1.5
"""A detector that is later than this gives boxes with no colours."""


def box_detection(
    box: Box, picture: Picture, score: float = 1.0, label: str | None = None
) -> Detection:
    """Describe a box in a picture as a detection."""
    direction = np.array(box.direction(picture.camera, picture.pose))
    half_size = np.array(box.angular_size(picture.camera)) / 2
    colours = colour_signature(picture, direction, half_size)
    return Detection(
        Source.BOX, picture.time, direction, half_size, score=score, label=label, colours=colours
    )


class RecentPictures:
    """Keeps pictures until a detector's result for them can have arrived."""

    def __init__(self) -> None:
        self._pictures: deque[Picture] = deque()

    def add(self, picture: Picture) -> None:
        """Keep the latest picture."""
        self._pictures.append(picture)
        while picture.time - self._pictures[0].time > _KEPT_S:
            self._pictures.popleft()

    def detections(self, result: DetectorResult) -> list[Detection]:
        """Describe a result's boxes, with their colours in its own picture."""
        nearest = min(self._pictures, key=lambda picture: abs(picture.time - result.time))
        picture = nearest._replace(pose=result.pose, time=result.time)
        found = [box_detection(box, picture, score, label) for box, score, label in result.boxes]
        if self._pictures[-1].time - result.time <= _KEPT_S:
            return found
        return [detection._replace(colours=None) for detection in found]


def describe_tracks(
    tracks: Sequence[Track], picture: Picture, depth: Array | None
) -> tuple[TrackInfo, ...]:
    """Describe confirmed tracks for users, with their boxes in a picture."""
    if not tracks:
        return ()
    camera = picture.camera
    directions, half_sizes = np.array([(t.direction, t.half_size) for t in tracks]).swapaxes(0, 1)
    corners = camera.pixels(
        np.stack((directions + half_sizes, directions - half_sizes), 1), picture.pose
    )
    is_ahead = (np.abs(directions - picture.pose) < np.pi / 2).all(axis=1)
    described = []
    for track, ends, ahead in zip(tracks, (corners + 0.5).tolist(), is_ahead, strict=True):
        (left, top), (right, bottom) = ends
        box = Box(left, top, right - left, bottom - top).within(camera.width, camera.height)
        box = box if ahead else None
        distance = None if box is None or depth is None else _distance(box, depth)
        assert track.id is not None
        pan, tilt = np.degrees(track.direction).tolist()
        described.append(TrackInfo(track.id, pan, tilt, box, track.label, distance))
    return tuple(described)


def _distance(box: Box, depth: Array) -> float | None:
    """Return the median depth in the middle of a box, where it is known."""
    x, y, w, h = Box.around(box.centre, box.w / 2, box.h / 2)
    middle = depth[int(y) : int(y + h) + 1, int(x) : int(x + w) + 1]
    known = middle[np.isfinite(middle) & (middle > 0)]
    return float(np.median(known)) if known.size else None
