"""The totals of a run's grades: how accurately each engine played, and its worst moves."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.analysis.proofs import with_movers
from arena.games import Game
from arena.games.sequences import movers
from arena.model import Record
from arena.model.grade import Grade, Grades, Mistake, deciding_move
from arena.solver import is_solvable

STAGES = ("early", "middle", "late")
"""The names of the stages of a game, each of which is a third of the board's cells long."""
_MISTAKES_KEPT = 3


@dataclass
class Tally:
    """Counts of moves whose value is known.

    A *critical* move is one made where some legal move was worse than the best.
    """

    moves: int = 0
    critical: int = 0
    in_won_positions: int = 0
    """How many moves were made in a position that was proven won."""
    wins_thrown: int = 0
    """How many moves turned a win into a draw or a loss."""
    draws_thrown: int = 0
    """How many moves lost a position that was not won."""

    @property
    def mistakes(self) -> int:
        return self.wins_thrown + self.draws_thrown

    @property
    def accuracy(self) -> float | None:
        """The share of critical moves that kept the value, or None if no move was critical."""
        return 1 - self.mistakes / self.critical if self.critical else None

    def count(self, grade: Grade) -> None:
        """Add one graded move to the counts."""
        erred = grade.loss > 0
        self.moves += 1
        self.critical += erred or bool(grade.critical)
        self.in_won_positions += grade.before == 1
        self.wins_thrown += erred and grade.before == 1
        self.draws_thrown += erred and grade.before != 1


@dataclass
class EngineAccuracy:
    """One engine's graded moves, counted in total and for each of the `STAGES`."""

    total: Tally = field(default_factory=Tally)
    stages: tuple[Tally, ...] = field(default_factory=lambda: tuple(Tally() for _ in STAGES))
    unknown: int = 0
    """How many of the engine's moves have a value that was not found within the budget."""
    worst: list[tuple[int, Mistake]] = field(default_factory=list)
    """Up to three of the engine's mistakes that changed a game's result for good, as (game, mistake).

    Those that gave away the most come first, and among equals the one with the highest move number.
    """


class Accuracy:
    """Adds up the grades of games for each engine.

    No engine chose the opening's moves, so they are left out.
    """

    def __init__(self, engines: int, game: Game) -> None:
        self.engines = [EngineAccuracy() for _ in range(engines)]
        self.is_exact = is_solvable(game)
        """Whether the game can be solved. If not, only short forced results are known, and no accuracy."""
        self._game, cells = game, max(game.start().board_text().count("."), 1)
        self._stage_plies = -(-cells // len(STAGES))
        starts = range(0, len(STAGES) * self._stage_plies, self._stage_plies)
        self.stage_labels = [f"{start + 1}-{min(start + self._stage_plies, cells)}" for start in starts]
        """The range of move numbers in each stage, as text such as `1-14`."""

    def add(self, game: int, seated: Sequence[int], record: Record, grades: Grades | None) -> None:
        """Count the moves of one game, if it has grades.

        `seated` has an index into `engines` for each seat, and `game` is the number by which `worst` names
        this game.
        """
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
