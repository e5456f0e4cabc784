"""This module takes a key out of what a service says, since some echo it whole or in part."""

import re

_MASK = "[key]"
_SHORTEST_KEY, _SHORTEST_END, _SHORTEST_PART = 3, 4, 8


def masked(text: str, key: str, *, is_reply: bool = False) -> str:
    """Return the text without any long part of the key, or any word that is the key's start or end.

    In a reply, a plain word such as `pass` is kept even if the key starts with it, since it may be the move.
    """
    if len(key) < _SHORTEST_KEY:
        return text
    size = min(len(key), _SHORTEST_PART)
    parts = "|".join(re.escape(key[at : at + size]) for at in range(len(key) - size + 1))
    kept, done = list[str](), 0
    for found in re.finditer(f"(?={parts})", text):
        if found.start() > done or not kept:
            kept += [text[done : found.start()], _MASK]
        done = found.start() + size

    def unless_an_end(found: re.Match[str]) -> str:
        word = found[0]
        is_plain = is_reply and word.isalpha() and word[1:].islower()
        return _MASK if (key.startswith(word) or key.endswith(word)) and not is_plain else word

    return re.sub(rf"[\w-]{{{_SHORTEST_END},}}", unless_an_end, "".join([*kept, text[done:]]))
