"""Saccadia makes a pan-tilt camera decide where to look.

Importing the package registers its Gymnasium ids. Everything else loads when it is first used, so
that the command line starts at once.
"""

import importlib
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import wrapt

if TYPE_CHECKING:
    from saccadia.attention.modes import Mode
    from saccadia.hal.contracts import Aim
    from saccadia.hal.errors import DeviceError, InputError, SaccadiaError
    from saccadia.hal.geometry import Pose
    from saccadia.hal.spec import RigSpec
    from saccadia.robot.env import GazeEnv
    from saccadia.robot.needs import needs
    from saccadia.robot.observation import View
    from saccadia.robot.policy import Decision, Event, Policy, PolicyContext
    from saccadia.scenarios.envs import make_env
    from saccadia.scenarios.metrics import Metrics
    from saccadia.scenarios.policies import make_policy
    from saccadia.scenarios.replay import replay
    from saccadia.scenarios.run import run

__all__ = [
    "Aim",
    "Decision",
    "DeviceError",
    "Event",
    "GazeEnv",
    "InputError",
    "Metrics",
    "Mode",
    "Policy",
    "PolicyContext",
    "Pose",
    "RigSpec",
    "SaccadiaError",
    "View",
    "make_env",
    "make_policy",
    "needs",
    "replay",
    "run",
]

_HOMES = {
    "attention.modes": ("Mode",),
    "hal.contracts": ("Aim",),
    "hal.errors": ("DeviceError", "InputError", "SaccadiaError"),
    "hal.geometry": ("Pose",),
    "hal.spec": ("RigSpec",),
    "robot.env": ("GazeEnv",),
    "robot.needs": ("needs",),
    "robot.observation": ("View",),
    "robot.policy": ("Decision", "Event", "Policy", "PolicyContext"),
    "scenarios.envs": ("make_env",),
    "scenarios.metrics": ("Metrics",),
    "scenarios.policies": ("make_policy",),
    "scenarios.replay": ("replay",),
    "scenarios.run": ("run",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


def gymnasium_id(scenario: str) -> str:
    """Return a built-in scenario's Gymnasium id: `Saccadia/BusStop-v0` for `bus-stop`."""
    return f"Saccadia/{scenario.title().replace('-', '')}-v0"


def _register(gymnasium: ModuleType) -> None:
    entry_point = "saccadia.scenarios.envs:make_env"
    folder = Path(importlib.import_module("saccadia.scenarios").__path__[0], "builtin")
    for file in sorted(folder.glob("*.toml")):
        gymnasium.register(gymnasium_id(file.stem), entry_point, kwargs={"scenario": file.stem})
    gymnasium.register("Saccadia/Real-v0", entry_point, nondeterministic=True)


# Gymnasium takes longer to import than all of `--help` may, so this waits until someone wants it.
wrapt.register_post_import_hook(_register, "gymnasium")
