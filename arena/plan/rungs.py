"""The rungs of the reference ladder: bundled engines under limits that play alike on any machine."""

from typing import NamedTuple

from msgspec import structs

from arena.model import Limit
from arena.plan.entry import Entry


class Rung(NamedTuple):
    engine: str
    limit: Limit


RUNGS = {
    "random": Rung("random", Limit(depth=1)),
    "mcts-20": Rung("mcts", Limit(nodes=20)),
    "greedy": Rung("greedy", Limit(depth=1)),
    "mcts-200": Rung("mcts", Limit(nodes=200)),
    "alphabeta-4": Rung("alphabeta", Limit(depth=4)),
}
"""By name, weakest first."""


def as_rung(entry: Entry) -> Entry:
    """The engine and limit that a name such as `mcts-200` stands for. Any other entry is left as it is."""
    rung = RUNGS.get(entry.program)
    if rung is None or rung.engine == entry.program:
        return entry
    if entry.limit:
        return structs.replace(entry, program=rung.engine)
    return structs.replace(entry, program=rung.engine, name=entry.name or entry.program, limit=rung.limit)
