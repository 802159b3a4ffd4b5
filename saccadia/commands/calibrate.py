"""`saccadia calibrate`: measures a rig into a rig file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from saccadia.commands._options.common import PATH, overwrite
from saccadia.commands._options.rig import choose_rig, rig_options
from saccadia.hal.support.errors import InputError

if TYPE_CHECKING:
    from saccadia.hal.spec import RigSpec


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
    is a simulated one. With --overwrite, the file's limits are obeyed, and all in it that is not
    measured is kept.
    """
    from saccadia.hal.spec import rig_toml
    from saccadia.hal.support.files import write_atomically
    from saccadia.scenarios.backends import measure_rig
    from saccadia.scenarios.reporting.output import check_folder, claim_file

    check_folder(out.parent, [out.name], overwrite, [options["scenario"]])
    earlier = _earlier_rig(out)
    if upside_down:
        options["overrides"] += ("camera.roll_deg=180",)
    settings = choose_rig(**options, earlier=earlier)
    claim_file(out, overwrite)
    spec = measure_rig(settings)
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
    if settings.scenario and earlier.head.port:
        spec = spec.updated({"head": {"port": earlier.head.port}})
    write_atomically(out, rig_toml(_without_secrets(spec, earlier)))
    click.echo(f"Wrote {out}. Use it with --rig.")


def _earlier_rig(path: Path) -> "RigSpec":
    """Return what the file to be replaced holds, as the start of a new calibration."""
    from saccadia.hal.spec import RigSpec, load_rig

    if not (path.exists() and path.stat().st_size):
        return RigSpec()
    try:
        spec = load_rig(path)
    except InputError as error:
        raise InputError(f"{error}; to lose nothing, mend it or choose another --out") from None
    # The camera may be another now, so its own view and mode are found afresh.
    measured = {"lens_fov_deg", "source_size"} if spec.calibrated else set()
    # Distortion is measured only where none is given, and a measured one is k1 alone.
    if spec.calibrated and len(spec.camera.distortion) == 1:
        measured.add("distortion")
    tables = spec.model_dump(exclude_unset=True, exclude={"camera": measured})
    return RigSpec.parse(tables | {"calibrated": False})


def _without_secrets(spec: "RigSpec", earlier: "RigSpec") -> "RigSpec":
    """Leave out each address that may hold a secret, unless the user had put it in this file."""
    from saccadia.hal.support.files import is_file
    from saccadia.hal.support.redact import redact

    for table, key, option in (
        ("camera", "source", "--camera"),
        ("camera", "right_source", "--set rig.camera.right_source=ADDRESS"),
        ("head", "port", "--ptu"),
    ):
        address, was = (getattr(getattr(rig, table), key) for rig in (spec, earlier))
        if not isinstance(address, str) or is_file(address) or address in (was, redact(address)):
            continue
        masked = redact(address)
        # A stereo rig's file is valid only with a second address, so that one stays, masked.
        spec = spec.updated({table: {key: masked if key == "right_source" else None}})
        click.echo(f"{masked} may hold a password and is left out: give it as {option}.")
    return spec
