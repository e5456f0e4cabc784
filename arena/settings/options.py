"""Each option of a run is declared here once. Its flag, TOML key and keyword of `arena.run` follow."""

import csv
import os
import re
import secrets
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_type_hints

from msgspec import Struct, structs

from arena.errors import InputError, unknown
from arena.games import Game, load_game
from arena.games.files import file_and_options
from arena.model import Conditions, Limit, Sprt, Sweep, Tournament
from arena.model.kinds import Adaptive, Comparison, Contest, Gauntlet, Kind, Knockout, RoundRobin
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

SCHEDULES: dict[str, Kind] = {
    "roundrobin": RoundRobin(),
    "gauntlet": Gauntlet(),
    "adaptive": Adaptive(),
    "knockout": Knockout(),
}
"""This maps each value of `--schedule` to the kind of run that it asks for."""
ENTRY_KEYS = ("adapter", "with_", "build", "install")
"""These settings say how bots are put together and called."""
ROSTER_KEYS = ("roster", "name_column", "id_column", "group_column")
CLASS_KEYS = (*ROSTER_KEYS, "no_sandbox")
"""These settings apply only to a class's submissions."""
SPRT_KEYS = ("elo0", "elo1", "alpha", "beta", "model")
_WIDEST_BOUND = {"logistic": 1000, "normalized": 200}
"""The furthest from 0 that `elo0` and `elo1` may be in each model.

No scores may fit a larger normalized one.
"""
_NAMED_OPENINGS = re.compile(r"auto|none|drawn:8|random(:[^/]*)?", re.IGNORECASE)
USUAL_PATIENCE = 90.0
"""A run waits this many seconds for a service, which outlasts a limit on requests a minute."""
_USUAL, _USUAL_TEST = Conditions(), Sprt()


class Setting(NamedTuple):
    """A setting describes one option: its help, its default, and the function that checks a value."""

    metavar: str
    """The word that stands for the option's value in the help. It is empty for a switch."""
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


