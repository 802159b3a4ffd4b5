"""What the policies on a saliency map share: their settings, and the way from a view to a map."""

import numpy as np

from saccadia.attention.perception import Percept, Perception
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.saliency.cues import Cue
from saccadia.hal.support.arrays import Array
from saccadia.robot.detectors.results import DetectorResult
from saccadia.robot.env.exposures import ExposureTimer
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Policy, PolicyContext

_DETECTIONS_LAST_S = 1.0
"""How long after their arrival boxes stay in the map, if no newer ones come."""


class SaliencyPolicy(Policy):
    """A policy that decides on what `see` gives it.

    Args:
        context: The rig.
        settings: One of the presets, perhaps changed.
        saliency: A function from a picture to a map, which replaces the whole map.
        cue: Another such function, whose map is added.
    """

    def __init__(
        self,
        context: PolicyContext,
        settings: AttentionSettings,
        *,
        saliency: Cue | None = None,
        cue: Cue | None = None,
    ) -> None:
        super().__init__(context)
        self.settings = settings.complete()
        self._perception = Perception(settings, context.rig.camera.pinhole, saliency, cue)
        self.forget()

    def forget(self) -> None:
        self._perception.reset()
        self._exposures = ExposureTimer()
        self._map: Array | None = None
        """The latest map, for `Decision.saliency`."""
        self._result: DetectorResult | None = None
        self._result_arrived_at = 0.0

    def see(self, view: View, paint_boxes: bool = True) -> Percept | None:
        """Take in a view, with any detector's boxes as a cue; None if it tells nothing new."""
        if self.detections is not None:
            self._result, self._result_arrived_at = self.detections, self.time
        if (interval := self._exposures.interval(view)) is None:
            return None
        detected = self._detected(view) if paint_boxes else None
        if percept := self._perception.update(view.image, interval, view.frame_pose, detected):
            self._map = percept.saliency.clip(0, 1)
        return percept

    def _detected(self, view: View) -> Array | None:
        """Paint the latest boxes' scores on the map's grid, with the head's turn since undone."""
        result = self._result
        if result is None or self.time - self._result_arrived_at > _DETECTIONS_LAST_S:
            return None
        camera, grid = self.context.rig.camera.pinhole, self._perception.grid
        painted = np.zeros((grid.height, grid.width), np.float32)
        for (x, y, w, h), score, _ in result.boxes:
            corners = camera.directions(np.array([[x, y], [x + w, y + h]]) - 0.5, result.pose)
            cells = grid.pixels(corners, view.frame_pose) + np.array([[0.5], [1.5]])
            (left, top), (right, bottom) = cells.clip(0, (grid.width, grid.height)).astype(int)
            painted[top:bottom, left:right] = painted[top:bottom, left:right].clip(score)
        return painted
