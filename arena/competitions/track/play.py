"""Checkpoints, each against the rungs nearest to it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, cycle
from numbers import Integral
from typing import TYPE_CHECKING

from msgspec import structs

from arena.bots import RATINGS, changed_files, held_on_the_ladder, require_ladder, rung_entry
from arena.competitions.admission import admit
from arena.competitions.again import completed_from
from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import rounds_for
from arena.competitions.track.checkpoints import checkpoint_entries
from arena.errors import InputError
from arena.model import Engine, Stage, Tournament
from arena.model.roles import Checkpoint
from arena.settings.options import Settings
from arena.text import printable

if TYPE_CHECKING:
    from arena.analysis.answer import Answer
    from arena.analysis.standings import Standings
    from arena.store.results import Results

_NEAR = 170
"""Elo. A rung further away than this tells too little, unless it is the nearest."""


def next_rungs(
    ratings: Mapping[int, float], estimate: float | None, played: int, wanted: int
) -> tuple[list[int], int]:
    """The rungs to play next and for how many rounds, after `played` of `wanted` pairs of games."""
    if estimate is None:
        chosen, pairs = sorted(ratings, key=ratings.__getitem__)[1::2], 1
    else:
        nearest, *others = sorted(ratings, key=lambda rung: abs(ratings[rung] - estimate))
        chosen, pairs = (
            [nearest, *(each for each in others[:1] if abs(ratings[each] - estimate) < _NEAR)],
            played,
        )
    chosen = chosen[: wanted - played]
    return chosen, max(min(pairs, wanted - played) // len(chosen), 1)


class Track(Competition):
    """Each entrant is a `Rung` or a `Checkpoint`."""

    schedule = "track"
    title = "Tracking"
    usual_games = 200
    usual_seed = 0
    two_seats_only = "Use `arena run` with one engine."
    grows = True
    shows_standings = repeatable = waits_for_unplayed = False

    @classmethod
    def asked(cls, settings: Settings, steps: Sequence[int]) -> Settings:
        if len(steps) not in (0, 1, len(settings.engines)):
            raise InputError("give --step once, or once for each ENGINE.")
        if not all(isinstance(step, Integral) and step >= 0 for step in steps):
            raise InputError("a step is a whole number from 0 up.")
        if steps and not settings.engines:
            raise InputError("give the ENGINE that --step is for.")
        entries = tuple(
            structs.replace(entry, role=Checkpoint(int(step)))
            for entry, step in zip(settings.engines, cycle(steps))
        )
        return structs.replace(settings, schedule=cls.schedule, engines=entries or settings.engines)

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        require_ladder(game := settings.load_game().spec)
        if not settings.engines:
            raise InputError(
                "give an engine to rate. For example: arena track runs/net model.onnx --step 1000"
            )
        checkpoints = checkpoint_entries(settings, settings.games or cls.usual_games, [], Counter())
        return structs.replace(settings, game=game, engines=(*map(rung_entry, RATINGS[game]), *checkpoints))

    def begun(self) -> Tournament:
        rungs = [engine for engine in self.run.engines if not isinstance(engine.role, Checkpoint)]
        run = self.joined_by([engine for engine in self.run.engines if engine not in rungs])
        return run.with_engines(held_on_the_ladder(run.conditions.game, rungs))

    def lengthened(self, games: int) -> Tournament:
        longer = (
            structs.replace(self.run.engines[entrant], role=Checkpoint(role.step, max(role.games, games)))
            for entrant, role in self._checkpoints().items()
        )
        return structs.replace(self.run.with_engines(longer), games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        if not all(isinstance(engine.role, Checkpoint) for engine in newcomers):
            raise InputError("a checkpoint needs a step. Add it with: arena track DIR ENGINE --step N")
        # Its name depends on what the folder already holds, and its games must not.
        return self.run.with_engines(structs.replace(each, seed_name="checkpoint") for each in newcomers)

    def asked_again(self, settings: Settings, played: Counter[int]) -> tuple[Tournament, Settings]:
        """Training overwrites its files, so earlier checkpoints retire once they have played."""
        settings = completed_from(self.run, settings)
        if not settings.engines:
            return self.run, settings
        games, leaving, notes = settings.games or self.usual_games, [], []
        for entrant, role in self._checkpoints().items():
            if played[entrant] >= role.games:
                leaving.append(entrant)
            elif changed_files(engine := self.run.engines[entrant]):
                leaving.append(entrant)
                notes.append(
                    f"{printable(engine.name)} has only {played[entrant]:,} of its {role.games:,} games, as "
                    "its files were overwritten before it had played the rest."
                )
        entries = checkpoint_entries(settings, games, self.run.engines, played)
        run = structs.replace(admit(self.run, (), leaving), games=games, notes=(*self.run.notes, *notes))
        return run, structs.replace(settings, engines=entries, games=None)

    def needs(self, engine: int) -> bool:
        return engine in self.run.anchors

    def contestants(self) -> list[Engine]:
        return [engine for engine in self.run.engines if isinstance(engine.role, Checkpoint)]

    def start(self, run: OpenRun) -> int:
        scheduled = self._scheduled_pairs()
        return self.unplayed(run) + 2 * sum(
            max(rounds_for(role.games, 2) - scheduled[entrant], 0)
            for entrant, role in self._checkpoints().items()
        )

    def next_stage(self, run: OpenRun) -> Stage | None:
        from arena.analysis.scale import rating_of
        from arena.store.results import load_results

        scheduled, rungs = self._scheduled_pairs(), self.run.anchors
        games = load_results(run.folder, check=False).games
        for entrant, role in self._checkpoints().items():
            pairs, wanted = scheduled[entrant], rounds_for(role.games, 2)
            if pairs >= wanted:
                continue
            rating = rating_of(games, entrant, rungs)
            if (rating.games if rating else 0) == 2 * pairs:
                chosen, rounds = next_rungs(rungs, rating.elo if rating else None, pairs, wanted)
                by_table = self.games().rounds_by_table()
                done = max((last for table, last in by_table.items() if entrant in table), default=0)
                return Stage(
                    first_round=done + 1,
                    last_round=done + rounds,
                    engines=len(self.run.engines),
                    tables=tuple((rung, entrant) for rung in chosen),
                )
        return None

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.analysis.answer import Answer, Plot, Series
        from arena.analysis.scale import misfits, rating_of, scale_caveat

        rungs, rows, ratings = self.run.anchors, [], {}
        for engine in self.run.engines:
            if isinstance(engine.role, Checkpoint) and (rating := rating_of(results.games, engine.id, rungs)):
                ratings[engine.id] = rating
                rows.append((engine.role.step, results.names[engine.id], rating))
        if not ratings:
            return None
        rows.sort(key=lambda row: row[0])
        series = Series(
            [step for step, _, _ in rows],
            [each.elo for _, _, each in rows],
            "joined",
            intervals=[
                None if each.low is None or each.high is None else (each.low, each.high)
                for _, _, each in rows
            ],
            hollow=[each.low is None for _, _, each in rows],
        )
        caption = "Each bar is a 95% interval. The scale is the ladder's, on which random play is 0."
        latest = max(ratings)
        warnings = misfits(results.games, {latest: ratings[latest].elo}, rungs, results.names)
        return Answer(
            f"{printable(results.names[latest], 80)} is at {ratings[latest]}.",
            " ".join(filter(None, [*warnings, scale_caveat(self.run)])),
            plots=(Plot("track", "Strength through training", caption, "Step", "Elo", [series]),),
            fields=[
                {"name": name, "step": step}
                | {key: value and round(value, 3) for key, value in each._asdict().items()}
                for step, name, each in rows
            ],
            table=[
                ["Checkpoint", "Step", "Rating", "Games"],
                *([name, f"{step:,}", str(each), str(each.games)] for step, name, each in rows),
            ],
        )

    def terms(self) -> Iterator[tuple[str, str]]:
        yield "Games", f"{self.run.games:,} for the latest checkpoint"

    @property
    def planned(self) -> int:
        return 0

    def _checkpoints(self) -> dict[int, Checkpoint]:
        """Give the roles of the checkpoints that have not retired, by id."""
        return {each.id: each.role for each in self.run.playing if isinstance(each.role, Checkpoint)}

    def _scheduled_pairs(self) -> Counter[int]:
        """Count the pairs of games that the stages so far give each entrant, by id."""
        pairs = Counter[int]()
        for stage in self.run.stages:
            for entrant in chain.from_iterable(stage.tables or ()):
                pairs[entrant] += stage.last_round - stage.first_round + 1
        return pairs
