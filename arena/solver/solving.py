"""Scores and best moves of positions.

A score is for the player to move: 0 for a draw, and for a win 1 more than the number of turns that the winner
has to spare; negative for a loss. A *value* is a score's sign.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from arena.games import GridGame, State
from arena.games.connect4 import SWAP, Connect4State
from arena.solver import book, book_index
from arena.solver.searcher import Searcher, StoppedError, Words


class BestMove(NamedTuple):
    """A move that scores at least `low`, in a position where none scores more than `high`."""

    move: str
    low: int
    high: int


class Solver:
    """Solves unfinished positions of one game, for one thread.

    `searcher.allow` limits the effort, and any search raises `StoppedError` at that limit.
    """

    def __init__(self, game: GridGame, table: Words, *, use_book: bool = True, threads: int = 1) -> None:
        self.game = game
        self.searcher = Searcher(game, table, threads)
        self._book = book_index.score_ranges() if use_book and book_index.has_book(game) else {}
        self._add_book_to_table()

    def forget(self) -> None:
        """Empty the table, so that later searches go as those of a new solver would."""
        self.searcher.table.fill(0)
        self._add_book_to_table()

    def empties(self, state: State) -> int:
        """Return how many cells of the board are empty."""
        return self.game.width * self.game.height - cast(Connect4State, state).filled.bit_count()

    def score(self, state: State, *, weak: bool = False) -> int:
        """Return the position's score for the player to move, or with `weak` only its sign."""
        low, high = self._range(state)
        if weak:
            low, high = _sign(low), _sign(high)
        while low < high:
            target = high if weak else _next_target(low, high)
            found = self.bound(state, target)
            low, high = (min(found, high), high) if found >= target else (low, max(found, low))
        return low

    def move_score(self, state: State, move: str, *, weak: bool = False) -> int:
        """Return the score that the player to move gets by playing `move`, or with `weak` only its sign."""
        child = state.after(move)
        if not child.scores:
            return -self.score(child, weak=weak)
        score = self._final_score(child)
        return _sign(score) if weak else score

    def bound(self, state: State, target: int) -> int:
        """Return a lower bound on the score if that reaches `target`, and else an upper bound below it."""
        if self._swap_is_to_come(state):
            best = -self.empties(state)
            for move in centre_first(state):
                if (best := max(best, self.move_bound(state, move, target))) >= target:
                    break
            return best
        low, high = self._range(state)
        if low < target <= high:
            discs = cast(Connect4State, state)
            return self.searcher.bound(discs.mover & discs.filled, discs.filled, target)
        return low if low >= target else high

    def move_bound(self, state: State, move: str, target: int) -> int:
        """Return a bound, as `bound` does, on the score that the player to move gets by playing `move`."""
        child = state.after(move)
        return self._final_score(child) if child.scores else -self.bound(child, 1 - target)

    def judge(self, state: State, move: str) -> tuple[int, int, list[str]]:
        """Return the position's value, the value after `move`, and if that is less, moves that would hold.

        Raises `StoppedError` if the values are not found in time. The moves are those that were.
        """
        before, after = self.score(state, weak=True), self.move_score(state, move, weak=True)
        held = []
        with suppress(StoppedError):
            for other in state.legal_moves() if after < before else ():
                if self.move_bound(state, other, before) >= before:
                    held.append(other)
        return before, after, held

    def choices(self, state: State, preferred: Sequence[str]) -> Iterator[BestMove]:
        """Yield ever better moves, ending with the best.

        The value is secured first, and then the length of the game. `preferred` lists every legal move, and
        its order breaks ties.
        """
        least, high = self._range(state)
        best = BestMove(preferred[0], -(self.empties(state) // 2), high)
        yield best
        while best.low < best.high:
            at_stake = [value for value in (0, 1) if max(best.low, _sign(least) - 1) < value <= best.high]
            target = at_stake[0] if at_stake else _next_target(best.low, best.high)
            ceiling = best.low
            for move in preferred:
                if at_stake and best.low < 0:
                    # The moves before it fall short, so it is the best hope if time runs out.
                    yield best._replace(move=move)
                found = self.move_bound(state, move, target)
                if found >= target:
                    best = BestMove(move, min(found, best.high), best.high)
                    break
                ceiling = max(ceiling, found)
            else:
                best = best._replace(high=ceiling)
            yield best

    def plies_to_end(self, state: State, score: int) -> int:
        """Convert a score that is no draw to the moves left in the game, negated if the mover loses."""
        empties = self.empties(state)
        return 2 * ((empties + 1) // 2 - score) + 1 if score > 0 else -2 * (empties // 2 + score + 1)

    def _range(self, state: State) -> tuple[int, int]:
        """Return the lowest and highest score that the position can have, as known without a search."""
        empties, discs = self.empties(state), cast(Connect4State, state)
        low, high = -(empties // 2), (empties + 1) // 2
        if self._book and discs.filled.bit_count() <= book.PLIES and not self._swap_is_to_come(state):
            key = (discs.mover & discs.filled) + discs.filled
            # A position from a FEN may be one that no game reaches.
            if known := self._book.get(key) or self._book.get(self.game.mirrored(key)):
                return max(low, known[0]), min(high, known[1])
        return low, high

    def _final_score(self, finished: State) -> int:
        """Return the score of a finished game for the player who made its last move."""
        return self.empties(finished) // 2 + 1 if 1 in (finished.scores or ()) else 0

    def _swap_is_to_come(self, state: State) -> bool:
        return self.game.swap and (not cast(Connect4State, state).filled or SWAP in state.legal_moves())

    def _add_book_to_table(self) -> None:
        if self._book:
            book_index.put_in_table(self.searcher)


def centre_first(state: State) -> list[str]:
    """Return the legal moves from the centre column outwards, with a swap last."""
    game = cast(GridGame, state.game)
    distances = {move: abs(2 * index + 1 - game.width) for index, move in enumerate(game.columns)}
    return sorted(state.legal_moves(), key=lambda move: distances.get(move, game.width))


def _next_target(low: int, high: int) -> int:
    """Choose the score to test next.

    Testing for a quick win or loss is cheap, so close in on a draw from both sides.
    """
    middle = (low + high) // 2
    return 1 + (min(middle, int(low / 2)) if middle <= 0 else max(middle, high // 2))


def _sign(score: int) -> int:
    return (score > 0) - (score < 0)
