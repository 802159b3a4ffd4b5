"""`saccadia emulate`: a pan-tilt unit on a pseudo-terminal."""

import math
from typing import Any, get_args

import click


@click.command()
@click.option(
    "--model",
    type=click.Choice(["d46-17", "d46-70", "e46-17"], case_sensitive=False),
    default="d46-17",
    show_default=True,
    help="The unit; e46-17 has the E-series controller.",
)
@click.option("--baud", type=int, default=9600, show_default=True, help="Its rate at power-up.")
@click.option(
    "--command-s",
    type=float,
    help="Seconds to serve a command, beyond wire time.  [default: 0.025; E-series 0.004]",
)
@click.option(
    "--motion-delay-s",
    type=float,
    help="Seconds from a command to its effect.  [default: half of --command-s]",
)
@click.option(
    "--pan-limits-deg",
    type=(float, float),
    metavar="LOW HIGH",
    help="User limits of pan, in force and saved in the unit.",
)
@click.option("--tilt-limits-deg", type=(float, float), metavar="LOW HIGH", help="Those of tilt.")
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="KIND@SECONDS",
    help="Suffer a fault that long after starting: drop, garble, split, late or refuse (one "
    "reply), limit, or power or unplug (for 3 s). Repeatable.",
)
@click.option(
    "--fault-rate",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="The share of replies that are dropped, garbled, split, late or refusals.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Seeds the faults.")
@click.option(
    "--quirk",
    "quirks",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change a behaviour that the manuals leave open. Repeatable.",
)
@click.option("--seconds", type=click.FloatRange(0), help="Stop after this long.")
def command(
    pan_limits_deg: tuple[float, float] | None,
    tilt_limits_deg: tuple[float, float] | None,
    faults: tuple[str, ...],
    fault_rate: float,
    seed: int,
    quirks: tuple[str, ...],
    seconds: float | None,
    **head: Any,
) -> None:
    """Emulate a PTU-D46 on a pseudo-terminal, and print its path."""
    import numpy as np

    from saccadia.hal.clock import WallClock
    from saccadia.hal.ptu.emulator.emulator import Emulator
    from saccadia.hal.ptu.emulator.firmware import Firmware
    from saccadia.hal.ptu.models import MODELS, Quirks
    from saccadia.hal.spec import HeadSpec
    from saccadia.hal.support.settings import parse_overrides

    if head["command_s"] is None:
        head["command_s"] = 0.004 if MODELS[head["model"]].e_series else HeadSpec().command_s
    firmware = Firmware(
        HeadSpec.parse(head, "options"),
        np.random.default_rng(seed),
        Quirks.parse(parse_overrides(quirks), "--quirk"),
    )
    if pan_limits_deg or tilt_limits_deg:
        firmware.set_user_limits(pan_limits_deg, tilt_limits_deg)
    firmware.fault_rate = fault_rate
    schedule = sorted(map(_read_fault, faults))
    end = math.inf if seconds is None else seconds
    clock = WallClock()
    emulator = Emulator(firmware, clock)
    try:
        click.echo(emulator.port)
        while clock.now() < end:
            if schedule and schedule[0][0] <= clock.now():
                emulator.inject(schedule.pop(0)[1])
            clock.sleep_until(min(end, clock.now() + 1, schedule[0][0] if schedule else end))
    except KeyboardInterrupt:
        pass
    finally:
        emulator.close()


def _read_fault(text: str) -> tuple[float, Any]:
    from saccadia.hal.ptu.emulator.firmware import Fault
    from saccadia.hal.support.errors import InputError, unknown

    kind, _, seconds = text.lower().partition("@")
    if kind not in get_args(Fault):
        raise unknown("fault", kind, get_args(Fault))
    if not seconds.replace(".", "", 1).isdecimal():
        raise InputError(f"--fault {text!r} is not of the form KIND@SECONDS, such as {kind}@5")
    return float(seconds), kind
