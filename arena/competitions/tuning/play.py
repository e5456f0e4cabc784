"""A tuning plays its budget of games between two trial entrants, and then one check of the result."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from msgspec import structs

from arena.bots import ranges_of
from arena.competitions.admission import admit
from arena.competitions.planner import Planner
from arena.competitions.scheduler import Scheduler
from arena.competitions.tuning.search import (
    MOST_CHECK_GAMES,
    Search,
    defaults_of,
    last_check,
    most_check_games,
    place_of_game,
    spell_options,
)
from arena.errors import InputError
from arena.model import Block, Engine, Job, Record, Tournament, roles
from arena.model.engine import NOT_ADMITTED
from arena.model.kinds import Tuning, TuningCheck
from arena.settings.options import Settings, sprt_values
from arena.stats.sprt import PairedTest
from arena.stats.tuning import lag_of

_TUNING_OPENINGS = 1500
_MOST_PAIRS_A_CHECK_BLOCK = 16
"""The check's blocks are kept this small because whatever is played past its verdict is wasted."""


def tuning_settings(settings: Settings, keys: Sequence[str]) -> Settings:
    """Return the settings of a run that tunes these options, each given as `KEY` or `KEY=LOW..HIGH`."""
    return structs.replace(settings, chosen_kind=Tuning(test=settings.sprt, keys=tuple(keys)))


class TuningPlanner(Planner[Tuning]):
    late_entry_refusal = "tuning takes no late entry. Start another run for it."

    def begin(self) -> Tournament:
        """Ask the engine for the ranges of its options, and admit the two copies that play the trials."""
        if len(self.run.engines) != 1:
            raise InputError(f"tuning takes one engine, not {len(self.run.engines)}. Name the bot itself.")
        [engine] = self.run.engines
        ranges = tuple(ranges_of(engine, self.run.conditions, self.kind.keys))
        # These two never meet the rest, so the tuning games rate nobody.
        trials = (
            structs.replace(engine, id=NOT_ADMITTED, role=roles.Trial(), name=f"{engine.name}-trial-{side}")
            for side in "ab"
        )
        return structs.replace(admit(self.run, trials), kind=Tuning(test=self.kind.test, ranges=ranges))

    def own_settings(self) -> dict[str, object]:
        return {"options": self.kind.ranges, **sprt_values(self.kind.test)}

    def entered(self) -> Sequence[Engine]:
        return [defaults_of(self.run)]

    def contestants(self) -> list[Engine]:
        return [engine for engine in self.run.playing if engine.role != roles.Trial()]


