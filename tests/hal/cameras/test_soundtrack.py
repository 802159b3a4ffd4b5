from contextlib import closing

import numpy as np
import pytest
from made_up_video import onsets, rolling_ball, with_beeps, write_video

from saccadia.hal.cameras.soundtrack import open_soundtrack
from saccadia.hal.cameras.video import Video


@pytest.fixture(scope="module")
def silent(tmp_path_factory):
    path = tmp_path_factory.mktemp("silent") / "a.mp4"
    return write_video(path, rolling_ball(50), codec="libx264")


def heard(path, seconds, start=0.0):
    with closing(open_soundtrack(Video(path), start)) as sound:
        reads = [sound.read(sound.rate // 10) for _ in range(round(10 * seconds))]
    return onsets(np.hstack(reads)[0], sound.rate)


@pytest.mark.parametrize("start", [0.0, 0.8])
@pytest.mark.parametrize(
    ("name", "sound"),
    [
        ("phone.mp4", {}),
        ("late.mp4", {"begin": 0.3, "rate": 44_100}),
        ("camera.mov", {"codec": "pcm_s16le", "rate": 8000, "layout": "mono"}),
        ("web.mkv", {"codec": "libopus"}),
        ("surround.mkv", {"codec": "flac", "layout": "5.1", "rate": 96_000}),
        ("broadcast.ts", {"codec": "mp2"}),
    ],
)
def test_sound_keeps_its_time_and_is_padded_with_silence(silent, tmp_path, name, sound, start):
    file = with_beeps(tmp_path / name, silent, [0.5, 1.5], 1.7, **sound)
    expected = [beep - start for beep in (0.5, 1.5) if beep > start]
    assert heard(file, 3, start) == pytest.approx(expected, abs=0.003)


def test_recordings_that_were_joined_play_on_though_their_sound_differs(silent, tmp_path):
    first = with_beeps(tmp_path / "a.ts", silent, [0.5], 2, codec="mp2")
    second = with_beeps(tmp_path / "b.ts", silent, [1.0], 2, codec="mp2", layout="mono")
    (tmp_path / "both.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert heard(tmp_path / "both.ts", 4) == pytest.approx([0.5, 3.0], abs=0.04)


def test_a_silent_video_has_no_soundtrack(silent):
    assert open_soundtrack(Video(silent)) is None
