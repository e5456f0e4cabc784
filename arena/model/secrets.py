"""A reference, such as `${env:API_KEY}`, stands for a secret wherever an engine is stored or shown."""

import re
from collections.abc import Mapping

REFERENCE = re.compile(r"\$\{(env|own):([A-Za-z_][A-Za-z0-9_]*)\}")
"""A reference is to `env`, a variable of the arena's environment, or `own`, a value in the bot's
arena.toml.
"""
SHORTEST_SECRET = 3
_TELLING_START = 8
"""Text is often cut short, so this many characters from the start of a secret are concealed too."""


def revealed(text: str, secrets: Mapping[str, str]) -> str:
    """Return the text with each reference that `secrets` has replaced by its value."""
    return REFERENCE.sub(lambda found: secrets.get(found[0], found[0]), text)


def concealed(text: str, secrets: Mapping[str, str]) -> str:
    """Return the text, such as a bot's output, with references in the place of the values in `secrets`."""
    if not (values := {value: key for key, value in secrets.items() if len(value) >= SHORTEST_SECRET}):
        return text
    starts, parts, done = re.compile("|".join(re.escape(value[:_TELLING_START]) for value in values)), [], 0
    while found := starts.search(text, done):
        at = found.start()
        shared = {value: _shared_start(value, text[at : at + len(value)]) for value in values}
        value = max(shared, key=shared.__getitem__)
        parts += [text[done:at], values[value]]
        done = at + shared[value]
    return "".join([*parts, text[done:]])


def _shared_start(one: str, other: str) -> int:
    return next((at for at, char in enumerate(other) if char != one[at]), len(other))


def without_reference_names(text: str) -> str:
    """Blank the name in each reference, since a bot plays alike whichever variable its secret comes from."""
    return REFERENCE.sub("${}", text)
