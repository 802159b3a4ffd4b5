"""What the head does while there is nothing to look at."""

from saccadia.attention.modes import Mode
from saccadia.attention.presets import AttentionSettings
from saccadia.hal.contracts import Aim
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Decision, PolicyContext, has_arrived


class IdleBehaviour:
    """Holds still for a while, and then goes on holding, goes home or searches."""

    def __init__(self, context: PolicyContext, settings: AttentionSettings) -> None:
        self._home = context.rig.limits.home
        self._habit, self._after_s = settings.idle, settings.idle_after_s
        self._idle_s = 0.0
        self._search = None
        if settings.idle == "search":
            from saccadia.attention.search.settings import SearchSettings
            from saccadia.robot.policies.search.searcher import Searcher

            self._search = Searcher(context, SearchSettings(), ignore=settings.ignore)

    def interrupt(self) -> None:
        """Note that there is something to look at."""
        self._idle_s = 0.0
        if self._search is not None:
            self._search.interrupt()

    def decide(self, view: View, reason: str) -> Decision:
        """Choose an aim; `reason` says why there is no target."""
        self._idle_s += view.dt
        if self._habit == "hold" or self._idle_s < self._after_s:
            return Decision(Aim(view.pose), reason)
        if self._search is not None:
            self._search.time += view.dt
            searching = self._search.decide(view)
            return searching._replace(reason=f"idle, so searching: {searching.reason}", target=None)
        if not has_arrived(view.pose, self._home):
            return Decision(Aim(self._home), "idle, so going home", Mode.SACCADE)
        return Decision(Aim(self._home), "idle at home")
