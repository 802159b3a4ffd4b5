"""`saccadia predict` and its Python call."""

import numpy as np
import pandas as pd
import pytest
from made_up_video import ball_at, rolling_ball, scenery, write_video

import saccadia
from saccadia.hal.support.errors import InputError


@pytest.fixture
def ball(tmp_path):
    return write_video(tmp_path / "ball à deux.mkv", rolling_ball(30), codec="ffv1")


def test_the_command_writes_what_the_call_returns(cli, ball, tmp_path):
    result = cli("predict", ball, "--out", "out", "--maps")
    assert (result.returncode, result.stderr) == (0, "")
    path, maps = pd.read_csv(tmp_path / "out/scanpath.csv"), np.load(tmp_path / "out/saliency.npy")
    assert " ".join(path) == "frame t x y mode p_fixation p_saccade p_pursuit"
    pd.testing.assert_frame_equal(path, saccadia.predict(ball), atol=1e-3)
    assert path.filter(like="p_").sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-4)
    assert tuple(path.iloc[-1][["x", "y"]]) == pytest.approx(ball_at(path["t"].max()), abs=15)
    assert (maps.dtype, maps.ndim, len(maps)) == (np.float32, 3, 30)


def test_later_frames_change_nothing(ball, tmp_path):
    start = write_video(tmp_path / "start.mkv", rolling_ball(14), codec="ffv1")
    pd.testing.assert_frame_equal(saccadia.predict(start), saccadia.predict(ball)[:14])


@pytest.mark.parametrize("preset", ["viewer", "paper", "robot"])
@pytest.mark.parametrize(
    ("image", "pixels"),
    [
        (np.zeros((48, 64, 3), np.uint8), "yuv444p"),
        (np.full((64, 48, 3), 255, np.uint8), "gray"),
        (np.full((1, 1, 3), (255, 0, 0), np.uint8), "yuv444p"),
        (scenery(size=(333, 61))[:7], "yuv444p"),
        (scenery(size=(61, 333)), "gray16le"),
    ],
    ids=["black", "white", "one red pixel", "strip", "tall and grey"],
)
def test_odd_video_gives_a_sound_result(tmp_path, image, pixels, preset):
    video = write_video(tmp_path / "a.mkv", [image] * 4, [0, 0.004, 0.05, 900], "ffv1", pixels)
    path = saccadia.predict(video, tmp_path / "out", maps=True, preset=preset)
    assert path["t"].tolist() == pytest.approx([0, 0.004, 0.05, 900])
    assert path["x"].between(0, image.shape[1] - 1).all()
    assert path["y"].between(0, image.shape[0] - 1).all()
    assert path.notna().all(axis=None)
    assert np.isfinite(np.load(tmp_path / "out/saliency.npy")).all()


def test_an_interruption_keeps_the_frames_so_far(ball, tmp_path):
    sizes = []

    def saliency(image):
        sizes.append(image.shape)
        if len(sizes) > 5:
            raise KeyboardInterrupt
        return image[..., 0]

    with pytest.raises(KeyboardInterrupt):
        saccadia.predict(ball, tmp_path / "out", maps=True, saliency=saliency)
    assert set(sizes) == {(240, 320, 3)}
    assert len(pd.read_csv(tmp_path / "out/scanpath.csv")) == 5
    assert len(np.load(tmp_path / "out/saliency.npy")) == 5


def test_earlier_results_go_only_when_asked_and_only_for_a_sound_run(ball, tmp_path):
    earlier = tmp_path / "scanpath.csv"
    earlier.write_text("earlier")
    with pytest.raises(InputError, match="--overwrite"):
        saccadia.predict(ball, tmp_path)
    with pytest.raises(InputError, match="2-D"):
        saccadia.predict(ball, tmp_path, overwrite=True, saliency=lambda image: 0)
    assert earlier.read_text() == "earlier"


def test_the_command_refuses_in_one_line(refusal, tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"\0" * 999)
    assert "a.mp4: cannot be decoded" in refusal("predict", "a.mp4", "--out", "out")
    assert not (tmp_path / "out").exists()
