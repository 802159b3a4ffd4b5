"""A real camera, or a stereo pair, on the head."""

import math
from contextlib import ExitStack

import cv2
import numpy as np

from saccadia.hal.cameras.lens import Lens
from saccadia.hal.cameras.stereo import Rectifier
from saccadia.hal.cameras.stream import Arrival, Stream
from saccadia.hal.cameras.webcam import same_shape
from saccadia.hal.clock import Clock
from saccadia.hal.contracts import Capture, Head
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Image
from saccadia.hal.support.errors import DeviceError

_NOISY_AFTER = 10
_BLANK_LEVELS = 8
_TURNED = math.radians(1)


class LiveCamera:
    """Delivers the newest picture, ideal and upright, stamped with its time of exposure.

    A frozen camera often repeats its last picture. A repeat does not count as new if the head has
    turned since, or if this camera's noise has been making every picture differ. A blank
    picture, as of an overexposed wall, rightly repeats.
    """

    def __init__(self, spec: CameraSpec, clock: Clock, head: Head) -> None:
        self._spec = spec
        self._clock = clock
        self._head = head
        with ExitStack() as stack:
            self._streams = []
            for source in (spec.source, spec.right_source):
                if source is not None:
                    self._streams.append(Stream(source, spec, clock))
                    stack.callback(self._streams[-1].close)
            self._arrival = self._streams[0].newest()
            self._lens = self._make_lens(_size(self._arrival.picture))
            self._rectifier = spec.stereo and Rectifier(spec.stereo, spec.pinhole)
            self._capture = self._develop(self._arrival)
            self._stack = stack.pop_all()
        self._changed_at = Pose()
        self._changes_at_rest = 0

    @property
    def source_size(self) -> tuple[int, int]:
        """The width and height of the camera's own pictures."""
        return self._lens.size

    def read(self, deadline: float) -> Capture:
        while True:
            earlier = self._arrival
            arrival = self._arrival = self._streams[0].newest(earlier.time, deadline)
            if arrival is not earlier and not self._is_frozen(arrival, earlier):
                self._capture = self._develop(arrival)
                return self._capture
            if self._clock.now() >= deadline:
                return self._capture

    def close(self) -> None:
        self._stack.close()

    def _is_frozen(self, arrival: Arrival, earlier: Arrival) -> bool:
        pose = self._head.state(arrival.time - self._spec.delay_s).pose
        if np.array_equal(arrival.picture[::4], earlier.picture[::4]):
            if np.ptp(arrival.picture[::4, ::4], axis=(0, 1)).max() < _BLANK_LEVELS:
                return False
            turned = separation(pose, self._changed_at) > _TURNED
            if self._changes_at_rest < _NOISY_AFTER:
                self._changes_at_rest = 0
            return turned or self._changes_at_rest > 0
        self._changes_at_rest += pose == self._changed_at
        self._changed_at = pose
        return False

    def _develop(self, arrival: Arrival) -> Capture:
        arrivals = [arrival, *(stream.newest() for stream in self._streams[1:])]
        if self._rectifier:
            pictures = list(self._rectifier(*(each.picture for each in arrivals)))
        else:
            pictures = [self._straighten(each.picture) for each in arrivals]
        left, *right = (cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) for picture in pictures)
        # A pair is as old as its older half, so that losing either camera shows.
        lost = [each.time for each in arrivals if each.time < arrival.time - 3 / self._spec.fps]
        time = min(lost, default=arrival.time) - self._spec.delay_s
        return Capture(left, time, right_image=right[0] if right else None)

    def _straighten(self, picture: Image) -> Image:
        if _size(picture) != self._lens.size:
            self._lens = self._make_lens(_size(picture))
        return self._lens(picture)

    def _make_lens(self, size: tuple[int, int]) -> Lens:
        spec = self._spec
        if spec.lens_fov_deg and spec.source_size and not same_shape(size, spec.source_size):
            raise DeviceError(
                "the camera was calibrated at {}×{} but gives {}×{}, so it is another one or in"
                " another mode: check --camera, or calibrate anew".format(*spec.source_size, *size)
            )
        return Lens(spec, size)


def _size(picture: Image) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]
