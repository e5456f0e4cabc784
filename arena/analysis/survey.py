"""What the moves show: one pass over every game."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from arena.analysis.accuracy import Accuracy
from arena.analysis.breakdown import Breakdown
from arena.analysis.move_times import MoveTimes, TimeUsed, late_ms
from arena.games import Game, GridGame, IllegalMoveError
from arena.model import Record
from arena.stats.games import Ints
from arena.store.records import all_games, rules_of
from arena.store.results import Results


@dataclass(frozen=True, kw_only=True)
class Survey:
    lengths: Ints
    """By game, its moves; 0 if they are unknown or the game is not rated."""
    times: list[TimeUsed | None]
    """By place."""
    accuracy: Accuracy | None
    """Its engines go by place. None unless some move is graded."""


def survey_games(results: Results, breakdown: Breakdown) -> Survey:
    rules = rules_of(results)
    rated, places = breakdown.rated.tolist(), breakdown.places.tolist()
    lengths = np.zeros(len(rated), np.int64)
    times = MoveTimes(len(breakdown.players))
    cells = rules.width * rules.height if isinstance(rules, GridGame) else 0
    accuracy = Accuracy(len(breakdown.players), cells) if cells else None
    for index, record, grades in all_games(results, evals=False):
        if rated[index]:
            seated = [places[engine] for engine in record.job.players]
            lengths[index] = len(record.moves)
            times.add(_movers(rules, record, seated), record.times_ms)
            if record.culprit:
                times.add([seated[record.culprit - 1]], [late_ms(record)])
            if accuracy and grades:
                accuracy.add(index, seated, record, grades)
    graded = accuracy and any(engine.total.moves for engine in accuracy.engines)
    return Survey(lengths=lengths, times=times.by_engine(), accuracy=accuracy if graded else None)


def _movers(rules: Game | None, record: Record, seated: list[int]) -> list[int]:
    """Who made each move, as far as the moves are legal."""
    if rules is None or rules.alternates or rules.seats != len(seated):
        return (seated * (len(record.moves) // len(seated) + 1))[: len(record.moves)]
    state, movers = rules.start(), []
    with suppress(IllegalMoveError):
        for move in record.moves:
            seat = state.to_move
            state.play(move)
            movers.append(seated[seat - 1])
    return movers
