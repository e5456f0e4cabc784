"""A move as perfect play judges it."""

from typing import Annotated, NamedTuple

import msgspec

from arena.model.game import Record

VALUE_NAMES = {1: "a win", 0: "a draw", -1: "a loss"}


class Grade(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The mover's value with perfect play (1, 0 or -1), before and after a move."""

    before: Annotated[int, msgspec.Meta(ge=-1, le=1)]
    after: Annotated[int, msgspec.Meta(ge=-1, le=1)]
    critical: bool | None = None
    """Whether some legal move would have lowered the value; None if that is not known."""
    held: tuple[str, ...] = ()
    """For a mistake, the moves that were proven to keep the value."""


Grades = list[Grade | None]
"""One per move; None where the value is unknown."""


class Mistake(NamedTuple):
    """A move that gave away a win or a draw."""

    ply: int
    """From 1, counting the opening."""
    move: str
    before: int
    after: int
    held: tuple[str, ...]
    """The moves that would have kept the value."""

    @property
    def seat(self) -> int:
        return 2 - self.ply % 2

    @property
    def cost(self) -> str:
        return f"turns {VALUE_NAMES[self.before]} into {VALUE_NAMES[self.after]}"


def mistakes_in(record: Record, grades: Grades | None) -> list[Mistake]:
    """The opening's moves are nobody's."""
    if not grades or len(grades) != len(record.moves):
        return []
    return [
        Mistake(ply, record.moves[ply - 1], grade.before, grade.after, grade.held)
        for ply, grade in enumerate(grades, 1)
        if ply > len(record.job.opening) and grade and grade.after < grade.before
    ]


def deciding_move(record: Record, grades: Grades | None) -> Mistake | None:
    """The last mistake, if the game ended as that left it."""
    for mistake in mistakes_in(record, grades)[-1:]:
        if 2 * record.scores[mistake.seat - 1] - 1 == mistake.after:
            return mistake
    return None
