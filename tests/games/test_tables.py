"""Whole runs of the other games: shared tables, talk, forfeits, Assist, and `arena show`."""

import json
import re
import shutil
from collections import Counter
from itertools import pairwise

import pytest

from arena.games import GAMES, load_game, replay
from stored_runs import alter
from support import arena, exported

QUICK = ["--nodes", 10, "--jobs", 1, "--seed", 1, "--no-report"]
TALKER = r"""
import sys
from arena.sdk import serve

def choose(state, turn):
    if turn.options["Errs"] and turn.seat == 2 and len(state.moves) > 12:
        print("\x1b[2J[bold]last words", file=sys.stderr)
        return "nowhere"
    turn.say(f"[red]heard {[seat for seat, _ in turn.heard]}")
    return state.legal_moves()[-1]

serve(choose, options={"Errs": True})
"""
ASSISTED = """
while read -r command rest; do
  case $command in
    ugi) echo "option name Assist type check default true"; echo ugiok ;;
    isready) echo readyok ;;
    board) board=$rest ;;
    seat) seat=$rest ;;
    legal) moves=($rest) ;;
    go) echo "info say $seat $board"; echo "bestmove ${moves[${#moves[@]} / 3]}" ;;
    quit) exit ;;
  esac
done
"""


@pytest.fixture(scope="module")
def four_seats(tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    (folder / "talker.py").write_text(TALKER)
    engines = ["talker=talker.py", "greedy", "random", "sound=talker.py:Errs=false"]
    arena("run", *engines, "--game", "roundfour:players=4", "--games", 12, "--out", "run", *QUICK, cwd=folder)
    return folder / "run", exported(folder / "run")


def test_seats_and_neighbours_are_even(four_seats):
    seatings = [game["players"] for game in four_seats[1]]
    assert Counter(Counter(pair for names in seatings for pair in enumerate(names)).values()) == {3: 16}
    assert Counter(Counter(p for names in seatings for p in pairwise(names + names[:1])).values()) == {4: 12}


def test_a_forfeit_ends_the_game_and_the_rest_share_the_point(four_seats):
    folder, games = four_seats
    forfeited = [game for game in games if game["culprit"]]
    assert [(game["end"], game["culprit"], len(game["moves"])) for game in forfeited] == [
        ("illegal", 2, 13)
    ] * 3
    assert forfeited[0]["scores"] == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3])
    [pool] = json.loads(arena("rate", folder, "--json").stdout)["pools"]
    assert len(pool["seat_advantage"]) == 4
    assert pool["players"][0]["name"] == "greedy"
    assert {player["name"]: player["forfeits"] for player in pool["players"]}["talker"] == 3


def test_talk_reaches_the_others_once(four_seats):
    remarks_heard = 0
    for game in four_seats[1]:
        seat, since = game["players"].index("talker") + 1, []
        for talk in game["talk"]:
            if talk["seat"] == seat:
                assert talk["text"] == f"[red]heard {since}"
                remarks_heard += len(since)
                since = []
            else:
                since.append(talk["seat"])
    assert remarks_heard


def test_show_gives_moves_talk_and_evidence_as_text(four_seats):
    folder, games = four_seats
    game = next(game for game in games if game["culprit"])
    shown = arena("show", folder, game["id"]).stdout
    assert re.findall(r"(?m)^ *\d+\. \w (\S+) +(\S+)", shown) == [
        (game["players"][ply % 4], move) for ply, move in enumerate(game["moves"])
    ]
    assert shown.count("opening") == 8
    assert len(re.findall(r"(?m)^  .a1 ", shown)) == 6
    assert re.search(r"greedy +\S+ +[\d.,]+ ms  score [-+]\d+, depth 1", shown)
    assert "O talker says: [red]heard" in shown
    assert "O talker forfeits by an illegal move: played 'nowhere'" in shown
    assert "< bestmove nowhere" in shown
    assert r"\x1b[2J[bold]last words" in shown
    assert "\x1b" not in shown


def test_show_briefly_and_wrongly(four_seats, tmp_path):
    folder, games = four_seats
    game = next(game for game in games if game["end"] == "win")
    shown = arena("show", folder, game["id"], "--brief").stdout
    assert len(re.findall(r"(?m)^  .a1 ", shown)) == 1
    assert f"{game['players'][game['scores'].index(1)]} wins after {len(game['moves'])} moves." in shown
    assert "ids run from 1 to 12" in arena("show", folder, 13, status=2).stderr
    shutil.copy(folder / "games.sqlite", tmp_path)
    alter(tmp_path, "UPDATE games SET moves = replace(moves, 'turn:d', 'turn:z')")
    assert "'turn:z' is not legal" in arena("show", tmp_path, game["id"], status=2).stderr


def test_fewer_engines_than_seats(tmp_path):
    done = arena("run", "random", "greedy", "--game", "roundfour:players=3", status=2, cwd=tmp_path)
    assert "needs at least 3 engines" in done.stderr


@pytest.mark.parametrize("name", [name for name in GAMES if name != "connect4"])
def test_a_bot_that_knows_only_assist(name, tmp_path):
    (tmp_path / "bot.sh").write_text(ASSISTED)
    bots = ["a=ugi:bash bot.sh", "b=ugi:bash bot.sh"]
    arena("run", *bots, "--game", name, "--games", 2, "--out", "run", *QUICK, cwd=tmp_path)
    for game in exported(tmp_path / "run"):
        assert replay(load_game(name), game["moves"]).scores == tuple(game["scores"])
        assert len(game["talk"]) == len(game["moves"]) - len(game["opening"])
        for talk in game["talk"]:
            state = replay(load_game(name), game["moves"][: talk["ply"] - 1])
            assert talk["text"] == f"{state.to_move} {state.board_text()}"


def test_a_tiny_board_gets_a_note(tmp_path):
    done = arena("run", "random", "r2=random", "--game", "popout:2x2,connect=2", *QUICK, cwd=tmp_path)
    assert "no undecided openings" in done.stderr
