"""Comparing people's names, which sites write in other orders, without spaces, or without accents."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

_LEAST_LIKENESS = 0.8
_LONGEST_NAME = 200
_MOST_WORDS = 8
_MOST_ROWS_COMPARED = 5000
"""A likeness only adds a hint, and looking through a longer roster for each stranger would take minutes."""


def folded(name: str) -> str:
    """Only the letters and digits, in one case. Marks on letters stay, as many scripts write vowels so."""
    text = unicodedata.normalize("NFKC", name[:_LONGEST_NAME]).casefold()
    return "".join(char for char in text if unicodedata.category(char)[0] in "LMN")


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _words(name: str) -> list[str]:
    return [word for word in map(folded, re.split(r"[\s,_]+", name[:_LONGEST_NAME])[:_MOST_WORDS]) if word]


def _spellings(name: str) -> set[str]:
    """The name as one word, with the family name first or last."""
    words = _words(name)
    return {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}


def _breaks_alike(one: str, other: str) -> bool:
    """Whether two names that are one without spaces also break alike, unlike Ann Alee and Anna Lee."""
    ours, theirs = (sorted(map(_without_accents, _words(name))) for name in (one, other))
    return len(ours) != len(theirs) or ours == theirs


def are_alike(one: str, other: str) -> bool:
    """Whether two names may be one, but for a slip of the pen or a middle name."""
    ours, theirs = (_without_accents(name) for name in (one, other))
    fewer, more = sorted((set(_words(ours)), set(_words(theirs))), key=len)
    if len(fewer) > 1 and fewer <= more:
        return True
    matcher = SequenceMatcher(b=folded(ours))
    for spelling in _spellings(theirs):
        matcher.set_seq1(spelling)
        if matcher.quick_ratio() >= _LEAST_LIKENESS and matcher.ratio() >= _LEAST_LIKENESS:
            return True
    return False


class NameIndex:
    """Finds a name among those of a roster's rows, and gives their places."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._exact, self._plain = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        for place, name in enumerate(names):
            for spelling in _spellings(name):
                self._exact[spelling].add(place)
                self._plain[_without_accents(spelling)].add(place)

    def rows_named(self, name: str) -> set[int]:
        """The rows with that very name. Accents count, unless one of the two is written without any."""
        spelling = folded(name)
        places = self._exact.get(spelling, set()) | {
            place
            for place in self._plain.get(_without_accents(spelling), ())
            if spelling.isascii() or folded(self._names[place]).isascii()
        }
        return {place for place in places if _breaks_alike(name, self._names[place])}

    def rows_alike(self, name: str) -> set[int]:
        names = self._names if len(self._names) <= _MOST_ROWS_COMPARED else ()
        return {place for place, other in enumerate(names) if are_alike(name, other)}
