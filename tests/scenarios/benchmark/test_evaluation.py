"""`saccadia eval`."""

import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from samples import FORMATS

from saccadia.hal.support.errors import InputError
from saccadia.scenarios.benchmark.evaluation import evaluate
from saccadia.scenarios.benchmark.journal import Result, append_journal, read_journal
from saccadia.scenarios.benchmark.planning import plan_episodes
from saccadia.scenarios.metrics.summary import METRICS

SCENARIO = """
name = "=<script>alert(1)</script>"
seconds = 0.5
rig.camera = { width = 64, height = 48 }
[[world.actors]]
shape = "ball"
worth = "always"
wander = { distance_m = 5 }
"""
MOODY = """
import pathlib, random, time

def make(context):
    lot = random.random()  # 0.84 for seed 0, 0.13 for 1 and 0.96 for 2
    if lot < 0.5 and pathlib.Path("fail").exists():
        raise RuntimeError("bad\\nweights")
    if lot < 0.5 and pathlib.Path("hang").exists():
        pathlib.Path("hanging").touch()
        time.sleep(200)
    with open("played", "a") as file:
        file.write("x")
    return lambda observation: context.action_space.sample()
"""
COMMAND = ("eval", "ball.toml", "--policy", "moody:make", "--seeds", "3", "--jobs", "1")


@pytest.fixture
def ball(tmp_path):
    (tmp_path / "moody.py").write_text(MOODY)
    (tmp_path / "ball.toml").write_text(SCENARIO)
    return tmp_path / "ball.toml"


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_it_survives_an_interrupt_and_a_failure_and_plays_each_episode_once(ball, tmp_path, cli):
    out = tmp_path / "out"
    (tmp_path / "hang").touch()
    command = [sys.executable, "-m", "saccadia", *COMMAND, "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        table = out / "episodes.csv"
        while process.poll() is None and not ((tmp_path / "hanging").exists() and rows(table)):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "saccadia: interrupted\n"
    assert [row["seed"] for row in rows(table)] == ["0"]
    assert "interrupted" in (out / "report.html").read_text(encoding="utf-8")

    (tmp_path / "hang").rename(tmp_path / "fail")
    failed = cli(*COMMAND, "--out", "out")
    assert failed.returncode == 1
    assert failed.stderr.endswith("with seed 1: RuntimeError: bad weights (moody.py:7)\n")
    assert [row["seed"] for row in rows(table)] == ["0", "2"]
    assert [row["seed"] for row in rows(out / "failures.csv")] == ["1"]

    (tmp_path / "fail").unlink()
    finished = cli(*COMMAND, "--out", "out")
    assert finished.returncode == 0
    assert "Time on target" in finished.stdout
    assert [row["seed"] for row in rows(table)] == ["0", "1", "2"]
    assert list(rows(table)[0]) == ["scenario", "policy", "seed", *METRICS]
    assert rows(table)[0]["scenario"].startswith("'=")
    assert (tmp_path / "played").read_text() == "xxx"
    assert not (out / "failures.csv").exists()

    (tmp_path / "moody.py").write_text(MOODY + "# edited\n")
    assert "other settings or code" in cli(*COMMAND, "--out", "out").stderr
    assert len(rows(table)) == 3


def test_a_cluster_gives_the_same_table(ball, tmp_path):
    distributed = pytest.importorskip("distributed")
    episodes = plan_episodes([ball], ["tracker", "random", "oracle"], range(2))
    evaluate(episodes, tmp_path / "here", jobs=2)
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        evaluate(episodes, tmp_path / "there", scheduler=cluster.scheduler_address)
    here, there = (rows(tmp_path / name / "episodes.csv") for name in ("here", "there"))
    assert here == there
    assert len(here) == 6


def test_earlier_results_are_never_lost_or_mixed(ball, tmp_path):
    def again(seeds=(0, 1), **options):
        return evaluate(plan_episodes([ball], ["sweep"], seeds, **options), tmp_path)

    (tmp_path / "episodes.csv").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        again()
    for episode in plan_episodes([ball], ["sweep"], range(2)):
        result = Result(*episode.name, episode.fingerprint(), dict.fromkeys(METRICS, 1.0))
        append_journal(tmp_path / "episodes.jsonl", result)
    with pytest.raises(InputError, match="not asked for now"):
        again([0])
    for change in ({"sweep": {"pan_deg": 3}}, {"rig": {"head": {"command_s": 0.1}}}):
        with pytest.raises(InputError, match="other settings"):
            again(settings=change)
    assert again().resumed == 2


def test_a_journal_of_format_1_opens_and_goes_on_after_a_torn_line(tmp_path):
    journal = Path(shutil.copy(FORMATS / "episodes-1.jsonl", tmp_path))
    (first,) = read_journal(journal)
    assert (first.name, first.metrics["commands_sent"]) == (("pursuit", "still", 0), 16)
    journal.write_text(journal.read_text() + '{"format": 1, "scen')
    append_journal(journal, first._replace(seed=1))
    assert [result.seed for result in read_journal(journal)] == [0, 1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"presets": ["follow"]}, "neither is evaluated"),
        ({"settings": {"swep": {"pan_deg": 1}}}, "did you mean 'sweep'"),
        ({"settings": {"sweep": {"pan_deg": -1}}}, "pan_deg"),
        ({"settings": {"rig": 3}}, "is a table"),
        ({"seconds": float("nan")}, "seconds"),
    ],
)
def test_bad_input_is_refused_before_any_episode(options, cause):
    with pytest.raises(InputError, match=cause):
        plan_episodes(["pursuit"], ["sweep"], [0], **options)


