"""Openings of a chosen length and value, for any game that can be solved."""

from collections.abc import Iterator
from contextlib import suppress

from arena.competitions.openings import book_openings, generate_openings
from arena.errors import ArenaError
from arena.games import GridGame, replay
from arena.solver import book

_EASY_EMPTIES = 34
"""With this many empty cells a position takes some hundredths of a second."""
_TABLE_MEGABYTES = 256
_MOST_TIMEOUTS = 5
_MOST_UNWANTED = 2000
"""Both in a row."""


def usual_plies(game: GridGame) -> int:
    return max(game.opening_plies, game.start().board_text().count(".") - _EASY_EMPTIES)


def proven_openings(
    game: GridGame, plies: int, value: int | None, seed: int, budget: float
) -> Iterator[tuple[str, ...]]:
    """Those with `value` for the player to move; with none, the drawn ones and then the others."""
    if game.spec == book.GAME and plies <= book.PLIES:
        yield from book_openings(plies, seed, value)
        return
    others, unwanted = [], 0
    for moves, found in _solved(game, plies, seed, budget):
        if found == (value or 0):
            unwanted = 0
            yield moves
            continue
        others.append(moves)
        if (unwanted := unwanted + 1) == _MOST_UNWANTED:
            break
    if value is None:
        yield from others


def _solved(game: GridGame, plies: int, seed: int, budget: float) -> Iterator[tuple[tuple[str, ...], int]]:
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
