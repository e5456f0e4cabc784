"""`arena test`."""

import json
from collections import Counter
from typing import Any

import click
from msgspec import structs

from arena.analysis.accuracy import STAGES
from arena.bots import ready
from arena.cli.options import ONE_ENGINE, PERCENT, json_option, settings_from, settings_options
from arena.competitions.suite.positions import Question, read_suite
from arena.errors import InputError
from arena.model import Conditions
from arena.people.enrolling import take_in
from arena.process.machine import usable_cores
from arena.runner.suite import Miss, misses_of
from arena.settings.options import CLASS_KEYS
from arena.solver import solvable
from arena.terminal import say
from arena.text import listed, printable

_MISSES_SHOWN = 5
_BELOW_THE_GATE = 3


@click.command("test")
@click.argument("engines", nargs=-1, required=True, metavar="ENGINE...")
@click.option(
    "--suite", "path", metavar="FILE", help="A position a line. By default, bundled critical positions."
)
@click.option("--min", "least", type=PERCENT, metavar="PERCENT", help="Exit 3 if any gets less right.")
@settings_options(
    *ONE_ENGINE,
    *CLASS_KEYS,
    "jobs",
    "quiet",
    seed=("The seed that the engines are given.", Conditions().seed),
)
@json_option
def test_command(
    engines: tuple[str, ...], path: str | None, least: float | None, as_json: bool, **options: Any
) -> None:
    """Set engines a suite of positions, and give the share that they answer rightly.

    A move is right if it keeps a win or a draw. This finds mistakes, and is no rating.
    """
    settings = settings_from(engines, options)
    game = solvable(settings.load_game(), "the answers cannot be judged")
    suite = read_suite(path, game)
    intake = take_in(structs.replace(settings, game=game.spec))
    entrants, _ = intake.completed(ready(intake.settings))
    if not entrants.engines:
        raise InputError(f"no engine can play.{entrants.reasons}")
    if entrants.unranked:
        say(entrants.reasons.strip())
    misses = misses_of(entrants, game, suite, settings.jobs or usable_cores(), quiet=settings.quiet)
    third = -(-game.width * game.height // len(STAGES))

    def stage(question: Question) -> str:
        return STAGES[min(len(question.state.moves) // third, len(STAGES) - 1)]

    asked = Counter(map(stage, suite))
    rows = []
    for engine, own in zip(entrants.engines, misses, strict=True):
        missed = Counter(stage(miss.question) for miss in own)
        stages = {
            name: {"positions": asked[name], "right": asked[name] - missed[name]}
            for name in STAGES
            if asked[name]
        }
        rows.append(
            {
                "name": engine.name,
                "positions": len(suite),
                "right": len(suite) - len(own),
                "stages": stages,
                "misses": [_fields(miss) for miss in own],
            }
        )
    if as_json:
        click.echo(json.dumps(rows, indent=2))
    else:
        _print(rows)
    is_below = any(100 * (len(suite) - len(own)) < (least or 0) * len(suite) for own in misses)
    if is_below or (least and entrants.unranked):
        click.get_current_context().exit(_BELOW_THE_GATE)


def _fields(miss: Miss) -> dict[str, Any]:
    position = " ".join(miss.question.state.moves)
    return {"line": miss.question.line, "position": position, "answer": miss.answer, "held": miss.held}


def _print(rows: list[dict[str, Any]]) -> None:
    from arena.report.columns import Column, table_lines
    from arena.report.wording import percent

    def share(tally: dict[str, int]) -> str:
        return percent(tally["right"] / tally["positions"], 1)

    columns = [
        Column("Engine", [printable(row["name"]) for row in rows], left=True),
        Column("Right", [f"{row['right']:,} of {row['positions']:,}" for row in rows]),
        Column("Share", [share(row) for row in rows]),
        *(
            Column(name.capitalize(), [share(row["stages"][name]) for row in rows])
            for name in rows[0]["stages"]
        ),
    ]
    click.echo("\n".join(table_lines(columns, 2)))
    for row in filter(lambda row: row["misses"], rows):
        more = " (--json has them all)" if len(row["misses"]) > _MISSES_SHOWN else ""
        click.echo(f"\n{printable(row['name'])} missed {len(row['misses']):,}{more}:")
        for miss in row["misses"][:_MISSES_SHOWN]:
            where = f"line {miss['line']}, after {miss['position'] or 'no move'}"
            advice = f"{listed(miss['held'])} would have held" if miss["held"] else "every move loses"
            click.echo(printable(f"  {where}: {miss['answer']}; {advice}", 500))
