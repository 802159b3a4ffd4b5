"""Jobs in other processes."""

import multiprocessing
import os
import signal
import time

from saccadia.scenarios.workers import Failure, _Worker, run_jobs


def test_an_error_an_exit_or_a_crash_loses_no_other_job():
    jobs = ["1 + 1", "1 / 0", "__import__('sys').exit(3)", "__import__('os')._exit(9)", "2 + 2"]
    assert list(dict(run_jobs(eval, jobs, 1)).values()) == [
        2,
        Failure("ZeroDivisionError: division by zero (<string>:1)"),
        Failure("SystemExit: 3 (<string>:1)"),
        Failure("its process died with status 9"),
        4,
    ]


def test_ctrl_c_does_not_reach_a_worker_even_as_it_starts():
    # A test runner in the background has Ctrl-C switched off, and would pass that on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    worker = _Worker()
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    os.kill(worker._process.pid, signal.SIGINT)
    worker.begin(abs, -3)
    assert worker.result() == 3
    worker.stop()


def test_closing_stops_the_jobs_still_running():
    others = set(multiprocessing.active_children())
    finished = run_jobs(time.sleep, [600, 0], 2)
    assert next(finished) == (0, None)
    finished.close()
    assert set(multiprocessing.active_children()) <= others
