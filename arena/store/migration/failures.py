"""Formats 1 to 3 kept the reason why a bot could not take part as one text."""

from arena.model import Unranked


def upgrade_unranked(bot: Unranked) -> Unranked:
    """Return a bot that could not take part as it is kept today."""
    return bot
