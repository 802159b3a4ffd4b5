"""Validated, frozen settings, and the TOML files and overrides that they come from."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from saccadia.hal.support.errors import InputError, unknown

MAX_TOML_BYTES = 4_000_000
_IN_TOML_WORDS = {
    "tuple_type": "Input should be a list in square brackets",
    "model_type": "Input should be a table",
}


class Settings(BaseModel):
    """Base of every group of settings. Keys and choices ignore letter case."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        fields = cls.model_fields
        values = {}
        for key, value in data.items():
            name = _fold(key)
            if name not in fields:
                raise unknown("key", str(key), fields)
            if name in values:
                raise InputError(f"key {name!r} is given twice")
            is_choice = isinstance(value, str) and get_origin(fields[name].annotation) is Literal
            values[name] = value.lower() if is_choice else value
        return values

    @classmethod
    def parse(cls, data: Mapping[str, Any], source: str = "settings") -> Self:
        """Validate `data`, raising a one-line `InputError` that starts with `source`."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(str(part) for part in first["loc"])
            problem = first["msg"].removeprefix("Value error, ")
            problem = _IN_TOML_WORDS.get(first["type"], problem)
            if first["type"] not in ("value_error", "missing"):
                problem += f", not {first['input']!r:.60}"
            raise InputError(": ".join(filter(None, (source, key, problem)))) from None

    def updated(self, changes: Mapping[str, Any], source: str = "settings") -> Self:
        """Return a validated copy with `changes`, which may nest, laid over these settings."""
        return self.parse(merge(self.model_dump(exclude_unset=True), changes), source)


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `base`, table by table."""
    merged = {_fold(key): value for key, value in base.items()}
    for key, value in changes.items():
        below = merged.get(_fold(key))
        both_tables = isinstance(below, Mapping) and isinstance(value, Mapping)
        if isinstance(value, Mapping) and not value and below is not None:
            continue
        merged[_fold(key)] = merge(merged[_fold(key)], value) if both_tables else value
    return merged


def read_toml(path: str | Path) -> dict[str, Any]:
    """Read a UTF-8 TOML file."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_TOML_BYTES:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
        # A rig file that a failed save left empty would silently lose the user's limits.
        if not text.strip():
            raise InputError(f"{path}: the file is empty")
        return tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Turn `a.b=1` assignments into nested tables. A value is TOML, or else plain text."""
    tables: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"{assignment!r} is not of the form key=value")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text
        for part in reversed(key.split(".")):
            value = {part: value}
        tables = merge(tables, value)
    return tables


def check_format(version: int, newest: int) -> int:
    """Pass a file's format version if this release can read it."""
    if not 1 <= version <= newest:
        raise InputError(f"this release reads up to format {newest}, not {version}: upgrade it")
    return version


def _fold(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")
