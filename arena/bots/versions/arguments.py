"""This module turns an engine back into what a user would type to enter it."""

import os
import shlex

from msgspec import structs

from arena.bots.base.language_models import as_typed
from arena.bots.base.limits import limit_under
from arena.bots.base.network_limits import allows_search, plays_policy_alone, search_in
from arena.model import Engine, Limit, Tournament
from arena.model.secrets import REFERENCE
from arena.sdk.network.options import SEARCH
from arena.settings.entry import Entry, format_engine, nameable
from arena.settings.values import DEFAULT_LIMIT


def entry_of(engine: Engine, tournament: Tournament) -> Entry:
    """Return the entry that enters this engine again in a run with the same limit as `tournament`."""
    limit = None if engine.limit == limit_under(engine.protocol, tournament.limit) else engine.limit
    if limit and limit == limit_under(engine.protocol, None) != DEFAULT_LIMIT:
        # No key spells a platform's clock, but the bot falls back on it when it is given a depth.
        limit = Limit(depth=1)
    options = _less_own_keys(engine.options)
    if plays_policy_alone(engine) and (limit or tournament.limit) and allows_search(engine.limit):
        options = options if search_in(options) else options | {SEARCH: "false"}
    arguments = tuple(map(engine.recipe.original, engine.recipe.arguments))
    entry = Entry(
        name=engine.name,
        program=engine.program,
        protocol=engine.protocol,
        limit=limit,
        settings=engine.settings,
        options=options,
        arguments=() if any(map(_is_own_key, arguments)) else arguments,
        environment=_less_own_keys(engine.recipe.environment),
        python=engine.recipe.python,
        adapter=engine.recipe.adapter,
        tokens=engine.tokens,
    )
    return as_typed(engine, entry)


def _less_own_keys(values: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if not _is_own_key(value)}


def _is_own_key(value: str) -> bool:
    """Return whether a value refers to a secret in the bot's own arena.toml, which will supply it again."""
    return any(source == "own" for source, _ in REFERENCE.findall(value))


def argument_of(engine: Engine, entry: Entry) -> str:
    """Format an engine's entry as an ENGINE argument, leaving out what is implied for a bundled engine."""
    if engine.bundled:
        entry = structs.replace(entry, protocol="", name="" if entry.name == entry.program else entry.name)
    return format_engine(entry)


def as_one_argument(engine: Engine, entry: Entry) -> Entry:
    """Return the entry with its arguments and name rewritten so that one ENGINE argument can hold them."""
    program = entry.program
    # A folder brings its own arguments.
    if entry.arguments and not engine.recipe.home:
        command = shlex.quote(program) if os.path.exists(program) else program
        program = f"{command} {shlex.join(entry.arguments)}"
    # Without a name a folder is a folder of bots, and a leading dash would be read as a flag.
    return structs.replace(entry, name=nameable(entry.name).lstrip("-"), program=program)


def engine_argument(engine: Engine, run: Tournament) -> str:
    """Return an ENGINE argument that plays as `engine` did, with its limit, build and arguments spelt out."""
    entry = as_one_argument(engine, entry_of(engine, run))
    build = str(run.for_entries.get("build", ""))
    return argument_of(engine, structs.replace(entry, limit=entry.limit or run.limit, build=build))


def words_to_paste(engine: Engine, run: Tournament) -> str:
    """Return the engine's ENGINE argument and any flags that it needs, quoted for pasting into a shell."""
    words = [engine_argument(engine, run)]
    if starter := run.for_entries.get("with_"):
        words += ["--with", str(starter)]
    if engine.recipe.requirements:
        words.append("--install")
    return shlex.join(words)
