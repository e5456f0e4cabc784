"""This module tells whether two names look the same, by Unicode's table of confusable characters."""

import re
import unicodedata
from functools import cache, lru_cache

from arena.people.roster import comparable_name

BLANKS = re.compile("[\u115f\u1160\u2800\u3164\uffa0\ufffc\U0001d159]")
"""These count as printable, and some as letters, but they are drawn as a gap or not at all."""
_UNSEEN_MARKS = re.compile("[\u034f\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
"""These at most choose a variant of the letter before them, as some real names do."""
_LEFT_TO_RIGHT = "\u200e"


def look_alike(one: str, other: str) -> bool:
    """Return whether a reader could take one name for the other, whatever the order of their words."""
    return any(ours == theirs for ours, theirs in zip(_looks(one), _looks(other), strict=True))


@lru_cache(maxsize=8192)
def _looks(name: str) -> tuple[str, ...]:
    """Return the forms by which a name is compared, each with the same form of the other name.

    One form would not do. A capital I looks like l, and is the capital of i, but Ian is not like Lan.
    """
    name = _UNSEEN_MARKS.sub("", name)
    as_drawn = unicodedata.normalize("NFKD", _replaced(name, in_ascii=True))
    return (
        " ".join(sorted(as_drawn.replace(",", " ").split())),
        comparable_name(_replaced(name, in_ascii=False)),
        comparable_name(_replaced(comparable_name(name), in_ascii=False)),
    )


def _replaced(name: str, *, in_ascii: bool) -> str:
    """Replace each character by the one that stands for its look. ASCII is kept, unless `in_ascii`."""
    prototypes = _prototypes()
    return "".join(
        prototypes.get(char, char) if in_ascii or not char.isascii() else char
        for char in unicodedata.normalize("NFD", name)
    )


@cache
def _prototypes() -> dict[str, str]:
    """Return, for each character that looks like another, the text that stands for all of that look."""
    from confusable_homoglyphs.confusables import confusables_data

    # The library lists each pair both ways: a prototype has all of its look-alikes, and they have only it.
    alike = {text: [each["c"] for each in others] for text, others in confusables_data.items()}
    prototypes = {}
    for text, (other, *more) in alike.items():
        char, prototype = text.strip(_LEFT_TO_RIGHT), other.strip(_LEFT_TO_RIGHT)
        if len(char) == 1 and not more and (len(alike[other]) > 1 or len(prototype) > 1 or prototype < char):
            prototypes[char] = prototype
    return prototypes
