"""The package's exceptions. Each message is one line that names the cause."""

import difflib
from collections.abc import Iterable


class SaccadiaError(Exception):
    """The root of every error that Saccadia raises on purpose."""


class InputError(SaccadiaError, ValueError):
    """The caller's mistake: a bad file, name or value."""


class DeviceError(SaccadiaError, ConnectionError):
    """A head or camera failed in a way that the run cannot outlast."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Build the error for a name that is not one of `known`, suggesting the nearest."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}: {hint}")
