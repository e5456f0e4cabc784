"""Compiling the bundled engines' searches before any clock runs."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from arena.games import load_game
from arena.model import Engine
from arena.solver import solvable
from arena_engines import COMPILED_GAMES, KERNELS

_to_stderr = partial(print, file=sys.stderr, flush=True)


def warm_up(engines: Sequence[Engine], game_spec: str, notify: Callable[[str], object] = _to_stderr) -> None:
    """Compile what `engines` would otherwise compile as they start. `notify` is told if that means a wait."""
    game, programs = load_game(game_spec), {engine.program for engine in engines if engine.bundled}
    if "perfect" in programs:
        solvable(game, "perfect cannot play")
        programs.add("alphabeta")
    kernels = [kernel for program, kernel in KERNELS.items() if program in programs]
    if kernels and game.name in COMPILED_GAMES:
        from arena.solver.compiling import precompile

        precompile(kernels, notify)
