"""The policy `search`, which gives way to sudden motion."""

from saccadia.attention.presets import PRESETS
from saccadia.attention.search.settings import SearchSettings
from saccadia.robot.env.observation import View
from saccadia.robot.policies.controller import AttentionPolicy
from saccadia.robot.policies.policy import Decision, PolicyContext
from saccadia.robot.policies.search.searcher import Searcher

_SEARCH_TO_MOTION = 2.0
"""In a scene that never stops moving, the search still gets this many times motion's share."""


class SearchPolicy(Searcher):
    """Searches, but lets the attention controller have the head when something starts to move."""

    def __init__(self, context: PolicyContext, settings: SearchSettings | None = None) -> None:
        self._attention = AttentionPolicy(context, PRESETS["robot"])
        super().__init__(context, settings)

    def forget(self) -> None:
        super().forget()
        self._attention.reset()
        self._followed_s = self._busy_until = 0.0
        self._passed_over: int | None = None

    def decide(self, view: View) -> Decision:
        longest_s = self.settings.give_way_s
        if longest_s:
            self._attention.time = self.time
            attention = self._attention.decide(view)
            if self._followed_s >= longest_s:
                self._followed_s, self._busy_until = 0.0, self.time + _SEARCH_TO_MOTION * longest_s
            if self.time < self._busy_until:
                # What is still moving when this spell of search ends is no longer sudden.
                self._passed_over = attention.target
            if attention.target not in (None, self._passed_over):
                self._followed_s += view.dt
                self.interrupt()
                self.take_in(view)
                return attention._replace(reason=f"giving way: {attention.reason}")
            self._followed_s = max(0.0, self._followed_s - view.dt / _SEARCH_TO_MOTION)
        return super().decide(view)
