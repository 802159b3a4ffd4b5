"""Faces, found by YuNet (Wu, Peng and Yu), a network of 50,000 weights that OpenCV runs."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image

SIDE_STEP_PX = 32
"""A picture's sides must be multiples of this."""

NETWORK = Path(__file__).with_name("yunet.onnx")
_STRIDES = (8, 16, 32)
_MOST_OVERLAP = 0.3


class Faces(NamedTuple):
    """The n faces in a picture."""

    centres: Array
    """n × 2 pixels."""
    sizes: Array
    """The geometric mean of each box's sides, in pixels."""
    scores: Array
    """From 0 to 1."""


class FaceFinder:
    """Finds faces of about 10 pixels and up.

    Args:
        least_score: The default is low on purpose: heads seen from the side or from behind score
            little, and draw the eye too.
    """

    def __init__(self, least_score: float = 0.15) -> None:
        self._least_score = least_score
        self._network = cv2.dnn.readNetFromONNX(np.fromfile(NETWORK, np.uint8))

    def __call__(self, image: Image) -> Faces:
        """Find the faces in an RGB picture."""
        self._network.setInput(np.array(cv2.split(image)[::-1], np.float32)[None])
        levels = self._network.forward([f"stride_{stride}" for stride in _STRIDES])
        found = np.concatenate(list(map(self._boxes, levels, _STRIDES)))
        centres, sides, scores = found[:, :2], found[:, 2:4], found[:, 4]
        boxes = np.hstack((centres - sides / 2, sides))
        kept = list(cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, _MOST_OVERLAP))
        return Faces(centres[kept] - 0.5, np.sqrt(sides[kept].prod(axis=1)), scores[kept])

    def _boxes(self, level: Array, stride: int) -> Array:
        """Decode one level into rows of x, y, width, height and score."""
        is_face, right, down, log_width, log_height, is_object = level[0]
        scores = np.exp(-(np.logaddexp(0, -is_face) + np.logaddexp(0, -is_object)) / 2)
        at = rows, columns = np.nonzero(scores > self._least_score)
        box = columns + right[at], rows + down[at], np.exp(log_width[at]), np.exp(log_height[at])
        return np.column_stack((*(part * stride for part in box), scores[at]))
