"""A graded run's accuracy, as text."""

import shlex
import shutil
import textwrap
from pathlib import Path

import click

from arena.analysis.accuracy import Accuracy, Tally
from arena.games import Connect4, load_game
from arena.report import wording
from arena.report.columns import Column, table_lines
from arena.store.reader import RunReader
from arena.text import counted, printable

_LONGEST_NAME = 40
_KEY = (
    "A move is critical if some legal move would have given away a win or a draw. Accuracy is the share of "
    "those that kept the value: in all, and by the number of the move. Opening moves do not count."
)


def print_accuracy(folder: Path) -> None:
    with RunReader(folder) as run:
        names = [printable(engine.name, _LONGEST_NAME) for engine in run.tournament.engines]
        game = load_game(run.tournament.conditions.game)
        assert isinstance(game, Connect4)
        accuracy = Accuracy(len(names), game.width * game.height)
        for record in run.games():
            accuracy.add(record.job.id, record.job.players, record, run.grades(record.job.id))
    ranked = sorted(zip(names, accuracy.engines, strict=True), key=lambda row: -(row[1].total.accuracy or 0))
    totals = [engine.total for _, engine in ranked]
    columns = [
        Column("Engine", [name for name, _ in ranked], left=True),
        Column("Accuracy", [_share(total) for total in totals]),
        Column("Critical", [f"{total.critical:,}" for total in totals]),
        Column("Wins lost", [f"{total.wins_thrown:,}" for total in totals]),
        Column("Draws lost", [f"{total.draws_thrown:,}" for total in totals]),
        *(
            Column(label, [_share(engine.stages[stage]) for _, engine in ranked])
            for stage, label in enumerate(accuracy.stage_labels)
        ),
    ]
    room = min(shutil.get_terminal_size().columns, 100)
    click.echo("\n".join([*table_lines(columns, 2), "", *textwrap.wrap(_KEY, room)]))
    if unknown := sum(engine.unknown for engine in accuracy.engines):
        moves = counted(unknown + sum(total.moves for total in totals), "move")
        click.echo(
            f"{unknown:,} of {moves} are unknown. `arena grade` with a larger --budget tries them again."
        )
    if examples := [(name, engine.worst[0][0]) for name, engine in ranked if engine.worst]:
        name, game_id = examples[0]
        command = printable(shlex.join(["arena", "show", str(folder), str(game_id)]))
        click.echo(f"To see a game that {name} gave away: {command}")


def _share(tally: Tally) -> str:
    return wording.MISSING if tally.accuracy is None else wording.percent(tally.accuracy, 1)
