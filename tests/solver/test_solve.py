"""`arena solve`."""

import io
from random import Random

import pytest

from arena.cli.solve import Request, read_lines, solve_lines
from arena.competitions.openings import generate_openings
from arena.errors import InputError
from arena.games import load_game, parse_moves
from arena.games.sequences import LONGEST_LINE
from support import arena

USUAL = dict.fromkeys(("weak", "columns", "no_book", "cold", "stats", "budget"), False)
USUAL |= {"table": 16, "jobs": 1}


def solve(data, spec="connect4", **options):
    return solve_lines(
        load_game(spec), read_lines(io.BufferedReader(io.BytesIO(data))), Request(**USUAL | options)
    )


def test_bad_lines_are_named_and_the_rest_go_on():
    lines = ["4455", "1111111", "1212121", "d \x1b[2J", "4" * (LONGEST_LINE + 5), "c c d d e"]
    done = arena("solve", input="\n".join(lines), status=2)
    assert done.stdout == "4455 18\nc c d d e -18\n"
    assert "\x1b" not in done.stderr
    for message in ("line 2: move 7", "line 3: the game is over", "line 4: move 2", "line 5: too long"):
        assert message in done.stderr


def test_a_game_that_cannot_be_solved():
    assert "popout cannot be solved" in arena("solve", "--game", "popout", "44", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it(capsys, encoding):
    assert solve('# café\r\n\r\n4455 18\r\n"DDEE";-3\r\n  d, d, e, e # open\r\n\r\n'.encode(encoding)) == 0
    assert capsys.readouterr().out == "4455 18\nDDEE 18\nd, d, e, e 18\n"


def test_utf_16_with_no_byte_order_mark_is_refused():
    with pytest.raises(InputError, match="no byte order mark"):
        solve("4455\n".encode("utf-16-le"))


def test_an_empty_line_is_the_empty_board(capsys):
    solve(b"\n4\n\n3\n", weak=True)
    assert capsys.readouterr().out == " 1\n4 -1\n 1\n3 0\n"


def test_every_column(capsys):
    solve(b"444444\n", weak=True, columns=True)
    assert capsys.readouterr().out == "444444 1 a=-1 b=0 c=1 e=1 f=0 g=-1\n"


def test_a_cold_table_repeats_the_work(capsys):
    def nodes(**options):
        solve(b"aaggddaaggdd\n" * 2, stats=True, **options)
        return [int(line.split()[2]) for line in capsys.readouterr().out.splitlines()]

    first, again = nodes()
    assert nodes(cold=True) == [first, first]
    assert again < first / 10


def test_a_position_past_the_budget_is_named(capsys):
    assert solve(b"4\n4455\n", weak=True, no_book=True, budget=0.02) == 1
    assert capsys.readouterr() == ("4455 1\n", "Error: line 1: not solved within the budget of 0.02 s\n")


def test_something_else_altogether_is_refused_early():
    with pytest.raises(InputError, match="1,000 lines in a row"):
        solve(b"\x89PNG\n" * 2000)


@pytest.mark.parametrize("columns", [False, True])
@pytest.mark.parametrize("stats", [False, True])
def test_the_output_reads_back_as_the_same_positions(capsys, tmp_path, columns, stats):
    game, rng = load_game("connect4"), Random(1)
    lines = ["", "1", "2", "4", "d", "44", "d d c", "4 4 3", "44 33 55", "d 4 c", "D,D"]
    for _ in range(60):
        digits = rng.choices(rng.choice(["1234567", "abcdefg"]), k=rng.randint(1, 5))
        lines.append(rng.choice(["", " ", ", "]).join(digits))
    meant = [tuple(parse_moves(game, line)) for line in lines]
    assert solve("\n".join(lines).encode(), weak=True, columns=columns, stats=stats) == 0
    output = capsys.readouterr().out
    (tmp_path / "book").write_text(output)
    assert list(generate_openings(str(tmp_path / "book"), game, 0)) == meant
    assert solve(output.encode(), weak=True, columns=columns) == 0
    again = capsys.readouterr().out
    solve("\n".join(lines).encode(), weak=True, columns=columns)
    assert again == capsys.readouterr().out


def test_a_score_gets_a_sign_only_where_it_would_pass_for_a_column(capsys):
    solve(b"d d c\n4 4 3\n443\n1\n4 4\n")
    assert capsys.readouterr().out == "d d c 2\n4 4 3 +2\n443 2\n1 +2\n4 4 +1\n"