class TuningScheduler(Scheduler[Tuning]):
    """This scheduler gives the odd openings to the tuning games, and the even ones to the check.

    A pair's place gives the ids of its games. Its round seeds the engines, and so counts no earlier check:
    a run that is lengthened plays the games that a new one would.
    """

    def start(self) -> int:
        self._close_outgrown_check()
        self._search, self._paired = Search(self.tournament, self.kind), PairedTest(self.kind.test)
        self._owed, self._out_of_openings = 0, False
        self.add(self.run.records())
        if self._check and self._check.last_place:
            return 0
        return 2 * (self._search.budget - self._search.tuner.pairs) + most_check_games(self.tournament)

    def blocks(self) -> Iterator[Block | None]:
        yield from self._tuning_blocks()
        yield from self.wait_for_games()
        if self._search.tuner.pairs == self._search.budget:
            check = self._check or self._begin_check()
            if not check.last_place:
                yield from self._check_blocks(check)
                yield from self.wait_for_games()

    def add(self, records: Iterable[Record]) -> None:
        check, paired = self._check, self._paired
        for record in records:
            job = record.job
            if job.options:
                self._search.add(record)
            elif check and check.engine in job.players:
                seat, number = job.players.index(check.engine), place_of_game(job.id) - check.first_place + 1
                paired.add(number, seat, record.scores[seat], job.opening or None, hash(tuple(record.moves)))
        self.is_over = paired.over
        best = self._search.best
        self.status = f"Testing: LLR {paired.llr:.2f}" if check else f"So far: {spell_options(best())}"

    def stop(self) -> None:
        if not (check := self._check):
            self._owed = 2 * (self._search.budget - self._search.tuner.pairs)
        elif not check.last_place:
            if not (self.is_over or self._out_of_openings):
                self._owed = most_check_games(self.tournament) - 2 * len(self._paired.rounds)
            if not self._owed:
                last = check.first_place + max(self._paired.rounds or [1]) - 1
                self.run.drop_rounds_after(last + check.round_offset)
                self._store(structs.replace(check, last_place=last, out_of_openings=self._out_of_openings))

    def count_unplayed(self) -> int:
        return self._owed

    @property
    def _check(self) -> TuningCheck | None:
        return last_check(self.tournament, self.kind)

    def _close_outgrown_check(self) -> None:
        """End a check that was still being played when the run was lengthened, so that tuning can go on."""
        if self.kind.checks and not (check := self.kind.checks[-1]).last_place and check != self._check:
            last = max(check.first_place, place_of_game(self.run.last_stored_id()))
            self._store(structs.replace(check, last_place=last))

    def _tuning_blocks(self) -> Iterator[Block | None]:
        run, pair, tuner, budget = self.run, 0, self._search.tuner, self._search.budget
        while (pair := max(pair, tuner.pairs)) < budget:
            if not tuner.can_draw(pair):
                yield None
                if not (run.in_play or tuner.can_draw(pair)):
                    return
                continue
            # The pairs that may be under way at once are shared out, so that every worker has some.
            size = min(run.rounds_at_once(1, budget - pair), max(lag_of(pair) // (2 * run.slots), 1))
            pairs = list(filter(tuner.can_draw, range(pair, pair + size)))
            pair += len(pairs)
            if block := [
                job for each in pairs for job in self._tuning_pair(each) if not run.is_stored(job.id)
            ]:
                yield block

    def _tuning_pair(self, pair: int) -> Block:
        search, opening = self._search, self._tuning_opening(pair)
        place, options = search.place_of_pair(pair), search.options_for(pair)
        return [
            Job(2 * place - 1, pair + 1, search.trials, opening, tuple(options)),
            Job(2 * place, pair + 1, search.trials[::-1], opening, tuple(options[::-1])),
        ]

    def _tuning_opening(self, pair: int) -> tuple[str, ...]:
        """Return the opening of the tuning pair with this number. Too few openings repeat in order."""
        openings, index = self.run.openings, pair % _TUNING_OPENINGS
        if not openings.has_new(2 * index + 1):
            usable = bisect_left(range(index), True, key=lambda each: not openings.has_new(2 * each + 1))
            index %= max(usable, 1)
        return openings.of_round(2 * index + 1)

    def _begin_check(self) -> TuningCheck:
        """Admit the engine with the best values that were found, and store the start of its check."""
        engine, best, budget = defaults_of(self.tournament), self._search.best(), self._search.budget
        tuned_keys = set(map(str.casefold, best))
        kept = {key: value for key, value in engine.options.items() if key.casefold() not in tuned_keys}
        seed_name = f"{engine.name}-tuned"
        name = f"{seed_name}-{len(self.kind.checks) + 1}" if self.kind.checks else seed_name
        tuned = structs.replace(
            engine, id=NOT_ADMITTED, role=roles.Tuned(), name=name, seed_name=seed_name, options=kept | best
        )
        # Each budget has its own stretch of rounds for its check, after those of any smaller one.
        place, first_round = self._search.place_of_pair(budget), budget * MOST_CHECK_GAMES // 2 + 1
        check = TuningCheck(
            engine=len(self.tournament.engines),
            pairs=budget,
            first_place=place,
            round_offset=first_round - place,
        )
        self._store(check, tuned)
        return check

    def _check_blocks(self, check: TuningCheck) -> Iterator[Block]:
        run, table = self.run, (check.engine, defaults_of(self.tournament).id)
        done, most = 0, most_check_games(self.tournament) // 2
        while done < most and not self._out_of_openings:
            first, block = done, []
            done += min(run.rounds_at_once(1, most - done), _MOST_PAIRS_A_CHECK_BLOCK)
            for pair in range(first, done):
                if run.openings.of_round(1) and not run.openings.has_new(2 * pair + 2):
                    self._out_of_openings = True
                    break
                place, opening = check.first_place + pair, run.openings.of_round(2 * pair + 2)
                block += [
                    Job(2 * place - 1 + turn, place + check.round_offset, seated, opening)
                    for turn, seated in enumerate((table, table[::-1]))
                ]
            if block := [job for job in block if not run.is_stored(job.id)]:
                yield block

    def _store(self, check: TuningCheck, *newcomers: Engine) -> None:
        """Store a check that is new or has changed, in one write with any entrant that it needs."""
        earlier = (each for each in self.kind.checks if each.pairs != check.pairs)
        kind = structs.replace(self.kind, checks=(*earlier, check))
        self.run.update(kind=kind, engines=admit(self.tournament, newcomers).engines)
