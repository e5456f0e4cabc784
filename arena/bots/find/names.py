"""This module gives each bot a name that no other entrant of its run has."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from arena.bots.base.bot import Bot
from arena.bots.versions.fingerprints import arguments
from arena.errors import InputError
from arena.model import Engine, Limit
from arena.model.secrets import REFERENCE
from arena.settings.entry import mark_of, nameable
from arena.settings.values import limit_values
from arena.text import quoted

_LONGEST_SUFFIX = 40
_Named = Bot | Engine


def distinct_names(
    engines: Sequence[Bot], given: Sequence[str], taken: Sequence[Engine], usual: Limit
) -> list[str]:
    """Return a name for each bot: the one in `given`, or else its own plus what tells it from its namesakes.

    A limit goes into a name only if it is not the `usual` one. Raises `InputError` if two bots are given one
    name.
    """
    used: set[str] = set()
    for name in (name for engine, name in zip(engines, given, strict=True) if name and not engine.person):
        if name in used:
            raise name_clash(name)
        used.add(name)
    used.update(engine.name for engine in taken)
    namesakes: dict[str, list[_Named]] = defaultdict(list)
    unnamed = [engine for engine, name in zip(engines, given, strict=True) if not name]
    for each in list[_Named]([*taken, *unnamed]):
        namesakes[each.name].append(each)
    names = []
    for engine, name in zip(engines, given, strict=True):
        if not name:
            name = _numbered(engine.name + _suffix(engine, namesakes[engine.name], usual), used)
            used.add(name)
        names.append(name)
    # People come last, so that nobody's name changes an opponent's. Each may keep that of their earlier bot.
    used -= {engine.name for engine in taken if engine.person}
    for place, engine in enumerate(engines):
        if engine.person:
            names[place] = _numbered(names[place], used)
            used.add(names[place])
    return names


def name_clash(name: str) -> InputError:
    """Make the error for two engines that are given the same name."""
    return InputError(f"two engines are named {quoted(name)}. Give each its own name, as NAME=PROGRAM.")


def _suffix(engine: _Named, namesakes: list[_Named], usual: Limit) -> str:
    keys = partial(_keys, usual=usual)
    marks = _differences(engine, namesakes, keys)
    twins = [other for other in namesakes if keys(other) == keys(engine)]
    marks += _differences(engine, twins, _arguments) or _place(engine, twins)
    return "".join("-" + nameable(mark).strip("-") for mark in marks)[:_LONGEST_SUFFIX]


def _differences(engine: _Named, others: list[_Named], marks: Callable[[_Named], list[str]]) -> list[str]:
    return [mark for mark in marks(engine) if any(mark not in marks(other) for other in others)]


def _keys(engine: _Named, usual: Limit) -> list[str]:
    limit = limit_values(None if engine.limit == usual else engine.limit)
    pairs = [*limit.items(), *engine.options.items(), *engine.settings.items()]
    if engine.bundled:  # A name may be published, and a service's address is private.
        pairs = [(key, value) for key, value in pairs if key != "url"]
    return [mark_of(key, str(value)) for key, value in pairs if not REFERENCE.search(str(value))]


def _arguments(engine: _Named) -> list[str]:
    words = [] if engine.bundled else arguments(engine.files, engine.recipe)
    return [word for word in words if not REFERENCE.search(word)]


def _place(engine: _Named, others: list[_Named]) -> list[str]:
    """Return, as a list of at most one, the extension or innermost folder that tells an engine's file from
    the others'.
    """

    def parts(engine: _Named) -> list[str]:
        stem, suffix = os.path.splitext(engine.recipe.original(engine.files[0]) if engine.files else "")
        return [part for part in (suffix[1:], *reversed(stem.split("/")[:-1])) if part]

    return _differences(engine, others, parts)[:1]


def _numbered(name: str, used: set[str]) -> str:
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in used)
