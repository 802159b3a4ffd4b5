"""`saccadia emulate`, spoken to in the ways that other people's drivers speak."""

import os
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

import pytest
import serial


@contextmanager
def emulate(*options):
    command = [sys.executable, "-m", "saccadia", "emulate", "--quirk=sweep_deg_s=9000", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def running():
    with emulate() as path:
        yield path


@pytest.fixture
def port(running):
    yield running
    with serial.Serial(running, timeout=5) as unit:
        unit.write(b"CI R DF V ")
        unit.read_until(b"Reserved\r\n")


def test_a_driver_in_canonical_mode_that_sends_a_burst_and_flushes(port):
    fd = os.open(port, os.O_RDWR | os.O_NOCTTY)
    control = termios.CS8 | termios.CLOCAL | termios.CREAD
    settings = [termios.IGNPAR, 0, control, termios.ICANON, termios.B9600, termios.B9600, [0] * 32]
    termios.tcsetattr(fd, termios.TCSANOW, settings)

    def ask(command):
        os.write(fd, command)
        return os.read(fd, 255)

    assert ask(b" ft ed ci ") == b" ft *\r\n"
    assert [os.read(fd, 255), os.read(fd, 255)] == [b"ed *\r\n", b"*\r\n"]
    assert [ask(command) for command in (b"tr ", b"pn ", b"tu ", b"cv ", b"ps-100 ", b"c ")] == [
        b"* 185.1428\r\n",
        b"* -3090\r\n",
        b"* 2902\r\n",
        b"*\r\n",
        b"*\r\n",
        b"* pure velocity speed control mode\r\n",
    ]
    assert ask(b" r ") == b"!T!T!P!P*\r\n"
    os.close(fd)


def test_a_driver_that_relies_on_echo_and_awaits_its_moves(port):
    with serial.Serial(port, timeout=5) as unit:
        start = time.monotonic()
        unit.write(b"PP300 A PP ")
        assert [unit.readline() for _ in range(3)] == [
            b"PP300 *\r\n",
            b"A *\r\n",
            b"PP * Current Pan position is 300\r\n",
        ]
        assert time.monotonic() - start > 0.3


def test_the_unit_keeps_its_state_but_not_its_replies_when_the_port_is_reopened(port):
    with serial.Serial(port) as unit:
        unit.write(b"ED TP-20 ")
        time.sleep(0.05)
    time.sleep(0.5)
    with open(
        port, "r+b", buffering=0, opener=lambda *a: os.open(a[0], a[1] | os.O_NOCTTY)
    ) as unit:
        termios.tcsetattr(unit, termios.TCSANOW, [*termios.tcgetattr(unit)[:6], [1] * 32])
        unit.write(b"tp\r")
        assert unit.readline() == b"* Current Tilt position is -20\r\n"


def test_the_wrong_baud_rate_gets_no_answer(port):
    with serial.Serial(port, 19200, timeout=0.2) as unit:
        unit.write(b"PP ")
        assert unit.read(1) == b""


def test_faults_on_a_schedule():
    with emulate("--model=e46-17", "--fault=refuse@0") as path, serial.Serial(path) as unit:
        time.sleep(0.2)
        unit.write(b"H H ")
        assert [unit.readline(), unit.readline()] == [b"H ! Illegal argument\r\n", b"H *\r\n"]


def test_check_reports_user_limits_and_leaves_the_unit_as_it_was(cli):
    options = "--pan-limits-deg", "-18", "36", "--baud=115200", "--command-s=0.002"
    with emulate(*options) as path:
        said = cli("check", "--ptu", path, "--reset", "--set=rig.head.baud=115200").stdout
        assert "user limits are in force" in said
        assert "pan: -18.0° to 36.0°" in said
        with serial.Serial(path, 115200, timeout=5) as unit:
            unit.write(b"PP701 PS ")
            assert unit.readline() == b"PP701 ! Maximum allowable Pan position is 700\r\n"
            assert unit.readline() == b"PS * Target Pan speed is 1000 positions/sec\r\n"


def test_user_limits_beyond_the_factorys_are_refused(refusal):
    assert "within -46° to 31°" in refusal("emulate", "--tilt-limits-deg", "-10", "40")


def test_a_system_without_pseudo_terminals_is_told_so():
    program = (
        "import os, sys, serial, saccadia.cli; del os.openpty; "
        "sys.modules.update(termios=None, tty=None); "
        "import saccadia.hal.ptu.emulator.emulated_head; saccadia.cli.main()"
    )
    result = subprocess.run([sys.executable, "-c", program, "emulate"], capture_output=True)
    (line,) = result.stderr.decode().splitlines()
    assert "needs a pseudo-terminal" in line


def test_a_bad_fault_is_refused(refusal):
    assert "KIND@SECONDS" in refusal("emulate", "--fault", "drop")
