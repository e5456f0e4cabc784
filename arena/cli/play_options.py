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
    ("--grade", "Judge every move against perfect play afterwards."),
    ("--sandbox", "Keep bots from the network and from your files."),
    ("--log-lines", "Write every line exchanged with the engines to arena.log."),
    ("--quiet", "Show no progress."),
)
_COMPARISON_VALUES = (
    ("--elo0", "E", "A lead this small should end as not stronger.  [default: 0]"),
    ("--elo1", "E", "A lead this large should end as stronger.  [default: 30]"),
    ("--alpha", "P", "The risk of `stronger` when the lead is elo0.  [default: 0.05]"),
    ("--beta", "P", "The risk of `not stronger` when the lead is elo1.  [default: 0.05]"),
    ("--model", "KIND", "The Elo of the bounds: logistic or normalized.  [default: logistic]"),
    ("--games", "N", "The most games to play.  [default: 4000]"),
    *(value for value in _VALUES if value[0] not in ("--games", "--schedule")),
)
_SITTING_VALUES = (
    ("--games", "N", "Games to play.  [default: ask after each]"),
    ("--openings", "SOURCE", "none, auto, random:PLIES, or a file with one a line.  [default: none]"),
    *(
        value
        for value in _VALUES
        if value[0] not in ("--games", "--openings", "--schedule", "--jobs", "--cluster", "--out")
    ),
)


def play_options(command: _Command) -> _Command:
    """Adds the options to a click command. Each is None unless it was given."""
    return _with_options(command, _VALUES)


def comparison_options(command: _Command) -> _Command:
    """As `play_options`, with those of the sequential test."""
    return _with_options(command, _COMPARISON_VALUES)


def check_options(command: _Command) -> _Command:
    """Those of `play_options` that bear on one engine."""
    flags = [
        "--game",
        "--tc",
        "--movetime",
        "--depth",
        "--nodes",
        "--margin",
        "--startup",
        "--hang",
        "--memory",
        "--sandbox",
    ]
    values = [value for value in _VALUES if value[0] in flags]
    return _with_options(command, values, [switch for switch in _SWITCHES if switch[0] in flags])


def sitting_options(command: _Command) -> _Command:
    """As `play_options`, for games with people, which are not stored."""
    return _with_options(
        command, _SITTING_VALUES, [switch for switch in _SWITCHES if switch[0] == "--sandbox"]
    )


def _with_options(
    command: _Command, values: Sequence[tuple[str, str, str]], switches: Sequence[tuple[str, str]] = _SWITCHES
) -> _Command:
    config_help = "A TOML file with engines and any of these options; the command line overrides it."
    options = [
        click.option("-c", "--config", metavar="FILE", help=config_help),
        *(click.option(flag, metavar=metavar, help=text) for flag, metavar, text in values),
        *(click.option(flag, is_flag=True, default=None, help=text) for flag, text in switches),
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
