"""Says in words who won a suite, and whether that is shown."""

import math

from saccadia.scenarios.benchmark.intervals import Interval
from saccadia.scenarios.benchmark.standings import Standings
from saccadia.scenarios.benchmark.suites import Suite
from saccadia.scenarios.metrics.summary import METRICS, TASK_METRICS


def deciding(suite: Suite) -> Standings | None:
    """Return the standings that decide a suite; None if no episode has its deciding metric."""
    metric = TASK_METRICS[suite.task][0]
    return Standings(suite, metric, suite.pools(metric)[-1]) if suite.has(metric) else None


def verdicts(suite: Suite) -> list[str]:
    """Return a verdict for the policies without a detector, and one for each detector's."""
    standings = deciding(suite)
    if standings is None:
        label = METRICS[TASK_METRICS[suite.task][0]].label.lower()
        return [f"No verdict: no finished episode has a value of {label}."]
    leagues, lines = standings.leagues(), []
    for league in leagues:
        detector = suite.detectors[league[0]]
        opening = f"With a detector ({detector}): " if detector else ""
        if not detector and len(leagues) > 1:
            opening = "Without a detector: "
        sentences = [_outcome(standings, league), *_reservations(standings, league)]
        lines.append(opening + " ".join(sentences))
    return lines or ["No verdict: the oracle is a bound, and no rival."]


def sample_note(suite: Suite) -> str:
    """Say what a suite's intervals do and do not cover."""
    if suite.unit == "person":
        return (
            "Each person is one episode. The intervals are over the people in these clips, and say"
            " nothing about other clips."
        )
    if suite.unit == "noise seed":
        return (
            "On footage a seed changes only the sensor's noise, so one clip's interval says nothing"
            " about other clips. A mean over clips, and the verdict, treat the clips as the sample."
        )
    return "The intervals are over seeds, and say nothing about other scenarios."


def _outcome(standings: Standings, league: list[str]) -> str:
    ranked, metric = standings.ranked(league), METRICS[standings.metric]
    if not ranked:
        return "No verdict, since no policy has every episode."
    leader, what = ranked[0], f"{metric.label.lower()} ({metric.better} is better)"
    standing = standings.of[leader]
    if not standing.is_reached:
        return f"No winner on {what}: not reached by {_listed(ranked)} over {standings.size}."
    mean = Interval(standing.interval.mean, math.nan).text(standings.scale)
    unit = f" {metric.unit}" if metric.unit.isalpha() else metric.unit
    figure = f"{'at least ' if standing.censored else ''}{mean}{unit} over {standings.size}"
    rivals = standings.rivals(leader, league)
    if not rivals:
        return f"{leader} has no rival on {what}, and scores {figure}."
    if len(tied := [n for n in ranked if standings.merit(n) == standings.merit(leader)]) > 1:
        return f"No winner on {what}: {_listed(tied)} tie at {figure}."
    if leader not in standings.winners():
        why = _doubt(standings, leader, rivals)
        return f"{leader} leads on {what} with {figure}, but a win is not shown: {why}."
    leads = {rival: standings.difference(leader, rival) for rival in rivals}
    closest = min(leads, key=lambda rival: abs(leads[rival].mean) - leads[rival].margin)
    lead = Interval(abs(leads[closest].mean), leads[closest].margin).text(standings.scale)
    return (
        f"{leader} wins on {what} with {figure}. That is shown by a paired 95% interval against"
        f" every rival; the least certain lead is"
        f" {'at least ' if standings.of[closest].censored else ''}{lead}"
        f"{' points' if metric.unit == '%' else unit}, over {closest}."
    )


def _doubt(standings: Standings, leader: str, rivals: list[str]) -> str:
    """Say why the leader's win is not shown."""
    standing = standings.of[leader]
    if standing.censored:
        return f"it did not get there in {standing.censored} of {standing.episodes} episodes"
    if standings.pool.unit == "noise seed":
        return "one clip is a sample of one"
    reasons: dict[str, list[str]] = {}
    for rival in rivals:
        if standings.beats(leader, rival):
            continue
        if not standings.of[rival].is_complete:
            reason = "episodes are missing for"
        elif not math.isnan(standings.difference(leader, rival).margin):
            reason = "the paired 95% interval includes zero against"
        elif not standings.has_repeats(leader):
            return f"one {standings.pool.unit} gives no interval"
        else:
            reason = "the difference never varies, so there is no interval against"
        reasons.setdefault(reason, []).append(rival)
    return "; ".join(f"{reason} {_listed(names)}" for reason, names in reasons.items())


def _reservations(standings: Standings, league: list[str]) -> list[str]:
    """Name whoever is not ranked, and a leader that another weighting would give."""
    ranked, sentences = standings.ranked(league), []
    unranked = [
        f"{name} ({s.episodes} of {s.owed} episodes)" if s.owed else f"{name} (not run everywhere)"
        for name, s in standings.of.items()
        if name in league and name not in ranked
    ]
    if unranked:
        sentences.append(f"Not ranked: {_listed(unranked)}.")
    if ranked and standings.pool.by_person:
        by_clip = standings.pool._replace(by_person=False)
        other = Standings(standings.suite, standings.metric, by_clip)
        if other.merit(leader := other.ranked(league)[0]) > other.merit(ranked[0]):
            sentences.append(f"If each clip counts the same, and not each person, {leader} leads.")
    return sentences


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
