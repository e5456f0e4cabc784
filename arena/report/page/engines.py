"""What each engine's own section shows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arena.analysis.accuracy import EngineAccuracy, Mistake
from arena.analysis.selection import Selection
from arena.analysis.standings import Player
from arena.analysis.survey import TimeUsed
from arena.report.contents import Contents
from arena.report.page.replays import Replay
from arena.stats.games import shares

MOST_SECTIONS = 200
_MISTAKES_SHOWN = 3
_MOST_OPPONENT_ROWS = 4000
"""In all the sections together."""


class Result(NamedTuple):
    """An engine's games against one opponent, or from one seat."""

    key: int
    """The opponent's place, or the seat from 0."""
    counts: list[int]
    """Won, drawn and lost."""
    score: float


@dataclass(frozen=True, kw_only=True)
class Section:
    place: int
    player: Player
    opponents: list[Result]
    """Those nearest to it in the standings, if there are too many."""
    opponents_met: int
    seats: list[Result]
    time: TimeUsed | None
    forfeits: list[Replay]
    accuracy: EngineAccuracy | None
    mistakes: list[tuple[Replay, Mistake]]


def mistaken_games(contents: Contents) -> list[int]:
    """The games that the sections draw a mistake from."""
    accuracy = contents.survey.accuracy
    return (
        [game for engine in accuracy.engines[:MOST_SECTIONS] for game, _ in engine.worst] if accuracy else []
    )


def engine_sections(contents: Contents, selection: Selection, replays: Mapping[int, Replay]) -> list[Section]:
    breakdown, sections = contents.breakdown, []
    players = breakdown.players[:MOST_SECTIONS]
    slips = _mistakes_by_place(replays.values())
    for place, player in enumerate(players):
        met = np.flatnonzero(breakdown.by_opponent[place].any(axis=1))
        scores = shares(breakdown.by_opponent[place])
        nearest = met[np.argsort(np.abs(met - place), kind="stable")][: _MOST_OPPONENT_ROWS // len(players)]
        accuracy = contents.survey.accuracy.engines[place] if contents.survey.accuracy else None
        deciding = [
            (replays[game], mistake)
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


def _mistakes_by_place(replays: Iterable[Replay]) -> dict[int, list[tuple[Replay, Mistake]]]:
    """The costliest first. They fill in for an engine with few mistakes that decided a game."""
    mistakes = [
        (replay, Mistake(ply, frame.move, *frame.grade, held=()))
        for replay in replays
        for ply, frame in enumerate(replay.frames, 1)
        if frame.grade and frame.grade[1] < frame.grade[0] and ply > replay.opening
    ]
    mistakes.sort(key=lambda each: (each[1].after - each[1].before, -each[1].ply))
    by_place = defaultdict(list)
    for replay, mistake in mistakes:
        by_place[replay.players[mistake.seat - 1]].append((replay, mistake))
    return by_place


def _first_few(mistakes: list[tuple[Replay, Mistake]]) -> list[tuple[Replay, Mistake]]:
    """Engines repeat themselves, so a mistake made again after the same moves is shown once."""
    distinct: dict[tuple[str, ...], tuple[Replay, Mistake]] = {}
    for replay, mistake in mistakes:
        distinct.setdefault(tuple(frame.move for frame in replay.frames[: mistake.ply]), (replay, mistake))
        if len(distinct) == _MISTAKES_SHOWN:
            break
    return list(distinct.values())
