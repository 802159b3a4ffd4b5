"""The viewer's cues, their fusion, and its gaze."""

import itertools

import cv2
import numpy as np
import pytest
from made_up_video import FPS, HEIGHT, WIDTH, ball_at, rolling_ball, scenery
from matplotlib import cbook

from saccadia.attention.modes import Mode
from saccadia.attention.saliency.itti import itti_koch
from saccadia.attention.viewer.cuts import CutDetector
from saccadia.attention.viewer.faces import FaceFinder
from saccadia.attention.viewer.features import CUES
from saccadia.attention.viewer.fusion import Example, fit_weights, fuse
from saccadia.attention.viewer.predictor import Predictor
from saccadia.hal.cameras.pictures import read_rgb
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.viewing.gaze_metrics import peak_place, rhythm

FACE_AT = (250, 78)


def with_face():
    """Return scenery with the portrait that matplotlib ships as a sample, off the centre."""
    portrait = read_rgb(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    image = scenery()
    image[40:150, 203:297] = cv2.resize(portrait, (94, 110), interpolation=cv2.INTER_AREA)
    return image


def watch(images, fps=FPS, **options):
    predictor = Predictor(WIDTH, HEIGHT, **options)
    return [predictor.update(image, frame / fps) for frame, image in enumerate(images)]


def misses(predictions, where):
    """Return the pixels between the gaze and `where(time)`, after the first half second."""
    return np.array([np.hypot(*np.subtract(where(p.time), p[1:3])) for p in predictions[13:]])


def spot(image):
    values = np.zeros((12, 16))
    values[9, 2] = 1
    return values


@pytest.mark.parametrize("odd", ["colour", "intensity", "orientation"])
def test_itti_koch_finds_the_odd_one_out(odd):
    image = np.full((240, 320, 3), 60, np.uint8)
    for x, y in itertools.product(range(40, 320, 40), range(40, 240, 40)):
        differs = odd if (x, y) == (240, 80) else None
        colour = {"colour": (240, 60, 60), "intensity": (255,) * 3}.get(differs, (120,) * 3)
        across, down = (12, 0) if differs == "orientation" else (0, 12)
        cv2.line(image, (x - across, y - down), (x + across, y + down), colour, 5)
    assert peak_place(itti_koch(image)) * (320, 240) == pytest.approx((240, 80), abs=14)


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 500, 3), (90, 61, 3)])
def test_itti_koch_sees_nothing_in_a_flat_picture(shape):
    assert not itti_koch(np.full(shape, (200, 30, 90), np.uint8)).any()


def test_a_face_is_found_once():
    faces = FaceFinder(least_score=0.6)(with_face()[:224])
    assert faces.centres.tolist() == [pytest.approx(FACE_AT, abs=6)]


def test_a_cut_is_told_from_a_pan_and_a_flash():
    wide = scenery(size=(1000, 240))
    pan = [wide[:, x : x + 320] for x in range(0, 240, 24)]
    flash = [cv2.convertScaleAbs(pan[-1], alpha=1.4), *[pan[-1]] * 5]
    detector = CutDetector()
    cuts = [detector.update(image) for image in (*pan, *flash, scenery(1), scenery(1))]
    assert np.flatnonzero(cuts).tolist() == [len(pan) + len(flash)]


def test_the_fit_recovers_the_weights_that_made_the_gaze():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 0.3, len(CUES)).astype(np.float32)
    cues = rng.normal(size=(20, len(CUES), 400)).astype(np.float32)
    chances = np.array([fuse(frame, truth) for frame in cues])
    fitted = fit_weights([Example(cues, chances / chances.sum(axis=1, keepdims=True))])
    assert list(fitted.values()) == pytest.approx(truth, abs=0.04)


# The ball is about as bright as its ground, so the robot needs a second to be sure of it.
@pytest.mark.parametrize(("preset", "skipped"), [("viewer", 0), ("robot", 6)])
def test_a_lone_mover_is_pursued(preset, skipped):
    predictions = watch(rolling_ball(60), preset=preset)[skipped:]
    assert np.median(misses(predictions, ball_at)) < 12
    assert np.mean([p.mode is Mode.PURSUIT for p in predictions[13:]]) > 0.6


@pytest.mark.parametrize("fps", [12, 60])
def test_a_face_is_looked_over_at_an_eyes_pace(fps):
    predictions = watch([with_face()] * 2 * fps, fps)
    assert misses(predictions, lambda _: FACE_AT).max() < 25
    pace = rhythm(*np.array([(p.time, p.mode) for p in predictions]).T)
    assert 1 <= pace.saccades_per_s <= 4
    assert 0.15 <= pace.median_fixation_s <= 0.5
    assert pace.pursuit_share < 0.1


def test_nothing_of_a_scene_outlasts_its_cut():
    after = [scenery(1)] * 3
    cut, fresh = watch([with_face()] * 8 + after), watch(after)
    np.testing.assert_allclose(cut[-1].saliency, fresh[-1].saliency, atol=1e-5)


def test_the_gaze_model_decides_the_pace(tmp_path):
    rows = [[1, 0, 0], [0.5, 0, 0.5], [0, 0, 1]]
    model = tmp_path / "still.json"
    model.write_text(f'{{"format": 1, "dynamics": {{"transitions": {rows}}}}}')
    modes = [p.mode for p in watch([scenery()] * 40, model=model)]
    assert modes.count(Mode.SACCADE) == 1


@pytest.mark.parametrize(
    ("role", "preset"),
    [("saliency", "paper"), *itertools.product(["saliency", "cue"], ["viewer", "robot"])],
)
def test_a_users_callable_draws_the_gaze(role, preset):
    predictions = watch([with_face()] * 22, preset=preset, **{role: spot})
    assert np.median(misses(predictions, lambda _: (50, 190))) < 16


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"preset": "veiwer"}, "did you mean 'viewer'"),
        ({"settings": {"weights": {"bodies": 1}}}, "did you mean 'body'"),
        ({"fov_deg": 0}, "from 1 to 150"),
        ({"saliency": lambda image: None}, "2-D array"),
        ({"saliency": lambda image: image}, "2-D array"),
        ({"cue": lambda image: np.full((2, 2), np.nan)}, "NaN"),
        ({"cue": "math:sin"}, "no arguments"),
        ({"cue": "time:time"}, "must return a callable"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        watch([scenery()], **options)
