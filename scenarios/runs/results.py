"""The files that a run leaves, however it ends."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from saccadia.attention.modes import Mode
from saccadia.robot.env.env import GazeEnv
from saccadia.robot.loop import Step
from saccadia.robot.policies.policy import Policy
from saccadia.scenarios.reporting.output import TableWriter, progress_bar
from saccadia.scenarios.runs.report import write_report
from saccadia.scenarios.runs.report_buffer import Corners, ReportBuffer
from saccadia.scenarios.runs.report_video import pictures, to_webm
from saccadia.scenarios.runs.setup import Setup
from saccadia.scenarios.runs.summary import Summary
from saccadia.scenarios.runs.video_options import VideoRequest
from saccadia.scenarios.search.report import GAZE_RESULTS, write_search_results

TRACE, SUMMARY, REPORT, RECORDING = "trace.csv", "summary.json", "report.html", "run.mcap"
_TRACE_COLUMNS = (
    *("t", "pan_deg", "tilt_deg", "target_pan_deg", "target_tilt_deg", "mode"),
    *(f"p_{mode.label}" for mode in Mode),
    "reason",
)


def result_names(policy_name: str) -> tuple[str, ...]:
    """Return the names of all the files that a run of this policy may leave."""
    return (TRACE, SUMMARY, REPORT, RECORDING, *(GAZE_RESULTS if _maps(policy_name) else ()))


def _maps(policy_name: str) -> bool:
    return policy_name.lower() == "search"


def _followed_corners(env: GazeEnv) -> Corners | None:
    """Return the true box of the one to follow, in the camera's latest picture."""
    if (followed := getattr(env.info.get("truth"), "followed", None)) is None:
        return None
    width, height = env.rig.spec.camera.width, env.rig.spec.camera.height
    for box in env.boxes():
        if box.id == followed:
            return box.x / width, box.y / height, (box.x + box.w) / width, (box.y + box.h) / height
    return None


class OutputOptions(NamedTuple):
    """The optional outputs."""

    report: bool
    recording: bool
    progress_bar: bool
    video: VideoRequest | None = None


class Results:
    """Takes a run's steps while it is entered, and completes the files when it is left.

    Args:
        folder: Where they go; already claimed.
        setup: The run's env, just reset. It must stay open until the files are complete.
        policy: The run's policy.
        stored: Its settings, from `RunSettings.stored`.
        wanted: What to make beside the trace and the summary.
    """

    def __init__(
        self,
        folder: Path,
        setup: Setup,
        policy: Policy,
        stored: Mapping[str, Any],
        wanted: OutputOptions,
    ) -> None:
        rig = setup.env.rig.spec
        self.summary = Summary(setup.env, setup.name, stored)
        self._folder, self._policy, self._outside = folder, policy, setup.outside
        self._show_progress = wanted.progress_bar
        self._history = ReportBuffer(rig.camera.pinhole)
        self._takers: list[Callable[[Step], None]] = [self.summary.add]
        if wanted.report:
            self._env, self._followed = setup.env, _followed_corners(setup.env)
            self._takers.append(self._keep_for_report)
        # A run that is killed still leaves its settings.
        self.summary.write(folder / SUMMARY)
        with ExitStack() as files:
            self._trace = files.enter_context(TableWriter(folder / TRACE, _TRACE_COLUMNS))
            if wanted.recording:
                from saccadia.robot.recording.writer import Recorder

                recorder = Recorder(folder / RECORDING, rig, stored)
                self._takers.append(files.enter_context(recorder).add)
            if wanted.video is not None:
                from saccadia.scenarios.runs.video import VideoRecorder

                self._takers.append(files.enter_context(VideoRecorder(wanted.video, setup)).add)
            self._files = files.pop_all()

    def add(self, step: Step) -> None:
        """Take the next step."""
        decision = step.decision
        angles = (*step.view.pose.degrees(), *step.command.degrees())
        modes = (decision.mode.label, *decision.mode_probabilities)
        self._trace.write((step.time, *angles, *modes, decision.reason))
        for take in self._takers:
            take(step)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            self._files.close()
        except BaseException as late:
            error = error or late
            raise
        finally:
            self.summary.end(error)
            # If the disk is what failed, the first error is the one to tell.
            with suppress(OSError) if error else nullcontext():
                self._complete()

    def _keep_for_report(self, step: Step) -> None:
        # The env has moved on to the next step's picture.
        self._history.add(step, self._followed)
        self._followed = _followed_corners(self._env)

    def _complete(self) -> None:
        self.summary.write(self._folder / SUMMARY)
        facts, history = self.summary.as_dict(), self._history
        if _maps(facts["settings"]["policy"]["name"]):
            write_search_results(self._folder, self._policy)
        if history.shots:
            frames = pictures(history, self._outside)
            bar = progress_bar("report", frames, total=len(history.shots), show=self._show_progress)
            write_report(self._folder / REPORT, facts, history, self._policy, to_webm(bar))
