"""This module defines the commands `arena check` and `arena new`."""

import shlex
from typing import TYPE_CHECKING, Any

import click

from arena.bots import STARTERS, copy_adapter, copy_starter
from arena.cli.options import settings_from, settings_options
from arena.errors import InputError
from arena.protocols.adapted import bundled_adapters
from arena.settings.options import CLASS_KEYS
from arena.settings.scopes import ONE_ENGINE
from arena.terminal import say
from arena.text import counted, listed, printable, printable_lines

if TYPE_CHECKING:
    from arena.bots import StepResult

_COLOURS = {"ok": "green", "remark": "yellow", "failed": "red"}
_LINES_SHOWN = 16
_INDENT = " " * 11


@click.command("check")
@click.argument("engines", nargs=-1, metavar="ENGINE...")
@settings_options(*ONE_ENGINE, *CLASS_KEYS)
def check_command(engines: tuple[str, ...], **options: Any) -> None:
    """Try a bot out, and say what to mend.

    An ENGINE is a file, a folder or a command, as for `arena run`. Exits 1 if a step fails; weak play is
    only a remark.
    """
    from arena.bots import checkups, ready
    from arena.people.enrolling import take_in

    settings = settings_from(engines, options)
    if not settings.engines:
        raise InputError("name a bot to check. For example: arena check mybot.py")
    intake = take_in(settings)
    entrants, _ = intake.completed(ready(intake.settings, try_out=False))
    found = checkups(entrants.engines, entrants.unranked, intake.settings)
    for note in entrants.notes:
        say(note)
    failed = []
    for checkup in found:
        click.secho(f"{printable(checkup.name)}, playing {checkup.game}", bold=True)
        for step, result in checkup.steps:
            _show(step, result)
            if result.verdict == "failed":
                failed.append(checkup.name)
        click.echo()
    if failed:
        passed = len(found) - len(failed)
        click.echo(f"{listed(failed)} failed." + (f" {counted(passed, 'other')} passed." if passed else ""))
        raise SystemExit(1)
    click.echo(f"{printable(found[0].name) if len(found) == 1 else 'Every bot'} passed.")


def _show(step: str, result: "StepResult") -> None:
    verdict = click.style(f"{result.verdict:<7}", fg=_COLOURS.get(result.verdict))
    summary, *details = printable_lines(result.detail).split("\n")
    click.echo(f"  {verdict}  {step}{': ' if summary else ''}{summary}")
    lines = [line.removeprefix("  ") for line in details]
    if problem := result.problem:
        lines += [printable(line, 1000) for line in problem.details("host", _LINES_SHOWN)]
        if advice := problem.advice_for("host"):
            lines.append(f"To mend: {printable(advice)}")
    for line in lines:
        click.echo(_INDENT + line)


@click.command("new")
@click.argument("path", required=False)
@click.option(
    "--adapter",
    metavar="[NAME]",
    is_flag=False,
    flag_value="ai_player",
    help=f"Write an adapter instead, copied from one of: {', '.join(bundled_adapters())}.",
)
@click.option(
    "--lang",
    type=click.Choice(list(STARTERS), case_sensitive=False),
    help="The language.  [default: by PATH's extension, else python]",
)
def new_command(path: str | None, lang: str | None, adapter: str | None) -> None:
    """Write a starter bot that already plays.

    PATH is a new file, or a folder to put a main file in.
    """
    if adapter is not None:
        if lang not in (None, "python"):
            raise InputError(f"an adapter is written in Python, so it cannot have --lang {lang}.")
        if not path and adapter not in bundled_adapters():  # The word after a bare --adapter is the path.
            path, adapter = adapter, "ai_player"
        written = printable(copy_adapter(path or "adapter.py", adapter))
        click.echo(f"Wrote {written}. Edit it, then:\n  arena check BOT --adapter {shlex.quote(written)}")
        return
    if not path:
        raise InputError("name the file to write. For example: arena new mybot.py")
    written = copy_starter(path, lang)
    word = printable(shlex.quote(f"./{written}" if written.startswith("-") else written))
    click.echo(f"Wrote {printable(written)}. Next:\n  arena check {word}\n  arena run {word} greedy")
