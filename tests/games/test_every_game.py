"""What must hold in every game, whatever its options."""

import pickle
import re
from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.competitions.openings import generate_openings
from arena.errors import InputError
from arena.games import GAMES, IllegalMoveError, State, load_game, parse_moves, replay
from arena.games.options import Flag, Number, Subset
from support import arena

SMALL = {"width": 8, "height": 6, "connect": 5, "max_moves": 150, "target": 4, "chips": 12}
RINGS = st.lists(st.text("12", min_size=1, max_size=6), min_size=4, max_size=4).map("/".join) | st.just(
    "2121/21212121/1122/221122112211"
)
NEAR_MISSES = [
    "",
    " ",
    "A",
    "z",
    "swap",
    "draw",
    "pass",
    "pop:",
    "pop:z",
    "turn:e",
    "a0",
    ":a",
    "wall:",
    "a a",
]


def values(key, option):
    if isinstance(option, Number):
        return st.integers(option.low, min(option.high, SMALL.get(key, option.low + 5)))
    if isinstance(option, Subset):
        return st.lists(st.sampled_from(option.words), min_size=1, unique=True).map("+".join)
    return st.booleans() if isinstance(option, Flag) else RINGS


def games(name):
    options = {key: values(key, option) for key, option in GAMES[name].options.items()}
    return st.fixed_dictionaries({}, optional=options).map(
        lambda chosen: load_game(f"{name}:{','.join(f'{key}={value}' for key, value in chosen.items())}")
    )


def positions(game, rng):
    """Every position of a random game, each a state of its own."""
    states = [game.start()]
    while states[-1].scores is None:
        states.append(states[-1].after(rng.choice(states[-1].legal_moves())))
        assert len(states) <= 1001, "it never ends"
    return states


def seen_from_outside(state):
    return (
        (state.key(), state.board_text(), state.holdings(), state.status(), state.mid_turn),
        (state.to_move, state.scores, [*state.moves], state.legal_moves()),
    )


def every_game(test):
    def run(name, data):
        rng = Random(data.draw(st.integers(0, 10**6)))
        game = data.draw(games(name))
        test(game, positions(game, rng), rng)

    run.__name__ = test.__name__
    return pytest.mark.parametrize("name", GAMES)(settings(max_examples=25)(given(data=st.data())(run)))


@every_game
def test_a_game_ends_with_scores_that_add_up_to_one(game, states, rng):
    *before, last = states
    assert len(last.scores) == game.seats
    assert sum(last.scores) == pytest.approx(1)
    assert sorted(last.scores) in ([0] * (game.seats - 1) + [1], [1 / game.seats] * game.seats)
    assert last.legal_moves() == last.winning_moves() == []
    assert not last.mid_turn
    for state, following in zip(before, states[1:], strict=True):
        legal = state.legal_moves()
        assert 0 < len(legal) == len(set(legal))
        assert set() < set(state.opening_moves()) <= set(legal)
        if not following.scores:
            assert following.to_move == (
                state.to_move if following.mid_turn else state.to_move % game.seats + 1
            )
            assert not (following.mid_turn and game.alternates)


@every_game
def test_notation_round_trips(game, states, rng):
    moves = states[-1].moves
    for typed in (" ".join(moves), ", ".join(moves).upper()):
        assert parse_moves(game, typed) == moves
    assert seen_from_outside(replay(game, moves)) == seen_from_outside(states[-1])
    assert load_game(game.spec.upper()) is game


@every_game
def test_a_refused_move_changes_nothing(game, states, rng):
    tokens = sorted({move for state in states for move in state.legal_moves()}) + NEAR_MISSES
    for state in [*rng.choices(states, k=5), states[-1]]:
        before = seen_from_outside(state)
        for move in set(tokens) - set(state.legal_moves()):
            with pytest.raises(IllegalMoveError):
                state.play(move)
        assert seen_from_outside(state) == before
        for move in states[-1].moves[len(state.moves) :]:
            state = state.after(move)
        assert seen_from_outside(state) == seen_from_outside(states[-1])


@every_game
def test_copies_are_independent_and_shortcuts_agree_with_play(game, states, rng):
    for state in [*rng.choices(states, k=8), *states[-4:]]:
        before = seen_from_outside(state)
        assert sorted(state.winning_moves()) == sorted(State.winning_moves(state))
        assert seen_from_outside(state) == before == seen_from_outside(state.copy())
        rows = state.board_text().split("/")
        assert all(rows[row][column] for row, column in state.last_cells() + state.winning_cells())
    assert seen_from_outside(pickle.loads(pickle.dumps(states[-1]))) == seen_from_outside(states[-1])


@every_game
def test_equal_keys_mean_equal_positions(game, states, rng):
    seen = {}
    for state in states + positions(game, rng):
        position = (state.board_text(), state.to_move, state.holdings())
        assert seen.setdefault(state.key(), position) == position


def wins_within(state, seat, moves):
    if state.scores or not moves:
        return bool(state.scores) and state.scores[seat - 1] == 1
    outcomes = (wins_within(state.after(move), seat, moves - 1) for move in state.legal_moves())
    return any(outcomes) if state.to_move == seat else all(outcomes)


@pytest.mark.parametrize(
    ("spec", "plies"),
    [(spec, None) for spec in [*GAMES, "roundfour:players=3", "roundfour:players=4"]] + [("pop10:5x4", 21)],
)
def test_openings_end_with_a_turn_and_are_undecided(spec, plies):
    game = load_game(spec)
    openings = list(islice(generate_openings(f"random:{plies or game.opening_plies}", game, seed=1), 4))
    states = [replay(game, opening) for opening in openings]
    assert len({state.key() for state in states}) == 4
    for state in states:
        assert not state.mid_turn
        assert not any(wins_within(state, seat + 1, 3) for seat in range(game.seats))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("connect4:0x6", "width must be a whole number from 1 to 20"),
        ("popout:7x1000000000", "height must be a whole number from 1 to 20"),
        ("popout:colour=red", "Choose from: width, height, connect, max_moves"),
        ("popout:max_moves=0", "from 1 to 100000"),
        ("pop10:target=0", "from 1 to 1000"),
        ("five:9x6", "five has no options"),
        ("powerup:powers=", "one or more of anvil, wall, double, bomb"),
        ("powerup:powers=bomb+bomb", "one or more of anvil, wall, double, bomb"),
        ("roundfour:players=5", "from 2 to 4"),
        ("roundfour:chips=1000000000", "from 1 to 1000"),
        pytest.param("roundfour:chips=" + "9" * 5000, "from 1 to 1000", id="5000 digits"),
        ("roundfour:rings=2/2/2", "four rings joined by /, each 1 to 99 holes"),
        ("roundfour:rings=2/2/2/3", "depth 1 or 2"),
        pytest.param("roundfour:rings=2/2/2/" + "1" * 10**6, "each 1 to 99 holes", id="a million holes"),
    ],
)
def test_a_bad_spec_names_the_valid_range(spec, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_game(spec)


def test_a_bad_spec_exits_2_and_leaves_nothing(tmp_path):
    assert "from 2 to 4" in arena("run", "--game", "roundfour:players=5", status=2, cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())
