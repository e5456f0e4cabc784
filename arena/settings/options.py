"""The options of a run. Each is declared once: its flag, TOML key and keyword of `arena.run` follow."""

import csv
import os
import re
import secrets
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Protocol, get_type_hints

from msgspec import Struct, structs

from arena.errors import InputError, unknown
from arena.games import Game, load_game
from arena.model import Conditions, Delivery, Limit, Sprt, Sweep, Tournament
from arena.model.people import Columns
from arena.settings import values
from arena.settings.entry import Entry, entry_from_table, parse_engine
from arena.settings.keys import LAUNCH_KEYS
from arena.settings.sweep import parse_sweep
from arena.settings.values import (
    DEFAULT_LIMIT,
    LIMIT_KEYS,
    LONGEST_SECONDS,
    BadValueError,
    limit_values,
    parse_limit,
)
from arena.stats.pairing import Estimates

SCHEDULES = ("roundrobin", "gauntlet", "adaptive", "knockout")
ENTRY_KEYS = ("adapter", "with_", "build", "install")
"""The settings that say how bots are entered."""
ROSTER_KEYS = ("roster", "name_column", "id_column", "group_column")
CLASS_KEYS = (*ROSTER_KEYS, "no_sandbox")
"""The settings that are for a class's submissions."""
SPRT_KEYS = ("elo0", "elo1", "alpha", "beta", "model")
_WIDEST_BOUND = {"logistic": 1000, "normalized": 200}
"""Past the second, a distribution of that strength need not be found."""
_NAMED_OPENINGS = re.compile(r"auto|none|drawn:8|random(:[^/]*)?", re.IGNORECASE)
_USUAL, _USUAL_TEST = Conditions(), Sprt()


class Setting(NamedTuple):
    metavar: str
    """Empty for a switch."""
    help: str
    default: object = None
    """The help shows this default. Those of `games` and `seed` depend on the kind of run."""
    check: Callable[[str, object], object] = values.text


def _whole(metavar: str, text: str, default: object, low: int, high: int) -> Setting:
    return Setting(metavar, text, default, partial(values.whole, low=low, high=high))


def _bound(text: str, default: float) -> Setting:
    return Setting("E", text, default, partial(values.number, low=-1000, high=1000))


def _risk(text: str, default: float) -> Setting:
    return Setting("P", text, default, partial(values.number, low=0.0001, high=0.49))


def _choice(text: str, default: str, choices: Collection[str]) -> Setting:
    return Setting("KIND", text, default, partial(values.choice, choices=choices))


def _switch(text: str) -> Setting:
    return Setting("", text, check=values.truth)


_Text = str | None
_Whole = int | None
_Real = float | None


class Spectator(Protocol):
    """Watches a run while it is played. `see` is called from the runner's loop, so it must be quick."""

    stays_open: bool
    """Whether it takes entries, so that the run waits for them."""

    def begin(self, folder: Path, run: Tournament) -> None: ...

    def see(self, run: Tournament, delivery: Delivery, stored: int) -> None: ...

    def estimates(self) -> Estimates | None:
        """Waits for its own fit of every stored game, so that the run need not make a second."""


