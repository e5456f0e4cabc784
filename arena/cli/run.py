"""The commands that play a competition."""

from pathlib import Path
from typing import Any

import click
from msgspec import structs

from arena.api import finish, require_played
from arena.cli.options import PLAY, settings_from, settings_options
from arena.errors import InputError
from arena.model import Sprt
from arena.runner.progress import scores_in_brief
from arena.runner.resuming import resume
from arena.runner.session import Outcome
from arena.runner.tournament import run
from arena.settings.options import ENTRY_KEYS, SPRT_KEYS, Settings
from arena.terminal import say
from arena.text import printable


@click.command("run")
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@settings_options(*PLAY)
def run_command(engines: tuple[str, ...], **options: Any) -> None:
    """Play a tournament, then rate and report it.

    An ENGINE is [NAME=][PROTOCOL:]PROGRAM[:key=value,...], such as alphabeta:depth=4, mybot.py or
    old=./build/v1. With none, the bundled ladder plays. One alone plays the ladder, and is told
    where it stands.
    """

    play_and_conclude(settings_from(engines, options))


@click.command("compare")
@click.argument("engines", nargs=-1, metavar="NEW OLD")
@settings_options(
    *SPRT_KEYS, *(key for key in PLAY if key != "schedule"), games=("The most games to play.", 4000)
)
def compare_command(engines: tuple[str, ...], **options: Any) -> None:
    """Play NEW against OLD until it is clear whether NEW is stronger.

    Each is an ENGINE, as in `arena run`. This is a sequential test (SPRT) on pairs of games. It exits 0
    for stronger, 3 for not stronger and 4 for undecided.
    """

    settings = settings_from(engines, options)
    play_and_conclude(structs.replace(settings, model=settings.model or Sprt().model))


@click.command("sweep")
@click.argument("arguments", nargs=-1, metavar="ENGINE KEY=V1,V2,... [OPPONENT]...")
@settings_options(*PLAY)
def sweep_command(arguments: tuple[str, ...], **options: Any) -> None:
    """Rate one engine at several values of a limit or an option.

    KEY is tc, movetime, depth, nodes or one of the engine's own options, as in `arena sweep mcts
    nodes=100,200,400`. The values play one another, and any further engines.
    """

    sweep = arguments[1] if len(arguments) > 1 else None
    settings = settings_from(arguments[:1] + arguments[2:], options | {"sweep": sweep})
    if settings.sweep is None:
        raise InputError("a sweep needs an engine, then values. For example: arena sweep mcts nodes=100,200")
    play_and_conclude(settings)


@click.command("resume")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("engines", nargs=-1, metavar="[ENGINE]...")
@settings_options(
    *ENTRY_KEYS,
    "jobs",
    "cluster",
    "no_report",
    "grade",
    "quiet",
    config=False,
    games=("Lengthen the run to this many games per pairing in all.", None),
)
def resume_run_command(folder: Path, engines: tuple[str, ...], **options: Any) -> None:
    """Finish a run, lengthen it, or add late entries.

    A comparison goes on with its test, and exits as `arena compare` does.
    """

    settings = settings_from(engines, options)
    conclude(resume(folder, settings), settings)


def play_and_conclude(settings: Settings) -> None:
    conclude(run(settings), settings)


def conclude(outcome: Outcome, settings: Settings) -> None:
    """Report, print the run's answer, and fail if games are still owed."""
    standings, answer, reported = finish(outcome, settings)
    if standings:
        from arena.report.terminal import print_standings

        print_standings(standings)
        if answer:
            click.echo(f"\n{answer}")
    if settings.grade and outcome.stored:
        from arena.report.terminal import print_accuracy

        click.echo()
        print_accuracy(outcome.folder)
    if not (standings or answer or settings.quiet) and outcome.stored:
        say(scores_in_brief(outcome.folder))
    last_word = f"The report is {printable(str(outcome.folder / 'report.html'))}"
    if reported and not settings.quiet:
        click.get_current_context().call_on_close(lambda: say(last_word))
    require_played(outcome)
    if answer and not standings:
        for remark in answer.remarks:
            say(printable(remark))
        click.echo("\n".join([*answer.details, str(answer)]))
        click.get_current_context().exit(answer.exit_status)
