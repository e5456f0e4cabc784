"""The options that commands share."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from arena.settings.options import ENTRY_KEYS, SETTINGS, SPRT_KEYS, Settings, load_settings
from arena.settings.values import LIMIT_KEYS
from arena.web.hosting import watched

_Command = TypeVar("_Command", bound=Callable[..., Any])


class _Seconds(click.FloatRange):
    name = "number of seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if math.isnan(seconds):
            self.fail(f"{value!r} is not a valid {self.name}.", param, ctx)
        return seconds


SECONDS = _Seconds(min=0, min_open=True)
game_option = click.option(
    "--game", "spec", metavar="SPEC", default="connect4", help="The game.  [default: connect4]"
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

ONE_ENGINE = ("game", *LIMIT_KEYS, "margin", "startup", "hang", "memory", "processes", "sandbox", *ENTRY_KEYS)
PLAY = tuple(key for key in SETTINGS if key not in (*SPRT_KEYS, "sweep"))
OWN_SCHEDULE = tuple(key for key in PLAY if key != "schedule")


def settings_options(
    *keys: str, config: bool = True, **reworded: tuple[str, object]
) -> Callable[[_Command], _Command]:
    """Adds these settings as flags, each None unless it was given. `reworded` has other help and defaults."""

    def decorate(command: _Command) -> _Command:
        for key in reversed([key for key in SETTINGS if key in keys or key in reworded]):
            metavar, *wording, _ = SETTINGS[key]
            text, default = reworded.get(key, wording)
            text = f"{text}  [default: {default}]" if default is not None else text
            # Values stay text here, so that they are checked in one place with those of the TOML file.
            kind: dict[str, Any] = {"metavar": metavar} if metavar else {"is_flag": True, "default": None}
            command = click.option(f"--{key.rstrip('_').replace('_', '-')}", key, help=text, **kind)(command)
        text = "A TOML file with engines and any of these options; the command line overrides it."
        return click.option("-c", "--config", metavar="FILE", help=text)(command) if config else command

    return decorate


def settings_from(engines: Sequence[str], options: Mapping[str, Any]) -> Settings:
    """The settings that ENGINE arguments and the values of `settings_options` describe."""
    given = {**options, "engines": engines}
    config = given.pop("config", None)
    settings = load_settings(None if config is None else Path(config), given)
    if not settings.live:
        return settings
    return click.get_current_context().with_resource(watched(settings))
