"""A marking plays each bot against each opponent, until that opponent's bar is clearly passed or missed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from arena.competitions.marking.hangs import HangLimit
from arena.competitions.marking.marks import bars_of
from arena.competitions.marking.plan import marked_bots
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import Table, rounds_for, seatings
from arena.competitions.scheduler import Scheduler
from arena.model import Block, Job, Record, Stage
from arena.model.kinds import Marking
from arena.model.roles import Opponent
from arena.stats.bars import Scores, round_after_last_look


class MarkingScheduler(Scheduler[Marking]):
    waits_for_unplayed = False

    def start(self) -> int:
        self._scores = defaultdict[Table, Scores](Scores)
        """Each bot's scores against an opponent are kept under the opponent's id and its own."""
        self._opponent_ids = {each.id for each in self.tournament.engines if isinstance(each.role, Opponent)}
        for game in self.run.outcomes():
            self._count(game.round, game.players, game.scores)
        self._hang_limit = HangLimit(self.tournament, self.run.records(), self.run.say)
        most = 2 * rounds_for(self.tournament.games, 2)
        return sum(max(most - self._scores[table].games, 0) for table, _ in self._open_tables())

    def forfeit_unplayed(self, block: Block) -> list[Record]:
        return self._hang_limit.forfeits(block)

    def is_yardstick(self, entrant: int) -> bool:
        return entrant in self._opponent_ids

    def settle(self, records: list[Record]) -> list[Record]:
        return self._hang_limit.settle(record for record in records if record.job.id > 0)

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            self._count(record.job.round, record.job.players, record.scores)

    def rounds_at_once(self, tables: int, rounds_left: int) -> int:
        """Make one block of a table's games between two looks at its score, so that one process plays
        them.
        """
        return rounds_left

    def blocks(self) -> Iterator[Block | None]:
        spare_ids = count(-1, -1)
        for block in super().blocks():
            yield block and [*_rehearsal(block[0], self._opponent_ids, self.run, spare_ids), *block]

    def next_stage(self) -> Stage | None:
        """Play on at the undecided tables that have played least, except any with an unplayed game."""
        scheduled, waiting = self.schedule.rounds_by_table(), defaultdict(list)
        for table, look in self._open_tables():
            if self._scores[table].games == 2 * (done := scheduled.get(table, 0)):
                waiting[done, look].append(table)
        if not waiting:
            return None
        done, look = min(waiting)
        tables = tuple(waiting[done, look])
        return Stage(
            first_round=done + 1, last_round=look, engines=len(self.tournament.engines), tables=tables
        )

    def _count(self, round_number: int, players: Sequence[int], scores: Sequence[float]) -> None:
        seat = 1 if players[0] in self._opponent_ids else 0
        self._scores[players[1 - seat], players[seat]].add(round_number, scores[seat])

    def _open_tables(self) -> Iterator[tuple[Table, int]]:
        """Yield each table whose bar is not yet decided, with the round after which its score is next
        looked at.
        """
        bars, most = bars_of(self.tournament), rounds_for(self.tournament.games, 2)
        for bot in marked_bots(self.tournament):
            for opponent, role in bars:
                look = self._scores[opponent.id, bot.id].last_look((role.bar or 0) / 100, most)
                if not look.is_final:
                    yield (opponent.id, bot.id), look.rounds


def _rehearsal(first: Job, opponents: set[int], run: OpenRun, ids: Iterator[int]) -> Iterator[Job]:
    """List the stored games between the last look and `first`, under ids that are never stored.

    A bot may remember earlier games, so after a stop its new process must meet those again.
    """
    table = sorted(first.players, key=lambda engine: engine not in opponents)
    for round_number in range(round_after_last_look(first.round), first.round + 1):
        for seating in seatings(2, round_number):
            players = tuple(table[place] for place in seating)
            if (round_number, players) == (first.round, first.players):
                return
            yield Job(next(ids), round_number, players, run.openings.of_round(round_number))
