"""Loading of users' own code, named as `module:factory`."""

import importlib
from collections.abc import Callable
from typing import Any

from saccadia.hal.support.errors import InputError


def load_callable(reference: str) -> Callable[..., Any]:
    """Import the callable that `reference` names."""
    module, _, name = reference.partition(":")
    if not (name.isidentifier() and all(part.isidentifier() for part in module.split("."))):
        raise InputError(f"{reference!r} is not of the form module:factory")
    try:
        found: Callable[..., Any] = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(f"cannot load {reference}: {error}") from error
    if not callable(found):
        raise InputError(f"{reference} is not callable")
    return found
