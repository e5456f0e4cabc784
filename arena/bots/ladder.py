"""This module defines the ladder: bundled engines under limits that play alike on any machine."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

from msgspec import structs

from arena.bots.base.bot import Bot
from arena.bots.versions.fingerprints import has_new_play
from arena.errors import InputError
from arena.games import Game
from arena.model import Engine, Limit, roles
from arena.settings.entry import Entry
from arena_engines import COMPILED_GAMES, LIMITS_IGNORED, has_compiled_rules


class Rung(NamedTuple):
    """A rung is one step of the ladder: a bundled engine and the limit that it plays under."""

    engine: str
    limit: Limit


RUNGS = {
    "random": Rung("random", Limit(depth=1)),
    "halfgreedy": Rung("halfgreedy", Limit(depth=1)),
    "mcts-3": Rung("mcts", Limit(nodes=3)),
    "greedy": Rung("greedy", Limit(depth=1)),
    "mcts-300": Rung("mcts", Limit(nodes=300)),
    "alphabeta-300": Rung("alphabeta", Limit(nodes=300)),
    "alphabeta-5k": Rung("alphabeta", Limit(nodes=5000)),
    "alphabeta-50k": Rung("alphabeta", Limit(nodes=50_000)),
    "perfect": Rung("perfect", Limit(depth=42)),
}
_MEASURED = {
    "connect4": (0, None, 412, 800, 987, 1223, 1437, 1620, 1850),
    "five": (0, 316, 362, 635, 823, 1137, 1229, 1321, None),
    "popout": (0, 475, 943, 961, 1196, 1267, 1450, 1550, None),
    "pop10": (0, 293, 426, 533, 643, 591, 847, 1024, None),
    "powerup": (0, 440, 485, 814, 679, 758, 1043, 1176, None),
    "roundfour": (0, 912, 1139, 1888, 1936, 2003, 2248, 2443, None),
}
"""The Elo ratings of the rungs in each game, in the order of `RUNGS`, with None for a rung that is unrated.
docs/engines.md says how they were measured.
"""
RATINGS = {
    game: {name: elo for name, elo in zip(RUNGS, ratings, strict=True) if elo is not None}
    for game, ratings in _MEASURED.items()
}
"""The published Elo rating of each rung, by game and then by the rung's name."""
_MOST_NODES_IN_PLAIN_PYTHON = 300


def rungs_for(game: Game) -> list[str]:
    """Return the names of the rungs that are rated in `game`, or else of those that play it fast enough."""
    if game.spec in RATINGS:
        return list(RATINGS[game.spec])
    most = (
        inf
        if game.bundled_name in COMPILED_GAMES or has_compiled_rules(game)
        else _MOST_NODES_IN_PLAIN_PYTHON
    )
    return [name for name in RATINGS["connect4"] if name != "perfect" and RUNGS[name].limit.nodes <= most]


def as_rung(entry: Entry) -> Entry:
    """Expand an entry that names a rung, such as `mcts-300`, into its engine and limit.

    Any other entry is returned unchanged.
    """
    rung = RUNGS.get(entry.program)
    if rung is None or rung.engine == entry.program:
        return entry
    if entry.limit:
        return structs.replace(entry, program=rung.engine)
    return structs.replace(entry, program=rung.engine, name=entry.name or entry.program, limit=rung.limit)


def rung_of(engine: Bot | Engine) -> str | None:
    """Return the name of the rung that has this engine's program and limit, or None if no rung does."""
    if not engine.bundled:
        return None
    is_ignored = engine.limit is not None and engine.limit.kind in LIMITS_IGNORED.get(engine.program, ())
    for name, rung in RUNGS.items():
        if rung.engine == engine.program and (is_ignored or rung.limit == engine.limit):
            return name
    return None


def rung_entry(rung: str, name: str = "") -> Entry:
    """Make the entry for a rung that the arena itself adds as an opponent."""
    return Entry(name=name or rung, program=RUNGS[rung].engine, limit=RUNGS[rung].limit, added=True)


def ladder_anchors(game: str, engines: Iterable[Engine]) -> dict[int, float]:
    """Return, by engine id, the published rating of each engine that plays exactly as a rated rung does."""
    ratings = RATINGS.get(game, {})
    return {
        engine.id: ratings[rung]
        for engine in engines
        if (rung := rung_of(engine) or "") in ratings and not (engine.options or has_new_play(engine, game))
    }


def held_on_the_ladder(game: str, engines: Sequence[Engine]) -> list[Engine]:
    """Return the engines that play as rated rungs, each with a role that fixes its published rating."""
    anchors = ladder_anchors(game, engines)
    return [
        structs.replace(each, role=roles.Rung(anchors[each.id])) for each in engines if each.id in anchors
    ]


def require_ladder(game: str) -> None:
    """Raise `InputError` unless the game has a rated ladder."""
    if game not in RATINGS:
        raise InputError(f"{game or 'this game'} has no rated ladder. These have one: {', '.join(RATINGS)}.")
