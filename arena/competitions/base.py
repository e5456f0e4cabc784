"""What a competition is: which games are owed, given those that are stored, and what the answer is."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from msgspec import structs

from arena.competitions.open_run import OpenRun
from arena.competitions.schedule import Schedule, rounds_for
from arena.games import load_game
from arena.model import Block, Engine, Record, Stage, Tournament
from arena.model.roles import Challenger
from arena.settings.entry import Entry
from arena.settings.options import Settings

if TYPE_CHECKING:
    from arena.analysis.answer import Answer, Handouts
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class Competition:
    """It keeps nothing that the run's database does not hold. As it stands, all play all in whole rounds."""

    schedule: ClassVar[str] = "roundrobin"
    title: ClassVar[str] = "Round robin"
    command: ClassVar[str] = "run"
    usual_games: ClassVar[int] = 20
    first_plays_all: ClassVar[bool] = False
    two_seats_only: ClassVar[str] = ""
    """If so, what to do instead."""
    stops_early: ClassVar[bool] = False
    shows_standings: ClassVar[bool] = True
    """Otherwise its answer stands alone, and is given even where there is no report."""
    plays_itself: ClassVar[bool] = False
    has_bracket: ClassVar[bool] = False
    usual_seed: ClassVar[int | None] = None
    grows: ClassVar[bool] = False
    """Its command, given a folder that holds such a run, adds to it."""
    takes_a_class: ClassVar[bool] = False
    """Whether a course's download, or a folder with a roster, is read as people's work."""
    repeatable: ClassVar[bool] = True
    """Whether a TOML file or a command can say it all."""
    waits_for_unplayed: ClassVar[bool] = True
    """Whether a game that cannot be played holds up later stages."""

    has_private_results: ClassVar[bool] = False
    """Whether a person's results give their mark away, so that no published report may name anybody."""

    def __init__(self, run: Tournament) -> None:
        self.run = run
        self.over = False
        """It wants no more games, not even those under way."""
        self.status = ""
        """A few words on where it stands."""

    # Setting up

    @classmethod
    def fits(cls, run: Settings | Tournament) -> bool:
        return (run.schedule or "roundrobin") == cls.schedule

    @classmethod
    def prepared(cls, settings: Settings) -> Settings:
        """The settings with every entry that is to play. Raises `InputError` before anything is started."""
        return settings

    def begun(self) -> Tournament:
        """A new run, whose entrants have been admitted, with its first stage."""
        return self._with_rounds(1, rounds_for(self.run.games, self.seats))

    def lengthened(self, games: int) -> Tournament:
        planned, wanted = rounds_for(self.run.games, self.seats), rounds_for(games, self.seats)
        return structs.replace(self._with_rounds(planned + 1, wanted), games=games)

    def joined_by(self, newcomers: Sequence[Engine]) -> Tournament:
        """The run with the games on which these entrants, which have just been admitted, catch up."""
        if not newcomers:
            return self.run
        stage = Stage(
            first_round=1,
            last_round=self._rounds_to_catch_up(),
            engines=len(self.run.engines),
            newcomers_from=min(engine.id for engine in newcomers),
        )
        return structs.replace(self.run, stages=(*self.run.stages, stage))

    def asked_again(self, settings: Settings, played: Counter[int]) -> tuple[Tournament, Settings]:
        """Turn the command of a kind that grows into the run's new terms and the entries to admit.

        `played` counts the stored games of each entrant. Raises `InputError` before anything is started.
        """
        return self.run, settings

    def named_in_full(self, settings: Settings) -> list[Engine]:
        """The entrants that the kind's command lists every time, so that one which it leaves out retires."""
        return []

    def needs(self, engine: int) -> bool:
        """Whether the entrant with this id plays in every game, so that no other can take its place."""
        return isinstance(self.run.engines[engine].role, Challenger)

    def ended(self) -> str:
        """Why there is nothing more to play, however it is resumed; empty if there may be."""
        return ""

    # Playing

    def start(self, run: OpenRun) -> int:
        """Takes in what is stored, and returns how many games are owed at most."""
        return self.unplayed(run)

    def blocks(self, run: OpenRun) -> Iterator[Block | None]:
        """The games that are owed. None means that there are no more until some have come back."""
        first_stage = 0
        while True:
            self.run = run.tournament
            yield from self.games().blocks(
                run.openings.of_round, run.is_stored, partial(self.rounds_at_once, run), first_stage
            )
            first_stage = len(self.run.stages)
            # A stage is chosen only once every earlier game is in, so the order in which they end cannot
            # matter.
            yield None
            while run.in_play:
                yield None
            if (self.unplayed(run) and self.waits_for_unplayed) or not (stage := self.next_stage(run)):
                return
            run.update(stages=(*run.tournament.stages, stage))

    def rounds_at_once(self, run: OpenRun, tables: int, left: int) -> int:
        return run.rounds_at_once(tables, left)

    def next_stage(self, run: OpenRun) -> Stage | None:
        """Choose the games that follow, once all that were scheduled are in. None ends the run."""
        return None

    def forfeits(self, block: Block) -> list[Record]:
        """All of the block's games as forfeits, if they are not worth waiting for; otherwise none."""
        return []

    def is_yardstick(self, engine: int) -> bool:
        """Whether others are measured against this entrant, so that a game which it forfeits is void."""
        return False

    def settled(self, records: list[Record]) -> list[Record]:
        """Take in games that have ended, and return those to store. Any others may be returned later."""
        return records

    def add(self, records: Iterable[Record]) -> None:
        """These games have just been stored."""

    def set_aside(self, engine: int) -> None:
        """The entrant with this id no longer starts, so its games will not come back."""

    def stop(self, run: OpenRun) -> None:
        """Play has run its course."""

    def unplayed(self, run: OpenRun) -> int:
        self.run = run.tournament
        if self.run.retired:
            return sum(map(len, self.games().blocks(is_stored=run.is_stored)))
        return self.games().last_id - run.stored

    # Reporting

    def answer(self, results: "Results", standings: "Standings") -> "Answer | None":
        """None if the standings say it all."""
        return None

    def contestants(self) -> list[Engine]:
        """Those that may qualify for a final."""
        return self.run.playing

    def to_grade(self, results: "Results") -> list[int]:
        """The ids of the games that its handouts need graded."""
        return []

    def handouts(self, results: "Results") -> "Handouts | None":
        """What it writes besides the report."""
        return None

    def terms(self) -> Iterator[tuple[str, str]]:
        """Rows for the report's table of settings."""
        yield "Games", f"{self.run.games:,} for each {'pairing' if self.seats == 2 else 'table'}"

    def own_settings(self) -> dict[str, object]:
        """The keys that make a run this one, besides those that all have."""
        return {}

    def entered(self) -> Sequence[Engine]:
        """Its engines, less any that it adds as it goes."""
        return self.run.engines

    def as_entered(self, entries: list[tuple[Engine, Entry]]) -> list[tuple[Engine, Entry]]:
        """The entries that `prepared` would turn into these."""
        return entries

    @property
    def planned(self) -> int:
        """The games of the whole run; 0 if that is not known."""
        return 0 if self.run.retired or self.stops_early else self.games().last_id

    @property
    def seats(self) -> int:
        return load_game(self.run.conditions.game).seats

    def games(self) -> Schedule:
        return Schedule(self.run, self.seats, gauntlet=self.first_plays_all)

    def _rounds_to_catch_up(self) -> int:
        return self.games().rounds

    def _with_rounds(self, first: int, last: int) -> Tournament:
        stage = Stage(first_round=first, last_round=last, engines=len(self.run.engines))
        return structs.replace(self.run, stages=(*self.run.stages, stage)) if last >= first else self.run
