"""A presenter says what the stored games of a run show."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Generic, cast

from arena.analysis.answer import Answer, Handouts
from arena.competitions.planner import OwnKind
from arena.competitions.schedule import schedule_of
from arena.model import Tournament

if TYPE_CHECKING:
    from arena.analysis.standings import Standings
    from arena.store.results import Results


class Presenter(Generic[OwnKind]):
    """A presenter works out a run's answer from its stored games. This one leaves it to the standings.

    When play ends, the arena grades the games that `games_to_grade` names, writes the `handouts`, and shows
    the `answer`. A report may also be made at any other time, so every method must work on a run that is
    unfinished, and must start no engine. A subclass imports NumPy only inside its methods, since its module
    is loaded before the first game.
    """

    def __init__(self, run: Tournament) -> None:
        self.run = run
        self.kind = cast(OwnKind, run.kind)

    def answer(self, results: "Results", standings: "Standings") -> Answer | None:
        """Return what the run has shown, or None if the standings say it all."""
        return None

    def games_to_grade(self, results: "Results") -> list[int]:
        """Return the ids of the games whose grades the handouts need."""
        return []

    def handouts(self, results: "Results") -> Handouts | None:
        """Return the files and pages that the run writes besides its report, if it has any."""
        return None

    def terms(self) -> Iterator[tuple[str, str]]:
        """Yield this kind's rows for the report's table of settings, each as a label and a value."""
        unit = "pairing" if self.run.seat_count == 2 else "table"
        yield "Games", f"{self.run.games:,} for each {unit}"

    def planned_games(self) -> int:
        """Return how many games the whole run has, or 0 if that is not known before it ends."""
        return 0

    def games_owed(self, results: "Results") -> int | None:
        """Return how many games are still to be played, or None if some are and their results decide how
        many.
        """
        return 0


class FixedLengthPresenter(Presenter[OwnKind]):
    """This presenter is for a run whose stages list all its games, so that a report can say what is to
    come.
    """

    def planned_games(self) -> int:
        return 0 if self.run.retired else schedule_of(self.run).last_id

    def games_owed(self, results: "Results") -> int:
        schedule = schedule_of(self.run)
        if self.run.retired:
            return sum(map(len, schedule.blocks(is_stored=set(results.ids.tolist()).__contains__)))
        return max(schedule.last_id - len(results.games), 0)
