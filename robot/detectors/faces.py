"""The detector `faces`."""

import cv2
import numpy as np

from saccadia.attention.viewer.faces import SIDE_STEP_PX, FaceFinder
from saccadia.hal.support.arrays import Array, Image

_LEAST_SCORE = 0.6


class FaceDetector:
    """Gives a square box round each face that the shipped YuNet finds."""

    class_names = ("face",)

    def __init__(self) -> None:
        self._finder = FaceFinder(_LEAST_SCORE)

    def __call__(self, image: Image) -> list[tuple[float | str, ...]]:
        below, right = (-side % SIDE_STEP_PX for side in image.shape[:2])
        faces = self._finder(cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT))
        centres, half = faces.centres + 0.5, faces.sizes[:, None] / 2
        rows: Array = np.column_stack((centres - half, centres + half, faces.scores))
        return [(*row, "face") for row in rows.tolist()]
