"""Lets a command carry on when nobody is left to read its output."""

import errno
import os
import sys
from collections.abc import Callable
from typing import Any, TextIO

# A pipe's reader or a terminal has gone. Windows reports the first as EINVAL.
_CLOSED = errno.EPIPE, errno.EIO, errno.EBADF, errno.ECONNRESET, errno.EINVAL


def tolerate_closed_streams() -> None:
    """Discard what is written to stdout or stderr once it is closed, or if it never was open."""
    # Otherwise the next file opened, even the head's port, would get a C library's warnings.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or os.fdopen(os.dup(descriptor), "w", encoding="utf-8")
        setattr(sys, name, _TolerantStream(stream, holds_results=name == "stdout"))
    os.close(descriptor)


class _TolerantStream:
    """A text stream that turns into the null device. Results lost to a full disk still raise."""

    def __init__(self, stream: TextIO, holds_results: bool) -> None:
        self._stream = stream
        self._holds_results = holds_results

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, operation: Callable[[], object]) -> None:
        try:
            operation()
        except OSError as error:
            if self._holds_results and error.errno not in _CLOSED:
                raise
            null = os.open(os.devnull, os.O_WRONLY)
            os.dup2(null, self._stream.fileno())
            os.close(null)
