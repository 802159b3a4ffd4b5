"""What every search policy shares: go to a gaze gate, dwell on it, and ask for the next."""

import math
from abc import abstractmethod

from saccadia.attention.modes import Mode
from saccadia.attention.search.settings import SearchSettings
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose, separation
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Decision, Policy, PolicyContext

_ARRIVED = 1 / 3
"""The dwell starts this near to the gate, in fovea radii."""
_LEAST_ARRIVED = math.radians(0.4)
"""The head does not correct a smaller error."""


class GateVisitor(Policy):
    """Visits the gates that a subclass chooses."""

    def __init__(self, context: PolicyContext, settings: SearchSettings | None = None) -> None:
        super().__init__(context)
        self.settings = settings or SearchSettings()
        self.forget()

    def forget(self) -> None:
        self._gate: Pose | None = None
        self._dwelt: float | None = None
        self._visits = 0

    @abstractmethod
    def next_gate(self, view: View) -> Pose | None:
        """Choose a gate within the head's range; None to wait and be asked again."""

    def visited(self, gate: Pose) -> None:
        """Note that the dwell on `gate` is complete."""

    def interrupt(self) -> None:
        """Give up the present gate, because the head is wanted elsewhere."""
        self._gate = self._dwelt = None

    def decide(self, view: View) -> Decision:
        if self._gate is not None:
            near = max(_ARRIVED * self.settings.fovea, _LEAST_ARRIVED)
            if separation(view.pose, self._gate) > near:
                self._dwelt = None
            else:
                self._dwelt = 0.0 if self._dwelt is None else self._dwelt + view.dt
                if self._dwelt >= self.settings.dwell_s:
                    self._visits += 1
                    self.visited(self._gate)
                    self._gate, self._dwelt = None, None
        if self._gate is None:
            self._gate = self.next_gate(view)
        if self._gate is None:
            return Decision(Aim(view.pose), "planning the search")
        if self._dwelt is None:
            return Decision(Aim(self._gate), f"turning to gate {self._visits + 1}", Mode.SACCADE)
        return Decision(Aim(self._gate), f"dwelling on gate {self._visits + 1}")
