"""One episode of the benchmark: all that decides its result, and how it is played."""

import hashlib
import importlib.metadata
import inspect
import json
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from saccadia.hal.spec import RigSpec
from saccadia.hal.support.files import files_named
from saccadia.hal.support.plugins import is_reference, module_of
from saccadia.robot.env.env import GazeEnv, Info
from saccadia.robot.loop import Step, closed_loop
from saccadia.scenarios.benchmark.dependencies import mesh_materials, modules_named, own_modules
from saccadia.scenarios.env_settings import EnvSettings
from saccadia.scenarios.envs import build_env
from saccadia.scenarios.metrics.summary import Metrics
from saccadia.scenarios.registry import POLICIES, env_options, make_policy
from saccadia.scenarios.scenario import Scenario


@dataclass(frozen=True)
class Episode:
    """A policy in a scenario. The same episode gives the same result in any process."""

    scenario: Scenario
    policy: str
    rig: RigSpec
    seed: int = 0
    seconds: float | None = None
    """None for the scenario's own length."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Keyword arguments of `make_policy`."""
    label: str = ""
    """What tables call the policy, if not by its name."""

    @property
    def name(self) -> tuple[str, str, int]:
        """What tells it from the others in a table."""
        return self.scenario.name, self.label or self.policy, self.seed

    def fingerprint(self) -> str:
        """Digest what the result depends on besides the seed, the user's own files included.

        The digest of `dependencies`, if there are any, comes after a "+".
        """
        facts = [
            importlib.metadata.version("saccadia"),
            self.scenario.model_dump(mode="json", exclude_defaults=True),
            self.rig.model_dump(mode="json", exclude_defaults=True),
            self.seconds or self.scenario.length,
            dict(self.options),
            [_file_digest(file) for file in self._named_modules()],
        ]
        others = [_file_digest(file) for file in self.dependencies()]
        return _digest(facts) + (f"+{_digest(others)}" if others else "")

    def dependencies(self) -> list[Path]:
        """Return what the user's named modules import, and the files that settings name."""
        named, world = self._named_modules(), self.scenario.world
        code = own_modules(modules_named([self.policy, dict(self.options)]))
        things = (*world.scenery, *world.actors) if world else ()
        meshes = dict.fromkeys(thing.file for thing in things if thing.file)
        materials = [file for mesh in meshes for file in mesh_materials(mesh)]
        files = files_named([code, self.scenario.files(), materials, self.options])
        return [file for file in dict.fromkeys(files) if file not in named]

    def _named_modules(self) -> list[Path]:
        return [
            Path(inspect.getfile(importlib.import_module(module_of(reference))))
            for reference in (self.policy, self.options.get("saliency"), self.options.get("cue"))
            if is_reference(reference)
        ]


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def started(episode: Episode) -> Iterator[tuple[GazeEnv, Iterator[Step]]]:
    """Yield the episode's env, just reset, and its steps, which are played on one core."""
    # A user's policy may draw on the global generators.
    random.seed(episode.seed)
    np.random.seed(episode.seed % 2**32)  # noqa: NPY002
    entry, scenario = POLICIES.find(episode.policy), episode.scenario
    if is_one_for_each_person(scenario):
        scenario = scenario.model_copy(update={"follow": episode.seed})
    options = env_options(episode.policy) if entry.factory else {"depth": entry.depth}
    cv2.setNumThreads(1)
    settings = EnvSettings(episode.rig, scenario, episode.seconds or scenario.length)
    with build_env(settings, options, pictures=entry.looks) as env, threadpool_limits(1):
        policy = make_policy(episode.policy, env, seed=episode.seed, **episode.options)
        yield env, closed_loop(env, policy, episode.seed)


def play(episode: Episode) -> Iterator[Info]:
    """Yield the info of the episode's reset, then of each step."""
    with started(episode) as (env, steps):
        yield env.info
        yield from (step.info for step in steps)


def is_one_for_each_person(scenario: Scenario) -> bool:
    """Tell whether a scenario has an episode for each person, whose id is then its seed."""
    is_open = scenario.follow is None and scenario.follow_box is None
    return scenario.footage is not None and scenario.task == "follow" and is_open


def score(episode: Episode) -> dict[str, float]:
    """Play an episode, and return its metrics."""
    metrics = Metrics(episode.rig.limits, episode.scenario.task)
    with started(episode) as (env, steps):
        metrics.add(env.info)
        for step in steps:
            metrics.add_step(step)
    return metrics.summary()
