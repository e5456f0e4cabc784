"""The options that every command that plays games shares."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from arena.plan.settings import Settings

_Command = TypeVar("_Command", bound=Callable[..., Any])

# Values stay text here, so that they are checked in one place with those of the TOML file.
_VALUES = (
    ("--game", "SPEC", "The game; see `arena list games`.  [default: connect4]"),
    ("--games", "N", "Games per pairing, rounded up to whole rounds.  [default: 20]"),
    ("--tc", "BASE+INC", "Limit: a clock in seconds, such as 10+0.1."),
    ("--movetime", "MS", "Limit: milliseconds a move.  [default: 100]"),
    ("--depth", "N", "Limit: search depth."),
    ("--nodes", "N", "Limit: nodes a move."),
    ("--margin", "MS", "Grace on the clock.  [default: 100]"),
    ("--startup", "SECONDS", "Time for an engine to get ready.  [default: 30]"),
    ("--hang", "SECONDS", "Time for a move that has no clock.  [default: 60]"),
    ("--memory", "MB", "Resident memory per engine.  [default: no limit]"),
    ("--openings", "SOURCE", "auto, none, random:PLIES, or a file with one a line.  [default: auto]"),
    ("--schedule", "KIND", "roundrobin, gauntlet or adaptive.  [default: roundrobin]"),
    ("--jobs", "N", "Games at once.  [default: one per physical core]"),
    ("--cluster", "ADDRESS", "Play on the workers of this Dask scheduler."),
    ("--seed", "N", "Seeds the openings and the engines.  [default: a new one]"),
    ("--out", "DIR", "The run folder.  [default: a new dated folder under results/]"),
)
_SWITCHES = (
    ("--no-report", "Store the games, and skip ratings and charts."),
    ("--sandbox", "Keep bots from the network and from your files."),
    ("--log-lines", "Write every line exchanged with the engines to arena.log."),
    ("--quiet", "Show no progress."),
)


def play_options(command: _Command) -> _Command:
    """Adds the options to a click command. Each is None unless it was given."""
    config_help = "A TOML file with engines and any of these options; the command line overrides it."
    options = [
        click.option("-c", "--config", metavar="FILE", help=config_help),
        *(click.option(flag, metavar=metavar, help=text) for flag, metavar, text in _VALUES),
        *(click.option(flag, is_flag=True, default=None, help=text) for flag, text in _SWITCHES),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def settings_from(engines: Sequence[str], options: Mapping[str, Any]) -> "Settings":
    """The settings that ENGINE arguments and the values of `play_options` describe."""
    from arena.plan.settings import load_settings

    given = {**options, "engines": engines}
    config = given.pop("config", None)
    return load_settings(None if config is None else Path(config), given)
