"""The env that a run's settings ask for."""

from typing import Any, NamedTuple

from saccadia.hal.errors import InputError
from saccadia.hal.redact import redact
from saccadia.hal.spec import RigSpec
from saccadia.robot.env import GazeEnv
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.film import Outside
from saccadia.scenarios.policies import env_options
from saccadia.scenarios.run_settings import RunSettings


class Setup(NamedTuple):
    """An env, and how a run's results refer to it and show it."""

    env: GazeEnv
    name: str
    scenario: str | dict[str, Any] | None = None
    """A built-in scenario's name, or all of a user's, since their file may change."""
    outside: Outside | None = None
    footage_frames: int = 0

    @property
    def steps(self) -> int | None:
        """About how many steps the run will take; None if there is no telling."""
        timed = round((self.env.seconds or 0) * self.env.rig.spec.camera.fps)
        return min(filter(None, (timed, self.footage_frames)), default=None)


def set_up(settings: RunSettings) -> Setup:
    """Build the env."""
    options = settings.model_dump(exclude={"format", "scenario", "seed", "policy"})
    options |= env_options(settings.policy.name)
    if settings.scenario is None and settings.footage is None:
        _check_devices(settings)
        env = make_env(**options)
        return Setup(env, redact(f"Camera {env.rig.spec.camera.source}"))
    return _simulated(settings, options)


def _simulated(settings: RunSettings, options: dict[str, Any]) -> Setup:
    from saccadia.hal.video import Video
    from saccadia.scenarios.scenario import Scenario, builtin_names, load_scenario
    from saccadia.sim.backend import SimBackend

    scenario, stored = None, settings.scenario
    if isinstance(stored, str):
        scenario = load_scenario(stored)
        if stored not in builtin_names():
            stored = scenario.model_dump(mode="json", exclude_unset=True)
    elif stored is not None:
        scenario = Scenario.parse(stored, "scenario")
    env = make_env(scenario, **options)
    assert isinstance(env.rig.backend, SimBackend)
    if scenario is not None:
        return Setup(env, scenario.name, stored, env.rig.backend.outside_view)
    video = Video(str(settings.footage))
    return Setup(env, video.path.name, None, env.rig.backend.outside_view, video.frame_count)


def _check_devices(settings: RunSettings) -> None:
    rig = RigSpec.parse(settings.rig, "rig")
    source = rig.camera.source if settings.camera is None else settings.camera
    if source is None and not (settings.ptu or rig.head.port):
        raise InputError("give a scenario from `saccadia list`, --footage, or --ptu and --camera")
    for address in map(str, (source, rig.camera.right_source)):
        if "***" in address and address == redact(address):
            raise InputError(f"{address}: passwords are not stored, so give the address again")
