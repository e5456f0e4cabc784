"""Connect Four against a plain model of its rules, and its specs and notation."""

import copy
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InputError
from arena.games import IllegalMoveError, State, load_game, parse_moves, replay
from support import arena

SPECS = st.builds(
    "connect4:{}x{},connect={},swap={}".format,
    st.integers(1, 20),
    st.integers(1, 8),
    st.integers(2, 9),
    st.booleans(),
)


def cells_in_lines(rows, connect):
    owner = {(y, x): cell for y, row in enumerate(rows) for x, cell in enumerate(row) if cell != "."}
    lines = (
        [(y + dy * step, x + dx * step) for step in range(connect)]
        for y, x in owner
        for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1))
    )
    return {cell for line in lines if len({owner.get(cell) for cell in line}) == 1 for cell in line}


@given(SPECS, st.randoms(use_true_random=True))
def test_games_follow_a_plain_model(spec, rng):
    game = load_game(spec)
    state, image = game.start(), game.start()
    mirror = dict(zip(game.columns, reversed(game.columns), strict=True), swap="swap")
    stacks = dict.fromkeys(game.columns, "")
    while not state.scores:
        legal = [column for column, stack in stacks.items() if len(stack) < game.height]
        legal += ["swap"] * (game.swap and len(state.moves) == 1)
        assert state.legal_moves() == legal
        assert state.winning_moves() == State.winning_moves(state)
        move, mover = rng.choice(legal), state.to_move
        if move == "swap":
            stacks[state.moves[0]] = "2"
        else:
            stacks[move] += str(mover)
        state.play(move)
        image.play(mirror[move])
        rows = [
            "".join(stack.ljust(game.height, ".")[y] for stack in stacks.values()) for y in range(game.height)
        ]
        rows.reverse()
        assert state.board_text() == "/".join(rows)
        assert state.symmetric_key() == image.symmetric_key()
        won = cells_in_lines(rows, game.connect)
        assert set(state.winning_cells()) == won
        drawn = (0.5, 0.5) if "." not in "".join(rows) else None
        assert state.scores == ((mover == 1, mover == 2) if won else drawn)
    assert state.legal_moves() == state.winning_moves() == []


def test_keys_count_the_published_number_of_positions():
    states = [load_game("connect4").start()]
    for expected in (7, 49, 238, 1120, 4263):
        children = (state.after(move) for state in states for move in state.legal_moves())
        states = {child.key(): child for child in children}.values()
        assert len(states) == expected


@pytest.mark.parametrize(
    ("moves", "move"),
    [
        ("", "h"),
        ("", "D"),
        ("", ""),
        ("", "swap"),
        ("d d", "swap"),
        ("d swap", "swap"),
        ("aaaaaa", "a"),
        ("abababa", "c"),
    ],
)
def test_a_refused_move_changes_nothing(moves, move):
    game = load_game("connect4:swap=true")
    state = replay(game, parse_moves(game, moves))
    before = copy.deepcopy(state)
    with pytest.raises(IllegalMoveError, match=f"'{move}' is not legal"):
        state.play(move)
    assert (state.key(), state.moves, state.scores) == (before.key(), before.moves, before.scores)


@pytest.mark.parametrize(
    ("spec", "canonical"),
    [
        ("connect4:7x6,connect=4,swap=false", "connect4"),
        ("Connect4: swap=True, 9X7", "connect4:9x7,swap=true"),
        ("connect4:height=7,connect=5", "connect4:7x7,connect=5"),
    ],
)
def test_equal_games_are_one_object(spec, canonical):
    assert load_game(spec).spec == canonical
    assert load_game(spec) is load_game(canonical)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("conect4", "Did you mean 'connect4'?"),
        ("connect4:0x6", "width must be a whole number from 1 to 20, not '0'"),
        ("connect4:7x" + "9" * 9000, "height must be a whole number from 1 to 20"),
        ("connect4:connect=1", "from 2 to 20"),
        ("connect4:connect=0_4", "from 2 to 20"),
        ("connect4:connect=\u0664", "from 2 to 20"),
        ("connect4:swap=maybe", "true or false"),
        ("connect4:swop=true", "Did you mean 'swap'?"),
        ("connect4:9x7,width=9", "width is given twice"),
        ("connect4:swap", "key=value"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_game(spec)


@pytest.mark.parametrize(
    ("spec", "text", "moves"),
    [
        ("connect4", "D, d,C\te", "d d c e"),
        ("connect4", "ddce", "d d c e"),
        ("connect4", "44 53", "d d e c"),
        ("connect4", "48 0", "48 0"),
        ("connect4:10x6", "44", "44"),
        ("connect4:20x6,swap=true", "t SWAP sap", "t swap s a p"),
    ],
)
def test_notation(spec, text, moves):
    assert parse_moves(load_game(spec), text) == moves.split()


def test_fen():
    game = load_game("connect4")
    for side in ("y 2", "2"):
        assert game.from_fen(f"7/7/7/7/3y3/2rr3 {side}").key() == replay(game, "ddc").key()
    assert game.from_fen("7/7/r6/ry5/ry5/ry5 y").scores == (1, 0)
    for bad in ("", "7/7 r", "7/7/7/7/7/8 r", "7/7/7/7/7/7", "7/7/7/7/r6/7 y", "7/7/r6/ry5/ry5/ry5 r"):
        with pytest.raises(ValueError, match="FEN"):
            game.from_fen(bad)


def test_commands():
    assert arena("perft", "connect4", 2, "44444").stdout == "48\n"
    assert "move 7: 'd' is not legal" in arena("perft", "connect4", 1, "4444444", status=2).stderr
    assert "width=7" in arena("list", "games").stdout
    assert arena("list", "engines").stdout.startswith("random ")
    assert "Did you mean 'mcts'?" in arena("engine", "mtcs", status=2).stderr
    assert "\nugiok\n" in arena("engine", "random", input="ugi\n").stdout
