"""This module defines the commands `arena check` and `arena new`."""

import shlex
from typing import TYPE_CHECKING, Any

import click

from arena.bots import EXAMPLE_GAMES, STARTERS, copy_adapter, copy_game, copy_starter
from arena.cli.options import settings_from, settings_options
from arena.errors import InputError
from arena.games.faults import RulesError
from arena.protocols.adapted import bundled_adapters
from arena.rules.accepting import load_typed
from arena.rules.checking import THOROUGH, steps_of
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
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@settings_options(*ONE_ENGINE, *CLASS_KEYS)
def check_command(engines: tuple[str, ...], **options: Any) -> None:
    """Try a bot or a game's rules out, and say what to mend.

    An ENGINE is a file, a folder or a command, as for `arena run`. Exits 1 if a step fails; weak play is
    only a remark. With no ENGINE, the rules of --game are checked.
    """
    from arena.bots import checkups, ready
    from arena.people.enrolling import take_in

    if options["game"] and not (engines or options["config"]):
        if given := [key for key, value in options.items() if value is not None and key != "game"]:
            raise InputError(f"--{given[0].rstrip('_').replace('_', '-')} is for a bot, and none is named.")
        _check_rules(options["game"])
        return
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


def _check_rules(spec: str) -> None:
    """Check a game's rules step by step, and exit with 1 at the first fault."""
    from arena.bots import StepResult

    step = "loads"
    try:
        game = load_typed(spec)
        click.secho(f"The rules of {printable(game.spec)}", bold=True)
        for step, run in steps_of(game, THOROUGH):
            _show(step, StepResult("ok", run()))
    except RulesError as error:
        _show(step, StepResult("failed", str(error)))
        click.echo("\nThe rules failed.")
        raise SystemExit(1) from None
    click.echo("\nThe rules passed.")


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
@click.option("--game-file", metavar="FILE.py", help="Write a game instead, copied from an example.")
@click.option(
    "--example",
    type=click.Choice(EXAMPLE_GAMES, case_sensitive=False),
    help=f"Which game to copy.  [default: the one that FILE is named for, else {EXAMPLE_GAMES[0]}]",
)
def new_command(
    path: str | None, lang: str | None, adapter: str | None, game_file: str | None, example: str | None
) -> None:
    """Write a starter bot, or a game, that already plays.

    PATH is a new file, or a folder to put a main file in.
    """
    if game_file is not None:
        if path or lang or adapter is not None:
            raise InputError(
                "--game-file writes a game and no bot, so it takes no PATH, --lang or --adapter."
            )
        written = printable(copy_game(game_file, example))
        word = shlex.quote(written)
        click.echo(f"Wrote {written}. Next:\n  arena check --game {word}\n  arena play --game {word}")
        return
    if example:
        raise InputError("--example chooses a game to copy, so it needs --game-file.")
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
