"""Real cameras: a network camera on loopback, and a video file."""

import math
from contextlib import closing

import numpy as np
import pytest
from bench import QUICK_HEAD, NetworkCamera, Optics, eventually

from saccadia.hal.cameras.lens import Lens
from saccadia.hal.cameras.stream import Stream
from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import Pose
from saccadia.hal.real import RealBackend
from saccadia.hal.rig import Rig
from saccadia.hal.spec import CameraSpec, RigSpec
from saccadia.hal.support.errors import DeviceError
from saccadia.hal.support.redact import redact


def start(source, port="emulator", **camera):
    spec = {"head": QUICK_HEAD | {"port": port}, "camera": {"source": source, **camera}}
    rig = Rig(RealBackend(RigSpec.parse(spec)))
    rig.reset(np.random.default_rng(0))
    return closing(rig)


def difference(a, b):
    return np.abs(a.astype(int) - b)[20:-20, 20:-20].mean()


@pytest.mark.parametrize(
    ("size", "lens_fov_deg", "roll_deg", "k1"),
    [((320, 240), 60, 180, 0), ((640, 480), 80, 90, 0), ((1280, 720), 90, -4, -0.2)],
)
def test_a_lens_gives_the_ideal_upright_picture(size, lens_fov_deg, roll_deg, k1):
    spec = CameraSpec(lens_fov_deg=lens_fov_deg, roll_deg=roll_deg, distortion=(k1,))
    raw = Optics(*size, lens_fov_deg, roll_deg, k1).see(Pose())
    assert difference(Lens(spec, size)(raw), Optics().see(Pose())) < 2.5


def test_a_wide_picture_is_cropped_not_squeezed():
    raw = Optics(640, 360, math.degrees(2 * math.atan(4 / 3 * math.tan(math.pi / 6)))).see(Pose())
    assert difference(Lens(CameraSpec(), (640, 360))(raw), Optics().see(Pose())) < 2.5


@pytest.mark.parametrize("state", ["frozen", "off"])
def test_a_failed_camera_halts_the_head_until_it_is_back(state, network_camera, emulator, caplog):
    def step():
        rig.aim(Aim(rig.state().pose, Pose(0.1, 0)))
        rig.next_frame()
        return rig.health().fault

    with start(network_camera.url, emulator.port) as rig:
        for _ in range(5):
            assert step() == ""
        network_camera.state = state
        fault = eventually(step, 2.5)
        assert "admin:***@" in fault
        assert "frozen, lost" in fault
        eventually(lambda: step() and rig.state().velocity == (0, 0))
        network_camera.state = "on"
        eventually(lambda: not step() and rig.state().velocity.pan > 0)
    assert "hunter2" not in caplog.text


def test_a_slow_reader_gets_the_newest_picture_with_its_pose(network_camera, emulator):
    with start(network_camera.url, emulator.port) as rig:
        rig.aim(Aim(Pose(0.1, 0)))
        rig.devices.clock.sleep_until(rig.time + 1)
        frame = rig.next_frame()
        assert frame.pose.pan == pytest.approx(0.1, abs=0.001)
        assert difference(frame.capture.image, Optics().see(frame.pose)) < 10
        assert rig.overruns == 1


def test_two_cameras_make_a_stereo_pair(network_camera, clock):
    right = NetworkCamera(lambda: np.full((240, 320, 3), (200, 0, 0), np.uint8), clock)
    with closing(right), start(network_camera.url, right_source=right.url, baseline_m=0.1) as rig:
        assert rig.next_frame().capture.right_image[120, 160] == pytest.approx((200, 0, 0), abs=5)


def test_a_video_file_stays_put_while_the_head_turns(recording):
    with start(recording) as rig:
        for _ in range(15):
            rig.aim(Aim(Pose(0.05, 0.02)))
            frame = rig.next_frame()
        assert frame.pose.pan > 0.04
        assert difference(frame.capture.image, Optics().see(frame.pose)) < 6


def test_a_camera_that_will_not_open_keeps_its_password(network_camera, clock, capfd, tmp_path):
    network_camera.state = "off"
    with pytest.raises(DeviceError, match=r"admin:\*\*\*@.*no video there"):
        Stream(network_camera.url, CameraSpec(), clock)
    assert capfd.readouterr().err == ""
    with pytest.raises(DeviceError, match="no such camera or file"):
        Stream(str(tmp_path / "absent.mp4"), CameraSpec(), clock)


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("rtsp://me:s3cret@cam:554/a", "rtsp://me:***@cam:554/a"),
        ("at rtsp://me:p@ss/w:rd@cam/a", "at rtsp://me:***@cam/a"),
        ("http://cam/v?user=me&pwd=s3cret&n=1", "http://cam/v?user=me&pwd=***&n=1"),
        ("rtsp://cam/user=me_password=s3cret", "rtsp://cam/user=me_password=***"),
        ("http://cam:8080/video", "http://cam:8080/video"),
        ("rtsp:/me:s3cret@cam/a: no such file", "rtsp:/me:***@cam/a: no such file"),
    ],
)
def test_redaction(text, redacted):
    assert redact(text) == redacted