class Settings(Struct, frozen=True, kw_only=True):
    """Settings hold what the user asked for. A value that was left out is None, and a switch is off."""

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
    sweep: Annotated[
        Sweep | None, Setting("KEY=V1,V2,...", "Values for the first engine.", None, parse_sweep)
    ] = None
    game: Annotated[
        _Text, Setting("SPEC", "A game from `arena list games`, or a FILE.py of your own.", _USUAL.game)
    ] = None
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
        _choice(f"One of {', '.join(SCHEDULES)}.", "roundrobin; gauntlet for one engine", SCHEDULES),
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
    log_lines: Annotated[bool, _switch("Write the engines' lines and stderr to arena.log.")] = False
    logs: Annotated[bool, _switch("Keep each move's info lines and stderr, for `show --logs`.")] = False
    patience: Annotated[
        _Real,
        Setting("SECONDS", "How long to wait for a bot's service to return.", USUAL_PATIENCE, values.seconds),
    ] = None
    quiet: Annotated[bool, _switch("Show no progress.")] = False
    chosen_kind: Kind | None = None
    """The kind of run, if a command such as `arena mark` has chosen it. Otherwise the other keys decide."""

    @property
    def kind(self) -> Kind:
        """The kind of run that these settings ask for. Raises `InputError` if they ask for two."""
        if self.chosen_kind:
            return self.chosen_kind
        if any(getattr(self, key) is not None for key in SPRT_KEYS):
            if self.sweep:
                raise InputError(
                    "a run is either a sweep or a comparison, and these settings have keys of both."
                )
            if self.schedule not in (None, "roundrobin"):
                raise InputError(f"a comparison has its own schedule, so it cannot be {self.schedule}.")
            return Comparison(test=self.sprt)
        if self.sweep and self.schedule == "knockout":
            raise InputError("a sweep rates every value, so it cannot be a knockout.")
        schedule = self.schedule or "roundrobin"
        return structs.replace(self.sweep, schedule=schedule) if self.sweep else SCHEDULES[schedule]

    @property
    def sprt(self) -> Sprt:
        """The sequential test that the settings describe, with defaults for the keys that were left out."""
        test = sprt_from({key: getattr(self, key) for key in SPRT_KEYS}) or _USUAL_TEST
        return structs.replace(test, allow_forfeits=self.allow_forfeits)

    @property
    def limit(self) -> Limit | None:
        """The time, depth or node limit for the whole run, or None if none was given."""
        return parse_limit({key: getattr(self, key) for key in LIMIT_KEYS})

    @property
    def columns(self) -> Columns:
        """The headings of the roster that the user has named with `--name-column` and its like."""
        names, ids = (
            tuple(each.strip() for each in next(csv.reader([text or ""], skipinitialspace=True), []))
            for text in (self.name_column, self.id_column)
        )
        return Columns(names=names, ids=ids, group=self.group_column or "", mark=self.mark_column or "")

    def load_game(self) -> Game:
        """Load the game that was asked for, or else standard Connect Four."""
        return load_game(self.game or Conditions().game)

    def conditions(self) -> Conditions:
        """Return the conditions that the referee is to apply, with defaults for whatever was left out."""
        given = {key: getattr(self, key) for key in Conditions.__struct_fields__}
        given["game"] = self.load_game().spec
        return Conditions(**{key: value for key, value in given.items() if value is not None})

    def within(self, run: Tournament) -> "Settings":
        """Return these settings with the conditions, limit and entry keys of `run`, for a late entry to
        it.
        """
        limit = dict.fromkeys(LIMIT_KEYS) | limit_values(run.limit)
        stored = run.for_entries | self.for_entries
        kind = run.kind if isinstance(run.kind, Contest) else self.chosen_kind
        return structs.replace(self, **structs.asdict(run.conditions), **limit, **stored, chosen_kind=kind)

    @property
    def for_entries(self) -> dict[str, str | bool]:
        return {key: value for key in ENTRY_KEYS if (value := getattr(self, key))}

    def with_seed(self, usual: int | None = None) -> "Settings":
        """Return the settings with a seed: their own, or else `usual`, or else a newly drawn one."""
        # A drawn seed is too large to guess, but is still exact in JSON and spreadsheets.
        seed = next(each for each in (self.seed, usual, secrets.randbelow(10**15)) if each is not None)
        return structs.replace(self, seed=seed)


SETTINGS: dict[str, Setting] = {
    key: hint.__metadata__[0]
    for key, hint in get_type_hints(Settings, include_extras=True).items()
    if key not in ("engines", "chosen_kind")
}


def sprt_from(keys: Mapping[str, Any]) -> Sprt | None:
    """Check the keys of a sequential test and return it, with defaults for any None.

    Return None if all are.
    """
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


def sprt_values(test: Sprt) -> dict[str, object]:
    """Return the keys and values that describe `test`, without its verdict. `sprt_from` reads them back."""
    return {key: getattr(test, key) for key in SPRT_KEYS}


def read_given(given: Mapping[str, object]) -> dict[str, Any]:
    """Check the values of flags or keywords, and leave out those that are None."""
    known = (*SETTINGS, "engines", "with")
    return _check_table(
        {key: value for key, value in given.items() if value is not None or key not in known}, ""
    )


def merge_settings(from_file: Mapping[str, Any], overrides: Mapping[str, Any]) -> Settings:
    """Combine a file's checked settings with the checked ones that override them."""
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
        return _check_table(file.table, base=file.folder)
    except BadValueError as error:
        raise InputError(f"{file.place_of_key(error.key)}: {error}") from None
    except _BadEngineError as error:
        raise InputError(f"{file.place_of_engine(error.index, error.key)}: {error}") from None


def _check_table(table: Mapping[str, object], base: str) -> dict[str, Any]:
    checked: dict[str, Any] = dict(limit_values(parse_limit(table)))
    for key, value in table.items():
        if key in ("with", "with_", "roster"):
            checked["roster" if key == "roster" else "with_"] = values.absolute(values.text(key, value), base)
        elif key == "adapter":
            checked[key] = values.name_or_path(key, value, base)
        elif key == "game" and base and file_and_options(values.text(key, value)):
            checked[key] = os.path.join(base, os.path.expanduser(values.text(key, value)))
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
