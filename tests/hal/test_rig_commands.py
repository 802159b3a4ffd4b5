"""`check`, `calibrate` and `run` on a real port and a real camera stream."""

import csv
from contextlib import closing
from pathlib import Path

import pytest
import serial
from bench import NetworkCamera, Optics

from saccadia.commands.calibrate import command
from saccadia.hal.spec import load_rig
from saccadia.hal.support.errors import InputError

QUICK = ("--set", "rig.head.baud=115200")


def test_calibrate_writes_a_rig_file_for_a_mirrored_wide_camera(
    cli, make_emulator, clock, tmp_path
):
    unit, optics = make_emulator(tilt_sign=-1), Optics(480, 270, 85, roll_deg=182, k1=-0.15)
    camera = NetworkCamera(lambda: optics.see(unit.state(clock.now() - 0.15).pose), clock)
    with closing(camera):
        result = cli(
            "calibrate", "--ptu", unit.port, "--camera", camera.url, "--upside-down", *QUICK
        )
    assert result.returncode == 0, result.stderr
    assert "hunter2" not in result.stdout + (tmp_path / "rig.toml").read_text()
    rig = load_rig(tmp_path / "rig.toml")
    assert (rig.calibrated, rig.head.port, rig.head.pan_sign, rig.head.tilt_sign) == (
        True,
        unit.port,
        1,
        -1,
    )
    assert rig.camera.lens_fov_deg == pytest.approx(85, rel=0.03)
    assert rig.camera.roll_deg == pytest.approx(-178, abs=0.5)
    assert rig.camera.distortion == pytest.approx((-0.15,), abs=0.05)
    assert 0.14 < rig.camera.delay_s < 0.25


def test_a_simulated_calibration_does_not_vouch_for_a_real_rig(cli, refusal, tmp_path):
    result = cli("calibrate", "bus-stop", "--set", "camera.fov_deg=45", "--set", "camera.fps=10")
    assert result.returncode == 0, result.stderr
    rig = load_rig(tmp_path / "rig.toml")
    assert rig.camera.fov_deg == pytest.approx(45, rel=0.02)
    assert not rig.calibrated
    assert "--overwrite" in refusal("calibrate", "bus-stop")


def test_check_resets_an_uncalibrated_unit_only_when_asked(cli, refusal, emulator):
    with serial.Serial(emulator.port, 115200) as unit:
        unit.write(b"WPQ ")
        unit.readline()
    assert "check --reset" in refusal("check", "--ptu", emulator.port, *QUICK)
    result = cli("check", "--ptu", emulator.port, "--reset", *QUICK)
    assert "pan: -158.9° to 158.9° in steps of 0.0257°" in result.stdout


def test_check_finds_the_baud_rate(refusal, emulator):
    assert "answers at 115200 baud, not 9600" in refusal("check", "--ptu", emulator.port)


def test_check_says_that_a_video_file_is_not_on_the_head(refusal, emulator, recording):
    assert "not on the head" in refusal(
        "check", "--ptu", emulator.port, "--camera", recording, *QUICK
    )


def test_a_dry_run_on_a_video_file(cli, make_emulator, recording, tmp_path):
    port = make_emulator(baud=9600).port
    options = ("--seconds", 1, "--no-report", "--out", "dry")
    result = cli("run", "--ptu", port, "--camera", recording, *options)
    assert result.returncode == 0, result.stderr
    rows = list(csv.DictReader((tmp_path / "dry" / "trace.csv").read_text().splitlines()))
    assert 0.9 < float(rows[-1]["t"]) < 2
    assert max(abs(float(row["pan_deg"])) for row in rows) < 30


def test_calibrating_again_obeys_and_keeps_what_is_not_measured(
    cli, make_emulator, clock, tmp_path
):
    unit, optics, pans = make_emulator(), Optics(480, 270, 70), []

    def see():
        pans.append(unit.state(clock.now()).pose.degrees()[0])
        return optics.see(unit.state(clock.now() - 0.1).pose)

    with closing(NetworkCamera(see, clock)) as camera:
        (tmp_path / "rig.toml").write_text(
            "calibrated = true\nthink_s = 0.01\n"
            f'camera = {{source = "{camera.url}", delay_s = 1}}\n'
            "head.baud = 115200\nlimits = {pan_deg = [-1, 40], speed_deg_s = 30}"
        )
        result = cli("calibrate", "--ptu", unit.port, "--overwrite")
    assert result.returncode == 0, result.stderr
    rig = load_rig(tmp_path / "rig.toml")
    assert (rig.limits.pan_deg, rig.limits.speed_deg_s, rig.think_s) == ((-1, 40), 30, 0.01)
    assert (rig.calibrated, rig.head.baud, rig.camera.source) == (True, 115200, camera.url)
    assert rig.camera.delay_s < 0.3
    assert min(pans) > -1.2
    assert max(pans) > 0.5


@pytest.fixture
def calibrate(monkeypatch, tmp_path):
    """Call the command on a rig whose measuring changes nothing."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("saccadia.scenarios.backends.measure_rig", lambda settings: settings.rig)
    return lambda *arguments: command.main(arguments, standalone_mode=False)


def test_a_failed_write_leaves_the_rig_file_as_it_was(calibrate, monkeypatch, tmp_path):
    def fill_disk(path, content):
        path.write_text("format = 1\n")
        raise OSError("disk full")

    (tmp_path / "rig.toml").write_text("limits.pan_deg = [-9, 9]")
    monkeypatch.setattr(Path, "write_bytes", fill_disk)
    with pytest.raises(OSError, match="disk full"):
        calibrate("--ptu", "COM3", "--overwrite")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["limits.pan_deg = [-9, 9]"]


def test_calibrate_replaces_no_scenario_and_no_file_that_it_cannot_read(calibrate, tmp_path):
    (tmp_path / "yard.toml").write_text("[world]")
    with pytest.raises(InputError, match="is an input"):
        calibrate("yard.toml", "--out", "yard.toml", "--overwrite")
    with pytest.raises(InputError, match="mend it"):
        calibrate("--ptu", "COM3", "--out", "yard.toml", "--overwrite")
    assert (tmp_path / "yard.toml").read_text() == "[world]"


def test_no_address_brings_its_secret_into_a_rig_file(calibrate, tmp_path, capsys):
    calibrate(
        *("--ptu", "socket://127.0.0.1:4000?p=hunter2", "--camera", "me:hunter2@127.0.0.1/video"),
        *("--set", "camera={right_source='rtsp://127.0.0.1/hunter2', baseline_m=0.1}"),
    )
    assert "hunter2" not in capsys.readouterr().out + (tmp_path / "rig.toml").read_text()
    with pytest.raises(InputError, match="give the address again"):
        calibrate("--ptu", "COM3", "--overwrite")
    calibrate("--ptu", "socket://127.0.0.1:4000", "--camera", "/dev/video2", "--out", "plain.toml")
    rig = load_rig(tmp_path / "plain.toml")
    assert (rig.head.port, rig.camera.source) == ("socket://127.0.0.1:4000", "/dev/video2")
