"""A move as perfect play judges it."""

from typing import Annotated, NamedTuple

import msgspec

from arena.model.game import Record

VALUE_NAMES = {1: "a win", 0: "a draw", -1: "a loss"}
_Value = Annotated[int, msgspec.Meta(ge=-1, le=1)] | None


class Grade(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The mover's value with perfect play (1, 0 or -1), before and after a move."""

    before: _Value
    after: _Value
    """Either is None if only the other was proven, which is kept only for a mistake."""
    critical: bool | None = None
    """Whether some legal move would have lowered the value; None if that is not known."""
    held: tuple[str, ...] = ()
    """For a mistake, the moves that were proven to keep the value."""
    seat: int = 0
    """The mover's; 0 where two seats alternate."""

    @property
    def loss(self) -> int:
        """What the move gave away, counting an unknown value as level."""
        return (self.before or 0) - (self.after or 0)


Grades = list[Grade | None]
"""One per move; None where the value is unknown."""


class Mistake(NamedTuple):
    """A move that gave away a win or a draw."""

    ply: int
    """From 1, counting the opening."""
    move: str
    grade: Grade

    @property
    def seat(self) -> int:
        return self.grade.seat or 2 - self.ply % 2

    @property
    def held(self) -> tuple[str, ...]:
        return self.grade.held

    @property
    def cost(self) -> str:
        return cost_of(self.grade)

    @property
    def order(self) -> tuple[int, int]:
        """The costliest first, and of those the latest."""
        return -self.grade.loss, -self.ply


def cost_of(grade: Grade) -> str:
    if grade.before is None or grade.after is None:
        return "walks into a forced loss" if grade.before is None else "misses a forced win"
    return f"turns {VALUE_NAMES[grade.before]} into {VALUE_NAMES[grade.after]}"


def mistakes_in(record: Record, grades: Grades | None) -> list[Mistake]:
    """The opening's moves are nobody's."""
    if not grades or len(grades) != len(record.moves):
        return []
    return [
        Mistake(ply, record.moves[ply - 1], grade)
        for ply, grade in enumerate(grades, 1)
        if ply > len(record.job.opening) and grade and grade.loss > 0
    ]


def deciding_move(record: Record, grades: Grades | None) -> Mistake | None:
    """The last mistake, if the game ended as that left it."""
    for mistake in mistakes_in(record, grades)[-1:]:
        if 2 * record.scores[mistake.seat - 1] - 1 == mistake.grade.after:
            return mistake
    return None
