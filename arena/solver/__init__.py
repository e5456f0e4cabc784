"""The solver, which plays perfectly, and its opening book. Importing this loads neither NumPy nor Numba."""

from typing import TypeGuard

from arena.errors import InputError
from arena.games import Connect4, Game, GridGame
from arena.games.five import Five

SEARCH_MODULE = "arena.solver.search"


def is_solvable(game: Game) -> TypeGuard[GridGame]:
    """Return whether the solver knows `game`: Five-in-a-Row, or Connect Four on up to 128 bits."""
    return isinstance(game, Connect4 | Five) and not game.version and game.width * (game.height + 1) <= 128


def is_wide(game: GridGame) -> bool:
    """Return whether the board needs more than 64 bits, and so the slower build of the search."""
    return game.width * (game.height + 1) > 64


def search_modules(game: GridGame) -> list[str]:
    """Return the modules that `arena.solver.compiling.precompile` must compile before `game` is solved."""
    return [SEARCH_MODULE, "arena.solver.wide_search"] if is_wide(game) else [SEARCH_MODULE]


def solvable(game: Game, need: str) -> GridGame:
    """Return `game` if the solver knows it. Otherwise raise an `InputError` that begins with `need`."""
    if not is_solvable(game):
        raise InputError(
            f"{need}: {game.spec} cannot be solved. The solver knows only five, and connect4 on boards where "
            "width x (height + 1) is at most 128, such as 7x6, 9x7 and 10x10."
        )
    return game
