"""How `check` and `calibrate` are told which rig to measure."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from saccadia.commands._options import PATH, overrides

if TYPE_CHECKING:
    from saccadia.hal.spec import RigSpec
    from saccadia.scenarios.scenario import Scenario

_OPTIONS = (
    click.argument("scenario", required=False),
    click.option(
        "--ptu",
        metavar="PORT",
        help="The head: a serial device, socket://HOST:4000, MODULE:FACTORY, or emulator.",
    ),
    click.option("--camera", metavar="SOURCE", help="The camera: an index, a device or a URL."),
    click.option("--rig", type=PATH, metavar="FILE", help="A rig file to start from."),
    overrides,
)


def rig_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the parameters of `choose_rig`."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


class ChosenRig(NamedTuple):
    """A real rig, or a simulated one that looks at `scenario`."""

    spec: "RigSpec"
    scenario: "Scenario | None"

    def measure(self) -> "RigSpec":
        """Move the head a little, and return the rig's description as measured."""
        from saccadia.hal.real import EMULATOR
        from saccadia.robot.calibration import calibration, hardware

        if self.scenario is None:
            return hardware.measure(self.spec)
        from saccadia.sim.backend import SimBackend

        in_real_time = self.spec.head.port == EMULATOR
        backend = SimBackend(self.spec, self.scenario.world, emulator=in_real_time)
        # What was measured in a simulation must not vouch for a real rig.
        return calibration.calibrate(backend).updated({"calibrated": False, "head": {"port": None}})


def choose_rig(
    scenario: str | None,
    ptu: str | None,
    camera: str | None,
    rig: Path | None,
    overrides: tuple[str, ...],
    earlier: "RigSpec | None" = None,
) -> ChosenRig:
    """Lay the options over the rig file, and that over an `earlier` description."""
    from saccadia.hal.real import EMULATOR
    from saccadia.hal.spec import load_rig
    from saccadia.hal.support.errors import InputError
    from saccadia.hal.support.redact import is_redacted
    from saccadia.hal.support.settings import merge, parse_overrides
    from saccadia.scenarios.envs import resolve_rig
    from saccadia.scenarios.scenario import load_scenario

    if scenario and (camera or ptu not in (None, EMULATOR)):
        raise InputError("a scenario is for a simulated rig: leave out either it or the devices")
    if ptu == EMULATOR and not camera:
        scenario = scenario or "bus-stop"
    world = load_scenario(scenario) if scenario else None
    # `run` has other settings too, and names these `rig.KEY`.
    changes = parse_overrides(override.removeprefix("rig.") for override in overrides)
    below, above = (
        spec.model_dump(exclude_unset=True) if spec else {}
        for spec in (earlier, load_rig(rig) if rig else None)
    )
    spec = resolve_rig(world, merge(below, above)).updated(changes, "--set")
    if ptu or world:
        spec = spec.updated({"head": {"port": ptu}})
    if camera:
        spec = spec.updated({"camera": {"source": camera}})
    if not (world or spec.head.port):
        raise InputError("name the head with --ptu PORT, or try a simulated one: --ptu emulator")
    for address in (spec.head.port, spec.camera.source, spec.camera.right_source):
        if not world and is_redacted(address):
            raise InputError(f"{address}: passwords are not stored, so give the address again")
    return ChosenRig(spec, world)
