"""Turning what the user entered into engines that are ready to start."""

import os
from collections.abc import Sequence

from msgspec import Struct, structs

from arena.errors import InputError
from arena.model import Conditions, Engine, Limit, Unranked
from arena.plan.engine_syntax import parse_engine
from arena.plan.entry import Entry
from arena.plan.fingerprint import fingerprint
from arena.plan.limits import DEFAULT_LIMIT
from arena.plan.names import distinct_names
from arena.plan.programs import find_program
from arena.plan.rungs import as_rung
from arena.text import quoted


class Entrants(Struct, frozen=True, kw_only=True):
    """Who plays, who cannot, and what a reader of the results should know about them."""

    engines: tuple[Engine, ...]
    unranked: tuple[Unranked, ...] = ()
    notes: tuple[str, ...] = ()
    optional: frozenset[str] = frozenset()
    """The names of those that are left unranked, rather than refused, if they cannot play."""


def enter(
    entries: Sequence[str | Entry], conditions: Conditions, limit: Limit | None, taken: Sequence[Engine] = ()
) -> Entrants:
    """Finds and names each entry's program, without starting it.

    `limit` is the run's, if one was given. `taken` are the engines already in the run, whose names may not
    be used again; they are not in the result.
    """
    parsed = [as_rung(parse_engine(entry) if isinstance(entry, str) else entry) for entry in entries]
    engines = [_engine(entry, limit) for entry in parsed]
    names = distinct_names(engines, [entry.name for entry in parsed], taken, limit or DEFAULT_LIMIT)
    return Entrants(
        engines=tuple(structs.replace(engine, name=name) for engine, name in zip(engines, names, strict=True))
    )


def _engine(entry: Entry, limit: Limit | None) -> Engine:
    try:
        program = find_program(entry.program, entry.base)
        if entry.folder and not os.path.isdir(entry.folder):
            raise InputError(f"there is no folder {entry.folder} to run it in.")
        return Engine(
            name=program.stem,
            program=program.text,
            protocol=_protocol(entry),
            command=program.command,
            folder=entry.folder or program.folder,
            limit=entry.limit or limit or DEFAULT_LIMIT,
            options=entry.options,
            settings=entry.settings,
            bundled=program.bundled,
            files=program.files,
            fingerprint=fingerprint(program.files, program.command),
        )
    except (InputError, OSError) as error:
        raise InputError(f"engine {quoted(entry.program)}: {error}") from None


def _protocol(entry: Entry) -> str:
    if entry.protocol not in ("", "ugi", "uci"):
        raise InputError(f"this version speaks only ugi, not {entry.protocol}.")
    return entry.protocol or "ugi"
