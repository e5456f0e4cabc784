"""Students' code is confined unless the teacher says otherwise."""

from msgspec import structs

from arena.errors import ArenaError
from arena.process.sandbox import require_sandbox
from arena.settings.options import Settings

USUAL_MEMORY = 1024
"""Megabytes for each bot that somebody else has handed in."""


def confined(settings: Settings) -> Settings:
    """The settings with the sandbox and a memory limit. Without a working sandbox they are refused."""
    if not settings.no_sandbox:
        try:
            require_sandbox()
        except ArenaError as error:
            raise type(error)(
                f"{error} Students' bots play in the sandbox. To run them with all your rights instead, "
                "add --no-sandbox."
            ) from None
    memory = USUAL_MEMORY if settings.memory is None else settings.memory
    return structs.replace(settings, sandbox=not settings.no_sandbox, memory=memory)
