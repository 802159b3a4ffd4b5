"""`saccadia calibrate`: measures a rig into a rig file."""

from pathlib import Path
from typing import Any

import click

from saccadia.commands._options import PATH, overwrite
from saccadia.commands._rig import choose_rig, rig_options


@click.command()
@rig_options
@click.option(
    "--upside-down", is_flag=True, help="The picture is upside down, as under a ceiling mount."
)
@click.option(
    "--out", type=PATH, default="rig.toml", metavar="FILE", help="The rig file to write [rig.toml]."
)
@overwrite
def command(upside_down: bool, out: Path, overwrite: bool, **options: Any) -> None:
    """Measure a rig by moving its head a little, and write a rig file.

    Face something with texture, a few metres away. With a SCENARIO or `--ptu emulator`, the rig
    is a simulated one.
    """
    from saccadia.hal.redact import redact
    from saccadia.hal.spec import rig_toml
    from saccadia.scenarios.output import claim_file

    rig = choose_rig(**options)
    if upside_down:
        rig = rig._replace(spec=rig.spec.updated({"camera": {"roll_deg": 180}}))
    claim_file(out, overwrite)
    spec = rig.measure()
    camera, head = spec.camera, spec.head
    click.echo(
        f"focal length     {camera.pinhole.focal_px:.1f} px at {camera.width}×{camera.height}, "
        f"a view of {camera.fov_deg:.1f}°\n"
        f"camera delay     {1000 * camera.delay_s:.0f} ms, at {camera.fps:g} frames a second\n"
        f"roll             {camera.roll_deg:.1f}°\n"
        f"axis signs       pan {head.pan_sign:+}, tilt {head.tilt_sign:+}"
    )
    if head.motion_delay_s is not None:
        click.echo(
            f"command to move  {1000 * head.motion_delay_s:.0f} ms\n"
            f"command time     {1000 * head.command_s:.0f} ms, beyond wire time"
        )
    if isinstance(camera.source, str) and redact(camera.source) != camera.source:
        spec = spec.updated({"camera": {"source": None}})
        click.echo("The camera's address holds a password and is left out: give it as --camera.")
    out.write_text(rig_toml(spec), encoding="utf-8")
    click.echo(f"Wrote {out}. Use it with --rig.")
