"""The real-time driver on a real pseudo-terminal."""

import math
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress

import numpy as np
import pytest
import serial
from bench import QUICK_HEAD, eventually
from ptu_bench import settings_of

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.ptu.driver.serial_head import SerialHead
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import DeviceError

SPEC = RigSpec.parse({"head": QUICK_HEAD})


def assert_moves(head, emulator, clock):
    goal = head.state(clock.now()).pose.advanced(Pose(0.05, -0.03), 1)
    head.aim(Aim(goal, time=clock.now()))
    eventually(lambda: math.dist(emulator.state(clock.now()).pose, goal) < 0.001)


def test_a_second_program_is_refused_until_the_first_lets_go(emulator, clock):
    with closing(SerialHead(emulator.port, SPEC, clock)) as head:
        with pytest.raises(DeviceError, match=f"{emulator.port}: another program"):
            SerialHead(emulator.port, SPEC, clock)
        assert_moves(head, emulator, clock)
    with closing(SerialHead(emulator.port, SPEC, clock)) as head:
        assert_moves(head, emulator, clock)


def test_ports_that_cannot_be_opened(tmp_path, clock):
    (tmp_path / "file").touch()
    with pytest.raises(DeviceError, match="no such port"):
        SerialHead(str(tmp_path / "absent"), SPEC, clock)
    for name in (str(tmp_path / "file"), "nonsense://port"):
        with pytest.raises(DeviceError, match="cannot be opened as a port"):
            SerialHead(name, SPEC, clock)


def test_a_forbidden_port_names_the_group_to_join(monkeypatch, tmp_path, clock):
    def deny(*_):
        raise PermissionError(13, "Permission denied")

    # File modes do not bind root, which tests often run as.
    monkeypatch.setattr(os, "open", deny)
    with pytest.raises(DeviceError, match=r"permission denied.*dialout"):
        SerialHead(str(tmp_path / "port"), SPEC, clock)


def test_the_run_resumes_when_a_vanished_port_returns(make_emulator, clock, tmp_path):
    port, first = tmp_path / "ptu", make_emulator()
    port.symlink_to(first.port)
    with closing(SerialHead(str(port), SPEC, clock)) as head:
        port.unlink()
        first.close()
        assert eventually(lambda: head.health().fault, 2).startswith(f"{port}: the port was lost")
        head.aim(Aim(Pose(0.1, 0), time=clock.now()))
        second = make_emulator()
        port.symlink_to(second.port)
        eventually(lambda: not head.health().fault)
        assert_moves(head, second, clock)


def test_the_baud_rate_is_raised_for_one_run(make_emulator, clock):
    emulator = make_emulator(baud=57600)
    spec = SPEC.updated({"head": {"baud": 57600, "run_baud": 115200}})
    with closing(SerialHead(emulator.port, spec, clock)) as head:
        assert emulator.firmware.unit.baud == 115200
        assert_moves(head, emulator, clock)
    assert emulator.firmware.unit.baud == 57600


def test_a_driver_that_crashes_still_restores_the_unit(emulator, clock):
    found = settings_of(emulator.firmware)
    with closing(SerialHead(emulator.port, SPEC, clock)) as head:
        head.driver.controller.step = None
        with pytest.raises(DeviceError, match="the driver failed: TypeError"):
            eventually(lambda: not head.health())
    assert settings_of(emulator.firmware) == found


def test_an_e_series_unit_over_tcp(make_emulator, clock):
    emulator = make_emulator(model="e46-17")

    def relay():
        with server.accept()[0] as client, serial.Serial(emulator.port, 115200, timeout=5) as unit:
            client.sendall(b"\r\n\r\n### PAN-TILT CONTROLLER\r\n### v3.3.0\r\nInitializing...*\r\n")
            with suppress(OSError):
                while command := client.recv(100):
                    unit.write(command)
                    client.sendall(b"\n" + unit.readline())

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=relay, daemon=True).start()
        url = f"socket://127.0.0.1:{server.getsockname()[1]}"
        with closing(SerialHead(url, SPEC, clock)) as head:
            assert head.driver.controller.info.combined
            assert_moves(head, emulator, clock)


FORGETFUL_PROGRAM = """
import resource, signal, sys, numpy
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.real import RealBackend
from saccadia.hal.rig import Rig
from saccadia.hal.spec import RigSpec

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
# A shell has its background jobs ignore these two.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGQUIT, signal.SIG_DFL)
port, video, ending = sys.argv[1:]
head, limits = {"port": port, "baud": 115200}, {"speed_deg_s": 4}
rig = Rig(RealBackend(RigSpec.parse({"head": head, "camera": {"source": video}, "limits": limits})))
rig.reset(numpy.random.default_rng())
while True:
    rig.aim(Aim(Pose(1, 0.3)))
    rig.next_frame()
    if rig.state().pose.pan > 0.01:
        print(flush=True)
        if ending == "exit":
            break
        assert ending != "exception"
"""


@pytest.mark.parametrize("ending", ["exit", "exception", "SIGINT", "SIGTERM", "SIGQUIT", "SIGKILL"])
def test_the_head_stops_however_a_program_ends(ending, emulator, clock, recording):
    found = settings_of(emulator.firmware)
    command = [sys.executable, "-c", FORGETFUL_PROGRAM, emulator.port, recording, ending]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as program:
        assert program.stdout.readline()
        if ending.startswith("SIG"):
            program.send_signal(getattr(signal, ending))
        program.wait(20)
    if ending in ("SIGTERM", "SIGQUIT"):
        assert program.returncode == -getattr(signal, ending)
    assert ending == "SIGKILL" or settings_of(emulator.firmware) == found
    time.sleep(0.05)
    pose, velocity = emulator.state(clock.now())
    travel = np.degrees(math.dist(pose, emulator.state(math.inf).pose))
    assert 0 < travel <= 9 if ending == "SIGKILL" else (travel, velocity) == (0, (0, 0))
