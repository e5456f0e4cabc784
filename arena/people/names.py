"""This module compares people's names, which sites may reorder or write without spaces or accents."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

_LEAST_LIKENESS = 0.8
_LONGEST_NAME = 200
_MOST_WORDS = 8
_MOST_ROWS_COMPARED = 5000
"""A roster with more rows than this is not searched for similar names.

That would take minutes, and a similar name only adds a hint.
"""


def fold_name(name: str) -> str:
    """Return only a name's letters and digits, in one case.

    Marks on letters are kept, because many scripts write vowels with them.
    """
    text = unicodedata.normalize("NFKC", name[:_LONGEST_NAME]).casefold()
    return "".join(char for char in text if unicodedata.category(char)[0] in "LMN")


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _words(name: str) -> list[str]:
    return [word for word in map(fold_name, re.split(r"[\s,_]+", name[:_LONGEST_NAME])[:_MOST_WORDS]) if word]


def _spellings(name: str) -> set[str]:
    """Join each rotation of a name's words into one word, so that the family name may be first or last."""
    words = _words(name)
    return {"".join(words[cut:] + words[:cut]) for cut in range(len(words))}


def _breaks_alike(one: str, other: str) -> bool:
    """Return whether two names that are equal without spaces also split into the same words.

    Ann Alee and Anna Lee do not. Names with different numbers of words are given the benefit of the doubt.
    """
    ours, theirs = (sorted(map(_without_accents, _words(name))) for name in (one, other))
    return len(ours) != len(theirs) or ours == theirs


def are_alike(one: str, other: str) -> bool:
    """Return whether two names may be the same person's, but for a misspelling or a middle name."""
    ours, theirs = (_without_accents(name) for name in (one, other))
    fewer, more = sorted((set(_words(ours)), set(_words(theirs))), key=len)
    if len(fewer) > 1 and fewer <= more:
        return True
    matcher = SequenceMatcher(b=fold_name(ours))
    for spelling in _spellings(theirs):
        matcher.set_seq1(spelling)
        if matcher.quick_ratio() >= _LEAST_LIKENESS and matcher.ratio() >= _LEAST_LIKENESS:
            return True
    return False


class NameIndex:
    """This index finds the rows of a roster that have a given name."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._exact, self._plain = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        for place, name in enumerate(names):
            for spelling in _spellings(name):
                self._exact[spelling].add(place)
                self._plain[_without_accents(spelling)].add(place)

    def rows_named(self, name: str) -> set[int]:
        """Return the indexes of the rows with this name, whether the family name is first or last.

        Accents must match, unless one of the two names is written without any.
        """
        spelling = fold_name(name)
        places = self._exact.get(spelling, set()) | {
            place
            for place in self._plain.get(_without_accents(spelling), ())
            if spelling.isascii() or fold_name(self._names[place]).isascii()
        }
        return {place for place in places if _breaks_alike(name, self._names[place])}

    def rows_alike(self, name: str) -> set[int]:
        """Return the indexes of the rows whose names are similar to this one, or none if the roster is very
        long.
        """
        names = self._names if len(self._names) <= _MOST_ROWS_COMPARED else ()
        return {place for place, other in enumerate(names) if are_alike(name, other)}
