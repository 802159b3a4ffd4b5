import gc
import json
import signal
import subprocess
import sys
import time
import tracemalloc

import pandas as pd
import pytest
from made_up_video import rolling_ball, write_video
from operated import SMALL, running
from playwright.sync_api import expect

import saccadia
from saccadia.hal.support.errors import DeviceError, InputError
from saccadia.scenarios.runs import report_buffer as history
from saccadia.scenarios.runs.report_buffer import ReportBuffer
from saccadia.scenarios.runs.settings import gather

MARKUP = "<img src=x onerror=alert(1)></script>"
YARD = f"""
name = "{MARKUP}"
seconds = 1.5
[[world.actors]]
shape = "ball"
texture = "patches"
worth = "always"
wander = {{ speed_deg_s = [10, 15], distance_m = 5 }}
"""


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text())


def test_the_report_plays_and_keeps_markup_as_text(tmp_path, page):
    (tmp_path / "yard.toml").write_text(YARD)
    summary = saccadia.run("yard.toml", out="é out", policy="operated:Fickle", rig=SMALL)
    assert (summary["status"], summary["steps"]) == ("finished", 45)
    trace = pd.read_csv("é out/trace.csv")
    assert list(trace)[:5] == ["t", "pan_deg", "tilt_deg", "target_pan_deg", "target_tilt_deg"]
    assert list(trace)[5:] == ["mode", "p_fixation", "p_saccade", "p_pursuit", "reason"]
    assert trace.iloc[25, :4].tolist() == pytest.approx([25 / 30, 5, 0, 5], abs=0.1)

    asked = []
    page.on("request", lambda request: asked.append(request.url.split(":")[0]))
    page.goto((tmp_path / "é out" / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator("#reason")).to_contain_text("<img")
    page.wait_for_function(
        "video.getVideoPlaybackQuality().totalVideoFrames > 5 && video.currentTime"
    )
    assert page.evaluate("video.duration") == pytest.approx(1.5, abs=0.05)
    page.evaluate("video.pause()")
    page.locator(".timed").first.click()
    expect(page.locator("#time")).to_have_text("0.7 s")
    assert [scheme for scheme in asked if scheme != "data"] == ["file"]


def test_the_summary_alone_repeats_the_run(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "yard.toml").write_text(YARD)
    (tmp_path / "in" / "rig.toml").write_text("[limits]\nspeed_deg_s = 20")
    (tmp_path / "in" / "run.toml").write_text(
        'Scenario = "yard.toml"\nrig = "rig.toml"\nseed = 3\n[Policy]\nPreset = "follow"'
    )
    changes = ["rig.camera.width=128", "rig.camera.height=96", "policy.gaze.switch_ratio=2.5"]
    first = saccadia.run(config="in/run.toml", overrides=changes, out="a", report=False)
    for file in (tmp_path / "in").iterdir():
        file.unlink()
    again = saccadia.run(config="a/summary.json", out="b", report=False)
    assert (tmp_path / "a/trace.csv").read_text() == (tmp_path / "b/trace.csv").read_text()
    assert again["settings"] == first["settings"]
    assert first["settings"]["rig"]["limits"]["speed_deg_s"] == 20
    assert first["metrics"]["travel_deg"] > 1

    other = gather("a/summary.json", {"policy": {"preset": "paper"}}).policy
    assert other.settings == {"gaze": {"switch_ratio": 2.5}}
    assert gather("a/summary.json", {"policy": "still"}).policy.settings == {}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "give a scenario"),
        ({"scenario": "bus-stpo"}, "did you mean 'bus-stop'"),
        ({"scenario": "pursuit", "seconds": -1}, "seconds"),
        ({"scenario": "pursuit", "fov_deg": 500}, "fov_deg"),
        ({"scenario": "pursuit", "overrides": ["secnds=1"]}, "did you mean 'seconds'"),
        ({"scenario": "pursuit", "overrides": ["policy.idel=home"]}, "did you mean 'idle'"),
        ({"scenario": "pursuit", "overrides": ["policy.seed=1"]}, "not a policy's setting"),
        ({"scenario": "pursuit", "policy": lambda observation: 0}, "a name, a module:factory"),
        ({"scenario": "pursuit", "rig": 3, "fov_deg": 40}, "rig must be a file"),
        ({"scenario": "pursuit", "overrides": ["rig.limits.pan_deg=-9,9"]}, "square brackets"),
        ({"scenario": "pursuit", "overrides": ["rig.camera=0"]}, "camera: Input should be a table"),
        ({"scenario": "pursuit", "live": "127.0.0.1:port"}, "cannot listen"),
        ({"footage": "gone.mp4", "footage_fov_deg": 70}, "no such file"),
        ({"footage": "rtsp://ann:hunter2@127.0.0.1"}, r"ann:\*\*\*@127.0.0.1 is not a file"),
        ({"config": "out/trace.csv"}, "not valid TOML"),
    ],
)
def test_a_refusal_names_its_cause_and_costs_no_earlier_result(tmp_path, settings, cause):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/trace.csv").write_text("earlier")
    with pytest.raises(InputError, match=cause):
        saccadia.run(out="out", overwrite=True, **settings)
    assert (tmp_path / "out/trace.csv").read_text() == "earlier"