@pytest.fixture
def project(ball, tmp_path, monkeypatch):
    """A policy, a cue and a scenario, each of which rests on other files."""
    sources = {
        "own_policy.py": "import numpy, own_pack.gains\ndef make(context):\n import own_late",
        "own_late.py": "import importlib\nimportlib.import_module('own_named')",
        "own_named.py": "import own_policy",
        "own_pack/__init__.py": "",
        "own_pack/gains.py": "def f():\n from .deep.er import leaf\n from absent import x",
        "own_pack/deep/er/leaf.py": "from ... import top",
        "own_pack/top.py": "",
        "own_pack/unused.py": "",
        "own_cue.py": "from own_filters import *\ndef make(): pass",
        "own_filters.py": "",
        "weights.bin": "1",
        "thing.obj": "mtllib thing.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3",
        "thing.mtl": "newmtl a\nKd 1 0 0",
        "sky.png": "",
    }
    for name, text in sources.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    world = SCENARIO.replace('shape = "ball"', 'shape = "mesh"\nfile = "thing.obj"')
    ball.write_text('world.panorama = "sky.png"' + world)
    monkeypatch.syspath_prepend(tmp_path)
    settings = {
        "own_policy:make": {"weights": str(tmp_path / "weights.bin")},
        "attention": {"cue": "own_cue:make"},
    }
    yield plan_episodes([ball], list(settings), [0], settings=settings), list(sources)
    for name in [name for name in sys.modules if name.startswith("own_")]:
        del sys.modules[name]


def test_an_edit_to_any_file_that_an_episode_rests_on_is_seen(project, tmp_path):
    episodes, names = project
    for name in names:
        before = [episode.fingerprint() for episode in episodes]
        with (tmp_path / name).open("a") as file:
            file.write("# edited\n")
        is_same = [episode.fingerprint() for episode in episodes] == before
        assert is_same == (name == "own_pack/unused.py"), name
    assert all(file.is_relative_to(tmp_path) for file in episodes[0].dependencies())


def test_a_journal_with_no_digest_of_dependencies_resumes_unless_one_is_newer(project, tmp_path):
    episode, journal, helper = project[0][0], tmp_path / "episodes.jsonl", tmp_path / "own_late.py"
    old = episode.fingerprint().partition("+")[0]
    append_journal(journal, Result(*episode.name, old, dict.fromkeys(METRICS, 1.0)))
    os.utime(helper, (time.time() + 9,) * 2)
    with pytest.raises(InputError, match="other settings or code"):
        evaluate([episode], tmp_path)
    os.utime(helper, (0, 0))
    assert evaluate([episode], tmp_path).resumed == 1
    helper.write_text("edited = True")
    os.utime(helper, (0, 0))
    with pytest.raises(InputError, match="other settings or code"):
        evaluate([episode], tmp_path)


def test_an_evaluation_keeps_no_secret(ball, tmp_path, cli):
    (tmp_path / "remote.py").write_text("def make(context, url): raise OSError(f'lost {url}')")
    secret = "policy.url=http://127.0.0.1/v?p=hunter2"
    done = cli("eval", ball, "--policy", "remote:make", "--seeds", 1, "--set", secret, "--out", "o")
    assert "lost http://127.0.0.1/v?p=***" in done.stderr
    assert "hunter2" not in done.stderr + "".join(
        f.read_text("utf-8") for f in tmp_path.glob("o/*")
    )
