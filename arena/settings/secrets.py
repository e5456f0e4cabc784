"""This module replaces the secrets in an entry with references, and finds the variables that it passes on."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from hashlib import pbkdf2_hmac
from itertools import count, pairwise

from msgspec import structs

from arena.errors import InputError
from arena.model.secrets import REFERENCE
from arena.settings.entry import Entry
from arena.settings.secret_signs import is_secret, is_surely_a_key

_FLAG = re.compile(r"--?([A-Za-z][\w.-]*)")
_WORD_WITH_VALUE = re.compile(r"(-{0,2}[A-Za-z][\w.-]*=)(.*)")


def variables_passed_on(entries: Iterable[Entry]) -> dict[str, str]:
    """Read each variable that the entries name as `${env:NAME}`, by reference. All must be set."""
    values: dict[str, str] = {}
    for entry in entries:
        values |= variables_set_for(entry)
        for reference, name in references_of(entry).items():
            if reference not in values:
                raise InputError(f"{reference} passes on the variable {name}, which is not set.")
    return values


def variables_set_for(entry: Entry) -> dict[str, str]:
    named = references_of(entry).items()
    return {key: os.environ[name] for key, name in named if key.startswith("${env:") and name in os.environ}


def references_of(entry: Entry) -> dict[str, str]:
    """Map each reference in an entry, such as `${env:KEY}`, to the name in it, such as `KEY`."""
    settings = _settings(entry.options, entry.environment, words_of(entry))
    return {found[0]: found[2] for _, text in settings for found in REFERENCE.finditer(text)}


def references_in(
    options: Mapping[str, str],
    environment: Mapping[str, str],
    words: Sequence[str],
    values: Mapping[str, str],
) -> dict[str, str]:
    """Find the references that a bot's settings use, each with what it adds to the bot's version.

    A key may be replaced without changing how a bot plays, so it adds nothing. Any other value adds a short
    hash that is slow to work out.
    """
    found: dict[str, str] = {}
    for name, text in _settings(options, environment, words):
        for match in REFERENCE.finditer(text):
            if (value := values.get(match[0])) is not None:
                is_key = is_surely_a_key(name, value) or is_surely_a_key(match[2], value)
                found[match[0]] = found.get(match[0]) or ("" if is_key else _digest(value))
    return found


@cache
def _digest(value: str) -> str:
    return pbkdf2_hmac("sha256", os.fsencode(value), b"connect4-arena", 100_000, dklen=4).hex()


def _settings(
    options: Mapping[str, str], environment: Mapping[str, str], words: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """List each value that a bot is given, after the name of its option, variable or flag."""
    yield from options.items()
    yield from environment.items()
    for before, word in pairwise(["", *words]):
        yield _named(before, word)[1:]


def _named(before: str, word: str) -> tuple[str, str, str]:
    """Split a word of a command into what precedes its value, the value's name, and the value."""
    if found := _WORD_WITH_VALUE.fullmatch(word):
        return found[1], found[1].strip("-="), found[2]
    flag = _FLAG.fullmatch(before)
    is_its_value = flag and not word.startswith("--") and (word[:1] != "-" or is_surely_a_key(flag[1], word))
    return "", flag[1] if flag and is_its_value else "", word


def words_of(entry: Entry) -> list[str]:
    """Return the words of the entry's program, if that is a command, followed by its further arguments."""
    with suppress(ValueError):
        if not os.path.lexists(os.path.join(entry.base, entry.program)):
            return [*shlex.split(entry.program), *entry.arguments]
    return [entry.program, *entry.arguments]


class Hider:
    """A hider replaces the secrets in entries with references to `source`, and gathers their values."""

    def __init__(self, source: str, values: Mapping[str, str] | None = None) -> None:
        self._source = source
        self.values = dict(values or {})
        """This maps each reference to the secret that it stands for."""

    def references(self, entry: Entry) -> dict[str, str]:
        """Return the references in a hidden entry, each with what it adds to the bot's version."""
        return references_in(entry.options, entry.environment, words_of(entry), self.values)

    def hidden(self, entry: Entry) -> Entry:
        words = words_of(entry)
        owner, shown = (
            entry.name or re.split(r"[.@]", os.path.basename(words[0] if words else ""))[0],
            words[:1],
        )
        for before, word in pairwise(words):
            start, name, value = _named(before, word)
            shown.append(start + self._value(name, value, f"{owner}_{name or 'key'}", entry.base))
        split = len(words) - len(entry.arguments)
        return structs.replace(
            entry,
            program=entry.program if shown[:split] == words[:split] else shlex.join(shown[:split]),
            arguments=tuple(shown[split:]),
            options={
                name: self._value(name, value, f"{owner}_{name}", entry.base)
                for name, value in entry.options.items()
            },
            environment={
                name: self._value(name, value, name, entry.base) for name, value in entry.environment.items()
            },
        )

    def _value(self, name: str, value: str, variable: str, base: str) -> str:
        if not is_secret(name, value, base):
            return value
        if variable != name:
            variable = re.sub(r"\W+|^(?=\d)", "_", variable, flags=re.ASCII).upper()
        variables = (variable if number == 1 else f"{variable}_{number}" for number in count(1))
        references = (f"${{{self._source}:{each}}}" for each in variables)
        return next(each for each in references if self.values.setdefault(each, value) == value)
