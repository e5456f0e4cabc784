"""This module turns settings into click options, and a command's options back into settings."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from arena.bots import require_applicable
from arena.competitions import round_robin
from arena.competitions.base import Competition
from arena.model import Conditions
from arena.settings.options import SETTINGS, Settings
from arena.settings.scopes import Scope, settings_for

_Command = TypeVar("_Command", bound=Callable[..., Any])


class _Number(click.FloatRange):
    """This range of numbers also refuses NaN, which no comparison would catch."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value!r} is not a valid {self.name}.", param, ctx)
        return number


class _Seconds(_Number):
    name = "number of seconds"


SECONDS = _Seconds(min=0, min_open=True)
PERCENT = _Number(0, 100)
game_option = click.option(
    "--game", "spec", metavar="SPEC", default=Conditions().game, show_default=True, help="The game."
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def settings_options(
    *keys: str,
    config: bool = True,
    engines_in_file: bool = True,
    competition: Competition = round_robin.COMPETITION,
    **reworded: str | tuple[str, object],
) -> Callable[[_Command], _Command]:
    """Add these settings as flags, each None unless it was given.

    The help shows the defaults of this `competition`. `reworded` gives a setting other help text, or a pair
    of help text and default. `config` adds `-c`, and `engines_in_file` is whether the command can use the
    engines of that file.
    """
    defaults = {key: setting.default for key, setting in SETTINGS.items()} | {
        "games": competition.usual_games
    }
    if competition.usual_seed is not None:
        defaults["seed"] = competition.usual_seed

    def decorate(command: _Command) -> _Command:
        for key in reversed([key for key in SETTINGS if key in keys or key in reworded]):
            metavar, wording = SETTINGS[key].metavar, reworded.get(key, SETTINGS[key].help)
            text, default = (wording, defaults[key]) if isinstance(wording, str) else wording
            if default is not None:
                text += (
                    f"  [default: {default:g}]" if isinstance(default, float) else f"  [default: {default}]"
                )
            # Values stay text here, so that they are checked in one place with those of the TOML file.
            form: dict[str, Any] = {"metavar": metavar} if metavar else {"is_flag": True, "default": None}
            command = click.option(f"--{key.rstrip('_').replace('_', '-')}", key, help=text, **form)(command)
        engines = "engines and " if engines_in_file else ""
        text = f"A TOML file with {engines}any of the options below; the command line overrides it."
        return click.option("-c", "--config", metavar="FILE", help=text)(command) if config else command

    return decorate


def settings_from(
    engines: Sequence[str],
    options: Mapping[str, Any],
    *,
    file_keys: Sequence[str] = (),
    borrows_file: bool = False,
    always_confined: bool = False,
    takes_uploads: bool = False,
) -> Settings:
    """Return the settings that ENGINE arguments and the values of `settings_options` describe.

    A TOML file may hold the keys of `options`, and `file_keys`. A command with no `--out` always borrows its
    file, as `Scope` explains. If it `takes_uploads`, settings for bots need not apply to any named engine.
    """
    given = {**options, "engines": engines}
    config = given.pop("config", None)
    command = f"`arena {click.get_current_context().command.name}`"
    scope = Scope(command, (*given, *file_keys), borrows_file or "out" not in given, always_confined)
    settings = settings_for(scope, None if config is None else Path(config), given)
    if not takes_uploads:
        require_applicable(settings)
    return settings


rules_option = click.option(
    "--game", "rules", metavar="FILE", help="The run's own game, if you have not played those rules here."
)
