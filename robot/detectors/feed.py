"""When a detector is called, and when its result reaches the policy."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from saccadia.hal.geometry import Pose
from saccadia.hal.support.arrays import Image
from saccadia.robot.detectors.output import Detector, is_wanted, read_boxes
from saccadia.robot.detectors.results import DetectorResult
from saccadia.robot.detectors.settings import DetectorSettings
from saccadia.robot.env.observation import View

_ROUNDING_S = 1e-5
"""Times are sums of single-precision steps."""


class DetectorFeed(Protocol):
    """Where a policy's detections come from."""

    def reset(self) -> None:
        """Begin an episode."""

    def poll(self, view: View, time: float) -> DetectorResult | None:
        """Take in the view at `time`, and return the result that has arrived, if one has."""


class RunningFeed:
    """Calls a detector on the newest picture, one call at a time.

    Args:
        detector: The detector.
        settings: Its classes, rate and delay.
        is_real_time: Tells whether the rig goes by the wall clock. If so, the detector runs in a
            thread. If not, it runs in the loop and its result is held back for the stated delay.
    """

    def __init__(
        self,
        detector: Detector,
        settings: DetectorSettings,
        is_real_time: Callable[[], bool] = lambda: False,
    ) -> None:
        self._detector, self._settings, self._is_real_time = detector, settings, is_real_time
        self._thread = ThreadPoolExecutor(1, "detector")
        self.reset()

    def reset(self) -> None:
        self._awaited: Future[DetectorResult] | None = None
        self._due_at = 0.0
        self._called_at = -math.inf

    def poll(self, view: View, time: float) -> DetectorResult | None:
        arrived = self._collect(time)
        has_rested = time - self._called_at >= 1 / self._settings.detector_hz - _ROUNDING_S
        if self._awaited is None and has_rested and view.frame_is_new:
            self._call(view, time)
        return arrived or self._collect(time)

    def _collect(self, time: float) -> DetectorResult | None:
        if self._awaited is None or not self._awaited.done() or time < self._due_at - _ROUNDING_S:
            return None
        finished, self._awaited = self._awaited, None
        return finished.result()

    def _call(self, view: View, time: float) -> None:
        is_first, self._called_at = self._called_at == -math.inf, time
        # The detector gets a copy, since many draw on what they are given.
        job = view.image.copy(), time - view.frame_age, view.frame_pose, is_first
        if self._is_real_time():
            self._awaited, self._due_at = self._thread.submit(self._detect, *job), time
            return
        result = self._detect(*job)
        self._awaited, self._due_at = Future(), time + self._settings.detector_delay_s
        self._awaited.set_result(result)

    def _detect(self, image: Image, time: float, pose: Pose, is_first: bool) -> DetectorResult:
        # Resetting here keeps it from overlapping a call that the last episode left running.
        if is_first and hasattr(self._detector, "reset"):
            self._detector.reset()
        height, width = image.shape[:2]
        boxes = read_boxes(self._detector(image), width, height, self._settings.classes)
        return DetectorResult(time, pose, boxes)


class RelayedFeed:
    """Hands on results from elsewhere, such as a recording: those of `classes`, if any."""

    def __init__(self, classes: Sequence[str] = ()) -> None:
        self._classes = classes
        self.arriving: DetectorResult | None = None
        """What the next step is given."""

    def reset(self) -> None:
        self.arriving = None

    def poll(self, view: View, time: float) -> DetectorResult | None:
        result, self.arriving = self.arriving, None
        if result is None:
            return None
        boxes = tuple(
            found
            for found in result.boxes
            if is_wanted([found.label] if found.label else [], self._classes)
        )
        return result._replace(boxes=boxes)
