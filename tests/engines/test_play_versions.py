"""Each bundled engine's play is pinned to its version, so that ratings never mix two ways of playing."""

import re
from hashlib import sha256
from importlib import import_module
from random import Random

import pytest

from arena.games import load_game
from arena_engines import ENGINES, LIMITS_IGNORED, PLAY_VERSIONS
from thinking import think

# Never change a digest. Raise the engine's number in PLAY_VERSIONS, and add a row.
DIGESTS = {
    ("random", 1): "89d72b233751",
    ("greedy", 1): "187c0f2be6a7",
    ("alphabeta", 1): "0b9fcddaf8d9",
    ("mcts", 1): "057f501b6afb",
    ("perfect", 1): "8598010a560b",
}
GAMES = ["connect4", "connect4:9x7,swap=true", "five", "popout", "pop10", "powerup", "roundfour:players=3"]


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


@pytest.mark.parametrize("name", ENGINES)
def test_a_change_of_play_needs_a_new_version(name):
    play = [answers(name, "connect4", go) for go in ("nodes 3", "nodes 5000", "depth 4")]
    play += [answers(name, spec, "nodes 30") for spec in GAMES]
    assert sha256(repr(play).encode()).hexdigest()[:12] == DIGESTS[name, PLAY_VERSIONS[name]]


@pytest.mark.parametrize("name", ENGINES)
def test_the_limits_that_it_is_said_to_ignore(name):
    for kind, large in (("depth", 5), ("nodes", 3000)):
        alike = answers(name, "connect4", f"{kind} 1") == answers(name, "connect4", f"{kind} {large}")
        assert alike == (kind in LIMITS_IGNORED[name])
