"""An exit status, a table and a sentence say no more than the games do, and agree with one another."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

import arena as api
from arena.analysis.standings import compute_standings
from arena.report.contents import gather
from arena.store.results import load_results
from entering import SHELL_BOT, write
from stored_runs import by_strength, record, round_robin, stored
from support import ARENA, arena, exported

BRIEF = ("--games", 2, "--jobs", 1)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rated(*arguments):
    summary = json.loads(arena("rate", *arguments, "--json").stdout)
    return {player["name"]: player for player in summary["pools"][0]["players"]}, summary["notes"]


def test_the_same_moves_with_other_results_are_no_replays():
    rows = ["A,B,0-1", "B,A,1-0", *["A,B,1-0", "B,A,0-1"] * 9]
    players, notes = rated(write("r.csv", "first,second,result,moves\n" + ",d d\n".join([*rows, ""])))
    assert (players["A"]["rank"], players["A"]["wins"]) == (1, 18)
    assert "every game" not in " ".join(notes)


def test_a_closed_pipe_does_not_change_a_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as gone:
        command = [*ARENA, "compare", "random", "greedy", "--depth", "1", "--no-report"]
        assert subprocess.run(command, stdout=gone, stderr=gone).returncode == 3


def test_a_comparison_keeps_the_games_of_its_verdict_and_no_others():
    sentence = arena("compare", "greedy", "random", "--depth", 1, "--no-report", "--out", "run").stdout
    assert f"after {len(exported('run'))} games" in sentence


def test_every_anchor_holds(tmp_path):
    stored(tmp_path, "abc", round_robin(3, 30, by_strength([0, 100, 200])))
    players, _ = rated(".", "--anchor", "a=0", "--anchor", "c=647")
    assert [players[name]["elo"] for name in "ac"] == [0, 647]
    assert 0 < players["b"]["elo"] < 647
    assert api.load(".", anchor={"a": 0, "c": 647}).standings["elo"][1] == players["b"]["elo"]
    assert "two ratings" in arena("rate", ".", "--anchor", "a=0", "--anchor", "a=1", status=2).stderr


def test_an_engine_that_ignores_its_nodes_is_named_in_the_report():
    bot = write("deep.sh", SHELL_BOT.replace("go) echo", 'go) echo "info nodes 5000000"; echo'))
    assert "past its limit" in arena("run", bot, "random", "--nodes", 100, *BRIEF, "--out", "run").stderr
    with open("run/report.html") as page:
        assert "deep reports searching well past its limit" in page.read()


def test_a_forfeit_among_three_is_no_draw(tmp_path):
    forfeit = record(1, (0, 1, 2), (0, 0.5, 0.5), end="crash", culprit=1)
    players, _ = rated(stored(tmp_path, "abc", [forfeit, record(2, (1, 2, 0), (1, 0, 0))]))
    assert [[players[name][key] for key in ("wins", "draws", "losses")] for name in "abc"] == [
        [0, 0, 2],
        [2, 0, 0],
        [1, 0, 1],
    ]


def test_four_seats_get_each_note_once_and_no_empty_interval(tmp_path):
    games = round_robin(4, 1, lambda players, _: [int(each == 0) for each in players], seats=4)[::3]
    table = arena("rate", stored(tmp_path, "abcd", games)).stdout
    assert table.count("rough.") == 1
    assert not re.search(r"\d{4} to ", table)


def test_a_late_move_counts_among_the_times():
    bot = write("slow.sh", SHELL_BOT.replace("go) echo", 'go) [ "$first" = movetime ] && sleep 5; echo'))
    arena("run", f"{bot}:movetime=200", "random", *BRIEF, "--no-report", "--out", "run")
    results = load_results(Path("run"))
    contents = gather(results, compute_standings(results))
    assert contents.survey.times[-1].longest == 300


def pgn(*tags, moves="1. d d"):
    game = '[Round "{0}"]\n[White "{1}"]\n[Black "{2}"]\n[Result "{3}"]\n{4}\n\n{5} {3}\n\n'
    return "".join(
        game.format(number // 2 + 1, *"ab"[:: 1 - number % 2 * 2], "0-1" if number % 3 else "1-0", tag, moves)
        for number, tag in enumerate(tags)
    )


def test_an_adjudication_by_cutegames_is_a_forfeit():
    players, _ = rated(write("r.pgn", pgn('[Adjudicated "Out of time"]', "", '[Adjudicated "Illegal move"]')))
    assert [players[name]["forfeits"] for name in "ab"] == [1, 1]


def test_an_eco_code_is_no_book():
    assert rated(write("a.pgn", pgn(*['[ECO "C65"]', '[ECO "D37"]'] * 10))) == rated(
        write("b.pgn", pgn(*[""] * 20))
    )


def test_full_width_digits_read_as_plain_ones():
    rows = [f"{n // 2 % 10},{'a,b' if n % 2 else 'b,a'},{'1-0' if n % 5 < 3 else '0-1'}" for n in range(40)]
    wide = [chr(0xFF10 + int(row[0])) + row[1:] if n % 3 else row for n, row in enumerate(rows)]
    clean, odd = (
        write(name, "\n".join(["round,first,second,result", *each]))
        for name, each in [("a", rows), ("b", wide)]
    )
    assert rated(clean) == rated(odd)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (lambda: pgn("", moves="1. d {" + ("x" * 999 + "\n") * 20_000 + "}"), "16 MB"),
        (lambda: pgn("").replace('"a"', f'"{"a" * 1_000_000}"'), "1,000 characters"),
        (lambda: "A title\n" * 100 + "first,second,result\na,b,1-0\n", "lines"),
    ],
)
def test_a_limit_holds_and_is_named(text, limit):
    assert limit in arena("rate", write("results", text()), status=2).stderr
