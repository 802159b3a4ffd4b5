"""Saccadia makes a pan-tilt camera decide where to look.

Importing the package registers its Gymnasium ids. Everything else loads when it is first used, so
that the command line starts at once.
"""

import importlib
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import wrapt

if TYPE_CHECKING:
    from saccadia.attention.eye.model import load_model as load_model
    from saccadia.attention.modes import Mode as Mode
    from saccadia.attention.search.plan import plan_search as plan_search
    from saccadia.attention.search.settings import SearchSettings as SearchSettings
    from saccadia.attention.viewer.predictor import Predictor as Predictor
    from saccadia.hal.contracts import Aim as Aim
    from saccadia.hal.errors import DeviceError as DeviceError
    from saccadia.hal.errors import InputError as InputError
    from saccadia.hal.errors import SaccadiaError as SaccadiaError
    from saccadia.hal.geometry import Pose as Pose
    from saccadia.hal.spec import RigSpec as RigSpec
    from saccadia.hal.stereo import stereo_depth as stereo_depth
    from saccadia.robot.env import GazeEnv as GazeEnv
    from saccadia.robot.needs import needs as needs
    from saccadia.robot.observation import View as View
    from saccadia.robot.policy import Decision as Decision
    from saccadia.robot.policy import Event as Event
    from saccadia.robot.policy import Policy as Policy
    from saccadia.robot.policy import PolicyContext as PolicyContext
    from saccadia.scenarios.envs import make_env as make_env
    from saccadia.scenarios.gaze_files import read_gaze as read_gaze
    from saccadia.scenarios.gaze_model import fit_gaze as fit_gaze
    from saccadia.scenarios.gaze_model import label_file as label_file
    from saccadia.scenarios.gaze_model import label_gaze as label_gaze
    from saccadia.scenarios.metrics import Metrics as Metrics
    from saccadia.scenarios.policies import make_policy as make_policy
    from saccadia.scenarios.predict import predict as predict
    from saccadia.scenarios.replay import replay as replay
    from saccadia.scenarios.run import run as run
    from saccadia.scenarios.score import score as score
    from saccadia.scenarios.search import search_picture as search_picture
    from saccadia.scenarios.sequence import find_gates as find_gates

_HOMES = {
    "attention.eye.model": ["load_model"],
    "attention.modes": ["Mode"],
    "attention.search.plan": ["plan_search"],
    "attention.search.settings": ["SearchSettings"],
    "attention.viewer.predictor": ["Predictor"],
    "hal.contracts": ["Aim"],
    "hal.errors": ["DeviceError", "InputError", "SaccadiaError"],
    "hal.geometry": ["Pose"],
    "hal.spec": ["RigSpec"],
    "hal.stereo": ["stereo_depth"],
    "robot.env": ["GazeEnv"],
    "robot.needs": ["needs"],
    "robot.observation": ["View"],
    "robot.policy": ["Decision", "Event", "Policy", "PolicyContext"],
    "scenarios.envs": ["make_env"],
    "scenarios.gaze_files": ["read_gaze"],
    "scenarios.gaze_model": ["fit_gaze", "label_file", "label_gaze"],
    "scenarios.metrics": ["Metrics"],
    "scenarios.policies": ["make_policy"],
    "scenarios.predict": ["predict"],
    "scenarios.replay": ["replay"],
    "scenarios.run": ["run"],
    "scenarios.score": ["score"],
    "scenarios.search": ["search_picture"],
    "scenarios.sequence": ["find_gates"],
}

# Type checkers take the names from the imports above, and so still catch a misspelt one.
if not TYPE_CHECKING:
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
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
