"""Replays a recording under the same or other settings, and says where the commands differ."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gymnasium import spaces

from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.files import files_named
from saccadia.hal.support.plugins import is_reference
from saccadia.hal.support.settings import parse_overrides
from saccadia.robot.detectors.feed import RelayedFeed
from saccadia.robot.detectors.settings import DetectorSettings
from saccadia.robot.env.observation import action_space, base_spaces
from saccadia.robot.env.observation_options import depth_space
from saccadia.robot.policies.policy import Policy, PolicyContext
from saccadia.robot.recording.reader import Recording
from saccadia.robot.recording.replay import Comparison, compare
from saccadia.scenarios.reporting.output import TableWriter, claimed_folder, progress_bar
from saccadia.scenarios.runs.policy_choice import PolicyChoice
from saccadia.scenarios.runs.settings import combined, config_tables, restore

TABLE = "replay.csv"
_COLUMNS = (
    *("t", "same", "apart_deg"),
    *(
        f"{side}_{name}"
        for side in ("recorded", "replayed")
        for name in ("pan_deg", "tilt_deg", "mode", "reason")
    ),
)
_STRETCH_GAP = 5
"""Steps that must agree for a stretch of differences to be over."""


@dataclass
class Divergence:
    """A span of a recording in which the commands differ, with the step where they differ most."""

    start: float
    end: float
    widest: Comparison


@dataclass
class ReplayResult:
    """The outcome of a replay."""

    steps: int = 0
    differing: int = 0
    stretches: list[Divergence] = field(default_factory=list)
    controller_differs: bool = False
    """Whether an earlier release's `attention` or `search` made it, so commands may differ."""
    _agreed: int = field(default=_STRETCH_GAP, repr=False)

    def add(self, step: Comparison) -> None:
        """Count one step."""
        self.steps += 1
        if step.same:
            self._agreed += 1
            return
        self.differing += 1
        if self._agreed >= _STRETCH_GAP:
            self.stretches.append(Divergence(step.time, step.time, step))
        self._agreed = 0
        latest = self.stretches[-1]
        latest.end = step.time
        latest.widest = max(latest.widest, step, key=lambda one: one.apart_deg)


def replay(
    file: str | Path,
    *,
    out: str | Path | None = None,
    policy: str | Mapping[str, Any] | None = None,
    preset: str | None = None,
    model: str | Path | None = None,
    saliency: str | None = None,
    config: str | Path | None = None,
    overrides: Iterable[str] = (),
    overwrite: bool = False,
    progress: bool = False,
) -> ReplayResult:
    """Run a policy over a recording, as `saccadia replay` does.

    The settings are the recorded ones, changed by the arguments, which mean what they do in `run`.
    With `out`, replay.csv is written there.
    """
    recording = Recording(file)
    assigned = parse_overrides(overrides)
    if fixed := assigned.keys() - {"policy", "rig", "seed"}:
        raise InputError(f"a replay can change policy, rig and seed, not {min(fixed)!r}")
    shortcuts = {"policy": {"preset": preset, "model": model, "saliency": saliency}}
    from_file = config_tables(Path(config)) if config else {}
    built = _policy(recording, combined(from_file, {"policy": policy}, shortcuts, assigned))
    outcome = ReplayResult(controller_differs=_is_of_an_earlier_controller(recording))
    with ExitStack() as stack:
        table = None
        if out is not None:
            inputs = files_named([file, config, from_file, policy, shortcuts, assigned])
            folder = stack.enter_context(claimed_folder(out, [TABLE], overwrite, inputs))
            table = stack.enter_context(TableWriter(folder / TABLE, _COLUMNS))
        steps = compare(recording, built, recording.rig.limits)
        for step in stack.enter_context(progress_bar("replay", steps, unit="step", show=progress)):
            outcome.add(step)
            if table is not None:
                table.write(_row(step))
    return outcome


def _is_of_an_earlier_controller(recording: Recording) -> bool:
    """A recording holds every setting, and 0.1.0 had none for tracking or for relief."""
    settings = recording.settings["settings"]["policy"]
    if settings.get("name") == "search":
        return "relief" not in settings
    return bool(settings.get("selection") == "things" and "tracking" not in settings)


def _policy(recording: Recording, changes: Mapping[str, Any]) -> Policy:
    first = next(iter(recording), None)
    if first is None:
        raise InputError(f"{recording.path}: the recording holds no steps")
    settings = restore(recording.settings, changes, recording.path)
    asked = changes.get("policy", {})
    choice, feed = _with_recorded_detections(settings.policy, asked, recording)
    _check_code(choice, asked, recording.path)
    rig = RigSpec.parse(settings.rig, "rig")
    entries = base_spaces(rig)
    if entries["image"].shape != first.observation["image"].shape:
        raise InputError("a replay cannot change the size of the recorded pictures")
    if "depth" in first.observation:
        entries["depth"] = depth_space(rig.camera.width, rig.camera.height)
    context = PolicyContext(spaces.Dict(entries), action_space(), rig)
    policy = choice.build(context, settings.seed)
    if feed is not None:
        policy.use_detector(feed)
    return policy


def _with_recorded_detections(
    choice: PolicyChoice, asked: Mapping[str, Any], recording: Recording
) -> tuple[PolicyChoice, RelayedFeed | None]:
    """Put the recorded results in the detector's place, unless a detector is asked for."""
    if "detector" in asked or not recording.settings["settings"]["policy"].get("detector"):
        return choice, None
    if timing := asked.keys() & {"detector_hz", "detector_delay_s"}:
        raise InputError(
            f"the recorded detections keep their times: to change {min(timing)}, run a detector"
            " again with --set policy.detector="
        )
    classes = DetectorSettings.parse({"detector": "", "classes": asked.get("classes")}).classes
    _, own = DetectorSettings.part(choice.settings)
    return choice.model_copy(update={"settings": own | {"detector": ""}}), RelayedFeed(classes)


def _check_code(choice: PolicyChoice, asked: Mapping[str, Any], path: Path) -> None:
    """A recording may come from anyone, so it alone cannot have code imported and called."""
    references = {"name": choice.name} if is_reference(choice.name) else choice.table()
    for key, value in references.items():
        if is_reference(value) and key not in asked:
            option = "--policy " if key == "name" else f"--set policy.{key}="
            raise InputError(f"{path} ran your own code: to allow it, pass {option}{value}")


def _row(step: Comparison) -> list[object]:
    row: list[object] = [step.time, int(step.same), step.apart_deg]
    for command in (step.recorded, step.replayed):
        row += [*command.direction.degrees(), command.mode, command.reason]
    return row
