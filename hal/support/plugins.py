"""Finds a part by name: one of the package's own, or a user's, named as `module:factory`."""

import importlib
import inspect
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeGuard, TypeVar

from saccadia.hal.support.errors import InputError, unknown

_Entry = TypeVar("_Entry")
_REFERENCE = re.compile(r"(?!\d)\w+(\.(?!\d)\w+)*:(?!\d)\w+")


@dataclass(frozen=True)
class Registry(Generic[_Entry]):
    """The parts of one kind, such as policies or heads."""

    kind: str
    builtin: Mapping[str, _Entry]
    """By lower-case name, or by the scheme of an address, as in `socket://`."""
    adopt: Callable[[Callable[..., Any]], _Entry]
    """Makes the entry for a user's factory."""
    default: _Entry | None = None
    """The entry for any other name, such as a device's path."""
    prefixes: tuple[str, ...] = ()
    """Built-in names that take an argument, as in `hf:MODEL`, and so are never a module's."""

    def find(self, name: str) -> _Entry:
        """Return the entry that `name` stands for."""
        scheme, colon, _ = name.lower().partition(":")
        if scheme in self.prefixes:
            return self.builtin[scheme]
        if is_reference(name) or (colon and scheme not in self.builtin and self.default is None):
            return self.adopt(load_callable(name))
        if (entry := self.builtin.get(scheme, self.default)) is None:
            raise unknown(self.kind, name, self.builtin)
        return entry


def is_reference(name: object) -> TypeGuard[str]:
    """Tell whether `name` has the form `module:factory`."""
    return isinstance(name, str) and _REFERENCE.fullmatch(name) is not None


def module_of(reference: str) -> str:
    """Return the module of a `module:factory`."""
    return reference.partition(":")[0]


def load_callable(reference: str) -> Callable[..., Any]:
    """Import the callable that `reference` names."""
    if not is_reference(reference):
        raise InputError(f"{reference!r} is not of the form module:factory")
    module, _, name = reference.partition(":")
    try:
        found: Callable[..., Any] = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(f"cannot load {reference}: {error}") from error
    if not callable(found):
        raise InputError(f"{reference} is not callable")
    return found


def call_factory(
    factory: Callable[..., Any], kind: str, *arguments: Any, options: Mapping[str, Any]
) -> Any:
    """Call a user's factory, refusing `options` that it does not take."""
    try:
        with suppress(ValueError):  # Compiled code may have no signature.
            inspect.signature(factory).bind(*arguments, **options)
    except TypeError as error:
        raise InputError(f"the {kind}'s factory does not take its settings: {error}") from None
    return factory(*arguments, **options)
