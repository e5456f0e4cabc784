"""A comparison plays pairs of games between two engines, and stops at the sequential test's verdict."""

from collections.abc import Iterable

from msgspec import structs

from arena.competitions.planner import Planner
from arena.competitions.schedule import rounds_for
from arena.competitions.scheduler import Scheduler
from arena.errors import InputError
from arena.model import Engine, Record, Stage, Tournament
from arena.model.kinds import Comparison
from arena.model.roles import Challenger
from arena.settings.options import Settings, sprt_values
from arena.stats.sprt import PairedTest, bounds
from arena.text import printable

# Stages double in length, so that play starts at once and few openings are made in vain.
_FEWEST_ROUNDS_A_STAGE = 16
_MOST_ROUNDS_A_STAGE = 1024


def new_engine_of(run: Tournament) -> Engine:
    """Return the engine that a comparison tests, which its command calls NEW."""
    return next(engine for engine in run.engines if engine.role == Challenger())


class ComparisonPlanner(Planner[Comparison]):
    late_entry_refusal = "a comparison has two engines and takes no late entry. Start another for it."

    @classmethod
    def prepare(cls, settings: Settings) -> Settings:
        if len(settings.engines) != 2:
            raise InputError(
                f"a comparison takes two engines, NEW and OLD, not {len(settings.engines)}. "
                "For example: arena compare new.py old.py"
            )
        new, old = settings.engines
        return structs.replace(settings, engines=(structs.replace(new, role=Challenger()), old))

    def begin(self) -> Tournament:
        new = sum(engine.role == Challenger() for engine in self.run.engines)
        if (new, len(self.run.engines)) != (1, 2) or self.run.unranked:
            found = len(self.run.engines) + len(self.run.unranked)
            raise InputError(f"NEW and OLD must each be one engine, and together they hold {found}.")
        return self.run

    def why_ended(self) -> str:
        return (
            "This comparison has its verdict, so there is nothing to play." if self.kind.test.verdict else ""
        )

    def own_settings(self) -> dict[str, object]:
        return sprt_values(self.kind.test)


class ComparisonScheduler(Scheduler[Comparison]):
    def start(self) -> int:
        self._paired, self._new = PairedTest(self.kind.test), new_engine_of(self.tournament).id
        self.add(self.run.records())
        if self.is_over:
            return 0
        new, old = (printable(engine.name, 80) for engine in self.tournament.engines)
        self.run.tell(f"Play stops as soon as it is clear whether {new} is stronger than {old}.")
        return max(2 * rounds_for(self.tournament.games, 2) - self.run.stored, 0)

    def next_stage(self) -> Stage | None:
        done = last = self.schedule.rounds
        length = min(max(done, _FEWEST_ROUNDS_A_STAGE), _MOST_ROUNDS_A_STAGE)
        most = min(done + length, rounds_for(self.tournament.games, 2))
        while last < most and self._is_informative(last + 1):
            last += 1
        return Stage(first_round=done + 1, last_round=last, engines=2) if last > done else None

    def add(self, records: Iterable[Record]) -> None:
        paired = self._paired
        for record in records:
            job, seat = record.job, record.job.players.index(self._new)
            paired.add(job.round, seat, record.scores[seat], job.opening or None, hash(tuple(record.moves)))
        lower, upper = bounds(paired.test)
        outlook = f", about {more:,} games to go" if (more := paired.more_games) else ""
        self.status = f"LLR {paired.llr:.2f} (no below {lower:.2f}, yes above {upper:.2f}){outlook}"
        self.is_over = paired.over

    def stop(self) -> None:
        # How far play overshoots depends on the machine. Kept, those games would give the table other figures
        # than the verdict's.
        if self.is_over:
            self.run.drop_rounds_after(self._paired.rounds[-1])
        ran_out = not self.is_over and not self._is_informative(self.schedule.rounds + 1)
        test = structs.replace(self.kind.test, verdict=self._paired.verdict, out_of_openings=ran_out)
        self.run.update(kind=Comparison(test=test))

    def count_unplayed(self) -> int:
        return 0 if self.is_over else super().count_unplayed()

    def _is_informative(self, round_number: int) -> bool:
        """Whether a round adds evidence: it has an unused opening, or the run has no openings at all."""
        openings = self.run.openings
        return openings.has_new(round_number) or not openings.has_new(1) or not openings.of_round(1)
