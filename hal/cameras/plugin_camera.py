"""A user's own camera, whose pictures may have any size, roll and distortion."""

from dataclasses import replace

import cv2
import numpy as np

from saccadia.hal.cameras.lens import Lens
from saccadia.hal.contracts import Camera, Capture
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.errors import DeviceError


class PluginCamera:
    """Makes `camera`'s pictures ideal and upright. One that carries intrinsics is so already."""

    def __init__(self, camera: Camera, spec: CameraSpec) -> None:
        self._camera, self._spec = camera, spec
        self._lens: Lens | None = None

    @property
    def source_size(self) -> tuple[int, int] | None:
        """The width and height of the camera's own pictures, once one has needed the lens."""
        return self._lens.size if self._lens else None

    def read(self, deadline: float) -> Capture:
        capture = self._camera.read(deadline)
        image = getattr(capture, "image", None)
        if not isinstance(image, np.ndarray) or image.dtype != np.uint8 or image.shape[2:] != (3,):
            raise DeviceError(f"camera {self._spec.source} must return a Capture of uint8 RGB")
        if capture.intrinsics is not None:
            return capture
        if self._lens is None or self._lens.size != image.shape[1::-1]:
            self._lens = Lens(self._spec, (image.shape[1], image.shape[0]))
        depth, right = capture.depth, capture.right_image
        return replace(
            capture,
            image=self._lens(image),
            depth=None if depth is None else self._lens(depth, cv2.INTER_NEAREST),
            right_image=None if right is None else self._lens(right),
        )

    def close(self) -> None:
        self._camera.close()
