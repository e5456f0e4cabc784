"""Telling an engine that hangs from one that is a little late."""

from arena.games import load_game
from arena.games.sequences import movers
from arena.model import Record, Tournament
from arena.referee.clock import Clock

MOST_HANGS = 3
"""How many hangs a marking waits for, from one bot against one opponent or from an opponent in all."""
MOST_LATE_IN_A_ROW = 6
"""Under a short clock a hang looks like any late move, so it takes this many games in a row to show one."""
_LONG_WAIT = 10.0
"""Seconds."""


def is_hang(record: Record, run: Tournament) -> bool:
    """Whether the game was lost on time by a move that had no clock, or that was waited for long."""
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
