"""The `saccadia` command: finds the subcommand and turns every refusal into one line."""

import importlib
import logging
import pkgutil
import sys
from typing import NoReturn

import click

from saccadia import commands
from saccadia.hal.support.errors import SaccadiaError, unknown
from saccadia.hal.support.redact import redact
from saccadia.hal.support.shutdown import interrupt_on_signals
from saccadia.stdio import tolerate_closed_streams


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

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx) and not ctx.resilient_parsing:
            raise click.UsageError(str(unknown("command", args[0], self.list_commands(ctx))))
        return super().resolve_command(ctx, args)


class _Warnings(logging.Handler):
    """Shows the package's warnings in the same form as its refusals."""

    def emit(self, record: logging.LogRecord) -> None:
        _tell(record.getMessage())


@click.group(cls=_Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="saccadia")
def saccadia() -> None:
    """Make a pan-tilt camera decide where to look."""


def main() -> None:
    """Run the command line."""
    tolerate_closed_streams()
    # SIGTERM and SIGHUP unwind like Ctrl-C, so that the head halts and the results are kept.
    interrupt_on_signals()
    # The installed script leaves the working folder off the path; `module:factory` needs it.
    sys.path.append("")
    logging.getLogger("saccadia").addHandler(_Warnings(logging.WARNING))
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
    _tell(message)
    sys.exit(status)


def _tell(message: str) -> None:
    over_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    click.echo(f"{over_progress_bar}saccadia: {' '.join(redact(message).split())}", err=True)
