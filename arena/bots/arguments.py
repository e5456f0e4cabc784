"""From an engine back to what a user would type for it."""

from msgspec import structs

from arena.bots.ready import limit_under
from arena.model import Engine, Limit, Tournament
from arena.settings.entry import Entry, format_engine
from arena.settings.values import DEFAULT_LIMIT


def entry_of(engine: Engine, tournament: Tournament) -> Entry:
    limit = None if engine.limit == limit_under(engine.protocol, tournament.limit) else engine.limit
    if limit and limit == limit_under(engine.protocol, None) != DEFAULT_LIMIT:
        # No key spells a platform's clock, but a limit that it cannot take means that.
        limit = Limit(depth=1)
    return Entry(
        name=engine.name,
        program=engine.program,
        protocol=engine.protocol,
        limit=limit,
        settings=engine.settings,
        options=engine.options,
        arguments=tuple(map(engine.recipe.original, engine.recipe.arguments)),
        environment=engine.recipe.environment,
        python=engine.recipe.python,
        adapter=engine.recipe.adapter,
    )


def argument_of(engine: Engine, entry: Entry) -> str:
    if engine.bundled:
        entry = structs.replace(entry, protocol="", name="" if entry.name == entry.program else entry.name)
    return format_engine(entry)


def engine_argument(engine: Engine, run: Tournament) -> str:
    """With its limit spelled out, so that it plays alike in any run."""
    entry = entry_of(engine, run)
    return argument_of(engine, structs.replace(entry, limit=entry.limit or run.limit))
