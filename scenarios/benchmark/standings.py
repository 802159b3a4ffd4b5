"""Who may be ranked on one figure, and whether the leader's win is shown.

A win is shown when the leader's paired 95% interval excludes zero against every rival. Since all
of them must, the number of rivals needs no correction (an intersection-union test).
"""

import math
from typing import NamedTuple

from saccadia.scenarios.benchmark.intervals import Interval
from saccadia.scenarios.benchmark.suites import Pool, Suite
from saccadia.scenarios.metrics.summary import FOUND_SHARE, METRICS

_NOTHING = Interval(math.nan, math.nan)

# A time is cut short by the episode's end unless another metric reaches this value.
_CENSORING = {
    "time_to_find_s": ("targets_seen", FOUND_SHARE - 1e-9),
    "time_to_notice_s": ("targets_seen", 1e-9),
    "time_to_acquire_s": ("time_on_target", 1e-9),
}
_WON_BY_IDLING = {
    "travel_deg",
    "shake_deg",
    "reversals",
    "commands_sent",
    "overshoot_deg",
    "identity_switches",
    "unreported_switches",
}
_LEAST_TRAVEL_DEG = 1.0
_LEAST_SHARE_OF_BEST = 0.5


class Standing(NamedTuple):
    """One policy's figure, and all that qualifies it."""

    interval: Interval
    episodes: int
    """How many have a value."""
    owed: int
    """How many should have one; 0 if the policy was not planned for the whole pool."""
    censored: int
    """How many ended before the time was reached, which makes the mean a lower bound."""
    is_idle: bool
    """Whether the figure may be good only because the policy does not do the task."""

    @property
    def is_complete(self) -> bool:
        """Whether it rests on the same episodes as any other complete figure."""
        return 0 < self.owed == self.episodes

    @property
    def is_reached(self) -> bool:
        """Whether any episode has a value that is more than a bound."""
        return self.censored < self.episodes


class Standings:
    """Every policy's figure for one metric in one pool of a suite."""

    def __init__(self, suite: Suite, metric: str, pool: Pool) -> None:
        self.suite, self.metric, self.pool = suite, metric, pool
        self.sign = 1 if METRICS[metric].better == "higher" else -1
        self.scale = 100.0 if METRICS[metric].unit == "%" else 1.0
        self._seeds = [suite.scored(metric, scenario) for scenario in pool.scenarios]
        self.size = pool.size([len(seeds) for seeds in self._seeds])
        idle = self._idle() if metric in _WON_BY_IDLING and suite.task != "rest" else set()
        self.of = {policy: self._standing(policy, policy in idle) for policy in suite.policies}

    def leagues(self) -> list[list[str]]:
        """Return the policies that compete, in one list for each detector and one for none."""
        leagues: dict[str, list[str]] = {}
        for policy in self.suite.policies:
            if policy not in self.suite.oracles:
                leagues.setdefault(self.suite.detectors[policy], []).append(policy)
        return list(leagues.values())

    def ranked(self, league: list[str]) -> list[str]:
        """Return those of a league that have a fair figure, the best first."""
        fair = [name for name in league if self.of[name].is_complete and not self.of[name].is_idle]
        return sorted(fair, key=lambda name: (not self.of[name].is_reached, -self.merit(name)))

    def merit(self, policy: str) -> float:
        """Return a policy's mean, signed so that more is better, less any rounding error."""
        return round(self.sign * self.of[policy].interval.mean, 9)

    def has_repeats(self, policy: str) -> bool:
        """Whether a policy's sample is large enough for an interval, if its values vary."""
        counts = [len(column) for column in self._columns(self.metric, policy)]
        return (sum if self.pool.by_person or self.pool.unit == "clip" else min)(counts) > 1

    def difference(self, ours: str, theirs: str) -> Interval:
        """Return `ours` less `theirs`, episode by episode; NaN unless both are complete."""
        if not (self.of[ours].is_complete and self.of[theirs].is_complete):
            return _NOTHING
        pairs = zip(
            self._columns(self.metric, ours), self._columns(self.metric, theirs), strict=True
        )
        return self.pool.mean([{seed: a[seed] - b[seed] for seed in a} for a, b in pairs])

    def beats(self, ours: str, theirs: str) -> bool:
        """Whether `ours` is shown to be better. A lower bound on a time can only lose."""
        if self.pool.unit == "noise seed" or self.of[ours].censored or self.of[ours].is_idle:
            return False
        difference = self.difference(ours, theirs)
        return difference.excludes_zero and self.sign * difference.mean > 0

    def rivals(self, policy: str, league: list[str]) -> list[str]:
        """Return those whom `policy` must beat. One with episodes missing cannot be beaten."""
        return [n for n in league if n != policy and self.of[n].owed and not self.of[n].is_idle]

    def winners(self) -> set[str]:
        """Return each league's leader, if it has rivals and is shown to beat them all."""
        winners = set()
        for league in self.leagues():
            for leader in self.ranked(league)[:1]:
                rivals = self.rivals(leader, league)
                if rivals and all(self.beats(leader, rival) for rival in rivals):
                    winners.add(leader)
        return winners

    def _columns(self, metric: str, policy: str) -> list[dict[int, float]]:
        return [self.suite.scores.by_seed(metric, policy, name) for name in self.pool.scenarios]

    def _standing(self, policy: str, is_idle: bool) -> Standing:
        if not all(policy in self.suite.planned[name] for name in self.pool.scenarios):
            return Standing(_NOTHING, 0, 0, 0, False)
        columns = self._columns(self.metric, policy)
        count, owed = sum(map(len, columns)), sum(map(len, self._seeds))
        # With episodes missing, a mean would weigh the scenarios unlike its neighbours.
        mean = self.pool.mean(columns) if count == owed or len(columns) == 1 else _NOTHING
        censored = 0
        if self.metric in _CENSORING:
            witness, needed = _CENSORING[self.metric]
            for times, shares in zip(columns, self._columns(witness, policy), strict=True):
                censored += sum(shares.get(seed, needed) < needed for seed in times)
        return Standing(mean, count, owed, censored, is_idle)

    def _idle(self) -> set[str]:
        """Return the policies that barely move, or do under half as well as their best rival."""

        def mean(metric: str, policy: str) -> float:
            columns = [column for column in self._columns(metric, policy) if column]
            return self.pool.mean(columns).mean

        success = "targets_seen" if self.suite.task == "search" else "time_on_target"
        idle = set()
        for league in self.leagues():
            shares = {policy: mean(success, policy) for policy in league}
            best = max((share for share in shares.values() if not math.isnan(share)), default=0.0)
            for policy, share in shares.items():
                is_off_target = share == 0 or share < _LEAST_SHARE_OF_BEST * best
                if is_off_target or mean("travel_deg", policy) < _LEAST_TRAVEL_DEG:
                    idle.add(policy)
        return idle
