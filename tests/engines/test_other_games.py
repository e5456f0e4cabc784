"""The bundled engines in the games other than Connect Four and Five-in-a-Row."""

from importlib import import_module
from random import Random

import pytest

from arena.competitions.schedule import seatings
from arena.games import load_game, replay
from arena.sdk import Turn
from arena_engines.heuristics import heuristic_for
from arena_engines.plain_mcts import estimate_scores
from plain_search import plain_move_score, plain_score

SPECS = ["popout", "pop10", "powerup", "roundfour", "roundfour:players=3", "roundfour:players=4"]
THINKERS = {"greedy": "depth 1", "alphabeta": "depth 3", "mcts": "nodes 1500"}


def think(name, state, go, seed=0):
    """The engine's move, and the lines that it sent."""
    sent = []
    turn = Turn(go.split(), state.to_move, Random(seed), {}, sent.append, lambda _: False)
    return import_module(f"arena_engines.{name}").choose(state.copy(), turn), sent


def position(spec, moves):
    return replay(load_game(spec), moves.split())


def random_positions(spec, games):
    rng = Random(1)
    for _ in range(games):
        state = load_game(spec).start()
        while not state.scores:
            yield state
            state = state.after(rng.choice(state.legal_moves()))


def wins_this_turn(state, seat):
    if state.scores or state.to_move != seat:
        return bool(state.scores) and state.scores[seat - 1] == 1
    return any(wins_this_turn(state.after(move), seat) for move in state.legal_moves())


@pytest.mark.parametrize(
    "spec", ["powerup:5x4", "powerup:4x2,connect=3", "powerup:5x4,connect=3,powers=bomb"]
)
def test_every_win_within_a_turn_of_power_up_is_seen(spec):
    heuristic, long_wins = heuristic_for(load_game(spec)), 0
    for state in random_positions(spec, 25):
        if not state.mid_turn:
            turn = heuristic.winning_turn(state)
            assert bool(turn) == wins_this_turn(state, state.to_move), state.moves
            assert not turn or replay(state.game, [*state.moves, *turn]).scores[state.to_move - 1] == 1
            long_wins += len(turn) == 2
    assert long_wins


@pytest.mark.parametrize("spec", SPECS)
def test_candidates_are_legal_and_expectations_add_up(spec):
    heuristic = heuristic_for(load_game(spec))
    for state in random_positions(spec, 2):
        moves, more = heuristic.candidates(state)
        assert 0 < len(moves) == len(set(moves) & set(state.legal_moves()))
        assert more or len(moves) == len(state.legal_moves())
        assert sum(estimate_scores(state, heuristic, Random(0))) == pytest.approx(1)


@pytest.mark.parametrize("name", THINKERS)
@pytest.mark.parametrize(
    ("spec", "moves", "good"),
    [
        ("powerup", "c c d d", "double:a double:b double:e double:f"),
        ("powerup", "c c d d double:e", "b f"),
        ("popout:3x3,connect=3", "a b b c c a a b", "pop:a c"),
        (
            "roundfour:rings=11/11/11/11,players=3",
            "a2 a1 b2 c2 b1 d2 turn:d c1 turn:d",
            "d1 turn:a turn:b turn:c",
        ),
    ],
    ids=["starts a win", "finishes it", "popout", "roundfour"],
)
def test_tactics(name, spec, moves, good):
    assert think(name, position(spec, moves), THINKERS[name])[0] in good.split()


@pytest.mark.parametrize("name", THINKERS)
def test_every_limit_on_odd_boards(name):
    limits = [
        "depth 1",
        "nodes 1",
        "nodes 30",
        "movetime 1",
        "p1time 1 p2time 1 p3time 1 p4time 1",
        "depth 0",
    ]
    for spec in (
        "popout:1x1",
        "popout:3x2,connect=9",
        "pop10:1x1",
        "pop10:3x3,connect=2,target=50,max_moves=60",
        "powerup:1x2",
        "powerup:4x3,connect=2",
        "roundfour:rings=1/1/1/2,players=4",
        "roundfour:rings=12/122/1/21212,players=3,chips=2,max_moves=30",
    ):
        state = load_game(spec).start()
        while not state.scores:
            state.play(think(name, state, limits[len(state.moves) % len(limits)])[0])
        assert sum(state.scores) == pytest.approx(1)


@pytest.mark.parametrize("name", ["plain_alphabeta", "plain_mcts"])
def test_a_plain_search_that_sees_the_game_out_keeps_the_value(name):
    known = {}
    for state in random_positions("connect4:3x3,connect=3", 8):
        if len(state.moves) > 2 and not state.winning_moves():
            move, score = think(name, state, "nodes 3000")[0], plain_score(state, known)
            found = plain_move_score(state, move, known)
            assert (found > 0, found < 0) == (score > 0, score < 0), state.moves


def test_greedy_warns_of_a_win_that_it_cannot_stop():
    state = position("roundfour:players=3", "a1 a3 a5 b1 b5 b9 c1 c5 c9")
    assert not any("say" in line for line in think("greedy", state, "")[1])
    state = position("roundfour:players=3", "b2 a3 a5 b4 b5 b9 b6 c5 c9")
    move, sent = think("greedy", state, "")
    assert sent[-1] == "info say Player 3 is about to win with d9."
    assert not state.after(move).winning_moves()


@pytest.mark.parametrize("name", ["alphabeta", "mcts"])
@pytest.mark.parametrize("go", ["nodes 5", "nodes 500"])
def test_a_search_leaves_no_block_to_the_next_player(name, go):
    state = position("roundfour:players=3", "a1 b2 a5 b1 b4 b9 c2 b6 c9")
    state.play(think(name, state, go)[0])
    state.play("d16")
    assert not state.winning_moves()


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("name", THINKERS)
def test_each_beats_random(name, spec):
    game = load_game(spec)
    for number, seating in enumerate(seatings(game.seats, 1)[:2]):
        state, seat = game.start(), seating.index(0) + 1
        while not state.scores:
            mover = name if state.to_move == seat else "random"
            state.play(think(mover, state, "nodes 200", seed=1000 * number + len(state.moves))[0])
        assert state.scores[seat - 1] == 1
