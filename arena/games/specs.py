"""The table of games, and the specs that name them: `NAME[:WxH][,key=value]...`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from arena.errors import InputError, unknown
from arena.games.base import Game
from arena.games.connect4 import Connect4
from arena.games.five import Five
from arena.games.pop10 import Pop10
from arena.games.popout import PopOut
from arena.games.powerup import PowerUp
from arena.games.roundfour import RoundFour
from arena.text import quoted

GAMES: dict[str, type[Game]] = {
    Connect4.name: Connect4,
    PopOut.name: PopOut,
    Pop10.name: Pop10,
    Five.name: Five,
    PowerUp.name: PowerUp,
    RoundFour.name: RoundFour,
}


@lru_cache(maxsize=64)
def load_game(spec: str) -> Game:
    """Return the game that a spec such as `connect4` or `popout:8x7,connect=5` names.

    Raises `InputError` for a wrong name, option or value, giving the valid range or the nearest choice.
    """
    name, _, settings = (part.strip() for part in spec.partition(":"))
    if name.lower() not in GAMES:
        raise InputError(unknown("game", name, GAMES))
    rules = GAMES[name.lower()]
    try:
        values = _values(rules, settings)
    except InputError as error:
        raise InputError(f"game {quoted(spec)}: {error}") from None
    canonical = _spec(rules, values)
    if canonical != spec:
        return load_game(canonical)
    build: Callable[..., Game] = rules
    return build(spec, **values)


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
    items = [f"{values['width']}x{values['height']}"] if "width" in changed or "height" in changed else []
    items += [
        f"{key}={rules.options[key].write(values[key])}" for key in changed if key not in ("width", "height")
    ]
    return f"{rules.name}:{','.join(items)}" if items else rules.name
