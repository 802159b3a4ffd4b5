"""The thread on which a real device does its I/O, so that its methods need not block."""

import threading
from collections.abc import Callable

from saccadia.hal.support.errors import DeviceError
from saccadia.hal.support.redact import redact
from saccadia.hal.support.shutdown import close_with

_CLOSING_S = 10.0


class Worker:
    """Runs a device's loop from `start` until `close`, or until the program ends.

    Args:
        name: The device, for messages.
        run: The loop. It leaves the device safe before it returns or raises.
        stop: Asks the loop to end. It is called from other threads, perhaps more than once.
    """

    def __init__(self, name: str, run: Callable[[], None], stop: Callable[[], None]) -> None:
        self._name = name
        self._stop = stop
        self._failure: DeviceError | None = None
        self._thread = threading.Thread(target=self._guard, args=(run,), name=name, daemon=True)
        self._unregister: Callable[[], object] = lambda: None

    @property
    def is_running(self) -> bool:
        """Whether the loop has started and not yet ended."""
        return self._thread.is_alive()

    def start(self) -> None:
        """Start the loop."""
        self._unregister = close_with(self, self._join)
        self._thread.start()

    def check(self) -> None:
        """Raise `DeviceError` if the loop has failed."""
        if self._failure:
            raise self._failure.with_traceback(None)

    def close(self) -> None:
        """End the loop, and wait for it."""
        # It stays registered meanwhile, so that a signal or an exit waits for the loop as well.
        self._join()
        self._unregister()

    def _join(self) -> None:
        self._stop()
        if self.is_running and threading.current_thread() is not self._thread:
            self._thread.join(_CLOSING_S)

    def _guard(self, run: Callable[[], None]) -> None:
        try:
            run()
        except DeviceError as error:
            self._failure = error
        except BaseException as error:
            self._failure = DeviceError(redact(f"{self._name}: the driver failed: {error!r}"))
            self._failure.__cause__ = error
