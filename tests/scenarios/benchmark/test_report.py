"""The report and its intervals, on made-up results."""

import math
from types import SimpleNamespace

import pytest
from browser import browser, page  # noqa: F401
from scipy.stats import ttest_ind

from saccadia.scenarios.benchmark.evaluation import Evaluation
from saccadia.scenarios.benchmark.intervals import Scores, interval, paired, stratified
from saccadia.scenarios.benchmark.journal import Result
from saccadia.scenarios.benchmark.report import (
    terminal_summary,
    write_report,
)
from saccadia.scenarios.benchmark.suites import split_into_suites
from saccadia.scenarios.benchmark.tables import cell_text, metrics_table
from saccadia.scenarios.benchmark.verdicts import deciding

GOOD, FAIR, POOR = [0.9, 0.8, 0.85], [0.7, 0.61, 0.64], [0.1, 0.12, 0.05]


def played(policy, shares, name="hall", task="watch", *, first=0, detector=None, **more):
    """Episodes and their metrics: a list has one value a seed. A share of None is a crash."""
    split, seconds = more.pop("split", None), more.pop("seconds", None)
    scenario = SimpleNamespace(
        name=name,
        task=task,
        description=name,
        follow=more.pop("follow", None),
        follow_box=None,
        footage=more.pop("footage", None),
        generator=split and SimpleNamespace(split=split),
    )
    columns = {"targets_seen" if task == "search" else "time_on_target": shares, **more}
    return [
        (
            SimpleNamespace(
                scenario=scenario,
                seconds=seconds,
                policy=policy if policy in ("oracle", "kalman-detector") else "kalman",
                name=(name, policy, first + index),
                options={"detector": detector} if detector else {},
            ),
            None if share is None else {key: values[index] for key, values in columns.items()},
        )
        for index, share in enumerate(shares)
    ]


def evaluation(*plays):
    pairs = [pair for play in plays for pair in play]
    results = [Result(*episode.name, "", metrics) for episode, metrics in pairs if metrics]
    failures = [(*episode.name, "crashed") for episode, metrics in pairs if not metrics]
    return Evaluation([episode for episode, _ in pairs], results, failures, 0, False)


def summary(*plays):
    return " ".join(terminal_summary(evaluation(*plays)).split())


def column(metric, *plays):
    """A metric's cells by policy, and the policies in bold."""
    (suite,) = split_into_suites(evaluation(*plays))
    table = metrics_table(suite, [metric])
    return dict(table.rows), [table.rows[row][0] for row, _ in table.bold]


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


def test_a_stratified_interval_is_welchs():
    few, many = [1.0, 4.0, 2.0], [7.0, 7.5, 9.0, 8.0, 6.0]
    low, high = ttest_ind(few, [-value for value in many], equal_var=False).confidence_interval()
    assert stratified([few, many]) == pytest.approx(((low + high) / 4, (high - low) / 4))


def test_no_interval_has_zero_width():
    assert interval([0.1 + 0.2, 0.3, 0.3]).text(100) == "30.0"
    assert interval([0.3, 0.30001, 0.3]).text(100) == "30.0 ± 0.1"
    text = summary(played("a", [0.9] * 3), played("b", [0.5] * 3))
    assert "not shown: the difference never varies" in text
    assert "90.0 (all same)" in text
    assert "**" not in text


def test_a_win_is_stated_with_its_sample_and_direction():
    text = summary(played("b", FAIR), played("a", GOOD), played("oracle", [1.0, 0.99, 1.0]))
    assert "a wins on time on target (higher is better) with 85.0% over 3 seeds" in text
    assert "20.0 ± 2.5 points, over b" in text
    assert "| a | **85.0 ± 12.4** |" in text
    assert "| oracle (bound) | 99.7 ± 1.4 |" in text


def test_a_column_that_one_scenario_fills_names_it():
    plays = played("a", GOOD, time_to_notice_s=FAIR), played("a", POOR, "yard")
    assert column("time_to_notice_s", *plays)[0]["rests on"] == "3 seeds, hall only"
    assert column("time_on_target", *plays)[0]["rests on"] == "3 seeds × 2 scenarios"


