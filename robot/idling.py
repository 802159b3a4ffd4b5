"""What the head does while there is nothing to look at."""

import math
from typing import Literal

from saccadia.attention.modes import Mode
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import separation
from saccadia.robot.observation import View
from saccadia.robot.policy import Decision, Policy, PolicyContext

_AT_HOME = math.radians(1)


class Idler:
    """Holds still for `after_s`, and then goes on holding, goes home or searches."""

    def __init__(
        self, context: PolicyContext, habit: Literal["hold", "home", "search"], after_s: float
    ) -> None:
        self._home = context.rig.limits.home
        self._habit, self._after_s = habit, after_s
        self._idle_s = 0.0
        self._search: Policy | None = None
        if habit == "search":
            from saccadia.attention.search.settings import SearchSettings
            from saccadia.robot.search import SearchPolicy

            self._search = SearchPolicy(context, SearchSettings())

    def reset(self) -> None:
        """Begin an episode."""
        self.interrupt()
        if self._search is not None:
            self._search.reset()

    def interrupt(self) -> None:
        """Note that there is something to look at."""
        self._idle_s = 0.0

    def decide(self, view: View, reason: str) -> Decision:
        """Choose an aim; `reason` says why there is no target."""
        self._idle_s += view.dt
        if self._habit == "hold" or self._idle_s < self._after_s:
            return Decision(Aim(view.pose), reason)
        if self._search is not None:
            self._search.time += view.dt
            searching = self._search.decide(view)
            return searching._replace(reason=f"idle, so searching: {searching.reason}", target=None)
        if separation(view.pose, self._home) > _AT_HOME:
            return Decision(Aim(self._home), "idle, so going home", Mode.SACCADE)
        return Decision(Aim(self._home), "idle at home")
