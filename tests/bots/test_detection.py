import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.bots.base.signs import certain_protocol
from arena.bots.base.sources import sources_of
from arena.errors import InputError
from arena.protocols.kaggle import overlooked_agent
from arena.referee.engine import start_child
from entering import KAGGLE_AGENT, SHELL_BOT, admitted, stand_in, write
from support import program

UNSIGNED_BOT = SHELL_BOT.replace("echo ugiok", "echo ugi''ok")


@pytest.mark.parametrize(
    ("name", "source", "protocol"),
    [
        ("a.py", "from arena.sdk import serve", "ugi"),
        ("a.py", KAGGLE_AGENT, "kaggle"),
        ("a.py", "def place_disc(grid, column): pass\n" + KAGGLE_AGENT, "kaggle"),
        ("a.py", "from arena.sdk import load_game\nplay = lambda o, c: c['inarow']", "kaggle"),
        ("a.py", KAGGLE_AGENT + "print(agent(input()))", ""),
        ("a.py", KAGGLE_AGENT + "print('ugiok')", ""),
        ("a.py", "def show(board): print(board)", ""),
        ("a.js", "const numValidActions = parseInt(readline());", "codingame"),
        ("a.cpp", '"field_columns" "place_disc"', "theaigames"),
        ("a.java", '"field_width" "place_disc"', "riddles"),
        ("a.java", '"field_width" "field_columns" "place_disc"', ""),
        ("a", "\0uciok\0", "uci"),
        ("a", '\0"STEAL"\0', ""),
    ],
)
def test_the_source_decides_only_when_it_leaves_no_doubt(name, source, protocol):
    assert certain_protocol([write(name, source)]) == protocol


@pytest.mark.parametrize("protocol", ["codingame", "theaigames", "riddles", "pons"])
def test_probing_finds_each_stand_in(protocol):
    game = "connect4:9x7,swap=true" if protocol == "codingame" else "connect4"
    [engine] = admitted(stand_in(protocol), game=game).engines
    assert (engine.protocol, engine.detected) == (protocol, "probe")


def test_probing_finds_fairy_stockfish():
    assert admitted(program("fairy-stockfish")).engines[0].protocol == "uci"


@pytest.mark.parametrize(("source", "starts"), [(SHELL_BOT, 1), (UNSIGNED_BOT, 2)])
def test_a_ugi_engine_costs_at_most_one_start_besides_its_trial(tmp_path, source, starts):
    admitted(write("bot.sh", f"printf . >> starts\n{source}"))
    assert (tmp_path / "work/starts").read_text() == "." * starts


@pytest.mark.parametrize("place", ["#!/bin/sh", "ugi)"])
def test_an_engine_that_pauses_before_or_after_reading_is_still_found(place):
    pause = "\nsleep 1.5" if place.startswith("#") else " sleep 1.5;"
    [engine] = admitted(write("bot.sh", UNSIGNED_BOT.replace(place, place + pause))).engines
    assert (engine.protocol, engine.detected) == ("ugi", "probe")


def test_a_bot_that_reads_only_one_dialect_but_answers_in_both():
    source = """
        import sys
        for line in sys.stdin:
            words = line.split()
            if words[1:3] == ["game", "field"]:
                cells = words[3].split(",")
            elif words[0] == "action":
                print("place_disc", cells.index(".") if "." in cells else 3)
    """
    assert admitted(write("bot.py", source)).engines[0].protocol == "riddles"


def test_a_kaggle_agent_with_a_main_for_people_is_still_one():
    source = KAGGLE_AGENT + "if __name__ == '__main__':\n    while True: input('Your move: ')\n"
    assert admitted(write("bot.py", source)).engines[0].protocol == "kaggle"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("while read -r a b; do [ $a = action ] && echo place_disc 3; done", "Write theaigames: or riddles:"),
        ("while read -r line; do echo 3; done", "none of the protocols.*write ugi:, uci:"),
        ("exec cat", "no `ugiok` within 1 s.*flush.*write ugi:"),
        ("exec sleep 60", "no `ugiok` within 1 s.*flush"),
    ],
)
def test_in_doubt_it_says_what_to_write(source, message):
    waits = "ugiok" in message or "none" in message
    with pytest.raises(InputError, match=message):
        admitted(write("bot.sh", source), startup=1.0 if waits else 90.0)


@pytest.mark.parametrize("gone_when_asked", [True, False])
def test_a_bot_that_exits_without_reading_is_not_probed_further(monkeypatch, tmp_path, gone_when_asked):
    def start_and_see_it_end(*arguments):
        child = start_child(*arguments)
        assert child.has_ended(90)
        return child

    if gone_when_asked:
        monkeypatch.setattr("arena.bots.trial.detection.start_child", start_and_see_it_end)
    await_input = "" if gone_when_asked else "until read -t 0; do sleep 0.01; done\n"
    with pytest.raises(InputError, match=r"(?s)status 3 before it read a line.*Command: .*Folder: .*broken"):
        admitted(write("bot.sh", f"{await_input}printf . >> starts; echo broken >&2; exit 3"))
    assert (tmp_path / "work/starts").read_text() == "."


def test_a_kaggle_agent_can_be_entered_as_a_command():
    [engine] = admitted(f"{sys.executable} {write('bot.py', KAGGLE_AGENT)}").engines
    assert engine.protocol == "kaggle"


FRAGMENTS = ['#include "', "import ", "mod ", "/*", '"', "'", "\\", "(", "\n", "\0", "def agent", "obs", "):"]
FRAGMENTS += ["class A", "require('./", "../", ";", "bot", ".", "package ", "a" * 300, "\udcff", "from . "]


@given(
    st.lists(st.sampled_from(FRAGMENTS), max_size=12), st.sampled_from(["py", "c", "java", "rs", "js", "sh"])
)
def test_no_source_breaks_the_readers(tmp_path_factory, fragments, suffix):
    path = tmp_path_factory.getbasetemp() / f"bot.{suffix}"
    path.write_bytes("".join(fragments).encode(errors="surrogateescape"))
    assert sources_of(str(path)) == [str(path)]
    assert certain_protocol([str(path)]) in ("", "kaggle")
    assert overlooked_agent(str(path)) in ("", "agent")
