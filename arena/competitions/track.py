"""Checkpoints, each against the rungs nearest to it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING

from msgspec import structs

from arena.bots.finding import find_bots
from arena.bots.ladder import RATINGS, RUNGS, ladder_anchors, require_ladder, rung_entry
from arena.bots.versions import changed_files
from arena.competitions.base import Competition
from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import rounds_for
from arena.errors import InputError
from arena.model import Engine, Stage, Tournament
from arena.settings.options import Settings
from arena.text import printable, quoted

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
    """The run's first engines are the rungs, and `details` has the `steps` of the others, by name."""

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
        return structs.replace(settings, schedule=cls.schedule, details={"given": list(map(int, steps))})

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        require_ladder(game := settings.load_game().spec)
        if not settings.engines:
            raise InputError(
                "give an engine to rate. For example: arena track runs/net model.onnx --step 1000"
            )
        settings = _with_steps(settings, {})
        return structs.replace(
            settings, game=game, engines=(*map(rung_entry, RATINGS[game]), *settings.engines)
        )

    def begun(self) -> Tournament:
        rungs = [engine for engine in self.run.engines if engine.name not in self._steps]
        return structs.replace(self.run, anchors=ladder_anchors(self.run.conditions.game, rungs))

    def lengthened(self, games: int) -> Tournament:
        return structs.replace(self.run, games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        if any(engine.name not in self._steps for engine in newcomers):
            raise InputError("a checkpoint needs a step. Add it with: arena track DIR ENGINE --step N")
        return structs.replace(self.run, engines=(*self.run.engines, *newcomers))

    def amended(self, settings: Settings) -> tuple[Tournament, Settings]:
        """Training overwrites its files, so earlier checkpoints are retired once they have played."""
        if not settings.engines:
            return self.run, settings
        settings, played = _with_steps(settings, self._steps), self._pairs()
        retired = [
            index
            for index in self._checkpoints()
            if 2 * played[index] >= self.run.games or changed_files(self.run.engines[index])
        ]
        run = structs.replace(
            self.run,
            details=settings.details,
            retired=(*self.run.retired, *retired),
            games=settings.games or self.usual_games,
        )
        return run, settings

    def start(self, run: OpenRun) -> int:
        played = self._pairs()
        return self.unplayed(run) + 2 * sum(
            max(self._wanted - played[each], 0) for each in self._checkpoints()
        )

    def next_stage(self, run: OpenRun) -> Stage | None:
        from arena.analysis.scale import rating_of
        from arena.store.results import load_results

        played, games = self._pairs(), load_results(run.folder, check=False).games
        for index in self._checkpoints():
            rating = rating_of(games, index, self._rungs)
            if played[index] < self._wanted and (rating.games if rating else 0) == 2 * played[index]:
                rungs, rounds = next_rungs(
                    self._rungs, rating.elo if rating else None, played[index], self._wanted
                )
                done = max(
                    [last for table, last in self.games().rounds_by_table().items() if index in table] or [0]
                )
                tables = tuple((rung, index) for rung in rungs)
                return Stage(first_round=done + 1, last_round=done + rounds, engines=index + 1, tables=tables)
        return None

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        from arena.analysis.answer import Answer, Plot, Series
        from arena.analysis.scale import misfits, rating_of, scale_caveat

        ratings = {
            index: rating
            for index, name in enumerate(results.names)
            if name in self._steps and (rating := rating_of(results.games, index, self._rungs))
        }
        if not ratings:
            return None
        rows = sorted(
            (
                (self._steps[results.names[index]], results.names[index], each)
                for index, each in ratings.items()
            ),
            key=lambda row: row[0],
        )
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
        warnings = misfits(results.games, {latest: ratings[latest].elo}, self._rungs, results.names)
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

    @property
    def _steps(self) -> dict[str, int]:
        return dict(self.run.details.get("steps", {}))

    @property
    def _wanted(self) -> int:
        return rounds_for(self.run.games, 2)

    @property
    def _rungs(self) -> dict[int, float]:
        anchors = self.run.anchors
        return {
            index: anchors[each.name] for index, each in enumerate(self.run.engines) if each.name in anchors
        }

    def _checkpoints(self) -> list[int]:
        """Those that still play."""
        return sorted(set(range(len(self.run.engines))) - {*self._rungs, *self.run.retired})

    def _pairs(self) -> Counter[int]:
        """By checkpoint, those that have been scheduled."""
        pairs = Counter[int]()
        for stage in self.run.stages:
            pairs[stage.engines - 1] += (stage.last_round - stage.first_round + 1) * len(stage.tables or ())
        return pairs


def _with_steps(settings: Settings, known: dict[str, int]) -> Settings:
    """With each bot under a name of its own, which `details` maps to its step."""
    steps, entries, given = dict(known), [], settings.details["given"]
    for number, entry in enumerate(settings.engines):
        found = find_bots(structs.replace(settings, engines=(entry,)))
        if not found.is_one_bot:
            raise InputError(
                f"{quoted(entry.program)} is a folder of bots. Name each checkpoint, as with DIR/*."
            )
        name = found.bots[0].name
        numbers = [int(digits) for digits in re.findall(r"\d{1,15}", name) if not found.bots[0].bundled]
        if given:
            step = given[number % len(given)]
        else:
            step = (
                numbers[-1]
                if numbers and numbers[-1] not in steps.values()
                else max([0, *steps.values()]) + 1
            )
        if step in known.values():
            raise InputError(f"step {step} is already in {settings.out}. Give another --step.")
        while name in steps or name in RUNGS:
            name += f"@{step}"
        steps[name] = step
        entries.append(structs.replace(entry, name=name))
    return structs.replace(settings, engines=tuple(entries), details={"steps": steps})