def test_episodes_of_another_length_are_declared():
    assert "Episodes were given 2 s" in summary(played("a", GOOD, seconds=2.0))
    assert "Episodes were given" not in summary(played("a", GOOD))


def test_beating_the_runner_up_is_not_enough():
    text = summary(played("a", GOOD), played("b", FAIR), played("wild", [1.0, 0.0, 0.5]))
    assert "not shown: the paired 95% interval includes zero against wild." in text
    assert "**" not in text


def test_one_seed_claims_no_interval():
    text = summary(played("a", [0.9]), played("b", [0.2]))
    assert "over 1 seed, but a win is not shown: one seed gives no interval" in text
    assert not any(claim in text for claim in ("95%", "±", "**", "all same"))


def test_a_tie_has_no_winner():
    assert "a and b tie at 85.0%" in summary(played("a", GOOD), played("b", GOOD[::-1]))


def test_a_crash_on_the_hardest_seed_wins_nothing_and_hands_over_no_win():
    text = summary(played("crasher", [0.99, 0.98, None]), played("a", GOOD), played("b", FAIR))
    assert "a leads" in text
    assert "episodes are missing for crasher. Not ranked: crasher (2 of 3 episodes)" in text
    assert "98.5 ± 6.4 †2/3" in text
    assert "**" not in text


def test_a_mean_is_never_over_fewer_scenarios_than_its_neighbours():
    cells, _ = column(
        "time_on_target",
        *(played(policy, GOOD, "easy") for policy in ("whole", "picky", "crasher")),
        played("whole", POOR, "hard"),
        played("crasher", [None] * 3, "hard"),
    )
    assert cells["rests on"] == "3 seeds × 2 scenarios"
    assert (cells["whole"][:4], cells["picky"], cells["crasher"]) == ("47.0", "not run", "– †3/6")


def test_a_scenario_that_nobody_finished_still_counts():
    text = summary(played("a", GOOD), played("b", FAIR), *(played(p, [None], "x") for p in "ab"))
    assert "No verdict" in text


def test_an_evaluation_with_no_result_has_a_report(tmp_path):
    nothing = evaluation(played("a", [None]))._replace(failures=[], interrupted=True)
    write_report(nothing, tmp_path / "report.html", "")
    assert "interrupted" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "No result for 1 of 1 episodes (0 failed)" in terminal_summary(nothing)


def test_a_time_that_was_not_reached_is_a_bound():
    still = played("still", [0, 0, 0], task="search", time_to_find_s=[30, 30, 30])
    lucky = played("lucky", [1, 0.8, 0.6], task="search", time_to_find_s=[2, 4, 30])
    quick = played("quick", [1, 1, 0.8], task="search", time_to_find_s=[5, 6, 7])
    cells, _ = column("time_to_find_s", still, lucky)
    assert (cells["still"], cells["lucky"]) == ("not reached", "≥ 12.0 (1 of 3 not reached)")
    assert "not shown: it did not get there in 1 of 3 episodes" in summary(still, lucky)
    assert "not reached by still" in summary(still)
    assert "lead is at least 24.0 ± 2.5 s, over still" in summary(still, quick)


@pytest.mark.parametrize("metric", ["shake_deg", "reversals", "identity_switches"])
def test_doing_nothing_is_not_smoothness(metric):
    def play(policy, shares, travel, values):
        return played(policy, shares, task="follow", travel_deg=[travel] * 3, **{metric: values})

    cells, bold = column(
        metric,
        play("still", FAIR, 0, [0, 0, 0]),
        play("lost", POOR, 50, [1, 0, 1]),
        play("a", GOOD, 90, [5, 6, 7]),
        play("b", FAIR, 90, [20, 22, 21]),
    )
    assert bold == ["a"]
    assert [policy for policy, cell in cells.items() if "‡" in cell] == ["still", "lost"]


def test_keeping_still_wins_at_rest():
    still = played("still", [math.nan] * 3, task="rest", travel_deg=[0, 0, 0])
    restless = played("a", [math.nan] * 3, task="rest", travel_deg=[9, 10, 11])
    assert column("travel_deg", still, restless)[1] == ["still"]


