"""`run --video` and `--size`."""

import json
import math
import resource
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from bench import QUICK_HEAD, NetworkCamera, Optics
from made_up_video import onsets, rolling_ball, scenery, with_beeps, write_video
from operated import SMALL

import saccadia
from saccadia.hal.cameras.video import Video
from saccadia.hal.clock import WallClock
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.errors import InputError
from saccadia.robot.recording.mp4 import Mp4Writer
from saccadia.robot.recording.reader import Recording

FOOTAGE = {"footage_fov_deg": 70, "fov_deg": 35}
SLOW = {"limits": {"speed_deg_s": 12}}


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def film(scenario=None, **options):
    """Run, and return the video's frames."""
    defaults = {"out": "out", "video": "cut.mp4", "report": False, "policy": "still"}
    saccadia.run(scenario, **(defaults | options))
    return list(Video("cut.mp4").frames())


def numbered(count, size=(320, 240)):
    """Yield pictures whose grey tells their number, with a white dot straight ahead."""
    for number in range(count):
        picture = np.full((*size[::-1], 3), 10 + 5 * (number % 30), np.uint8)
        picture[size[1] // 2 - 2 : size[1] // 2 + 2, size[0] // 2 - 2 : size[0] // 2 + 2] = 255
        yield picture


def number_of(frame):
    return round((np.median(frame.image) - 10) / 5)


def dot_in(frame):
    moments = cv2.moments((frame.image[..., 1] > 205).astype(np.uint8))
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(float)


def sound_of(path):
    with av.open(str(path)) as file:
        frames = list(file.decode(audio=0))
    samples, rate = np.hstack([frame.to_ndarray()[0] for frame in frames]), frames[0].sample_rate
    return [frames[0].time + onset for onset in onsets(samples, rate)]


def boxes_in(path):
    """Return the names of an MP4 file's outermost boxes."""
    content, names = Path(path).read_bytes(), []
    while content:
        names.append(content[4:8].decode())
        size = int.from_bytes(content[:4])
        content = content[int.from_bytes(content[8:16]) if size == 1 else size :]
    return names


@pytest.mark.parametrize(
    ("fov_deg", "source_size", "times"),
    [
        (70, (320, 240), None),
        (70, (320, 240), np.cumsum([0] + [0.01, 0.02, 0.13, 0.04] * 7).tolist()),
        (180, (640, 640), None),
        (360, (1280, 640), None),
    ],
    ids=["flat", "variable rate", "180", "360"],
)
def test_each_source_frame_is_shown_at_its_time_from_the_pose_then(fov_deg, source_size, times):
    source = write_video("a.mp4", numbered(29, source_size), times)
    options = {"size": "480x270", "rig": SLOW, "on_start": lambda policy: policy.look_at(12, -5)}
    frames = film(footage=source, footage_fov_deg=fov_deg, fov_deg=40, **options)
    assert [frame.time for frame in frames] == pytest.approx(Video(source).timestamps(), abs=2e-5)
    assert [number_of(frame) for frame in frames] == list(range(29))
    trace, camera = pd.read_csv("out/trace.csv"), Pinhole.from_fov(480, 270, math.radians(40))
    assert trace.pan_deg.max() > 10
    for frame in frames:
        angles = (np.interp(frame.time, trace.t, trace[key]) for key in ("pan_deg", "tilt_deg"))
        expected = camera.pixels(np.zeros(2), Pose.from_degrees(*angles))
        # The head moves 5 pixels a frame.
        assert dot_in(frame) == pytest.approx(expected, abs=1.5)


def test_footage_keeps_its_detail_and_colours_and_gains_no_noise():
    picture = np.full((720, 1280, 3), (200, 40, 60), np.uint8)
    picture[:360] = (128 + 80 * np.sin(np.arange(1280) * math.tau / 4))[:, None]
    source = write_video("a.mkv", [picture] * 3, codec="ffv1", pixels="bgr0")
    image = film(footage=source, rig={"camera": {"noise": 20}}, **FOOTAGE)[-1].image
    assert image.shape == (432, 576, 3)
    assert image[:200].std() > 0.9 * picture[:360].std()
    assert np.abs(image[230:] - np.array([200, 40, 60])).max() <= 3


@pytest.mark.parametrize(
    "stored",
    [
        {"turn_deg": 90},
        {"pixel_aspect": 2, "codec": "libx264", "pixels": "yuv444p"},
        {"codec": "mjpeg", "pixels": "yuvj422p"},
        {"codec": "libx264", "pixels": "yuv420p10le"},
        {"codec": "png", "pixels": "gray"},
        {"codec": "png", "pixels": "rgb24"},
    ],
    ids=["portrait", "anamorphic", "full range", "10 bits", "grey", "rgb"],
)
def test_however_footage_is_stored_the_video_shows_what_the_policy_saw(stored):
    picture = cv2.resize(scenery(size=(120, 120)), (320, 240)) * np.float32([1.3, 1, 0.4])
    source = write_video(Path("a.mov"), [picture.astype(np.uint8)] * 2, **stored)
    rig = {"camera": {"noise": 0}}
    frames = film(footage=source, size="160x120", rig=rig, record=True, start_deg=(9, 4), **FOOTAGE)
    seen = next(iter(Recording("out/run.mcap"))).observation["image"]
    assert cv2.absdiff(frames[0].image, seen).mean() < 2.5


def test_a_folder_of_pictures_is_footage_too():
    Path("walk/img1").mkdir(parents=True)
    Path("walk/seqinfo.ini").write_text("[Sequence]\nframeRate=7\nimExt=.png\n")
    for number, picture in enumerate(numbered(4, (321, 241))):
        cv2.imwrite(f"walk/img1/{number + 1}.png", picture)
    frames = film(footage="walk", **FOOTAGE)
    assert [(frame.time, number_of(frame)) for frame in frames] == [(n / 7, n) for n in range(4)]


def test_the_colour_tags_of_hdr_footage_are_kept():
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": 18}
    with av.open("a.mp4", "w") as file:
        stream = file.add_stream("libx264", 25, width=64, height=48, pix_fmt="yuv420p10le")
        for tag, value in tags.items():
            setattr(stream.codec_context, tag, value)
        file.mux([*stream.encode(av.VideoFrame.from_ndarray(next(numbered(1)))), *stream.encode()])
    film(footage="a.mp4", **FOOTAGE)
    _, frame = next(Video("cut.mp4").decoded())
    assert {tag: getattr(frame, tag) for tag in tags} == tags


def test_the_policy_is_shown_a_small_picture_of_the_videos_shape():
    frames = film(footage=write_video("a.mp4", numbered(2)), size=(720, 1280), **FOOTAGE)
    camera = json.loads(Path("out/summary.json").read_text())["settings"]["rig"]["camera"]
    assert (frames[0].image.shape, camera["width"], camera["height"]) == ((1280, 720, 3), 320, 569)


@pytest.mark.parametrize(
    ("options", "first", "count"),
    [
        ({}, 0, 60),
        ({"start_s": 1.21, "seconds": 0.8}, 30, 20),
        ({"boxes": "boxes.csv", "follow": 4}, 10, 41),
    ],
)
def test_the_sound_is_that_of_the_stretch_that_was_played(options, first, count):
    rows = "".join(f"{frame},4,150,100,20,40\n" for frame in range(10, 51))
    Path("boxes.csv").write_text("frame,id,x,y,w,h\n" + rows)
    source = with_beeps("a.mp4", write_video("mute.mp4", numbered(60)), [0.6, 1.5], 3)
    frames = film(footage=source, size="128x96", **FOOTAGE, **options)
    assert [number_of(frame) for frame in frames] == [(first + n) % 30 for n in range(count)]
    beeps = [beep - first / 25 for beep in (0.6, 1.5) if beep > first / 25]
    assert (frames[0].time, sound_of("cut.mp4")) == (0, pytest.approx(beeps, abs=0.002))
    with av.open("cut.mp4") as file:
        for stream in file.streams:
            assert stream.start_time == 0
            assert stream.duration * stream.time_base == pytest.approx(count / 25, abs=0.025)


def test_it_is_an_ordinary_mp4_that_a_browser_plays(cli, page, tmp_path):
    with_beeps("a.mp4", write_video("mute.mp4", rolling_ball(45), fps=30), [0.5], 1.5)
    footage = "--footage", "a.mp4", "--footage-fov", 70, "--fov", 35, "--policy", "still"
    options = "--no-report", "--out", "out", "--video", "é new/a:b.MP4", "--size", "320X180"
    assert "é new/a:b.MP4" in cli("run", *footage, *options).stdout
    path = tmp_path / "é new/a:b.MP4"
    assert [name for name in boxes_in(path) if name != "free"] == ["ftyp", "mdat", "moov"]
    with av.open(str(path)) as file:
        video, sound = file.streams
        assert (video.name, video.codec_context.pix_fmt, sound.name) == ("h264", "yuv420p", "aac")
        assert (video.average_rate, video.frames) == (30, 45)
    assert_plays(page, path)
    assert page.evaluate("[video.videoWidth, video.duration]") == pytest.approx(
        [320, 1.5], abs=0.03
    )


def assert_plays(page, path):
    path.with_name("play.html").write_text(
        f'<meta charset="utf-8"><video id="video" src="./{path.name}" muted autoplay></video>'
    )
    page.goto(path.with_name("play.html").as_uri())
    page.wait_for_function("video.currentTime > 0.2 || video.error")
    assert page.evaluate("video.error?.message") is None
    assert page.evaluate("video.webkitAudioDecodedByteCount") > 0


def test_a_scenarios_video_is_the_cameras_picture():
    frames = film("pursuit", seconds=0.5, size="160x90", record=True, policy="sweep")
    assert [frame.time for frame in frames] == pytest.approx(np.arange(15) / 30)
    pictures = np.array([grey(step.observation["image"]) for step in Recording("out/run.mcap")])
    assert pictures.shape == (15, 90, 160)
    for number, frame in list(enumerate(frames))[4:]:
        errors = np.abs(pictures - grey(frame.image)).mean(axis=(1, 2))
        assert (errors.argmin(), errors.min() < 5) == (number, True)


@pytest.fixture
def real_rig():
    picture = Optics().see(Pose())

    with closing(NetworkCamera(lambda: picture, WallClock())) as camera:
        rig = {"calibrated": True, "head": QUICK_HEAD}
        yield picture, {"ptu": "emulator", "camera": camera.url, "rig": rig, "seconds": 1}


def test_a_real_cameras_video_runs_by_the_clock(real_rig):
    picture, options = real_rig
    frames = film(size="160x120", **options)
    assert frames[-1].time == pytest.approx(pd.read_csv("out/trace.csv").t.max(), abs=0.3)
    expected = cv2.resize(picture, (160, 120), interpolation=cv2.INTER_AREA)
    assert np.abs(grey(frames[-1].image) - grey(expected)).mean() < 6


def test_a_real_head_does_not_wait_for_a_stalled_encoder(real_rig, monkeypatch, caplog):
    write, freed = Mp4Writer.write, threading.Event()
    monkeypatch.setattr(Mp4Writer, "write", lambda *given: (freed.wait(30), write(*given)))
    monkeypatch.setattr("saccadia.scenarios.runs.video._MOST_WAITING", 1)

    def free_later(policy):
        decide = policy.decide
        policy.decide = lambda view: (policy.time > 0.7 and freed.set()) or decide(view)

    frames = film(size="160x120", on_start=free_later, **real_rig[1])
    assert "too fast to encode" in caplog.text
    assert len(frames) < len(pd.read_csv("out/trace.csv"))
    assert [frame.time for frame in frames if frame.time < 0.3] == [0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"video": "a.mp4"}, "is an input, and would be lost: choose another --video"),
        ({"video": "a.mp4", "overwrite": True}, "is an input"),
        ({"video": "link.mp4", "overwrite": True}, "is an input"),
        ({"video": "mine.mp4"}, "already exists: choose another --video, or pass --overwrite"),
        ({"video": "mine.mp4", "overwrite": True, "follow_box": "1,1,0,0"}, "box to follow"),
        ({"video": "mine.mp4/cut.mp4"}, "is a file, not a folder"),
        ({"video": "x.mp4", "out": "x.mp4"}, "is a folder"),
        ({"video": "cut.avi"}, "end its name in .mp4"),
        ({"video": "out/trace.csv"}, "end its name in .mp4"),
        ({"size": "641x360"}, "must be even, not 641×360: try --size 642x360"),
        ({"size": "1080p"}, "WIDTHxHEIGHT"),
        ({"size": (640.5, 360)}, "WIDTHxHEIGHT"),
        ({"size": "0x0"}, "32 to 8192"),
        ({"size": "99999x360"}, "32 to 8192"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_touched(options, cause, tmp_path):
    write_video("a.mp4", numbered(2))
    Path("link.mp4").symlink_to("a.mp4")
    Path("mine.mp4").write_text("precious")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=cause):
        film(footage="a.mp4", **FOOTAGE, **options)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_rig_of_odd_size_needs_a_size():
    with pytest.raises(InputError, match="try --size 66x48"):
        film("pursuit", rig={"camera": {"width": 65, "height": 48}})


