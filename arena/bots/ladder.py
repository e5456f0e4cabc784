"""The reference ladder: bundled engines under limits that play alike on any machine."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from msgspec import structs

from arena.bots.programs import Bot
from arena.errors import InputError
from arena.games import Game
from arena.model import Engine, Limit
from arena.settings.entry import Entry
from arena_engines import COMPILED_GAMES, has_compiled_rules


class Rung(NamedTuple):
    engine: str
    limit: Limit
    elo: int
    """On `RATED_GAME`, measured as docs/engines.md says."""


RATED_GAME = "connect4"
RUNGS = {
    "random": Rung("random", Limit(depth=1), 0),
    "mcts-3": Rung("mcts", Limit(nodes=3), 412),
    "greedy": Rung("greedy", Limit(depth=1), 800),
    "mcts-300": Rung("mcts", Limit(nodes=300), 987),
    "alphabeta-300": Rung("alphabeta", Limit(nodes=300), 1223),
    "alphabeta-5k": Rung("alphabeta", Limit(nodes=5000), 1437),
    "alphabeta-50k": Rung("alphabeta", Limit(nodes=50_000), 1620),
    "perfect": Rung("perfect", Limit(depth=42), 1850),
}
"""By name, weakest first."""
RATINGS = {RATED_GAME: {name: rung.elo for name, rung in RUNGS.items()}}
"""By game, then by rung."""
_MOST_NODES_IN_PLAIN_PYTHON = 300


def rungs_for(game: Game) -> list[str]:
    """Those that can play `game` at a bearable pace."""
    if game.spec == RATED_GAME:
        return list(RUNGS)
    most = inf if game.name in COMPILED_GAMES or has_compiled_rules(game) else _MOST_NODES_IN_PLAIN_PYTHON
    return [name for name, rung in RUNGS.items() if rung.engine != "perfect" and rung.limit.nodes <= most]


def as_rung(entry: Entry) -> Entry:
    """The engine and limit that a name such as `mcts-300` stands for. Any other entry is left as it is."""
    rung = RUNGS.get(entry.program)
    if rung is None or rung.engine == entry.program:
        return entry
    if entry.limit:
        return structs.replace(entry, program=rung.engine)
    return structs.replace(entry, program=rung.engine, name=entry.name or entry.program, limit=rung.limit)


def rung_of(engine: Bot | Engine) -> str | None:
    """The rung that an entrant plays as, whatever it is called."""
    if not engine.bundled:
        return None
    alike = (
        name for name, rung in RUNGS.items() if (rung.engine, rung.limit) == (engine.program, engine.limit)
    )
    return next(alike, None)


def rung_entry(rung: str, name: str = "") -> Entry:
    """The rung as an opponent that the arena adds."""
    return Entry(name=name or rung, program=RUNGS[rung].engine, limit=RUNGS[rung].limit, added=True)


def ladder_anchors(game: str, engines: Iterable[Engine]) -> dict[str, float]:
    """By name, the published rating of each that plays as a rung."""
    ratings = RATINGS.get(game, {})
    return {
        engine.name: ratings[rung]
        for engine in engines
        if (rung := rung_of(engine)) in ratings and rung and not engine.options
    }


def require_ladder(game: str) -> None:
    if game not in RATINGS:
        raise InputError(f"{game or 'this game'} has no rated ladder. These have one: {', '.join(RATINGS)}.")
