"""The baseline that chases the saliency map's peak."""

import numpy as np

from saccadia.attention.maxima import local_maxima
from saccadia.attention.modes import Mode
from saccadia.attention.motion import MotionSaliency
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose, separation
from saccadia.robot.exposures import ExposureTimer
from saccadia.robot.observation import View
from saccadia.robot.policy import Decision, Policy


class Argmax(Policy):
    def __init__(self, context, settings, dynamics=None, saliency=None) -> None:
        super().__init__(context)
        self.settings = settings
        self.forget()

    def forget(self) -> None:
        self._timer = ExposureTimer()
        self._motion = MotionSaliency(self.settings.motion, self.context.rig.camera.pinhole)
        self._peak = self._map = None

    def decide(self, view: View) -> Decision:
        dt = self._timer.interval(view)
        motion = None if dt is None else self._motion.update(view.image, dt, view.frame_pose)
        if motion is not None:
            self._map = motion.saliency
            cells, _ = local_maxima(self._map, 1)
            if len(cells) and self._map.max() > 0.05:
                self._peak = Pose(*motion.grid.directions(cells[0], motion.pose).tolist())
        if self._peak is None:
            return Decision(Aim(view.pose), "nothing moves", saliency=self._map)
        mode = Mode.SACCADE if separation(self._peak, view.pose) > np.radians(1) else Mode.FIXATION
        return Decision(Aim(self._peak), "chasing the peak", mode, None, self._map, (self._peak,))
