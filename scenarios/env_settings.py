"""Resolves all that decides an env into one typed object, which nothing parses again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from saccadia.hal.devices import EMULATOR, is_serial
from saccadia.hal.spec import RigSpec, load_rig
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.redact import MASK, is_redacted
from saccadia.hal.support.settings import merge

if TYPE_CHECKING:
    from saccadia.scenarios.scenario import Scenario
    from saccadia.sim.footage import Footage
    from saccadia.sim.world.world import World

RigSource: TypeAlias = str | Path | Mapping[str, Any] | RigSpec | None
ScenarioSource: TypeAlias = "str | Path | Mapping[str, Any] | Scenario | None"


@dataclass(frozen=True)
class EnvSettings:
    """A rig, and what it looks at. With neither a scenario nor footage, that is the real world."""

    rig: RigSpec
    scenario: "Scenario | None" = None
    footage: "Footage | None" = None
    seconds: float | None = None
    """An episode's length; None for as long as there are pictures."""
    rehearsal: bool = False
    """Whether the head at `rig.head.port` turns the simulated camera, in real time."""

    @property
    def world(self) -> "World | Footage | None":
        """What a simulated camera sees; None for a real one."""
        return self.scenario.world if self.scenario else self.footage


def resolve_env(
    scenario: ScenarioSource = None,
    *rigs: RigSource,
    footage: str | Path | None = None,
    footage_fov_deg: float | None = None,
    ptu: str | None = None,
    camera: int | str | Path | None = None,
    seconds: float | None = None,
) -> EnvSettings:
    """Check a choice of world and devices, and lay each of `rigs` in turn over the scenario's."""
    if scenario is not None and footage is not None:
        raise InputError("give a scenario or footage, not both")
    if (footage is None) != (footage_fov_deg is None):
        raise InputError("--footage and --footage-fov (footage_fov_deg) go together: give both")
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"seconds must be a number above 0, not {seconds}")
    is_simulated = scenario is not None or footage is not None
    if is_simulated and (camera is not None or (ptu and is_serial(str(ptu)))):
        raise InputError(
            "a real head or camera cannot look at a scenario or footage: leave that out, or use"
            f" the ptu {EMULATOR!r}"
        )
    if isinstance(scenario, str | Path | Mapping):
        from saccadia.scenarios.scenario import load_scenario

        scenario = load_scenario(scenario)
    devices = {"head": given(port=ptu and str(ptu)), "camera": given(source=camera)}
    layers: list[RigSource] = [scenario.rig if scenario else None, *rigs, devices]
    rig = RigSpec.parse(reduce(merge, map(rig_tables, layers)), "rig")
    _check_secrets(rig, head=bool(ptu) or not is_simulated, camera=not is_simulated)
    clip = None
    if footage is not None and footage_fov_deg is not None:
        from saccadia.sim.footage import Footage

        clip = Footage(Path(footage), footage_fov_deg)
    seconds = seconds or (scenario.seconds if scenario else None)
    return EnvSettings(rig, scenario, clip, seconds, is_simulated and bool(ptu))


def rig_tables(rig: RigSource) -> Mapping[str, Any]:
    """Return the keys that a rig file, its tables or a description sets."""
    if isinstance(rig, str | Path):
        rig = load_rig(rig)
    return rig.model_dump(exclude_unset=True) if isinstance(rig, RigSpec) else rig or {}


def given(**values: object) -> dict[str, object]:
    """Return the keywords that are not None."""
    return {key: value for key, value in values.items() if value is not None}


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
