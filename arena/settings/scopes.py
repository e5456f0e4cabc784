"""This module says which settings each command takes, and refuses any that the command would not act on."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from arena.errors import InputError
from arena.rules.accepting import accept
from arena.settings.options import (
    CLASS_KEYS,
    ENTRY_KEYS,
    ROSTER_KEYS,
    SETTINGS,
    SPRT_KEYS,
    Settings,
    merge_settings,
    read_file,
    read_given,
)
from arena.settings.values import LIMIT_KEYS
from arena.terminal import say
from arena.text import listed


def without(keys: Collection[str], *left_out: str) -> tuple[str, ...]:
    return tuple(key for key in keys if key not in left_out)


TEST_KEYS = (*SPRT_KEYS, "allow_forfeits")
ONE_ENGINE = ("game", *LIMIT_KEYS, "margin", "startup", "hang", "memory", "processes", "sandbox", *ENTRY_KEYS)
PLAY = without(SETTINGS, *TEST_KEYS, "sweep", "mark_column")
OWN_SCHEDULE = without(PLAY, "schedule")
COMPARE = TUNE = (*TEST_KEYS, *without(OWN_SCHEDULE, *CLASS_KEYS))
SERVE = without(OWN_SCHEDULE, "out", "live", "grade", "no_report", "logs", "patience", *CLASS_KEYS)
TRACK = without(OWN_SCHEDULE, "out", *CLASS_KEYS)


class Scope(NamedTuple):
    """A scope is the set of settings that one command or function takes."""

    command: str
    """This is the command as a message names it."""
    keys: Collection[str]
    borrows_file: bool = False
    """Whether the command may take the bots and limits of any run's TOML file, and pass over its other
    keys.
    """
    always_confined: bool = False
    """Whether the command's bots are in the sandbox without being asked."""


def settings_for(scope: Scope, config: Path | None, given: Mapping[str, object]) -> Settings:
    """Return the settings of the file `config`, overridden by those of `given` that are not None.

    Given engines replace all of the file's, and a given limit replaces the file's of any kind. A setting that
    would have no effect in `scope` is refused.
    """
    overrides = read_given(given)
    if foreign := _foreign(scope, overrides):
        raise InputError(f"{scope.command} does not take {listed(foreign)}.")
    from_file = read_file(config) if config else {}
    # The file that a run leaves spells out every default, which asks for nothing.
    asked = {key: value for key, value in from_file.items() if not _is_default(key, value)}
    if foreign := _foreign(scope, asked):
        if not scope.borrows_file:
            raise InputError(f"{config}: {scope.command} does not take {listed(foreign)}.")
        # Such a file describes another kind of run, whose folder must be left for that run.
        if "out" in scope.keys and from_file.pop("out", None):
            foreign.append("out")
        say(f"{config}: {scope.command} has no use for {listed(foreign)}.")
    usable = {key: value for key, value in from_file.items() if key in (*scope.keys, "engines")}
    settings = merge_settings(usable, overrides)
    if settings.game:
        settings = structs.replace(settings, game=accept(settings.game).spec)
    if settings.pace is not None and "live" in scope.keys and not settings.live:
        raise InputError("--pace slows the games for those who watch, so it needs --live.")
    if settings.no_sandbox and overrides.get("sandbox"):
        raise InputError("--sandbox and --no-sandbox ask for opposite things. Give one of them.")
    for key in (*ROSTER_KEYS, "mark_column"):
        if getattr(settings, key) and not settings.roster:
            raise InputError(f"--{key.replace('_', '-')} names a column of the roster, so it needs --roster.")
    limits_processes = "processes" in overrides or ("processes" in asked and "sandbox" not in from_file)
    if limits_processes and not (settings.sandbox or (scope.always_confined and not settings.no_sandbox)):
        raise InputError("--processes is a limit of the sandbox, so it needs --sandbox.")
    return settings


def _foreign(scope: Scope, table: Mapping[str, Any]) -> list[str]:
    return [key.rstrip("_") for key in table if key not in (*scope.keys, "engines")]


def _is_default(key: str, value: object) -> bool:
    if key == "schedule":
        return value == "roundrobin"
    return value is False or (key == "processes" and value == SETTINGS[key].default)