class Settings(Struct, frozen=True, kw_only=True):
    """What the user asked for. A value that was left out is None, and a switch is off."""

    engines: tuple[Entry, ...] = ()
    elo0: Annotated[_Real, _bound("A lead this small should end as not stronger.", _USUAL_TEST.elo0)] = None
    elo1: Annotated[_Real, _bound("A lead this large should end as stronger.", _USUAL_TEST.elo1)] = None
    alpha: Annotated[_Real, _risk("The risk of `stronger` when the lead is elo0.", _USUAL_TEST.alpha)] = None
    beta: Annotated[_Real, _risk("The risk of `not stronger` when the lead is elo1.", _USUAL_TEST.beta)] = (
        None
    )
    model: Annotated[
        _Text, _choice("The Elo of the bounds: logistic or normalized.", _USUAL_TEST.model, _WIDEST_BOUND)
    ] = None
    allow_forfeits: Annotated[
        bool, _switch("Go by the score, even if the new engine crashes or breaks the rules.")
    ] = False
    sweep: Annotated[Sweep | None, Setting("KEY=V1,V2,...", "Of the first engine.", None, parse_sweep)] = None
    game: Annotated[_Text, Setting("SPEC", "The game; see `arena list games`.", _USUAL.game)] = None
    games: Annotated[
        _Whole, _whole("N", "Games per pairing, rounded up to whole rounds.", None, 1, 10**12)
    ] = None
    tc: Annotated[_Text, Setting("BASE+INC", "Limit: a clock in seconds, such as 10+0.1.")] = None
    movetime: Annotated[_Whole, Setting("MS", "Limit: milliseconds a move.", DEFAULT_LIMIT.movetime)] = None
    depth: Annotated[_Whole, Setting("N", "Limit: search depth.")] = None
    nodes: Annotated[_Whole, Setting("N", "Limit: nodes a move.")] = None
    margin: Annotated[
        _Whole, _whole("MS", "Grace on the clock.", _USUAL.margin, 0, LONGEST_SECONDS * 1000)
    ] = None
    startup: Annotated[
        _Real, Setting("SECONDS", "Time for an engine to get ready.", _USUAL.startup, values.seconds)
    ] = None
    hang: Annotated[
        _Real, Setting("SECONDS", "Time for a move that has no clock.", _USUAL.hang, values.seconds)
    ] = None
    memory: Annotated[
        _Whole, _whole("MB", "Resident memory per engine.", _USUAL.memory or "no limit", 0, 10**9)
    ] = None
    processes: Annotated[
        _Whole, _whole("N", "Processes per engine in the sandbox.", _USUAL.processes, 1, 10**5)
    ] = None
    openings: Annotated[
        _Text, Setting("SOURCE", "auto, none, random:PLIES, or a file with one a line.", "auto")
    ] = None
    schedule: Annotated[
        _Text,
        _choice(f"One of {', '.join(SCHEDULES)}.", f"{SCHEDULES[0]}; gauntlet for one engine", SCHEDULES),
    ] = None
    jobs: Annotated[_Whole, _whole("N", "Games at once.", "one per physical core", 1, 4096)] = None
    cluster: Annotated[_Text, Setting("ADDRESS", "Play on the workers of this Dask scheduler.")] = None
    seed: Annotated[_Whole, _whole("N", "Seeds the openings and the engines.", "a new one", 0, 2**63 - 1)] = (
        None
    )
    out: Annotated[Path | None, Setting("DIR", "The run folder.", "a new dated folder under results/")] = None
    adapter: Annotated[_Text, Setting("NAME|FILE", "How to call bots that are a function or a class.")] = None
    with_: Annotated[_Text, Setting("DIR", "Files to lay over each bot: a course's starter code.")] = None
    build: Annotated[_Text, Setting("COMMAND", "How to build a project.", "its Make, CMake or Cargo")] = None
    roster: Annotated[_Text, Setting("FILE", "A CSV of people: name, and id or email.")] = None
    name_column: Annotated[_Text, Setting("HEADING,...", "The roster's columns that hold names.")] = None
    id_column: Annotated[_Text, Setting("HEADING,...", "The roster's columns that hold ids.")] = None
    group_column: Annotated[
        _Text, Setting("HEADING", "The roster's column of groups, which share a mark.")
    ] = None
    mark_column: Annotated[_Text, Setting("HEADING", "The gradebook's column for the mark.")] = None
    install: Annotated[bool, _switch("Allow installing the packages that bots declare.")] = False
    live: Annotated[bool, _switch("Show the games in a browser as they are played.")] = False
    pace: Annotated[
        _Whole, _whole("MS", "With --live, a pause after each move, off the clocks.", 0, 0, 60_000)
    ] = None
    no_report: Annotated[bool, _switch("Store the games, and skip ratings and charts.")] = False
    grade: Annotated[bool, _switch("Judge every move against perfect play afterwards.")] = False
    sandbox: Annotated[bool, _switch("Keep bots from the network and from your files.")] = False
    no_sandbox: Annotated[bool, _switch("Run students' bots with all your rights.")] = False
    log_lines: Annotated[bool, _switch("Write every line exchanged with the engines to arena.log.")] = False
    quiet: Annotated[bool, _switch("Show no progress.")] = False
    spectator: Spectator | None = None
    details: dict[str, Any] = {}
    """What only one kind of competition reads."""

    @property
    def sprt(self) -> Sprt | None:
        """The test that its keys describe, if any of them was given."""
        test = sprt_from({key: getattr(self, key) for key in SPRT_KEYS})
        return test and structs.replace(test, allow_forfeits=self.allow_forfeits)

    @property
    def limit(self) -> Limit | None:
        """The limit for the whole run, if one was given."""
        return parse_limit({key: getattr(self, key) for key in LIMIT_KEYS})

    @property
    def columns(self) -> Columns:
        """The headings that were named in the roster."""
        names, ids = (
            tuple(each.strip() for each in next(csv.reader([text or ""], skipinitialspace=True), []))
            for text in (self.name_column, self.id_column)
        )
        return Columns(names=names, ids=ids, group=self.group_column or "", mark=self.mark_column or "")

    def load_game(self) -> Game:
        """The game that was asked for, or else the standard one."""
        return load_game(self.game or Conditions().game)

    def conditions(self) -> Conditions:
        """What the referee applies, with defaults for whatever was left out."""
        given = {key: getattr(self, key) for key in Conditions.__struct_fields__}
        given["game"] = self.load_game().spec
        return Conditions(**{key: value for key, value in given.items() if value is not None})

    def within(self, run: Tournament) -> "Settings":
        """Those of late entries to `run`."""
        limit = dict.fromkeys(LIMIT_KEYS) | limit_values(run.limit)
        stored = run.for_entries | self.for_entries
        return structs.replace(self, **structs.asdict(run.conditions), **limit, **stored)

    @property
    def for_entries(self) -> dict[str, str | bool]:
        return {key: value for key in ENTRY_KEYS if (value := getattr(self, key))}

    def seeded(self, usual: int | None = None) -> "Settings":
        """The settings with a seed. A drawn one is too large to guess, but exact in JSON and spreadsheets."""
        seed = next(each for each in (self.seed, usual, secrets.randbelow(10**15)) if each is not None)
        return structs.replace(self, seed=seed)


