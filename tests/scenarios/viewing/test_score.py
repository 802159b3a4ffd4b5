"""Scores against human gaze."""

import json

import cv2
import numpy as np
import pandas as pd
import pytest
from made_up_video import ball_at, rolling_ball, scenery, write_gaze, write_video
from sklearn.metrics import roc_auc_score

import saccadia
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.viewing import gaze_metrics as metrics

FRAMES = 24


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """In one clip both observers follow a ball; in the other they rest far apart."""
    folder = tmp_path_factory.mktemp("clips")
    write_video(folder / "ball.mp4", rolling_ball(FRAMES))
    write_gaze(folder / "ball.csv", FRAMES, lambda time: [ball_at(time)] * 2)
    write_video(folder / "=rest.AVI", [scenery()] * FRAMES)
    write_gaze(folder / "=Rest.CSV", FRAMES, lambda _: [(40, 200), (280, 200)])
    return folder


def corner_maps():
    """Return 3 × 4 maps that mark only the cell of the resting observer on the left."""
    maps = np.zeros((FRAMES, 3, 4), np.uint8)
    maps[:, 2, 0] = 255
    return maps


def test_map_scores_agree_with_their_definitions():
    rng = np.random.default_rng(0)
    saliency = rng.integers(0, 6, (9, 12))
    gaze, other = rng.uniform(size=(30, 2)), rng.uniform(size=(50, 2)) ** 2
    gazed, shuffled = (saliency[tuple((p * (12, 9)).astype(int).T[::-1])] for p in (gaze, other))

    def auc(negatives):
        return roc_auc_score([1] * 30 + [0] * len(negatives), [*gazed, *negatives])

    scores = metrics.score_map(saliency, *(metrics.gaze_shares(p, (9, 12)) for p in (gaze, other)))
    nss = (gazed.mean() - saliency.mean()) / saliency.std()
    assert scores == pytest.approx((nss, auc(saliency.ravel()), auc(shuffled)))


def test_a_flat_map_scores_chance():
    gaze = metrics.gaze_shares(np.array([[0.3, 0.4]]), (5, 5))
    assert metrics.score_map(np.full((5, 5), 0.1), gaze, gaze[::-1]) == (0, 0.5, 0.5)


def test_a_hit_is_a_tenth_of_the_width_in_every_direction():
    gaze = np.array([[0.59, 0.5], [0.61, 0.5], [0.5, 0.69], [0.5, 0.71]])
    hits, error = metrics.score_places(np.array([[0.5, 0.5]]), gaze, aspect=2)
    assert (hits, error) == pytest.approx((0.5, np.mean(np.square([0.09, 0.11, 0.095, 0.105]))))


def test_rhythm_counts_runs_of_a_mode():
    modes = np.array([0, 0, 1, 1, 2, 2, 2, 1, 0, 0, 0, 0])
    assert metrics.rhythm(np.arange(12) / 10, modes) == pytest.approx((2 / 1.2, 0.3, 0.25))


def test_the_command_scores_a_folder(cli, clips, tmp_path):
    result = cli("score", clips, "--out", "out", "--set", "gaze.hold_s=0.2")
    assert (result.returncode, result.stderr) == (0, "")
    table = pd.read_csv(tmp_path / "out/scores.csv", index_col="clip")
    assert table["human_hits"].to_dict() == {"'=rest": 0, "ball": 1}
    assert table["frames"].tolist() == [11, 11]
    assert table.loc["ball", ["hits", "shuffled_auc"]].min() > 0.8
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["nss"] == pytest.approx(table["nss"].mean(), abs=1e-5)
    assert (tmp_path / "out/report.html").read_text().count("<img") == 3


def test_what_predict_wrote_scores_as_it_does_directly(clips, tmp_path):
    saccadia.predict(clips / "ball.mp4", tmp_path, maps=True)
    stored = saccadia.score(clips / "ball.mp4", maps=tmp_path)
    pd.testing.assert_frame_equal(stored, saccadia.score(clips / "ball.mp4"), atol=1e-4)


