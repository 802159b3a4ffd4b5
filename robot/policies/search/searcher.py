"""Search alone: frames go into the mosaic, and gates come out of its plan."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from saccadia.attention.search.explorer import Explorer
from saccadia.attention.search.fixations import GazePath, gaze_path, sight
from saccadia.attention.search.gates import MAX_GATES
from saccadia.attention.search.settings import SearchSettings
from saccadia.attention.zones import Zone
from saccadia.hal.geometry import Pose, separation
from saccadia.robot.env.exposures import ExposureTimer
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Decision, PolicyContext
from saccadia.robot.policies.search.gate_visitor import GateVisitor

KEPT_FRAMES = 18_000
_REPAINT_S = 1.0


class Searcher(GateVisitor):
    """Searches the head's range, other than the `ignore` zones, heedless of motion."""

    def __init__(
        self,
        context: PolicyContext,
        settings: SearchSettings | None = None,
        ignore: Sequence[Zone] = (),
    ) -> None:
        self._ignore = ignore
        super().__init__(context, settings)

    def forget(self) -> None:
        super().forget()
        rig = self.context.rig
        self._camera = rig.camera.pinhole
        self.explorer = Explorer(self.settings, self._camera, rig.limits, self._ignore)
        self.tour: list[Pose] = []
        """The gates visited, up to the first `MAX_GATES`."""
        self._exposures = ExposureTimer()
        self._sights: deque[tuple[float, float, float, float]] = deque(maxlen=KEPT_FRAMES)
        self._frame_before: Pose | None = None
        self._painted, self._painted_at = Pose(), -math.inf

    def decide(self, view: View) -> Decision:
        self.take_in(view)
        return super().decide(view)._replace(saliency=self.explorer.gain_in_view(view.frame_pose))

    def take_in(self, view: View) -> None:
        """Note the frame's gaze gate, add the frame to the mosaic if it is sharp, and plan on."""
        if (interval := self._exposures.interval(view)) is not None:
            pose = view.frame_pose
            self._sights.append(
                (self.time - view.frame_age, *sight(self._camera, pose, view.depth))
            )
            moved, self._frame_before = separation(pose, self._frame_before or pose), pose
            is_sharp = moved <= math.radians(self.settings.shift_deg_s) * interval
            is_elsewhere = separation(pose, self._painted) > self._camera.fov / 8
            if is_sharp and (is_elsewhere or self.time > self._painted_at + _REPAINT_S):
                self.explorer.mosaic.add(view.image, view.depth, self._camera, pose)
                self._painted, self._painted_at = pose, self.time
        self.explorer.work()

    def next_gate(self, view: View) -> Pose | None:
        return self.explorer.next_gate(view.pose)

    def visited(self, gate: Pose) -> None:
        self.explorer.looked(gate)
        if len(self.tour) < MAX_GATES:
            self.tour.append(gate)

    def gaze(self) -> GazePath:
        """Return the 3-D gaze gates and fixations of the last `KEPT_FRAMES` frames."""
        rows = np.array(self._sights)
        return gaze_path(rows[:, 0], rows[:, 1:], math.radians(self.settings.shift_deg_s))
