"""The page's tables of standings, and its section for each engine."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arena.analysis.accuracy import EngineAccuracy
from arena.analysis.breakdown import Selection
from arena.analysis.standings import Player, Pool
from arena.analysis.survey import TimeUsed
from arena.model.grade import Grade, Mistake
from arena.report.contents import Contents
from arena.report.page.replays import Replay, as_shown
from arena.stats.games import shares

_LARGEST_CROSSTABLE = 64
_MOST_CROSSTABLES = 10
MOST_SECTIONS = 200
_MISTAKES_SHOWN = 3
_MOST_OPPONENT_ROWS = 4000
"""The most rows of results against opponents that all the engines' sections may have between them."""


class Cell(NamedTuple):
    """One cell of a crosstable: the results of the row's engine against the column's."""

    share: float | None
    """The row's score against the column, from 0 to 1, or None if no game compares the two."""
    counts: list[int]
    """How many games the row's engine won, drew and lost against the column's."""


@dataclass(frozen=True, kw_only=True)
class PoolTable:
    """What the page needs to show one pool's standings and crosstable."""

    pool: Pool
    first_place: int
    """The index of this pool's strongest engine in the list of the engines of all pools."""
    lowest: float
    span: float
    """The width in Elo of the table's scale, which starts at `lowest` and covers every
    rating and interval.
    """
    crosstable: list[list[Cell]]
    """The rows of the pool's head-to-head table, which has only the top engines if there are many."""

    def position(self, elo: float) -> float:
        """Return where a rating lies on the table's scale, as a percentage of its width."""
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
    for row_shares, row in zip(pool.head_to_head[:size, :size].tolist(), counts, strict=True):
        yield [
            Cell(None if math.isnan(share) else share, each)
            for share, each in zip(row_shares, row, strict=True)
        ]


class Result(NamedTuple):
    """One engine's results against one opponent, or from one seat."""

    key: int
    """The opponent's place in the standings, or else the seat, counting from 0."""
    counts: list[int]
    """How many of these games the engine won, drew and lost."""
    score: float


@dataclass(frozen=True, kw_only=True)
class Section:
    """What the page shows in one engine's own section."""

    place: int
    player: Player
    opponents: list[Result]
    """The engine's results against each opponent, or against those nearest in the standings
    if it met too many.
    """
    opponents_met: int
    seats: list[Result]
    time: TimeUsed | None
    forfeits: list[Replay]
    accuracy: EngineAccuracy | None
    mistakes: list[tuple[Replay, Mistake]]


def mistaken_games(contents: Contents) -> list[int]:
    """Return the games, as indexes in the results, that hold the worst mistakes of the
    engines with sections.
    """
    accuracy = contents.survey.accuracy
    return (
        [game for engine in accuracy.engines[:MOST_SECTIONS] for game, _ in engine.worst] if accuracy else []
    )


def engine_sections(contents: Contents, selection: Selection, replays: Mapping[int, Replay]) -> list[Section]:
    breakdown, sections = contents.breakdown, []
    players = breakdown.players[:MOST_SECTIONS]
    is_solved = bool(contents.survey.accuracy and contents.survey.accuracy.is_exact)
    slips = _mistakes_by_place(replays.values(), only_exact=is_solved)
    for place, player in enumerate(players):
        met = np.flatnonzero(breakdown.by_opponent[place].any(axis=1))
        scores = shares(breakdown.by_opponent[place])
        nearest = met[np.argsort(np.abs(met - place), kind="stable")][: _MOST_OPPONENT_ROWS // len(players)]
        accuracy = contents.survey.accuracy.engines[place] if contents.survey.accuracy else None
        deciding = [
            (replays[game], as_shown(mistake, replays[game]))
            for game, mistake in (accuracy.worst if accuracy else ())
            if game in replays and len(replays[game].frames) >= mistake.ply
        ]
        sections.append(
            Section(
                place=place,
                player=player,
                opponents=[
                    Result(other, breakdown.by_opponent[place, other].tolist(), float(scores[other]))
                    for other in sorted(nearest.tolist())
                ],
                opponents_met=len(met),
                seats=[
                    Result(seat, counts, float(breakdown.seat_points[place, seat]) / sum(counts))
                    for seat, counts in enumerate(breakdown.by_seat[place].tolist())
                    if any(counts)
                ],
                time=contents.survey.times[place],
                forfeits=[replays[game] for game in selection.forfeits.get(place, ()) if game in replays],
                accuracy=accuracy,
                mistakes=_first_few([*deciding, *slips[place]]),
            )
        )
    return sections


def _mistakes_by_place(
    replays: Iterable[Replay], *, only_exact: bool
) -> dict[int, list[tuple[Replay, Mistake]]]:
    """Return the mistakes in the replays, grouped by their engine's place and with the costliest first.

    They fill the section of an engine that made few mistakes which decided a game.
    """
    mistakes = [
        (replay, Mistake(ply, frame.move, Grade(*frame.grade, held=frame.held or (), seat=frame.seat)))
        for replay in replays
        for ply, frame in enumerate(replay.frames, 1)
        if frame.grade and Grade(*frame.grade).loss > 0 and ply > replay.opening
    ]
    mistakes.sort(key=lambda each: each[1].order)
    by_place = defaultdict(list)
    for replay, mistake in mistakes:
        if mistake.grade.is_exact or not only_exact:
            by_place[replay.players[mistake.seat - 1]].append((replay, mistake))
    return by_place


def _first_few(mistakes: list[tuple[Replay, Mistake]]) -> list[tuple[Replay, Mistake]]:
    """Return the first few mistakes to show, skipping any that repeats an earlier one after
    the same moves.
    """
    distinct: dict[tuple[str, ...], tuple[Replay, Mistake]] = {}
    for replay, mistake in mistakes:
        distinct.setdefault(tuple(frame.move for frame in replay.frames[: mistake.ply]), (replay, mistake))
        if len(distinct) == _MISTAKES_SHOWN:
            break
    return list(distinct.values())
