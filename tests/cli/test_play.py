"""`arena play`, through its standard input and a real terminal."""

import os
import pty
import re

import pytest

from arena.cli.board import draw
from arena.cli.play import typed_moves
from arena.games import IllegalMoveError, load_game, replay
from support import ARENA, arena, started

LAST_LEGAL = """
from arena.sdk import serve

def choose(state, turn):
    if turn.heard:
        turn.say(f"heard {turn.heard}")
    if "a" in state.moves:
        raise KeyError("not a")
    return state.legal_moves()[-1]

serve(choose)
"""


@pytest.fixture
def bot(tmp_path):
    (tmp_path / "last.py").write_text(LAST_LEGAL)
    return tmp_path / "last.py"


def play(typed, *arguments, **options):
    return arena("play", *arguments, input="".join(f"{line}\n" for line in typed), **options).stdout


def position(spec, moves):
    return replay(load_game(spec), moves.split())


def test_typos_cost_nothing_and_the_first_move_alternates(bot):
    typed = ["zz", "", "dd", "\x1b[2J", "moves", "D", "4", "d", "d", "maybe", "y", "resign", "n"]
    shown = play(typed, bot)
    assert "'zz' is not a legal move" in shown
    assert "'dd' reads as 2 moves" in shown
    assert "\na b c d e f g\n" in shown
    assert "X Human wins after 7 moves." in shown
    assert re.findall(r"Game \d +(.*)", shown) == ["1: X Human   2: O last", "1: X last   2: O Human"]
    assert "After 2 games: Human 1, last 1" in shown
    assert "\x1b" not in shown


def test_two_people_and_a_turn_of_two_moves():
    shown = play(["3 3 4 4", "Double e", "moves", "f"], "--game", "powerup", "--people", 2, "--games", 1)
    assert "X Human 1 (drop again)> moves\na b c d e f g\n" in shown
    assert "| .  . *X**X**X**X* . |" in shown
    assert "X anvil, wall, bomb   O anvil, wall, double, bomb" in shown
    assert "Play again" not in shown


def test_an_engine_fills_the_seats_and_hears_people(bot):
    shown = play(["say [red]hello", "b2", "quit"], bot, "--game", "roundfour:players=3", "--seat", 2)
    assert "1: X last 2   2: O Human   3: H last 1" in shown
    assert "H last 1 says: heard [(2, '[red]hello')]" in shown


def test_an_engine_that_crashes_forfeits_and_plays_the_next_game(bot):
    shown = play(["a", "y"], bot)
    assert "O last forfeits by crashing" in shown
    assert "KeyError: 'not a'" in shown
    assert re.search(r"Game 2.*\n  1\. X last +g ", shown)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["greedy", "random"], "2 seats, too few for 1 person and 2 engines"),
        (["--people", 3], "2 seats, too few for 3 people"),
        (["--seat", 3], "from 1 to 2"),
    ],
)
def test_too_many_at_the_table(arguments, message):
    assert message in arena("play", *arguments, input="", status=2).stderr


def test_an_endless_line_is_refused():
    assert "10,000 characters" in arena("play", "--people", 2, input="d" * 10**6, status=2).stderr


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_colour_on_a_terminal(no_colour):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_colour}
    with started([*ARENA, "play", "--people", "2"], stdin=theirs, stdout=theirs, env=environment) as game:
        os.write(ours, b"d\nquit\n")
        shown = b""
        while b"Human 2> " not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert game.returncode == 0
    assert bool(re.search(rb"\x1b\[[\d;]*9[13]m", shown)) != bool(no_colour)


@pytest.mark.parametrize(
    ("spec", "moves", "line", "meant"),
    [
        ("popout", "d d", "POP:4", ["pop:d"]),
        ("roundfour", "", "Turn B", ["turn:b"]),
        ("powerup", "", "double:d, e", ["double:d", "e"]),
        ("connect4:swap=true", "d d", "d", ["d"]),
        ("five", "", "2", ["b"]),
    ],
)
def test_moves_as_people_type_them(spec, moves, line, meant):
    assert typed_moves(position(spec, moves), line, {1}) == meant


def test_a_line_with_one_bad_move_is_refused_whole():
    with pytest.raises(IllegalMoveError, match="'a' in 'bca'"):
        typed_moves(position("five", ""), "bca", {1, 2})


def test_spokes_and_pits_can_be_seen():
    state = position("roundfour:rings=22/2121/11/122122", "a1 a1 b2 b3 d2 turn:c d3 c2")
    assert draw(state).plain.splitlines() == [
        "   a1  [O]X ---  b1  (.)  ---  c1   .   ---  d1   .",
        "                 b2   X                      d2  (X)",
        "                                             d3  (X)",
        "   a2  (.)  ---  b3  (O)  --- >c2   O   ---  d4   .",
        "                 b4   .                      d5  (.)",
        "                                             d6  (.)",
        "  X 21 chips   O 22 chips",
    ]
