"""The compiled searches, against the rules and the plain searches."""

import subprocess
import sys
from random import Random

import pytest

from arena.games import load_game, replay
from arena_engines import alphabeta
from thinking import reported, think

SEARCHES = ["alphabeta", "mcts"]
SPECS = [
    "connect4",
    "five",
    "connect4:9x7,swap=true",
    "connect4:20x20",
    "connect4:20x3,connect=5",
    "connect4:3x20,connect=3",
    "connect4:12x11,connect=6",
]
SMALL = [
    "connect4:4x3,connect=3,swap=true",
    "connect4:3x3,connect=3,swap=true",
    "connect4:2x2,connect=2,swap=true",
]


def positions(spec, games):
    """From random games in which nobody takes a win, so that threats pile up and boards fill."""
    rng, game = Random(spec), load_game(spec)
    for _ in range(games):
        state = game.start()
        while not state.scores:
            yield state.copy()
            moves, wins = state.legal_moves(), state.winning_moves()
            blocks = [move for move in moves if not state.after(move).winning_moves()]
            state.play(rng.choice([move for move in blocks if move not in wins] or moves))


def sample(spec, count, keep=lambda _: True):
    found = [state for state in positions(spec, 12) if not state.winning_moves() and keep(state)]
    assert found
    return Random(0).sample(found, min(count, len(found)))


def empty_cells(state):
    return state.board_text().count(".")


def true_scores(state, known):
    key = state.key()
    if key not in known:
        outcomes = (true_scores(state.after(move), known) for move in state.legal_moves())
        known[key] = state.scores or max(outcomes, key=lambda outcome: outcome[state.to_move - 1])
    return known[key]


def wins_within(state, seat, plies):
    if state.scores:
        return state.scores[seat - 1] == 1
    if state.to_move == seat and plies and state.winning_moves():
        return True
    outcomes = (wins_within(state.after(move), seat, plies - 1) for move in state.legal_moves())
    return plies > 1 and (any(outcomes) if state.to_move == seat else all(outcomes))


@pytest.mark.parametrize(("name", "go"), [("alphabeta", "depth 12"), ("mcts", "nodes 300000")])
@pytest.mark.parametrize(
    "spec", [*SMALL, "connect4", "five", "connect4:6x5", "connect4:9x7,connect=6,swap=true"]
)
def test_an_ending_is_played_perfectly(name, go, spec):
    known = {}
    for state in sample(spec, 30, lambda state: empty_cells(state) <= (12 if spec in SMALL else 9)):
        move, report = think(name, state, go, same_game=True)
        value = true_scores(state, known)[state.to_move - 1]
        assert true_scores(state.after(move), known)[state.to_move - 1] == value, state.moves
        if name == "alphabeta" and len(state.legal_moves()) > 1:
            mate = reported(report, "mate")
            assert value == (0.5 if mate is None else mate > 0), state.moves
            assert mate or reported(report, "cp") == 0


@pytest.mark.parametrize("spec", SPECS)
def test_alphabeta_finds_the_quick_wins_and_losses_that_the_rules_give(spec):
    seen = set()
    for state in sample(spec, 100):
        move, report = think("alphabeta", state, "depth 2")
        mate, seat = reported(report, "mate"), state.to_move
        assert (mate == -2) == wins_within(state, 3 - seat, 2), state.moves
        if len(state.legal_moves()) > 1 and wins_within(state, seat, 3):
            assert mate > 0, state.moves
        if mate and abs(mate) <= 4:
            assert wins_within(state.after(move), seat if mate > 0 else 3 - seat, abs(mate) - 1), state.moves
        seen.add(mate)
    assert {None, 3} <= seen


@pytest.mark.parametrize("spec", SPECS)
def test_mcts_gives_away_no_win_once_it_has_tried_every_move(spec):
    for state in sample(spec, 100):
        moves = state.legal_moves()
        safe = [move for move in moves if not state.after(move).winning_moves()]
        move, report = think("mcts", state, f"nodes {len(moves)}")
        assert move in (safe or moves), state.moves
        replay(state.game, state.moves + report.partition(" pv ")[2].split())


