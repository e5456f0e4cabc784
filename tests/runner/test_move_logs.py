"""What a bot prints is tied to the move that it came with, is bounded, and is kept only on request."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.referee.logs import USUAL_ROOM
from arena.store.reader import RunReader
from arena.text import without_middle
from entering import write
from support import arena, program

BOT = """\
import os, sys
from arena.sdk import serve

def choose(state, turn):
    ply = len(state.moves) + 1
    print(f"out {ply}")
    os.write(2, b"err %d \\\\xff\\\\x1b[2J\\\\n" % ply)
    turn.log(f"thought {ply}\\\\nbestmove x\\\\n\\\\ninfo say hello")
    turn.report(depth=ply, pv=["a", "b"])
    # More
    return state.legal_moves()[0]

serve(choose)
""".replace("\\\\", "\\")
OPTIONS = ["--depth", 1, "--games", 4, "--seed", 1, "--openings", "none", "--no-report", "--out", "run"]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def played(more, *options, bot="bot.py"):
    write("bot.py", BOT.replace("# More", more))
    arena("run", bot, "random", *OPTIONS, *options)
    with RunReader(Path("run")) as run:
        return list(run.games())


@pytest.mark.parametrize(
    "place", [[], ["--sandbox"], ["--cluster", "local"]], ids=["local", "sandbox", "cluster"]
)
def test_each_move_has_its_own_lines(place):
    program("bwrap")
    for game in played("", "--logs", *place):
        seat = game.job.players.index(0) + 1
        assert [(log.ply, log.seat) for log in game.logs] == [
            (ply, seat) for ply in range(seat, len(game.moves) + 1, 2)
        ]
        assert not game.talk
        for log in game.logs:
            assert log.stderr == f"out {log.ply}\nerr {log.ply} \ufffd\\x1b[2J"
            assert log.text.startswith(
                f"thought {log.ply}\nbestmove x\n\ninfo say hello\ninfo depth {log.ply} "
            )
            assert log.text.endswith(" pv a b")


def test_none_is_kept_unasked_and_log_lines_has_stderr():
    assert not any(game.logs for game in played("", "--log-lines"))
    assert "bot ! out 3\n" in Path("run/arena.log").read_text()


def test_a_forfeited_move_has_its_log():
    for game in played("if ply > 4: sys.exit('gave up')", "--logs"):
        assert (game.end, game.logs[-1].ply) == ("crash", len(game.moves) + 1)
        assert f"out {len(game.moves) + 1}" in game.logs[-1].stderr
        assert game.logs[-1].text.startswith(f"thought {len(game.moves) + 1}")


def test_a_flood_is_cut_and_a_key_is_hidden(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hunter2hunter2")
    flood = (
        "turn.log('x' * 199_990 + ' ' + os.environ['API_KEY']); print('y\\n' * 99_000, os.environ['API_KEY'])"
    )
    for game in played(flood, "--logs", bot="bot.py:env.API_KEY=${env:MY_TOKEN}"):
        for log in game.logs:
            assert len(log.text) + len(log.stderr) <= USUAL_ROOM.a_move
            assert log.text.startswith("thought")
            assert log.text.endswith("x \n${env:MY_TOKEN}")
            assert log.stderr.startswith("[…]")
    assert b"hunter2" not in Path("run/games.sqlite").read_bytes()


def test_a_students_log_has_less_room():
    write(
        "class/Ann.py",
        BOT.replace("# More", "turn.log('x' * 5000)").replace("[0]", "[ply % 7 - 7 if ply < 30 else 0]"),
    )
    options = ["--against", "random=50", "--depth", 1, "--game", "connect4:connect=7", "--games", 2, "--logs"]
    options += ["--seed", 1]
    arena("mark", "class", *options, "--no-sandbox", "--openings", "none", "--out", "run", "--no-report")
    with RunReader(Path("run")) as run:
        for game in run.games():
            assert len(game.moves) > 20
            assert [len(log.text) + len(log.stderr) for log in game.logs[:9]] == [1000] * 9
            assert game.logs[-1].text.endswith("[The log of this game is full.]")
            assert len(game.logs) == 10


@given(st.text(max_size=60), st.integers(0, 60))
def test_a_shortened_text_fills_its_room_and_no_more(text, most):
    assert len(without_middle(text, most)) == min(len(text), most)
