"""The engine `perfect`."""

import pytest

from arena.games import load_game, parse_moves, replay
from arena_engines import perfect
from plain_search import plain_move_score, plain_score, quiet_positions
from support import arena, reference_data
from thinking import reported, think

GAME = load_game("connect4")


def test_it_wins_at_the_earliest_and_loses_at_the_latest_as_it_says():
    known, signs = {}, set()
    for state in quiet_positions(GAME, 10, 25):
        score, start = plain_score(state, known), len(state.moves)
        mate = reported(think("perfect", state, "depth 1")[1], "mate")
        while not state.scores:
            move = think("perfect", state, "depth 1")[0]
            assert plain_move_score(state, move, known) == plain_score(state, known)
            state.play(move)
        if score and mate:
            assert mate == (len(state.moves) - start) * (1 if score > 0 else -1)
            signs.add(mate > 0)
    assert signs == {True, False}


def test_it_reports_the_scores_of_pons():
    for moves, score in map(str.split, reference_data("pons/L2_R1.txt").read_text().splitlines()[:40]):
        state = replay(GAME, parse_moves(GAME, moves))
        if len(state.legal_moves()) > 1 and int(score):
            mate = reported(think("perfect", state, "nodes 10000000")[1], "mate")
            assert 22 - (len(moves) + abs(mate) + 1) // 2 == int(score) * (1 if mate > 0 else -1)


@pytest.mark.parametrize("go", ["nodes 1", "movetime 1"])
def test_with_no_time_it_still_has_the_book_and_blocks(go):
    assert think("perfect", GAME.start(), go)[0] == "d"
    assert think("perfect", replay(GAME, "ddddccgagbg"), go)[0] == "g"


def test_it_keeps_to_a_limit_on_nodes_and_repeats_itself():
    def answer():
        perfect.new_game(GAME)
        move, report = think("perfect", replay(GAME, "aaggddaagg"), "nodes 3000")
        return move, reported(report, "nodes")

    first = answer()
    assert first == answer()
    assert first[1] == 3000


def test_it_swaps_a_winning_first_move():
    assert think("perfect", replay(load_game("connect4:swap=true"), "d"), "nodes 100")[0] == "swap"


def test_a_run_refuses_it_where_it_cannot_be_perfect(tmp_path):
    done = arena("run", "perfect", "random", "--game", "connect4:12x10", "--out", tmp_path / "run", status=2)
    assert "perfect cannot play: connect4:12x10 cannot be solved" in done.stderr
