"""Standings as Markdown and as CSV, to paste or to open elsewhere."""

import csv
import io
import re
from collections.abc import Iterator

from arena.analysis.standings import Pool, Standings
from arena.report import wording
from arena.report.summary import player_fields
from arena.store.escaping import to_cell
from arena.text import printable

# An underscore inside a word is plain, and common in names. The colon and @ would make links.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|\A[#+-]")

STANDINGS_COLUMNS = {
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
"""With their types in a DataFrame. A table with no rows has them too."""


def standings_rows(standings: Standings) -> list[dict[str, object]]:
    return [
        player_fields(player) | {"pool": number}
        for number, pool in enumerate(standings.pools, 1)
        for player in pool.players
    ]


def as_csv(standings: Standings) -> str:
    """A row an engine. The notes are not in it."""
    out = io.StringIO()
    table = csv.DictWriter(out, STANDINGS_COLUMNS, lineterminator="\n")
    table.writeheader()
    table.writerows(
        {column: to_cell(value) if isinstance(value, str) else value for column, value in row.items()}
        for row in standings_rows(standings)
    )
    return out.getvalue()


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _table(pool: Pool, with_limits: bool) -> Iterator[str]:
    yield (
        "| # | Engine | Elo | 95% interval | Games | Score | Wins | Draws | Losses | Forfeits | LOS |"
        + " Limit |" * with_limits
    )
    yield "| --: | :-- |" + " --: |" * 9 + " :-- |" * with_limits
    for player in pool.players:
        cells = [
            player.rank,
            _plain(player.name),
            wording.rating(player),
            wording.interval(player),
            player.games,
            wording.percent(player.score, 1),
            player.wins,
            player.draws,
            player.losses,
            player.forfeits,
            wording.likelihood(player.stronger_than_next),
            *[_plain(player.limit)] * with_limits,
        ]
        yield f"| {' | '.join(map(str, cells))} |"


def as_markdown(standings: Standings) -> str:
    blocks = []
    for number, pool in enumerate(standings.pools, 1):
        title = f"Pool {number}: " if len(standings.pools) > 1 else ""
        legend = f"Elo: {wording.zero_point(pool)}. LOS: the likelihood of being stronger than the next."
        blocks += [
            _plain(title + wording.conditions(standings, pool)),
            "\n".join(_table(pool, len(standings.limits) > 1)),
            _plain(f"{legend} {wording.seat_advantage(pool)}"),
        ]
    unranked = [f"Unranked: {bot.name}: {' '.join(bot.reason.split())}" for bot in standings.unranked]
    if notes := [*unranked, *standings.notes]:
        blocks.append("\n".join(f"- {_plain(note)}" for note in notes))
    return "\n\n".join(blocks) + "\n"
