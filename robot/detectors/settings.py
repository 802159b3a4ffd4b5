"""The keys that give a policy a detector."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from saccadia.hal.support.settings import Settings, merge


class DetectorSettings(Settings):
    """Which detector a policy has, and when its results arrive."""

    detector: Any = None
    """A callable, `module:factory`, `faces`, `hf:MODEL` or `simulated`; None or "" for none."""
    classes: tuple[str, ...] = ()
    """The classes that are kept, by name or number; empty for all."""
    detector_hz: float = Field(default=10.0, gt=0, le=1000)
    """The most calls a second. No call starts while a result is awaited."""
    detector_delay_s: float = Field(default=0.1, ge=0, le=5)
    """In simulation: how long a call takes. On a real rig it takes as long as it does."""

    @field_validator("detector")
    @classmethod
    def _is_named_or_callable(cls, detector: Any) -> Any:
        if not (detector is None or isinstance(detector, str) or callable(detector)):
            raise ValueError(f"must be a name or a callable, not a {type(detector).__name__}")
        return detector

    @field_validator("classes", mode="before")
    @classmethod
    def _as_text(cls, classes: Any) -> Any:
        if isinstance(classes, str | int):
            classes = [name.strip() for name in str(classes).split(",")]
        if isinstance(classes, list | tuple):
            return [str(name) if type(name) is int else name for name in classes if name != ""]
        return () if classes is None else classes

    @model_validator(mode="after")
    def _has_a_detector(self) -> Self:
        if self.detector is None and (given := self.model_fields_set - {"detector"}):
            raise ValueError(f"{min(given)} needs a detector: give one, or drop it")
        return self

    @property
    def is_on(self) -> bool:
        """Whether there is a detector."""
        return callable(self.detector) or bool(self.detector)

    @classmethod
    def part(cls, table: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Part a policy's keys into these, less any that are None, and the rest."""
        ours, rest = {}, {}
        for key, value in table.items():
            (name,) = merge({}, {key: None})
            if name not in cls.model_fields:
                rest[key] = value
            elif value is not None:
                ours[name] = value
        return ours, rest
