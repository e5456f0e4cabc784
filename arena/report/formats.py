"""Standings as JSON, a DataFrame, CSV and Markdown, to paste or to open elsewhere."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from arena.analysis.standings import Player, Pool, Standings
from arena.report import wording
from arena.report.columns import Column, figure_columns, rank_column
from arena.store.escaping import to_cell
from arena.text import printable

if TYPE_CHECKING:
    import pandas as pd

# An underscore inside a word is plain, and common in names. The colon and @ would make links.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|\A[#+-]")

_COLUMN_TYPES = {
    "rank": "int64",
    "name": "string",
    **dict.fromkeys(["elo", "low", "high"], "float64"),
    "games": "int64",
    **dict.fromkeys(["points", "score"], "float64"),
    **dict.fromkeys(["wins", "draws", "losses", "forfeits"], "int64"),
    "los": "float64",
    "rough": "bool",
    **dict.fromkeys(["limit", "version"], "string"),
    "pool": "int64",
}
"""The columns of the standings' DataFrame and their types, which a table with no rows has too."""


def _rounded(value: float | None, digits: int = 3) -> float | None:
    # Adding 0 turns -0.0 into 0.0.
    return None if value is None else round(value, digits) + 0.0


def player_fields(player: Player) -> dict[str, object]:
    return {
        "rank": player.rank,
        "name": player.name,
        "elo": _rounded(player.elo),
        "low": _rounded(player.low),
        "high": _rounded(player.high),
        "games": player.games,
        "points": _rounded(player.points, 6),
        "score": _rounded(player.score, 6),
        "wins": player.wins,
        "draws": player.draws,
        "losses": player.losses,
        "forfeits": player.forfeits,
        "los": _rounded(player.stronger_than_next, 6),
        "rough": player.rough,
        "limit": player.limit,
        "version": player.version,
    }


def summary(standings: Standings) -> dict[str, object]:
    """Return the standings as plain data for JSON: the pools with their players, the
    unranked, and the notes.
    """
    pools = [
        {
            "seat_advantage": [_rounded(advantage) for advantage in pool.seat_advantage],
            "players": [player_fields(player) for player in pool.players],
        }
        for pool in standings.pools
    ]
    unranked = [{"name": bot.name, "reason": bot.reason} for bot in standings.unranked]
    return {"pools": pools, "unranked": unranked, "notes": list(standings.notes)}


def as_frame(standings: Standings) -> "pd.DataFrame":
    """Return the standings as a DataFrame with a row for each engine. The notes are left out."""
    import pandas as pd

    rows = [
        player_fields(player) | {"pool": number}
        for number, pool in enumerate(standings.pools, 1)
        for player in pool.players
    ]
    return pd.DataFrame(rows, columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)


def as_csv(standings: Standings) -> str:
    frame = as_frame(standings)
    for column, kind in _COLUMN_TYPES.items():
        if kind == "string":
            frame[column] = frame[column].map(to_cell)
    return frame.to_csv(index=False, lineterminator="\n")


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _cells(column: Column) -> list[str]:
    """Return a column's Markdown cells: its heading, its alignment and its values.

    Only a left-aligned column is escaped, because those hold users' text and the others our own figures.
    """
    if column.left:
        return [column.heading, ":--", *map(_plain, column.cells)]
    return [column.heading, "--:", *column.cells]


def _table(pool: Pool, with_limits: bool) -> Iterator[str]:
    names = Column("Engine", [player.name for player in pool.players], left=True)
    columns = [rank_column(pool), names, *figure_columns(pool, with_limits)]
    return (f"| {' | '.join(row)} |" for row in zip(*map(_cells, columns), strict=True))


def as_markdown(standings: Standings) -> str:
    blocks = []
    for number, pool in enumerate(standings.pools, 1):
        title = f"Pool {number}: " if len(standings.pools) > 1 else ""
        blocks += [
            _plain(title + wording.conditions(standings, pool)),
            "\n".join(_table(pool, len(standings.limits) > 1)),
            _plain(f"{wording.legend(pool)} {wording.seat_advantage(pool)}"),
        ]
    unranked = [f"Unranked: {wording.unranked(bot)}" for bot in standings.unranked]
    if notes := [*unranked, *standings.notes]:
        blocks.append("\n".join(f"- {_plain(note)}" for note in notes))
    return "\n\n".join(blocks) + "\n"
