"""Video and picture files as users have them."""

from fractions import Fraction

import numpy as np
import pytest
from made_up_video import FPS, rolling_ball, scenery, write_video
from PIL import Image

from saccadia.hal.cameras.pictures import read_depth, read_rgb
from saccadia.hal.cameras.video import Video
from saccadia.hal.support.errors import InputError


@pytest.mark.parametrize(
    ("name", "codec"), [("été 1: a %d b.mp4", "libx264"), ("a.avi", "libx264"), ("a.mkv", "ffv1")]
)
def test_frames_come_in_order_in_rgb_with_their_times(tmp_path, name, codec):
    images = list(rolling_ball(12))
    video = Video(write_video(tmp_path / name, images, codec=codec))
    frames = list(video.frames())
    assert (video.width, video.height, video.fps, video.frame_count) == (320, 240, FPS, 12)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / FPS)
    for frame, image in zip(frames, images, strict=True):
        assert np.abs(frame.image - image.astype(int)).mean() < 4


def test_a_variable_rate_keeps_its_own_times(tmp_path):
    times = [0, 0.02, 0.1, 0.13, 1.0, 1.04]
    video = Video(write_video(tmp_path / "a.mkv", rolling_ball(6), times))
    assert [frame.time for frame in video.frames()] == pytest.approx(times)


def test_a_phones_portrait_video_is_turned_upright(tmp_path):
    image = scenery()
    video = Video(write_video(tmp_path / "a.mp4", [image] * 2, turn_deg=-90))
    assert (video.width, video.height) == (240, 320)
    assert np.abs(next(video.frames()).image - np.rot90(image, -1).astype(int)).mean() < 4
    assert next(video.frames((30, 40))).image.shape == (40, 30, 3)


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.mp4"])
def test_tags_need_not_be_utf8(tmp_path, name):
    path = write_video(tmp_path / name, rolling_ball(3))
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "été!".encode("latin-1")))
    assert len(list(Video(path).frames())) == 3


@pytest.mark.parametrize(
    ("pixel_aspect", "turn_deg", "stored", "displayed"),
    [
        (1, 0, (320, 240), (320, 240)),
        (Fraction(3, 2), 0, (320, 240), (480, 240)),
        (Fraction(9, 10), 0, (320, 240), (288, 240)),
        (Fraction(3, 2), 90, (240, 320), (240, 480)),
    ],
)
def test_the_display_size_has_square_pixels(tmp_path, pixel_aspect, turn_deg, stored, displayed):
    shape = {"pixel_aspect": pixel_aspect, "turn_deg": turn_deg}
    video = Video(write_video(tmp_path / "a.mp4", [scenery()], **shape))
    assert ((video.width, video.height), video.display_size) == (stored, displayed)
    assert video.stored_pixel(-0.5, -0.5) == pytest.approx((-0.5, -0.5))
    assert video.stored_pixel(*np.subtract(displayed, 0.5)) == pytest.approx(np.array(stored) - 0.5)


@pytest.mark.parametrize("fps", [10, 25, Fraction(60000, 1001)])
@pytest.mark.parametrize(("name", "codec"), [("a.h264", "libx264"), ("a.m2v", "mpeg2video")])
def test_a_raw_stream_plays_at_the_rate_that_it_states(tmp_path, name, codec, fps):
    video = Video(write_video(tmp_path / name, rolling_ball(12), codec=codec, fps=fps))
    assert video.fps == pytest.approx(float(fps))
    times = [frame.time for frame in video.frames()]
    assert times == pytest.approx(np.arange(12) / float(fps), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.mjpeg", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("a.h264", {"codec": "libx264", "times": [0, 0.1, 0.15]}),
    ],
)
def test_a_raw_stream_that_states_no_rate_is_refused(tmp_path, name, encoding):
    with pytest.raises(InputError, match=r"states no frame rate.*ffmpeg -r"):
        Video(write_video(tmp_path / name, rolling_ball(3), **encoding))


@pytest.mark.parametrize("name", ["%04d.png", "*.png", "."])
def test_an_image_sequence_is_refused_with_the_way_to_a_video(tmp_path, name):
    Image.fromarray(scenery()).save(tmp_path / "0001.png")
    with pytest.raises(InputError, match=r"has no frame rate.*ffmpeg -framerate"):
        Video(tmp_path / name)


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize("size", [(160, 120), (80, 60)])
def test_scaling_keeps_the_picture(tmp_path, size, rough):
    image = scenery()
    scaled = next(Video(write_video(tmp_path / "a.mp4", [image])).frames(size, rough=rough)).image
    expected = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BOX), int)
    assert np.abs(scaled - expected).mean() < 5


@pytest.mark.parametrize("name", ["a.avi", "a.mkv"])
def test_a_truncated_file_gives_what_it_has_and_says_so_once(tmp_path, capfd, caplog, name):
    path = write_video(tmp_path / name, rolling_ball(60))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    video = Video(path)
    frames = sum(1 for _ in video.frames())
    assert 10 < frames < 45
    assert sum(1 for _ in video.frames()) == frames
    assert len(caplog.messages) == 1
    assert f"cut short: it gave {frames} frames" in caplog.text
    assert capfd.readouterr().err == ""


def test_a_variable_rate_is_not_taken_for_damage(tmp_path, caplog):
    path = write_video(tmp_path / "a.mkv", rolling_ball(5), times=[0, 0.04, 0.5, 0.54, 2])
    assert len(list(Video(path).frames())) == 5
    assert not caplog.messages


@pytest.mark.parametrize("read", [Video, read_rgb])
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "no such file"),
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"not a video" * 99, "decoded|not a picture"),
        ("a.txt", b"some words\n" * 999, "decoded|not a picture"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, read, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize("read", [Video, read_rgb])
def test_a_picture_past_the_limit_is_refused(tmp_path, read):
    Image.new("L", (20_000, 2)).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="16,384"):
        read(tmp_path / "a.png")


def test_sixteen_bit_pictures_are_millimetres_or_scaled_grey(tmp_path):
    Image.fromarray(np.array([[0, 1500, 32768]], np.uint16)).save(tmp_path / "depth.png")
    assert read_depth(tmp_path / "depth.png")[0] == pytest.approx([0, 1.5, 32.768])
    assert read_rgb(tmp_path / "depth.png")[0, :, 0].tolist() == [0, 5, 128]
    Image.new("RGB", (3, 1)).save(tmp_path / "colour.png")
    with pytest.raises(InputError, match="16-bit"):
        read_depth(tmp_path / "colour.png")
