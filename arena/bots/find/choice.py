"""This module records the decisions that are made while a bot is put together from its files."""

from dataclasses import dataclass, field

from arena.model.problem import Problem


@dataclass
class Choice:
    """A choice records which file of a bot was taken for its main file, and what happened to the others.

    Files are given by their names in the bot's folder, never by a path of this machine.
    """

    remarks: list[str] = field(default_factory=list)
    """Notes for the user, each in words that follow the bot's name."""
    main: str = ""
    """The file that is started, or empty if none was chosen or the bot's arena.toml names it."""
    rivals: list[str] = field(default_factory=list)
    """The other files that could as well have been meant as the main file."""
    others: list[str] = field(default_factory=list)
    """All the other files that show signs of being a bot, including those that the main file uses."""
    is_guess: bool = False
    """Whether the main file shows no sign of being a bot, which matters only if there are `others`."""
    has_no_main: bool = False
    """Whether no main file could be chosen, in which case `rivals` lists the candidates."""
    unsettled: Problem | None = None
    """Why the search could not settle which call of a Python bot is to play, if it could not."""
    from_starter: set[str] = field(default_factory=set)
    """The files that come from the course's starter code."""
    replaced: list[str] = field(default_factory=list)
    """The student's files that were replaced by the starter code's files of the same name."""
    unchanged: set[str] = field(default_factory=set)
    """The student's source files that are the same as the starter code's."""
    lost_work: list[str] = field(default_factory=list)
    """The student's files that do not play, although they may be the work that was to be marked."""
    moved: dict[str, str] = field(default_factory=dict)
    """The original name of each student's file that was moved to the starter code's place, by its new name.
    """
