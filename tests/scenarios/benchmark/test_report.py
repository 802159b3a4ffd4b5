"""The report and its intervals, on made-up results."""

import math

import pytest

from saccadia.scenarios.benchmark.intervals import Scores, interval, paired
from saccadia.scenarios.benchmark.journal import Result


def test_intervals_are_students():
    assert interval([1, 2, 3, 4, 5]) == pytest.approx((3, 2.776 * math.sqrt(0.5)), abs=1e-3)
    assert (interval([0.5]).text(100), interval([]).text()) == ("50.0", "–")


def test_pairing_cancels_what_seeds_share_and_skips_a_missing_one():
    lead = paired({0: 11.0, 1: 51.1, 2: 90.9, 3: 0.0}, {0: 10.0, 1: 50.0, 2: 90.0})
    assert lead.mean == pytest.approx(1)
    assert lead.excludes_zero


def test_a_mean_over_scenarios_uses_only_seeds_that_have_them_all():
    rows = [("easy", 0, 1.0), ("hard", 0, 0.0), ("easy", 1, 1.0)]
    scores = Scores([Result(name, "p", seed, "", {"m": value}) for name, seed, value in rows])
    assert scores.by_seed("m", "p", "easy", "hard") == {0: 0.5}
