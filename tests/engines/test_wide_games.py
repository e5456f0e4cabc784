"""In a user's game that is wide or long, whatever looks ahead makes a bounded number of moves."""

from random import Random

import pytest

from arena.analysis.proofs import Prover
from arena.competitions.openings import generate_openings
from arena.games import replay
from arena.protocols.readiness import forced_positions
from arena.rules.accepting import load_typed
from arena.sdk import Turn
from arena_engines import alphabeta, greedy, mcts

GOMOKU = """
from arena.sdk import BoardState, Game

class Gomoku(Game):
    def start(self):
        return Stones(self, ["." * 15] * 15)

class Stones(BoardState):
    made = 0

    def choices(self):
        return [str(at) for at, cell in enumerate("".join(map("".join, self.cells))) if cell == "."]

    def make(self, move):
        Stones.made += 1
        self.put(cell := divmod(int(move), 15))
        if self.line_through(cell, 5):
            self.win()
        elif len(self.moves) == 224:
            self.draw()
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "gomoku.py").write_text(GOMOKU)
    game = load_typed(str(tmp_path / "gomoku.py"))
    type(game.start()).made = 0
    return game


def choice(engine, state, *go, seed=1):
    return engine.choose(state, Turn(go, state.to_move, Random(seed), {}, lambda _: None, lambda _: False))


@pytest.mark.parametrize("seed", range(3))
def test_greedy_wins_and_blocks_within_a_count(game, seed):
    state = replay(game, ["0", "100", "1", "120", "2", "140", "3"])
    assert choice(greedy, state, seed=seed) == "4"
    assert choice(greedy, state.after("200"), seed=seed) == "4"
    assert state.made < 1200


def test_greedy_plays_alike_under_any_clock(game):
    assert choice(greedy, game.start(), "movetime", "1") == choice(greedy, game.start(), "depth", "1")


@pytest.mark.parametrize("engine", [mcts, alphabeta])
def test_a_search_with_no_time_answers_at_once(game, engine):
    state = game.start()
    assert choice(engine, state, "movetime", "0") in state.legal_moves()
    assert state.made < 10


@pytest.mark.parametrize("engine", [mcts, alphabeta])
def test_a_search_of_a_few_moves_finds_the_block(game, engine):
    assert choice(engine, replay(game, ["0", "100", "1", "120", "2", "140", "3"]), "nodes", "3") == "4"


def test_openings_proofs_and_trial_positions_are_bounded(game):
    state = replay(game, next(generate_openings("random:4", game, 1)))
    assert state.made < 1500
    assert Prover(game, 60, abandon=lambda: True).grade_move(state, state.legal_moves()[0]) is None
    forced_positions(game, 3)
    assert state.made < 2500