@pytest.mark.parametrize("form", ["stack", "one map", "pictures", "video"])
def test_maps_made_elsewhere_score_alike_in_every_form(clips, tmp_path, form):
    maps = corner_maps()
    if form == "pictures":
        (tmp_path / "=rest").mkdir()
        maps[:13] = 0
        for frame, values in enumerate(maps):
            cv2.imwrite(str(tmp_path / "=rest" / f"{frame}.png"), values)
    elif form == "video":
        write_video(tmp_path / "=rest.mkv", np.stack([maps] * 3, -1), codec="ffv1", pixels="gray")
    else:
        np.save(tmp_path / "=rest.npy", maps if form == "stack" else maps[0])
    (row,) = saccadia.score(clips / "=rest.AVI", maps=tmp_path).itertuples()
    assert (row.nss, row.peak_hits) == pytest.approx((5 / np.sqrt(11), 0.5))
    assert np.isnan([row.hits, row.shuffled_auc]).all()


@pytest.mark.parametrize("frames", [FRAMES - 1, FRAMES + 1])
def test_maps_for_another_length_are_refused(clips, tmp_path, frames):
    np.save(tmp_path / "a.npy", np.ones((frames, 3, 4)))
    with pytest.raises(InputError, match=f"{frames} maps for the {FRAMES} frames"):
        saccadia.score(clips / "ball.mp4", maps=tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"t": 1000}, "seconds from its first frame"),
        ({"x": 1 / 320, "y": 1 / 240}, "between 0 and 1"),
        ({"x": 100 / 320, "y": 100 / 240}, "percentages"),
        ({"x": 3.8}, "42% of the samples lie outside the 320×240 video"),
        ({"x": 6, "y": 6}, "in its pixels"),
    ],
)
def test_gaze_in_other_units_is_refused(clips, tmp_path, change, cause):
    gaze = pd.read_csv(clips / "ball.csv")
    gaze[list(change)] *= list(change.values())
    gaze.to_csv(tmp_path / "gaze.csv", index=False)
    with pytest.raises(InputError, match=cause):
        saccadia.score(clips / "ball.mp4", gaze=tmp_path / "gaze.csv")


def test_glances_off_the_picture_are_counted_and_codes_are_not(clips, tmp_path):
    gaze = pd.read_csv(clips / "ball.csv")
    gaze.loc[[30, 33], "x"] = [330, 335]
    gaze.loc[10:17, ["x", "y"]] = -1
    gaze.to_csv(tmp_path / "gaze.csv", index=False)
    (row,) = saccadia.score(clips / "ball.mp4", gaze=tmp_path / "gaze.csv").itertuples()
    assert row.off_picture == pytest.approx(2 / 40)


@pytest.mark.parametrize("order", ["t", "who"])
def test_observers_are_told_apart_under_any_name(clips, tmp_path, order):
    gaze = pd.read_csv(clips / "=Rest.CSV").rename(columns={"observer": "who"})
    gaze.sort_values(order, kind="stable").to_csv(tmp_path / "gaze.csv", index=False)
    (row,) = saccadia.score(clips / "=rest.AVI", gaze=tmp_path / "gaze.csv").itertuples()
    assert row.human_hits == 0


def test_the_gaze_file_is_never_written_over(clips, tmp_path):
    gaze = tmp_path / "scores.csv"
    gaze.write_bytes((clips / "ball.csv").read_bytes())
    with pytest.raises(InputError, match="is an input"):
        saccadia.score(clips / "ball.mp4", tmp_path, gaze=gaze, overwrite=True)
    assert gaze.read_bytes() == (clips / "ball.csv").read_bytes()


def test_the_viewer_finds_where_real_people_look(data):
    (row,) = saccadia.score(data / "lund2013/video/triple_jump.avi").itertuples()
    assert row.nss > 1.5
    assert row.squared_error < row.random_squared_error
