"""The `saccadia` command: finds the subcommand and turns every refusal into one line."""

import importlib
import pkgutil
import signal
import sys
from typing import NoReturn

import click

from saccadia import commands
from saccadia.hal.errors import SaccadiaError
from saccadia.hal.redact import redact


class _Subcommands(click.Group):
    """Imports a subcommand's module only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command


@click.group(cls=_Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="saccadia")
def saccadia() -> None:
    """Make a pan-tilt camera decide where to look."""


def main() -> None:
    """Run the command line."""
    # SIGTERM unwinds like Ctrl-C, so that the head halts and the results so far are kept.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The installed script leaves the working folder off the path; `module:factory` needs it.
    sys.path.append("")
    try:
        sys.exit(saccadia.main(prog_name="saccadia", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _refuse(error.format_message(), error.exit_code)
    except click.Abort:
        _refuse("interrupted", 130)
    except (SaccadiaError, OSError) as error:
        _refuse(str(error), 1)


def _refuse(message: str, status: int) -> NoReturn:
    click.echo("saccadia: " + " ".join(redact(message).split()), err=True)
    sys.exit(status)
