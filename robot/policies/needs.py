"""How a policy's factory says what it must be given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

import gymnasium as gym

from saccadia.robot.env.observation_options import ObservationOptions

Wrapper: TypeAlias = Callable[[gym.Env[Any, Any]], gym.Env[Any, Any]]
_Factory = TypeVar("_Factory", bound=Callable[..., Any])


@dataclass(frozen=True)
class Needs:
    """The observation options and the wrappers that a policy was made for."""

    observations: ObservationOptions = field(default_factory=ObservationOptions)
    wrappers: tuple[Wrapper, ...] = ()


def needs(*, wrappers: Sequence[Wrapper] = (), **options: Any) -> Callable[[_Factory], _Factory]:
    """Mark a policy's factory, so that it meets the same observations wherever it runs.

    Args:
        wrappers: Gymnasium wrappers, innermost first, each called with the env to wrap.
        **options: The observation options `depth`, `image_size`, `saliency_map` and `candidates`.
    """
    declared = Needs(ObservationOptions.parse(options, "needs"), tuple(wrappers))

    def mark(factory: _Factory) -> _Factory:
        factory.needs = declared  # type: ignore[attr-defined]
        return factory

    return mark
