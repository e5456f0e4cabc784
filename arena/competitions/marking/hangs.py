"""A marking gives up on a bot that keeps hanging, at the same game however and wherever it is played."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from msgspec import structs

from arena.model import Block, Job, Record, Tournament
from arena.model.roles import Opponent
from arena.referee.engine import Failure
from arena.referee.game import forfeit
from arena.referee.hanging import MOST_HANGS, MOST_LATE_IN_A_ROW, is_hang


@dataclass
class _Series:
    """A series is one bot's games against one opponent. Their places count from 0, by round and then seat."""

    settled: set[int] = field(default_factory=set)
    next_place: int = 0
    early: dict[int, Record] = field(default_factory=dict)
    """These games, by place, have ended before an earlier one."""
    hangs: int = 0
    late_in_a_row: int = 0
    cause: str = ""
    """Why the bot has been given up on; empty if it has not."""


class HangLimit:
    """This limit forfeits a bot's remaining games against an opponent once it has hung in a few of them.

    Games are settled in the order of the schedule, so that one which a second worker played ahead of the last
    hang is forfeited as well. Each opponent has its own count, so no result depends on who else is entered.
    """

    def __init__(self, run: Tournament, stored: Iterable[Record], say: Callable[[str], None]) -> None:
        self._run, self._say = run, say
        self._series = defaultdict[frozenset[int], _Series](_Series)
        for record in stored:
            self._count(record)

    def forfeits(self, block: Block) -> list[Record]:
        """Return the block's games as forfeits if their bot has been given up on, and otherwise none."""
        cause = self._series_of(block[0]).cause
        return [self._forfeit(job, cause) for job in block] if cause else []

    def settle(self, records: Iterable[Record]) -> list[Record]:
        """Take in games that have ended, and return those whose results are now final."""
        final = []
        for record in records:
            series = self._series_of(record.job)
            series.early[self._place(record.job)] = record
            while due := series.early.pop(series.next_place, None):
                cause = series.cause
                final.append(self._forfeit(due.job, cause) if cause else due)
                self._count(final[-1])
                if series.cause and not cause:
                    self._announce(due.job, series.cause)
        return final

    def _count(self, record: Record) -> None:
        series = self._series_of(record.job)
        series.settled.add(self._place(record.job))
        while series.next_place in series.settled:
            series.settled.remove(series.next_place)
            series.next_place += 1
        if series.cause:
            return
        if record.end != "time" or record.culprit != self._bots_seat(record.job):
            series.late_in_a_row = 0
            return
        series.late_in_a_row += 1
        series.hangs += is_hang(record, self._run)
        if series.hangs >= MOST_HANGS:
            series.cause = f"hung in {MOST_HANGS} games"
        elif series.late_in_a_row >= MOST_LATE_IN_A_ROW:
            series.cause = f"ran out of time in {MOST_LATE_IN_A_ROW} games in a row"

    def _announce(self, job: Job, cause: str) -> None:
        seat = self._bots_seat(job)
        bot, opponent = (self._run.engines[job.players[index]].name for index in (seat - 1, 2 - seat))
        self._say(f"{bot} {cause} against {opponent}, so it forfeits the rest of them without playing.")

    def _forfeit(self, job: Job, cause: str) -> Record:
        detail = f"{cause} against this opponent, so it was given up on and this game was not played"
        return structs.replace(forfeit(job, self._bots_seat(job), Failure("time", detail)), given_up=cause)

    def _series_of(self, job: Job) -> _Series:
        return self._series[frozenset(job.players)]

    def _bots_seat(self, job: Job) -> int:
        return 2 if isinstance(self._run.engines[job.players[0]].role, Opponent) else 1

    def _place(self, job: Job) -> int:
        return 2 * job.round - self._bots_seat(job)
