"""Sorts an evaluation into suites: the scenarios that may share a mean, and their sample."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from saccadia.scenarios.benchmark.episode import Episode, is_one_for_each_person
from saccadia.scenarios.benchmark.evaluation import Evaluation
from saccadia.scenarios.benchmark.intervals import Interval, Scores, interval, stratified
from saccadia.scenarios.metrics.summary import TASK_METRICS
from saccadia.scenarios.registry import detector_settings
from saccadia.scenarios.scenario import Scenario

SeedMeaning = Literal["seed", "noise seed", "person"]

_FIXED = "fixed worlds"
_PLURALS = {"person": "people"}


class Pool(NamedTuple):
    """Scenarios that make one figure, and what its interval treats as drawn at random.

    A "noise seed" replays the same clip, so it can show nothing about a policy in general.
    """

    label: str
    scenarios: tuple[str, ...]
    unit: SeedMeaning | Literal["clip"]
    by_person: bool = False
    """Whether each person has the same weight, and not each scenario."""

    def mean(self, columns: Sequence[Mapping[int, float]]) -> Interval:
        """Return the mean of values by seed, given one column for each scenario."""
        samples = [list(column.values()) for column in columns]
        if self.unit == "clip":
            return interval(statistics.fmean(sample) for sample in samples if sample)
        if self.by_person:
            return interval(value for sample in samples for value in sample)
        if self.unit == "seed" and len({frozenset(column) for column in columns}) == 1:
            # One seed's episodes share their random draws, so they count as one observation.
            return interval(statistics.fmean(c[seed] for c in columns) for seed in columns[0])
        return stratified(samples)

    def size(self, counts: Sequence[int]) -> str:
        """Say what a figure rests on, given each scenario's number of episodes."""
        if self.unit == "clip":
            return counted(len(counts), "clip")
        if self.unit == "person":
            clips = f" in {len(counts)} clips" if len(counts) > 1 else ""
            return counted(sum(counts), "person") + clips
        fewest, most = min(counts, default=0), max(counts, default=0)
        seeds = (f"{fewest} to " if fewest < most else "") + counted(most, self.unit)
        return f"{seeds} × {len(counts)} scenarios" if len(counts) > 1 else seeds


@dataclass
class Suite:
    """One task's scenarios from one source. No figure spans two suites."""

    task: str
    source: str
    unit: SeedMeaning
    scores: Scores
    planned: dict[str, dict[str, set[int]]] = field(default_factory=dict)
    """The seeds asked for, by scenario and then policy."""
    detectors: dict[str, str] = field(default_factory=dict)
    """Each policy's detector, or "". Only policies with the same one are rivals."""
    oracles: set[str] = field(default_factory=set)

    @property
    def title(self) -> str:
        """Its task and source."""
        return f"{self.task.capitalize()}: {self.source}"

    @property
    def policies(self) -> list[str]:
        """Those without a detector, then those with one, then the oracle."""
        return sorted(self.detectors, key=lambda name: (name in self.oracles, self.detectors[name]))

    def add(self, scenario: str, policy: str, seed: int, kind: str, detector: str = "") -> None:
        """Plan an episode. `policy` is a label, and `kind` the policy's name in the registry."""
        self.planned.setdefault(scenario, {}).setdefault(policy, set()).add(seed)
        self.detectors[policy] = detector or self.detectors.get(policy, "")
        if kind == "oracle":
            self.oracles.add(policy)

    def label(self, policy: str) -> str:
        """Name a policy, with any advantage that it was given."""
        if policy in self.oracles:
            return f"{policy} (bound)"
        return f"{policy} (+detector)" if self.detectors[policy] else policy

    def has(self, metric: str) -> bool:
        """Whether any episode has a value of the metric."""
        return not self.planned.keys().isdisjoint(self.scores.scenarios_with(metric))

    def scored(self, metric: str, scenario: str) -> set[int]:
        """Return the seeds in which a metric applies, or may once they have been played."""
        seeds: set[int] = set()
        for policy, planned in self.planned[scenario].items():
            seeds |= self.scores.by_seed(metric, policy, scenario).keys()
            seeds |= planned - self.scores.finished[scenario, policy]
        return seeds

    def pool(self, scenario: str) -> Pool:
        """Return the pool of one scenario."""
        return Pool(scenario, (scenario,), self.unit)

    def pools(self, metric: str) -> list[Pool]:
        """Return each scenario that has the metric, then their means. The last one decides."""
        names = tuple(name for name in self.planned if self.scored(metric, name))
        pools = [self.pool(name) for name in names]
        if len(names) < 2:
            return pools
        if self.unit == "person":
            people = Pool("all people", names, "person", by_person=True)
            return [*pools, Pool("mean of clips", names, "person"), people]
        return [*pools, Pool("mean", names, "seed" if self.unit == "seed" else "clip")]


def split_into_suites(evaluation: Evaluation) -> list[Suite]:
    """Return an evaluation's suites, task by task."""
    scores = Scores(evaluation.results)
    suites: dict[tuple[str, str, SeedMeaning], Suite] = {}
    for episode in evaluation.episodes:
        key = episode.scenario.task, *_source(episode.scenario)
        if key not in suites:
            suites[key] = Suite(*key, scores)
        suites[key].add(*episode.name, episode.policy, _detector(episode))
    return sorted(suites.values(), key=lambda s: (list(TASK_METRICS).index(s.task), s.source))


def counted(count: int, noun: str) -> str:
    """Write "1 person" or "19 people"."""
    return f"{count} {noun if count == 1 else _PLURALS.get(noun, noun + 's')}"


def _source(scenario: Scenario) -> tuple[str, SeedMeaning]:
    if is_one_for_each_person(scenario):
        return "real footage, each person in turn", "person"
    if scenario.footage is not None:
        return "real footage", "noise seed"
    if scenario.generator is not None:
        return f"generated worlds, {scenario.generator.split} split", "seed"
    return _FIXED, "seed"


def _detector(episode: Episode) -> str:
    settings = detector_settings(episode.policy, episode.options)
    return str(settings.detector) if settings.is_on else ""
