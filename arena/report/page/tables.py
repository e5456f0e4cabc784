"""What the standings and the crosstable of each pool show."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from arena.analysis.standings import Pool
from arena.report.contents import Contents

_LARGEST_CROSSTABLE = 64
_MOST_CROSSTABLES = 10


class Cell(NamedTuple):
    share: float | None
    """None if no game tells between the two."""
    counts: list[int]
    """Won, drawn and lost."""


@dataclass(frozen=True, kw_only=True)
class PoolTable:
    pool: Pool
    first_place: int
    """The place of its strongest engine, among all pools."""
    lowest: float
    span: float
    """Of its ratings and their intervals."""
    crosstable: list[list[Cell]]
    """Of the top engines only, if there are many."""

    def position(self, elo: float) -> float:
        """In percent of the way along the scale."""
        return round(100 * (elo - self.lowest) / self.span, 1)


def pool_tables(contents: Contents) -> list[PoolTable]:
    tables, first_place = [], 0
    for number, pool in enumerate(contents.standings.pools):
        ends = [end for each in pool.players for end in each.interval or [each.elo]]
        span = max(max(ends) - min(ends), 50)
        tables.append(
            PoolTable(
                pool=pool,
                first_place=first_place,
                lowest=(max(ends) + min(ends) - span) / 2,
                span=span,
                crosstable=list(_rows(contents, pool, first_place)) if number < _MOST_CROSSTABLES else [],
            )
        )
        first_place += len(pool.players)
    return tables


def _rows(contents: Contents, pool: Pool, first_place: int) -> Iterator[list[Cell]]:
    size = min(len(pool.players), _LARGEST_CROSSTABLE)
    places = slice(first_place, first_place + size)
    counts = contents.breakdown.by_opponent[places, places].tolist()
    for shares, row in zip(pool.head_to_head[:size, :size].tolist(), counts, strict=True):
        yield [
            Cell(None if math.isnan(share) else share, each) for share, each in zip(shares, row, strict=True)
        ]
