"""This module settles how the arena is to talk to one bot: in a protocol, or through an adapter."""

from collections.abc import Mapping
from functools import partial

from msgspec import structs

from arena.bots.adapt.calling import Caller, documented_adapter, with_adapter
from arena.bots.adapt.explaining import explain
from arena.bots.adapt.given_main import read_through_main
from arena.bots.adapt.network_values import read_values
from arena.bots.adapt.networks import read_network
from arena.bots.base.bot import Bot
from arena.bots.base.problems import UnfitError, unfit
from arena.bots.base.purpose import purpose_of, reads_like_a_bot
from arena.bots.base.signs import signs_in
from arena.bots.trial.detection import detect
from arena.bots.trial.engines import as_program, build_engine
from arena.model import Conditions, Engine
from arena.model.engine import Reading
from arena.model.problem import Problem
from arena.protocols import ADAPTED, PROTOCOLS
from arena.sdk.network.options import SEARCH
from arena.text import quoted


def identify(
    bot: Bot, conditions: Conditions, secrets: Mapping[str, str], usual: Reading | None = None
) -> Engine:
    """Find a bot's protocol or its call, build it, and return it as an engine. Raises `UnfitError`.

    `usual` is the reading of its classmates, for a function or class that is too weak to show its own.
    """
    caller = Caller(bot, partial(as_program, bot, conditions, secrets), conditions, usual)
    try:
        bot, way = _settle(caller)
        _require_settings(bot)
        engine = build_engine(bot, bot.protocol, way, conditions, secrets)
        if bot.recipe.adapter and bot.protocol != ADAPTED and conditions.game == "connect4":
            return read_through_main(engine, conditions)
        if bot.recipe.language == "onnx":
            return read_values(read_network(engine, conditions), bot, conditions)
        return engine
    except UnfitError as error:
        if caller.report and (caller.report.likely or caller.report.unreadable):
            raise  # The search has said more than the files' looks can.
        raise UnfitError(explain(bot.recipe.home or bot.program, error.problem, bot.program)) from None


def as_read_before(bot: Bot, earlier: Engine) -> Bot:
    """Return a bot with whatever the arena settled for the `earlier` entrant, so that both compare.

    If they are then the same player, its reading need not be found a second time.
    """
    recipe = earlier.recipe
    if earlier.protocol == ADAPTED and bot.recipe.language == "python" and not bot.recipe.adapter:
        is_the_arenas = earlier.detected or not recipe.adapter
        return with_adapter(bot, recipe.adapter, recipe.adapter_code, None) if is_the_arenas else bot
    # Whoever spells out a part of a network's reading has not asked for the rest of the one that was found.
    if recipe.reading and not (recipe.reading.options.keys() - {SEARCH}) & bot.options.keys():
        return structs.replace(bot, options=recipe.reading.options | bot.options)
    return bot


def _settle(caller: Caller) -> tuple[Bot, str]:
    """Return the bot with its protocol and any adapter, and the key in `WAYS` of how those were found."""
    bot = caller.bot
    if bot.recipe.language != "python" or bot.protocol not in ("", ADAPTED):
        return (bot, "") if bot.protocol else _detected(caller)
    if bot.recipe.adapter:
        return caller.try_named_adapter(), ""
    if shape := documented_adapter(bot):
        bot = caller.try_documented_adapter(shape)
        return bot, "source" if bot.recipe.adapter else "search"
    main = bot.recipe.words[0]
    if bot.protocol or not bot.has_main or (purpose_of(main) and not signs_in([main])):
        return caller.find_call(), "search"
    try:
        return _detected(caller)
    except UnfitError as when_run:
        if set(signs_in([main])) - {ADAPTED}:
            raise
        return _search_after_probes(caller, when_run.problem), "search"


def _search_after_probes(caller: Caller, when_run: Problem) -> Bot:
    """Search a Python program that has answered no probe. If that fails too, report the likelier cause."""
    try:
        return caller.find_call()
    except UnfitError as error:
        problem, report = error.problem, caller.report
    only_defines = when_run.kind == "crash" and not when_run.evidence.stderr and report and report.defined
    if not (only_defines or (report and report.likely)):
        caller.report = None
        raise UnfitError(when_run)  # With no call to offer, it was meant to be run.
    # A program that reads no input could not have answered, so what it lacked when it ran is no help.
    is_told_more = (
        problem.kind == "shape" and reads_like_a_bot(caller.bot.recipe.words[0]) and not only_defines
    )
    raise UnfitError(structs.replace(problem, when_run=when_run) if is_told_more else problem)


def _detected(caller: Caller) -> tuple[Bot, str]:
    protocol, way = detect(caller.bot, caller.as_program, caller.conditions)
    if protocol == ADAPTED:  # It has the signs of several shapes.
        return caller.find_call(), "search"
    return structs.replace(caller.bot, protocol=protocol), way


def _require_settings(bot: Bot) -> None:
    kind = PROTOCOLS[bot.protocol]
    for key in bot.settings.keys() - kind.setting_keys:
        raise unfit("settings", f"is a {kind.title} bot, to which the setting {key} does not apply.")
    if bot.options and kind.platform_limit and not kind.takes_any_limit:
        raise unfit(
            "settings", f"is a {kind.title} bot, which has no options, so not {quoted(min(bot.options))}."
        )
