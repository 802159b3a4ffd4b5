"""The Gymnasium ids."""

import importlib
from pathlib import Path
from types import ModuleType


def gymnasium_id(scenario: str) -> str:
    """Return a built-in scenario's Gymnasium id: `Saccadia/BusStop-v0` for `bus-stop`."""
    return f"Saccadia/{scenario.title().replace('-', '')}-v0"


def register(gymnasium: ModuleType) -> None:
    """Register an id for each built-in scenario, and one for a real rig."""
    entry_point = "saccadia.scenarios.envs:make_env"
    folder = Path(importlib.import_module("saccadia.scenarios").__path__[0], "builtin")
    for file in sorted(folder.glob("*.toml")):
        gymnasium.register(gymnasium_id(file.stem), entry_point, kwargs={"scenario": file.stem})
    gymnasium.register("Saccadia/Real-v0", entry_point, nondeterministic=True)
