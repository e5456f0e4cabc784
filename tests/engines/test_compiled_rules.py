"""The compiled rules are held to the Python ones."""

from random import Random

import pytest

from arena.games import load_game
from arena.games.sequences import perft
from arena_engines import has_compiled_rules
from arena_engines.rule_layouts import DRAW, UNFINISHED
from arena_engines.rules_alphabeta import RulesAlphaBeta
from thinking import think

SPECS = [
    *("popout", "popout:4x4", "popout:2x2", "popout:8x6,max_moves=30"),
    *("pop10", "pop10:5x4,target=2", "pop10:4x1,max_moves=60", "pop10:2x2"),
    *("powerup", "powerup:4x4", "powerup:3x2", "powerup:5x4,powers=wall+bomb"),
    *("roundfour", "roundfour:players=3,chips=3", "roundfour:players=4", "roundfour:rings=21/1212/22/121121"),
]


def compiled_view(search, state):
    search.set_root(state)
    rules = search.search.rules
    return sorted(search.rules.actions[move] for move in rules.moves[: rules.count]), rules.root.result


@pytest.mark.parametrize("spec", SPECS)
def test_random_games_have_the_same_moves_movers_and_results(spec):
    game, rng = load_game(spec), Random(spec)
    search = RulesAlphaBeta(game)
    for _ in range(40):
        state = game.start()
        while not state.scores:
            assert compiled_view(search, state) == (sorted(state.legal_moves()), UNFINISHED), state.moves
            assert search.search.rules.root.seat + 1 == state.to_move
            state.play(rng.choice(state.legal_moves()))
        assert compiled_view(search, state) == ([], state.scores.index(1) if 1 in state.scores else DRAW)


@pytest.mark.parametrize(
    ("spec", "depth"), [("popout", 5), ("pop10:4x2", 9), ("powerup", 3), ("roundfour", 3)]
)
def test_perft(spec, depth):
    search = RulesAlphaBeta(game := load_game(spec))

    def count(state, depth):
        moves = compiled_view(search, state)[0]
        return len(moves) if depth == 1 else sum(count(state.after(move), depth - 1) for move in moves)

    assert count(game.start(), depth) == perft(game.start(), depth)


@pytest.mark.parametrize("engine", ["alphabeta", "mcts"])
@pytest.mark.parametrize("spec", ["popout:10x10", "powerup:connect=5"])
def test_a_game_with_no_compiled_rules_still_plays(engine, spec):
    state = load_game(spec).start()
    assert not has_compiled_rules(state.game)
    assert think(engine, state, "nodes 50")[0] in state.legal_moves()
