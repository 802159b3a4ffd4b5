import resource
import subprocess
import sys
import time

import pandas as pd
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from operated import SMALL
from samples import FORMATS

import saccadia
from saccadia.hal.support.errors import InputError
from saccadia.robot.recording.reader import PICTURE_TOPICS, Recording

ENDLESS = [
    *(sys.executable, "-m", "saccadia", "run", "pursuit", "--policy", "sweep", "--seconds", "9999"),
    *("--record", "--no-report", "--out", "out", "--set", "rig.camera={width=160,height=120}"),
]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    def look_aside(policy):
        policy.look_at(3, 0, seconds=0.3)

    out, rig = tmp_path_factory.mktemp("run"), {"camera": {"width": 160, "height": 120}}
    saccadia.run(
        "pursuit", out=out, seconds=2, rig=rig, record=True, report=False, on_start=look_aside
    )
    return out / "run.mcap"


def test_the_same_settings_give_the_same_commands(recording, tmp_path):
    outcome = saccadia.replay(recording, out=tmp_path)
    assert (outcome.steps, outcome.differing) == (60, 0)
    table, trace = pd.read_csv(tmp_path / "replay.csv"), pd.read_csv(recording.parent / "trace.csv")
    assert table.replayed_pan_deg.tolist() == pytest.approx(trace.target_pan_deg.tolist(), abs=1e-4)
    assert {"fixation", "pursuit"} <= set(table.replayed_mode)


def test_other_settings_show_where_they_differ(recording, cli):
    outcome = saccadia.replay(recording, overrides=["policy.ignore=[{}]", "policy.idle=hold"])
    assert outcome.stretches[0].start >= 0.3
    assert outcome.stretches[-1].widest.replayed.mode == "fixation"
    printed = cli("replay", recording, "--policy", "still").stdout
    assert "of 60 commands differ" in printed
    assert "recorded: " in printed


def test_another_model_replaces_the_recorded_one(recording):
    assert saccadia.replay(recording, model=FORMATS / "model-1.json").differing


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"overrides": ["seconds=1"]}, "not 'seconds'"),
        ({"overrides": ["rig.camera.width=320"]}, "size of the recorded pictures"),
        ({"policy": "oracle"}, "ground truth"),
    ],
)
def test_what_a_replay_cannot_do_is_refused(recording, changes, cause):
    with pytest.raises(InputError, match=cause):
        saccadia.replay(recording, **changes)


def test_damage_is_not_taken_for_a_difference(recording, tmp_path):
    content = bytearray(recording.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "a.mcap").write_bytes(content)
    with pytest.raises(InputError, match="damaged after"):
        saccadia.replay(tmp_path / "a.mcap")


def test_a_users_policy_replays_exactly_but_only_when_named(tmp_path):
    name = "operated:Scribbler"
    saccadia.run(
        "pursuit", out=tmp_path, seconds=0.5, policy=name, rig=SMALL, record=True, report=False
    )
    with pytest.raises(InputError, match=f"pass --policy {name}"):
        saccadia.replay(tmp_path / "run.mcap")
    assert saccadia.replay(tmp_path / "run.mcap", policy=name).differing == 0


def assert_whole_but_for_a_second(folder):
    traced = len((folder / "trace.csv").read_text().splitlines()) - 1
    outcome = saccadia.replay(folder / "run.mcap")
    assert outcome.differing == 0
    assert traced - 30 < outcome.steps <= traced
    with (folder / "run.mcap").open("rb") as file:
        assert len(list(make_reader(file).iter_messages("/command"))) == outcome.steps


def test_a_killed_run_leaves_a_recording(tmp_path):
    trace = tmp_path / "out/trace.csv"
    with subprocess.Popen(ENDLESS, cwd=tmp_path) as process:
        while process.poll() is None and not (trace.exists() and trace.stat().st_size > 10_000):
            time.sleep(0.02)
        process.kill()
    assert_whole_but_for_a_second(tmp_path / "out")


def test_a_full_disk_ends_the_run_and_leaves_a_recording(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8_000_000, 8_000_000))

    result = subprocess.run(ENDLESS, cwd=tmp_path, capture_output=True, text=True, preexec_fn=limit)
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "saccadia: out/run.mcap: File too large; the recording is good up to here"
    ]
    assert_whole_but_for_a_second(tmp_path / "out")


def test_a_recording_of_an_earlier_controller_says_so(cli, recording):
    assert "controller differs" in cli("replay", FORMATS / "recording-attention-1.mcap").stdout
    assert not saccadia.replay(recording).controller_differs


def test_format_1_files_open(tmp_path):
    steps = list(Recording(FORMATS / "recording-1.mcap"))
    assert (len(steps), steps[0].order.kind) == (3, "look")
    replayed = saccadia.replay(FORMATS / "recording-1.mcap")
    assert (replayed.differing, replayed.controller_differs) == (0, False)
    assert saccadia.run(config=FORMATS / "summary-1.json", out=tmp_path, report=False)["steps"] == 3


def test_a_format_1_search_opens_whole_and_replays():
    """Commit 97cd11f wrote the file, on `open-search`."""
    file = FORMATS / "recording-depth-1.mcap"
    with file.open("rb") as stream:
        reader = make_reader(stream, decoder_factories=[DecoderFactory()])
        assert next(reader.iter_metadata()).metadata["format"] == "1"
        stored = list(reader.iter_decoded_messages())
    steps = list(Recording(file))
    for key, topic in PICTURE_TOPICS.items():
        pictures = [m.decoded_message.data for m in stored if m.channel.topic == topic]
        assert [step.observation[key].tobytes() for step in steps] == pictures
    assert 0 < (steps[0].observation["depth"] == 0).mean() < 1
    replayed = saccadia.replay(file)
    assert (replayed.steps, replayed.controller_differs) == (8, True)


def test_detections_and_an_order_to_follow_are_replayed_with_no_detector(tmp_path):
    def detector(image):
        return [(20, 10, 30 + image.sum() % 9, 30, 0.9, "cat")]

    summary = saccadia.run(
        "pursuit",
        out=tmp_path,
        rig={"camera": {"width": 64, "height": 48}},
        policy={"name": "kalman", "detector": detector},
        overrides=["policy.detector_hz=5"],
        on_start=lambda policy: policy.follow(box=(20, 10, 12, 20)),
        seconds=1,
        record=True,
        report=False,
    )
    stored, file = summary["settings"]["policy"], tmp_path / "run.mcap"
    assert (stored["detector"], stored["detector_hz"]) == ("the callable detector", 5)
    assert saccadia.replay(file).differing == 0
    assert saccadia.replay(file, overrides=["policy.classes=dog"]).differing > 0
    assert saccadia.replay(file, policy="kalman-detector").differing == 0
    with pytest.raises(InputError, match="keep their times"):
        saccadia.replay(file, overrides=["policy.detector_hz=2"])
