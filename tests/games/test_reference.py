"""The rules against counts and games from a separate implementation."""

import json
from pathlib import Path

import pytest

from arena.games import load_game, perft, replay

REFERENCE = json.loads((Path(__file__).parent / "rules_reference.json").read_text())


def cases(section):

    return pytest.mark.parametrize("case", REFERENCE[section], ids=lambda case: case["spec"])


def counts(state, depths):
    return [perft(state, depth + 1) for depth in range(depths)]


@cases("specs")
def test_perft_and_legal_moves(case):
    game = load_game(case["spec"])
    assert counts(game.start(), len(case["perft"])) == case["perft"]
    for position in case["positions"]:
        state = replay(game, position["moves"].split())
        assert state.to_move == position["to_move"]
        assert sorted(state.legal_moves()) == position["legal"]
        assert counts(state, len(position["perft"])) == position["perft"]


@cases("games")
def test_finished_games(case):
    state = load_game(case["spec"]).start()
    for move, mover in zip(case["moves"].split(), case["movers"], strict=True):
        assert (state.scores, state.to_move) == (None, int(mover))
        state.play(move)
    assert state.scores == pytest.approx(case["scores"])
    assert state.legal_moves() == []
