"""The baseline that chases the saliency map's peak."""

from saccadia.attention.modes import Mode
from saccadia.attention.saliency.maxima import local_maxima
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Decision, has_arrived
from saccadia.robot.policies.saliency_policy import SaliencyPolicy


class Argmax(SaliencyPolicy):
    """Aims at the peak of the controller's own map, with no gaze model and so no target."""

    def forget(self) -> None:
        super().forget()
        self._peak: Pose | None = None

    def decide(self, view: View) -> Decision:
        if percept := self.see(view):
            cells, values = local_maxima(percept.saliency, 1)
            if values.sum() > self.settings.gaze.least_saliency:
                motion = percept.motion
                self._peak = Pose(*motion.grid.directions(cells[0], motion.pose).tolist())
        if self._peak is None:
            return Decision(Aim(view.pose), "no peak yet", saliency=self._map)
        mode = Mode.FIXATION if has_arrived(view.pose, self._peak) else Mode.SACCADE
        return Decision(Aim(self._peak), "chasing the peak", mode, None, self._map, (self._peak,))
