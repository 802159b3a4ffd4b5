"""Builds the env behind every Gymnasium id: on a scenario, on footage or on a real rig."""

import inspect
import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from saccadia.hal.real import EMULATOR, is_recording
from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec, load_rig
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.settings import merge
from saccadia.robot.env.env import GazeEnv, Reward
from saccadia.robot.env.observation_options import ObservationOptions
from saccadia.scenarios.rewards import find_reward

if TYPE_CHECKING:
    from saccadia.hal.contracts import Backend
    from saccadia.scenarios.scenario import Scenario
    from saccadia.sim.footage import Footage
    from saccadia.sim.world.world import World

RigSource: TypeAlias = str | Path | Mapping[str, Any] | RigSpec | None


def make_env(
    scenario: "str | Path | Mapping[str, Any] | Scenario | None" = None,
    *,
    footage: str | Path | None = None,
    footage_fov_deg: float | None = None,
    ptu: str | None = None,
    camera: int | str | Path | None = None,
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
        ptu: A real head's device or pyserial URL. With a scenario or footage: "emulator", to run
            in real time through the serial driver.
        camera: A real camera's index, URL or file.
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
    _check_choice(scenario, footage, footage_fov_deg, ptu, camera)
    check_seconds(seconds)
    if isinstance(scenario, str | Path | Mapping):
        from saccadia.scenarios.scenario import load_scenario

        scenario = load_scenario(scenario)
    task = scenario.task if scenario else None
    senses = ObservationOptions.parse(merge({"depth": task == "search"}, options), "env option")
    make_reward = find_reward(reward, task)
    spec = resolve_rig(scenario, rig, width=width, height=height, fov_deg=fov_deg)
    backend: Backend
    truth = None
    if (world := _world(scenario, footage, footage_fov_deg)) is None:
        backend = _real_backend(spec, ptu, camera)
    else:
        from saccadia.sim.backend import SimBackend

        backend = simulation = SimBackend(
            spec,
            world,
            # A stereo rig finds its depth by matching, as a real one must.
            depth=senses.depth and not spec.camera.baseline_m,
            emulator=ptu is not None,
            renderer="tiles" if pictures else "none",
            randomise=scenario.randomise if scenario else None,
        )
        truth = simulation.truth
    seconds = seconds or (scenario.seconds if scenario else None)
    head = Rig(backend, check_mount=world is None and not is_recording(backend.spec.camera))
    return GazeEnv(head, make_reward(backend.spec), truth, seconds, render_mode, senses, task)


# Gymnasium asks an entry point which render modes it has, and builds the others on them.
make_env.metadata = GazeEnv.metadata  # type: ignore[attr-defined]


def resolve_rig(scenario: "Scenario | None", rig: RigSource, **camera: float | None) -> RigSpec:
    """Lay the user's rig over the scenario's, and the camera settings that are given over both."""
    if isinstance(rig, str | Path):
        rig = load_rig(rig)
    if isinstance(rig, RigSpec):
        rig = rig.model_dump(exclude_unset=True)
    tables = merge(scenario.rig if scenario else {}, rig or {})
    return RigSpec.parse(tables, "rig").updated({"camera": _given(**camera)}, "rig")


def check_seconds(seconds: float | None) -> None:
    """Refuse a length that no episode can have."""
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"seconds must be a number above 0, not {seconds}")


def _world(
    scenario: "Scenario | None", footage: str | Path | None, fov_deg: float | None
) -> "World | Footage | None":
    if footage is None or fov_deg is None:
        return scenario.world if scenario else None
    from saccadia.sim.footage import Footage

    return Footage(Path(footage), fov_deg)


def _real_backend(spec: RigSpec, ptu: str | None, camera: int | str | Path | None) -> "Backend":
    from saccadia.robot.calibration.hardware import real_backend

    source = str(camera) if isinstance(camera, Path) else camera
    devices = {"head": _given(port=ptu and str(ptu)), "camera": _given(source=source)}
    return real_backend(spec.updated(devices, "rig"))


def _given(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value is not None}


def _check_choice(
    scenario: object, footage: object, footage_fov_deg: object, ptu: object, camera: object
) -> None:
    if scenario is not None and footage is not None:
        raise InputError("give a scenario or footage, not both")
    if (footage is None) != (footage_fov_deg is None):
        raise InputError("--footage and --footage-fov (footage_fov_deg) go together: give both")
    if scenario is None and footage is None:
        if ptu == EMULATOR and camera is None:
            raise InputError("the emulator needs something to see: a scenario, footage or a camera")
    elif camera is not None or ptu not in (None, EMULATOR):
        raise InputError(
            "a real head or camera cannot look at a scenario or footage: leave that out, or use"
            f" the ptu {EMULATOR!r}"
        )
