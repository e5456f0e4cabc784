"""This module makes all the networks of a curve play in one way, so that only their weights differ.

A search is worth hundreds of Elo, which a curve would otherwise put down to training.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import structs

from arena.bots.adapt.curves import curve_options, lacks_value
from arena.bots.adapt.networks import written
from arena.bots.base.bot import Bot
from arena.bots.base.network_limits import asks_for_search, constants_in, search_in, searches
from arena.errors import InputError
from arena.model import Conditions, Engine, Limit
from arena.sdk.network.options import CONSTANTS, SEARCH
from arena.settings.entry import Entry
from arena.settings.values import DEFAULT_LIMIT, limit_values
from arena.terminal import say
from arena.text import printable

_Entered = tuple[Entry, Bot]


class _Way(NamedTuple):
    """A way is how a network plays. Its limit and its constants matter only if it searches."""

    searches: bool
    limit: Limit
    constants: dict[str, str]

    def plays_as(self, other: "_Way") -> bool:
        if not (self.searches and other.searches):
            return self.searches == other.searches
        return self.limit == other.limit and _numbers(self.constants) == _numbers(other.constants)

    @property
    def keys(self) -> str:
        """What follows the colon of an ENGINE that is to play in this way."""
        return written(_keys_of(self.limit) | self.constants if self.searches else {SEARCH: "false"})

    def __str__(self) -> str:
        return f"a search at {self.keys}" if self.searches else "no search"


def as_on_the_curve(
    new: Sequence[_Entered],
    earlier: Sequence[Engine],
    conditions: Conditions,
    is_rated: Callable[[Bot], bool],
) -> list[_Entered]:
    """Give the new networks of a curve what they leave out of its way to play, its layout and its reading.

    The way is that of the last network among `earlier`, or else of the first new one that gives any of it.
    One that then `is_rated` needs no more. Raises `InputError` if a network would still play otherwise.
    """
    if not new:
        return []
    stored = [each for each in earlier if each.recipe.language == "onnx"]
    lead = next((at for at, each in enumerate(new) if _gives_a_way(*each)), 0)
    if stored:
        way = _Way(searches(stored[-1]), stored[-1].limit, constants_in(stored[-1].options))
    else:
        way = _asked_by(new[lead][1])
    heirs = [_inheriting(*each, way) for each in new]
    done, unrated = list(heirs), [at for at, (_, bot) in enumerate(heirs) if not is_rated(bot)]
    added = curve_options([heirs[at][1] for at in unrated], earlier, conditions)
    for at, options in zip(unrated, added, strict=True):
        done[at] = _with(*heirs[at], options)
    ways = [_way_of(bot, conditions) for _, bot in done]
    way = way if stored else ways[lead]
    for (_, bot), own in zip(done, ways, strict=True):
        if not own.plays_as(way):
            raise InputError(printable(_refusal(bot, own, way)))
    if heirs != list(new):
        say(printable(f"This curve's networks all play with {way}."))
    return done


def _gives_a_way(entry: Entry, bot: Bot) -> bool:
    return bool(entry.limit or search_in(bot.options) or constants_in(bot.options))


def _asked_by(bot: Bot) -> _Way:
    return _Way(asks_for_search(bot), bot.limit or DEFAULT_LIMIT, constants_in(bot.options))


def _way_of(bot: Bot, conditions: Conditions) -> _Way:
    way = _asked_by(bot)
    return way._replace(searches=way.searches and not lacks_value(bot, conditions))


def _inheriting(entry: Entry, bot: Bot, way: _Way) -> _Entered:
    if not entry.limit and _asked_by(bot).limit != way.limit:
        entry, bot = structs.replace(entry, limit=way.limit), structs.replace(bot, limit=way.limit)
    own = _asked_by(bot)
    given = set(map(str.lower, own.constants))
    options = {key: value for key, value in way.constants.items() if key.lower() not in given}
    # A limit other than the curve's is the user's own wish for a search, or for none.
    if own.searches != way.searches and own.limit == way.limit and not search_in(bot.options):
        options[SEARCH] = str(way.searches).lower()
    return _with(entry, bot, options)


def _with(entry: Entry, bot: Bot, options: dict[str, str]) -> _Entered:
    return (
        structs.replace(entry, options=entry.options | options),
        structs.replace(bot, options=bot.options | options),
    )


def _refusal(bot: Bot, own: _Way, way: _Way) -> str:
    others = f"this curve's other checkpoints were rated with {way}. A curve keeps one way to play."
    if asks_for_search(bot) and not own.searches:
        return (
            f"{bot.name} has no value output to search with, but {others} Export it with its value, or "
            "track them all in a new folder with :search=false."
        )
    return (
        f"{bot.name} would play with {own}, but {others} Give it :{way.keys} and no other limit or "
        f"setting of the search, or track them all in a new folder with :{own.keys}."
    )


def _keys_of(limit: Limit) -> dict[str, str]:
    return {key: str(value) for key, value in limit_values(limit).items()}


def _numbers(constants: Mapping[str, str]) -> dict[str, object]:
    """Return every constant's value, so that 4 equals 4.0 and a default equals its own number."""
    numbers: dict[str, object] = {key: each.default for key, each in CONSTANTS.items()}
    for key, text in constants.items():
        numbers[key.lower()] = text
        with suppress(ValueError):
            numbers[key.lower()] = float(text)
    return numbers
