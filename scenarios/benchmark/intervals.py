"""Means over seeds, with their 95% confidence intervals."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from scipy.special import stdtrit

from saccadia.scenarios.benchmark.journal import Result

_ROUNDING_ERROR = 1e-9


class Interval(NamedTuple):
    """A mean and the half-width of its interval; either is NaN without enough values."""

    mean: float
    margin: float

    @property
    def excludes_zero(self) -> bool:
        """Whether the whole interval lies on one side of zero."""
        return abs(self.mean) > self.margin

    def text(self, scale: float = 1.0, sign: str = "") -> str:
        """Write it, times `scale`, as "12.3 ± 0.4". A `sign` of "+" marks a difference."""
        if math.isnan(self.mean):
            return "–"
        size = max(abs(self.mean), self.margin) * scale
        places = 0 if size >= 100 else 1 if size >= 10 or scale > 1 else 2
        mean = f"{self.mean * scale:{sign}z.{places}f}"
        if math.isnan(self.margin):
            return mean
        # Rounding must not claim that a mean is exact.
        return f"{mean} ± {max(self.margin * scale, 10.0**-places):.{places}f}"


def interval(values: Iterable[float]) -> Interval:
    """Return the mean of `values`, with Student's interval.

    Values that are all the same give none: they may be one episode played many times.
    """
    return stratified([list(values)])


def stratified(strata: Sequence[Sequence[float]]) -> Interval:
    """Return the mean of independent samples' means, with the Welch–Satterthwaite interval."""
    if not (strata and all(strata)):
        return Interval(math.nan, math.nan)
    mean = statistics.fmean(map(statistics.fmean, strata))
    if min(map(len, strata)) < 2:
        return Interval(mean, math.nan)
    variances = [(statistics.variance(sample) / len(sample), len(sample) - 1) for sample in strata]
    total = sum(variance for variance, _ in variances)
    if math.sqrt(total) < _ROUNDING_ERROR:
        return Interval(mean, math.nan)
    freedom = total**2 / sum(variance**2 / degrees for variance, degrees in variances)
    return Interval(mean, float(stdtrit(freedom, 0.975)) * math.sqrt(total) / len(strata))


def paired(ours: Mapping[int, float], theirs: Mapping[int, float]) -> Interval:
    """Return the mean of `ours` less `theirs` over the seeds that both have."""
    return interval(value - theirs[seed] for seed, value in ours.items() if seed in theirs)


class Scores:
    """An evaluation's results, by scenario and policy in the order that they first appear."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.scenarios = list(dict.fromkeys(result.scenario for result in results))
        self.policies = list(dict.fromkeys(result.policy for result in results))
        self.finished: dict[tuple[str, str], set[int]] = defaultdict(set)
        """The seeds that have a result, by scenario and policy."""
        self._values: dict[tuple[str, str, str], dict[int, float]] = defaultdict(dict)
        for scenario, policy, seed, _, metrics in results:
            self.finished[scenario, policy].add(seed)
            for metric, value in metrics.items():
                if not math.isnan(value):
                    self._values[metric, policy, scenario][seed] = value

    def by_seed(self, metric: str, policy: str, *scenarios: str) -> dict[int, float]:
        """Return a metric's mean over `scenarios`, for each seed that has it in all of them."""
        columns = [self._values[metric, policy, scenario] for scenario in scenarios]
        return {
            seed: statistics.fmean(column[seed] for column in columns)
            for seed in (columns[0] if columns else ())
            if all(seed in column for column in columns)
        }

    def interval(self, metric: str, policy: str, *scenarios: str) -> Interval:
        """Return the mean of `by_seed`."""
        return interval(self.by_seed(metric, policy, *scenarios).values())

    def scenarios_with(self, metric: str) -> list[str]:
        """Return the scenarios to which a metric applies."""
        return [
            scenario
            for scenario in self.scenarios
            if any(self._values[metric, policy, scenario] for policy in self.policies)
        ]
