"""`arena test`, which sets engines a suite of positions."""

import json
from typing import Any

import click
from msgspec import structs

from arena.api import finish, require_played
from arena.cli.options import PERCENT, json_option, settings_from, settings_options
from arena.competitions import suite
from arena.competitions.suite.positions import read_suite
from arena.errors import InputError
from arena.runner.tournament import run
from arena.settings.options import CLASS_KEYS
from arena.settings.scopes import ONE_ENGINE
from arena.solver import solvable
from arena.store.reader import RunReader
from arena.terminal import say
from arena.text import printable

_BELOW_THE_GATE = 3


@click.command("test")
@click.argument("engines", nargs=-1, metavar="ENGINE...")
@click.option(
    "--suite", "path", metavar="FILE", help="A position a line. By default, bundled critical positions."
)
@click.option("--min", "least", type=PERCENT, metavar="PERCENT", help="Exit 3 if any gets less right.")
@json_option
@settings_options(
    *ONE_ENGINE,
    *CLASS_KEYS,
    *("cluster", "out", "log_lines", "patience", "quiet"),
    competition=suite.COMPETITION,
    jobs="Positions at once.",
    seed="The seed that the engines are given.",
    no_report="Store the answers, and write no report.",
)
def test_command(
    engines: tuple[str, ...], path: str | None, least: float | None, as_json: bool, **options: Any
) -> None:
    """Set engines a suite of positions, and give the share that they answer rightly.

    A move is right if it keeps a win or a draw. This finds mistakes, and is no rating. The answers are stored
    as they come, so the same command with the same --out goes on after a stop.
    """
    settings = settings_from(engines, options, borrows_file=True)
    if not settings.engines:
        raise InputError("name an engine to test. For example: arena test mybot.py")
    game = solvable(settings.load_game(), "the answers cannot be judged")
    kind = read_suite(path, game)
    settings = structs.replace(settings, game=game.spec, openings="none", chosen_kind=kind)
    outcome = run(settings)
    with RunReader(outcome.folder, check=False) as reader:
        unranked = reader.tournament.unranked
    require_played(outcome)
    _, answer, reported = finish(outcome, settings)
    assert answer
    if as_json:
        click.echo(json.dumps(answer.fields, indent=2))
    else:
        from arena.report.terminal import answer_lines

        *table_and_misses, _blank, _summary = answer_lines(answer)
        click.echo("\n".join(table_and_misses))
    if reported and not settings.quiet:
        say(f"The report is {printable(str(outcome.folder / 'report.html'))}")
    if least and (unranked or any(100 * each["right"] < least * each["positions"] for each in answer.fields)):
        click.get_current_context().exit(_BELOW_THE_GATE)
