"""What every command that writes into a folder must leave alone."""

import os
import shutil
from pathlib import Path

import pytest
from made_up_video import rolling_ball, write_video
from operated import SMALL
from search_scenes import save, shifted_pair

import saccadia
from saccadia.hal.cameras.pictures import read_rgb
from saccadia.hal.support.errors import InputError
from saccadia.scenarios.benchmark.evaluation import evaluate
from saccadia.scenarios.benchmark.planning import plan_episodes
from saccadia.scenarios.reporting.output import locked_folder

OUT = Path("out")
ROOM = {"task": "search", "seconds": 0.3, "world": {}}
WRITE = {"out": OUT, "overwrite": True}


def run(scenario=ROOM, **options):
    return saccadia.run(scenario, **{"rig": SMALL, "report": False, **WRITE, **options})


def search(rgb="left.png", **options):
    return saccadia.search_picture(rgb, fov_deg=60, gates=2, report=False, **WRITE, **options)


def stereo_search():
    return search(right="right.png", baseline_m=0.1)


def contents():
    return {path.name: path.read_bytes() for path in OUT.iterdir()}


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    OUT.mkdir()
    for name, picture in zip(("left.png", "right.png"), shifted_pair(20), strict=True):
        save(tmp_path / name, picture)
    write_video(tmp_path / "ball.avi", rolling_ball(3))
    Path("walk.csv").write_text("t,image,pan_deg,tilt_deg\n0,left.png,0,0\n1,left.png,0,0\n")


def test_every_command_is_refused_while_another_writes(monkeypatch):
    run(policy="still", record=True)
    monkeypatch.setattr(
        "saccadia.scenarios.runs.run.set_up", lambda *_: pytest.fail("the head moved")
    )
    before = contents()
    with locked_folder(OUT):
        for command in (
            run,
            search,
            lambda: saccadia.find_gates("walk.csv", fov_deg=60, **WRITE),
            lambda: saccadia.predict("ball.avi", **WRITE),
            lambda: saccadia.replay(OUT / "run.mcap", **WRITE),
            lambda: evaluate(plan_episodes(["pursuit"], ["still"], [0]), **WRITE),
        ):
            with pytest.raises(InputError, match="another command is writing in out"):
                command()
    assert contents() == before


def test_no_command_replaces_its_input(refusal):
    run(record=True)
    shutil.copy("ball.avi", OUT / "report.html")
    shutil.copy("ball.avi", OUT / "scanpath.csv")
    shutil.copy(OUT / "run.mcap", OUT / "replay.csv")
    shutil.copy("left.png", OUT / "gates.csv")
    (OUT / "trace.csv").write_text("limits.speed_deg_s = 9")
    (OUT / "episodes.csv").write_text("limits.speed_deg_s = 9")
    Path("run.toml").write_text('rig = "out/trace.csv"')
    Path("mosaic.csv").write_text("t,image,pan_deg,tilt_deg\n0,out/mosaic.png,0,0\n1,left.png,0,0")
    before = contents()
    for command in (
        lambda: run(None, config=OUT / "summary.json"),
        lambda: run(None, footage=OUT / "report.html", footage_fov_deg=70),
        lambda: run(rig=OUT / "trace.csv"),
        lambda: run(config="run.toml"),
        lambda: run(ROOM | {"world": {"panorama": "out/mosaic.png"}}),
        lambda: search(OUT / "gates.csv"),
        lambda: saccadia.find_gates("mosaic.csv", fov_deg=60, **WRITE),
        lambda: saccadia.predict(OUT / "scanpath.csv", **WRITE),
        lambda: saccadia.replay(OUT / "replay.csv", **WRITE),
    ):
        with pytest.raises(InputError, match="is an input"):
            command()
    options = ("--rig", OUT / "episodes.csv", "--out", OUT, "--overwrite")
    assert "is an input" in refusal("eval", "pursuit", *options)
    assert contents() == before


def test_overwriting_leaves_nothing_of_an_earlier_search():
    run()
    assert len(contents()) == 5
    run(policy="still")
    assert contents().keys() == {"trace.csv", "summary.json"}
    stereo_search()
    search(depth=OUT / "stereo_depth.png")
    assert "stereo_depth.png" in contents()
    search()
    assert "stereo_depth.png" not in contents()
    run(policy="still")
    assert contents().keys() == {"trace.csv", "summary.json"}


def test_a_users_file_with_the_name_of_a_result_is_never_deleted():
    for name in ("gaze.csv", "fixations.csv"):
        (OUT / name).write_text("t,x,y\n0,1,2\n")
    for name in ("mosaic.png", "stereo_depth.png"):
        shutil.copy("left.png", OUT / name)
    mine = contents()
    run(policy="still")
    search()
    search()
    for command in (run, stereo_search):
        with pytest.raises(InputError, match="not a search's result"):
            command()
    assert contents().items() >= mine.items()


def test_a_search_replaces_the_picture_of_one_that_left_no_note_in_it():
    run()
    save(OUT / "mosaic.png", read_rgb(OUT / "mosaic.png"))
    written = (OUT / "fixations.csv").stat().st_mtime
    os.utime(OUT / "mosaic.png", (written, written + 0.1))
    run()
    assert b"Saccadia" in contents()["mosaic.png"]
