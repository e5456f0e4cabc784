"""This module makes an engine of a bot, once it is known how the bot is to be started."""

from collections.abc import Mapping

from msgspec import structs

from arena.bots.base.bot import Bot
from arena.bots.base.limits import limit_under
from arena.bots.build.command import Launch, prepare_launch
from arena.bots.versions.fingerprints import fingerprint
from arena.bots.versions.secrets import secrets_for
from arena.model import Conditions, Engine
from arena.protocols import NATIVE, PROTOCOLS


def engine_of(bot: Bot, protocol: str, detected: str, launch: Launch) -> Engine:
    """Return the bot as an engine that speaks `protocol`.

    `detected` says how that was found, if it was not given.
    """
    settings = (
        PROTOCOLS[protocol].settings_for(bot.files[0], bot.settings)[0] if protocol and bot.files else {}
    )
    # Every file of a submission or an archive is part of the bot, but a user's own folder may hold logs too.
    is_submission = bot.optional or not bot.recipe.origin
    return Engine(
        name=bot.name,
        program=bot.program,
        protocol=protocol,
        detected=detected,
        folder=bot.folder,
        limit=limit_under(protocol or NATIVE, bot.limit),
        options=bot.options,
        settings=bot.settings | settings,
        bundled=bot.bundled,
        files=bot.files,
        fingerprint=fingerprint(bot.files, bot.recipe),
        contents=bot.recipe.snapshot if is_submission else "",
        recipe=bot.recipe,
        person=bot.person,
        tokens=bot.tokens,
        **launch._asdict(),
    )


def build_engine(
    bot: Bot, protocol: str, detected: str, conditions: Conditions, secrets: Mapping[str, str]
) -> Engine:
    """Build a bot if need be, and return its engine with the values of its secrets. Raises `UnfitError`."""
    engine = engine_of(bot, protocol, detected, prepare_launch(bot, protocol, conditions))
    return structs.replace(engine, secrets=secrets_for(bot.recipe, secrets))


def as_program(bot: Bot, conditions: Conditions, secrets: Mapping[str, str]) -> Engine:
    """Return the engine that runs the bot's main file as it is, for a probe or a search."""
    plain = structs.replace(bot, recipe=structs.replace(bot.recipe, adapter_code=""))
    return build_engine(plain, "", "", conditions, secrets)
