"""The solver against plain search, published scores and known results."""

import pytest

from arena.games import load_game, parse_moves, replay
from arena.solver import is_solvable
from arena.solver.searcher import StoppedError, new_table
from arena.solver.solving import Solver, centre_first
from plain_search import plain_move_score, plain_score, quiet_positions
from support import reference_data

STANDARD = load_game("connect4")


def solver_for(game, **options):
    return Solver(game, new_table(16), **options)


def sign(score):
    return (score > 0) - (score < 0)


@pytest.mark.parametrize(
    ("board", "empties"),
    [
        *[(board, empties) for board in ("4x4", "5x4", "4x5", "5x5", "7x6") for empties in (9, 10)],
        *[
            ("8x7", 8),
            ("9x6", 9),
            ("12x4", 7),
            ("16x3", 6),
            ("20x2", 6),
            ("3x20", 11),
            ("1x20", 9),
            ("9x1", 6),
        ],
        *[("4x4,connect=3", 10), ("7x6,connect=5", 8), ("8x7,connect=6", 7), ("3x20,connect=20", 6)],
    ],
)
def test_it_agrees_with_plain_search(board, empties):
    game, known = load_game(f"connect4:{board}"), {}
    solver = solver_for(game)
    for state in quiet_positions(game, empties, 20):
        score = plain_score(state, known)
        assert (solver.score(state, weak=True), solver.score(state)) == (sign(score), score), state.moves
        for move in state.legal_moves():
            assert solver.move_score(state, move) == plain_move_score(state, move, known), state.moves
        *hopes, best = solver.choices(state, centre_first(state)[::-1])
        assert best.low == best.high == score == plain_move_score(state, best.move, known)
        assert all(hope.low <= plain_move_score(state, hope.move, known) <= hope.high for hope in hopes)


@pytest.mark.parametrize("board", ["1x1", "2x2,connect=2", "4x3,connect=3", "5x1,connect=2", "3x3,connect=3"])
@pytest.mark.parametrize("swap", ["true", "false"])
def test_the_first_moves_of_tiny_games(board, swap):
    game, known = load_game(f"connect4:{board},swap={swap}"), {}
    solver, states = solver_for(game), [game.start()]
    for state in states:
        assert solver.score(state) == plain_score(state, known), state.moves
        if len(state.moves) < 2:
            states += [child for child in map(state.after, state.legal_moves()) if not child.scores]


@pytest.mark.parametrize(
    ("name", "count"), [("L3_R1", 800), ("L2_R1", 400), ("L2_R2", 60), ("L1_R1", 200), ("L1_R2", 6)]
)
def test_the_scores_of_pons(name, count):
    solver = solver_for(STANDARD)
    for line in reference_data(f"pons/{name}.txt").read_text().splitlines()[:count]:
        moves, score = line.split()
        assert solver.score(replay(STANDARD, parse_moves(STANDARD, moves))) == int(score), moves


@pytest.mark.parametrize(
    ("board", "value"), [("7x6", 1), ("7x6,swap=true", 0), ("6x4", -1), ("4x4", 0), ("5x4", 0), ("5x5", 0)]
)
def test_known_results(board, value):
    game = load_game(f"connect4:{board}")
    assert solver_for(game).score(game.start(), weak=True) == value


def test_a_search_that_is_stopped_spoils_nothing():
    solver, state = solver_for(STANDARD), replay(STANDARD, "aaggddaaggdd")
    expected = solver_for(STANDARD).score(state)
    solver.searcher.allow(nodes=500)
    with pytest.raises(StoppedError):
        solver.score(state)
    assert solver.searcher.nodes == 500
    solver.searcher.allow(lambda: True)
    with pytest.raises(StoppedError):
        solver.score(state)
    solver.searcher.allow(lambda: False)
    assert solver.score(state) == expected


def test_which_games_can_be_solved():
    assert all(is_solvable(load_game(f"connect4:{board}")) for board in ("8x7", "9x6", "7x8", "20x2", "9x7"))
    assert is_solvable(load_game("five"))
    assert not any(is_solvable(load_game(spec)) for spec in ("connect4:12x10", "popout"))
