"""The one policy that reads ground truth. It shows what the head's limits alone allow."""

from collections.abc import Callable

from saccadia.attention.modes import Mode
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import AngularVelocity, separation
from saccadia.robot.env.box import Box
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Decision, Policy, PolicyContext
from saccadia.scenarios.criteria import FOVEA, DwellTimer, angle_to_box, available, in_fovea
from saccadia.sim.truth import Truth, TruthTarget


class Oracle(Policy):
    """Goes to the nearest worthwhile target, and stays while it lasts or until it is found.

    Args:
        context: The spaces and the rig.
        truth: Returns the truth of the latest observation.
        task: The scenario's task.
    """

    def __init__(self, context: PolicyContext, truth: Callable[[], Truth], task: str) -> None:
        super().__init__(context)
        self._truth = truth
        self._is_search = task == "search"
        self.forget()

    def forget(self) -> None:
        self._dwells = DwellTimer()

    def start_following(self, box: Box, view: View) -> None:
        """Truth already says who it is."""

    def decide(self, view: View) -> Decision:
        truth = self._truth()
        if (target := self._choose(truth)) is None:
            return Decision(Aim(view.pose), "nothing is worth a look")
        mode = Mode.FIXATION if target.velocity == AngularVelocity() else Mode.PURSUIT
        if separation(truth.pose, target.direction) > FOVEA:
            mode = Mode.SACCADE
        aim = Aim(target.direction, target.velocity)
        return Decision(aim, f"told where the {target.kind} is", mode, target=target.id)

    def _choose(self, truth: Truth) -> TruthTarget | None:
        targets = available(truth, self.context.rig.limits)
        if self._is_search:
            self._dwells.add(truth.time, in_fovea(truth))
            targets = [target for target in targets if target.id not in self._dwells.completed]
        elif not targets:
            targets = [t for t in truth.targets if t.worth and t.id == self.decision.target]
        return min(
            targets,
            key=lambda target: (
                target.id != self.decision.target,
                angle_to_box(truth.pose, target),
            ),
            default=None,
        )
