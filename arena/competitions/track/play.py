"""A track plays each checkpoint against the rungs nearest to it.

Each entrant is a `Rung` or a `Checkpoint`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, cycle
from numbers import Integral

from msgspec import structs

from arena.bots import RATINGS, changed_files, held_on_the_ladder, require_ladder, rung_entry
from arena.competitions.admission import admit
from arena.competitions.again import complete_from
from arena.competitions.planner import GrowingPlanner
from arena.competitions.schedule import rounds_for
from arena.competitions.scheduler import Scheduler
from arena.competitions.track.checkpoints import checkpoint_entries
from arena.errors import InputError
from arena.model import Engine, Stage, Tournament
from arena.model.kinds import Track
from arena.model.roles import Checkpoint
from arena.settings.options import Settings
from arena.text import printable

USUAL_GAMES = 200
_NEAR_ELO = 170
"""A rung further than this from a checkpoint's rating tells too little, unless it is the nearest."""


def track_settings(settings: Settings, steps: Sequence[int]) -> Settings:
    """Return the settings of a track whose engines are checkpoints, at these steps if any are given."""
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
    return structs.replace(settings, chosen_kind=Track(), engines=entries or settings.engines)


def next_rungs(
    ratings: Mapping[int, float], estimate: float | None, played: int, wanted: int
) -> tuple[list[int], int]:
    """Choose the rungs that a checkpoint plays next, and for how many rounds.

    `ratings` has each rung's Elo by its id. The checkpoint has played `played` of its `wanted` pairs of
    games, which rate it at `estimate`.
    """
    if estimate is None:
        chosen, pairs = sorted(ratings, key=ratings.__getitem__)[1::2], 1
    else:
        nearest, *others = sorted(ratings, key=lambda rung: abs(ratings[rung] - estimate))
        chosen, pairs = (
            [nearest, *(each for each in others[:1] if abs(ratings[each] - estimate) < _NEAR_ELO)],
            played,
        )
    chosen = chosen[: wanted - played]
    return chosen, max(min(pairs, wanted - played) // len(chosen), 1)


class TrackPlanner(GrowingPlanner[Track]):
    @classmethod
    def prepare(cls, settings: Settings) -> Settings:
        require_ladder(game := settings.load_game().spec)
        if not settings.engines:
            raise InputError(
                "give an engine to rate. For example: arena track runs/net model.onnx --step 1000"
            )
        checkpoints = checkpoint_entries(settings, settings.games or USUAL_GAMES, [], Counter())
        return structs.replace(settings, game=game, engines=(*map(rung_entry, RATINGS[game]), *checkpoints))

    def begin(self) -> Tournament:
        rungs = [engine for engine in self.run.engines if not isinstance(engine.role, Checkpoint)]
        run = self.take_in([engine for engine in self.run.engines if engine not in rungs])
        return run.with_engines(held_on_the_ladder(run.conditions.game, rungs))

    def lengthen(self, games: int) -> Tournament:
        longer = (
            structs.replace(self.run.engines[entrant], role=Checkpoint(role.step, max(role.games, games)))
            for entrant, role in _checkpoints(self.run).items()
        )
        return structs.replace(self.run.with_engines(longer), games=games)

    def take_in(self, newcomers: Sequence[Engine]) -> Tournament:
        if not all(isinstance(engine.role, Checkpoint) for engine in newcomers):
            raise InputError("a checkpoint needs a step. Add it with: arena track DIR ENGINE --step N")
        # A checkpoint's name depends on what the folder already holds, and its games must not.
        return self.run.with_engines(structs.replace(each, seed_name="checkpoint") for each in newcomers)

    def revise(self, settings: Settings, played: Counter[int]) -> tuple[Tournament, Settings]:
        """Add the command's checkpoints. Earlier ones retire, because training overwrites their files."""
        settings = complete_from(self.run, settings)
        if not settings.engines:
            return self.run, settings
        games, leaving, notes = settings.games or self.run.games or USUAL_GAMES, [], []
        for entrant, role in _checkpoints(self.run).items():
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

    def needs(self, entrant: int) -> bool:
        return entrant in self.run.anchors

    def contestants(self) -> list[Engine]:
        return [engine for engine in self.run.engines if isinstance(engine.role, Checkpoint)]


class TrackScheduler(Scheduler[Track]):
    waits_for_unplayed = False

    def start(self) -> int:
        scheduled = self._scheduled_pairs()
        return self.count_unplayed() + 2 * sum(
            max(rounds_for(role.games, 2) - scheduled[entrant], 0)
            for entrant, role in _checkpoints(self.tournament).items()
        )

    def next_stage(self) -> Stage | None:
        from arena.analysis.scale import rating_of

        scheduled, rungs = self._scheduled_pairs(), self.tournament.anchors
        games = self.run.results().games
        for entrant, role in _checkpoints(self.tournament).items():
            pairs, wanted = scheduled[entrant], rounds_for(role.games, 2)
            if pairs >= wanted:
                continue
            rating = rating_of(games, entrant, rungs)
            if (rating.games if rating else 0) == 2 * pairs:
                chosen, rounds = next_rungs(rungs, rating.elo if rating else None, pairs, wanted)
                by_table = self.schedule.rounds_by_table()
                done = max((last for table, last in by_table.items() if entrant in table), default=0)
                return Stage(
                    first_round=done + 1,
                    last_round=done + rounds,
                    engines=len(self.tournament.engines),
                    tables=tuple((rung, entrant) for rung in chosen),
                )
        return None

    def _scheduled_pairs(self) -> Counter[int]:
        """Count the pairs of games that the stages so far give each entrant, by id."""
        pairs = Counter[int]()
        for stage in self.tournament.stages:
            for entrant in chain.from_iterable(stage.tables or ()):
                pairs[entrant] += stage.last_round - stage.first_round + 1
        return pairs


def _checkpoints(run: Tournament) -> dict[int, Checkpoint]:
    """Return the roles of the checkpoints that have not retired, by id."""
    return {each.id: each.role for each in run.playing if isinstance(each.role, Checkpoint)}
