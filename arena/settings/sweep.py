"""This module reads and writes a sweep's `KEY=V1,V2,...`, and enters an engine at each of those values."""

import csv
import io
import re

from msgspec import structs

from arena.model import Sweep
from arena.settings import values
from arena.settings.entry import Entry, entry_from_table, mark_of, nameable
from arena.settings.keys import ANY_KEY, ARENA_KEYS, LAUNCH_KEYS, option_named
from arena.settings.values import LIMIT_KEYS, BadValueError
from arena.text import quoted

MOST_VALUES = 200
_LONGEST = 10_000
_SWEEP = re.compile(rf"({ANY_KEY}|[^=]+)=(.*)")


def parse_sweep(key: str, value: object) -> Sweep:
    """Read the value of the setting `key` as a sweep. Its name stays empty until its engine is found."""
    text = values.text(key, value)
    found = _SWEEP.fullmatch(text.strip()) if len(text) <= _LONGEST and text.isprintable() else None
    swept, listed = (found[1].strip(), found[2].strip()) if found else ("", "")
    if not option_named(swept):
        raise values.refusal(key, value, "KEY=V1,V2,... on one short line, such as nodes=100,200,400")
    if swept in LAUNCH_KEYS:
        raise BadValueError(key, f"{swept} cannot be swept. Enter the engine once for each value instead.")
    words = [word.strip() for word in next(csv.reader([listed], skipinitialspace=True))]
    sweep = Sweep(name="", key=swept, values=tuple(filter(None, words)))
    if not 2 <= len(sweep.values) <= MOST_VALUES:
        raise values.refusal(key, value, f"a key with 2 to {MOST_VALUES} values, such as nodes=100,200,400")
    seen: list[Entry] = []
    for word in sweep.values:
        try:
            entry = _at(Entry(program=key), swept, word)
        except BadValueError as error:
            raise BadValueError(key, f"{key}: {error}") from None
        if entry in seen:
            raise BadValueError(key, f"{key}: the value {quoted(word)} is given twice.")
        seen.append(entry)
    return sweep


def format_sweep(sweep: Sweep) -> str:
    """Return the text that `parse_sweep` reads as `sweep`."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(sweep.values)
    return f"{sweep.key}={line.getvalue()}"


def swept_entries(entry: Entry, sweep: Sweep) -> tuple[Entry, ...]:
    """Return a copy of `entry` for each of the sweep's values, under names such as `mcts-nodes100`."""
    entries = []
    for value in sweep.values:
        name = f"{sweep.name}-{nameable(mark_of(option_named(sweep.key), value))}"
        entries.append(structs.replace(_at(entry, sweep.key, value), name=name))
    return tuple(entries)


def unswept(entry: Entry, sweep: Sweep) -> Entry:
    """Return the entry that the user typed, given one of the copies that `swept_entries` made of it."""
    option = "" if sweep.key in ARENA_KEYS else option_named(sweep.key)
    return structs.replace(
        entry,
        name=sweep.name,
        limit=None if sweep.key in LIMIT_KEYS else entry.limit,
        settings={key: value for key, value in entry.settings.items() if key != sweep.key},
        options={key: value for key, value in entry.options.items() if key != option},
    )


def _at(entry: Entry, key: str, value: str) -> Entry:
    table = {key: value} if key in ARENA_KEYS else {"options": {option_named(key): value}}
    change = entry_from_table({"program": entry.program, **table})
    return structs.replace(
        entry,
        limit=change.limit or entry.limit,
        settings=entry.settings | change.settings,
        options=entry.options | change.options,
    )
