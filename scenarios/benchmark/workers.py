"""Runs independent jobs on this machine's cores or on a Dask cluster. One's failure is its own."""

import multiprocessing
import os
import re
import signal
import threading
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from saccadia.hal.support.errors import InputError, SaccadiaError
from saccadia.hal.support.redact import redact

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
    return _on_cores(work, jobs, processes or cpu_count())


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
        raise InputError(redact(f"no Dask scheduler at {scheduler}: {error}")) from None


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


def _prepare_worker() -> None:
    """Leave Ctrl-C to the parent, and end with the parent even if that is killed."""

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Unless this is set, loky prints a crash's stack over the progress bar.
    os.environ.setdefault("PYTHONFAULTHANDLER", "")
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A process started within this inherits it, and so is quiet even as it starts."""
    answer = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, answer)


def _submit(pool: Any, work: Callable[[_Job], Any], job: _Job) -> Future[Any]:
    try:
        future: Future[Any] = pool.submit(_attempt, work, job)
    except BrokenExecutor as error:
        future = Future()
        future.set_exception(error)
    return future


def _lost(error: BaseException) -> Failure:
    if not isinstance(error, BrokenExecutor):
        return Failure(f"{type(error).__name__}: {error}")
    status = re.search(r"\((-?\d+)\)}", str(error))
    return Failure("its process died" + (f" with status {status[1]}" if status else ""))


def _on_cores(
    work: Callable[[_Job], Any], jobs: Sequence[_Job], processes: int
) -> Generator[tuple[_Job, Any], None, None]:
    """Give each process a pool of its own, since a crash fails every job in a pool."""
    # Loky renews a process whose memory has grown, which costs no job.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    context = multiprocessing.get_context("spawn")
    waiting = deque(jobs)
    pools: list[Any] = []
    busy: dict[Future[Any], tuple[Any, _Job]] = {}

    def employ(pool: Any) -> None:
        job = waiting.popleft()
        busy[_submit(pool, work, job)] = pool, job

    try:
        while waiting or busy:
            while waiting and len(busy) < processes:
                pools.append(ProcessPoolExecutor(1, context=context, initializer=_prepare_worker))
                with _ignoring_ctrl_c():
                    employ(pools[-1])
            # On Windows, Ctrl-C does not end a wait that has no limit.
            for future in wait(busy, 0.5, FIRST_COMPLETED).done:
                (pool, job), error = busy.pop(future), future.exception()
                if waiting and error is None:
                    employ(pool)
                else:
                    pool.shutdown(kill_workers=True)
                    pools.remove(pool)
                yield job, future.result() if error is None else _lost(error)
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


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
