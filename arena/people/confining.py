"""This module runs students' code in a sandbox, unless the teacher turns that off."""

from msgspec import structs

from arena.errors import ArenaError
from arena.process.sandbox import require_sandbox
from arena.settings.options import Settings

USUAL_MEMORY = 1024
"""The default memory limit, in megabytes, of a bot that somebody else has handed in."""


def confine(settings: Settings) -> Settings:
    """Return the settings with a memory limit and, unless --no-sandbox is given, the sandbox turned on.

    Raises `ArenaError` if the sandbox is needed and does not work on this machine.
    """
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
