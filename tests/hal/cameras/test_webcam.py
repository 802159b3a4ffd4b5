"""The choice of a webcam's mode, with a stand-in that snaps to its nearest mode as drivers do."""

import math

import cv2
import pytest

from saccadia.hal.cameras.webcam import choose_mode
from saccadia.hal.spec import CameraSpec

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
FASTEST = {(640, 480): 30, (1280, 720): 60, (1280, 960): 30, (1920, 1080): 30}


class Webcam:
    def __init__(self, fastest=FASTEST):
        self.fastest = fastest
        self.asked = {cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FRAME_HEIGHT: 480}

    def set(self, key, value):
        self.asked[key] = value

    def get(self, key):
        keys = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS
        return self.mode[keys.index(key)]

    @property
    def mode(self):
        wanted = self.asked[cv2.CAP_PROP_FRAME_WIDTH], self.asked[cv2.CAP_PROP_FRAME_HEIGHT]
        size = min(self.fastest, key=lambda size: math.dist(size, wanted))
        top = self.fastest[size] if self.asked.get(cv2.CAP_PROP_FOURCC) == MJPG else 10
        return (*size, min(top, self.asked.get(cv2.CAP_PROP_FPS, 30)))


@pytest.mark.parametrize(
    ("camera", "mode"),
    [
        ({}, (640, 480, 30)),
        ({"fps": 60}, (1280, 720, 60)),
        ({"width": 1920, "height": 1080}, (1920, 1080, 30)),
        ({"source_size": (1920, 1080), "fps": 15}, (1920, 1080, 15)),
        ({"source_size": (1280, 720), "lens_fov_deg": 70}, (1280, 720, 30)),
        ({"source_size": (1280, 720), "lens_fov_deg": 70, "fov_deg": 14}, (1920, 1080, 30)),
        ({"lens_fov_deg": 70, "fov_deg": 20}, (1280, 960, 30)),
    ],
)
def test_the_mode_serves_the_rig(camera, mode, caplog):
    choose_mode(webcam := Webcam(), CameraSpec.parse(camera))
    assert webcam.mode == mode
    assert not caplog.text


def test_a_calibrated_camera_keeps_its_shape_and_says_what_that_costs(caplog):
    spec = CameraSpec(source_size=(640, 480), lens_fov_deg=70, fov_deg=20)
    choose_mode(webcam := Webcam({(640, 480): 30, (1920, 1080): 30}), spec)
    assert webcam.mode == (640, 480, 30)
    assert "source_size" in caplog.text
