"""What the grades say of a game and of an engine."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.analysis.proofs import with_movers
from arena.games import Game
from arena.games.sequences import movers
from arena.model import Record
from arena.model.grade import Grade, Grades, Mistake, deciding_move
from arena.solver import is_solvable

STAGES = ("early", "middle", "late")
"""The thirds of the longest possible game."""
_MISTAKES_KEPT = 3


@dataclass
class Tally:
    """Moves of known value. A *critical* one had a legal alternative that was worse than the best."""

    moves: int = 0
    critical: int = 0
    wins_thrown: int = 0
    draws_thrown: int = 0

    @property
    def mistakes(self) -> int:
        return self.wins_thrown + self.draws_thrown

    @property
    def accuracy(self) -> float | None:
        """The share of critical moves that kept the value."""
        return 1 - self.mistakes / self.critical if self.critical else None

    def count(self, grade: Grade) -> None:
        erred = grade.loss > 0
        self.moves += 1
        self.critical += erred or bool(grade.critical)
        self.wins_thrown += erred and grade.before == 1
        self.draws_thrown += erred and grade.before != 1


@dataclass
class EngineAccuracy:
    total: Tally = field(default_factory=Tally)
    stages: tuple[Tally, ...] = field(default_factory=lambda: tuple(Tally() for _ in STAGES))
    unknown: int = 0
    """Moves whose value was not found within the budget."""
    worst: list[tuple[int, Mistake]] = field(default_factory=list)
    """A few of its deciding moves, each after its game: the costliest first, and of those the latest."""


class Accuracy:
    """Adds up graded games. The opening's moves are nobody's, and are left out."""

    def __init__(self, engines: int, game: Game) -> None:
        self.engines = [EngineAccuracy() for _ in range(engines)]
        self.is_exact = is_solvable(game)
        """Otherwise only short forced results are known, which give no accuracy."""
        self._game, cells = game, game.start().board_text().count(".")
        self._stage_plies = -(-cells // len(STAGES))
        starts = range(0, len(STAGES) * self._stage_plies, self._stage_plies)
        self.stage_labels = [f"{start + 1}-{min(start + self._stage_plies, cells)}" for start in starts]
        """The numbers of the moves in each stage."""

    def add(self, game: int, seated: Sequence[int], record: Record, grades: Grades | None) -> None:
        """`seated` has an index into `engines` for each seat. `game` only labels the worst moves."""
        if grades is None or len(seated) != self._game.seats:
            return
        for index, seat in list(enumerate(movers(self._game, record.moves)))[
            len(record.job.opening) : len(grades)
        ]:
            engine = self.engines[seated[seat - 1]]
            # Accuracy, wins lost and draws lost need both values.
            if (grade := grades[index]) and (grade.is_exact or not self.is_exact):
                engine.total.count(grade)
                engine.stages[min(index // self._stage_plies, len(STAGES) - 1)].count(grade)
            else:
                engine.unknown += 1
        if mistake := deciding_move(record, with_movers(self._game, record, grades)):
            worst = self.engines[seated[mistake.seat - 1]].worst
            worst.append((game, mistake))
            worst.sort(key=lambda entry: entry[1].order)
            del worst[_MISTAKES_KEPT:]
