"""Puts a webcam into a mode that has the rig's frame rate, and enough pixels for its view."""

import logging
import math
from typing import NamedTuple

import cv2

from saccadia.hal.cameras.lens import source_pinhole
from saccadia.hal.spec import CameraSpec

_COMMON_SIZES = (
    *((640, 480), (800, 600), (1280, 720), (1280, 960), (1600, 1200), (1920, 1080)),
    *((2560, 1440), (2592, 1944), (3840, 2160)),
)
_NEARLY = 0.95
_log = logging.getLogger(__name__)


class _Mode(NamedTuple):
    size: tuple[int, int]
    fps: float


def choose_mode(device: cv2.VideoCapture, spec: CameraSpec) -> None:
    """Set `device` to the smallest mode that serves `spec`, or else to the one that comes nearest.

    A webcam's view changes with the shape of its picture, so a calibrated one keeps its shape.
    """

    def merit(mode: _Mode) -> tuple[float, float]:
        sharpness = source_pinhole(spec, mode.size).focal_px / spec.pinhole.focal_px
        # A camera that does not say its rate reports 0.
        speed = (mode.fps or spec.fps) / spec.fps
        return min(_NEARLY, speed), min(_NEARLY, sharpness)

    if spec.stereo:
        _ask(device, spec.stereo.size, spec.fps)
        return
    size = spec.source_size or _current(device).size
    if spec.source_size is None and spec.width > size[0]:
        size = spec.width, spec.height
    best = first = _ask(device, size, spec.fps)
    is_chosen_by_user = spec.source_size is not None and spec.lens_fov_deg is None
    for size in () if is_chosen_by_user else _COMMON_SIZES:
        if merit(best) == (_NEARLY, _NEARLY):
            break
        mode = _ask(device, size, spec.fps)
        if spec.lens_fov_deg is None or same_shape(mode.size, first.size):
            best = max(best, mode, key=merit)
    if _current(device) != best:
        _ask(device, best.size, spec.fps)
    if merit(best) != (_NEARLY, _NEARLY):
        message = (
            "the camera's best mode for this rig is %d×%d at %g fps, which is slower or coarser"
            " than the rig asks; to use another, calibrate with --set camera.source_size=[W,H]"
        )
        _log.warning(message, *best.size, best.fps)


def same_shape(size: tuple[int, int], other: tuple[int, int]) -> bool:
    """Tell whether two picture sizes have one aspect ratio."""
    return math.isclose(size[0] * other[1], size[1] * other[0], rel_tol=0.02)


def _ask(device: cv2.VideoCapture, size: tuple[int, int], fps: float) -> _Mode:
    # Uncompressed video is too much for USB 2 beyond 640×480 at 30 fps.
    device.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    device.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
    device.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    device.set(cv2.CAP_PROP_FPS, round(fps))
    return _current(device)


def _current(device: cv2.VideoCapture) -> _Mode:
    width, height = device.get(cv2.CAP_PROP_FRAME_WIDTH), device.get(cv2.CAP_PROP_FRAME_HEIGHT)
    return _Mode(
        (max(1, round(width)), max(1, round(height))), max(0, device.get(cv2.CAP_PROP_FPS))
    )
