"""The table of games, and the specs that name them: `NAME[:WxH][,key=value]...`.

In the spec of a user's game, NAME ends with `@` and the hash of its file. OpenSpiel's games have specs
of their own, which `openspiel_specs` reads.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import lru_cache
from inspect import signature

from arena.errors import InputError, unknown
from arena.games.base import Game
from arena.games.connect4 import Connect4
from arena.games.faults import blaming_rules, fault_in
from arena.games.files import (
    FOLDER_VARIABLE,
    IS_MADE,
    VERSIONED_NAME,
    RulesFile,
    file_and_options,
    game_class,
    read_rules,
    rules_in,
)
from arena.games.five import Five
from arena.games.openspiel_specs import is_openspiel, load_openspiel
from arena.games.pop10 import Pop10
from arena.games.popout import PopOut
from arena.games.powerup import PowerUp
from arena.games.roundfour import RoundFour
from arena.text import printable, quoted

GAMES: dict[str, type[Game]] = {
    Connect4.name: Connect4,
    PopOut.name: PopOut,
    Pop10.name: Pop10,
    Five.name: Five,
    PowerUp.name: PowerUp,
    RoundFour.name: RoundFour,
}


KEPT_IN = "rules"
"""The name of the folder, in the cache and in a run's folder, that holds games' files under their hashes."""
_FILES: dict[str, RulesFile] = {}
"""The games' files that this process has been given, by their hashes."""


class UnknownRulesError(InputError):
    """A spec names a game's file by a hash, and this user has never given the arena that file."""


@lru_cache(maxsize=64)
def load_game(spec: str) -> Game:
    """Return the game that a spec such as `connect4`, `popout:8x7,connect=5` or `nim@0123456789ab` names.

    A spec may come from a stranger's run, so it is never taken for a path, and the only code that it can
    name is code that this user has run before. Raises `InputError` for a wrong name, option or value, giving
    the valid range or the nearest choice.
    """
    if is_openspiel(spec):
        game = load_openspiel(spec)
        return game if game.spec == spec else load_game(game.spec)
    name, _, settings = (part.strip() for part in spec.partition(":"))
    if versioned := VERSIONED_NAME.fullmatch(name):
        rules = game_class(_known_file(name, versioned[2]))
    elif name.lower() in GAMES:
        rules = GAMES[name.lower()]
    else:
        refusal = unknown("game", name, [*GAMES, "openspiel"])
        raise InputError(f"{refusal} A game of your own is a file, such as nim.py.")
    values = _checked_values(rules, settings, spec)
    canonical = _spec(rules, values)
    if canonical != spec:
        return load_game(canonical)
    build: Callable[..., Game] = rules
    return _build_own(rules, spec, values) if rules.file else build(spec, **values)


def game_from(file: RulesFile, settings: str) -> Game:
    """Run a game's file, and return its game with the options in `settings`, such as `sticks=9`."""
    rules = game_class(file)
    _FILES[file.version] = file
    return load_game(_spec(rules, _checked_values(rules, settings, f"{file.name}:{settings}")))


def load_game_or_file(spec: str) -> Game:
    """Return the game that a spec such as `connect4:9x7` or `nim.py:sticks=9` names.

    A file is run as Python code, so never pass a spec that came from somebody else.
    """
    named = file_and_options(spec)
    return game_from(read_rules(named[0]), named[1]) if named else load_game(spec)


def _known_file(name: str, version: str) -> RulesFile:
    if file := _FILES.get(version) or rules_in(os.environ.get(FOLDER_VARIABLE, ""), version):
        return file
    # A bot never comes here, since it is told the folder. It could not import these modules.
    from arena.files import cache_entry
    from arena.games.watch import stop_stuck_calls

    if not (file := rules_in(str(cache_entry(KEPT_IN, version)), version)):
        raise UnknownRulesError(
            f"the rules of {name} are Python code that you have not played here. Give their file with "
            f"--game. A run keeps a copy in {KEPT_IN}/{version}: read it first, as it runs with your rights."
        )
    stop_stuck_calls()
    return file


def _build_own(rules: type[Game], spec: str, values: dict[str, object]) -> Game:
    """Make a user's game, and refuse one that is outside the arena's scope."""
    try:
        signature(rules).bind(spec, **values)
    except TypeError:
        wanted = ", ".join(["self", "spec", *values])
        raise fault_in(rules, "__init__", f"the constructor must be __init__({wanted}).") from None
    with blaming_rules():
        game = rules(spec, **values)
    vars(game).update({"spec": spec, IS_MADE: True})
    if game.seats not in (2, 3, 4) or not isinstance(game.seats, int):
        sentence = f"`seats` is {printable(repr(game.seats), 40)}, and the arena plays games of 2 to 4 seats."
        raise fault_in(rules, "", sentence)
    return game


def _checked_values(rules: type[Game], settings: str, spec: str) -> dict[str, object]:
    try:
        return _values(rules, settings)
    except InputError as error:
        raise InputError(f"game {quoted(spec)}: {error}") from None


def _values(rules: type[Game], settings: str) -> dict[str, object]:
    given: dict[str, object] = {}
    for key, text in _pairs(settings):
        if not rules.options:
            raise InputError(f"{rules.name} has no options")
        if key not in rules.options:
            raise InputError(unknown("option", key, rules.options))
        if key in given:
            raise InputError(f"{key} is given twice")
        try:
            given[key] = rules.options[key].read(text)
        except ValueError:
            raise InputError(f"{key} must be {rules.options[key].valid}, not {quoted(text)}") from None
    return {key: given.get(key, option.default) for key, option in rules.options.items()}


def _pairs(settings: str) -> Iterator[tuple[str, str]]:
    for item in settings.lower().split(",") if settings else ():
        key, equals, value = (part.strip() for part in item.partition("="))
        width, by, height = (part.strip() for part in key.partition("x"))
        if equals:
            yield key, value
        elif by and not width[:1].isalpha():
            yield "width", width
            yield "height", height
        else:
            raise InputError(f"expected a size such as 9x7, or key=value, not {quoted(item)}")


def _spec(rules: type[Game], values: dict[str, object]) -> str:
    changed = [key for key, option in rules.options.items() if values[key] != option.default]
    size = ("width", "height") if all(type(values.get(key)) is int for key in ("width", "height")) else ()
    items = [f"{values['width']}x{values['height']}"] if set(size) & set(changed) else []
    items += [f"{key}={rules.options[key].write(values[key])}" for key in changed if key not in size]
    name = f"{rules.name}@{rules.version}" if rules.file else rules.name
    return f"{name}:{','.join(items)}" if items else name
