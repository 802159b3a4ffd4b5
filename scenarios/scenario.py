"""The scenario file format, and the loader of built-in and users' scenarios."""

import mimetypes
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from saccadia.hal.cameras.pictures import check_file
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError, unknown
from saccadia.hal.support.files import files_named
from saccadia.hal.support.settings import Settings, check_format, read_toml
from saccadia.sim.footage.footage import Footage
from saccadia.sim.generators.generator import WorldGenerator
from saccadia.sim.randomise import Randomise
from saccadia.sim.world.world import KINDS, World

SCENARIO_FORMAT = 1

_BUILTIN = Path(str(resources.files("saccadia.scenarios") / "builtin"))
_LONGEST_CHAIN = 8


class Scenario(Settings):
    """A world or footage, the task in it, and what it asks of the rig."""

    format: int = SCENARIO_FORMAT
    name: str = Field(default="", max_length=255)
    """By default, the file's name."""
    description: str = ""
    seconds: float = Field(default=20.0, gt=0)
    """The length of an episode. On footage it is by default the video's."""
    task: Literal["watch", "follow", "rest", "search"] = "watch"
    """To keep on whatever is worth a look, stay with one, keep still, or find each thing once."""
    follow: int | None = Field(default=None, ge=0)
    """The id to follow. By default the first worth a look, or on footage one drawn by the seed."""
    follow_box: tuple[float, float, float, float] | None = None
    """On footage: follow whoever is in this x, y, width and height of its first frame."""
    start_deg: tuple[float, float] | None = None
    """The pan and tilt at which the head starts."""
    scenery_from: str | None = None
    """Another scenario, by name or file, whose scenery and panorama this one starts with."""
    rig: dict[str, Any] = Field(default_factory=dict)
    """Changes to the default rig, as in a rig file."""
    randomise: Randomise = Randomise()
    world: World | None = None
    footage: Footage | None = None
    generator: WorldGenerator | None = None

    @field_validator("task", mode="before")
    @classmethod
    def _earlier_name(cls, task: Any) -> Any:
        return "watch" if str(task).lower() == "track" else task

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if sum(part is not None for part in (self.world, self.footage, self.generator)) != 1:
            raise ValueError("needs exactly one of the tables world, footage and generator")
        if self.generator is not None:
            self.generator.check_task(self.task)
        if self.scenery_from is not None and self.world is None:
            raise ValueError("scenery_from goes with a world")
        if (self.follow is not None or self.follow_box) and self.task != "follow":
            raise ValueError('follow and follow_box go with task = "follow"')
        if self.follow_box and (self.footage is None or self.follow is not None):
            raise ValueError("a box to follow goes with footage, and in place of an id")
        if self.task in ("follow", "search") and not (self.is_scored or self.follow_box):
            raise ValueError(f"to {self.task} on footage, give its ground truth as boxes")
        return self

    @property
    def is_scored(self) -> bool:
        """Whether there is ground truth to score the task by. Rest needs none."""
        return self.footage is None or self.footage.has_truth or self.task == "rest"

    @property
    def length(self) -> float | None:
        """An episode's seconds; None for as long as the footage lasts."""
        return None if self.footage and "seconds" not in self.model_fields_set else self.seconds

    @property
    def kinds(self) -> set[str]:
        """The classes that its ground truth can have, whatever the seed."""
        if self.footage is not None:
            return {"mover" if self.footage.masks else "person"}
        return KINDS | {actor.label for actor in (self.world.actors if self.world else ())}

    def files(self) -> list[Path]:
        """Return the videos, ground truth, meshes and pictures that it names."""
        return files_named(_paths(self.model_dump()))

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
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a scenario: `run` takes a sequence as --footage")
    check_file(path)
    if path.name.lower().endswith((".csv", "gt.txt", ".npy", ".npz")):
        raise InputError(f"{path} is not a scenario: if it is ground truth, name its video")
    if str(mimetypes.guess_type(path.name)[0]).startswith("video/"):
        raise InputError(f"{path} is a video, not a scenario: `run` takes it as --footage")
    return path


def _load(path: Path, links_left: int) -> Scenario:
    return _completed(read_toml(path), path, links_left)


def _completed(tables: Mapping[str, Any], path: Path, links_left: int) -> Scenario:
    written = Scenario.parse(tables, str(path))
    folder = path.absolute().parent
    whole = _rooted(written.model_dump(exclude_unset=True), folder)
    if (reference := whole.pop("scenery_from", None)) is not None:
        if not links_left:
            raise InputError(f"{path}: scenery_from goes round in a circle, or over 8 files deep")
        if (base := _load(_find(reference, folder), links_left - 1).world) is None:
            raise InputError(f"{path}: {reference} has no fixed scenery to start from")
        own = whole["world"]
        own["scenery"] = [*base.scenery, *own.get("scenery", ())]
        own["panorama"] = own.get("panorama") or base.panorama
    return Scenario.parse(whole | {"name": written.name or path.stem}, str(path))


def _rooted(value: Any, folder: Path) -> Any:
    """Find each file that a scenario names from the scenario's own folder."""
    if isinstance(value, dict):
        return {key: _rooted(item, folder) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rooted(item, folder) for item in value]
    if isinstance(value, Path) and not (value := folder / value.expanduser()).is_dir():
        check_file(value)
    return value


def _paths(value: Any) -> list[Path]:
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return [path for item in items for path in _paths(item)]
    return [value] if isinstance(value, Path) else []
