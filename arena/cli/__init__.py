"""The `arena` command. Each module of `arena.cli.commands` offers one `command`, loaded when it is used."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from arena.cli.streams import ReaderLeftError, guard_streams
from arena.errors import ArenaError, unknown
from arena.text import printable_lines

INTERRUPTED = 130
_CUT_SHORT = {"export": 0, "book": 0, "solve": 141, "play": 141}
"""The commands that stop once nobody reads them, and their exit status then: 0 only where it vouches for
nothing more. Any other command runs to its end."""


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        self._output = guard_streams()
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in (Path(__file__).parent / "commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            raise click.UsageError(unknown("command", cmd_name, names), ctx)
        command: click.Command = import_module(f"arena.cli.commands.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        self._output.stops_command = args[0] in _CUT_SHORT
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except ArenaError as error:
            click.echo(f"Error: {printable_lines(str(error))}", err=True)
            ctx.exit(error.exit_status)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except ReaderLeftError:
            ctx.exit(_CUT_SHORT[str(ctx.invoked_subcommand)])
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(f"Error: {printable_lines(place + (error.strerror or str(error)))}", err=True)
            ctx.exit(1)


@click.group("arena", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="connect4-arena")
def main() -> None:
    """Tournaments, ratings and reports for engines that play Connect Four and its relatives."""
