"""An engine against itself at nudged values, then a fresh test of the tuned values against the defaults."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct, field, structs

from arena.bots import engine_argument, ranges_of, words_to_paste
from arena.competitions.admission import admit
from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import rounds_for
from arena.errors import InputError
from arena.model import Block, Engine, Job, Record, Sprt, Tournament, roles
from arena.model.engine import NOT_ADMITTED
from arena.settings.options import Settings, sprt_values
from arena.stats.sprt import PairedTest
from arena.stats.tuning import Range, Trial, Tuner, lag_of
from arena.text import printable

if TYPE_CHECKING:
    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_TUNING_OPENINGS = 1500
_MOST_TEST_GAMES, _FEWEST_TEST_GAMES = 4000, 400
_LARGEST_TEST_BLOCK = 16
"""A block has at most this many pairs, since what is played past the verdict is wasted."""
_MOST_POINTS = 400
_MOST_CHARTS = 24


class _Test(Struct):
    engine: int
    pairs: int
    """Of tuning, before it."""
    first_place: int = field(name="first_round")
    last_place: int = field(name="last_round", default=0)
    """0 while it is open."""
    out_of_openings: bool = False
    round_offset: int = 0
    """What is added to the place of one of its pairs to give the round."""


class _Details(Struct):
    ranges: list[Range]
    tests: list[_Test] = []


class Tuning(Competition):
    """Tuning takes the odd openings, and tests take the even ones.

    A pair of games has a *place*, from 1, which gives its two ids. Its round seeds the engines, and so counts
    no earlier test: a run that is lengthened plays the games that a new one would.
    """

    schedule = "tuning"
    title = "Tuning"
    usual_games = 5000
    two_seats_only = "Use `arena sweep`."
    stops_early = plays_itself = True
    shows_standings = repeatable = False

    def __init__(self, run: Tournament) -> None:
        super().__init__(run)
        self._details = msgspec.convert({"ranges": []} | run.details, _Details)
        self._tuner, self._sprt = Tuner(self._details.ranges), run.sprt or Sprt()
        self._paired = PairedTest(self._sprt)
        self._untold: defaultdict[int, list[Record]] = defaultdict(list)
        """These tuning games, by place, wait for their pair or for earlier ones."""
        self._path: list[tuple[int, list[float]]] = []
        self._forfeits, self._first_forfeit = Counter[str](), dict[str, str]()
        self._owed = 0

    @classmethod
    def asked(cls, settings: Settings, keys: Sequence[str]) -> Settings:
        model = settings.model or Sprt().model
        return structs.replace(settings, schedule=cls.schedule, model=model, details={"keys": list(keys)})

    def begun(self) -> Tournament:
        if len(self.run.engines) != 1:
            raise InputError(f"tuning takes one engine, not {len(self.run.engines)}. Name the bot itself.")
        [engine] = self.run.engines
        ranges = ranges_of(engine, self.run.conditions, self.run.details["keys"])
        # These two never meet the rest, so the tuning games rate nobody.
        trials = (
            structs.replace(engine, id=NOT_ADMITTED, role=roles.Trial(), name=f"{engine.name}-trial-{side}")
            for side in "ab"
        )
        details = msgspec.to_builtins(_Details(ranges))
        return structs.replace(admit(self.run, trials), sprt=self._sprt, details=details)

    def lengthened(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        raise InputError("tuning takes no late entry. Start another run for it.")

    def needs(self, engine: int) -> bool:
        return True

    def start(self, run: OpenRun) -> int:
        tests = self._details.tests
        if tests and not tests[-1].last_place and tests[-1].pairs < self._pairs:
            tests[-1].last_place = max(tests[-1].first_place, _place(max(run.writer.stored_ids())))
            self._save(run)
        self.add(run.records())
        is_tested = self._test and self._test.last_place
        return 0 if is_tested else 2 * (self._pairs - self._tuner.pairs) + self._test_games

    def blocks(self, run: OpenRun) -> Iterator[Block | None]:
        self._owed = 1
        yield from self._tuning_blocks(run)
        yield from _wait(run)
        if self._tuner.pairs == self._pairs and (test := self._test or self._begin_test(run)).last_place == 0:
            yield from self._test_blocks(run, test)
            yield from _wait(run)

    def add(self, records: Iterable[Record]) -> None:
        test = self._test
        for record in records:
            job = record.job
            if job.options:
                self._untold[_place(job.id)].append(record)
                self._tell()
                if record.culprit:
                    self._forfeits[record.end] += 1
                    self._first_forfeit = self._first_forfeit or job.options[record.culprit - 1]
            elif test and test.engine in job.players:
                seat, number = job.players.index(test.engine), _place(job.id) - test.first_place + 1
                self._paired.add(
                    number, seat, record.scores[seat], job.opening or None, hash(tuple(record.moves))
                )
        self.over = self._paired.over
        self.status = f"Testing: LLR {self._paired.llr:.2f}" if test else f"So far: {_spelled(self._best())}"

    def stop(self, run: OpenRun) -> None:
        if not (test := self._test):
            self._owed = 2 * (self._pairs - self._tuner.pairs)
            return
        played = len(self._paired.rounds)
        self._owed = (
            0 if self.over or test.last_place or test.out_of_openings else self._test_games - 2 * played
        )
        if not (self._owed or test.last_place):
            test.last_place = test.first_place + max(self._paired.rounds or [1]) - 1
            run.stored -= run.writer.drop_rounds_after(test.last_place + test.round_offset)
            self._save(run)

    def unplayed(self, run: OpenRun) -> int:
        return self._owed

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.analysis.answer import Answer, Plot, Series
        from arena.competitions.comparison.answer import compute_comparison
        from arena.store.records import all_games

        if not self._details.ranges:  # A published report keeps the options to itself.
            return None
        told = Tuning(self.run)
        told.add(played.record for played in all_games(results, evals=False))
        ranges, path = self._details.ranges, [*told._path, (2 * told._tuner.pairs, told._tuner.values)]
        plots = tuple(
            Plot(
                f"option-{index + 1}",
                printable(each.name, 40),
                f"Its value through tuning, within {each.text(each.low)} to {each.text(each.high)}.",
                "Games played",
                "Value",
                [Series([games for games, _ in path], [values[index] for _, values in path])],
            )
            for index, each in enumerate(ranges[:_MOST_CHARTS])
        )
        best = told._best()
        table = [["Option", "Default", "Tuned", "Effect"]] + [
            [
                each.name,
                each.text(each.default) if each.outside is None else f"{each.outside:g}",
                best[each.name],
                "clear" if matters else "no difference seen",
            ]
            for each, matters in zip(ranges, told._tuner.matters, strict=True)
        ]
        options = {each.name: (int if each.whole else float)(best[each.name]) for each in ranges}
        if not (test := self._test):
            fields = {"verdict": "undecided", "forfeits": {}, "options": options}
            return Answer(
                "Tuning is not finished, so nothing has been tested.", plots=plots, fields=fields, table=table
            )
        sprt = structs.replace(self._sprt, out_of_openings=test.out_of_openings)
        tuned = self.run.engines[test.engine]
        answer = compute_comparison(
            _test_results(results, test, self._defaults.id), sprt, timed=tuned.limit.timed
        ).answer
        argument = engine_argument(tuned, self.run)
        paste = f"To use these values: {printable(words_to_paste(tuned, self.run))}"
        return replace(
            answer,
            support=" ".join([answer.support, *told._failures(), paste]),
            details=(*told._failures(), *answer.details),
            warnings=(*told._failures(), *answer.warnings),
            sentence=f"{answer}\n{paste}",
            plots=(*answer.plots, *plots),
            fields=answer.fields | {"options": options, "engine": argument},
            table=table,
        )

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"{self.run.games:,} to tune, and at most {self._test_games:,} to test"

    def own_settings(self) -> dict[str, object]:
        return {"options": self._details.ranges, **sprt_values(self._sprt)}

    def entered(self) -> Sequence[Engine]:
        return [self._defaults]

    def contestants(self) -> list[Engine]:
        return [engine for engine in self.run.playing if engine.id not in self._trials]

    @property
    def _defaults(self) -> Engine:
        return next(engine for engine in self.run.engines if engine.role == roles.Player())

    @cached_property
    def _trials(self) -> tuple[int, ...]:
        """The ids of the two entrants that play the tuning games."""
        return tuple(engine.id for engine in self.run.engines if engine.role == roles.Trial())

    @property
    def _pairs(self) -> int:
        return rounds_for(self.run.games, 2)

    @property
    def _test_games(self) -> int:
        return min(max(2 * self._pairs, _FEWEST_TEST_GAMES), _MOST_TEST_GAMES)

    @property
    def _test(self) -> _Test | None:
        """That of the values that the whole budget leads to."""
        return next((test for test in self._details.tests if test.pairs == self._pairs), None)

    def _place_of(self, pair: int) -> int:
        """The place of the tuning pair with this number, from 0."""
        before = (test for test in self._details.tests if test.pairs <= pair and test.last_place)
        return pair + 1 + sum(test.last_place - test.first_place + 1 for test in before)

    def _tuning_blocks(self, run: OpenRun) -> Iterator[Block | None]:
        pair, tuner = 0, self._tuner
        while (pair := max(pair, tuner.pairs)) < self._pairs:
            if not tuner.can_draw(pair):
                yield None
                if not (run.in_play or tuner.can_draw(pair)):
                    return
                continue
            # The pairs that may be under way at once are shared out, so that every worker has some.
            size = min(run.rounds_at_once(1, self._pairs - pair), max(lag_of(pair) // (2 * run.slots), 1))
            pairs = list(filter(tuner.can_draw, range(pair, pair + size)))
            pair += len(pairs)
            jobs = (job for each in pairs for job in self._tuning_pair(each, _tuning_opening(run, each)))
            if block := [job for job in jobs if not run.is_stored(job.id)]:
                yield block

    def _tuning_pair(self, pair: int, opening: tuple[str, ...]) -> Block:
        place = self._place_of(pair)
        if stored := self._untold.get(place):
            options = self._options_of_trials(stored[0])
        else:
            trial = self._tuner.trial(pair, Random(f"{self.run.conditions.seed} {pair}"))
            options = [self._texts(values) for values in trial]
        return [
            Job(2 * place - 1, pair + 1, self._trials, opening, tuple(options)),
            Job(2 * place, pair + 1, self._trials[::-1], opening, tuple(options[::-1])),
        ]

    def _begin_test(self, run: OpenRun) -> _Test:
        engine, tests = self._defaults, self._details.tests
        best = self._best()
        kept = {
            key: value
            for key, value in engine.options.items()
            if key.casefold() not in map(str.casefold, best)
        }
        seed_name = f"{engine.name}-tuned"
        name = f"{seed_name}-{len(tests) + 1}" if tests else seed_name
        # Each budget has its own stretch of rounds for its test, after those of any smaller one.
        place, first_round = self._place_of(self._pairs), self._pairs * _MOST_TEST_GAMES // 2 + 1
        tests.append(_Test(len(self.run.engines), self._pairs, place, round_offset=first_round - place))
        self._save(
            run,
            structs.replace(
                engine,
                id=NOT_ADMITTED,
                role=roles.Tuned(),
                name=name,
                seed_name=seed_name,
                options=kept | best,
            ),
        )
        return tests[-1]

    def _test_blocks(self, run: OpenRun, test: _Test) -> Iterator[Block]:
        done, most, table = 0, self._test_games // 2, (test.engine, self._defaults.id)
        while done < most and not test.out_of_openings:
            first, block = done, []
            done += min(run.rounds_at_once(1, most - done), _LARGEST_TEST_BLOCK)
            for pair in range(first, done):
                if run.openings.of_round(1) and not run.openings.has_new(2 * pair + 2):
                    test.out_of_openings = True
                    break
                place, opening = test.first_place + pair, run.openings.of_round(2 * pair + 2)
                block += [
                    Job(2 * place - 1 + turn, place + test.round_offset, seated, opening)
                    for turn, seated in enumerate((table, table[::-1]))
                ]
            if block := [job for job in block if not run.is_stored(job.id)]:
                yield block

    def _tell(self) -> None:
        """Tell the tuner the results in order, so that the stored games lead to the same values again."""
        tuner = self._tuner
        while len(self._untold.get(place := self._place_of(tuner.pairs), ())) == 2:
            pair = self._untold.pop(place)
            if tuner.pairs % max(self._pairs // _MOST_POINTS, 1) == 0:
                self._path.append((2 * tuner.pairs, tuner.values.copy()))
            first, second = (
                [float(each[option.name]) for option in tuner.ranges]
                for each in self._options_of_trials(pair[0])
            )
            tuner.add(
                Trial(first, second),
                sum(game.scores[game.job.players.index(self._trials[0])] for game in pair) / 2,
            )

    def _options_of_trials(self, record: Record) -> list[dict[str, str]]:
        return [record.job.options[record.job.players.index(trial)] for trial in self._trials]

    def _texts(self, values: Sequence[float]) -> dict[str, str]:
        return {each.name: each.text(value) for each, value in zip(self._details.ranges, values, strict=True)}

    def _best(self) -> dict[str, str]:
        return self._texts(self._tuner.best())

    def _failures(self) -> list[str]:
        kinds = ", ".join(f"{count:,} {end}" for end, count in self._forfeits.items())
        if not kinds:
            return []
        return [
            f"Some tuning games were forfeited ({kinds}), the first with {_spelled(self._first_forfeit)}."
        ]

    def _save(self, run: OpenRun, *newcomers: Engine) -> None:
        run.update(
            details=msgspec.to_builtins(self._details), engines=admit(run.tournament, newcomers).engines
        )
        self.run = run.tournament


def _place(game_id: int) -> int:
    return (game_id + 1) // 2


def _tuning_opening(run: OpenRun, pair: int) -> tuple[str, ...]:
    """The opening of the tuning pair with this number. If there are too few, they repeat in order."""
    index = pair % _TUNING_OPENINGS
    if not run.openings.has_new(2 * index + 1):
        usable = bisect_left(range(index), True, key=lambda each: not run.openings.has_new(2 * each + 1))
        index %= max(usable, 1)
    return run.openings.of_round(2 * index + 1)


def _wait(run: OpenRun) -> Iterator[None]:
    yield None
    while run.in_play:
        yield None


def _spelled(options: dict[str, str]) -> str:
    return printable(",".join(f"{key}={value}" for key, value in options.items()), 200)


def _test_results(results: "Results", test: _Test, defaults: int) -> "Results":
    """As those of a comparison."""
    chosen = (results.games.players == test.engine).any(axis=1)
    games = results.games.where(chosen)
    rounds = games.round - test.round_offset - test.first_place + 1
    games = replace(games, players=1 * (games.players == defaults), round=rounds)
    names = (results.names[test.engine], results.names[defaults])
    return replace(results, names=names, games=games, ids=results.ids[chosen], ends=results.ends[chosen])
