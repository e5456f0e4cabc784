"""The options of a run, merged from a TOML file and the command line, and checked."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from arena.errors import InputError, unknown
from arena.games import Game, load_game
from arena.model import Conditions, Limit, Sprt, Sweep
from arena.plan import values
from arena.plan.engine_syntax import parse_engine
from arena.plan.entry import Entry, entry_from_table
from arena.plan.limits import LIMIT_KEYS, LONGEST_SECONDS, limit_values, parse_limit
from arena.plan.sprt import SPRT_CHECKS, sprt_from
from arena.plan.sweep import parse_sweep
from arena.plan.values import BadValueError

SCHEDULES = ("roundrobin", "gauntlet", "adaptive")
_NAMED_OPENINGS = re.compile(r"auto|none|drawn:8|random(:[^/]*)?", re.IGNORECASE)


class Settings(Struct, frozen=True, kw_only=True):
    """What the user asked for. A value that was left out is None, and a switch is off."""

    engines: tuple[Entry, ...] = ()
    game: str | None = None
    games: int | None = None
    tc: str | None = None
    movetime: int | None = None
    depth: int | None = None
    nodes: int | None = None
    margin: int | None = None
    startup: float | None = None
    hang: float | None = None
    memory: int | None = None
    openings: str | None = None
    """`auto`, `none`, `random:PLIES` or a file's absolute path."""
    schedule: str | None = None
    jobs: int | None = None
    cluster: str | None = None
    seed: int | None = None
    out: Path | None = None
    no_report: bool = False
    grade: bool = False
    sandbox: bool = False
    quiet: bool = False
    log_lines: bool = False
    elo0: float | None = None
    elo1: float | None = None
    alpha: float | None = None
    beta: float | None = None
    model: str | None = None
    sweep: Sweep | None = None
    """Of the first engine."""

    @property
    def sprt(self) -> Sprt | None:
        """Any of a test's keys makes the run a comparison."""
        return sprt_from({key: getattr(self, key) for key in SPRT_CHECKS})

    @property
    def limit(self) -> Limit | None:
        """The limit for the whole run, if one was given."""
        return parse_limit({key: getattr(self, key) for key in LIMIT_KEYS})

    def load_game(self) -> Game:
        """The game that was asked for, or else the standard one."""
        return load_game(self.game or Conditions().game)

    def conditions(self, game_spec: str, seed: int) -> Conditions:
        """What the referee applies, with defaults for whatever was left out."""
        given = {key: getattr(self, key) for key in Conditions.__struct_fields__}
        given |= {"game": game_spec, "seed": seed}
        return Conditions(**{key: value for key, value in given.items() if value is not None})


_CHECKS: dict[str, Callable[[str, object], object]] = {
    "game": values.text,
    "games": partial(values.whole, low=1, high=10**12),
    "margin": partial(values.whole, low=0, high=LONGEST_SECONDS * 1000),
    "startup": partial(values.seconds, high=LONGEST_SECONDS),
    "hang": partial(values.seconds, high=LONGEST_SECONDS),
    "memory": partial(values.whole, low=0, high=10**9),
    "schedule": partial(values.choice, choices=SCHEDULES),
    "jobs": partial(values.whole, low=1, high=4096),
    "cluster": values.text,
    "seed": partial(values.whole, low=0, high=values.LARGEST_INTEGER),
    "no_report": values.truth,
    "grade": values.truth,
    "sandbox": values.truth,
    "quiet": values.truth,
    "log_lines": values.truth,
    "sweep": parse_sweep,
    **SPRT_CHECKS,
}


def load_settings(config: Path | None, given: Mapping[str, object]) -> Settings:
    """The settings of the file `config`, overridden by those of `given` that are not None.

    Given engines replace all of the file's, and a given limit replaces the file's of any kind.
    """
    from_file = _read(config) if config else {}
    overrides = _checked({key: value for key, value in given.items() if value is not None}, base="")
    if overrides.keys() & LIMIT_KEYS:
        from_file = {key: value for key, value in from_file.items() if key not in LIMIT_KEYS}
    return Settings(**from_file | overrides)


class _BadEngineError(InputError):
    def __init__(self, index: int, cause: InputError) -> None:
        super().__init__(str(cause))
        self.index = index
        self.key = cause.key if isinstance(cause, BadValueError) else ""


def _read(config: Path) -> dict[str, Any]:
    from arena.plan.toml_file import TomlFile

    file = TomlFile(config)
    try:
        return _checked(file.table, base=file.folder)
    except BadValueError as error:
        raise InputError(f"{file.place_of_key(error.key)}: {error}") from None
    except _BadEngineError as error:
        raise InputError(f"{file.place_of_engine(error.index, error.key)}: {error}") from None


def _checked(table: Mapping[str, object], base: str) -> dict[str, Any]:
    checked: dict[str, Any] = dict(limit_values(parse_limit(table)))
    for key, value in table.items():
        if key in _CHECKS:
            checked[key] = _CHECKS[key](key, value)
        elif key == "out":
            checked[key] = Path(base, os.path.expanduser(values.text(key, value)))
        elif key == "openings":
            source = values.text(key, value)
            named = _NAMED_OPENINGS.fullmatch(source)
            checked[key] = source.lower() if named else values.absolute(source, base)
        elif key == "engines":
            if entries := _entries(value, base):
                checked[key] = entries
        elif key not in LIMIT_KEYS:
            raise BadValueError(key, unknown("key", key, Settings.__struct_fields__))
    return checked


def _entries(engines: object, base: str) -> tuple[Entry, ...]:
    if not isinstance(engines, list | tuple):
        raise values.refusal("engines", engines, 'a list such as ["mcts", "bot.py"], or [[engines]] tables')
    entries = []
    for index, engine in enumerate(engines):
        try:
            entries.append(_entry(engine, base))
        except InputError as error:
            raise _BadEngineError(index, error) from None
    return tuple(entries)


def _entry(engine: object, base: str) -> Entry:
    if isinstance(engine, Entry):
        return engine
    if isinstance(engine, Mapping):
        for key in engine:
            if key in Settings.__struct_fields__ and key not in LIMIT_KEYS:
                raise BadValueError(key, f"{key} is for the whole run. Put it above the first [[engines]].")
        return entry_from_table(engine, base)
    if callable(engine):
        raise InputError("an engine must be a program, not a function. Save it in a file, and give the path.")
    return parse_engine(values.text("an engine", engine), base)
