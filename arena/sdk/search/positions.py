"""These positions of standard Connect Four show whether a bot sees the board as it was meant to."""

from __future__ import annotations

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
