"""Builds the env behind every Gymnasium id: on a scenario, on footage or on a real rig."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from saccadia.hal.contracts import Backend
from saccadia.hal.devices import is_recording
from saccadia.hal.rig import Rig
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.settings import merge
from saccadia.robot.env.env import GazeEnv, Reward
from saccadia.robot.env.observation_options import ObservationOptions
from saccadia.scenarios.backends import make_backend
from saccadia.scenarios.env_settings import (
    EnvSettings,
    RigSource,
    ScenarioSource,
    given,
    resolve_env,
)
from saccadia.scenarios.rewards import find_reward


def make_env(
    scenario: ScenarioSource = None,
    *,
    footage: str | Path | None = None,
    footage_fov_deg: float | None = None,
    ptu: str | None = None,
    camera: int | str | Path | None = None,
    backend: Backend | None = None,
    rig: RigSource = None,
    width: int | None = None,
    height: int | None = None,
    fov_deg: float | None = None,
    seconds: float | None = None,
    reward: str | Reward | None = None,
    render_mode: str | None = None,
    pictures: bool = True,
    **options: Any,
) -> GazeEnv:
    """Build an env. With neither `scenario` nor `footage`, it drives a real rig.

    Args:
        scenario: A built-in scenario's name, a TOML file, or that file's tables.
        footage: A video for the simulated head to look around in.
        footage_fov_deg: That video's horizontal view.
        ptu: A real head's device, pyserial URL or `module:factory`. With a scenario or footage:
            "emulator" or a `module:factory`, to rehearse that head in real time.
        camera: A real camera's index, URL, file or `module:factory`.
        backend: In place of all those and of the rig: your own supplier of a head and a camera.
        rig: A rig file, or its tables. It overrides the scenario's own.
        width: The picture's width in pixels, overriding the rig's.
        height: Its height.
        fov_deg: Its horizontal view.
        seconds: An episode's length. By default the scenario's or the video's; on a real rig, none.
        reward: A built-in reward's name, a `module:factory` or a callable.
        render_mode: "rgb_array" to have `render` return the camera's picture.
        pictures: False leaves a simulated camera's pictures blank, for a policy that never looks.
        **options: The observation options `depth`, `image_size`, `saliency_map` and `candidates`.
    """
    if stray := options.keys() - ObservationOptions.model_fields.keys():
        known = [*inspect.getfullargspec(make_env).kwonlyargs, *ObservationOptions.model_fields]
        raise unknown("env option", min(stray), known)
    view = given(width=width, height=height, fov_deg=fov_deg)
    choice: dict[str, Any] = given(
        footage=footage, footage_fov_deg=footage_fov_deg, ptu=ptu, camera=camera
    )
    if backend is not None and (clash := given(scenario=scenario, rig=rig) | view | choice):
        raise InputError(f"a backend brings its own rig and world: leave out {min(clash)}")
    settings = resolve_env(scenario, rig, {"camera": view}, seconds=seconds, **choice)
    return build_env(settings, options, backend, reward, render_mode, pictures)


# Gymnasium asks an entry point which render modes it has, and builds the others on them.
make_env.metadata = GazeEnv.metadata  # type: ignore[attr-defined]


def build_env(
    settings: EnvSettings,
    options: Mapping[str, Any],
    backend: Backend | None = None,
    reward: str | Reward | None = None,
    render_mode: str | None = None,
    pictures: bool = True,
) -> GazeEnv:
    """Build an env from resolved settings. The other arguments are those of `make_env`."""
    task = settings.scenario.task if settings.scenario else None
    observed = ObservationOptions.parse(merge({"depth": task == "search"}, options), "env option")
    make_reward = find_reward(reward, task)
    backend = backend or make_backend(settings, depth=observed.depth, pictures=pictures)
    truth = getattr(backend, "truth", None)
    truth = truth if callable(truth) else None
    rig = Rig(backend, check_mount=truth is None and not is_recording(backend.spec.camera))
    seconds = settings.seconds
    return GazeEnv(rig, make_reward(backend.spec), truth, seconds, render_mode, observed, task)
