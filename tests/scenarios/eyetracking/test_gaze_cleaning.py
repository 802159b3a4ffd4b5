"""Gaze in other units, with codes for lost samples, or with observers under other names."""

import numpy as np
import pandas as pd
import pytest
from made_up_gaze import PX_PER_DEG, made_up_gaze

from saccadia.attention.eye.model import load_model
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.eyetracking.gaze_files import read_gaze
from saccadia.scenarios.eyetracking.gaze_model import fit_gaze, label_gaze, read_recordings

SHIPPED = load_model()
XY = ["x", "y"]


@pytest.fixture(params=["table", "file"])
def modes(request, tmp_path):
    """Label gaze that is handed over as a DataFrame, or as a file."""

    def modes(gaze, px_per_deg=PX_PER_DEG):
        if request.param == "file":
            gaze.to_csv(tmp_path / "gaze.csv", index=False)
            gaze = tmp_path / "gaze.csv"
        return label_gaze(gaze, px_per_deg, model=SHIPPED)["mode"].cat.codes.tolist()

    return modes


def in_degrees(gaze):
    return gaze.assign(x=(gaze.x - 640) / PX_PER_DEG, y=(gaze.y - 360) / PX_PER_DEG)


def steady(x, y, noise):
    across, down = np.random.default_rng(0).normal(0, noise, (2, 1000))
    return pd.DataFrame({"t": np.arange(1000) / 250, "x": x + across, "y": y + down})


def people(rates, delay_s=0.0):
    each = (made_up_gaze(5, rate, seed=n).assign(observer=f"P{n}") for n, rate in enumerate(rates))
    delayed = [gaze.assign(t=gaze.t + n * delay_s) for n, gaze in enumerate(each)]
    return pd.concat(delayed).sort_values("t")


@pytest.mark.parametrize("rate", [30, 500])
@pytest.mark.parametrize(
    ("full", "start", "px_per_deg", "cause"),
    [(1, 0, 30, "0 and 1,"), (1, 0, 1, "0 and 1,"), (2, -1, 30, "-1 and 1"), (100, 0, 30, "perc")],
)
def test_shares_of_the_screen_are_refused(modes, rate, full, start, px_per_deg, cause):
    gaze = made_up_gaze(5, rate)
    gaze[XY] = gaze[XY] / np.array([1280, 720]) * full + start
    for use in (modes, fit_gaze):
        with pytest.raises(InputError, match=cause):
            use(gaze, px_per_deg)


@pytest.mark.parametrize("px_per_deg", [1, 30 / 1280, 3000 / 1280])
def test_any_unit_works_with_its_own_scale(modes, px_per_deg):
    gaze = made_up_gaze(5)
    scaled = gaze.assign(**{axis: gaze[axis] * px_per_deg / PX_PER_DEG for axis in XY})
    assert modes(scaled, px_per_deg) == modes(gaze)


@pytest.mark.parametrize(
    ("x", "y", "px_per_deg"), [(640, 360, 30), (50, 50, 30), (0, 0, 30), (0, 0, 1), (0.5, 0.5, 1)]
)
@pytest.mark.parametrize("step_deg", [0.001, 1 / 30, 0.1])
def test_one_steady_fixation_is_gaze_wherever_it_lies(modes, x, y, px_per_deg, step_deg):
    gaze, step = steady(x, y, 0.08 * px_per_deg), step_deg * px_per_deg
    gaze[XY] = (gaze[XY] / step).round() * step
    assert set(modes(gaze, px_per_deg)) == {0}


@pytest.mark.parametrize("rate", [30, 250])
@pytest.mark.parametrize("px_per_deg", [PX_PER_DEG, 1])
@pytest.mark.parametrize(
    "code", [(0, 0), (-1, -1), (-999, -999), (-9999, -9999), (9999, 9999), (0, 720), (-152, -96)]
)
def test_codes_are_lost_samples(modes, rate, px_per_deg, code):
    gaze = made_up_gaze(6, rate) if px_per_deg > 1 else in_degrees(made_up_gaze(6, rate))
    is_lost = (gaze.t % 2).between(1, 1.15) | (gaze.index == 50)
    coded = gaze.copy()
    coded.loc[is_lost, XY], gaze.loc[is_lost, XY] = code, np.nan
    assert modes(coded, px_per_deg) == modes(gaze, px_per_deg)


def test_a_code_is_found_among_fixation_events(modes):
    gaze = steady(0, 0, 0)
    gaze[XY] = np.random.default_rng(0).integers(100, 700, (20, 2)).repeat(50, axis=0)
    gaze.loc[100:119, XY] = 0
    assert np.flatnonzero(np.array(modes(gaze)) < 0).tolist() == [*range(100, 120)]


def test_noiseless_gaze_may_rest_on_the_origin(modes):
    gaze = steady(0, 0, 0)
    gaze["x"] = np.repeat([0, 5, 0, -5, 0, 5, 0, 5, 0, -5], 100)
    assert min(modes(gaze, 1)) == 0
    assert min(modes(gaze.assign(x=gaze.x.clip(0)), 1)) == 0


@pytest.mark.parametrize("name", ["subject_id", "Participant name", "vp", "被试"])
@pytest.mark.parametrize(
    ("rates", "delay_s"), [((60, 60), 0), ((30, 30), 1 / 60), ((250, 60), 3), ((60,) * 9, 0)]
)
def test_interleaved_observers_are_parted_under_any_name(modes, name, rates, delay_s):
    gaze = people(rates, delay_s)
    gaze.iloc[200:230, 2:4] = 0
    renamed = gaze.rename(columns={"observer": name}).assign(group=gaze.observer < "P1", site="a")
    assert modes(renamed) == modes(gaze)


def test_each_observers_eyes_are_parted(modes):
    gaze = people([60] * 4)
    number = gaze.observer.str[1].astype(int)
    assert modes(gaze.assign(observer=number // 2, eye=number % 2)) == modes(gaze)


@pytest.mark.parametrize(("rates", "delay_s"), [((60,) * 5, 0), ((30, 30), 1 / 60)])
def test_interleaved_observers_with_no_column_are_refused(modes, rates, delay_s):
    with pytest.raises(InputError, match="several observers"):
        modes(people(rates, delay_s).drop(columns="observer"))


def test_columns_that_merely_describe_one_eye_part_nothing():
    gaze = steady(500, 300, 20)
    described = gaze.assign(side=gaze.x > 500, frame=gaze.index // 8, camera=gaze.index % 2)
    assert len(read_recordings(described, PX_PER_DEG)) == 1


@pytest.mark.parametrize("name", ["sfu/bus.csv", "hevc_xu/Kimono.csv"])
def test_real_observers_are_found_and_real_codes_lost(data, tmp_path, name):
    gaze = pd.read_csv(data / name, dtype={"observer": str}).sort_values("t")
    gaze.to_csv(tmp_path / "clean.csv", index=False)
    gaze.rename(columns={"observer": "vp"}).fillna(0).to_csv(tmp_path / "odd.csv", index=False)
    pd.testing.assert_frame_equal(*(read_gaze(tmp_path / f) for f in ("clean.csv", "odd.csv")))
