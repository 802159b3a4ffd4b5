"""The scenario file format, and the loader of built-in and users' scenarios."""

import mimetypes
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import Field, field_validator

from saccadia.hal.cameras.pictures import check_file
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.settings import Settings, check_format, read_toml
from saccadia.sim.randomise import Randomise
from saccadia.sim.shapes.catalogue import Asset
from saccadia.sim.world.world import World

SCENARIO_FORMAT = 1

_BUILTIN = Path(str(resources.files("saccadia.scenarios") / "builtin"))
_LONGEST_CHAIN = 8
_Asset = TypeVar("_Asset", bound=Asset)


class Scenario(Settings):
    """A world, the task in it, and what it asks of the rig."""

    format: int = SCENARIO_FORMAT
    name: str = Field(default="", max_length=255)
    """By default, the file's name."""
    description: str = ""
    seconds: float = Field(default=20.0, gt=0)
    """The length of an episode."""
    task: Literal["track", "search", "rest"] = "track"
    """Whether to keep on what is worth looking at, find each such thing once, or keep still."""
    scenery_from: str | None = None
    """Another scenario, by name or file, whose scenery and panorama this one starts with."""
    rig: dict[str, Any] = Field(default_factory=dict)
    """Changes to the default rig, as in a rig file."""
    randomise: Randomise = Randomise()
    world: World

    @field_validator("format")
    @classmethod
    def _readable(cls, version: int) -> int:
        return check_format(version, SCENARIO_FORMAT)

    @field_validator("rig")
    @classmethod
    def _is_a_rig(cls, changes: dict[str, Any]) -> dict[str, Any]:
        return RigSpec.parse(changes, "").model_dump(mode="json", exclude_unset=True)


def builtin_names() -> list[str]:
    """Return the names of the built-in scenarios."""
    return sorted(file.stem for file in _BUILTIN.glob("*.toml"))


def load_scenario(source: str | Path | Mapping[str, Any]) -> Scenario:
    """Load a built-in scenario, a TOML file or its tables. The result needs no other scenario."""
    if isinstance(source, Mapping):
        return _completed(source, Path("scenario"), _LONGEST_CHAIN)
    return _load(_find(str(source), Path()), _LONGEST_CHAIN)


def _find(reference: str, folder: Path) -> Path:
    name = reference.lower().replace("_", "-")
    if name in builtin_names():
        return _BUILTIN / f"{name}.toml"
    path = folder / Path(reference).expanduser()
    if not (path.suffix or path.is_file() or "/" in reference):
        raise unknown("scenario", reference, builtin_names())
    check_file(path)
    if str(mimetypes.guess_type(path.name)[0]).startswith("video/"):
        raise InputError(f"{path} is a video, not a scenario: `run` takes it as --footage")
    return path


def _load(path: Path, links_left: int) -> Scenario:
    return _completed(read_toml(path), path, links_left)


def _completed(tables: Mapping[str, Any], path: Path, links_left: int) -> Scenario:
    scenario = Scenario.parse(tables, str(path))
    world, folder = scenario.world, path.absolute().parent
    scenery = [_rooted(prop, folder) for prop in world.scenery]
    panorama = _existing(world.panorama, folder)
    if scenario.scenery_from is not None:
        if not links_left:
            raise InputError(f"{path}: scenery_from goes round in a circle, or over 8 files deep")
        base = _load(_find(scenario.scenery_from, folder), links_left - 1).world
        scenery, panorama = [*base.scenery, *scenery], panorama or base.panorama
    actors = [_rooted(actor, folder) for actor in world.actors]
    whole = dict(world) | {"scenery": scenery, "actors": actors, "panorama": panorama}
    changes = {"name": scenario.name or path.stem, "world": World.parse(whole, str(path))}
    return scenario.model_copy(update={**changes, "scenery_from": None})


def _rooted(thing: _Asset, folder: Path) -> _Asset:
    files = {"file": _existing(thing.file, folder), "picture": _existing(thing.picture, folder)}
    return thing.model_copy(update=files) if any(files.values()) else thing


def _existing(file: Path | None, folder: Path) -> Path | None:
    """Find a file that a scenario names from the scenario's own folder."""
    if file is not None:
        check_file(file := folder / file.expanduser())
    return file
