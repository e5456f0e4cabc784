"""The bundled engines. Each is a program: `python -P -m arena_engines.NAME`."""

ENGINES = {
    "random": "Plays any legal move",
    "greedy": "Wins, blocks, makes double threats and prefers the centre",
    "alphabeta": "Iterative-deepening alpha-beta search with an evaluation of threats",
    "mcts": "Monte Carlo tree search that proves wins and losses",
    "perfect": "Solves connect4, on boards up to 8x7 or 9x6",
}

PLAY_VERSIONS: dict[str, int] = {"random": 1, "greedy": 1, "alphabeta": 1, "mcts": 1, "perfect": 1}
"""Raised whenever an engine's play changes, so that its old and new games are rated apart."""

LIMITS_IGNORED: dict[str, tuple[str, ...]] = {
    "random": ("time", "depth", "nodes"),
    "greedy": ("time", "depth", "nodes"),
    "alphabeta": (),
    "mcts": (),
    "perfect": ("depth",),
}
"""The kinds of limit that an engine takes no notice of: under any of them, of any size, it plays alike."""

COMPILED_GAMES = ("connect4", "five")
"""The games that have compiled searches. The rest are searched in plain Python."""

KERNELS = {
    "alphabeta": "arena_engines.kernels.alphabeta",
    "mcts": "arena_engines.kernels.mcts",
    "perfect": "arena.solver.search",
}
"""By engine, the module of Numba functions that it needs for those games."""
