"""A comparison's answer is the verdict of its test, or how to go on if it has none yet."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from arena.analysis.answer import Answer
from arena.competitions.comparison.play import new_engine_of
from arena.competitions.open_run import resume_command
from arena.competitions.presenter import Presenter
from arena.competitions.schedule import rounds_for
from arena.model.kinds import Comparison

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class ComparisonPresenter(Presenter[Comparison]):
    def answer(self, results: "Results", standings: "Standings") -> Answer | None:
        from arena.competitions.comparison.verdict import compute_verdict

        if len(results.names) != 2:
            return None
        verdict = compute_verdict(results, self.kind.test, timed=new_engine_of(self.run).limit.timed)
        if not verdict.more_games or self.kind.test.out_of_openings:
            return verdict.answer
        # The estimate is a mean, and the test stops itself, so leave it room.
        games = self.run.games + 3 * verdict.more_games
        again = resume_command(results.sources[0].path, "--games", str(games))
        return replace(verdict.answer, remarks=(f"To go on: {again}",))

    def games_owed(self, results: "Results") -> int | None:
        from arena.competitions.comparison.verdict import replayed_test

        test = self.kind.test
        if test.verdict or test.out_of_openings or len(results.games) >= 2 * rounds_for(self.run.games, 2):
            return 0
        return 0 if replayed_test(results.games, test).over else None

    def terms(self) -> Iterator[tuple[str, str]]:
        test = self.kind.test
        yield "Test", f"elo0={test.elo0:g}, elo1={test.elo1:g}, alpha={test.alpha:g}, beta={test.beta:g}"
        yield "Games", f"at most {self.run.games:,}"
