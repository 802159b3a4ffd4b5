"""Footage with boxes or masks, through the env and the commands."""

import csv
import math
from itertools import pairwise

import cv2
import numpy as np
import pytest
from bench import Optics
from made_up_video import FPS, ball_at, rolling_ball, write_video

import saccadia
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.robot.loop import closed_loop
from saccadia.scenarios.benchmark.planning import plan_episodes
from saccadia.scenarios.runs import results
from saccadia.scenarios.runs.report import headlines
from saccadia.scenarios.scenario import load_scenario
from saccadia.sim.footage.box_files import read_boxes

FRAMES, SMALL = 80, {"width": 160, "height": 120, "fov_deg": 35}
WHOLE = Pinhole.from_fov(320, 240, math.radians(70))
BALL = [(frame, 7, ball_at(frame / FPS)[0] - 9.5, 50.5, 20, 20) for frame in range(FRAMES)]
LATECOMER = [(frame, 2, 250, 180, 20, 40) for frame in range(50, FRAMES)]


def table(rows, header="frame,id,x,y,w,h", separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in rows)]) + "\n"


def mot(rows, tail="1,1,0.9"):
    return "".join(f"{f + 1},{i},{x + 1},{y + 1},{w},{h},{tail}\n" for f, i, x, y, w, h in rows)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    write_video(folder / "ball.mp4", rolling_ball(FRAMES))
    (folder / "ball.boxes.csv").write_text(table(BALL + LATECOMER))
    return folder


def env_on(clips, **options):
    truth = {} if "masks" in options else {"boxes": clips / "ball.boxes.csv"}
    return saccadia.make_env(
        footage=clips / "ball.mp4", footage_fov_deg=70, **truth | SMALL | options
    )


def red_centre(image):
    rows, columns = np.nonzero(image[..., 0].astype(int) - image[..., 1] > 120)
    return columns.mean() + 0.5, rows.mean() + 0.5


@pytest.mark.parametrize("start_s", [0, 2.02])
def test_the_box_that_is_shown_and_every_label_lie_on_the_target(clips, start_s):
    with env_on(clips, follow=7, start_s=start_s, labels=True) as env:
        observation, info = env.reset(seed=0)
        x, y, w, h = info["follow_box"]
        assert (x + w / 2, y + h / 2) == pytest.approx(red_centre(observation["image"]), abs=1)
        assert (x + w / 2, y + h / 2) == pytest.approx((80, 60), abs=2)
        steps = list(closed_loop(env, saccadia.make_policy("oracle", env), 0))
    assert len(steps) == FRAMES - int(start_s * FPS)
    assert all(step.reward == 1 for step in steps[8:])
    for step, following in pairwise(steps):
        ball = next(box for box in step.info["boxes"] if box.id == 7)
        seen = red_centre(following.view.image)
        assert (ball.x + ball.w / 2, ball.y + ball.h / 2) == pytest.approx(seen, abs=1.5)


@pytest.mark.parametrize("box", ["31,50,20,20", "(31, 50, 20, 20)", "31 50 20 20"])
def test_only_the_one_that_was_shown_counts(clips, box):
    with env_on(clips, follow_box=box) as env:
        for _ in closed_loop(env, saccadia.make_policy("still", env), 0):
            truth = env.info["truth"]
    assert (truth.followed, [(t.id, t.worth) for t in truth.targets]) == (
        7,
        [(2, False), (7, True)],
    )


