"""A live video source, read without pause so that its newest picture is always at hand."""

import os
import threading
from pathlib import Path
from typing import NamedTuple

import cv2

from saccadia.hal.cameras.webcam import choose_mode
from saccadia.hal.clock import Clock
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Image
from saccadia.hal.support.errors import DeviceError
from saccadia.hal.support.redact import redact

_OPEN_S = 8.0
_READ_S = 3.0
_RETRY_S = 0.25


class Arrival(NamedTuple):
    """A BGR picture, and when it came."""

    picture: Image
    time: float


class Stream:
    """An index, device or URL that OpenCV can open. It is reopened whenever it fails."""

    def __init__(self, source: int | str, spec: CameraSpec, clock: Clock) -> None:
        self._source = source
        self._spec = spec
        self._clock = clock
        self._newest: Arrival | None = None
        self._changed = threading.Condition()
        self._closed = threading.Event()
        # OpenCV and FFmpeg print their own complaints, with the URL's password in them.
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        device = self._open()
        if not device.isOpened():
            raise DeviceError(f"camera {redact(str(source))}: {_why_not_open(source)}")
        self._thread = threading.Thread(
            target=self._run, args=(device,), name="saccadia-camera", daemon=True
        )
        self._thread.start()
        with self._changed:
            self._changed.wait_for(lambda: self._newest, _OPEN_S)
        if self._newest is None:
            self.close()
            problem = "it opens but gives no frames; close any other program that uses it"
            raise DeviceError(f"camera {redact(str(source))}: {problem}")

    def newest(self, after: float = 0.0, deadline: float = 0.0) -> Arrival:
        """Wait until `deadline` at most for a picture later than `after`; return the newest."""
        with self._changed:
            assert self._newest is not None
            if self._newest.time <= after:
                self._changed.wait(deadline - self._clock.now())
            return self._newest

    def close(self) -> None:
        """Release the device."""
        self._closed.set()
        self._thread.join(_OPEN_S)

    def _open(self) -> cv2.VideoCapture:
        source, spec = self._source, self._spec
        if isinstance(source, int) or Path(source).is_char_device():
            device = cv2.VideoCapture(source)
            if device.isOpened():
                choose_mode(device, spec)
            return device
        settings = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: int(_OPEN_S * 1000),
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: int(_READ_S * 1000),
            # Each further decoding thread would hold back one more frame.
            cv2.CAP_PROP_N_THREADS: 1,
        }
        return cv2.VideoCapture(source, cv2.CAP_FFMPEG, [n for p in settings.items() for n in p])

    def _run(self, device: cv2.VideoCapture) -> None:
        while not self._closed.is_set():
            grabbed, time = device.grab(), self._clock.now()
            decoded, picture = device.retrieve() if grabbed else (False, None)
            if decoded and picture is not None:
                with self._changed:
                    self._newest = Arrival(picture, time)
                    self._changed.notify_all()
                continue
            device.release()
            if not self._closed.wait(_RETRY_S):
                device = self._open()
        device.release()


def _why_not_open(source: int | str) -> str:
    if isinstance(source, str) and "://" in source:
        return "no video there; check the address, the password and the network"
    device = Path(f"/dev/video{source}" if isinstance(source, int) else source)
    if not device.exists():
        return "no such camera or file; check its cable, or try another index"
    if not os.access(device, os.R_OK | os.W_OK):
        return "permission denied; run `sudo usermod -aG video $USER`, then log in again"
    return "it cannot be opened as a camera; close any other program that uses it"
