"""Every command and snippet in the README and the docs works.

A page's `sh` and `python` blocks run in order, in a folder that holds small sample files. A
`console` block needs hardware, a data set or minutes, so its options and scripts are only checked.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from doc_samples import write_samples

from saccadia.cli import saccadia

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if {"sh", "python"} & dict(blocks(page)).keys()],
    ids=lambda page: page.name,
)
def test_the_snippets_run(page, tmp_path):
    write_samples(tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    python = "\n".join(code for language, code in blocks(page) if language == "python")
    shell = "\n".join(code for language, code in blocks(page) if language == "sh")
    (tmp_path / "snippets.py").write_text(python)
    for command in ["bash", "-euc", shell], [sys.executable, "snippets.py"]:
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


@each_page
def test_commands_that_cannot_run_here_are_well_formed(page):
    text = "\n".join(code for language, code in blocks(page) if language == "console")
    folder = ROOT
    for line in text.replace("\\\n", " ").splitlines():
        words = (
            shlex.split(line.removeprefix("$ "), comments=True)
            if re.match(r"(\$ )?(saccadia|python|make|cd) ", line)
            else []
        )
        match words:
            case ["saccadia", name, *arguments]:
                command = saccadia.get_command(click.Context(saccadia), name)
                known = {
                    flag
                    for option in command.params
                    for flag in option.opts + option.secondary_opts
                }
                assert {word for word in arguments if word.startswith("--")} <= known, line
            case ["python", "-m", module, *arguments]:
                source = (folder / module.replace(".", "/")).with_suffix(".py").read_text()
                assert all(word in source for word in arguments if word.startswith("--")), line
            case ["python", script, *arguments] if script.endswith(".py"):
                source = (folder / script).read_text()
                assert all(word in source for word in arguments if word.startswith("--")), line
            case ["cd", name]:
                folder /= name
            case ["make", target]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text()


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text()):
        assert (page.parent / link).exists(), link
