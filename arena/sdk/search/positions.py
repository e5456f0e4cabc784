"""These positions of standard Connect Four show whether a bot sees the board as it was meant to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from arena.games import State, load_game, replay

COLUMNS = "abcdefg"


class Position(NamedTuple):
    """A position is given by its moves, with the one right answer if it has one."""

    moves: str
    answer: str = ""

    def state(self) -> State:
        return replay(load_game("connect4"), list(self.moves))


WINS = (
    Position("ddggcaddcdgfdgcggceafaef", "b"),
    Position("ddbgdddeeabfcadeaccgaggae", "f"),
    Position("caefeefdfbeeedcfffgbab", "d"),
    Position("dgeaeabegbegegfgbdeaada", "g"),
    Position("bfbebbdbedbdfedccagdagad", "a"),
    Position("cdaaagcgfagfcgfddcgaabefd", "e"),
    Position("cbgabgffcgafeffgcfgbgdad", "c"),
    Position("bccbccdcaddagadaddfcgba", "b"),
    Position("dcgbadeecgddbeaedgdc", "f"),
    Position("dggggbggbefecbaaebedbfebc", "c"),
    Position("agafceaaaafffbcbecegbbec", "e"),
    Position("ageacdfacfaedacagfgcf", "g"),
)
"""In each of these, both sides threaten to win at once, and every move but the mover's own win loses.

A bot whose sides are swapped plays the other threat. The seats take turns in this list.
"""
BLOCKS = (
    Position("fgdbdfdbfbeaafbabebffcgd", "e"),
    Position("fcggceggcgbfbeebaccgaca", "a"),
    Position("eccefccbdccdbfagebeb", "g"),
    Position("gegaaeaeggfgfgdceebaedd", "c"),
    Position("edebacaedaeadeebabcg", "b"),
    Position("gagaagfaagggafebeeebcbbfe", "d"),
    Position("fggbcceabeeefgceacegcd", "f"),
    Position("cdbdddbbbdbdbggeccfgc", "e"),
    Position("fdffgccbbcccecbggdgg", "a"),
    Position("agbgggggdbaffabefdfddcb", "f"),
    Position("gegbacegbfggagabfcebba", "d"),
    Position("gdcgedgedeadddcggceceea", "b"),
)
"""In each of these, the mover must block one threat, and then does not lose however deep a bot looks."""
QUIET = (
    Position("ddbbacddgaadabadebcabeeeecbeggggcgcfc"),
    Position("dcddeedgdggdeeaefefcccfccgagaffafgaabb"),
    Position("egebgbgeeaageaaagebfabfbddgb"),
    Position("cdadcadcbbdddaaaafgfg"),
    Position(""),
)
"""In these, any legal move will do. They expose a helper that only finds threats, and so is no whole bot."""

_MOST_MISSES_OF_A_KIND, _MOST_MISSES = 2, 3
_ENOUGH_WITHOUT_A_MISS = 12
"""A bot that ignores the board gets this many right in a row less than once in 200 million tries."""


def has_too_many_misses(answers: Mapping[Position, str]) -> bool:
    """Whether these answers to wins and blocks can no longer be part of a proof."""
    misses = [position in WINS for position, move in answers.items() if move != position.answer]
    return len(misses) > _MOST_MISSES or max(misses.count(True), misses.count(False)) > _MOST_MISSES_OF_A_KIND


def is_proof(answers: Mapping[Position, str]) -> bool:
    """Whether these answers to wins and blocks, which were asked in turn, prove that a bot sees the board."""
    if all(move == position.answer for position, move in answers.items()):
        return len(answers) >= _ENOUGH_WITHOUT_A_MISS
    return len(answers) == len(WINS) + len(BLOCKS) and not has_too_many_misses(answers)


def looks_swapped(answers: Mapping[Position, str]) -> bool:
    """Whether a bot nearly always blocked where it could have won, as one whose sides are swapped does."""
    states = [(position.state(), move) for position, move in answers.items() if position in WINS]
    after = [state.after(move) for state, move in states if move in state.legal_moves()]
    blocks = sum(not (state.scores or state.winning_moves()) for state in after)
    return len(states) >= 6 and 4 * blocks >= 3 * len(states)
