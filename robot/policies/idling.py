"""What the head does while there is nothing to look at."""

from saccadia.attention.modes import Mode
from saccadia.attention.presets import AttentionSettings
from saccadia.attention.selection.activity import Activity
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.robot.env.observation import View
from saccadia.robot.policies.policy import Decision, PolicyContext, has_arrived

_LOOK_S = 0.6
"""How long it waits at one place before it considers another."""


class IdleBehaviour:
    """Returns to where things happen; or holds still, and after a while goes home or searches."""

    def __init__(
        self, context: PolicyContext, settings: AttentionSettings, activity: Activity | None
    ) -> None:
        self._limits, self._activity = context.rig.limits, activity
        self._home = self._limits.home
        self._goal: Pose | None = None
        self._looks_until_s = 0.0
        self._habit, self._after_s = settings.idle, settings.idle_after_s
        self._idle_s = 0.0
        self._search = None
        if settings.idle == "search":
            from saccadia.attention.search.settings import SearchSettings
            from saccadia.robot.policies.search.searcher import Searcher

            self._search = Searcher(context, SearchSettings(), ignore=settings.ignore)

    def interrupt(self) -> None:
        """Note that there is something to look at."""
        self._idle_s = self._looks_until_s = 0.0
        self._goal = None
        if self._search is not None:
            self._search.interrupt()

    def decide(self, view: View, reason: str, may_move: bool = True) -> Decision:
        """Choose an aim; `reason` says why there is no target."""
        self._idle_s += view.dt
        if self._habit == "return":
            self._goal = self._next_goal(view.pose) if may_move else None
            if self._goal is None or has_arrived(view.pose, self._goal):
                return Decision(Aim(self._goal or view.pose), reason)
            return Decision(Aim(self._goal), "returning to where things happen", Mode.SACCADE)
        if self._habit == "hold" or self._idle_s < self._after_s:
            return Decision(Aim(view.pose), reason)
        if self._search is not None:
            self._search.time += view.dt
            searching = self._search.decide(view)
            return searching._replace(reason=f"idle, so searching: {searching.reason}", target=None)
        if not has_arrived(view.pose, self._home):
            return Decision(Aim(self._home), "idle, so going home", Mode.SACCADE)
        return Decision(Aim(self._home), "idle at home")

    def _next_goal(self, pose: Pose) -> Pose | None:
        if self._goal is not None and not has_arrived(pose, self._goal):
            self._looks_until_s = self._idle_s + _LOOK_S
        if self._activity is None or self._idle_s < self._looks_until_s:
            return self._goal
        self._looks_until_s = self._idle_s + _LOOK_S
        best = self._activity.best_view(pose)
        return self._goal if best is None else self._limits.in_range(best)
