"""This package is the `arena` command. A command's module is loaded when it is used."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

import click

from arena.errors import ArenaError, unknown
from arena.games.faults import blaming_rules
from arena.terminal import say
from arena.text import printable_lines

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

INTERRUPTED = 130
_JOBS = {
    "Play a tournament": {"run": "run", "resume": "run", "final": "run"},
    "Write and improve a bot": {
        "new": "check",
        "check": "check",
        "adapt": "adapt",
        "compare": "run",
        "sweep": "run",
        "tune": "run",
    },
    "Train a network": {"track": "run", "test": "suite"},
    "Teach, or host a contest": {"mark": "run", "serve": "contest", "invite": "contest", "backup": "contest"},
    "Read results": {
        "rate": "rate",
        "report": "rate",
        "grade": "stored",
        "show": "stored",
        "export": "stored",
    },
    "Explore positions": {
        "board": "open_board",
        "play": "play",
        "ask": "ask",
        "solve": "solve",
        "book": "solve",
    },
    "Games and bundled engines": {"list": "rules", "perft": "rules", "engine": "rules"},
}
"""The commands for each of a user's jobs, in the order of the help, with the module that defines each."""
_COMMANDS = {name: module for commands in _JOBS.values() for name, module in commands.items()}
_CUT_SHORT = {"export": 0, "book": 0, "solve": 141, "play": 141}
"""These commands stop once nobody reads their output, with this exit status. It is 0 only where 0 vouches for
nothing more. Any other command runs to its end."""


class ReaderLeftError(Exception):
    """This is raised when nobody reads standard output any more."""


class Outlet(io.FileIO):
    """An outlet is an output stream that discards what it cannot write, if the error is among `harmless`."""

    harmless: type[OSError] = BrokenPipeError
    stops_command = False

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except self.harmless:
            if self.stops_command:
                self.stops_command = False  # Python flushes again as it exits.
                raise ReaderLeftError from None
            return memoryview(data).nbytes


def guard_streams() -> Outlet:
    """Wrap stdout and stderr so that `| head` cannot change an exit status, and return stdout's outlet."""
    outlets = []
    for name in ("stdout", "stderr"):
        # Python has no stream for a descriptor that was closed before it started.
        stream = getattr(sys, name) or io.TextIOWrapper(
            io.FileIO(os.open(os.devnull, os.O_WRONLY), "w", False)
        )
        outlets.append(outlet := Outlet(stream.fileno(), "w", closefd=False))
        by_line = stream.line_buffering or stream.write_through
        guarded = io.TextIOWrapper(io.BufferedWriter(outlet), stream.encoding, stream.errors, None, by_line)
        setattr(sys, name, guarded)
    output, messages = outlets
    messages.harmless = OSError  # After a hang-up there is no terminal, and a run must still close well.
    return output


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        self._output = guard_streams()
        # Collecting the libraries' objects at exit would take a fifth of a short command's time.
        atexit.register(gc.freeze)
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for job, names in _JOBS.items():
            with formatter.section(job):
                # The summaries are wrapped, where click would cut them short.
                formatter.write_dl(
                    [
                        (name.ljust(width), self.get_command(ctx, name).get_short_help_str(200))
                        for name in names
                    ]
                )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            raise click.UsageError(unknown("command", cmd_name, names), ctx)
        found = vars(import_module(f"arena.cli.{_COMMANDS[cmd_name]}")).values()
        return next(each for each in found if isinstance(each, click.Command) and each.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        self._output.stops_command = args[0] in _CUT_SHORT
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with blaming_rules():
                super().invoke(ctx)
            sys.stdout.flush()
        except ArenaError as error:
            say(f"Error: {error}")
            ctx.exit(error.exit_status)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except ReaderLeftError:
            ctx.exit(_CUT_SHORT[str(ctx.invoked_subcommand)])
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            say(f"Error: {printable_lines(place + (error.strerror or str(error)))}")
            ctx.exit(1)


@click.group("arena", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="connect4-arena")
def main() -> None:
    """Tournaments, ratings and reports for engines that play Connect Four and its relatives.

    `arena run` with no arguments plays a demo. `arena COMMAND --help` explains a command.
    """
