"""Laying out tables as text, and the columns that make up the standings."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click
import rich.table
from rich.cells import cell_len

from arena.analysis.standings import Pool
from arena.report import wording
from arena.terminal import console
from arena.text import percent, printable


class Column(NamedTuple):
    heading: str
    cells: Sequence[str]
    left: bool = False

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.heading, *self.cells]))


def table_width(columns: Sequence[Column], gap: int) -> int:
    return sum(column.width + gap for column in columns) - gap


def table_lines(columns: Sequence[Column], gap: int) -> Iterator[str]:
    headings = [rich.table.Column(each.heading, justify="left" if each.left else "right") for each in columns]
    table = rich.table.Table(*headings, box=None, padding=(0, gap, 0, 0), pad_edge=False)
    for row in zip(*(column.cells for column in columns), strict=True):
        table.add_row(*row)
    output = console()
    for number, line in enumerate(
        output.render_lines(table, output.options.update_width(sys.maxsize), pad=False)
    ):
        text = "".join(segment.text for segment in line).rstrip()
        yield text if number else click.style(text, bold=True)


def rank_column(pool: Pool) -> Column:
    return Column("#", [str(player.rank) for player in pool.players])


def figure_columns(pool: Pool, with_limits: bool) -> list[Column]:
    """Return the columns of the standings that follow the engine's name, from Elo onwards."""
    players = pool.players
    figures = [
        Column("Elo", [wording.rating(player) for player in players]),
        Column("95% interval", [wording.interval(player) for player in players]),
        Column("Games", [str(player.games) for player in players]),
        Column("Score", [percent(player.score, 1) for player in players]),
        Column("Wins", [str(player.wins) for player in players]),
        Column("Draws", [str(player.draws) for player in players]),
        Column("Losses", [str(player.losses) for player in players]),
        Column("Forfeits", [str(player.forfeits) for player in players]),
        Column("LOS", [wording.likelihood(player.stronger_than_next) for player in players]),
    ]
    if with_limits:
        figures.append(Column("Limit", [printable(player.limit) for player in players], left=True))
    return figures
