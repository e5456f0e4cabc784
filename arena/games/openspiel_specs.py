"""The specs that name OpenSpiel's games: `openspiel[@RELEASE]:NAME[,key=value]...`."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from arena.errors import InputError, missing_extra, unknown
from arena.games.openspiel import OpenSpielGame
from arena.games.openspiel_parameters import read_parameter, require_compatible
from arena.text import printable, quoted

USUAL_RELEASE = "2.0.2"
"""The release of OpenSpiel that a stored spec means if it names none."""
_SPEC = re.compile(r"\s*openspiel(?:@([^:]*?))?\s*(?::(.*))?", re.IGNORECASE | re.DOTALL)
_SCOPE = "The arena plays games of 2 to 4 seats that take turns, with no chance and nothing hidden."
_STDERR_LOCK = threading.Lock()


def is_openspiel(spec: str) -> bool:
    """Return whether the spec is meant for one of OpenSpiel's games."""
    return _SPEC.fullmatch(spec) is not None


def in_installed_release(typed: str) -> str:
    """Return a spec that the user has typed, with the installed release put in if it needs one."""
    parts = _SPEC.fullmatch(typed)
    if not parts or parts[1] is not None or (release := _pyspiel().__version__) == USUAL_RELEASE:
        return typed
    return f"openspiel@{release}:{parts[2] or ''}"


def playable_names() -> list[str]:
    """Return the names of the games that are in the arena's scope. Raises `InputError` without OpenSpiel."""
    return sorted(kind.short_name for kind in _pyspiel().registered_games() if not _misfit(kind))


def load_openspiel(spec: str) -> OpenSpielGame:
    """Return a new game for a spec of which `is_openspiel` is true, or raise `InputError`."""
    parts, installed = _SPEC.fullmatch(spec), _pyspiel().__version__
    assert parts
    try:
        if (release := USUAL_RELEASE if parts[1] is None else parts[1]) != installed:
            raise InputError(
                f"these are the rules of OpenSpiel {printable(release, 40)}, and {installed} is installed."
            )
        name, *items = (item.strip() for item in (parts[2] or "").lower().split(","))
        given = _parameters(_kind_named(name), items)
        with _silence():
            return _build(name, given, release)
    except InputError as error:
        raise InputError(f"game {quoted(spec)}: {error}") from None


def _pyspiel() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise InputError(missing_extra("a game of OpenSpiel's", "open_spiel", "openspiel")) from None
    return pyspiel


def _kind_named(name: str) -> Any:
    """Return the `pyspiel.GameType` of that name, if it is in the arena's scope."""
    kinds = {kind.short_name: kind for kind in _pyspiel().registered_games()}
    if not name:
        raise InputError("name a game, as in openspiel:othello. `arena list games` gives the names.")
    if name not in kinds:
        raise InputError(unknown("OpenSpiel game", name, playable_names()))
    if misfit := _misfit(kinds[name]):
        raise InputError(f"{name} {misfit}. {_SCOPE}")
    return kinds[name]


def _misfit(kind: Any) -> str:
    """Say what puts a `pyspiel.GameType` outside the arena's scope, or return "" if nothing does."""
    if not kind.default_loadable:
        return "is made from a file or from another game, which a spec may not name"
    features = {
        "only one player": kind.max_num_players < 2,
        "more than four players": kind.min_num_players > 4,
        "simultaneous moves": kind.dynamics.name != "SEQUENTIAL",
        "chance": kind.chance_mode.name != "DETERMINISTIC",
        "hidden information": kind.information.name == "IMPERFECT_INFORMATION",
    }
    found = [feature for feature, is_there in features.items() if is_there]
    return f"has {' and '.join(found)}" if found else ""


def _parameters(kind: Any, items: list[str]) -> dict[str, object]:
    given, defaults = dict[str, object](), kind.parameter_specification
    for item in items:
        key, equals, text = (part.strip() for part in item.partition("="))
        if not defaults:
            raise InputError(f"{kind.short_name} has no parameters")
        if not equals:
            raise InputError(f"expected key=value, not {quoted(item)}")
        if key not in defaults:
            raise InputError(unknown("parameter", key, sorted(defaults)))
        if key in given:
            raise InputError(f"{key} is given twice")
        if key == "players" and text not in ("2", "3", "4"):
            raise InputError(f"players is {quoted(text)}. {_SCOPE}")
        given[key] = read_parameter(kind.short_name, key, text, defaults[key])
    given.pop("ansi_color_output", None)  # Colours are never shown, so it makes no other game.
    require_compatible(kind.short_name, given, defaults)
    return given


def _build(name: str, given: Mapping[str, object], release: str) -> OpenSpielGame:
    load = _pyspiel().load_game
    try:
        inner = load(name, given)
        if (start := inner.new_initial_state()).is_chance_node():
            raise InputError(f"with these parameters {name} has chance. {_SCOPE}")
        if start.is_terminal() or not start.legal_actions():
            raise InputError("with these parameters there is no first move.")
    except RuntimeError as error:
        cause = printable(re.sub(r"\S+\.(cc|h):\d+", "", " ".join(str(error).split())).strip(), 200)
        raise InputError(f"OpenSpiel refuses these parameters: {cause}") from None
    # A default may depend on another parameter, so only OpenSpiel can tell which values are defaults.
    for key in sorted(given):
        others = {other: value for other, value in given.items() if other != key}
        try:
            if load(name, others).get_parameters() == inner.get_parameters():
                given = others
        except RuntimeError:
            continue
    items = [name, *(f"{key}={str(given[key]).lower()}" for key in sorted(given))]
    family = "openspiel" if release == USUAL_RELEASE else f"openspiel@{release}"
    return OpenSpielGame(f"{family}:{','.join(items)}", inner, release)


@contextmanager
def _silence() -> Iterator[None]:
    """Discard what is written to standard error, where OpenSpiel's C++ prints its warnings and errors."""
    with _STDERR_LOCK, open(os.devnull, "wb") as nowhere:
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
