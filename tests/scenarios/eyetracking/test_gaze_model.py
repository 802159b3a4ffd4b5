"""`fit` and `label`, from Python and from the command line."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_gaze import PX_PER_DEG, f1_scores, made_up_gaze
from samples import FORMATS

from saccadia.attention.dynamics import load_dynamics
from saccadia.attention.eye import examples, model
from saccadia.attention.eye.model import load_model
from saccadia.attention.eye.paper_hmm import fit_paper_hmm
from saccadia.attention.eye.recordings import ARTEFACT, to_grid
from saccadia.attention.eye.saccades import evident_saccades
from saccadia.attention.modes import Mode
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.eyetracking.gaze_model import (
    fit_gaze,
    label_file,
    label_gaze,
    read_recordings,
)

SHIPPED = load_model()
FORMAT_1 = FORMATS / "model-1.json"


def label(gaze, fitted=SHIPPED):
    return label_gaze(gaze, PX_PER_DEG, model=fitted)


@pytest.mark.parametrize("noise_deg", [0, 0.1])
@pytest.mark.parametrize("rate", [30, 45, 60, 120, 250, 300, 500, 1000])
def test_the_shipped_model_labels_any_rate(rate, noise_deg):
    assert all(f1_scores(label(made_up_gaze(30, rate, noise_deg))) > [0.94, 0.75, 0.9])


def test_uneven_and_repeated_times_are_normal():
    gaze = made_up_gaze(20, 500)
    for uneven in (
        gaze.sample(frac=0.5, random_state=0).sort_index(),
        gaze[(gaze.t < 10) | (gaze.index % 8 == 0)],
        gaze.assign(t=gaze.t.round(2)),
        gaze.loc[gaze.index.repeat(2)],
    ):
        assert all(f1_scores(label(uneven)) > [0.95, 0.85, 0.9])


def test_only_lost_samples_have_no_mode_and_a_blink_is_no_saccade():
    gaze = made_up_gaze(5).assign(x=500.0, y=300.0)
    gaze.loc[500:540, "x"] = np.nan
    gaze.loc[700, "y"] = -32768
    modes = label(gaze)["mode"]
    assert list(modes.index[modes.isna()]) == [*range(500, 541), 700]
    assert set(modes.dropna()) == {"fixation"}


def moving(rate, *moves):
    """Return 3 s of gaze that makes moves of (start in s, duration in s, degrees as x + iy)."""
    t = np.arange(3 * rate) / rate
    gaze = 0.1 * np.random.default_rng(0).normal(size=(len(t), 2)) @ [1, 1j]
    for start, duration, size in moves:
        phase = np.clip((t - start) / duration, 0, 1)
        gaze += size * (phase - np.sin(2 * np.pi * phase) / (2 * np.pi))
    return pd.DataFrame({"t": t, "x": gaze.real, "y": gaze.imag})


@pytest.mark.parametrize("rate", [120, 200, 250, 500])
@pytest.mark.parametrize("lost_s", [0, 0.012, 0.03, 0.05])
@pytest.mark.parametrize("size", [37, -26 + 26j, 37j])
def test_a_large_saccade_survives_lost_samples(rate, lost_s, size):
    gaze = moving(rate, (1.5, 0.11, size))
    gaze.loc[abs(gaze.t - 1.555) < lost_s / 2, "x"] = np.nan
    modes = label_gaze(gaze, 1, model=SHIPPED)["mode"]
    assert set(modes[gaze.t.between(1.523, 1.587)].dropna()) == {"saccade"}
    assert "saccade" not in set(modes[~gaze.t.between(1.48, 1.63)])


@pytest.mark.parametrize("rate", [120, 250, 500])
@pytest.mark.parametrize("lost_s", [0, 0.02, 0.06, 0.12, 0.3])
def test_the_eyelid_is_no_evident_saccade(rate, lost_s):
    gaze = moving(rate, (1.45, 0.06, 25j), (1.49 + lost_s, 0.1, -25j))
    gaze.loc[gaze.t.between(1.5, 1.5 + lost_s), "x"] = np.nan
    (track,) = read_recordings(gaze, 1)
    assert not evident_saccades(to_grid(track, 250)[0]).any()


def test_real_blinks_are_no_saccades(data):
    tracks = read_recordings(data / "lund2013/recordings", 31.4)
    grids = [to_grid(track, 250)[0] for track in tracks]
    found = np.concatenate([grid.labels[evident_saccades(grid)] for grid in grids])
    # What is left is overshoot at the end of true saccades.
    assert (found == ARTEFACT).sum() < 0.1 * (found == Mode.SACCADE).sum()


def test_row_order_observers_and_trials_do_not_mix():
    first, second = made_up_gaze(5, seed=1), made_up_gaze(5, 60, seed=2)
    apart = pd.concat([label(first), label(second)], ignore_index=True)["mode"]
    trials = pd.concat([first, second], ignore_index=True)
    people = pd.concat([first, second.assign(observer="B")], ignore_index=True)
    for gaze in (trials, people.sort_values("t"), people.sample(frac=1, random_state=0)):
        assert label(gaze)["mode"].sort_index().equals(apart)


def test_blocks_leave_no_seams(monkeypatch):
    gaze = made_up_gaze(30)
    whole = label(gaze)["mode"]
    monkeypatch.setattr(model, "_BLOCK_STEPS", 2000)
    assert (label(gaze)["mode"] == whole).mean() > 0.999


@given(st.lists(st.tuples(st.floats(0, 100), st.floats(), st.floats()), min_size=1, max_size=12))
def test_any_samples_get_modes_or_a_refusal(rows):
    wild = pd.DataFrame(rows, columns=["t", "x", "y"])
    gaze = pd.concat([made_up_gaze(1, 60), wild.assign(observer="B")])
    modes = label(gaze)["mode"]
    assert len(modes) == len(gaze)
    assert modes[:60].notna().all()


@pytest.mark.parametrize("labels", [True, False])
def test_a_fit_recovers_the_kernel_and_names_its_states(labels):
    gaze = made_up_gaze(90, 60)
    fitted = fit_gaze(gaze, PX_PER_DEG, labels=labels)
    slow = gaze["label"][::2].to_numpy()
    names = [mode.label for mode in Mode]
    counted = pd.crosstab(slow[:-1], slow[1:], normalize="index").loc[names, names].to_numpy()
    error = np.abs(fitted.dynamics.kernel(1 / 30) - counted)
    assert error[[Mode.FIXATION, Mode.PURSUIT]].max() < 0.03
    assert error[Mode.SACCADE].max() < (0.06 if labels else 0.25)
    assert all(f1_scores(label(made_up_gaze(20, seed=1), fitted)) > [0.95, 0.85, 0.9])


def test_enough_labels_train_a_network_and_the_seed_fixes_it(monkeypatch):
    monkeypatch.setattr(examples, "_MOST_EXAMPLES", 20_000)
    gaze = made_up_gaze(320, 30)
    fitted = fit_gaze(gaze, PX_PER_DEG, seed=3)
    assert fitted.network != SHIPPED.network
    assert fitted.model_dump_json() == fit_gaze(gaze, PX_PER_DEG, seed=3).model_dump_json()
    assert all(f1_scores(label(made_up_gaze(30, 30, seed=1), fitted)) > [0.95, 0.85, 0.9])


def test_a_fit_measures_drift_through_the_trackers_noise():
    rng = np.random.default_rng(0)
    walk = 0.8 * np.sqrt(1 / 120) * rng.normal(size=(2, 12_000)).cumsum(axis=1)
    x, y = walk + rng.normal(0, 0.1, walk.shape)
    gaze = pd.DataFrame({"t": np.arange(12_000) / 120, "x": x, "y": y, "label": "Fixation"})
    assert fit_gaze(gaze, 1).dynamics.fixation_drift_deg == pytest.approx(0.8, rel=0.1)


def test_perfectly_still_gaze_gives_a_sound_model():
    fitted = fit_gaze(made_up_gaze(10, 60).assign(x=5.0, y=5.0), PX_PER_DEG, labels=False)
    assert fitted.dynamics.kernel(1 / 30)[Mode.FIXATION, Mode.FIXATION] > 0.98
    assert all(f1_scores(label(made_up_gaze(20, 60), fitted)) > [0.85, 0.7, 0.8])


def test_the_papers_hmm_names_its_states_by_speed():
    fit = fit_paper_hmm(read_recordings(made_up_gaze(60, 30), PX_PER_DEG))
    speeds = [fit.features[fit.modes == mode, 0].mean() for mode in Mode]
    assert speeds[Mode.FIXATION] < speeds[Mode.PURSUIT] < speeds[Mode.SACCADE]
    assert np.mean(fit.modes == fit.labels) > 0.8


@pytest.mark.parametrize(
    ("change", "px_per_deg", "cause"),
    [
        (lambda gaze: gaze, None, "--px-per-deg"),
        (lambda gaze: gaze, 0, "pixels per degree"),
        (lambda gaze: gaze, np.nan, "pixels per degree"),
        (lambda gaze: gaze, [30, 30], "one for each"),
        (lambda gaze: gaze.drop(columns="y"), 30, "named 'y'"),
        (lambda gaze: gaze.assign(t=gaze.t * 1000), 30, "must be seconds"),
        (lambda gaze: gaze.assign(t=1.0), 30, "never advances"),
        (lambda gaze: gaze.assign(x=np.nan), 30, "needs 1 s of gaze"),
        (lambda gaze: gaze.assign(label=2), 30, "unknown label"),
    ],
)
def test_unusable_gaze_is_refused(change, px_per_deg, cause):
    with pytest.raises(InputError, match=cause):
        fit_gaze(change(made_up_gaze(2)), px_per_deg)


def test_a_spreadsheets_file_gives_the_clean_result(tmp_path):
    gaze = made_up_gaze(3)
    gaze.to_csv(tmp_path / "clean.csv.gz", index=False)
    gaze.to_csv(tmp_path / "saved.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig")
    label_file(tmp_path / "clean.csv.gz", tmp_path / "a.csv.gz", PX_PER_DEG)
    label_file(tmp_path / "saved.csv", tmp_path / "b.csv", PX_PER_DEG)
    assert pd.read_csv(tmp_path / "a.csv.gz").equals(pd.read_csv(tmp_path / "b.csv"))


def test_cells_are_kept_as_text(tmp_path):
    path = tmp_path / "gaze.csv"
    path.write_bytes(b"observer,t,x,y,mode\nJos\xe9,0.00,-1.50,2,=1+1\nJos\xe9,0.01,,,easy\n")
    label_file(path, tmp_path / "out.csv", PX_PER_DEG)
    assert (tmp_path / "out.csv").read_bytes().splitlines() == [
        b"observer,t,x,y,input_mode,mode",
        b"Jos\xe9,0.00,-1.50,2,'=1+1,fixation",
        b"Jos\xe9,0.01,,,easy,",
    ]


@pytest.mark.parametrize(
    "words",
    [
        "label in/gaze.csv --out in/gaze.csv",
        "label in/gaze.csv --out link.csv",
        "label in/gaze.csv --model model.json --out model.json",
        "fit in --out in/gaze.csv",
        "fit link.csv --out hard.csv",
    ],
)
def test_an_input_is_never_written_over(refusal, tmp_path, words):
    (tmp_path / "in").mkdir()
    made_up_gaze(2).to_csv(tmp_path / "in/gaze.csv", index=False)
    (tmp_path / "link.csv").symlink_to("in/gaze.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "in/gaze.csv")
    SHIPPED.save(tmp_path / "model.json")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert "is an input" in refusal(*words.split(), "--px-per-deg", PX_PER_DEG, "--overwrite")
    assert {path: path.read_bytes() for path in before} == before


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    resource = pytest.importorskip("resource")
    gaze, out = tmp_path / "gaze.csv", tmp_path / "out"
    made_up_gaze(2).to_csv(gaze, index=False)
    out.write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for write in (SHIPPED.save, lambda out: label_file(gaze, out, PX_PER_DEG, overwrite=True)):
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            with pytest.raises(OSError, match="too large"):
                write(out)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert out.read_text() == "earlier"
        assert set(tmp_path.iterdir()) == {gaze, out}


def test_the_commands_fit_label_and_keep_earlier_results(cli, refusal, tmp_path):
    gaze = made_up_gaze(10, 120)
    gaze.to_csv(tmp_path / "gaze.csv", index=False)
    common = ("gaze.csv", "--px-per-deg", PX_PER_DEG, "--out")
    assert cli("fit", *common, "model.json").stderr == ""
    assert load_dynamics(tmp_path / "model.json") == fit_gaze(gaze, PX_PER_DEG).dynamics
    assert cli("label", *common, "out.csv", "--model", "model.json").stderr == ""
    labelled = pd.read_csv(tmp_path / "out.csv")
    assert labelled.drop(columns="mode").equals(gaze)
    assert all(f1_scores(labelled) > 0.8)
    assert "already exists" in refusal("label", *common, "out.csv")


def test_a_format_1_model_still_opens_and_means_the_same():
    assert load_dynamics(FORMAT_1).kernel(1 / 30)[Mode.FIXATION, Mode.FIXATION] > 0.85
    assert all(f1_scores(label(made_up_gaze(30, 60, seed=1), FORMAT_1)) > [0.95, 0.85, 0.9])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda tables: tables.update(format=2), "up to format 1"),
        (lambda tables: tables.pop("format"), "not a gaze model"),
        (lambda tables: tables["network"]["layers"].pop(0), "do not fit together"),
        (lambda tables: tables["hmms"][0].update(transitions=[[1, 1, 1]] * 3), "add up to 1"),
        (lambda tables: tables["hmms"][0].update(covariances=[[[[0, 0]] * 2] * 3] * 3), "definite"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, damage, cause):
    tables = json.loads(FORMAT_1.read_text())
    damage(tables)
    (tmp_path / "model.json").write_text(json.dumps(tables))
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "model.json")
