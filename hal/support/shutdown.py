"""Closes devices when the program ends, however it ends, even if their owner forgot to.

A signal that the program ignores, as SIGHUP under `nohup`, or handles itself is left alone.
"""

import math
import os
import signal
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

_NAMES = "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU", "SIGPWR", "SIGBREAK"
TERMINATION_SIGNALS = [signal.Signals[name] for name in _NAMES if hasattr(signal, name)]
"""The signals that ask a program to end, other than Ctrl-C."""

_REPEAT_S = 10.0
"""A signal this soon after another is the same request: a lost terminal sends two or three."""

_closers: list[Callable[[], object]] = []


def close_with(owner: object, close: Callable[[], None]) -> Callable[[], object]:
    """Call `close` once: when `owner` is collected, at exit, on a signal, or through the result."""
    creator = os.getpid()

    def close_here() -> None:
        _closers.remove(closer)
        # A forked child must leave its parent's devices alone.
        if os.getpid() == creator:
            close()

    closer = weakref.finalize(owner, close_here)
    _closers.append(closer)
    for number in _unclaimed_signals():
        signal.signal(number, _terminate)
    return closer


def interrupt_on_signals() -> list[int]:
    """Make the termination signals act as Ctrl-C does. The result fills with those that do."""
    caught: list[int] = []
    caught_at = -math.inf

    def interrupt(number: int, _frame: object) -> None:
        nonlocal caught_at
        if (now := time.perf_counter()) > caught_at + _REPEAT_S:
            caught_at = now
            caught.append(number)
            raise KeyboardInterrupt

    for number in _unclaimed_signals():
        signal.signal(number, interrupt)
    return caught


@contextmanager
def unwind_on_signals() -> Iterator[None]:
    """Let a termination signal unwind the block, to save its work, before it takes effect."""
    unclaimed = _unclaimed_signals()
    caught = interrupt_on_signals()
    try:
        yield
    finally:
        for number in unclaimed:
            signal.signal(number, _terminate if _closers else signal.SIG_DFL)
        if caught:
            _close_all(then=partial(_die, caught[0]))


def _unclaimed_signals() -> list[signal.Signals]:
    if threading.current_thread() is not threading.main_thread():
        return []
    return [n for n in TERMINATION_SIGNALS if signal.getsignal(n) in (signal.SIG_DFL, _terminate)]


def _terminate(number: int, _frame: object) -> None:
    """Close the devices, deaf to more signals meanwhile, and then die of this one."""
    closed = threading.Event()

    def die_if_closed(_number: int, _frame: object) -> None:
        if closed.is_set():
            _die(number)

    def signal_again() -> None:
        # Only the main thread may give a signal its default action back.
        closed.set()
        os.kill(os.getpid(), number)

    for other in _unclaimed_signals():
        signal.signal(other, die_if_closed)
    # The interrupted code may hold a device's lock, so it has to run on while the devices close.
    # No thread can start once the interpreter is exiting, which closes them anyway.
    with suppress(RuntimeError):
        threading.Thread(target=_close_all, args=(signal_again,), daemon=False).start()


def _close_all(then: Callable[[], None]) -> None:
    """Close the devices, oldest first, even if one of them fails."""
    with ExitStack() as stack:
        stack.callback(then)
        for closer in _closers[::-1]:
            stack.callback(closer)


def _die(number: int) -> None:
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
