"""A run's settings once they are resolved, and the env that they ask for."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from saccadia.hal.support.errors import InputError
from saccadia.hal.support.redact import redact
from saccadia.robot.env.env import GazeEnv
from saccadia.robot.policies.policy import Policy
from saccadia.scenarios.env_settings import EnvSettings, resolve_env
from saccadia.scenarios.envs import build_env
from saccadia.scenarios.registry import env_options
from saccadia.scenarios.runs.policy_choice import PolicyChoice
from saccadia.scenarios.runs.report_video import Outside
from saccadia.scenarios.runs.settings import SettingsFile

if TYPE_CHECKING:
    from saccadia.scenarios.scenario import Scenario


@dataclass(frozen=True)
class RunSettings:
    """All that decides a run, checked, and the tables that it was resolved from."""

    env: EnvSettings
    policy: PolicyChoice
    seed: int
    given: SettingsFile

    @classmethod
    def resolve(cls, given: SettingsFile) -> Self:
        """Refuse what is wrong with `given`, before any device is opened."""
        choice = given.model_dump(exclude={"format", "scenario", "rig", "seed", "policy"})
        env, policy = resolve_env(given.scenario, given.rig, **choice), given.policy
        if env.scenario is None and env.rig.camera.source is None and not env.rig.head.port:
            raise InputError(
                "give a scenario from `saccadia list`, --footage, or --ptu and --camera"
            )
        if env.scenario and env.scenario.task == "search" and not policy.is_stated:
            policy = policy.model_copy(update={"name": "search"})
        policy.check()
        return cls(env, policy, given.seed, given.model_copy(update={"policy": policy}))

    def stored(self, policy: Policy) -> dict[str, Any]:
        """Return what a summary or a recording keeps. A user's scenario is kept whole."""
        scenario = self.given.scenario
        if scenario is not None and self.env.scenario is not None:
            from saccadia.scenarios.scenario import builtin_names

            if scenario not in builtin_names():
                scenario = self.env.scenario.model_dump(mode="json", exclude_unset=True)
        return self.given.stored(policy, scenario)


class Setup(NamedTuple):
    """An env, and how a run's results refer to it and show it."""

    env: GazeEnv
    name: str
    outside: Outside | None = None
    footage_frames: int = 0
    scenario: "Scenario | None" = None

    @property
    def steps(self) -> int | None:
        """About how many steps the run will take; None if there is no telling."""
        timed = round((self.env.seconds or 0) * self.env.rig.spec.camera.fps)
        return min(filter(None, (timed, self.footage_frames)), default=None)


def set_up(settings: RunSettings) -> Setup:
    """Build the env."""
    env = build_env(settings.env, env_options(settings.policy.name))
    outside = getattr(env.rig.backend, "outside_view", None)
    if (scenario := settings.env.scenario) is None:
        return Setup(env, f"Camera {redact(str(env.rig.spec.camera.source))}")
    frames = 0
    if (footage := scenario.footage) is not None and scenario.task != "follow":
        from saccadia.sim.footage.clip import open_clip

        video = open_clip(footage).video
        frames = max(0, video.frame_count - round(footage.start_s * video.fps))
    return Setup(env, scenario.name, outside, frames, scenario)
