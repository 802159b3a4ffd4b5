"""A run whose terminal, or whose reader, goes away."""

import os
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager

import pytest
from bench import eventually
from ptu_bench import settings_of

ON_TERMINAL = """
import os, signal, sys
os.login_tty(os.open(sys.argv[1], os.O_RDWR))
signal.signal(signal.SIGHUP, signal.SIG_DFL)
os.execvp(sys.argv[2], sys.argv[2:])
"""
HEAD = "--set=rig.head.baud=57600", "--set=rig.head.run_baud=115200"
LIBRARY_USER = """
import sys, time
from saccadia.hal.clock import WallClock
from saccadia.hal.ptu.driver.serial_head import SerialHead
from saccadia.hal.spec import RigSpec

SerialHead(sys.argv[1], RigSpec.parse({"head": {"baud": 57600, "run_baud": 115200}}), WallClock())
time.sleep(60)
"""
SAVER = """
import signal, time
from saccadia.hal.support.shutdown import unwind_on_signals

with unwind_on_signals():
    try:
        signal.raise_signal(signal.SIGTERM)
    finally:
        signal.raise_signal(signal.SIGTERM)
        print("saved", flush=True)
"""
TALKER = """
import logging, os, sys
import click, saccadia.cli, tqdm

def talk(**_):
    for _ in tqdm.tqdm(range(3), mininterval=0):
        logging.getLogger("saccadia").warning("a warning")
        click.echo("a result")
        print("a note")
    sys.exit(7 if os.open(os.devnull, os.O_RDONLY) > 2 else 8)

saccadia.cli.saccadia.main = talk
saccadia.cli.main()
"""


@contextmanager
def on_terminal(command, folder):
    """Start `command` on a terminal of its own; yield it, and a call that drops the terminal."""
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (24, 80))
    command = [sys.executable, "-c", ON_TERMINAL, os.ttyname(slave), *command]
    with os.fdopen(master, "rb") as screen, subprocess.Popen(command, cwd=folder) as process:
        try:
            yield process, screen.close
        finally:
            process.kill()
            os.close(slave)


@pytest.fixture
def unit(make_emulator):
    return make_emulator(baud=57600)


def run_command(unit, recording):
    rig = "--ptu", unit.port, "--camera", recording, *HEAD
    return [sys.executable, "-m", "saccadia", "run", *rig, "--no-report", "--out=out"]


def await_steps(folder):
    eventually(lambda: any(f.stat().st_size > 500 for f in folder.glob("out/*.csv*")), 90)


def test_a_hangup_halts_the_head_restores_the_unit_and_keeps_the_results(unit, recording, tmp_path):
    found = settings_of(unit.firmware)
    with on_terminal(run_command(unit, recording), tmp_path) as (process, hang_up):
        await_steps(tmp_path)
        hang_up()
        # A login shell passes the signal on as well.
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 130
    assert (tmp_path / "out" / "summary.json").exists()
    assert settings_of(unit.firmware) == found


def test_a_run_that_ignores_hangups_outlasts_its_terminal(unit, recording, tmp_path):
    # Unlike `nohup`, this leaves the progress bar on the terminal.
    command = ["sh", "-c", 'trap "" HUP; exec "$@"', "sh", *run_command(unit, recording)]
    with on_terminal([*command, "--seconds=3"], tmp_path) as (process, hang_up):
        await_steps(tmp_path)
        hang_up()
        assert process.wait(60) == 0


def test_a_library_users_head_is_restored_even_while_it_connects(unit, tmp_path):
    found = settings_of(unit.firmware)
    command = [sys.executable, "-c", LIBRARY_USER, unit.port]
    with on_terminal(command, tmp_path) as (process, hang_up):
        eventually(lambda: unit.firmware.unit.baud == 115200, 60)
        hang_up()
        eventually(lambda: process.send_signal(signal.SIGHUP) or process.poll(), 30)
        assert process.returncode == -signal.SIGHUP
    assert settings_of(unit.firmware) == found


def test_nohup_is_respected_for_a_library_user(unit, tmp_path):
    command = ["nohup", sys.executable, "-c", LIBRARY_USER, unit.port]
    with on_terminal(command, tmp_path) as (process, hang_up):
        eventually(lambda: unit.firmware.unit.baud == 115200, 60)
        hang_up()
        process.send_signal(signal.SIGHUP)
        process.terminate()
        assert process.wait(30) == -signal.SIGTERM


def test_a_block_saves_its_work_before_a_signal_takes_effect():
    result = subprocess.run([sys.executable, "-c", SAVER], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (-signal.SIGTERM, "saved\n", "")


@pytest.mark.parametrize("redirection", ["", "2>&-", "<&- >&- 2>&-", "2>/dev/full"])
def test_closed_streams_do_not_end_a_command(redirection):
    reader, writer = os.pipe()
    os.close(reader)
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", sys.executable, "-c", TALKER]
    assert subprocess.run(command, stdout=writer, stderr=writer).returncode == 7
    os.close(writer)


def test_results_lost_to_a_full_disk_are_still_an_error():
    command = ["sh", "-c", 'exec "$@" >/dev/full', "sh", sys.executable, "-c", TALKER]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode not in (0, 7)
    assert "saccadia: [Errno 28] No space left on device" in result.stderr
