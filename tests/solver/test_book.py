"""The book, the command that makes it, and the openings that come from it."""

import subprocess
import sys
from itertools import islice

from arena.competitions.openings import book_openings
from arena.games import load_game, parse_moves, replay
from arena.solver import book, make_book
from arena.solver.book import Outlook
from arena.solver.searcher import Searcher, new_table
from arena.solver.solving import Solver
from support import arena, reference_data

GAME = load_game("connect4")


def values(game, lines):
    solver = Solver(game, new_table(16))
    return [solver.score(replay(game, line.split()), weak=True) for line in lines]


def test_it_has_the_published_numbers():
    counts = [sum(len(book.sequences(plies, outlook)) for outlook in Outlook) for plies in range(9)]
    assert counts == [1, 4, 25, 121, 568, 2144, 8231, 27109, 91295]
    assert [len(book.sequences(plies, Outlook.DRAW)) for plies in (7, 8)] == [2973, 7344]
    assert values(GAME, "abcdefg") == [1, 1, 0, -1, 0, 1, 1]


def test_it_gives_the_value_of_every_early_position_of_pons_without_searching():
    solver, checked = Solver(GAME, new_table(16)), 0
    for name in ("L1_R1", "L1_R2", "L1_R3"):
        for moves, score in map(str.split, reference_data(f"pons/{name}.txt").read_text().splitlines()):
            if len(moves) <= book.PLIES:
                value = solver.score(replay(GAME, parse_moves(GAME, moves)), weak=True)
                assert value == max(-1, min(1, int(score))), moves
                checked += 1
    assert checked > 800
    assert solver.searcher.nodes == 0


def test_a_sample_is_what_a_search_finds():
    searcher = Searcher(GAME, new_table(64))
    for outlook in range(-2, 3):
        for sequence in book.sequences(8, Outlook(outlook))[-2:]:
            assert make_book.search_outlook(searcher, replay(GAME, book.moves_of(sequence, 8))) == outlook


def test_earlier_plies_follow_from_the_last():
    last = {
        "".join(book.moves_of(each, 4)): outlook for outlook in Outlook for each in book.sequences(4, outlook)
    }
    for (plies, outlook), found in make_book.back_up(make_book.positions_by_ply(4), last).items():
        assert sorted(found) == book.sequences(plies, outlook)


def test_making_it_carries_on_from_a_torn_journal(tmp_path):
    states = [replay(GAME, moves) for moves in ("aaaaaabb", "ccddeeaa", "aaggbcbc", "acadaeg")]
    (journal := tmp_path / "journal").write_text("aaaaaabb 0\naaggbcbc 1\nacad")
    known = make_book.complete(journal, states, jobs=2, megabytes=16)
    assert known == {
        "aaaaaabb": 0,
        "aaggbcbc": 1,
        "ccddeeaa": Outlook.QUICK_WIN,
        "acadaeg": Outlook.QUICK_WIN,
    }
    assert journal.read_text() == "aaaaaabb 0\naaggbcbc 1\nccddeeaa 2\nacadaeg 2\n"


def test_the_default_openings_are_drawn_and_then_won_and_follow_from_the_seed():
    openings = list(islice(book_openings(8, seed=1), 7500))
    assert (
        openings[:20] == list(islice(book_openings(8, seed=1), 20)) != list(islice(book_openings(8, 2), 20))
    )
    assert len({replay(GAME, moves).symmetric_key() for moves in openings}) == 7500
    found = values(GAME, map(" ".join, openings))
    assert set(found[:7344]) == {0}
    assert set(found[7344:]) == {1, -1}
    left, right = (sum(moves.count(column) for moves in openings) for column in "ag")
    assert 0.9 < left / right < 1.1


def test_the_default_openings_need_no_heavy_library():
    script = (
        "import sys; from arena.games import load_game; "
        "from arena.competitions.openings import generate_openings, resolve_openings; "
        "game = load_game('connect4'); "
        ""
        ""
        ""
        ""
        ""
        ""
        ""
        "next(generate_openings(resolve_openings('auto', game), game, 1))\n"
        "print(sorted({'numpy', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_the_book_command_on_the_standard_board():
    lines = arena("book", "--game", "connect4", "--count", 30).stdout.splitlines()
    assert [len(line.split()) for line in lines] == [8] * 30
    assert set(values(GAME, lines)) == {0}
    done = arena("book", "--plies", 1, "--value", "loss")
    assert done.stdout == "d\n"
    assert "only 1 such opening" in done.stderr


def test_the_book_command_searches_other_boards():
    done = arena("book", "--game", "connect4:5x4", "--count", 4, "--plies", 5, "--value", "win", "--seed", 1)
    assert values(load_game("connect4:5x4"), done.stdout.splitlines()) == [1] * 4
    done = arena("book", "--game", "connect4:8x7", "--plies", 2, "--budget", 0.01, status=1)
    assert "more than 2 --plies" in done.stderr


def test_the_book_command_proves_nothing_of_a_game_that_cannot_be_solved():
    done = arena("book", "--game", "popout", "--count", 2)
    assert len(done.stdout.splitlines()) == 2
    assert "unknown value" in done.stderr
    assert "cannot be solved" in arena("book", "--game", "popout", "--value", "draw", status=2).stderr
