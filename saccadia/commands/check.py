"""`saccadia check`: the self-test of a rig."""

from collections.abc import Iterable
from typing import Any

import click

from saccadia.commands._options.rig import choose_rig, rig_options


@click.command()
@rig_options
@click.option(
    "--reset",
    is_flag=True,
    help="Recalibrate the head first. It sweeps its whole range, even past user limits.",
)
def command(reset: bool, **options: Any) -> None:
    """Test a head and its camera, and say what is wrong.

    With a camera, the head turns a few degrees each way. With a SCENARIO or
    `--ptu emulator`, the rig is a simulated one.
    """
    from saccadia.robot.calibration.check import check_devices, check_motion
    from saccadia.scenarios.backends import measure_rig

    settings = choose_rig(**options)
    if settings.scenario is None:
        _tell(check_devices(settings.rig, reset))
    if settings.scenario is None and settings.rig.camera.source is None:
        click.echo("The head works. Add --camera to check the whole rig.")
        return
    _tell(check_motion(settings.rig, measure_rig(settings)))
    click.echo("The rig works.")


def _tell(findings: Iterable[str]) -> None:
    for finding in findings:
        click.echo(f"ok  {finding}")
