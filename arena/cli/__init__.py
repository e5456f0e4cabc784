"""The `arena` command. Each module of `arena.cli.commands` offers one `command`, loaded when it is used."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from arena.errors import ArenaError, unknown
from arena.text import printable_lines

INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in (Path(__file__).parent / "commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            raise click.UsageError(unknown("command", cmd_name, names), ctx)
        command: click.Command = import_module(f"arena.cli.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ArenaError as error:
            click.echo(f"Error: {printable_lines(str(error))}", err=True)
            ctx.exit(error.exit_status)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would complain again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(f"Error: {printable_lines(place + (error.strerror or str(error)))}", err=True)
            ctx.exit(1)


@click.group("arena", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="connect4-arena")
def main() -> None:
    """Tournaments, ratings and reports for engines that play Connect Four and its relatives."""
