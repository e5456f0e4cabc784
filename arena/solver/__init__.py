"""Perfect play in Numba, and its book. Importing this package loads neither NumPy nor Numba."""

from typing import TypeGuard

from arena.errors import InputError
from arena.games import Connect4, Game, GridGame
from arena.games.five import Five

SEARCH_MODULE = "arena.solver.search"


def is_solvable(game: Game) -> TypeGuard[GridGame]:
    return isinstance(game, Connect4 | Five) and game.width * (game.height + 1) <= 128


def is_wide(game: GridGame) -> bool:
    return game.width * (game.height + 1) > 64


def search_modules(game: GridGame) -> list[str]:
    """What `arena.solver.compiling.precompile` must be given for anything that solves `game`."""
    return [SEARCH_MODULE, *["arena.solver.wide_search"] * is_wide(game)]


def solvable(game: Game, need: str) -> GridGame:
    """The game, or else an error that begins with `need`."""
    if not is_solvable(game):
        raise InputError(
            f"{need}: {game.spec} cannot be solved. The solver knows only five, and connect4 on boards where "
            "width x (height + 1) is at most 128, such as 7x6, 9x7 and 10x10."
        )
    return game
