import csv
import subprocess
import sys

import numpy as np
import pytest

from saccadia.hal.support.errors import InputError
from saccadia.scenarios.reporting.output import (
    check_folder,
    claim_file,
    claimed_folder,
    write_table,
)


def test_earlier_results_are_kept_unless_overwriting_is_asked_for(tmp_path):
    (tmp_path / "b.csv").write_text("earlier")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"), claimed_folder(tmp_path, ["a", "b.csv"]):
        pass
    assert (tmp_path / "b.csv").read_text() == "earlier"
    with claimed_folder(tmp_path, ["a.csv", "b.csv"], overwrite=True):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("folder", ["out", "out/below"])
def test_a_file_is_not_taken_for_a_folder(tmp_path, folder):
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="not a folder"):
        check_folder(tmp_path / folder, ["a.csv"])
    with pytest.raises(InputError, match="not a folder"):
        claim_file(tmp_path / folder / "a.csv")


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    row = ["=1+1", "@a", "-1+2", "-1.5", -2, np.float64(0.12345678), float("nan"), 'é, "x"']
    write_table(tmp_path / "t.csv", list("abcdefgh"), [row])
    written = list(csv.reader((tmp_path / "t.csv").read_text("utf-8").splitlines()))[1]
    assert written == ["'=1+1", "'@a", "'-1+2", "-1.5", "-2", "0.123457", "", 'é, "x"']


@pytest.mark.parametrize("overwrite", [False, True])
def test_an_input_is_kept_under_any_name_and_so_is_all_else(tmp_path, overwrite):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "alias").hardlink_to(tmp_path / "b.csv")
    inputs = iter([None, "rtsp://cam/" + "a" * 999, tmp_path / "alias"])
    claim = claimed_folder(tmp_path, ["a.csv", "b.csv"], overwrite, inputs)
    with pytest.raises(InputError, match=r"b\.csv is an input"), claim:
        pass
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"] * 3


def test_a_folder_has_one_writer_and_a_killed_one_leaves_it_free(tmp_path):
    holder = (
        "from saccadia.scenarios.reporting.output import claimed_folder\n"
        "with claimed_folder('.', []): print(flush=True); input()"
    )
    (tmp_path / "a.csv").write_text("the first's")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", holder], cwd=tmp_path, **pipes) as first:
        first.stdout.readline()
        for _ in range(2):
            second = claimed_folder(tmp_path, ["a.csv"], overwrite=True)
            with pytest.raises(InputError, match="another command is writing"), second:
                pass
        assert (tmp_path / "a.csv").read_text() == "the first's"
        first.kill()
        first.wait()
    with claimed_folder(tmp_path, ["a.csv"], overwrite=True):
        pass
    assert not list(tmp_path.iterdir())


def test_a_refusal_leaves_no_new_folder(tmp_path):
    with pytest.raises(InputError), claimed_folder(tmp_path / "new" / "below", []):
        raise InputError("bad")
    assert not list(tmp_path.iterdir())


def test_a_table_that_fails_half_way_leaves_the_old_one(tmp_path):
    write_table(tmp_path / "t.csv", ["a"], [[1]])
    with pytest.raises(ZeroDivisionError):
        write_table(tmp_path / "t.csv", ["a"], ([1 / n] for n in (1, 0)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a\n1\n"]
