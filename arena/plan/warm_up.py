"""Compiling the bundled engines' searches before any clock runs."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from arena.games import load_game
from arena.model import Engine
from arena_engines import COMPILED_GAMES, KERNELS

_to_stderr = partial(print, file=sys.stderr, flush=True)


def warm_up(engines: Sequence[Engine], game_spec: str, notify: Callable[[str], object] = _to_stderr) -> None:
    """Compile what `engines` would otherwise compile as they start. `notify` is told if that means a wait."""
    kernels = [KERNELS[engine.program] for engine in engines if engine.bundled and engine.program in KERNELS]
    if kernels and load_game(game_spec).name in COMPILED_GAMES:
        from arena.solver.compiling import precompile

        precompile(kernels, notify)
