"""This module guesses which values a bot uses for an empty cell, for its own discs and for the other
side's.
"""

from __future__ import annotations

import ast
import enum
import re
from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from arena.sdk.search.project import Call, snake
from arena.sdk.search.scope import Scope

_EMPTY_NAME = re.compile(r"empty|blank|free|vacant|none|no_")
_OWN_NAME = re.compile(r"(^|_)(ai|bot|cpu|comp|computer|agent|machine|max|me|my)($|_)")
_SIDE_NAME = re.compile(r"player|human|user|opp|piece|red|yellow|black|blue|white|token|disc|chip|^p?[12xo]$")
_BLANKS = (" ", ".", "-", "_", "", "0", "*", "#", "e", "E", "w", "o", "O")
_USUAL = (("0", "1", "2"), ("0", "1", "-1"))
_RARE = (
    ("None", "1", "2"),
    ("None", "0", "1"),
    ("-1", "0", "1"),
    ("None", "1", "-1"),
    ("None", "True", "False"),
)


class Discs(NamedTuple):
    """Discs give the source of the three values that the cells of a bot's board hold."""

    empty: str
    first: str
    second: str
    follow_seats: bool
    """Whether `first` is always the first seat's value. If not, it is the mover's, in either seat."""

    def lines(self) -> list[str]:
        """Return the adapter's lines that set `me`, `other`, and `discs`, which maps seats to values."""
        sides = f"{self.first}, {self.second}"
        if self.follow_seats:
            sides = f"({sides}) if turn.seat == 1 else ({self.second}, {self.first})"
        return [f"me, other = {sides}", f"discs = {{0: {self.empty}, turn.seat: me, 3 - turn.seat: other}}"]

    @property
    def words(self) -> str:
        if self.follow_seats:
            return f"{self.first} for the first seat and {self.second} for the second"
        return f"{self.first} for its own discs and {self.second} for the other side's"


def likely_values(scope: Scope) -> list[tuple[str, str, str]]:
    """List the likely triples of empty cell, one side and the other, as source, the likeliest first.

    Where the project names the computer's own value, that side comes first in its triple.
    """
    named = list(_named_values(scope))
    own = [value for name, value in named if _OWN_NAME.search(name)]
    empties = [value for name, value in named if _EMPTY_NAME.search(name)]
    sides = [*own, *(value for name, value in named if _SIDE_NAME.search(name))]
    sides = [each for each in dict.fromkeys(sides) if each not in empties]
    compared = _compared_values(scope)
    texts = [each for each in compared if each[0] in "'\""]
    blanks = sorted(
        (each for each in texts if ast.literal_eval(each) in _BLANKS), key=lambda each: each[1].isalpha()
    )
    letters = [each for each in texts if each not in blanks[:1]][:4]
    triples = [(empty, *sides[:2]) for empty in [*empties[:1], *blanks[:1], "0"][:2] if len(sides) >= 2]
    triples += _enum_values(scope)
    by_text = [
        (empty, *pair)
        for pair in sorted(permutations(letters, 2), key=lambda pair: sum(map(letters.index, pair)))
        for empty in [*blanks[:2], "0", "None"][:3]
        if letters.index(pair[0]) < letters.index(pair[1])
    ]
    usual = sorted(_USUAL, key=lambda triple: -compared[triple[2]])
    is_text = sum(compared[each] for each in texts[:3]) > compared["1"] + compared["2"] + compared["-1"]
    triples += [*by_text[:3], *usual] if is_text else [*usual, *by_text[:3]]
    triples += [*by_text[3:9], *(each for each in _RARE if each[0] in compared)]
    return [triple for triple in dict.fromkeys(triples) if len(set(triple)) == 3]  # type: ignore[misc]


def own_value(scope: Scope, call: Call) -> str:
    """Return the source of the one value that the call's code names as the computer's own, or else ""."""
    used = {snake(word) for each in scope.project.reached_from(call) for word in each.mentions}
    values = {value for name, value in _named_values(scope) if _OWN_NAME.search(name) and name in used}
    return values.pop() if len(values) == 1 else ""


def ways_to_assign(values: tuple[str, str, str]) -> list[Discs]:
    """List the ways to give two values to the sides.

    A bot usually plays one colour in its own program, so that comes first: it may judge positions rightly
    only for that colour.
    """
    empty, one, other = values
    orders = [(one, other), (other, one)]
    return [Discs(empty, *order, follow_seats) for follow_seats in (False, True) for order in orders]


def _named_values(scope: Scope) -> Iterator[tuple[str, str]]:
    """Yield the name and source of each constant near the bot that could be a cell's value."""
    for file in scope.near:
        for node in ast.walk(scope.project.trees[file]):
            name = getattr(node, "id", None) or getattr(node, "attr", "")
            if name and isinstance(getattr(node, "ctx", None), ast.Store):
                value, name = scope.project.literal(node), snake(name)  # type: ignore[arg-type]
                # In a common tutorial, AI counts turns, while AI_PIECE is what fills cells.
                is_outranked = any(
                    f"{name}_{word}".upper() in scope.project.constants for word in ("piece", "token")
                )
                is_a_count = re.search("count|num|score|depth|turn|win|first|index|size", name)
                if re.fullmatch(r"-1|[0-2]|None|'.{0,6}'", value) and not (is_outranked or is_a_count):
                    yield name, value


def _compared_values(scope: Scope) -> Counter[str]:
    """Count the short constants that the code near the bot tests for, passes or assigns, commonest first."""
    counts = Counter[str]()
    for file in scope.near:
        for node in ast.walk(scope.project.trees[file]):
            if isinstance(node, ast.Compare) and isinstance(
                node.ops[0], (ast.Eq, ast.NotEq, ast.Is, ast.IsNot)
            ):
                weight = 3 if isinstance(node.left, ast.Subscript) else 1
                parts = [(each, weight) for each in node.comparators]
            elif isinstance(node, ast.IfExp):
                parts = [(node.body, 2), (node.orelse, 2)]
            elif (
                isinstance(node, ast.Call)
                and "print" not in ast.dump(node.func)
                and "join" not in ast.dump(node.func)
            ):
                texts = [each for each in node.args if isinstance(each, ast.Constant)]
                parts = [(each, 1) for each in texts if isinstance(each.value, str) and len(each.value) == 1]
            else:
                continue
            for part, weight in parts:
                if re.fullmatch(r"-1|[0-2]|None|'[^\\]{0,6}'", text := scope.project.literal(part)):
                    counts[text] += weight
    return Counter(dict(counts.most_common()))


def _enum_values(scope: Scope) -> Iterator[tuple[str, str, str]]:
    for name, each in scope.classes.items():
        members = list(each.__members__) if issubclass(each, enum.Enum) else []
        empties = [f"{name}.{word}" for word in members if _EMPTY_NAME.search(word.lower())]
        sides = [f"{name}.{word}" for word in members if f"{name}.{word}" not in empties]
        if len(sides) == 2:
            yield from ((empty, sides[0], sides[1]) for empty in empties[:1] or ["None", "0"])
