"""Perfect play in Numba, and its book. Importing this package loads neither NumPy nor Numba."""

from typing import TypeGuard

from arena.errors import InputError
from arena.games import Connect4, Game, GridGame
from arena.games.five import Five

SEARCH_MODULE = "arena.solver.search"
"""What `arena.solver.compiling.precompile` must be given for anything that solves."""


def is_solvable(game: Game) -> TypeGuard[GridGame]:
    return isinstance(game, Connect4 | Five) and game.width * (game.height + 1) <= 64


def solvable(game: Game, need: str) -> GridGame:
    """The game, or else an error that begins with `need`."""
    if not is_solvable(game):
        raise InputError(
            f"{need}: {game.spec} cannot be solved. The solver knows only five, and connect4 on boards where "
            "width x (height + 1) is at most 64, such as 7x6, 8x7 and 9x6."
        )
    return game
