"""This module decides whether a network is to search, which it does only under a limit that the user gave."""

from collections.abc import Mapping

from arena.bots.base.bot import Bot
from arena.model import Engine, Limit
from arena.sdk.network.options import CONSTANTS, SEARCH
from arena.settings.values import DEFAULT_LIMIT


def search_in(options: Mapping[str, str]) -> str:
    """Return the value of the option `search` in lower case, or "" if it is not among the options."""
    return next((value.lower() for key, value in options.items() if key.lower() == SEARCH), "")


def constants_in(options: Mapping[str, str]) -> dict[str, str]:
    """Return those of the options that are constants of the search."""
    return {key: value for key, value in options.items() if key.lower() in CONSTANTS}


def allows_search(limit: Limit) -> bool:
    return limit.timed or limit.nodes > 1


def asks_for_search(bot: Bot) -> bool:
    """Return whether a bot is a network that is to search, if it has a value."""
    if bot.recipe.language != "onnx" or not allows_search(bot.limit or DEFAULT_LIMIT):
        return False
    given = search_in(bot.options)
    return given == "true" if given else bool(bot.limit and not bot.has_default_limit)


def searches(engine: Bot | Engine) -> bool:
    """Return whether an engine is a network that plays by a search."""
    return engine.recipe.language == "onnx" and search_in(engine.options) == "true"


def plays_policy_alone(engine: Engine) -> bool:
    """Return whether an engine is a network that does not search, so that its limit makes no difference."""
    return engine.recipe.language == "onnx" and not searches(engine)


def predates_search(engine: Engine) -> bool:
    """Return whether a release with no search entered this network, under a limit that now asks for it."""
    is_asked = allows_search(engine.limit) and engine.limit != DEFAULT_LIMIT
    return engine.recipe.language == "onnx" and is_asked and not search_in(engine.options)
