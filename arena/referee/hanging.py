"""How to tell an engine that hangs from one that is only a little late."""

from arena.games import load_game
from arena.games.sequences import movers
from arena.model import Record, Tournament
from arena.referee.clock import Clock

MOST_HANGS = 3
"""How many hangs a marking sits through before it gives up.

They are counted for one bot against one opponent, and for an opponent over all its games.
"""
MOST_LATE_IN_A_ROW = 6
"""How many games in a row a bot must lose on time to count as hanging under a short clock, where a hang looks
like any late move.
"""
_LONG_WAIT = 10.0
"""A late move counts as a hang if it was allowed at least this many seconds."""


def is_hang(record: Record, run: Tournament) -> bool:
    """Say whether the game was lost on time by a move that had no clock, or that was allowed 10 s or more."""
    if record.end != "time" or not record.culprit:
        return False
    limits = [run.engines[engine].limit for engine in record.job.players]
    if not limits[record.culprit - 1].timed:
        return True
    clock = Clock(limits, run.conditions)
    seats = movers(load_game(run.conditions.game), record.moves)
    for seat, used_ms in zip(seats, record.times_ms, strict=False):
        if seat == record.culprit and used_ms is not None:
            clock.charge(seat - 1, used_ms)
    return clock.allowed[record.culprit - 1] >= _LONG_WAIT
