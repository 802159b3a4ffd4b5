"""The package stays easy to find one's way in, and light to load."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = ("attention", "hal", "robot", "scenarios", "sim")


def test_no_public_class_name_has_two_meanings():
    names = Counter(
        node.name
        for folder in FOLDERS
        for file in (ROOT / folder).rglob("*.py")
        for node in ast.parse(file.read_bytes()).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_a_plain_loop_loads_no_library_of_another_feature():
    script = (
        "import sys, saccadia;"
        "env = saccadia.make_env('pursuit', width=64, height=48);"
        "env.step(saccadia.make_policy('attention', env)(env.reset(seed=0)[0]));"
        "print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    others = "av filelock greenlet hmmlearn jinja2 joblib matplotlib mcap pandas pygame rosbags"
    assert not set(done.stdout.split()) & {*others.split(), "serial", "sklearn", "trimesh"}
