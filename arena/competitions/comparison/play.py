"""Two engines, until the sequential test has a verdict."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import structs

from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun, resume_command
from arena.competitions.schedule import rounds_for
from arena.errors import InputError
from arena.model import Engine, Record, Stage, Tournament
from arena.model.roles import Challenger
from arena.settings.options import Settings, sprt_values
from arena.stats.sprt import PairedTest, bounds
from arena.text import printable

if TYPE_CHECKING:
    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_FEWEST_ROUNDS = 16
_MOST_ROUNDS = 1024
"""In a stage. Stages double, so that play starts at once and few openings are made in vain."""


class SequentialTest(Competition):
    title = "Comparison"
    command = "compare"
    usual_games = 4000
    """At most. The default test seldom needs half as many."""
    two_seats_only = "Use `arena run` with both engines and some opponents."
    stops_early = True
    shows_standings = False

    def __init__(self, run: Tournament) -> None:
        super().__init__(run)
        assert run.sprt
        self._test, self._paired = run.sprt, PairedTest(run.sprt)

    @classmethod
    def fits(cls, run: Settings | Tournament) -> bool:
        return bool(run.sprt)

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        if settings.sweep:
            raise InputError("a run is either a sweep or a comparison, and these settings have keys of both.")
        if settings.schedule not in (None, cls.schedule):
            raise InputError(f"a comparison has its own schedule, so it cannot be {settings.schedule}.")
        if len(settings.engines) != 2:
            raise InputError(
                f"a comparison takes two engines, NEW and OLD, not {len(settings.engines)}. "
                "For example: arena compare new.py old.py"
            )
        new, old = settings.engines
        return structs.replace(
            settings, schedule=None, engines=(structs.replace(new, role=Challenger()), old)
        )

    def begun(self) -> Tournament:
        new = sum(engine.role == Challenger() for engine in self.run.engines)
        if (new, len(self.run.engines)) != (1, 2) or self.run.unranked:
            found = len(self.run.engines) + len(self.run.unranked)
            raise InputError(f"NEW and OLD must each be one engine, and together they hold {found}.")
        return self.run

    def lengthened(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        raise InputError("a comparison has two engines and takes no late entry. Start another for it.")

    def needs(self, engine: int) -> bool:
        return True

    def ended(self) -> str:
        return "This comparison has its verdict, so there is nothing to play." if self._test.verdict else ""

    def start(self, run: OpenRun) -> int:
        self.add(run.records())
        if self.over:
            return 0
        new, old = (printable(engine.name, 80) for engine in self.run.engines)
        run.tell(f"Play stops as soon as it is clear whether {new} is stronger than {old}.")
        return max(2 * rounds_for(self.run.games, 2) - run.stored, 0)

    def next_stage(self, run: OpenRun) -> Stage | None:
        done = last = self.games().rounds
        most = min(done + min(max(done, _FEWEST_ROUNDS), _MOST_ROUNDS), rounds_for(self.run.games, 2))
        while last < most and _has_sample(run, last + 1):
            last += 1
        return Stage(first_round=done + 1, last_round=last, engines=2) if last > done else None

    def add(self, records: Iterable[Record]) -> None:
        paired = self._paired
        for record in records:
            job, seat = record.job, record.job.players.index(self._new.id)
            paired.add(job.round, seat, record.scores[seat], job.opening or None, hash(tuple(record.moves)))
        lower, upper = bounds(paired.test)
        outlook = f", about {more:,} games to go" if (more := paired.more_games) else ""
        self.status = f"LLR {paired.llr:.2f} (no below {lower:.2f}, yes above {upper:.2f}){outlook}"
        self.over = paired.over

    def stop(self, run: OpenRun) -> None:
        # How far play overshoots depends on the machine. Kept, those games would give the table other figures
        # than the verdict's.
        if self.over:
            run.stored -= run.writer.drop_rounds_after(self._paired.rounds[-1])
        ran_out = not self.over and not _has_sample(run, self.games().rounds + 1)
        run.update(sprt=structs.replace(self._test, verdict=self._paired.verdict, out_of_openings=ran_out))

    def unplayed(self, run: OpenRun) -> int:
        return 0 if self.over else super().unplayed(run)

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.competitions.comparison.answer import compute_comparison

        if len(results.names) != 2:
            return None
        comparison = compute_comparison(results, self._test, timed=self._new.limit.timed)
        if not comparison.more_games or self._test.out_of_openings:
            return comparison.answer
        # The estimate is a mean, and the test stops itself, so leave it room.
        games = self.run.games + 3 * comparison.more_games
        again = resume_command(results.sources[0].path, "--games", str(games))
        return replace(comparison.answer, remarks=(f"To go on: {again}",))

    def terms(self) -> Iterator[tuple[str, str]]:
        test = self._test
        yield "Test", f"elo0={test.elo0:g}, elo1={test.elo1:g}, alpha={test.alpha:g}, beta={test.beta:g}"
        yield "Games", f"at most {self.run.games:,}"

    def own_settings(self) -> dict[str, object]:
        return sprt_values(self._test)

    @cached_property
    def _new(self) -> Engine:
        return next(engine for engine in self.run.engines if engine.role == Challenger())


def _has_sample(run: OpenRun, round_number: int) -> bool:
    """A round on an opening that has been used adds nothing. With no openings at all, every round counts."""
    openings = run.openings
    return openings.has_new(round_number) or not openings.has_new(1) or not openings.of_round(1)
