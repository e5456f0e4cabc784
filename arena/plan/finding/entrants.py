"""Turning what the user entered into named engines, without running any of them."""

import os
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from arena.errors import InputError
from arena.model import Conditions, Engine, Limit, Recipe, Unranked
from arena.plan.engine_syntax import parse_engine
from arena.plan.entry import Entry
from arena.plan.finding.fingerprint import fingerprint
from arena.plan.finding.folders import bots_in, has_bot_file, own_entry
from arena.plan.finding.names import distinct_names
from arena.plan.finding.programs import find_folder, find_program, in_home, stem_of
from arena.plan.finding.startable import UnfitError
from arena.plan.limits import DEFAULT_LIMIT
from arena.plan.rungs import as_rung
from arena.text import listed, printable, quoted


class Entrants(Struct, frozen=True, kw_only=True):
    """Who plays, who cannot, and what a reader of the results should know about them."""

    engines: tuple[Engine, ...]
    """Until they are identified, bots have no command, and no protocol unless one was given."""
    unranked: tuple[Unranked, ...] = ()
    notes: tuple[str, ...] = ()
    optional: frozenset[str] = frozenset()
    """The names of those that are left unranked, rather than refused, if they cannot play."""
    unlimited: frozenset[str] = frozenset()
    """The names of those for which no limit was given."""

    @property
    def is_one_bot(self) -> bool:
        """Whether it came from an entry that is one bot, as against a folder of bots."""
        return len(self.engines) == 1 and not (self.optional or self.unranked)


class _Found(Struct, frozen=True):
    entry: Entry
    engine: Engine
    optional: bool
    problem: str = ""


def enter(
    entries: Sequence[str | Entry],
    conditions: Conditions,
    limit: Limit | None,
    taken: Sequence[Engine] = (),
    *,
    lenient: bool = False,
) -> Entrants:
    """Finds and names each entry's program, or each one in a folder of bots.

    `limit` is the run's, if one was given. `taken` are the engines already in the run, whose names may not
    be used again; they are not in the result. With `lenient`, a program that exists but could never start
    is unranked even if it was entered by itself.
    """
    found: list[_Found] = []
    notes: list[str] = []
    for given in entries:
        entry = as_rung(parse_engine(given) if isinstance(given, str) else given)
        try:
            folder = find_folder(entry.program, entry.base)
            if folder and not entry.name and not has_bot_file(folder):
                found += _folder_of_bots(entry, folder, conditions, limit, notes)
            else:
                found.append(_find(entry, conditions, limit, (UnfitError,) if lenient else ()))
        except (InputError, OSError) as error:
            raise InputError(f"engine {quoted(entry.program)}: {_cause(error)}") from None

    given_names = [each.entry.name for each in found]
    names = distinct_names([each.engine for each in found], given_names, taken, limit or DEFAULT_LIMIT)
    named = dict(zip(names, found, strict=True))
    return Entrants(
        engines=tuple(
            structs.replace(bot.engine, name=name) for name, bot in named.items() if not bot.problem
        ),
        unranked=tuple(Unranked(name, bot.problem) for name, bot in named.items() if bot.problem),
        notes=tuple(notes),
        optional=frozenset(name for name, bot in named.items() if bot.optional),
        unlimited=frozenset(name for name, bot in named.items() if not (bot.entry.limit or limit)),
    )


def _folder_of_bots(
    entry: Entry, folder: str, conditions: Conditions, limit: Limit | None, notes: list[str]
) -> Iterator[_Found]:
    bots, passed_over = bots_in(folder, sandbox=conditions.sandbox)
    if not bots:
        raise InputError(f"the folder {folder} holds no bot: no source file, program, or folder with one.")
    if passed_over:
        names = listed([os.path.basename(path) for path in passed_over])
        notes.append(f"Passed over in {printable(os.path.basename(folder))} (not a bot by itself): {names}.")
    for path in bots:
        yield _find(structs.replace(entry, program=path), conditions, limit, (InputError, OSError))


def _find(
    entry: Entry, conditions: Conditions, limit: Limit | None, tolerated: tuple[type[Exception], ...]
) -> _Found:
    own_limit = entry.limit or limit or DEFAULT_LIMIT
    try:
        return _Found(entry, _engine(entry, conditions, own_limit), optional=bool(tolerated))
    except tolerated as error:
        path = printable(entry.program)
        name = os.path.basename(path) if os.path.isdir(entry.program) else stem_of(path)
        namesake = Engine(name=name, program=path, protocol="", command=(), limit=own_limit, files=(path,))
        problem = f"cannot be started: {_cause(error)}".encode(errors="replace").decode()
        return _Found(entry, namesake, optional=True, problem=problem)


def _engine(entry: Entry, conditions: Conditions, limit: Limit) -> Engine:
    if home := find_folder(entry.program, entry.base):
        try:
            own = own_entry(home, sandbox=conditions.sandbox)
            entry = _overriding(entry, own)
            program = in_home(find_program(entry, sandbox=False), home, sandbox=conditions.sandbox)
        except InputError as error:
            raise UnfitError(str(error)) from None
        program = structs.replace(program, stem=own.name or program.stem)
    else:
        program = find_program(entry, sandbox=conditions.sandbox)
    if entry.folder and not os.path.isdir(entry.folder):
        raise InputError(f"there is no folder {entry.folder} to run it in.")
    return Engine(
        name=program.stem,
        program=program.text,
        protocol=entry.protocol or ("ugi" if program.bundled else ""),
        command=program.recipe.words if program.bundled else (),
        folder=entry.folder or program.folder,
        limit=limit,
        options=entry.options,
        settings=entry.settings,
        bundled=program.bundled,
        files=program.files,
        fingerprint=fingerprint(program.files, program.recipe),
        recipe=Recipe() if program.bundled else program.recipe,
    )


def _overriding(entry: Entry, own: Entry) -> Entry:
    """What a bot's folder says of it, overridden by what the user said."""
    return structs.replace(
        own,
        protocol=entry.protocol or own.protocol,
        settings=own.settings | entry.settings,
        options=own.options | entry.options,
        folder=entry.folder or own.folder,
        arguments=entry.arguments or own.arguments,
        environment=own.environment | entry.environment,
        python=entry.python or own.python,
    )


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be read: {error.strerror}."
    return str(error)