def test_footage_that_breaks_off_is_run_to_its_end_with_one_warning(tmp_path, cli):
    video = write_video(tmp_path / "é cut.avi", rolling_ball(30))
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    done = cli("run", "--footage", video.name, "--footage-fov", 70, "--no-report", "--out", "out")
    (warning,) = done.stderr.splitlines()
    assert warning.startswith("saccadia: é cut.avi may be damaged or cut short")
    assert summary_in(tmp_path / "out")["status"] == "finished"
    with pytest.raises(InputError, match="--footage"):
        saccadia.run(video, out="as-a-scenario")


def test_a_misspelt_command_is_named(refusal):
    assert "did you mean 'run'" in refusal("rnu", "bus-stop")


def test_a_failure_keeps_the_results_and_no_password(tmp_path):
    address = "rtsp://ann:hunter2@127.0.0.1/a"

    def fail(event):
        if event.kind == "target_lost":
            raise DeviceError(f"{address} is gone")

    with pytest.raises(DeviceError):
        saccadia.run(
            "pursuit",
            out="out",
            policy="operated:Fickle",
            rig={"camera": {**SMALL["camera"], "source": address}},
            record=True,
            on_start=lambda policy: policy.on_event(fail),
        )
    summary = summary_in(tmp_path / "out")
    assert summary["status"] == "failed"
    assert summary["error"] == "rtsp://ann:***@127.0.0.1/a is gone"
    assert summary["steps"] == len(pd.read_csv("out/trace.csv")) > 25
    files = list((tmp_path / "out").iterdir())
    assert len(files) == 4
    assert not [file for file in files if b"hunter2" in file.read_bytes()]
    with pytest.raises(InputError, match="passwords are not stored"):
        saccadia.run(out="again", rig=summary["settings"]["rig"])


