"""A planner turns commands into the terms of a run: who plays, in which roles, and for how long."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar, cast

from msgspec import structs

from arena.errors import InputError
from arena.model import Engine, Tournament
from arena.model.kinds import Kind
from arena.model.roles import Challenger
from arena.settings.entry import Entry
from arena.settings.options import Settings

OwnKind = TypeVar("OwnKind", bound=Kind)


class Planner(Generic[OwnKind]):
    """A planner makes and revises the `Tournament` of one kind of run. It stores nothing and plays nothing.

    For a new run, the runner calls `prepare` on the command's settings, makes the engines ready, admits them,
    and stores what `begin` returns. For a run that is taken up again, it admits any late entries and calls
    `take_in`, then calls `lengthen` if more games are asked for, and asks `why_ended` before it plays.

    A method that returns a `Tournament` leaves `self.run` as it is. Each may refuse with `InputError`.
    """

    late_entry_refusal: ClassVar[str] = ""
    """The message that refuses a late entry, or empty if this kind takes them."""

    def __init__(self, run: Tournament) -> None:
        self.run = run
        self.kind = cast(OwnKind, run.kind)

    @classmethod
    def prepare(cls, settings: Settings) -> Settings:
        """Return the settings with every entry that is to play. No engine has been started yet."""
        return settings

    def begin(self) -> Tournament:
        """Complete a new run, whose entrants have been admitted, with their roles and any first stage."""
        return self.run

    def lengthen(self, games: int) -> Tournament:
        """Return the run with `games` as its length, which is no less than it was."""
        return structs.replace(self.run, games=games)

    def take_in(self, newcomers: Sequence[Engine]) -> Tournament:
        """Return the run with whatever these entrants, which have just been admitted, need to catch up."""
        if self.late_entry_refusal:
            raise InputError(self.late_entry_refusal)
        return self.run

    def needs(self, entrant: int) -> bool:
        """Whether the run cannot go on without the entrant with this id, so that none may replace it."""
        return bool(self.late_entry_refusal) or isinstance(self.run.engines[entrant].role, Challenger)

    def why_ended(self) -> str:
        """Say why the run has nothing more to play however it is resumed, or return "" if it may have."""
        return ""

    def contestants(self) -> list[Engine]:
        """Return the entrants that may qualify for a final."""
        return self.run.playing

    def own_settings(self) -> dict[str, object]:
        """Return the settings, by their TOML keys, that this kind has beyond those of every run.

        They are written to `tournament.toml`, and a command that differs in one describes another run.
        """
        return {}

    def entered(self) -> Sequence[Engine]:
        """Return the engines that the command entered, without any that the run has added for itself."""
        return self.run.engines

    def undo_prepare(self, entries: list[tuple[Engine, Entry]]) -> list[tuple[Engine, Entry]]:
        """Return the entries that a user would type, given those that `prepare` has made of them."""
        return entries


class GrowingPlanner(Planner[OwnKind], ABC):
    """This planner is for a kind whose command, given a folder that holds such a run, adds to that run.

    The runner then calls `revise`, asks the revised run's planner for `named_in_full`, admits the command's
    engines, and calls `take_in`.
    """

    def begin(self) -> Tournament:
        return self.take_in(())

    @abstractmethod
    def revise(self, settings: Settings, played: Counter[int]) -> tuple[Tournament, Settings]:
        """Turn the command into the run's new terms, and the settings that hold the entries to admit.

        `played` counts the stored games of each entrant. No engine has been started yet.
        """

    def named_in_full(self, settings: Settings) -> list[Engine]:
        """Return the entrants that the command must list every time. One that it leaves out retires."""
        return []
