"""Random openings, and files of them."""

import os
import re
from itertools import islice

import pytest

import arena
from arena.competitions.openings import LARGEST_FILE, generate_openings, is_file, resolve_openings
from arena.errors import InputError
from arena.games import load_game, replay
from support import exported

GAME = load_game("connect4")


def openings(choice, game=GAME, seed=1, most=1000):
    return list(islice(generate_openings(resolve_openings(str(choice), game), game, seed), most))


def can_force_win(state, seat, plies):
    if state.scores or not plies:
        return bool(state.scores) and state.scores[seat - 1] == 1
    quantifier = any if state.to_move == seat else all
    return quantifier(can_force_win(state.after(move), seat, plies - 1) for move in state.legal_moves())


def test_choices():
    assert openings("none") == openings("random:0") == [()]
    assert openings("auto", load_game("connect4:2x2")) == [("a",)]
    assert resolve_openings("auto", GAME) == resolve_openings("drawn:8", GAME) == "drawn:8"
    assert resolve_openings("auto", load_game("connect4:8x7")) == "random:6"
    assert not is_file("random:6")


def test_random_openings_follow_from_the_seed_and_are_undecided():
    found = openings("random:10", most=40)
    assert found == openings("random:10", most=40) != openings("random:10", seed=2, most=40)
    for moves in found:
        assert len(moves) == 10
        assert not any(can_force_win(replay(GAME, moves), seat, 6) for seat in (1, 2))


def test_mirror_images_and_transpositions_count_once():
    # Of the 238 positions after three moves, 4 are symmetric, which leaves 121 up to mirroring.
    boards = [replay(GAME, moves).board_text().split("/") for moves in openings("random:3")]
    assert len({min(tuple(rows), tuple(row[::-1] for row in rows)) for rows in boards}) == len(boards) == 121


@pytest.mark.parametrize("spec", ["connect4:1x1", "connect4:20x20,connect=2"])
def test_a_board_with_no_openings_ends(spec):
    assert openings("random:4", load_game(spec)) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it(tmp_path, monkeypatch, encoding):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "book").write_bytes('# café\r\n\r\nD, d c # good\r\n443\r\n"d";"d";c\r\n a'.encode(encoding))
    assert resolve_openings("book", GAME) == str(tmp_path / "book")
    assert openings("book") == [("d", "d", "c")] * 3 + [("a",)]


def test_a_pipe():
    reader, writer = os.pipe()
    os.write(writer, b"44\n")
    os.close(writer)
    assert openings(f"/dev/fd/{reader}") == [("d", "d")]
    os.close(reader)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"# nothing\n", ": there are no openings"),
        (b"d\n\nd z\n", ", line 3: move 2: 'z' is not legal"),
        (b"d\n1212121\n", ", line 2: the game is over"),
        (bytes(range(256)), ": this is not a text file"),
        (b"d\n" * (LARGEST_FILE // 2 + 1), ": too large"),
    ],
    ids=["empty", "illegal", "finished", "binary", "large"],
)
def test_bad_files_are_refused_before_play(tmp_path, content, message):
    (tmp_path / "book").write_bytes(content)
    with pytest.raises(InputError, match=re.escape(f"{tmp_path / 'book'}{message}")):
        resolve_openings(str(tmp_path / "book"), GAME)


@pytest.mark.parametrize(
    ("choice", "message"),
    [("random:-1", "0 to 400"), ("random:401", "0 to 400"), ("atuo", "mean 'auto'"), ("no.txt", "not exist")],
)
def test_bad_choices(choice, message):
    with pytest.raises(InputError, match=message):
        resolve_openings(choice, GAME)


def test_a_long_file_is_read_only_as_far_as_it_is_played(tmp_path, monkeypatch):
    for module in ("openings", "open_run"):
        monkeypatch.setattr(f"arena.competitions.{module}.CHECKED_BEFORE_PLAY", 2)
    lines = ["a", "b", "c", "d", "e", "f", "g", "a a", "a b", "a c", "a d", "z"]
    (tmp_path / "book").write_text("\n".join(lines))
    options = {"openings": tmp_path / "book", "out": tmp_path / "run", "depth": 1, "no_report": True}
    for games in (2, 14):
        arena.run(["random", "greedy"], games=games, **options)
    played = {game["round"]: game["opening"] for game in exported(tmp_path / "run")}
    assert ["".join(played[number]) for number in range(1, 8)] == lines[:7]
    with pytest.raises(InputError, match="line 12: move 1: 'z' is not legal"):
        arena.run(["random", "greedy"], games=40, **options)


def test_an_overlong_line(tmp_path):
    (tmp_path / "book").write_text("\n" * 1000 + "d" * 1_000_000)
    with pytest.raises(InputError, match="line 1001: too long"):
        openings(tmp_path / "book")