def test_overwrite_replaces_an_earlier_video():
    Path("cut.mp4").write_text("earlier")
    assert len(film("pursuit", seconds=0.1, rig=SMALL, overwrite=True)) == 3


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    mute = write_video(folder / "mute.mp4", numbered(750, (64, 48)))
    source = with_beeps(folder / "a.mp4", mute, [0.5], 1)
    footage = "--footage", source, "--footage-fov", "70", "--fov", "35", "--policy", "still"
    options = "--no-report", "--out", "out", "--video", "cut.mp4", "--size", "64x48"
    return [sys.executable, "-m", "saccadia", "run", *footage, *options]


def test_a_killed_run_leaves_a_video_that_plays(long_run, page, tmp_path):
    trace = tmp_path / "out/trace.csv"
    with subprocess.Popen(long_run) as process:
        while process.poll() is None and not (trace.exists() and trace.stat().st_size > 6000):
            time.sleep(0.005)
        process.kill()
    frames, traced = list(Video("cut.mp4").frames()), len(trace.read_text().splitlines()) - 1
    assert traced - 40 < len(frames) <= traced < 750
    assert [frame.time for frame in frames] == pytest.approx(np.arange(len(frames)) / 25)
    assert sound_of("cut.mp4") == pytest.approx([0.5], abs=0.002)
    assert_plays(page, tmp_path / "cut.mp4")


def test_a_full_disk_ends_the_run_and_leaves_a_video():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    noise = (
        np.random.default_rng(n).integers(256, size=(96, 128, 3), dtype="u1") for n in range(200)
    )
    footage = "--footage", write_video("a.mp4", noise), "--footage-fov", "60", "--policy", "still"
    options = "--no-report", "--out", "out", "--video", "cut.mp4", "--size", "128x96"
    command = [sys.executable, "-m", "saccadia", "run", *footage, *options]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert (result.returncode, result.stderr.splitlines()) == (
        1,
        ["saccadia: cut.mp4: File too large; the video is good up to here"],
    )
    assert 10 < len(list(Video("cut.mp4").frames())) < 200