SETTINGS: dict[str, Setting] = {
    key: hint.__metadata__[0]
    for key, hint in get_type_hints(Settings, include_extras=True).items()
    if key not in ("engines", "spectator", "details")
}


def sprt_from(keys: Mapping[str, Any]) -> Sprt | None:
    """The test that these keys describe, with defaults for those that are None; None if all are."""
    given: dict[str, Any] = {
        key: SETTINGS[key].check(key, value) for key, value in keys.items() if value is not None
    }
    if not given:
        return None
    test = Sprt(**given)
    if test.elo0 >= test.elo1:
        raise InputError(f"elo0 must be below elo1, but they are {test.elo0:g} and {test.elo1:g}.")
    if max(-test.elo0, test.elo1) > (widest := _WIDEST_BOUND[test.model]):
        raise InputError(f"in the {test.model} model, elo0 and elo1 must be from {-widest} to {widest}.")
    return test


def sprt_values(test: Sprt | None) -> dict[str, object]:
    """The keys and values that `sprt_from` reads as `test`, which leaves out how it ended."""
    return {} if test is None else {key: getattr(test, key) for key in SPRT_KEYS}


def load_settings(config: Path | None, given: Mapping[str, object]) -> Settings:
    """The settings of the file `config`, overridden by those of `given` that are not None.

    Given engines replace all of the file's, and a given limit replaces the file's of any kind.
    """
    return merged(read_file(config) if config else {}, read_given(given))


def read_given(given: Mapping[str, object]) -> dict[str, Any]:
    """Check the values of flags or keywords, and leave out those that are None."""
    known = (*SETTINGS, "engines", "with")
    return _checked({key: value for key, value in given.items() if value is not None or key not in known}, "")


def merged(from_file: Mapping[str, Any], overrides: Mapping[str, Any]) -> Settings:
    """The settings of a file under those that override it. Both have been checked."""
    if overrides.keys() & LIMIT_KEYS:
        from_file = {key: value for key, value in from_file.items() if key not in LIMIT_KEYS}
    return Settings(**{**from_file, **overrides})


class _BadEngineError(InputError):
    def __init__(self, index: int, cause: InputError) -> None:
        super().__init__(str(cause))
        self.index = index
        self.key = cause.key if isinstance(cause, BadValueError) else ""


def read_file(config: Path) -> dict[str, Any]:
    """Check the keys and values of a TOML file. A message names the line."""
    from arena.settings.toml_file import TomlFile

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
        if key in ("with", "with_", "roster"):
            checked["roster" if key == "roster" else "with_"] = values.absolute(values.text(key, value), base)
        elif key == "adapter":
            checked[key] = values.name_or_path(key, value, base)
        elif key == "out":
            checked[key] = Path(base, os.path.expanduser(values.text(key, value)))
        elif key == "openings":
            source = values.text(key, value)
            named = _NAMED_OPENINGS.fullmatch(source)
            checked[key] = source.lower() if named else values.absolute(source, base)
        elif key == "engines":
            if entries := _entries(value, base):
                checked[key] = entries
        elif key not in SETTINGS:
            raise BadValueError(
                key, unknown("key", key, ["engines", *(each.rstrip("_") for each in SETTINGS)])
            )
        elif key not in LIMIT_KEYS:
            checked[key] = SETTINGS[key].check(key, value)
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
            if key in SETTINGS and key not in (*LIMIT_KEYS, *LAUNCH_KEYS):
                raise BadValueError(key, f"{key} is for the whole run. Put it above the first [[engines]].")
        return entry_from_table(engine, base)
    if callable(engine):
        raise InputError("an engine must be a program, not a function. Save it in a file, and give the path.")
    return parse_engine(values.text("an engine", engine), base)
