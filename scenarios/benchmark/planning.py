"""Checks what an evaluation is asked for, and lists its episodes."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from saccadia.attention.dynamics import load_dynamics
from saccadia.hal.limits import Limits
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.plugins import is_reference, load_callable
from saccadia.hal.support.settings import merge
from saccadia.scenarios.benchmark.episode import Episode, is_one_for_each_person
from saccadia.scenarios.clip_folders import clip_scenarios, is_footage, truth_files
from saccadia.scenarios.env_settings import RigSource, given, resolve_env
from saccadia.scenarios.plans import beyond_range, plan_episode
from saccadia.scenarios.registry import POLICIES, policy_settings
from saccadia.scenarios.scenario import Scenario, builtin_names, load_scenario
from saccadia.sim.footage.clip import open_clip, out_of_range, people

MAX_EPISODES = 1_000_000

_log = logging.getLogger(__name__)


class _Entrant(NamedTuple):
    """A policy with its settings, under the label that tables give it."""

    label: str
    policy: str
    options: dict[str, Any]


def plan_episodes(
    scenarios: Iterable[str | Path | Scenario],
    policies: Iterable[str],
    seeds: Sequence[int],
    *,
    rig: RigSource = None,
    seconds: float | None = None,
    footage_fov_deg: float | None = None,
    presets: Sequence[str] = (),
    model: Path | None = None,
    saliency: str | None = None,
    detector: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> list[Episode]:
    """Check every input, and list an episode for each scenario, policy and seed.

    Args:
        scenarios: Names, files, clips or folders of clips; none for the built-in ones, but for
            the test split.
        policies: Names or `module:factory`; `attention[follow]` is one with a preset.
        seeds: The seeds. To follow on footage, the people's ids take their place.
        rig: A rig file or its tables, laid over each scenario's.
        seconds: Each episode's length, in place of the scenario's.
        footage_fov_deg: The view of clips that no scenario file describes.
        presets: For the policies that take one, side by side; `paper` keeps its own.
        model: A gaze model, for the same.
        saliency: A `module:factory` that replaces their saliency map.
        detector: For the policies that can use one.
        settings: Tables of changes: `rig`, `weather`, `policy` for every policy, or one by a
            policy's name.
    """
    shared = given(model=model and load_dynamics(model), saliency=saliency)
    variants = _variants(policies, presets)
    tables = _tables(settings or {}, [*variants, *(name for name, _ in variants.values())])
    entrants = _entrants(variants, shared, detector, tables)
    loaded = _scenarios(scenarios, footage_fov_deg)
    if len(loaded) * len(entrants) * len(seeds) > MAX_EPISODES:
        raise InputError(f"that is more than the limit of {MAX_EPISODES:,} episodes")
    episodes = []
    for asked in loaded:
        env = resolve_env(
            asked, rig, tables.get("rig"), seconds=seconds, weather=tables.get("weather")
        )
        scenario, spec = env.scenario or asked, env.rig
        own_seeds = _seeds(scenario, spec.limits, seeds)
        for label, policy, options in entrants:
            first = Episode(scenario, policy, spec, 0, seconds, options, label)
            episodes += [replace(first, seed=seed) for seed in own_seeds]
    return episodes


def _scenarios(
    sources: Iterable[str | Path | Scenario], footage_fov_deg: float | None
) -> list[Scenario]:
    found, sources = [], list(sources)
    # A shell's `clips/*` names the ground truth too.
    truths = truth_files(Path(source) for source in sources if not isinstance(source, Scenario))
    for source in sources:
        if isinstance(source, Scenario):
            found.append(source)
            continue
        if Path(source) in truths:
            continue
        is_clip = source not in builtin_names() and is_footage(Path(source))
        found += (
            clip_scenarios(Path(source), footage_fov_deg) if is_clip else [load_scenario(source)]
        )
    if footage_fov_deg is not None and not any(scenario.footage for scenario in found):
        raise InputError("--footage-fov goes with a clip, or a folder of them")
    if not found:
        builtin = map(load_scenario, builtin_names())
        found = [
            each for each in builtin if not (each.generator and each.generator.split == "test")
        ]
    loaded: dict[str, Scenario] = {}
    for scenario in found:
        if loaded.setdefault(scenario.name, scenario) != scenario:
            raise InputError(f"two different scenarios are named {scenario.name!r}: rename one")
    return list(loaded.values())


def _seeds(scenario: Scenario, limits: Limits, seeds: Sequence[int]) -> Sequence[int]:
    """Refuse footage that cannot be scored, and return the scenario's seeds."""
    if scenario.footage is None:
        return seeds
    if not scenario.is_scored:
        raise InputError(f"{scenario.name}: footage needs boxes or masks to be scored by")
    plan_episode(scenario, limits, np.random.default_rng(0))
    open_clip(scenario.footage)
    if not is_one_for_each_person(scenario):
        return seeds
    ids, beyond = people(scenario.footage), out_of_range(scenario.footage, limits)
    if left_out := ", ".join(f"id {id_}" for id_ in ids if id_ in beyond):
        message = "%s leaves out those who start %s: %s"
        _log.warning(message, scenario.name, beyond_range(limits), left_out)
    return [id_ for id_ in ids if id_ not in beyond]


