"""What was decided while a bot was put together, for whoever must answer for it."""

from dataclasses import dataclass, field


@dataclass
class Choice:
    """Files are given by their names in the bot's folder, never by a path of this machine."""

    remarks: list[str] = field(default_factory=list)
    """What its user should know, in words that follow the bot's name."""
    main: str = ""
    """The file that is started; empty if none was chosen, or the bot names its own."""
    rivals: list[str] = field(default_factory=list)
    """The other files that could as well have been meant."""
    others: list[str] = field(default_factory=list)
    """All other files that show signs of being a bot, including those that the main file uses."""
    is_guess: bool = False
    """Whether the main file shows no sign of being a bot, though `others` do."""
    has_no_main: bool = False
    """Whether no file could be chosen. The `rivals` are then the candidates."""
    from_starter: set[str] = field(default_factory=set)
    """The files that are the starter code's."""
    replaced: list[str] = field(default_factory=list)
    """The bot's own files, in whose place the starter's play."""
    unchanged: set[str] = field(default_factory=set)
    """The bot's own sources that are just as the starter has them."""
    lost_work: list[str] = field(default_factory=list)
    """The bot's own files that may be the very work, though the starter's play instead."""
    moved: dict[str, str] = field(default_factory=dict)
    """This lists, by its new name, each own file that was put where the starter has it."""
