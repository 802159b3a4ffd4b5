"""A video of non-square pixels is seen in its true shape, with gaze in its stored pixels."""

import pytest
from made_up_video import ball_at, rolling_ball, write_gaze, write_squeezed

import saccadia
from saccadia.scenarios.viewing.clips import Clip

FRAMES = 24


def stored_ball(time):
    x, y = ball_at(time)
    return x / 2, 239 - y


@pytest.fixture
def video(tmp_path):
    return write_squeezed(tmp_path / "ball.mp4", (image[::-1] for image in rolling_ball(FRAMES)))


def test_predict_sees_the_display_shape_and_answers_in_stored_pixels(video):
    shapes = set()

    def red(image):
        shapes.add(image.shape)
        return image[..., 0] > 220

    last = saccadia.predict(video, cue=red).iloc[-1]
    assert shapes == {(240, 320, 3)}
    assert (last.x, last.y) == pytest.approx(stored_ball(last.t), abs=8)


def test_score_takes_stored_pixels_and_measures_in_the_display_shape(video):
    gaze = write_gaze(video.with_suffix(".csv"), FRAMES, lambda time: [stored_ball(time)] * 2)
    assert Clip(video, gaze).aspect == pytest.approx(4 / 3)
    assert saccadia.score(video)["hits"].item() > 0.8
