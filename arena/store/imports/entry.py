"""A game as a file gives it."""

from msgspec import Struct

from arena.model import Evaluation, Talk
from arena.store.reader import Grades


class Entry(Struct, kw_only=True, gc=False):
    """What the file does not say is empty."""

    line: int
    players: tuple[str, ...]
    scores: tuple[float, ...] | None
    """None for an unfinished game."""
    id: int | None = None
    game: str = ""
    round: str = ""
    opening: str = ""
    """Its moves with spaces between, or any other text that is equal for equal openings."""
    moves: str = ""
    """With spaces between."""
    end: str = ""
    culprit: int | None = None
    detail: str = ""
    versions: tuple[str, ...] = ()
    times_ms: list[float | None] | None = None
    evals: list[Evaluation | None] | None = None
    talk: tuple[Talk, ...] = ()
    grades: Grades | None = None


class UnreadableError(Exception):
    """A part of a file that makes no sense."""

    def __init__(self, line: int, cause: object) -> None:
        super().__init__(f"line {line}: {cause}")
