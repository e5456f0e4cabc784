"""Run folders of legal games, played at random with no engines."""

import itertools
import random

from arena.games import load_game
from arena.model import Conditions, Job, Record
from stored_runs import stored


def played(spec, number, players, *, moves=None, round=1, **fields):
    """The given moves, or else a whole random game that follows from `number`."""
    chance, state = random.Random(number), load_game(spec).start()
    for move in moves or ():
        state.play(move)
    while moves is None and not state.scores:
        state.play(chance.choice(state.winning_moves() or state.legal_moves()))
    if "culprit" not in fields:
        fields |= {"scores": state.scores, "end": "win" if 1 in state.scores else "draw"}
    fields.setdefault("times_ms", [2.5] * len(state.moves))
    return Record(job=Job(number, round, tuple(players), ()), moves=state.moves, **fields)


def random_games(spec, engines, rounds=1):
    tables = itertools.permutations(range(engines), load_game(spec).seats)
    schedule = itertools.product(range(1, rounds + 1), tables)
    return [played(spec, number, players, round=round) for number, (round, players) in enumerate(schedule, 1)]


def stored_games(folder, spec, names, records, **settings):
    return stored(folder, names, records, conditions=Conditions(game=spec), **settings)