def test_masks_are_scored_by_their_outline_and_keep_their_ids(clips, tmp_path):
    masks = np.zeros((FRAMES, 120, 160), np.uint8)
    for frame, mask in enumerate(masks):
        cv2.line(mask, (20 + frame // 8, 100), (110, 10), 255, 5)
        mask[100:, 140:] = 170
    np.savez_compressed(tmp_path / "masks.npz", masks=masks)
    on_it = Pose(*WHOLE.directions(np.array([130.0, 110]), Pose())).degrees()
    for start_deg, reward in ((on_it, 1), ((-3, -10), 0)):
        with env_on(clips, masks=tmp_path / "masks.npz", start_deg=start_deg, labels=True) as env:
            env.reset(seed=0)
            steps = [env.step(np.zeros(4)) for _ in range(20)]
        assert {step[1] for step in steps} == {reward}
        assert {target.id for step in steps for target in step[4]["truth"].targets} == {0}
        assert steps[0][4]["instance_mask"][60, 80] == reward - 1


@pytest.mark.parametrize(
    "text",
    [
        mot(BALL),
        "# Exported\n\n" + mot(BALL).replace(",", ";").replace(".", ","),
        mot(BALL, "1,4.4,5.5,0"),
        mot(BALL) + mot(LATECOMER, "0,1,1") + mot([(3, 9, 5, 5, 9, 9)], "1,7,1"),
        "Boxes of a ball\n\n" + table(BALL[::-1], "Frame;ID;Left;Top;Width;Height", ";"),
    ],
)
def test_every_form_of_boxes_reads_the_same(text, tmp_path):
    (tmp_path / "gt.txt").write_text(text)
    assert read_boxes(tmp_path / "gt.txt", (320, 240), FRAMES) == pytest.approx(np.array(BALL))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table([(f + 1, *rest) for f, *rest in BALL]), "frames are 0 to 79"),
        (table([(f, i, *(3 * n for n in box)) for f, i, *box in BALL]), "outside the 320×240"),
        (table([(f, i, *(n / 320 for n in box)) for f, i, *box in BALL]), "between 0 and 1"),
        (table([(f, i, x, y, x + w, y + h) for f, i, x, y, w, h in BALL]), "far corner"),
        (table(BALL + BALL[:1]), "frame 0, id 7: the id has two boxes"),
        (mot([(0, -1, 5, 5, 9, 9)]), "detections"),
        (table(BALL, header="").strip(), "no header"),
        (table([(f, *box) for f, _, *box in BALL], "frame,x,y,w,h"), "the columns frame,id,x"),
    ],
)
def test_boxes_that_do_not_fit_are_refused(text, cause, tmp_path):
    (tmp_path / "boxes.csv").write_text(text)
    with pytest.raises(saccadia.InputError, match=cause):
        read_boxes(tmp_path / "boxes.csv", (320, 240), FRAMES)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"follow": 3}, "id 3 is never in plain sight: choose from 2, 7"),
        ({"follow_box": (200, 100, 9, 9)}, "no one in the box"),
        ({"follow": 3, "start_s": 1}, "never in plain sight from 1 s on"),
        ({"follow_box": (0.1, 0.2, 0.1, 0.1), "boxes": None}, "320×240 pixels"),
        ({"follow_box": "31,50"}, "must be X,Y,W,H"),
        ({"start_deg": (0, 50)}, "tilt is -46° to 31°"),
        ({"weather": {"night": {}}}, "set rig.camera.night"),
        ({"start_s": 9}, "lasts 3.2 s"),
        ({"boxes": None, "follow": 7}, "give its ground truth"),
    ],
)
def test_an_episode_that_cannot_be_is_refused(clips, options, cause):
    with pytest.raises(saccadia.InputError, match=cause):
        env_on(clips, **options)


@pytest.fixture
def sequence(tmp_path):
    sequence = tmp_path / "train" / "MOT-01"
    for name in ("img1", "gt"):
        (sequence / name).mkdir(parents=True)
    for number, image in enumerate(rolling_ball(FRAMES), 1):
        cv2.imwrite(str(sequence / "img1" / f"{number:06}.jpg"), image[..., ::-1])
    (sequence / "seqinfo.ini").write_text(f"[Sequence]\nimDir=img1\nframeRate={FPS}\nimExt=.jpg\n")
    (sequence / "gt" / "gt.txt").write_text(mot(BALL + LATECOMER))
    return sequence


def test_a_sequence_brings_its_own_ground_truth(clips, sequence):
    for files in ({"footage": sequence}, {"footage": clips / "ball.mp4", "boxes": sequence}):
        with saccadia.make_env(**files, footage_fov_deg=70, follow=7) as env:
            assert env.reset(seed=0)[1]["truth"].followed == 7


def test_a_path_near_the_right_one_is_corrected(clips, sequence, tmp_path):
    for folder in (sequence / "img1", sequence.parent):
        with pytest.raises(saccadia.InputError, match=r"as in .*MOT-01$"):
            saccadia.make_env(footage=folder, footage_fov_deg=70)
    with pytest.raises(saccadia.InputError, match="--footage"):
        saccadia.make_env(sequence)
    for source, cause in ((tmp_path, "sequences, .*train$"), (clips / "ball.boxes.csv", "video")):
        with pytest.raises(saccadia.InputError, match=cause):
            plan_episodes([source], ["still"], [0])


def test_eval_takes_a_shell_s_list_of_files_and_lays_weather_over_them(clips):
    weather = {"weather": {"rain": 50}}
    episodes = plan_episodes(sorted(clips.iterdir()), ["still"], [0], settings=weather)
    rains = {episode.scenario.name: episode.scenario.footage.weather.rain for episode in episodes}
    assert rains == {"ball": 50, "ball-follow": 50}
    with pytest.raises(saccadia.InputError, match="not 0°"):
        plan_episodes([clips], ["still"], [0], footage_fov_deg=0)


