"""Closes devices when the program ends, however it ends, even if their owner forgot to."""

import os
import signal
import threading
import weakref
from collections.abc import Callable

_closers: list[Callable[[], object]] = []


def close_with(owner: object, close: Callable[[], None]) -> Callable[[], object]:
    """Call `close` once: when `owner` is collected, at exit, on SIGTERM, or through the result."""
    creator = os.getpid()

    def close_here() -> None:
        _closers.remove(closer)
        # A forked child must leave its parent's devices alone.
        if os.getpid() == creator:
            close()

    closer = weakref.finalize(owner, close_here)
    _closers.append(closer)
    is_main = threading.current_thread() is threading.main_thread()
    if is_main and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _terminate)
    return closer


def _terminate(number: int, _frame: object) -> None:
    def close_and_die() -> None:
        try:
            for closer in _closers.copy():
                closer()
        finally:
            os.kill(os.getpid(), number)

    signal.signal(number, signal.SIG_DFL)
    # The interrupted code may hold a device's lock, so it has to run on while the devices close.
    threading.Thread(target=close_and_die).start()
