"""Runs independent jobs on this machine's cores or on a Dask cluster. One's failure is its own."""

import multiprocessing
import signal
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from saccadia.hal.errors import InputError, SaccadiaError

_Job = TypeVar("_Job")
_CONNECT_S = 10


class Failure(NamedTuple):
    """What a job gave in place of a result."""

    cause: str


def run_jobs(
    work: Callable[[_Job], Any],
    jobs: Sequence[_Job],
    processes: int | None = None,
    scheduler: str | None = None,
) -> Generator[tuple[_Job, Any], None, None]:
    """Yield each job with `work(job)` or a `Failure`, as it ends. Closing stops the rest.

    Args:
        work: A function that another process can import.
        jobs: Its arguments, which are started in order.
        processes: How many to run at once here; None for one on each core.
        scheduler: A Dask scheduler's address, to run them there instead.
    """
    if scheduler is not None:
        return _on_cluster(work, jobs, scheduler)
    return _on_cores(work, jobs, processes or _usable_cores())


def connect(scheduler: str) -> Any:
    """Return a Dask client of the scheduler at this address."""
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    try:
        # A client that is refused its address hangs on its way out, so the form is checked first.
        get_address_host(scheduler)
        return Client(scheduler, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler at {scheduler}: {error}") from None


def _usable_cores() -> int:
    """Count the cores that this process may use, which in a container is not all of them."""
    from joblib import cpu_count

    return int(cpu_count())


def _attempt(work: Callable[[_Job], Any], job: _Job) -> Any:
    try:
        return work(job)
    except SaccadiaError as error:
        return Failure(str(error))
    except (Exception, SystemExit) as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        return Failure(
            f"{type(error).__name__}: {error} ({Path(place.filename).name}:{place.lineno})"
        )


def _serve(pipe: Connection) -> None:
    # If the parent is killed, its end of the pipe closes.
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_attempt(*pipe.recv()))


class _Worker:
    """One process with one job at a time, so that a crash is known to be that job's.

    The standard library's pools fail every waiting job when a process dies, or wait for ever.
    """

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        # The parent answers Ctrl-C. A worker inherits ignoring it, and so is quiet as it starts.
        answer = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, answer)
        theirs.close()
        self.job: Any = None

    def begin(self, work: Callable[[_Job], Any], job: _Job) -> None:
        self.job = job
        with suppress(ConnectionError):
            self.pipe.send((work, job))

    def result(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join(1)
            self.stop()
            return Failure(f"its process died with status {self._process.exitcode}")

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _on_cores(
    work: Callable[[_Job], Any], jobs: Sequence[_Job], processes: int
) -> Generator[tuple[_Job, Any], None, None]:
    waiting = deque(jobs)
    busy: dict[object, _Worker] = {}

    def employ(worker: _Worker) -> None:
        busy[worker.pipe] = worker
        worker.begin(work, waiting.popleft())

    try:
        while waiting or busy:
            while waiting and len(busy) < processes:
                employ(_Worker())
            for pipe in wait([worker.pipe for worker in busy.values()]):
                job, result = busy[pipe].job, busy[pipe].result()
                worker = busy.pop(pipe)
                if waiting and not worker.pipe.closed:
                    employ(worker)
                else:
                    worker.stop()
                yield job, result
    finally:
        for worker in busy.values():
            worker.stop()


def _on_cluster(
    work: Callable[[_Job], Any], jobs: Sequence[_Job], scheduler: str
) -> Generator[tuple[_Job, Any], None, None]:
    with connect(scheduler) as client:
        from distributed import as_completed

        futures = {client.submit(_attempt, work, job, pure=False): job for job in jobs}
        for future in as_completed(futures, loop=client.loop):
            try:
                result = future.result()
            except Exception as error:
                result = Failure(f"the cluster lost it: {error}")
            yield futures[future], result
