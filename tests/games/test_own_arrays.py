"""The arrays of a user's game are right, or else are refused with advice."""

import numpy as np
import pytest

import arena as api
from arena.errors import InputError
from arena.games import IllegalMoveError, replay
from arena.games.faults import RulesError
from arena.rules.accepting import accept

STICKS = """
import numpy as np
from arena.sdk import BoardState, Game

class Sticks(Game):
    actions, seats = ("1", "2"), {seats}

    def start(self):
        return Heap(self, ["."])

class Heap(BoardState):
    left = 7

    def choices(self):
        return ["1", "2"][: self.left]

    def make(self, move):
        self.left -= int(move)
        if not self.left:
            self.win()

    def board_text(self):
        return {text}

    {more}
"""


@pytest.fixture
def sticks(tmp_path):
    def write(text='"."', more="", seats=2):
        (tmp_path / "sticks.py").write_text(
            STICKS.format(text=text, more=more, seats=seats), encoding="utf-8"
        )
        return str(tmp_path / "sticks.py")

    return write


def take_one(state):
    return "1"


@pytest.mark.parametrize(
    ("text", "more", "reason"),
    [
        ('"." * self.left', "", "shape of `board_text`"),
        ("str(self.left)", "", "the piece .7."),
        ('"♞" if self.moves else "."', "", "the piece .♞."),
        ('"."', "def counters(self): return [self.left - 3]", "whole numbers from 0 to 127"),
        ('"."', "def to_array(self, seat=None): return np.ones((1, self.left, 1))", "same shape"),
        ('"."', "def to_array(self, seat=None): return [self.left]", "NumPy array"),
    ],
)
def test_a_board_that_planes_cannot_hold_is_refused_before_training(sticks, text, more, reason):
    with pytest.raises(InputError, match=reason) as refusal:
        api.env(sticks(text, more), take_one)
    assert "to_array" in str(refusal.value)


def test_each_piece_of_the_start_has_a_plane(sticks):
    game = accept(
        sticks('("♞" * self.left).ljust(7, ".") + "/1#2"', "def counters(self): return [self.left]")
    )
    array = replay(game, ["2"]).to_array()
    assert array.shape == (2, 7, 5)
    marked = [np.argwhere(array[..., plane]).tolist() for plane in range(4)]
    assert marked == [[[1, 2]], [[1, 0]], [[1, 1]], [[0, column] for column in range(5)]]
    assert (array[..., 4] == 5).all()


def test_a_games_own_array_is_passed_on_whole(sticks):
    more = "def to_array(self, seat=None): return np.full((1, 1, 1), -self.left / 2)"
    env = api.env(sticks(more=more), take_one, seat=1)
    observation, _ = env.reset(seed=1)
    assert observation.item() == -3.5
    assert observation in env.observation_space


@pytest.mark.parametrize(("seat", "expected"), [(1, 1), (2, -1), (3, -1)])
def test_the_reward_with_three_seats(sticks, seat, expected):
    env, is_over = api.env(sticks(seats=3), take_one, seat=seat), False
    env.reset(seed=1)
    while not is_over:
        _, reward, is_over, _, info = env.step(0)
    assert (reward, "illegal" in info) == (expected, False)


def test_an_error_in_the_rules_is_theirs_and_an_illegal_move_is_not(sticks):
    env = api.env(sticks('"." * (1 // Heap.divisor)', "divisor = 1"), take_one, seat=1)
    env.reset(seed=1)
    type(env.state).divisor = 0
    with pytest.raises(RulesError, match=r"sticks\.py, line \d+: ZeroDivisionError"):
        env.step(0)
    with pytest.raises(IllegalMoveError, match="the legal moves are 1 2"):
        api.env(sticks(), lambda state: "3", seat=2).reset(seed=1)
