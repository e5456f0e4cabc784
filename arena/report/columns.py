"""Tables of text, and the columns of the standings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click
from rich.cells import cell_len, set_cell_size

from arena.analysis.standings import Pool
from arena.report import wording
from arena.text import printable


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
    widths = [column.width for column in columns]
    for number, row in enumerate(zip(*([column.heading, *column.cells] for column in columns), strict=True)):
        cells = [
            set_cell_size(cell, width) if column.left else " " * (width - cell_len(cell)) + cell
            for cell, column, width in zip(row, columns, widths, strict=True)
        ]
        line = (" " * gap).join(cells).rstrip()
        yield line if number else click.style(line, bold=True)


def rank_column(pool: Pool) -> Column:
    return Column("#", [str(player.rank) for player in pool.players])


def figure_columns(pool: Pool, with_limits: bool) -> list[Column]:
    """Those that follow the engine's name."""
    players = pool.players
    figures = [
        Column("Elo", [wording.rating(player) for player in players]),
        Column("95% interval", [wording.interval(player) for player in players]),
        Column("Games", [str(player.games) for player in players]),
        Column("Score", [wording.percent(player.score, 1) for player in players]),
        Column("Wins", [str(player.wins) for player in players]),
        Column("Draws", [str(player.draws) for player in players]),
        Column("Losses", [str(player.losses) for player in players]),
        Column("Forfeits", [str(player.forfeits) for player in players]),
        Column("LOS", [wording.likelihood(player.stronger_than_next) for player in players]),
    ]
    if with_limits:
        figures.append(Column("Limit", [printable(player.limit) for player in players], left=True))
    return figures