def _takes_preset(name: str) -> bool:
    return POLICIES.find(name).preset is not None and name != "paper"


def _variants(policies: Iterable[str], presets: Sequence[str]) -> dict[str, tuple[str, str | None]]:
    """Return each label's policy and preset."""
    variants: dict[str, tuple[str, str | None]] = {}
    presets = list(dict.fromkeys(map(str.lower, presets)))
    for label in (name if is_reference(name) else name.lower() for name in policies):
        if named := re.fullmatch(r"([\w-]+)\[(.+)\]", label):
            if not _takes_preset(named[1]):
                raise InputError(f"the policy {named[1]} takes no preset")
            variants[label] = named[1], named[2]
        elif len(presets) > 1 and _takes_preset(label):
            variants |= {f"{label}[{preset}]": (label, preset) for preset in presets}
        else:
            variants[label] = label, presets[0] if presets and _takes_preset(label) else None
    if presets and not any(preset in presets for _, preset in variants.values()):
        raise InputError("--preset is for attention and argmax, and neither is evaluated")
    return variants


def _tables(settings: Mapping[str, Any], policies: list[str]) -> dict[str, Mapping[str, Any]]:
    """Return the tables of settings under the names of what they change."""
    names = ("rig", "weather", "policy", *policies)
    known = {next(iter(merge({name: 0}, {}))): name for name in names}
    tables = {}
    for key, table in merge(settings, {}).items():
        if key not in known:
            raise unknown("table of settings", key, known.values())
        if not isinstance(table, Mapping):
            raise InputError(f"{key} is a table: give one of its settings, as {key}.NAME=VALUE")
        tables[known[key]] = table
    return tables


def _entrants(
    variants: Mapping[str, tuple[str, str | None]],
    shared: Mapping[str, Any],
    detector: str | None,
    tables: Mapping[str, Mapping[str, Any]],
) -> list[_Entrant]:
    """Check each policy's keyword arguments."""
    names = [name for name, _ in variants.values()]
    if shared and not any(map(_takes_preset, names)):
        raise InputError(f"--{min(shared)} is for attention and argmax, and neither is evaluated")
    if detector and not any(POLICIES.find(name).takes_detector for name in names):
        raise InputError("none of these policies takes a --detector")
    if "saliency" in shared:
        load_callable(shared["saliency"])
    entrants = []
    for label, (name, preset) in variants.items():
        changes = given(detector=detector if POLICIES.find(name).takes_detector else None)
        for table in ("policy", name, label):
            changes = merge(changes, tables.get(table, {}))
        if not is_reference(name):
            policy_settings(name, preset, changes)
        options = {**given(preset=preset), **(shared if _takes_preset(name) else {}), **changes}
        entrants.append(_Entrant(label, name, options))
    return entrants
