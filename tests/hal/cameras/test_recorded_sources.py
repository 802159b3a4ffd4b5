"""Pictures from the disk, given as the camera, never pass for a camera on the head."""

from contextlib import closing

import numpy as np
import pytest
from made_up_video import rolling_ball, write_squeezed, write_video
from PIL import Image

from saccadia.hal.clock import VirtualClock
from saccadia.hal.devices import is_recording, open_camera
from saccadia.hal.ptu.emulator.simulated_head import SimulatedHead
from saccadia.hal.spec import CameraSpec, RigSpec
from saccadia.hal.support.errors import InputError


def first_picture(**camera):
    spec, clock = RigSpec.parse({"camera": camera}, "rig"), VirtualClock()
    head = SimulatedHead(spec, clock, np.random.default_rng(0))
    with closing(open_camera(spec, clock, head)) as opened:
        return opened.read(1.0).image.astype(int)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("frames/%04d.png", "image sequence has no frame rate"),
        ("frames", "folder of pictures has no frame rate"),
        ("file://{folder}/frames/0001.png", "by its path"),
    ],
)
def test_a_run_is_refused_before_the_head_is_opened(tmp_path, refusal, source, cause):
    (tmp_path / "frames").mkdir()
    for number, image in enumerate(rolling_ball(3)):
        Image.fromarray(image).save(tmp_path / f"frames/{number:04d}.png")
    devices = "--ptu", tmp_path / "no-head", "--camera", source.format(folder=tmp_path)
    assert cause in refusal("run", *devices, "--out", "out")


@pytest.mark.parametrize("source", [0, "/dev/video9", "rtsp://me:a%3db@camera.invalid/live.sdp"])
def test_a_live_camera_is_no_recording(source):
    assert not is_recording(CameraSpec(source=source))


def test_the_right_camera_cannot_be_a_recording(tmp_path):
    right = write_video(tmp_path / "right.mp4", rolling_ball(2))
    with pytest.raises(InputError, match="two live cameras"):
        first_picture(source=tmp_path / "left", right_source=right, baseline_m=0.1)


def test_a_dry_run_shows_pixels_that_are_not_square_in_their_true_shape(tmp_path):
    square = first_picture(source=write_video(tmp_path / "a.mp4", rolling_ball(2)))
    squeezed = first_picture(source=write_squeezed(tmp_path / "b.mp4", rolling_ball(2)))
    assert np.abs(square - squeezed).mean() < 3
