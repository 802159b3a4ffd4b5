"""Jobs in other processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import wait

from saccadia.scenarios.benchmark.workers import Failure, run_jobs


def test_an_error_an_exit_or_a_crash_loses_no_other_job():
    jobs = ["1 + 1", "1 / 0", "__import__('sys').exit(3)", "__import__('os')._exit(9)", "2 + 2"]
    assert list(dict(run_jobs(eval, jobs, 1)).values()) == [
        2,
        Failure("ZeroDivisionError: division by zero (<string>:1)"),
        Failure("SystemExit: 3 (<string>:1)"),
        Failure("its process died with status 9"),
        4,
    ]


def test_a_crash_is_quiet_and_spares_the_job_beside_it(capfd):
    jobs = ["__import__('time').sleep(2)", "__import__('os').abort()", "(n for n in ())", "1"]
    results = dict(run_jobs(eval, jobs, 2))
    assert results[jobs[0]] is None
    assert results[jobs[1]] == Failure(f"its process died with status {-signal.SIGABRT}")
    assert "pickle" in results[jobs[2]].cause
    assert results["1"] == 1
    assert capfd.readouterr().err == ""


def test_a_process_serves_one_job_after_another():
    pids = [pid for _, pid in run_jobs(eval, ["__import__('os').getpid()"] * 3, 1)]
    assert len(set(pids)) == 1


def test_ctrl_c_does_not_reach_a_worker_even_as_it_starts(monkeypatch):
    def interrupted_wait(*arguments):
        for child in set(multiprocessing.active_children()) - others:
            os.kill(child.pid, signal.SIGINT)
        return wait(*arguments)

    others = set(multiprocessing.active_children())
    monkeypatch.setattr("saccadia.scenarios.benchmark.workers.wait", interrupted_wait)
    # A test runner in the background has Ctrl-C switched off, and would pass that on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    results = list(run_jobs(abs, [-3], 1))
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert results == [(-3, 3)]


def test_no_worker_outlives_a_killed_parent():
    job = "print(flush=True) or __import__('time').sleep(60)"
    program = f"from {run_jobs.__module__} import run_jobs; list(run_jobs(eval, [{job!r}]))"
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        parent.kill()
        # The pipe ends only when every process that shares it has.
        parent.communicate(timeout=20)


def test_closing_stops_the_jobs_still_running():
    others = set(multiprocessing.active_children())
    finished = run_jobs(time.sleep, [600, 0], 2)
    assert next(finished) == (0, None)
    finished.close()
    assert set(multiprocessing.active_children()) <= others
