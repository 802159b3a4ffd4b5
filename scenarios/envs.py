"""Builds the env behind every Gymnasium id: on a scenario, footage, a mount or a real rig."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from saccadia.hal.contracts import Backend
from saccadia.hal.devices import is_recording
from saccadia.hal.rig import Rig
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.settings import merge
from saccadia.robot.env.env import GazeEnv, GroundTruth, Reward
from saccadia.robot.env.observation_options import ObservationOptions
from saccadia.scenarios.backends import make_backend
from saccadia.scenarios.env_settings import (
    EnvChoice,
    EnvSettings,
    RigSource,
    ScenarioSource,
    given,
    resolve_env,
)
from saccadia.scenarios.rewards import find_reward

if TYPE_CHECKING:
    from saccadia.sim.mounted.mount import BulletMount


def make_env(
    scenario: ScenarioSource = None,
    *,
    backend: Backend | None = None,
    mount: "BulletMount | None" = None,
    rig: RigSource = None,
    width: int | None = None,
    height: int | None = None,
    fov_deg: float | None = None,
    reward: str | Reward | None = None,
    render_mode: str | None = None,
    pictures: bool = True,
    labels: bool = False,
    **options: Any,
) -> GazeEnv:
    """Build an env. With no `scenario`, `footage` or `mount`, it drives a real rig.

    Args:
        scenario: A built-in scenario's name, a TOML file, or that file's tables.
        backend: In place of a world, devices and a rig: your own supplier of a head and a camera.
        mount: In place of a world and devices: where the head rides in your own PyBullet world.
        rig: A rig file, or its tables. It overrides the scenario's own.
        width: The picture's width in pixels, overriding the rig's.
        height: Its height.
        fov_deg: Its horizontal view.
        reward: A built-in reward's name, a `module:factory` or a callable.
        render_mode: "rgb_array" to have `render` return the camera's picture, or "human" to show
            each one in a window.
        pictures: False leaves a simulated camera's pictures blank, for a policy that never looks.
        labels: Whether `info` holds each picture's true boxes and instance mask.
        **options: The observation options `depth`, `image_size`, `saliency_map` and `candidates`;
            and the keys of an `EnvChoice`, such as `footage`, `footage_fov_deg`, `boxes`, `follow`,
            `ptu`, `camera` and `seconds`.
    """
    choice = given(**{key: options.pop(key, None) for key in EnvChoice.model_fields})
    if stray := options.keys() - ObservationOptions.model_fields.keys():
        keywords = inspect.getfullargspec(make_env).kwonlyargs
        known = [*keywords, *EnvChoice.model_fields, *ObservationOptions.model_fields]
        raise unknown("env option", min(stray), known)
    view = given(width=width, height=height, fov_deg=fov_deg)
    chosen = {*given(scenario=scenario, rig=rig), *view, *choice} - {"seconds"}
    if backend is not None and chosen:
        raise InputError(f"a backend brings its own rig and world: leave out {min(chosen)}")
    others = {*given(scenario=scenario, backend=backend), *choice} - {"seconds"}
    if mount is not None and others:
        raise InputError(f"a mount brings its own world and devices: leave out {min(others)}")
    settings = replace(resolve_env(scenario, rig, {"camera": view}, **choice), mount=mount)
    return build_env(settings, options, backend, reward, render_mode, pictures, labels)


# Gymnasium asks an entry point which render modes it has, and builds the others on them.
make_env.metadata = GazeEnv.metadata  # type: ignore[attr-defined]


def build_env(
    settings: EnvSettings,
    options: Mapping[str, Any],
    backend: Backend | None = None,
    reward: str | Reward | None = None,
    render_mode: str | None = None,
    pictures: bool = True,
    labels: bool = False,
) -> GazeEnv:
    """Build an env from resolved settings. The other arguments are those of `make_env`."""
    scenario = settings.scenario
    task = scenario.task if scenario and scenario.is_scored else None
    observed = ObservationOptions.parse(merge({"depth": task == "search"}, options), "env option")
    make_reward = find_reward(reward, task)
    backend = backend or make_backend(settings, depth=observed.depth, pictures=pictures)
    truth = backend if isinstance(backend, GroundTruth) else None
    if labels and (truth is None or (scenario and not scenario.is_scored)):
        raise InputError("labels need ground truth: a scenario, or footage with boxes or masks")
    is_simulated = truth is not None or settings.mount is not None
    rig = Rig(backend, check_mount=not is_simulated and not is_recording(backend.spec.camera))
    scorer, seconds = make_reward(backend.spec), settings.seconds
    kinds = scenario.kinds if scenario else ()
    return GazeEnv(rig, scorer, truth, seconds, render_mode, observed, task, labels, kinds)
