"""The Gymnasium ids."""

import importlib
from pathlib import Path
from types import ModuleType

_FOLLOW_TASKS = ("corridor", "crossing", "occlusion")
"""Their version 0 scores one person without showing the policy which. Version 1 shows it."""


def gymnasium_id(scenario: str) -> str:
    """Return a built-in scenario's Gymnasium id: `Saccadia/BusStop-v0` for `bus-stop`."""
    version = int(scenario in _FOLLOW_TASKS)
    return f"Saccadia/{scenario.title().replace('-', '')}-v{version}"


def register(gymnasium: ModuleType) -> None:
    """Register an id for each built-in scenario, and one for a real rig."""
    entry_point = "saccadia.scenarios.envs:make_env"
    folder = Path(importlib.import_module("saccadia.scenarios").__path__[0], "builtin")
    for file in sorted(folder.glob("*.toml")):
        gymnasium.register(gymnasium_id(file.stem), entry_point, kwargs={"scenario": file.stem})
    for name in _FOLLOW_TASKS:
        earlier = gymnasium_id(name).replace("-v1", "-v0")
        gymnasium.register(earlier, entry_point, kwargs={"scenario": name, "task": "watch"})
    gymnasium.register("Saccadia/Real-v0", entry_point, nondeterministic=True)
