"""The report of one run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from saccadia.robot.live.console import zones_of
from saccadia.robot.live.thumbnails import data_uri
from saccadia.robot.policies.policy import Policy
from saccadia.scenarios.metrics.summary import FOUND_SHARE, METRICS, TASK_METRICS
from saccadia.scenarios.reporting.page import Page
from saccadia.scenarios.runs import charts
from saccadia.scenarios.runs.report_buffer import ReportBuffer
from saccadia.scenarios.search.report import add_search_figures

_HEADLINES = 3


def write_report(
    path: Path,
    summary: Mapping[str, Any],
    history: ReportBuffer,
    policy: Policy,
    webm: bytes,
) -> None:
    """Write the page for a run of at least one step."""
    settings = summary["settings"]
    page = Page(summary["name"], describe(settings, summary["followed"]))
    if summary["status"] != "finished":
        cause = summary["error"] or "it was interrupted"
        page.text(f"This run stopped after {summary['seconds']:.1f} s: {cause}.", warning=True)
    page.tiles(headlines(summary))
    _add_player(page, history, policy, webm, _caption(summary))
    add_search_figures(page, policy)
    _add_figures(page, summary)
    page.heading("Repeat this run")
    page.code("saccadia run --config summary.json --out again")
    page.code(json.dumps(settings, indent=2, ensure_ascii=False), folded_under="All settings")
    page.write(path)


def headlines(summary: Mapping[str, Any]) -> dict[str, str]:
    """Return a run's main figures, by label."""
    return {
        **dict(list(_measured(summary).items())[:_HEADLINES]),
        "Saccades": _with_unit(summary["events"].get("saccade", 0), ""),
        "Length": _with_unit(summary["seconds"], "s"),
        "Loop rate": _with_unit(summary["loop"]["steps_per_s"], "Hz"),
    }


def describe(settings: Mapping[str, Any], followed: int | None = None) -> str:
    """Say in a line what a run's stored settings are, and which id it was told to follow."""
    policy, camera = settings["policy"], settings["rig"]["camera"]
    whom = None if followed is None else f"id {followed}"
    if whom is None and (box := settings["follow_box"]):
        whom = "the box " + ",".join(f"{side:g}" for side in box)
    parts = (
        f"Policy {policy['name']}",
        policy["preset"] and f"preset {policy['preset']}",
        policy.get("detector") and f"detector {policy['detector']}",
        whom and f"told to follow {whom}",
        f"{camera['width']}×{camera['height']} at {camera['fps']:.3g} fps",
        f"{camera['fov_deg']:.3g}° wide",
        settings["ptu"] and f"head {settings['ptu']}",
        f"seed {settings['seed']}",
    )
    return " · ".join(filter(None, parts))


def _caption(summary: Mapping[str, Any]) -> str:
    caption = (
        "In the camera's view, the ring is where the policy aims, and the cross is where the head"
        " points."
    )
    if summary["task"] is not None:
        caption += " The figures score the cross."
    if summary["followed"] is not None:
        caption += f" The light blue box is id {summary['followed']}, from ground truth."
    return caption


def _add_player(
    page: Page, history: ReportBuffer, policy: Policy, webm: bytes, caption: str
) -> None:
    times, poses_deg, probabilities = history.samples()
    scan_path = charts.scan_path(poses_deg, probabilities)
    shots = [
        {
            "t": round(shot.time, 3),
            "x": round(scan_path["x"].place(shot.pose.degrees()[0]), 2),
            "y": round(scan_path["y"].place(shot.pose.degrees()[1]), 2),
            "mode": shot.overlay.mode.label,
            "reason": shot.reason,
        }
        for shot in history.shots
    ]
    if (start := history.shots[0].time) > 0:
        caption += f" The video holds the end of the run, from {start:,.0f} s on."
    page.add(
        "run.html",
        video=data_uri("video/webm", webm),
        caption=caption,
        shots=shots,
        zones=zones_of(policy),
        scan_path=scan_path,
        timeline=charts.timeline(times, poses_deg, probabilities),
    )


def _add_figures(page: Page, summary: Mapping[str, Any]) -> None:
    loop = summary["loop"]
    page.heading("More figures")
    page.tiles(
        {
            **dict(list(_measured(summary).items())[_HEADLINES:]),
            **{f"In {mode}": _with_unit(share, "%") for mode, share in summary["modes"].items()},
            "Policy, a step": _with_unit(loop["policy_ms"], "ms"),
            "Overruns": loop["overruns"],
            "Link errors": loop["link_errors"],
        }
    )
    if faults := summary["faults"]:
        rows = [(fault["fault"] or "cleared", _with_unit(fault["t"], "s")) for fault in faults]
        page.table(["Fault", "Time"], rows)


def _measured(summary: Mapping[str, Any]) -> dict[str, str]:
    """Return the metrics that apply, by label, with the task's main ones first."""
    metrics = summary["metrics"]
    order = (*TASK_METRICS.get(summary["task"], ()), *metrics)
    values = {key: metrics[key] for key in order if metrics[key] is not None}
    shown = {key: _with_unit(value, METRICS[key].unit) for key, value in values.items()}
    if "time_to_find_s" in values and values["targets_seen"] < FOUND_SHARE:
        shown["time_to_find_s"] = "not reached"
    return {METRICS[key].label: text for key, text in shown.items()}


def _with_unit(value: float, unit: str) -> str:
    value *= 100 if unit == "%" else 1
    decimals = 0 if value >= 100 or unit in ("", "%") else 1 if value >= 10 else 2
    return f"{value:,.{decimals}f}" + (unit if unit in "%°" else f" {unit}")
