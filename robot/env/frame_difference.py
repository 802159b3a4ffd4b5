"""Frame differencing from a turning camera."""

from collections import deque

import cv2
import numpy as np

from saccadia.attention.saliency.egomotion import brightening, leftover_motion
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Image
from saccadia.robot.env.observation import View

_CORNERS = 48
_SPECK = np.ones((2, 2), np.uint8)


class FrameDifference:
    """Finds the pixels that changed between frames, once the head's own turn is undone.

    Args:
        camera: The rig's camera.
        width: The most pixels across at which to work.
        lag: How many frames back the one is that each is compared with.
    """

    def __init__(self, camera: Pinhole, width: int, lag: int = 1) -> None:
        width = min(width, camera.width)
        self.camera = camera.resized(width, max(8, round(camera.height * width / camera.width)))
        """The geometry of the masks that `moving` returns."""
        self._size = (self.camera.width, self.camera.height)
        self._earlier: deque[tuple[Image, Pose]] = deque(maxlen=lag)

    def moving(self, view: View, threshold: float) -> Image:
        """Return a mask of where `view` differs from the earlier one by over `threshold` greys."""
        grey = cv2.cvtColor(view.image, cv2.COLOR_RGB2GRAY)
        grey = cv2.resize(grey, self._size, interpolation=cv2.INTER_AREA)
        before, pose = self._earlier[0] if self._earlier else (grey, view.frame_pose)
        self._earlier.append((grey, view.frame_pose))
        if pose != view.frame_pose:
            before = self._aligned(before, pose, grey, view.frame_pose)
        # Flicker and auto-exposure scale the whole picture.
        gain = brightening(before[::4, ::4], grey[::4, ::4])
        change = cv2.GaussianBlur(grey - before * np.float32(gain), (3, 3), 0)
        mask = (np.abs(change) > threshold).astype(np.uint8)
        return cv2.morphologyEx(mask, cv2.MORPH_OPEN, _SPECK)

    def _aligned(self, before: Image, pose: Pose, now: Image, now_pose: Pose) -> Image:
        """Turn `before` to the present pose; what it never saw is taken from `now`."""
        turn = self.camera.homography(pose, self.camera, now_pose)
        # The poses are only estimates, and a slip of one pixel lights up every edge.
        corners = cv2.goodFeaturesToTrack(now, _CORNERS, 0.02, self.camera.width / 12)
        if corners is not None:
            slip = leftover_motion(before, now, turn, corners.reshape(-1, 2), trust=1.0)
            turn = turn if slip is None else slip @ turn
        unseen = cv2.BORDER_TRANSPARENT
        return cv2.warpPerspective(before, turn, self._size, now.copy(), borderMode=unseen)
