"""This module plans a run of a suite, hands out its positions, and has the solver judge the answers."""

from collections.abc import Iterable, Iterator
from itertools import islice
from time import monotonic

from msgspec import structs

from arena.competitions.open_run import OpenRun
from arena.competitions.planner import Planner
from arena.competitions.scheduler import Scheduler
from arena.competitions.suite.answer import stored_answers
from arena.competitions.suite.positions import holding_moves
from arena.errors import InputError
from arena.games import replay
from arena.model import Block, Engine, Job, Record, Tournament
from arena.model.kinds import Suite
from arena.process.machine import usable_cores
from arena.protocols import PROTOCOLS
from arena.solver import solvable
from arena.text import counted, printable

_SECONDS_BETWEEN_WRITES = 10.0
_NOT_RESTARTED = "did not start again after an earlier failure"


class SuitePlanner(Planner[Suite]):
    late_entry_refusal = "a suite takes no late entries. Give every engine to `arena test`, with a new --out."

    def begin(self) -> Tournament:
        if not self.run.engines:
            reasons = "".join(f"\n{printable(bot.name)} {bot.reason}" for bot in self.run.unranked)
            raise InputError(f"no engine can play.{reasons}")
        for engine in self.run.engines:
            if not (protocol := PROTOCOLS[engine.protocol]).takes_openings:
                raise InputError(
                    f"{printable(engine.name)} is a {protocol.title} bot, which hears a game move by move "
                    "from its start, so it cannot be given a position. Rate it with `arena run`."
                )
        return self.run

    def lengthen(self, games: int) -> Tournament:
        if games != self.run.games:
            raise InputError("a suite sets each position once, so it takes no --games.")
        return self.run

    def contestants(self) -> list[Engine]:
        raise InputError("a suite rates nobody, so no final can follow it. Play games with `arena run`.")

    def own_settings(self) -> dict[str, object]:
        return {"positions": self.kind.questions}


class SuiteScheduler(Scheduler[Suite]):
    """This scheduler sets each engine every position in turn, as a job with that engine as its only player.

    A job's round is the number of its position, from 1, and ids count by engine and then by position.
    """

    def __init__(self, run: OpenRun) -> None:
        super().__init__(run)
        self._failed: set[int] = set()
        """The ids of the engines that have failed in a position since this command began."""
        self._unstartable: dict[int, str] = {}
        """Why each engine that no longer starts does not, by its id."""

    def blocks(self) -> Iterator[Block | None]:
        for engine in self.tournament.engines:
            owed = self._owed_by(engine.id)
            for first in owed:
                yield [first, *islice(owed, self.rounds_at_once(1, self.count_unplayed()) - 1)]
        yield from self.wait_for_games()

    def _owed_by(self, entrant: int) -> Iterator[Job]:
        """Yield a job for each position to which the engine with this id has no stored answer."""
        questions = self.kind.questions
        for number, question in enumerate(questions, 1):
            if not self.run.is_stored(job_id := entrant * len(questions) + number):
                yield Job(job_id, number, (entrant,), tuple(question.moves.split()))

    def add(self, records: Iterable[Record]) -> None:
        self._failed.update(record.job.players[0] for record in records if record.culprit)

    def give_up_starting(self, entrant: int, reason: str) -> None:
        # Another worker may not have delivered the failure that broke the engine yet, so `stop` decides.
        self._unstartable[entrant] = reason

    def count_unplayed(self) -> int:
        return len(self.tournament.engines) * len(self.kind.questions) - self.run.stored

    def stop(self) -> None:
        for entrant, reason in self._unstartable.items():
            if entrant in self._failed:
                self._miss_the_rest(entrant, reason)
            else:  # The cause may lie outside the engine, and then it can be mended before a resume.
                super().give_up_starting(entrant, reason)
        if not (self.count_unplayed() or self.kind.is_judged):
            self._judge()

    def _miss_the_rest(self, entrant: int, reason: str) -> None:
        """Store a miss for each position that is owed by an engine which failed and no longer starts."""
        misses = [
            Record(
                job, [*job.opening], [None] * len(job.opening), (), "crash", culprit=1, detail=_NOT_RESTARTED
            )
            for job in self._owed_by(entrant)
        ]
        self.run.store(misses)
        name = self.tournament.engines[entrant].name
        self.run.say(f"{name} {_NOT_RESTARTED}, so it misses {counted(len(misses), 'more position')}.")
        self.run.say(reason)

    def _judge(self) -> None:
        """Solve the positions whose right moves the suite's file did not give. Every answer must be in."""
        from arena.solver.batch import solve_each

        game, solved = solvable(self.run.game, "the answers cannot be judged"), list(self.kind.solved)
        owed = self._unknown_positions()[len(solved) :]
        tasks = ((replay(game, moves.split()), answers) for moves, answers in owed)
        self.run.tell(f"Solving {counted(len(owed), 'position')}, to judge the answers.")
        next_write = monotonic() + _SECONDS_BETWEEN_WRITES
        try:
            results = solve_each(game, tasks, holding_moves, min(self.run.slots, usable_cores()))
            for count, held in enumerate(results, 1):
                solved.append(" ".join(held))
                if monotonic() > next_write:
                    self._store(solved)
                    self.run.tell(f"Solved {count:,} of {len(owed):,}.")
                    next_write = monotonic() + _SECONDS_BETWEEN_WRITES
        finally:
            self._store(solved)

    def _unknown_positions(self) -> list[tuple[str, list[str | None]]]:
        """Return the moves that lead to each position which needs the solver, with the engines' answers."""
        questions = self.kind.questions
        answers = {at: list[str | None]() for at, question in enumerate(questions) if question.held is None}
        for answer in stored_answers(self.run.folder):
            if answer.position in answers:
                answers[answer.position].append(answer.move)
        return [(questions[at].moves, moves) for at, moves in answers.items()]

    def _store(self, solved: list[str]) -> None:
        self.run.update(kind=structs.replace(self.kind, solved=tuple(solved)))