@pytest.mark.parametrize("spec", ["connect4", "five", "connect4:12x11,connect=5"])
def test_the_playouts_of_mcts_score_as_random_games_do(spec):
    """Its first simulation is one random move and one playout, so the mean is that of random games."""
    rng, trials = Random(0), 1500
    state = replay(load_game(spec), "dbeh" if spec == "five" else "daeg")
    ours = sum(
        1 / (1 + 10 ** (-reported(think("mcts", state, "nodes 1", seed)[1], "cp") / 400))
        for seed in range(trials)
    )
    plain = 0
    for _ in range(trials):
        game = state.after(rng.choice(state.legal_moves()))
        if not game.winning_moves():
            while not game.scores:
                game.play(rng.choice(game.legal_moves()))
            plain += game.scores[0]
    assert ours / trials == pytest.approx(plain / trials, abs=0.06)


@pytest.mark.parametrize(
    ("name", "go"), [*(("alphabeta", f"depth {depth}") for depth in (9, 10, 11)), ("mcts", "nodes 30000")]
)
def test_the_swap_rule_is_used_and_feared(name, go):
    game = load_game("connect4:swap=true")
    assert think(name, replay(game, "d"), go)[0] == "swap"
    assert think(name, replay(game, "a"), go)[0] != "swap"
    assert think(name, game.start(), go)[0] != "d"


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("clock", ["movetime 10", "p1time 100 p2time 100 p1inc 0 p2inc 0"])
def test_a_clock_ends_a_search_that_would_go_on_for_ever(name, clock):
    start = load_game("connect4:20x20").start()
    assert think(name, start, f"{clock} depth 60 nodes {10**15}")[0] in start.legal_moves()


@pytest.mark.parametrize("name", SEARCHES)
@pytest.mark.parametrize("spec", SPECS)
def test_a_node_limit_is_met_exactly(name, spec):
    start = load_game(spec).start()
    for nodes in (1, 7, 2001):
        assert reported(think(name, start, f"nodes {nodes}")[1], "nodes") == nodes


def test_an_earlier_game_leaves_no_trace_in_alphabeta():
    game = load_game("connect4:9x7,swap=true")

    def self_play(seed):
        alphabeta.new_game(game)
        state, nodes = game.start(), []
        while not state.scores:
            move, report = think("alphabeta", state, "depth 6", seed, same_game=True)
            state.play(move)
            nodes.append(reported(report, "nodes"))
        return state.moves, nodes

    first = self_play(1)
    assert self_play(2) != first
    assert self_play(1) == first


@pytest.mark.parametrize("name", SEARCHES)
def test_an_engine_heeds_stop_and_starts_without_numba(name):
    think(name, load_game("five").start(), "nodes 1")  # fills the cache
    command = [sys.executable, "-P", "-X", "importtime", "-m", f"arena_engines.{name}"]
    lines = "setoption name Game value five\nisready\nposition startpos\ngo infinite\nstop\n"
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1].removeprefix("bestmove ") in "bcdefgh"
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "llvmlite" in imported
    assert not imported & {"numba", "numpy"}


@pytest.mark.parametrize(
    ("name", "moves", "nodes", "refuted"),
    [
        ("alphabeta", "bdbf", 20, "d"),
        ("alphabeta", "beeeeaedfffgccccfcafg", 40_000, "c"),
        ("plain_alphabeta", "gagafa", 4, "d"),
    ],
)
def test_a_search_cut_short_does_not_play_the_move_that_it_has_just_refuted(name, moves, nodes, refuted):
    """Each budget ends after the favourite is found to lose, and before a move that holds is found."""
    move, report = think(name, replay(load_game("connect4"), moves), f"nodes {nodes}")
    assert move != refuted
    assert reported(report, "mate") is None
