"""Resolves all that decides an env into one typed object, which nothing parses again."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import ValidationInfo, field_validator

from saccadia.hal.devices import EMULATOR, is_serial
from saccadia.hal.spec import RigSpec, load_rig
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.redact import MASK, is_redacted
from saccadia.hal.support.settings import Settings, merge

if TYPE_CHECKING:
    from saccadia.scenarios.scenario import Scenario
    from saccadia.sim.mounted.mount import BulletMount

RigSource: TypeAlias = str | Path | Mapping[str, Any] | RigSpec | None
ScenarioSource: TypeAlias = "str | Path | Mapping[str, Any] | Scenario | None"


class EnvChoice(Settings):
    """The keys that choose a world and devices, alike in `make_env`, `run` and settings files."""

    footage: str | None = None
    footage_fov_deg: float | None = None
    boxes: str | None = None
    masks: str | None = None
    start_s: float | None = None
    start_deg: tuple[float, float] | None = None
    task: str | None = None
    follow: int | None = None
    follow_box: tuple[float, float, float, float] | None = None
    weather: dict[str, Any] | None = None
    ptu: str | None = None
    camera: int | str | None = None
    seconds: float | None = None

    @field_validator("footage", "boxes", "masks", "ptu", "camera", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value

    @field_validator("follow_box", "start_deg", mode="before")
    @classmethod
    def _as_list(cls, value: Any, info: ValidationInfo) -> Any:
        items = re.findall(r"[^\s,;()\[\]]+", value) if isinstance(value, str) else value
        form = "X,Y,W,H" if info.field_name == "follow_box" else "PAN,TILT"
        if isinstance(items, list | tuple) and len(items) != len(form.split(",")):
            raise ValueError(f"must be {form}, not {value!r:.60}")
        return items


@dataclass(frozen=True)
class EnvSettings:
    """A rig, and what it looks at. With no scenario or mount, that is the real world."""

    rig: RigSpec
    scenario: "Scenario | None" = None
    seconds: float | None = None
    """An episode's length; None for as long as there are pictures."""
    rehearsal: bool = False
    """Whether the head at `rig.head.port` turns the simulated camera, in real time."""
    mount: "BulletMount | None" = None
    """Where the head rides in the user's own PyBullet world."""


def resolve_env(scenario: ScenarioSource = None, *rigs: RigSource, **keys: Any) -> EnvSettings:
    """Check the `keys` of an `EnvChoice`, and lay each of `rigs` in turn over the scenario's."""
    choice = EnvChoice.parse(keys, "")
    if choice.seconds is not None and choice.seconds <= 0:
        raise InputError(f"seconds must be a number above 0, not {choice.seconds}")
    loaded, ptu = _scenario(scenario, choice), choice.ptu
    if loaded and (choice.camera is not None or (ptu and is_serial(ptu))):
        raise InputError(
            "a real head or camera cannot look at a scenario or footage: leave that out, or use"
            f" the ptu {EMULATOR!r}"
        )
    devices = {"head": given(port=ptu), "camera": given(source=choice.camera)}
    layers: list[RigSource] = [loaded.rig if loaded else None, *rigs, devices]
    rig = RigSpec.parse(reduce(merge, map(rig_tables, layers)), "rig")
    _check_secrets(rig, head=bool(ptu or not loaded), camera=not loaded)
    if choice.start_deg is not None:
        _check_start(choice.start_deg, rig)
    seconds = choice.seconds or (loaded.length if loaded else None)
    return EnvSettings(rig, loaded, seconds, bool(loaded and ptu))


def _scenario(source: ScenarioSource, choice: EnvChoice) -> "Scenario | None":
    """Load the scenario, or make one of the footage, with the changes that were chosen."""
    if source is not None and choice.footage is not None:
        raise InputError("give a scenario or footage, not both")
    if (choice.footage is None) != (choice.footage_fov_deg is None):
        raise InputError("--footage and --footage-fov (footage_fov_deg) go together: give both")
    clip = given(boxes=choice.boxes, masks=choice.masks, start_s=choice.start_s)
    whom = given(follow=choice.follow, follow_box=choice.follow_box)
    changes = whom | given(task=choice.task or ("follow" if whom else None))
    changes |= given(start_deg=choice.start_deg)
    weather = given(weather=choice.weather)
    if source is None and choice.footage is None:
        if stray := clip | changes | weather:
            key = min(stray)
            place = "footage" if key in (*clip, "follow_box") else "a scenario or footage"
            raise InputError(f"{key} goes with {place}")
        return None
    from saccadia.scenarios.scenario import Scenario, load_scenario

    if choice.footage is not None:
        from saccadia.hal.cameras.image_sequence import sequence_truth

        truth = sequence_truth(Path(choice.boxes or choice.footage))
        if truth is not None and choice.masks is None:
            clip["boxes"] = truth
        clip |= {"video": choice.footage, "fov_deg": choice.footage_fov_deg}
        tables = {"name": Path(choice.footage).name, "footage": clip | weather}
        return Scenario.parse(tables | changes, "")
    assert source is not None
    scenario = source if isinstance(source, Scenario) else load_scenario(source)
    if clip and scenario.footage is None:
        raise InputError(f"{min(clip)} goes with footage")
    if weather and scenario.generator is not None:
        raise InputError("a generated world draws its own weather")
    if clip or weather:
        changes["footage" if scenario.footage else "world"] = clip | weather
    return scenario.updated(changes, "") if changes else scenario


def rig_tables(rig: RigSource) -> Mapping[str, Any]:
    """Return the keys that a rig file, its tables or a description sets."""
    if isinstance(rig, str | Path):
        rig = load_rig(rig)
    return rig.model_dump(exclude_unset=True) if isinstance(rig, RigSpec) else rig or {}


def given(**values: object) -> dict[str, object]:
    """Return the keywords that are not None."""
    return {key: value for key, value in values.items() if value is not None}


def _check_start(start_deg: tuple[float, float], rig: RigSpec) -> None:
    ranges = {"pan": rig.limits.pan_deg, "tilt": rig.limits.tilt_deg}
    for angle, (axis, (low, high)) in zip(start_deg, ranges.items(), strict=True):
        if not low - 1e-6 <= angle <= high + 1e-6:
            raise InputError(
                f"start_deg: the head's {axis} is {low:g}° to {high:g}°, so it cannot start at"
                f" {angle:g}°"
            )


def _check_secrets(rig: RigSpec, head: bool, camera: bool) -> None:
    """Refuse a device that is to be opened, and whose secrets were masked when it was stored."""
    for is_opened, table, addresses, options in (
        (head, "head", [rig.head.port], rig.head.options),
        (camera, "camera", [rig.camera.source, rig.camera.right_source], rig.camera.options),
    ):
        for address in filter(is_redacted, addresses if is_opened else ()):
            raise InputError(f"{address}: passwords are not stored, so give the address again")
        for key in (key for key, value in options.items() if is_opened and value == MASK):
            raise InputError(f"text is not stored, so give --set rig.{table}.options.{key}= again")
