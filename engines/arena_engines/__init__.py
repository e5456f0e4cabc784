"""The bundled engines. Each is a program: `python -P -m arena_engines.NAME`."""

ENGINES = {
    "random": "Plays any legal move",
    "greedy": "Wins, blocks, makes double threats and prefers the centre",
    "alphabeta": "Iterative-deepening alpha-beta search with an evaluation of threats",
    "mcts": "Monte Carlo tree search that proves wins and losses",
    "perfect": "Solves connect4, on boards up to 8x7 or 9x6",
}

COMPILED_GAMES = ("connect4", "five")
"""The games that have compiled searches. The rest are searched in plain Python."""

KERNELS = {
    "alphabeta": "arena_engines.kernels.alphabeta",
    "mcts": "arena_engines.kernels.mcts",
    "perfect": "arena.solver.search",
}
"""By engine, the module of Numba functions that it needs for those games."""
