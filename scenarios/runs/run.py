"""One run of the closed loop, from its settings to its results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

from saccadia.hal.clock import VirtualClock, WallClock
from saccadia.hal.support.files import files_named
from saccadia.hal.support.settings import parse_overrides
from saccadia.hal.support.shutdown import unwind_on_signals
from saccadia.robot.live.console import Console
from saccadia.robot.live.server import LOOPBACK, LiveServer
from saccadia.robot.loop import Step, closed_loop
from saccadia.robot.policies.policy import Policy
from saccadia.scenarios.reporting.output import locked_folder, progress_bar
from saccadia.scenarios.reporting.stale_results import check_results, clear_results
from saccadia.scenarios.runs.report import describe
from saccadia.scenarios.runs.results import OutputOptions, Results, result_names
from saccadia.scenarios.runs.settings import config_files, gather
from saccadia.scenarios.runs.setup import RunSettings, set_up
from saccadia.scenarios.runs.video_options import VideoRequest, camera_size, parse_size

_PRINT = partial(print, flush=True)


@unwind_on_signals()
def run(
    scenario: str | Path | dict[str, Any] | None = None,
    *,
    out: str | Path,
    config: str | Path | None = None,
    overrides: Iterable[str] = (),
    fov_deg: float | None = None,
    size: str | Sequence[int] | None = None,
    preset: str | None = None,
    model: str | Path | None = None,
    saliency: str | None = None,
    detector: str | None = None,
    overwrite: bool = False,
    report: bool = True,
    record: bool = False,
    video: str | Path | None = None,
    live: bool | str = False,
    real_time: bool | None = None,
    progress: bool = False,
    on_start: Callable[[Policy], object] | None = None,
    on_live: Callable[[str], object] = _PRINT,
    **settings: Any,
) -> dict[str, Any]:
    """Run the closed loop as `saccadia run` does, and return what summary.json holds.

    An interrupt or an error halts the head and saves the results so far before it is raised.

    Args:
        scenario: A built-in name, a TOML file, or its tables.
        out: The folder for the results.
        config: A TOML settings file, or the summary.json of a run to repeat.
        overrides: `key=value` assignments, laid over all else.
        fov_deg: The camera's horizontal view.
        size: The width and height of its picture, or text such as `1280x720`.
        preset: The attention settings to start from.
        model: A gaze model's file.
        saliency: A `module:factory` that replaces the saliency map.
        detector: A detector's name or `module:factory`.
        overwrite: Whether to replace earlier results in `out`, and an earlier `video`.
        report: Whether to write report.html.
        record: Whether to write run.mcap.
        video: An MP4 file to write the camera's clean picture to.
        live: True to serve the live page on loopback, or the `HOST:PORT` to serve it on.
        real_time: Whether to slow a simulation to real time; by default, only if `live`.
        progress: Whether to show a progress bar on a terminal.
        on_start: Is handed the policy before the first step, to give orders or hear its events.
        on_live: Is handed the live page's address.
        **settings: Keys of a settings file: `footage`, `footage_fov_deg`, `boxes`, `follow`,
            `ptu`, `camera`, `seed`, `seconds`, `rig` (a file or its tables), `policy` (a name or
            its table) and the rest.
    """
    shortcuts = {
        "scenario": scenario,
        "rig": None if fov_deg is None else {"camera": {"fov_deg": fov_deg}},
        "policy": {"preset": preset, "model": model, "saliency": saliency, "detector": detector},
    }
    size_px = None if size is None else parse_size(size)
    request = None if video is None else VideoRequest(Path(video), size_px)
    layers = [settings, shortcuts, parse_overrides(overrides)]
    chosen = RunSettings.resolve(gather(config, *layers))
    if size_px is not None:
        layers.insert(-1, {"rig": {"camera": camera_size(size_px, chosen.env, bool(request))}})
        chosen = RunSettings.resolve(gather(config, *layers))
    names = result_names(chosen.policy.name)
    world = chosen.env.scenario
    named = [layers, chosen.given.model_dump(), world and world.model_dump()]
    inputs = config_files(config) + files_named(named)
    with locked_folder(out) as folder, ExitStack() as devices, ExitStack() as serving:
        # Building a real rig may move the head, so what can be refused is refused first.
        check_results(folder, names, overwrite, inputs)
        if request is not None:
            request.check(chosen.env, overwrite, inputs)
        setup = set_up(chosen)
        env, name = devices.enter_context(closing(setup.env)), setup.name
        policy = chosen.policy.build(env, chosen.seed)
        stored = chosen.stored(policy)
        console = Console(name, describe(stored["settings"]), policy)
        if live:
            server = LiveServer(console, LOOPBACK if live is True else live)
            on_live(serving.enter_context(server).url)
        steps = closed_loop(env, policy, chosen.seed)
        if on_start is not None:
            on_start(policy)
        clear_results(folder, names, overwrite, inputs)
        if request is not None and overwrite:
            request.path.unlink(missing_ok=True)
        is_paced = bool(live) if real_time is None else real_time
        if is_paced and isinstance(env.rig.devices.clock, VirtualClock):
            steps = _in_real_time(steps)
        wanted = OutputOptions(report, record, progress, request)
        with (
            Results(folder, setup, policy, stored, wanted) as results,
            serving,
            progress_bar(name, steps, total=setup.steps, unit="step", show=progress) as bar,
        ):
            try:
                for step in bar:
                    console.add(step)
                    results.add(step)
            finally:
                env.rig.devices.head.halt()
        return results.summary.as_dict()


def _in_real_time(steps: Iterator[Step]) -> Iterator[Step]:
    clock = WallClock()
    for step in steps:
        yield step
        clock.sleep_until(step.info["t"])
