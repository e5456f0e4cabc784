"""Run folders made from given or simulated results, with no engines playing."""

import itertools
import math
import random
import sqlite3
from contextlib import closing, suppress

from msgspec import structs

from arena.model import Conditions, Engine, Job, Limit, Record, Tournament
from arena.model.kinds import Comparison, Gauntlet, Sweep
from arena.model.roles import Challenger, Swept
from arena.store.database import connect
from arena.store.schema import CHECKSUMS
from arena.store.writer import RunWriter


def tournament(names, **settings):
    engines = tuple(
        Engine(name=name, program=name, protocol="ugi", command=(name,), limit=Limit(depth=2))
        for name in names
    )
    kind = settings.get("kind")
    roles = [Swept(value) for value in kind.values] if isinstance(kind, Sweep) else []
    if isinstance(kind, Comparison | Gauntlet):
        roles = [Challenger()]
    engines = tuple(
        structs.replace(each, id=at, role=roles[at] if at < len(roles) else each.role)
        for at, each in enumerate(settings.pop("engines", engines))
    )
    return Tournament(**{"conditions": Conditions(), "engines": engines, "games": 2} | settings)


def record(number, players, scores, *, round=1, opening=None, moves=None, **fields):
    """By default each round has its own opening, and each game its own moves."""
    opening = (f"o{round}",) if opening is None else opening
    moves = [*opening, *(moves or [f"m{number}"])]
    times = [None] * len(opening) + [1.5] * (len(moves) - len(opening))
    fields.setdefault("end", "win" if 1 in scores else "draw")
    return Record(Job(number, round, tuple(players), opening), moves, times, tuple(scores), **fields)


def round_robin(engines, rounds, outcome, seats=2, **fields):
    """`outcome(players, round)` gives the scores."""
    tables = itertools.product(range(1, rounds + 1), itertools.permutations(range(engines), seats))
    return [
        record(number, players, outcome(players, round), round=round, **fields)
        for number, (round, players) in enumerate(tables, 1)
    ]


def by_strength(elos, seed=1, first_move=0):
    """An outcome for `round_robin` that follows the rating model."""
    chance = random.Random(seed)

    def outcome(players, _round):
        weights = [math.pow(10, elos[engine] / 400) for engine in players]
        weights[0] *= math.pow(10, first_move / 400)
        [winner] = chance.choices(range(len(players)), weights)
        return [int(seat == winner) for seat in range(len(players))]

    return outcome


def stored(folder, names, records, **settings):
    with RunWriter.create(folder, tournament(names, **settings)) as writer:
        writer.add(records)
    return folder


def alter(folder, statement, *values):
    """Changes a run as a program would that knows the format, so that the checksums still hold."""
    with closing(connect(folder / "games.sqlite", "rw")) as connection:
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 10**9)
        connection.execute(statement, values) if values else connection.executescript(statement)
        for table, checksum in CHECKSUMS.items():
            with suppress(sqlite3.Error):
                connection.execute(f"UPDATE {table} SET checksum = {checksum}")