def test_those_who_start_beyond_the_head_s_range_are_not_followed(clips, tmp_path, caplog):
    # Id 2 starts at pan 171° and walks into range; id 3 is just above it.
    rows = [(f, 1, 155, 115, 10, 10) for f in range(FRAMES)]
    rows += [(f, 2, 3 + f, 115, 10, 10) for f in range(FRAMES)]
    rows += [(f, 3, 200, 72, 10, 10) for f in range(FRAMES)]
    (tmp_path / "boxes.csv").write_text(table(rows))
    footage = {"video": clips / "ball.mp4", "fov_deg": 360, "boxes": tmp_path / "boxes.csv"}
    scenario = load_scenario({"name": "round", "task": "follow", "footage": footage})

    def ids(**limits):
        episodes = plan_episodes([scenario], ["still", "sweep"], [0], rig={"limits": limits})
        return sorted({episode.seed for episode in episodes})

    assert ids(pan_deg=(-180, 180), tilt_deg=(-60, 60)) == [1, 2, 3] and not caplog.messages
    assert ids() == [1]
    (warning,) = caplog.messages
    assert "beyond the head's range" in warning and warning.endswith(": id 2, id 3")
    with pytest.raises(saccadia.InputError, match="everyone to follow starts beyond"):
        ids(pan_deg=(20, 30))
    for identity in (2, 3):
        with pytest.raises(saccadia.InputError, match=f"id {identity} starts beyond the head's"):
            saccadia.make_env(scenario, follow=identity)
    with saccadia.make_env(scenario, **SMALL) as env:
        assert {env.reset(seed=seed)[1]["truth"].followed for seed in range(4)} == {1}


def test_a_report_names_and_draws_the_one_to_follow(clips, monkeypatch, tmp_path):
    drawn = []
    monkeypatch.setattr(results, "to_webm", lambda frames: drawn.extend(frames) or b"")
    files = {"footage": clips / "ball.mp4", "boxes": clips / "ball.boxes.csv"}
    given = {"footage_fov_deg": 70, "follow": 7, "policy": "sweep", "seconds": 0.5}
    summary = saccadia.run(**files, **given, out=tmp_path)
    assert list(headlines(summary))[:2] == ["Time on target", "Identity switches"]
    assert "told to follow id 7" in (tmp_path / "report.html").read_text()
    for shot, picture in drawn:
        rows, columns = np.nonzero((picture == (0, 229, 255)).all(axis=2))
        seen = cv2.imdecode(np.frombuffer(shot.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        centre = np.add((columns.mean(), rows.mean()), 0.5) * 320 / 528
        assert centre == pytest.approx(red_centre(seen), abs=1.5)
    assert drawn


def test_eval_takes_a_folder_with_a_motchallenge_sequence_in_it(clips, sequence, cli, tmp_path):
    options = [
        "--footage-fov",
        "70",
        "--policy",
        "oracle",
        "--seeds",
        "1",
        "--jobs",
        "1",
        "--out",
        "out",
    ]
    assert cli("eval", clips, "train", *options).returncode == 0
    rows = list(csv.DictReader((tmp_path / "out" / "episodes.csv").read_text().splitlines()))
    names = [(row.pop("scenario"), row["seed"]) for row in rows]
    assert names == [("ball", "0"), ("ball-follow", "7"), ("MOT-01", "0"), ("MOT-01-follow", "7")]
    assert rows[:2] == rows[2:]
    assert float(rows[1]["time_on_target"]) > 0.9


def test_a_run_on_footage_is_scored_and_repeats(clips, tmp_path):
    given = {
        "footage": clips / "ball.mp4",
        "footage_fov_deg": 70,
        "boxes": clips / "ball.boxes.csv",
    }
    first = saccadia.run(**given, follow=7, seconds=1, out=tmp_path / "a", report=False)
    again = saccadia.run(config=tmp_path / "a" / "summary.json", out=tmp_path / "b", report=False)
    assert first["metrics"]["identity_switches"] == 0
    assert first["metrics"] == again["metrics"]


@pytest.mark.parametrize(("fov_deg", "pan_deg"), [(180, 50), (360, 158)])
def test_a_panorama_shows_what_lies_in_each_direction(fov_deg, pan_deg, tmp_path):
    width, pose = 4 * fov_deg, Pose.from_degrees(pan_deg, -20)
    pan = np.radians((width / 2 - 0.5 - np.arange(width)) / 4)
    tilt = np.radians((359.5 - np.arange(720)) / 4)[:, None]

    def colour(pan, tilt):
        return 128 + 100 * np.sin(6 * pan) * np.cos(9 * tilt)

    image = np.dstack([colour(pan, tilt)] * 3).astype(np.uint8)
    video = write_video(tmp_path / "round.mkv", [image] * 3, codec="ffv1")
    camera = Optics().camera
    with saccadia.make_env(footage=video, footage_fov_deg=fov_deg, start_deg=pose.degrees()) as env:
        observation, _ = env.reset(seed=0)
    pixels = np.indices((320, 240)).T
    directions = camera.directions(pixels, Pose(*observation["frame_pose"]))
    expected = colour(directions[..., 0], directions[..., 1])
    assert np.abs(observation["image"][..., 1] - expected).mean() < 3
