"""A scheduler decides which games a run still owes, given those that are stored."""

from collections.abc import Iterable, Iterator
from typing import ClassVar, Generic, cast

from arena.competitions.open_run import OpenRun
from arena.competitions.planner import OwnKind
from arena.competitions.schedule import Schedule, schedule_of
from arena.model import Block, Record, Stage, Tournament


class Scheduler(Generic[OwnKind]):
    """A scheduler hands out the games of an open run. This one plays the run's stages and nothing more.

    The runner calls `start` once. It then draws on `blocks` whenever a worker needs games, and asks
    `forfeit_unplayed` before it sends each block out. Games come back in any order: they pass through
    `settle`, are stored, and are given to `add`. When `blocks` ends or `is_over` is set, the runner calls
    `stop` and then `count_unplayed`.

    A run can be killed at any moment, and then `stop` is never called. So a scheduler must keep nothing that
    it cannot work out again from the database, and must choose the same games whatever order they end in.
    Most kinds need only `next_stage`. A kind that has no stages replaces `blocks`.
    """

    waits_for_unplayed: ClassVar[bool] = True
    """Whether a game that could not be played holds up all later stages."""

    def __init__(self, run: OpenRun) -> None:
        self.run = run
        self.is_over = False
        """Whether the run wants no more games, not even those that are under way."""
        self.status = ""
        """A few words on where the run stands, which are shown beside its progress."""

    @property
    def tournament(self) -> Tournament:
        return self.run.tournament

    @property
    def kind(self) -> OwnKind:
        return cast(OwnKind, self.tournament.kind)

    @property
    def schedule(self) -> Schedule:
        """The games of the stages that the run has so far."""
        return schedule_of(self.tournament)

    def start(self) -> int:
        """Take in the games that are stored, and return the most games that the run may still owe."""
        return self.count_unplayed()

    def blocks(self) -> Iterator[Block | None]:
        """Yield the games that are owed. None means that there are no more until some have come back."""
        run, first_stage = self.run, 0
        while True:
            stages = len(self.tournament.stages)
            yield from self.schedule.blocks(
                run.openings.of_round, run.is_stored, self.rounds_at_once, first_stage
            )
            first_stage = stages
            # A stage is chosen only once every earlier game is in, so their order of ending cannot matter.
            yield from self.wait_for_games()
            if (self.count_unplayed() and self.waits_for_unplayed) or not (stage := self.next_stage()):
                return
            run.update(stages=(*self.tournament.stages, stage))

    def wait_for_games(self) -> Iterator[None]:
        """Yield None, as `blocks` does to wait, until every game that was handed out has come back."""
        yield None
        while self.run.in_play:
            yield None

    def next_stage(self) -> Stage | None:
        """Choose the games that follow, once all that were scheduled are in. None ends the run."""
        return None

    def rounds_at_once(self, tables: int, rounds_left: int) -> int:
        """Return how many rounds of one table go into a block, in a stage with this many tables."""
        return self.run.rounds_at_once(tables, rounds_left)

    def forfeit_unplayed(self, block: Block) -> list[Record]:
        """Return all the block's games as forfeits if they are not worth playing, and otherwise none."""
        return []

    def is_yardstick(self, entrant: int) -> bool:
        """Whether others are measured against this entrant, so that a game which it forfeits is void."""
        return False

    def settle(self, records: list[Record]) -> list[Record]:
        """Take games that have ended, and return those to store now. A later call may return the others."""
        return records

    def add(self, records: Iterable[Record]) -> None:
        """Take in games that have just been stored."""

    def set_aside(self, entrant: int) -> None:
        """Learn that the entrant with this id can no longer play, so that its games will not come back."""

    def give_up_starting(self, entrant: int, reason: str) -> None:
        """Tell the user what becomes of an entrant that has been set aside because it no longer starts."""
        name, noun = self.tournament.engines[entrant].name, self.tournament.kind.job_noun
        self.run.say(f"{name} no longer starts, so it is set aside and its {noun}s stay unplayed.")
        self.run.say(reason)

    def stop(self) -> None:
        """Store the run's conclusion, now that it has played all that it can."""

    def count_unplayed(self) -> int:
        """Count the games that have been scheduled and are not stored."""
        if self.tournament.retired:
            return sum(map(len, self.schedule.blocks(is_stored=self.run.is_stored)))
        return self.schedule.last_id - self.run.stored
