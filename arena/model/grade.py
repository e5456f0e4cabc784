"""A grade is a move as perfect play judges it. This module also finds a game's mistakes from its grades."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import msgspec
from msgspec.structs import force_setattr

from arena.model.game import Record
from arena.text import listed

VALUE_NAMES = {1: "a win", 0: "a draw", -1: "a loss"}
_Value = Annotated[int, msgspec.Meta(ge=-1, le=1)] | None


class Grade(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A grade gives the mover's result with perfect play (1, 0 or -1), before and after one move."""

    before: _Value
    after: _Value
    """One of `before` and `after` is None if only the other was proven. Only a mistake gets such a grade."""
    critical: bool | None = None
    """Whether some legal move would have lowered the value; None if that is not known."""
    held: tuple[str, ...] = ()
    """These moves were proven to keep the value that a mistake lost. Others may keep it too."""
    seat: int = 0
    """The mover's seat, from 1. It is 0 in a game where two seats alternate, since the ply then tells."""
    slower: tuple[str, ...] = ()
    """Where `before` is unknown, these moves were proven not to lose as soon. They may lose later."""

    def __post_init__(self) -> None:
        if self.before is not None and self.after is not None:
            return
        # Stored runs and exports may claim more than follows from one value, so every grade is cut back here.
        force_setattr(self, "critical", None)
        if self.before is None and self.held:
            force_setattr(self, "slower", self.held)
            force_setattr(self, "held", ())

    @property
    def is_exact(self) -> bool:
        """Whether both values were proven. Otherwise the move may have changed nothing."""
        return self.before is not None and self.after is not None

    @property
    def loss(self) -> int:
        """How much value the move gave away, from 0 to 2. An unknown value counts as a draw."""
        return (self.before or 0) - (self.after or 0)

    def labelled(self, legal: Sequence[str], label: Callable[[str], str]) -> "Grade":
        """Return the grade with its better moves as people are shown them, less any that is not `legal`."""
        held, slower = (
            tuple(label(move) for move in each if move in legal) for each in (self.held, self.slower)
        )
        return msgspec.structs.replace(self, held=held, slower=slower)


Grades = list[Grade | None]
"""A game has one grade for each move, which is None where nothing was proven."""


def best_known(earlier: Grades | None, later: Grades) -> Grades:
    """Return for each move whichever of two grades proves more, so that grading again loses nothing."""

    def proven(grade: Grade | None) -> tuple[int, ...]:
        return (grade.is_exact, grade.critical is not None, len(grade.held)) if grade else ()

    if earlier is None or len(earlier) != len(later):
        return later
    return [max(pair, key=proven) for pair in zip(later, earlier, strict=True)]


class Mistake(NamedTuple):
    """A mistake is a move that gave away a win or a draw or, with an inexact grade, overlooked a forced
    result.
    """

    ply: int
    """The move's number in its game, counted from 1 and including the opening's moves."""
    move: str
    grade: Grade

    @property
    def seat(self) -> int:
        return self.grade.seat or 2 - self.ply % 2

    @property
    def held(self) -> tuple[str, ...]:
        return self.grade.held

    @property
    def order(self) -> tuple[bool, int, int]:
        """This sort key puts exact grades first, then the costliest mistakes, and of those the latest."""
        return not self.grade.is_exact, -self.grade.loss, -self.ply


def name_moves(moves: Sequence[str], in_columns: bool = True) -> str:
    """Return the moves as words in a sentence, such as `column c`, `columns a and b` or `pop:c`.

    A drop is written as one letter, which would read as a slip of the pen on its own. Pass `in_columns` as
    False for a game in which such a move is no column.
    """
    if not in_columns:
        return listed(moves)
    if len(moves) > 1 and all(len(move) == 1 for move in moves):
        return f"columns {listed(moves)}"
    return listed([f"column {move}" if len(move) == 1 else move for move in moves])


def cost_of(grade: Grade) -> str:
    """Say what a mistake gave away, in words that follow the move, such as `turns a draw into a loss`."""
    if grade.before is None or grade.after is None:
        return "walks into a forced loss" if grade.before is None else "misses a forced win"
    return f"turns {VALUE_NAMES[grade.before]} into {VALUE_NAMES[grade.after]}"


def advice_of(grade: Grade, in_columns: bool = True) -> str:
    """Say which other moves were proven to be better, or return "" if none was."""
    if grade.held:
        return f"{name_moves(grade.held, in_columns)} would have held"
    return f"{name_moves(grade.slower, in_columns)} would not have lost as soon" if grade.slower else ""


def mistakes_in(record: Record, grades: Grades | None) -> list[Mistake]:
    """List a game's mistakes. The moves of its opening do not count, since no engine chose them."""
    if not grades or len(grades) != len(record.moves):
        return []
    return [
        Mistake(ply, record.moves[ply - 1], grade)
        for ply, grade in enumerate(grades, 1)
        if ply > len(record.job.opening) and grade and grade.loss > 0
    ]


def deciding_move(record: Record, grades: Grades | None) -> Mistake | None:
    """Return the last mistake, if it is proven to have changed the result for good. A forfeit has none."""
    if record.culprit or not grades or not (mistakes := mistakes_in(record, grades)):
        return None
    last = mistakes[-1]
    score = record.scores[last.seat - 1]
    result = 1 if score == 1 else 0 if score else -1
    # Unknown moves could have given the game back and lost it again. The result tells what the final one did.
    is_final = None not in grades[last.ply : -1]
    return last if last.grade.is_exact and is_final and result == last.grade.after else None


def why_no_move_decided(record: Record, grades: Grades) -> str:
    """Return a sentence that says why a graded game has no deciding move."""
    if record.culprit:
        return "The forfeit decided this game."
    if all(grade and grade.is_exact and not grade.loss for grade in grades[len(record.job.opening) :]):
        return "No move after the opening gave away a win or a draw."
    return "No single move is known to have decided this game."


def cost_in_words(before: int, after: int, held: Sequence[str]) -> str:
    """Return what a mistake does, as in `turns a win into a draw; d would hold`."""
    advice = f"; {name_moves(held)} would hold" if held else ""
    return f"turns {VALUE_NAMES[before]} into {VALUE_NAMES[after]}{advice}"
