"""The head seen from just behind it, in its world, with its field of view drawn in."""

from itertools import product

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose, rotation_camera_to_base
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.render.bullet import has_pybullet
from saccadia.sim.render.bullet_scene import FAR_M, BulletScene, RenderCamera
from saccadia.sim.stage import Stage

_HEAD_BOX = np.array(list(product((-0.1, 0.1), (-0.1, 0.1), (-0.7, 0.08))))
_GAZE_COLOUR = (255, 196, 64)
_FRAME_AT, _NEAREST = 400.0, 0.08
"""How far off the frame is drawn, and where lines are cut, in the onlooker's distances."""
_SUBPIXEL_BITS = 4


class OutsideView:
    """An onlooker who stands still behind the head, with a horizontal view of `fov` radians.

    Without PyBullet the head itself is left out, and only its field of view is drawn.
    """

    def __init__(
        self, stage: Stage, scene: BulletScene, seen: Pinhole, fov: float, tilt: float
    ) -> None:
        self._stage, self._scene, self._seen = stage, scene, seen
        self._fov, self._pose = fov, Pose(0.0, tilt)
        self._axes = rotation_camera_to_base(self._pose)
        self._shows_head = has_pybullet()

    def draw(self, time: float, pose: Pose, size: tuple[int, int]) -> Image:
        """Return the picture at `time` in the episode, with the head's joints at `pose`."""
        camera = Pinhole.from_fov(*size, self._fov)
        picture = self._stage.behind_head(time, camera, self._eye(camera), self._pose)
        self._draw_gaze(picture, camera, pose)
        if self._shows_head:
            self._draw_head(picture, camera, pose)
        return picture

    def _eye(self, camera: Pinhole) -> Array:
        """The onlooker's place: further back in a narrow view, so that it keeps its size."""
        back = 1.05 * camera.focal_px / camera.height
        eye: Array = self._axes @ (0, -0.27, -back)
        return eye

    def _project(self, camera: Pinhole, points: Array) -> Array:
        projected: Array = (points - self._eye(camera)) @ self._axes @ camera.matrix.T
        return projected

    def _draw_gaze(self, picture: Image, camera: Pinhole, pose: Pose) -> None:
        right, bottom = self._seen.width - 0.5, self._seen.height - 0.5
        corners = np.array([(-0.5, -0.5), (right, -0.5), (right, bottom), (-0.5, bottom)])
        lens = self._project(camera, np.zeros(3))
        rim = self._project(camera, _FRAME_AT * lens[2] * self._seen.rays(corners, pose))
        lens, rim = lens / lens[2], rim / lens[2]
        beams = picture.copy()
        for corner in rim:
            _line(beams, lens, corner, 1)
        cv2.addWeighted(picture, 0.45, beams, 0.55, 0, picture)
        for corner, previous in zip(rim, np.roll(rim, 1, axis=0), strict=True):
            _line(picture, corner, previous, 2)

    def _draw_head(self, picture: Image, camera: Pinhole, pose: Pose) -> None:
        box = self._project(camera, _HEAD_BOX)
        pixels, size = box[:, :2] / box[:, 2:], (camera.width, camera.height)
        left, top = np.floor(pixels.min(axis=0)).clip(0, size).astype(int).tolist()
        right, bottom = np.ceil(pixels.max(axis=0)).clip(0, size).astype(int).tolist()
        centre = camera.matrix[0, 2] - left, camera.matrix[1, 2] - top
        focal, crop = (camera.focal_px, camera.focal_px), (right - left, bottom - top)
        lens = RenderCamera(self._eye(camera), self._axes, focal, centre, crop)
        rgba, depth = self._scene.shoot_head(pose, lens.finer(2))
        cover = (depth < FAR_M / 2).astype(np.float32)[..., None]
        head = cv2.resize(
            np.dstack([rgba[..., :3] * cover, cover]), crop, interpolation=cv2.INTER_AREA
        )
        behind = picture[top:bottom, left:right]
        behind[:] = behind * (1 - head[..., 3:]) + head[..., :3]


def _line(picture: Image, start: Array, end: Array, thickness: int) -> None:
    """Draw the part of a line, given in homogeneous pixels, that lies in front of the onlooker."""
    near, far = sorted((start, end), key=lambda point: float(point[2]))
    if far[2] <= _NEAREST:
        return
    if near[2] < _NEAREST:
        near = near + (far - near) * (_NEAREST - near[2]) / (far[2] - near[2])
    ends = ((point[:2] / point[2] * 2**_SUBPIXEL_BITS).clip(-1e8, 1e8) for point in (near, far))
    first, second = (point.astype(int).tolist() for point in ends)
    cv2.line(picture, first, second, _GAZE_COLOUR, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
