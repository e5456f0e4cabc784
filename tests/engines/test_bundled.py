"""The bundled engines: tactics, limits and repeatability."""

import re
import subprocess
import sys

import pytest

from arena.games import Game, State, load_game, replay
from arena_engines import ENGINES, LLM
from support import arena
from thinking import think

SELF_CONTAINED = [name for name in ENGINES if name != LLM]
THINKERS = [("greedy", "depth 1"), ("alphabeta", "depth 3"), ("mcts", "nodes 1500")]


def session(name, *lines):
    command = [sys.executable, "-P", "-m", f"arena_engines.{name}"]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=True)
    return re.sub(r" time \d+", "", done.stdout)


@pytest.mark.parametrize(("name", "go"), THINKERS)
@pytest.mark.parametrize(
    ("moves", "good"),
    [("agagag", "a"), ("gagbg", "g"), ("ccdd", "be"), ("bacbgcga", "abcefg")],
    ids=["wins", "blocks", "double threat", "not under a threat"],
)
def test_tactics(name, go, moves, good):
    assert think(name, replay(load_game("connect4"), moves), go)[0] in good


@pytest.mark.parametrize("name", SELF_CONTAINED)
def test_every_limit_on_odd_boards(name):
    limits = ["depth 1", "nodes 1", "nodes 40", "movetime 1", "p1time 1 p2time 1 p1inc 0 p2inc 0", "depth 0"]
    for spec in ("1x1", "1x5", "20x1,connect=2", "3x3,connect=20", "9x7,swap=true", "20x20,connect=3"):
        state = load_game(f"connect4:{spec}").start()
        while not state.scores:
            state.play(think(name, state, limits[len(state.moves) % len(limits)])[0])
        assert sum(state.scores) == 1


def test_limits_are_met_exactly():
    start = load_game("connect4").start()
    assert " nodes 500 " in think("alphabeta", start, "nodes 500")[1]
    assert think("alphabeta", start, "depth 5")[1].startswith("info depth 5 ")
    assert " nodes 321 " in think("mcts", start, "nodes 321")[1]
    assert " nodes 400 " in think("mcts", start, "depth 2")[1]


@pytest.mark.parametrize("name", SELF_CONTAINED)
def test_a_seed_gives_the_same_play_in_any_process_after_any_game(name):
    game = ["setoption name Seed value 5", "uginewgame", "position startpos moves d", *["go nodes 200"] * 4]
    fresh = session(name, *game)
    assert fresh.count("bestmove") == 4
    assert session(name, "go movetime 20", "go p1time 200 p2time 200", *game).endswith(fresh)


def test_a_rung_runs_for_another_program_under_its_own_limit():
    lines = "ugi\ngo nodes 7\ngo movetime 1\n"
    for rung in ("mcts-300", "alphabeta-300"):
        output = arena("engine", rung, input=lines).stdout
        assert f"id name {rung}\n" in output
        assert re.findall(r"nodes (\d+) .*\nbestmove", output) == ["300", "300"]
    assert "mean 'mcts-300'" in arena("engine", "mcts-30", status=2).stderr


class Countdown(Game):
    """Three seats take one or two from a pile; whoever leaves a multiple of five moves again."""

    name = "countdown"
    seats = 3

    def start(self):
        return Pile(self, [], 1, 14)


class Pile(State):
    def __init__(self, game, moves, to_move, left):
        self.game, self.moves, self.to_move, self.left = game, moves, to_move, left
        self.scores = None

    def legal_moves(self):
        return ["1", "2"][: self.left]

    def play(self, move):
        self.moves = [*self.moves, move]
        self.left -= int(move)
        if not self.left:
            self.scores = tuple(float(seat == self.to_move) for seat in (1, 2, 3))
        elif self.left % 5:
            self.to_move = self.to_move % 3 + 1

    def copy(self):
        twin = Pile(self.game, self.moves, self.to_move, self.left)
        twin.scores = self.scores
        return twin

    def key(self):
        return self.left, self.to_move

    def board_text(self):
        return "." * self.left


@pytest.mark.parametrize(("name", "go"), THINKERS)
def test_three_seats_and_turns_of_several_moves(name, go):
    # Leaving 2 hands the next seat the win, while leaving 3 does not.
    assert think(name, Pile(Countdown("countdown"), [], 2, 4), go)[0] == "1"
    state = Countdown("countdown").start()
    while not state.scores:
        state.play(think(name, state, go)[0])
