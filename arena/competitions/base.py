"""A competition is the description of one kind of run: a few facts, and the three classes that do its
work.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from arena.competitions.open_run import OpenRun
from arena.competitions.planner import Planner
from arena.competitions.presenter import Presenter
from arena.competitions.scheduler import Scheduler
from arena.errors import InputError
from arena.games import Game


@dataclass(frozen=True, kw_only=True)
class Competition:
    """A competition describes one kind of run.

    The runner uses its classes in this order. The `planner` turns a command into a `Tournament`, which is
    stored. The `scheduler` hands out that run's games and takes in their results. The `presenter` says what
    the stored games show. They share nothing but the run's database, so each can be made anew at any time.
    """

    title: str
    """What reports and messages call a run of this kind."""
    planner: type[Planner[Any]]
    scheduler: Callable[[OpenRun], Scheduler[Any]] = Scheduler
    presenter: type[Presenter[Any]] = Presenter
    command: str = ""
    """The `arena` command that plays the run again, or empty if no command line or TOML file says it all."""
    usual_games: int = 20
    """The value of `--games` if the command gives none."""
    usual_seed: int | None = None
    """The value of `--seed` if the command gives none, or None if a new seed is drawn."""
    advice_for_more_seats: str = ""
    """Advice for a game with more than two seats, which is then refused. Empty if any number can play."""
    takes_a_class: bool = False
    """Whether a course's download, or a folder with a roster, is read as people's work."""
    needs_full_table: bool = True
    """Whether the command must enter at least as many engines as the game has seats."""
    stops_early: bool = False
    """Whether the results can end the run before it has played as many games as `--games` allows."""
    shows_standings: bool = True
    """Whether the command prints the standings. If not, it prints the answer alone, even with no report."""
    has_private_answer: bool = False
    """Whether the answer holds marks or options, so that a published report gives only the leaders."""
    has_private_results: bool = False
    """Whether a person's results give their mark away, so that no published report may name anybody."""

    def require_seats(self, game: Game) -> None:
        """Refuse a game that has more seats than this kind of run can fill."""
        if self.advice_for_more_seats and game.seats > 2:
            raise InputError(
                f"the {self.title.lower()} needs two seats, and {game.spec} has {game.seats}. "
                f"{self.advice_for_more_seats}"
            )
