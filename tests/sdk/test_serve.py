"""Bots made with the SDK, as real processes."""

import os
import subprocess
import sys
from random import Random

import pytest

from arena.sdk import Turn
from support import ROOT, started

FIRST = "serve(lambda state: state.legal_moves()[0])"


@pytest.fixture
def bot(tmp_path):
    def write(source, name="bot.py"):
        (tmp_path / name).write_text(f"from arena.sdk import *\n{source}\n")
        return [sys.executable, str(tmp_path / name)]

    return write


def talk(command, *lines, **options):
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, **options)
    done.lines = done.stdout.splitlines()
    done.moves = [line.removeprefix("bestmove ") for line in done.lines if line.startswith("bestmove")]
    return done


def test_stray_output_never_mixes_with_the_protocol(bot):
    source = """
import ctypes, os
print("early", end="", flush=True)
print("buffered")
def choose(state):
    print("bestmove a")
    os.write(1, b"bestmove b\\n")
    ctypes.CDLL(None).puts(b"bestmove c")
    state.play("a")
    return "d"
serve(choose)"""
    done = talk(bot(source), "ugi", "go depth 1", "query p1turn")
    assert "id name bot" in done.lines
    assert done.lines[done.lines.index("ugiok") :] == ["ugiok", "bestmove d", "response true"]
    assert all(f"bestmove {move}" in done.stderr for move in "abc")


def test_a_bot_called_random_runs_on_the_standard_library_alone(bot):
    python, path = bot("import random\nserve(lambda state: random.choice(['d']))", "random.py")
    done = talk([python, "-S", path], "go", env={**os.environ, "PYTHONPATH": str(ROOT)})
    assert done.moves == ["d"], done.stderr


def test_positions_and_queries(bot):
    script = [
        ("position startpos moves a b\r\nquery result", "response none"),
        ("position startpos moves a b a b a b a\nquery result", "response p1win"),
        ("nonsense\n\nquery gameover", "response true"),
        ("position startpos moves a b a b a b c b\nquery result", "response p2win"),
        ("position startpos moves a\nquery p1turn", "response false"),
        (
            "position startpos moves a z",
            "info string error 'z' is not legal: the legal moves are a b c d e f g",
        ),
        ("position startpos moves a a a a a a\ngo nodes 1", "bestmove b"),
        ("position fen 7/7/7/ry5/ry5/ry5 r 4 moves a\nquery result", "response p1win"),
        ("uginewgame\nquery gameover", "response false"),
        ("setoption name Game value connect4:1x1\nposition startpos moves a\nquery result", "response draw"),
    ]
    assert talk(bot(FIRST), *(sent for sent, _ in script)).lines == [answer for _, answer in script]


def test_no_move_in_a_finished_game(bot):
    assert talk(bot(FIRST), "position startpos moves a b a b a b a", "go depth 1").moves == ["0000"]


def test_seed_and_new_game_repeat_both_generators(bot):
    source = "import random\nserve(lambda state, turn: turn.rng.choice('abcdefg') + random.choice('abcdefg'))"
    games = [[f"setoption name Seed value {seed}", "uginewgame", *["go"] * 8] for seed in (1, 2)]
    seed_last = ["uginewgame", "setoption name Seed value 1", *["go"] * 8]
    moves = talk(bot(source), *games[0], *games[1], "uginewgame", *["go"] * 8, *seed_last).moves
    assert moves[:8] == moves[24:] != moves[8:16] == moves[16:24]


def test_options_and_games(bot):
    source = """
def choose(state, turn):
    print(turn.options, turn.depth)
    turn.report(depth=2, nodes=9, score=float("inf"))
    return "a"
options = {"Look Ahead": Spin(4, 1, 9), "Style": Choice("calm", "wild"), "Book": True, "C": 1.5, "Tag": ""}
serve(choose, options=options, games=["connect4:7x6"], new_game=lambda game: print("new", game.spec))"""
    settings = ["look ahead value 7", "Look Ahead value 10", "Style value WILD", "Book value false"]
    settings += ["C value 0.25", "C value nan", "Game value connect4:9x7", "Stile value calm"]
    done = talk(bot(source), "ugi", *(f"setoption name {text}" for text in settings), "isready", "go depth 3")
    assert "option name Look Ahead type spin default 4 min 1 max 9" in done.lines
    assert "option name Style type combo default calm var calm var wild" in done.lines
    errors = [line for line in done.lines if line.startswith("info string error")]
    for error, expected in zip(
        errors, ["1 to 9", "a number", "plays only connect4", "'Style'?"], strict=True
    ):
        assert expected in error
    assert done.stderr.startswith("new connect4\n")
    assert "'Look Ahead': 7, 'Style': 'wild', 'Book': False, 'C': 0.25, 'Tag': ''} 3" in done.stderr
    assert done.lines[-2].startswith("info depth 2 nodes 9 ")


def test_a_wrong_answer_is_explained_and_an_exception_is_a_crash(bot):
    done = talk(
        bot("serve(lambda state, depth=3: depth // (1 - len(state.moves)))"),
        "go",
        "position startpos moves a",
        "go",
    )
    assert (done.moves, done.returncode) == (["3"], 1)
    assert "returned 3, which is not one of ['a'," in done.stderr
    assert "ZeroDivisionError" in done.stderr


@pytest.mark.parametrize(
    ("body", "go"),
    [("while not turn.should_stop(): pass", "go depth 9"), ("pass", "go infinite")],
)
def test_a_search_answers_isready_and_ends_on_stop(bot, body, go):
    command = bot(f"def choose(state, turn):\n    {body}\n    return 'd'\nserve(choose)")
    with started(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as engine:
        try:
            for sent, expected in [
                (f"{go}\nisready", "readyok"),
                ("isready", "readyok"),
                ("stop", "bestmove d"),
            ] * 2:
                print(sent, file=engine.stdin)
                assert engine.stdout.readline() == f"{expected}\n"
            print(f"{go}\nquit", file=engine.stdin)
            assert engine.wait() == 0
        finally:
            engine.kill()


@pytest.mark.parametrize(
    ("go", "low", "high"),
    [
        ("movetime 100", 0.08, 0.095),
        ("movetime 1", 0, 0),
        ("p1time 9 p2time 6000 p1inc 0 p2inc 0", 0.2, 1),
        ("p1time 9000 p2time 40 p1inc 0 p2inc 5000", 0.01, 0.02),
        ("p2time -5", 0, 0),
    ],
)
def test_time_to_spend_keeps_a_reserve(go, low, high):
    assert low <= Turn(go.split(), 2, Random(), {}, print, bool).seconds <= high


def test_load_gets_the_options_once_and_after_each_change(bot):
    source = "serve(lambda state: 'a', options={'Net': 'x'}, load=lambda options: print(options['Net']))"
    game = ["setoption name Seed value {}", "uginewgame", "isready", "go depth 1"]
    lines = [
        "ugi",
        "setoption name Net value y",
        "isready",
        *game,
        *game,
        "setoption name Net value z",
        *game,
    ]
    done = talk(bot(source), *(line.format(number) for number, line in enumerate(lines)))
    assert done.stderr.split() == ["y", "z"]
