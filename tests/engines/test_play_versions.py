"""Each bundled engine's play is pinned to its version, so that ratings never mix two ways of playing."""

import re
from hashlib import sha256
from importlib import import_module
from random import Random

import pytest

from arena.games import load_game
from arena_engines import ENGINES, LIMITS_IGNORED, LLM, play_version
from thinking import think

# Never change a digest. Raise the engine's version for those games, and add a row.
# A rung's play must not change at all: one that has to gets a new name.
DIGESTS = {
    ("halfgreedy", "drops", 1): "7d81e8159a5c",
    ("halfgreedy", "rules", 1): "eed845868f3c",
    ("random", "drops", 1): "202bb8a7f994",
    ("random", "rules", 1): "044524d27071",
    ("greedy", "drops", 1): "843f5771e060",
    ("greedy", "rules", 1): "a95287b18d96",
    ("alphabeta", "drops", 1): "c74b4a69c304",
    ("alphabeta", "rules", 2): "51a6128b744c",
    ("mcts", "drops", 1): "22fd5918c9ab",
    ("mcts", "rules", 2): "fce22b3364c1",
    ("alphabeta", "plain", 3): "4cee03e2ea4b",
    ("mcts", "plain", 3): "67d2f8dcbe1e",
    ("perfect", "drops", 1): "9813bec1a41a",
}
LARGE_RINGS = "/".join(["12" * 8] * 4)
GAMES = {
    "drops": ["connect4", "connect4:9x7,swap=true", "five"],
    "rules": ["popout", "pop10", "powerup", "roundfour:players=3"],
    "plain": ["popout:9x7", "pop10:connect=3", "powerup:connect=5", f"roundfour:rings={LARGE_RINGS}"],
}
SELF_CONTAINED = [name for name in ENGINES if name != LLM]
"""How `llm` plays is up to a model, so test_llm_prompts.py pins what it tells one."""
CASES = [
    (name, kind)
    for name in SELF_CONTAINED
    for kind in ("drops", "rules")
    if (name, kind) != ("perfect", "rules")
]
CASES += [("alphabeta", "plain"), ("mcts", "plain")]


def answers(name, spec, go):
    """Its moves and reports in positions from one random game."""
    rng, state, found = Random(spec), load_game(spec).start(), []
    engine = import_module(f"arena_engines.{name}")
    while not state.scores and len(state.moves) < 70:
        if len(state.moves) % 3 == 0 and (name != "perfect" or "nodes" in go or len(state.moves) > 11):
            getattr(engine, "new_game", id)(state.game)
            move, report = think(name, state, go, seed=len(state.moves))
            found.append((move, re.sub(r" time \d+", "", report)))
        moves = [move for move in state.legal_moves() if move not in state.winning_moves()]
        state.play(rng.choice(moves or state.legal_moves()))
    return found


@pytest.mark.parametrize(("name", "kind"), CASES)
def test_a_change_of_play_needs_a_new_version(name, kind):
    specs = GAMES[kind][: 1 if name == "perfect" else None]
    play = [answers(name, specs[0], go) for go in ("nodes 3", "nodes 5000", "depth 4")]
    play += [answers(name, spec, "nodes 30") for spec in specs]
    [version] = {play_version(name, load_game(spec)) for spec in specs}
    assert sha256(repr(play).encode()).hexdigest()[:12] == DIGESTS[name, kind, version]


@pytest.mark.parametrize("name", SELF_CONTAINED)
def test_the_limits_that_it_is_said_to_ignore(name):
    for kind, large in (("depth", 5), ("nodes", 3000)):
        alike = answers(name, "connect4", f"{kind} 1") == answers(name, "connect4", f"{kind} {large}")
        assert alike == (kind in LIMITS_IGNORED[name])
