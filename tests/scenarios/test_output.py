import csv

import numpy as np
import pytest

from saccadia.hal.errors import InputError
from saccadia.scenarios.output import check_folder, claim_file, claim_folder, write_table


def test_earlier_results_are_kept_unless_overwriting_is_asked_for(tmp_path):
    (tmp_path / "b.csv").write_text("earlier")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        claim_folder(tmp_path, ["a.csv", "b.csv"])
    assert (tmp_path / "b.csv").read_text() == "earlier"
    claim_folder(tmp_path, ["a.csv", "b.csv"], overwrite=True)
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
