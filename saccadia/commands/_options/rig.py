"""How `check` and `calibrate` are told which rig to measure."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from saccadia.commands._options.common import PATH, overrides

if TYPE_CHECKING:
    from saccadia.hal.spec import RigSpec
    from saccadia.scenarios.env_settings import EnvSettings

_OPTIONS = (
    click.argument("scenario", required=False),
    click.option(
        "--ptu",
        metavar="PORT",
        help="The head: a serial device, socket://HOST:4000, MODULE:FACTORY, or emulator.",
    ),
    click.option(
        "--camera", metavar="SOURCE", help="The camera: an index, device, URL or MODULE:FACTORY."
    ),
    click.option("--rig", type=PATH, metavar="FILE", help="A rig file to start from."),
    overrides,
)


def rig_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the parameters of `choose_rig`."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


def choose_rig(
    scenario: str | None,
    ptu: str | None,
    camera: str | None,
    rig: Path | None,
    overrides: tuple[str, ...],
    earlier: "RigSpec | None" = None,
) -> "EnvSettings":
    """Lay the options over the rig file, and that over an `earlier` description."""
    from saccadia.hal.devices import EMULATOR
    from saccadia.hal.support.errors import InputError
    from saccadia.hal.support.settings import parse_overrides
    from saccadia.scenarios.env_settings import resolve_env

    if ptu == EMULATOR and not camera:
        scenario = scenario or "bus-stop"
    # `run` has other settings too, and names these `rig.KEY`.
    changes = parse_overrides(override.removeprefix("rig.") for override in overrides)
    settings = resolve_env(scenario, earlier, rig, changes, ptu=ptu, camera=camera or None)
    if not (scenario or settings.rig.head.port):
        raise InputError("name the head with --ptu PORT, or try a simulated one: --ptu emulator")
    return settings
