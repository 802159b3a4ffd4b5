"""The policy that a run asks for."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, field_serializer, model_validator

from saccadia.hal.support.errors import InputError
from saccadia.hal.support.plugins import is_reference
from saccadia.hal.support.settings import Settings
from saccadia.robot.env.env import GazeEnv
from saccadia.robot.policies.policy import Policy, PolicyContext
from saccadia.scenarios.registry import detector_settings, make_policy, policy_settings

_CHOICE_KEYS = {"name", "preset", "model", "saliency"}


class PolicyChoice(Settings):
    """The `[policy]` table. Keys other than the first four are the policy's own settings."""

    name: str = "attention"
    preset: str | None = None
    model: str | None = None
    saliency: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _gather(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        own = {key: value for key, value in data.items() if key not in _CHOICE_KEYS}
        if clash := own.keys() & {"env", "seed"}:
            raise InputError(f"{clash.pop()!r} is not a policy's setting")
        chosen = {key: value for key, value in data.items() if key not in own}
        return chosen | {"settings": own}

    @field_serializer("settings", when_used="json")
    def _name_a_callable(self, settings: dict[str, Any]) -> dict[str, Any]:
        if not callable(detector := settings.get("detector")):
            return settings
        name = getattr(detector, "__name__", type(detector).__name__)
        return settings | {"detector": f"the callable {name}"}

    @property
    def is_stated(self) -> bool:
        """Whether a policy was named, or implied by an option that only attention takes."""
        return bool(self.model_fields_set & _CHOICE_KEYS)

    def check(self) -> None:
        """Refuse a wrong name or setting, before any device is opened."""
        if is_reference(self.name):
            detector_settings(self.name, self.settings)
        else:
            policy_settings(self.name, self.preset, self.settings)

    def build(self, env: GazeEnv | PolicyContext, seed: int) -> Policy:
        """Build the policy."""
        extras: dict[str, Any] = {
            "preset": self.preset,
            "model": self.model,
            "saliency": self.saliency,
        }
        return make_policy(self.name, env, seed=seed, **extras, **self.settings)

    def spelt_out(self, policy: Policy) -> Self:
        """Return this choice with every default of the built `policy`, its model's included."""
        chosen = detector_settings(self.name, self.settings)
        detector = dict(chosen) if chosen.detector is not None else {}
        if is_reference(self.name):
            return self.model_copy(update={"settings": self.settings | detector})
        full = getattr(policy, "settings", None) or policy_settings(self.name, None, self.settings)
        settings = full.model_dump(mode="json", exclude=_CHOICE_KEYS) if full else {}
        return self.model_copy(update={"model": None, "settings": settings | detector})

    def table(self) -> dict[str, Any]:
        """Return the table that gives this choice."""
        table = self.model_dump(mode="json")
        table.update(table.pop("settings"))
        return table
