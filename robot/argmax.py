"""The baseline that chases the saliency map's peak."""

import math

from saccadia.attention.cues import Cue
from saccadia.attention.maxima import local_maxima
from saccadia.attention.modes import Mode
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.sight import Eyesight
from saccadia.hal.arrays import Array
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose, separation
from saccadia.robot.exposures import ExposureTimer
from saccadia.robot.observation import View
from saccadia.robot.policy import Decision, Policy, PolicyContext

_ARRIVED = math.radians(1)


class Argmax(Policy):
    """Aims at the peak of the controller's own map, with no gaze model. It is built alike."""

    def __init__(
        self,
        context: PolicyContext,
        settings: AttentionSettings,
        *,
        saliency: Cue | None = None,
        cue: Cue | None = None,
    ) -> None:
        super().__init__(context)
        self.settings = settings
        self._eyesight = Eyesight(settings, context.rig.camera.pinhole, saliency, cue)
        self.forget()

    def forget(self) -> None:
        self._eyesight.reset()
        self._exposures = ExposureTimer()
        self._peak: Pose | None = None
        self._map: Array | None = None

    def decide(self, view: View) -> Decision:
        interval = self._exposures.interval(view)
        if interval is not None and (
            sight := self._eyesight.update(view.image, interval, view.frame_pose)
        ):
            self._map = sight.saliency.clip(0, 1)
            cells, values = local_maxima(sight.saliency, 1)
            if values.sum() > self.settings.gaze.least_saliency:
                self._peak = Pose(
                    *sight.motion.grid.directions(cells[0], sight.motion.pose).tolist()
                )
        if self._peak is None:
            return Decision(Aim(view.pose), "no peak yet", saliency=self._map)
        mode = Mode.SACCADE if separation(self._peak, view.pose) > _ARRIVED else Mode.FIXATION
        return Decision(Aim(self._peak), "chasing the peak", mode, None, self._map, (self._peak,))