def test_ctrl_c_keeps_the_results_and_a_second_run_does_not_touch_them(tmp_path, refusal):
    command = "run pursuit --out out --policy sweep --seconds 999 --live --set rig.camera.width=64"
    process = subprocess.Popen(
        [sys.executable, "-m", "saccadia", *command.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background has Ctrl-C switched off, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert process.stdout.readline().startswith("Live page: http://127.0.0.1:")
    trace = tmp_path / "out/trace.csv"
    while process.poll() is None and not (trace.exists() and trace.read_text().count("\n") > 10):
        time.sleep(0.05)
    assert "another command is writing in out" in refusal(*command.split(), "--overwrite")
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1] == "saccadia: interrupted; the results so far are in out\n"
    assert process.returncode == 130
    assert summary_in(tmp_path / "out")["status"] == "interrupted"
    assert "it was interrupted" in (tmp_path / "out/report.html").read_text("utf-8")
    kept = trace.read_text()
    assert "--overwrite" in refusal(*command.split())
    assert trace.read_text() == kept


def test_a_search_scenario_is_searched_unless_told_otherwise(tmp_path):
    room = {"task": "search", "seconds": 0.5, "world": {}}
    summary = saccadia.run(room, out="a", rig=SMALL, report=False, policy={"give_way_s": 1})
    assert summary["settings"]["policy"].items() >= {"name": "search", "give_way_s": 1}.items()
    assert (tmp_path / "a/mosaic.png").exists()
    saccadia.run(room, out="b", rig=SMALL, report=False, policy="attention")
    assert not (tmp_path / "b/mosaic.png").exists()


def test_only_a_virtual_clock_is_slowed_for_the_live_page(monkeypatch):
    slept = []

    class Sleeper:
        sleep_until = slept.append

    monkeypatch.setattr("saccadia.scenarios.runs.run.WallClock", Sleeper)
    settings = {"policy": "still", "rig": SMALL, "seconds": 0.1, "live": True, "report": False}
    saccadia.run("pursuit", out="emulated", ptu="emulator", **settings)
    assert not slept
    saccadia.run("pursuit", out="simulated", **settings)
    assert slept == pytest.approx([1 / 30, 2 / 30, 3 / 30])


def test_what_the_report_keeps_stops_growing(monkeypatch):
    monkeypatch.setattr(history, "MOST_FRAMES", 20)
    monkeypatch.setattr(history, "_MOST_SAMPLES", 50)
    with running() as (policy, advance):
        step = advance(0.1)[0]
    kept, sizes = ReportBuffer(policy.context.rig.camera.pinhole), []
    tracemalloc.start()
    for index in range(1600):
        kept.add(step._replace(time=index / 30))
        if index in (399, 1599):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < 1.2 * sizes[0]
    assert kept.samples()[0].tolist() == [index / 30 for index in range(0, 1600, 32)]
    assert kept.shots[-1].time == 1599 / 30


def test_no_file_of_a_run_holds_a_secret_and_no_masked_address_is_used(tmp_path, cli):
    (tmp_path / "rig.toml").write_text(
        """
        head.port = "rfc2217://127.0.0.1:4000?loginpas=hunter2"
        [camera]
        source = "admin:hunter2@127.0.0.1/video"
        right_source = "http://hunter2@127.0.0.1/live/hunter2?p=hunter2#hunter2"
        baseline_m = 0.1
        """
    )
    options = ("--seconds", 0.2, "--rig", "rig.toml", "--policy", "still", "--record")
    done = cli("run", "pursuit", *options, "--out", "out")
    assert done.returncode == 0, done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    files = list((tmp_path / "out").iterdir())
    assert len(files) == 4
    assert not [file for file in files if b"hunter2" in file.read_bytes()]
    saccadia.run(config="out/summary.json", out="again", report=False)

    summary = summary_in(tmp_path / "out")
    summary["settings"] |= {"scenario": None}
    (tmp_path / "real.json").write_text(json.dumps(summary))
    with pytest.raises(InputError, match="give the address again"):
        saccadia.run(config="real.json", out="refused")
    summary["settings"]["policy"] |= {"name": "own:make", "url": "http://127.0.0.1/***"}
    (tmp_path / "real.json").write_text(json.dumps(summary))
    with pytest.raises(InputError, match=r"give --set policy\.url= again"):
        gather("real.json")


def test_a_file_whose_name_looks_like_a_login_is_stored_as_it_is(tmp_path):
    video = write_video(tmp_path / "gate 12:30@porch.avi", rolling_ball(3))
    summary = saccadia.run(footage=video, footage_fov_deg=70, out="a", rig=SMALL, report=False)
    assert summary["settings"]["footage"] == str(video)
