"""A tuning's answer gives the values that it found, and the verdict of their check against the defaults."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs

from arena.analysis.answer import Answer, Plot, Series
from arena.bots import engine_argument, words_to_paste
from arena.competitions.presenter import Presenter
from arena.competitions.tuning.search import Search, defaults_of, last_check, most_check_games
from arena.model.kinds import Range, Tuning, TuningCheck
from arena.stats.sprt import NOT_STRONGER
from arena.text import printable

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_MOST_CHARTS = 24
_TO_USE = "To use these values"
_TABLES = "The standings and games below are those of the test against the defaults."


class TuningPresenter(Presenter[Tuning]):
    def answer(self, results: "Results", standings: "Standings") -> Answer:
        from arena.competitions.comparison.verdict import EXIT_STATUS, compute_verdict
        from arena.store.records import all_games

        search = Search(self.run, self.kind)
        for played in all_games(results, evals=False):
            if played.record.job.options:
                search.add(played.record)
        best, plots, table = search.best(), _plots(search), _table(search)
        options = {each.name: (int if each.whole else float)(best[each.name]) for each in self.kind.ranges}
        if not (check := last_check(self.run, self.kind)):
            fields = {"verdict": "undecided", "forfeits": {}, "options": options}
            headline = "Tuning is not finished, so nothing has been tested."
            return Answer(headline, plots=plots, fields=fields, table=table)
        test = structs.replace(self.kind.test, out_of_openings=check.out_of_openings)
        tuned, games = (
            self.run.engines[check.engine],
            _as_comparison(results, check, defaults_of(self.run).id),
        )
        verdict, warnings = compute_verdict(games, test, timed=tuned.limit.timed), search.warnings()
        answer, words = verdict.answer, printable(words_to_paste(tuned, self.run))
        if not verdict.failed and all(_keeps_default(each, best[each.name]) for each in self.kind.ranges):
            # The check was between equals, so any other verdict would be chance.
            answer = replace(
                answer,
                headline="Tuning changed nothing.",
                support="It found no better values than the defaults. More --games may find a small gain.",
                sentence="",
                details=(),
                plots=(),
                exit_status=EXIT_STATUS[NOT_STRONGER],
                fields=answer.fields | {"verdict": NOT_STRONGER},
            )
        return replace(
            answer,
            support=" ".join([answer.support, *warnings, _TABLES]),
            to_copy=(_TO_USE, words),
            details=(*warnings, *answer.details),
            warnings=(*warnings, *answer.warnings),
            sentence=f"{answer}\n{_TO_USE}: {words}",
            plots=(*answer.plots, *plots),
            fields=answer.fields | {"options": options, "engine": engine_argument(tuned, self.run)},
            table=table,
        )

    def games_owed(self, results: "Results") -> int | None:
        check = last_check(self.run, self.kind)
        return 0 if check and check.last_place else None

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"{self.run.games:,} to tune, and at most {most_check_games(self.run):,} to test"


def _keeps_default(option: Range, value: str) -> bool:
    return option.outside is None and value == option.text(option.default)


def _plots(search: Search) -> tuple[Plot, ...]:
    path = [*search.path, (2 * search.tuner.pairs, search.tuner.values)]
    played, best = [games for games, _ in path], search.best()
    label = "Tuned value" if search.tuner.pairs == search.budget else "Best value so far"

    def series(index: int, value: str) -> list[Series]:
        return [
            Series(played, [values[index] for _, values in path], "trail"),
            Series([0, played[-1]], [float(value)] * 2, "level", f"{label}: {value}"),
        ]

    return tuple(
        Plot(
            f"option-{index + 1}",
            printable(each.name, 40),
            f"Its value through tuning, within {each.text(each.low)} to {each.text(each.high)}. The result "
            "averages the later values, and leans towards the default to allow for noise.",
            "Games played",
            "Value",
            series(index, best[each.name]),
            games=2 * search.tuner.pairs,
        )
        for index, each in enumerate(search.tuner.ranges[:_MOST_CHARTS])
    )


def _table(search: Search) -> list[list[str]]:
    rows, best = [["Option", "Default", "Tuned", "Effect"]], search.best()
    for each, matters in zip(search.tuner.ranges, search.tuner.matters, strict=True):
        default = each.text(each.default) if each.outside is None else f"{each.outside:g}"
        effect = search.forfeits.effect_of(each) or ("clear" if matters else "no difference seen")
        rows.append([each.name, default, best[each.name], effect])
    return rows


def _as_comparison(results: "Results", check: TuningCheck, defaults: int) -> "Results":
    """Return the check's games as those of a comparison, with the tuned engine as 0 and rounds from 1."""
    chosen = (results.games.players == check.engine).any(axis=1)
    games = results.games.where(chosen)
    rounds = games.round - check.round_offset - check.first_place + 1
    games = replace(games, players=(games.players == defaults).astype(int), round=rounds)
    names = (results.names[check.engine], results.names[defaults])
    return replace(results, names=names, games=games, ids=results.ids[chosen], ends=results.ends[chosen])
