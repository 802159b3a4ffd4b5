"""Everything that decides a run: gathered from files and options, and stored to repeat it."""

import json
import os
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from saccadia.hal.cameras.pictures import check_file
from saccadia.hal.spec import RigSpec, load_rig
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.files import files_named, is_file
from saccadia.hal.support.redact import MASK, is_redacted, redact
from saccadia.hal.support.settings import MAX_TOML_BYTES, check_format, merge, read_toml
from saccadia.robot.policies.policy import Policy
from saccadia.scenarios.env_settings import EnvChoice
from saccadia.scenarios.runs.policy_choice import PolicyChoice

RUN_FORMAT = 1
_FILE_KEYS = ("scenario", "footage", "boxes", "masks", "camera", "rig", "model")


class SettingsFile(EnvChoice):
    """A run's settings file."""

    format: int = RUN_FORMAT
    scenario: str | dict[str, Any] | None = None
    """A built-in name, a scenario file, or that file's tables."""
    seed: int = Field(default=0, ge=0)
    rig: dict[str, Any] = Field(default_factory=dict)
    """The tables of a rig file, laid over the scenario's own."""
    policy: PolicyChoice = PolicyChoice()

    @field_validator("format")
    @classmethod
    def _readable(cls, version: int) -> int:
        return check_format(version, RUN_FORMAT)

    @field_validator("scenario", "footage")
    @classmethod
    def _is_no_url(cls, source: Any) -> Any:
        if isinstance(source, str) and "://" in source:
            raise InputError(f"a camera's address goes in --camera: {redact(source)} is not a file")
        return source

    def stored(self, policy: Policy, scenario: str | dict[str, Any] | None) -> dict[str, Any]:
        """Return what a summary or a recording keeps of the settings that built `policy`."""
        tables = self.model_dump(mode="json") | {
            "scenario": scenario,
            **{
                key: _absolute(getattr(self, key))
                for key in ("footage", "boxes", "masks", "camera")
            },
            "rig": _without_text_options(policy.context.rig),
            "policy": self.policy.spelt_out(policy).table(),
        }
        return dict(_masked({"settings": tables, "policy_as_given": self.policy.table()}))


def combined(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Lay each set of settings over the one before. A value of None changes nothing."""
    return reduce(merge, map(_as_tables, layers), {})


def gather(config: str | Path | None, *layers: Mapping[str, Any]) -> SettingsFile:
    """Lay `layers` over a TOML settings file, or over an earlier run's summary.json."""
    if config is None:
        return SettingsFile.parse(combined(*layers))
    path = Path(config)
    if path.suffix.lower() == ".json":
        return restore(_read_summary(path), combined(*layers), path)
    return SettingsFile.parse(combined(config_tables(path), *layers), str(path))


def config_files(config: str | Path | None) -> list[Path]:
    """Return a settings file or summary, with the files that the former names."""
    if config is None:
        return []
    path = Path(config)
    return [path] if path.suffix.lower() == ".json" else [path, *files_named(config_tables(path))]


def config_tables(path: Path) -> dict[str, Any]:
    """Read a TOML settings file. Files that it names are looked for beside it."""
    return _beside(path, read_toml(path))


def restore(stored: Mapping[str, Any], changes: Mapping[str, Any], source: Path) -> SettingsFile:
    """Lay `changes` over what `SettingsFile.stored` gave.

    That spells out every default, which would undo a change of preset, policy or model. So
    another preset keeps only the settings that the run was given, and another policy none.
    """
    try:
        tables = dict(stored["settings"])
        was, asked = tables["policy"], changes.get("policy", {})
        if asked.get("name", was["name"]) != was["name"]:
            tables["policy"] = {}
        elif asked.get("preset", was["preset"]) != was["preset"]:
            tables["policy"] = stored["policy_as_given"]
        if "model" in asked:
            tables["policy"] = {k: v for k, v in tables["policy"].items() if k != "dynamics"}
    except (AttributeError, LookupError, TypeError, ValueError):
        raise InputError(f"{source}: does not hold a run's settings") from None
    settings = SettingsFile.parse(merge(tables, changes), str(source))
    for key, value in settings.policy.settings.items():
        if is_redacted(value) and ":/" in value:
            raise InputError(f"{value}: secrets are not stored, so give --set policy.{key}= again")
    return settings


def _as_tables(values: Mapping[str, Any]) -> dict[str, Any]:
    """Put settings in their one full form: a rig file read in, a policy's name in a table."""
    tables = {key: value for key, value in merge({}, values).items() if value is not None}
    for key, value in tables.items():
        if key == "rig" and isinstance(value, str | Path | RigSpec):
            spec = value if isinstance(value, RigSpec) else load_rig(value)
            tables[key] = spec.model_dump(mode="json", exclude_unset=True)
        elif key == "policy" and isinstance(value, str | Mapping):
            tables[key] = {"name": value} if isinstance(value, str) else _as_tables(value)
        elif key == "policy" or (key == "rig" and not isinstance(value, Mapping)):
            # The next layer's table would replace it, and the run would go on without it.
            named = "a name, a module:factory" if key == "policy" else "a file"
            raise InputError(f"{key} must be {named} or a table, not {value!r:.60}")
        elif isinstance(value, Path):
            tables[key] = str(value)
    return tables


def _read_summary(path: Path) -> Any:
    check_file(path)
    if path.stat().st_size > 4 * MAX_TOML_BYTES:
        raise InputError(f"{path}: too large to be a run's summary")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def _beside(config: Path, table: Mapping[str, Any]) -> dict[str, Any]:
    values = merge({}, table)
    for key, value in values.items():
        if key == "policy" and isinstance(value, Mapping):
            values[key] = _beside(config, value)
        elif key in _FILE_KEYS and isinstance(value, str) and _is_file(config.parent, value):
            values[key] = config.parent / value
    return values


def _absolute(source: int | str | None) -> int | str | None:
    if isinstance(source, str) and _is_file(Path(), source):
        return str(Path(source).absolute())
    return source


def _is_file(folder: Path, source: str) -> bool:
    return "://" not in source and (
        is_file(folder / source) or is_file(folder / source / "seqinfo.ini")
    )


def _without_text_options(rig: RigSpec) -> dict[str, Any]:
    """Any text in a device's own options may be a password, unless it names a file or device."""
    tables = rig.model_dump(mode="json")
    for device in (tables["head"], tables["camera"]):
        for key, value in device["options"].items():
            is_path = isinstance(value, str) and os.path.exists(value)  # noqa: PTH110
            if not (is_path or isinstance(value, int | float)):
                device["options"][key] = MASK
    return tables


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item) for item in value]
    return redact(value) if isinstance(value, str) and not is_file(value) else value
