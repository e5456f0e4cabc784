"""Wide boards, Five-in-a-Row and threads against plain search, and proofs against exhaustive search."""

from functools import cache
from random import Random

import pytest

from arena.analysis.proofs import Prover
from arena.games import load_game, parse_moves, replay
from arena.solver.searcher import new_table
from arena.solver.solving import Solver
from plain_search import plain_score, quiet_positions
from support import arena, exported


@pytest.mark.parametrize(
    "spec", ["five", "connect4:9x7", "connect4:8x8", "connect4:16x7,connect=6", "connect4:6x11"]
)
def test_scores_are_those_of_plain_search(spec):
    game = load_game(spec)
    solver, states = Solver(game, new_table(16)), list(quiet_positions(game, 11, 12))
    assert states
    assert [solver.score(state) for state in states] == [plain_score(state, {}) for state in states]


def test_threads_give_the_same_score():
    game = load_game("connect4")
    state = replay(game, parse_moves(game, "44536"))
    alone, together = (Solver(game, new_table(16), use_book=False, threads=count) for count in (1, 3))
    assert alone.score(state) == together.score(state)
    assert together.searcher.nodes > 200_000


@pytest.mark.parametrize(
    "spec",
    ["connect4:4x3,connect=3", "powerup:3x3,connect=3,powers=double", "popout:3x3,connect=3,max_moves=8"],
)
def test_what_is_proven_is_true(spec):
    game, rng, proven = load_game(spec), Random(1), 0

    @cache
    def value(moves):
        """For the first seat."""
        if (state := replay(game, moves)).scores:
            return round(2 * state.scores[0]) - 1
        return (max if state.to_move == 1 else min)(value((*moves, move)) for move in state.legal_moves())

    for _ in range(10):
        state = game.start()
        while not state.scores:
            move, sign = rng.choice(state.legal_moves()), 3 - 2 * state.to_move
            if len(state.moves) > 3 and (grade := Prover(game, 0.2, bool).grade_move(state, move)):
                proven += 1
                assert grade.before in (None, sign * value(tuple(state.moves)))
                assert grade.after in (None, sign * value((*state.moves, move)))
            state.play(move)
    assert proven > 10


def test_a_game_that_cannot_be_solved_is_graded_by_proof(tmp_path):
    arena("run", "random", "greedy", "--game", "popout", "--games", 4, "--seed", 1, "--out", tmp_path)
    table = arena("grade", tmp_path).stdout
    assert "Forced losses walked into" in table
    assert "Unknown" in table
    assert "walks into a forced loss" in "".join(
        arena("show", tmp_path, game).stdout for game in (1, 2, 3, 4)
    )
    assert None in exported(tmp_path)[0]["grades"]
    assert "Proven by a short search" in (tmp_path / "report.html").read_text()
