"""The env that a run's settings ask for."""

from typing import TYPE_CHECKING, Any, NamedTuple

from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.redact import is_redacted, redact
from saccadia.robot.env.env import GazeEnv
from saccadia.scenarios.envs import make_env
from saccadia.scenarios.registry import env_options
from saccadia.scenarios.runs.settings import RunSettings
from saccadia.scenarios.runs.video import Outside

if TYPE_CHECKING:
    from saccadia.scenarios.scenario import Scenario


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


def find_scenario(settings: RunSettings) -> "Scenario | None":
    """Load the scenario, if the settings have one."""
    if settings.scenario is None:
        return None
    from saccadia.scenarios.scenario import load_scenario

    return load_scenario(settings.scenario)


def suited(settings: RunSettings, scenario: "Scenario | None") -> RunSettings:
    """Choose the policy `search` for a search, unless the settings choose another."""
    if scenario is None or scenario.task != "search" or settings.policy.is_stated:
        return settings
    searching = settings.policy.model_copy(update={"name": "search"})
    return settings.model_copy(update={"policy": searching})


def set_up(settings: RunSettings, scenario: "Scenario | None") -> Setup:
    """Build the env."""
    options = settings.model_dump(exclude={"format", "scenario", "seed", "policy"})
    options |= env_options(settings.policy.name)
    if scenario is None and settings.footage is None:
        _check_devices(settings)
        env = make_env(**options)
        return Setup(env, f"Camera {redact(str(env.rig.spec.camera.source))}")
    return _simulated(make_env(scenario, **options), settings, scenario)


def _simulated(env: GazeEnv, settings: RunSettings, scenario: "Scenario | None") -> Setup:
    from saccadia.hal.cameras.video import Video
    from saccadia.scenarios.scenario import builtin_names
    from saccadia.sim.backend import SimBackend

    assert isinstance(env.rig.backend, SimBackend)
    outside = env.rig.backend.outside_view
    if scenario is None:
        video = Video(str(settings.footage))
        return Setup(env, video.path.name, None, outside, video.frame_count)
    stored = settings.scenario
    if stored not in builtin_names():
        stored = scenario.model_dump(mode="json", exclude_unset=True)
    return Setup(env, scenario.name or "scenario", stored, outside)


def _check_devices(settings: RunSettings) -> None:
    rig = RigSpec.parse(settings.rig, "rig")
    source = rig.camera.source if settings.camera is None else settings.camera
    if source is None and not (settings.ptu or rig.head.port):
        raise InputError("give a scenario from `saccadia list`, --footage, or --ptu and --camera")
    for address in map(str, (source, rig.camera.right_source)):
        if is_redacted(address):
            raise InputError(f"{address}: passwords are not stored, so give the address again")
