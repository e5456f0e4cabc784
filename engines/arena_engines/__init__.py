"""The bundled engines. Each is a program: `python -P -m arena_engines.NAME`."""

ENGINES = {
    "random": "Plays any legal move",
    "greedy": "Wins, blocks, makes double threats and prefers the centre",
    "alphabeta": "Iterative-deepening alpha-beta search with an evaluation of threats",
    "mcts": "Monte Carlo tree search that proves wins and losses",
}
