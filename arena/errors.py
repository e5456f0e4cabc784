"""Expected failures. Each is shown as one message, with no traceback."""

from collections.abc import Iterable

from arena.text import printable, quoted

_MOST_CHOICES_LISTED = 12


class ArenaError(Exception):
    """A failure that the arena expects: the work could not be done, and the message says why."""

    exit_status = 1


class InputError(ArenaError):
    """Something that the user gave is wrong. The message names the cause and the place."""

    exit_status = 2


def unknown(kind: str, word: str, choices: Iterable[str]) -> str:
    """Return the message for a `word` that is not among `choices`, suggesting the nearest of them.

    `kind` says what the word should have named, such as `game` or `option`.
    """
    from difflib import get_close_matches

    choices = list(dict.fromkeys(choices))
    by_folded = {choice.casefold(): choice for choice in choices}
    message = f"unknown {kind} {quoted(word)}."
    if nearest := get_close_matches(word[:80].casefold(), by_folded, n=1):
        message += f" Did you mean {quoted(by_folded[nearest[0]])}?"
    if by_folded and (len(by_folded) <= _MOST_CHOICES_LISTED or not nearest):
        message += f" Choose from: {printable(', '.join(choices), 600)}."
    return message


def missing_extra(feature: str, package: str, extra: str) -> str:
    """Return the message that says which extra to install, for a `feature` whose `package` is missing."""
    return f'{feature} needs {package}. In the arena\'s checkout, run: pip install ".[{extra}]"'
