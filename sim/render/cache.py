"""One store, of bounded size, for pictures that cost more to draw than to keep.

Every entry is a pure function of its key and is never changed. So the envs of a process can share
them, and what the store happens to hold affects only speed, never a result.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

BUDGET_BYTES = 96_000_000
_OVERHEAD_BYTES = 2000


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


_Entry = TypeVar("_Entry", bound=_Sized)


class LruCache:
    """Keeps the entries that were used last, up to a number of bytes."""

    def __init__(self, budget_bytes: int) -> None:
        self._budget, self._held = budget_bytes, 0
        self._entries: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.RLock()

    def get(self, key: Hashable, make: Callable[..., _Entry], *arguments: Any) -> _Entry:
        """Return the entry for `key`, calling `make(*arguments)` if there is none."""
        with self._lock:
            entry: _Entry | None = self._entries.get(key)
            if entry is not None:
                self._entries.move_to_end(key)
                return entry
            self._entries[key] = entry = make(*arguments)
            self._held += entry.nbytes + _OVERHEAD_BYTES
            while self._held > self._budget:
                self._held -= self._entries.popitem(last=False)[1].nbytes + _OVERHEAD_BYTES
            return entry

    def clear(self) -> None:
        """Forget everything."""
        with self._lock:
            self._entries.clear()
            self._held = 0


PICTURES = LruCache(BUDGET_BYTES)
