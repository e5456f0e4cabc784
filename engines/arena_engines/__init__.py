"""The bundled engines. Each is a program: `python -P -m arena_engines.NAME`."""

from typing import Any

ENGINES = {
    "random": "Plays any legal move",
    "halfgreedy": "Plays as greedy on half of its moves, and otherwise at random",
    "greedy": "Wins, blocks, makes double threats and prefers the centre",
    "alphabeta": "Iterative-deepening alpha-beta search with an evaluation of threats",
    "mcts": "Monte Carlo tree search that proves wins and losses",
    "perfect": "Solves five, and connect4 on boards up to 128 bits",
    "llm": "Asks a language model, as in llm:model=MODEL,url=ADDRESS",
}
"""A one-line description of each bundled engine, by its name."""

PLAY_VERSIONS: dict[str, int] = dict.fromkeys(ENGINES, 1)
"""Each engine's version. Raise it when the engine's play changes, so that old and new games are rated apart.
"""

LIMITS_IGNORED: dict[str, tuple[str, ...]] = {
    "random": ("time", "depth", "nodes"),
    "halfgreedy": ("time", "depth", "nodes"),
    "greedy": ("time", "depth", "nodes"),
    "alphabeta": (),
    "mcts": (),
    "perfect": ("depth",),
    "llm": ("depth", "nodes"),
}
"""The kinds of limit that each engine ignores. Under any of them, of any size, it plays the same moves."""

LLM = "llm"
KEY_VARIABLE, PROMPT_VARIABLE = "ARENA_LLM_API_KEY", "ARENA_LLM_PROMPT"
"""`llm` reads its service's key, and the text of any prompt that replaces its own, from these variables."""

COMPILED_GAMES = ("connect4", "five")
"""The games in which discs are only ever dropped. They have compiled searches of their own, on any board."""

KERNELS = {
    "alphabeta": "arena_engines.kernels.alphabeta",
    "mcts": "arena_engines.kernels.mcts",
    "perfect": "arena.solver.search",
}
"""The module of Numba functions that each engine needs in order to play the `COMPILED_GAMES`."""
RULE_KERNELS = {
    "alphabeta": "arena_engines.kernels.rules_alphabeta",
    "mcts": "arena_engines.kernels.rules_mcts",
}
"""The module of Numba functions that each engine needs in a game for which `has_compiled_rules` is true."""
PROOF_KERNEL = "arena_engines.kernels.forced_wins"
"""The module of Numba functions with which such a game is graded."""
NETWORK_KERNEL = "arena_engines.kernels.puct"
"""The module of Numba functions with which an ONNX model searches, in any game."""


def has_compiled_rules(game: Any) -> bool:
    """Return whether `kernels/rules.py` can play `game` with its options.

    A game that has no compiled rules and is not one of `COMPILED_GAMES` is searched in plain Python.
    """
    if game.bundled_name == "roundfour":
        return bool(game.size < 64)
    is_known = game.bundled_name in ("popout", "pop10", "powerup")
    return bool(is_known and game.connect == 4 and game.height <= 16 and game.width * (game.height + 1) < 63)


def play_version(engine: str, game: Any) -> int:
    """Return the version of a bundled engine's play in `game`. Different versions are rated apart."""
    version = PLAY_VERSIONS.get(engine, 0)
    if engine not in RULE_KERNELS or game.bundled_name in COMPILED_GAMES:
        return version
    # The searches over compiled rules, and those in plain Python, have each changed apart from the rest.
    return version + (1 if has_compiled_rules(game) else 2)