def test_a_metric_counts_only_where_it_applies_and_old_results_lack_it():
    cells, _ = column(
        "recovery",
        played("new", GOOD, task="follow", recovery=[1, math.nan, 0]),
        played("old", FAIR, task="follow"),
    )
    assert (cells["rests on"], cells["new"][:2], cells["old"]) == ("2 seeds", "50", "– †0/2")


def test_a_detector_puts_a_policy_in_another_league():
    text = summary(played("kalman-detector", GOOD), played("a", FAIR), played("b", POOR))
    assert "Without a detector: a wins" in text
    assert "kalman-detector has no rival" in text
    text = summary(played("kalman-detector", GOOD), played("b", POOR, detector="simulated"))
    assert "With a detector (simulated): kalman-detector wins" in text


def test_tasks_sources_and_splits_never_share_a_mean():
    text = summary(
        played("a", GOOD, "fixed"),
        played("a", GOOD, "person", "follow"),
        played("a", GOOD, "clip", footage="clip.mp4"),
        played("a", GOOD, "tuned-on", split="development"),
        played("a", GOOD, "held-out", split="test"),
    )
    assert text.count("###") == 5
    assert "| mean |" not in text


def test_people_are_pooled_and_stratified():
    def clip(policy, name, shares, first):
        return played(policy, shares, name, "follow", first=first, footage=name)

    plays = [clip("a", "big", GOOD * 2, 0), clip("a", "small", [0.1, 0.2], 40)]
    plays += [clip("b", "big", FAIR * 2, 0), clip("b", "small", [0.5, 0.7], 40)]
    text = summary(*plays)
    assert "a leads on time on target (higher is better) with 67.5% over 8 people in 2" in text
    assert "| mean of clips | 50.0 ±" in text
    assert "If each clip counts the same, and not each person, b leads." in text
    assert "seed" not in text


def test_clips_are_the_sample_where_a_seed_is_only_noise():
    def clip(policy, name, share):
        return played(policy, [share, share + 0.001 * ord(policy) % 0.004], name, footage=name)

    one = [clip("a", "x", 0.9), clip("b", "x", 0.3)]
    assert "not shown: one clip is a sample of one" in summary(*one)
    two = summary(*one, clip("a", "y", 0.5), clip("b", "y", 0.45))
    assert "over 2 clips, but a win is not shown" in two
    assert "**" not in two


def test_seeds_of_one_named_person_are_not_people():
    text = summary(played("a", GOOD, task="follow", footage="clip.mp4", follow=4))
    assert "over 3 noise seeds" in text


def test_keeping_still_wins_nothing_on_footage_without_truth():
    def play(policy, travel):
        return played(policy, [math.nan] * 3, footage="clip.mp4", travel_deg=travel)

    cells, _ = column("travel_deg", play("still", [0, 0, 0]), play("a", [9, 10, 11]))
    assert ("‡" in cells["still"], "‡" in cells["a"]) == (True, False)


def test_a_wide_table_goes_on_in_another():
    plays = [played(f"policy-{p}", GOOD, f"world-{s}") for p in range(11) for s in range(12)]
    assert max(map(len, terminal_summary(evaluation(*plays)).splitlines())) <= 120


def test_the_summary_survives_a_windows_pipe():
    text = terminal_summary(evaluation(played("猫", GOOD)), "cp1252")
    assert b"Time on target (%) ^" in text.encode("cp1252")


def test_the_page_keeps_names_as_text_and_fits_a_phone(page, tmp_path):  # noqa: F811
    name = "<script>alert(1)</script>" * 3
    made_up = evaluation(
        played(name, GOOD, name), played("b", FAIR, name), played("c", [1, 1, None], name)
    )
    write_report(made_up, tmp_path / "report.html", name)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    assert page.inner_text(".verdict").startswith(f"{name} leads")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    lengths = [bar.get_attribute("style") for bar in page.locator(".length").all()]
    assert lengths == ["width: 85.0%", "width: 65.0%", "width: 0.0%"]
    standings = deciding(*split_into_suites(made_up))
    assert cell_text(standings, "c") in page.inner_text(".ranking")
