"""Openings of a chosen length and value, for any game that can be solved."""

from collections.abc import Iterator
from contextlib import suppress

from arena.competitions.openings import book_openings, generate_openings
from arena.errors import ArenaError
from arena.games import GridGame, replay
from arena.solver import book

_EASY_EMPTIES = 34
"""With this many empty cells, solving a position takes some hundredths of a second."""
_TABLE_MEGABYTES = 256
_MOST_TIMEOUTS = 5
"""How many positions in a row may run out of time before the search for openings fails."""
_MOST_UNWANTED = 2000
"""How many positions in a row may have the wrong value before the search for openings ends."""


def usual_plies(game: GridGame) -> int:
    """Return the default length of a proven opening, which leaves a position that is quick to solve."""
    return max(game.opening_plies, game.start().board_text().count(".") - _EASY_EMPTIES)


def proven_openings(
    game: GridGame, plies: int, value: int | None, seed: int, budget: float
) -> Iterator[tuple[str, ...]]:
    """Yield openings of `plies` moves that have `value` (1, 0 or -1) for the player to move.

    With no value, the drawn ones come first and then the others. `budget` is the CPU seconds for a position.
    Raises `ArenaError` if several in a row need more.
    """
    if game.spec == book.GAME and plies <= book.PLIES:
        yield from book_openings(plies, seed, value)
        return
    others, unwanted = [], 0
    for moves, found in _solve_openings(game, plies, seed, budget):
        if found == (value or 0):
            unwanted = 0
            yield moves
            continue
        others.append(moves)
        if (unwanted := unwanted + 1) == _MOST_UNWANTED:
            break
    if value is None:
        yield from others


def _solve_openings(
    game: GridGame, plies: int, seed: int, budget: float
) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield random openings, each with its value, and skip those that are not solved within the budget."""
    from arena.solver.searcher import StoppedError, after_cpu_seconds, new_table
    from arena.solver.solving import Solver

    solver, timeouts = Solver(game, new_table(_TABLE_MEGABYTES)), 0
    for moves in generate_openings(f"random:{plies}", game, seed):
        solver.searcher.allow(after_cpu_seconds(budget))
        timeouts += 1
        with suppress(StoppedError):
            yield moves, solver.score(replay(game, moves), weak=True)
            timeouts = 0
        if timeouts == _MOST_TIMEOUTS:
            raise ArenaError(
                f"{timeouts} positions in a row were not solved in {budget:g} s each. "
                f"Give more than {plies} --plies, or a larger --budget."
            )
