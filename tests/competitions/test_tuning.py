"""Tuning, on real engines and on a simulated hill."""

import json
import shlex
from pathlib import Path
from random import Random

import pytest

import arena as api
from arena.stats.tuning import Range, Tuner
from support import arena, exported

BOT = """from arena.sdk import Real, Spin, serve
def choose(state, turn):
    moves = state.legal_moves()
    assert turn.options["Fragile"] < 16
    if turn.rng.random() > turn.options["Care"]:
        return turn.rng.choice(moves)
    safe = [move for move in moves if not state.after(move).winning_moves()]
    return turn.rng.choice(state.winning_moves() or safe or moves)
serve(choose, options={"Care": Real(0.3, 0, 1), "Fragile": Spin(12, 0, 20), "Hash": Spin(1, 1, 64)})
"""


@pytest.fixture(autouse=True)
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text(BOT)


def test_it_finds_better_values_tests_them_afresh_and_goes_on():
    command = ["tune", "bot.py", "--games", 800, "--seed", 1, "--out", "run"]
    answer = json.loads(arena(*command, "--json").stdout)
    assert (answer["verdict"], set(answer["options"])) == ("stronger", {"Care", "Fragile"})
    assert answer["options"]["Care"] > 0.6
    assert Path("run/charts/option-1.png").exists()
    games = exported("run")
    tuning, test = ([game for game in games if ("options" in game) == kind] for kind in (True, False))
    assert (len(tuning), len(test)) == (800, answer["games"])
    assert not {tuple(game["opening"]) for game in tuning} & {tuple(game["opening"]) for game in test}

    again = arena(*command, "--no-report").stdout
    assert "crash), the first with" in again
    assert shlex.split(again.rpartition(": ")[2]) == [answer["engine"]]
    assert exported("run") == games
    arena("run", answer["engine"], "bot.py", "--games", 2, "--no-report")
    arena("resume", "run", "--games", 900, "--no-report")
    assert sum("options" in game for game in exported("run")) == 900
    assert api.load("run").verdict == "stronger"


def test_games_that_a_kill_lost_are_played_again():
    from stored_runs import alter

    api.tune("bot.py", "Care", games=200, seed=1, out="run", no_report=True, quiet=True)
    alter(Path("run"), "DELETE FROM games WHERE id > 150 OR id IN (101, 120)")
    alter(Path("run"), "UPDATE run SET tournament = json_set(tournament, '$.details.tests', json('[]'))")
    alter(Path("run"), "DELETE FROM engines WHERE id = (SELECT max(id) FROM engines)")
    arena("resume", "run", "--no-report")
    games = exported("run")
    assert [game["id"] for game in games[:200]] == list(range(1, 201))
    assert games[100]["options"] == games[101]["options"][::-1]


def test_values_at_which_it_dies_between_games_are_forfeits():
    script = BOT.replace(
        "serve(choose,",
        "import sys\nclass Odd(Spin):\n    read = lambda _, t: int(t) if int(t) < 3 else "
        "sys.exit(1)\nserve(choose,",
    )
    Path("bot.py").write_text(script.replace("Spin(1, 1, 64)", "Odd(2, 0, 6)"))
    run = api.tune("bot.py", "Hash", games=40, seed=1, out="run", no_report=True, quiet=True, elo1=200)
    assert "crash" in set(run.games["end"])
    assert run.answer["options"]["Hash"] < 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["greedy"], "nothing to tune"),
        (["bot.py", "Cure"], "Care"),
        (["bot.py", "Fragile=3..3"], "nothing to choose"),
        (["bot.py", "Fragile=0..30"], "from 0 to 20"),
        (["bot.py", "Care=1"], "KEY=LOW..HIGH"),
    ],
)
def test_refusals(arguments, message):
    assert message in arena("tune", *arguments, "--out", "run", status=2).stderr
    assert not Path("run").exists()


def test_a_narrow_whole_range_moves_and_an_idle_option_is_told_apart():
    tuner, rng = Tuner([Range("level", 0, 0, 2, whole=True), Range("idle", 0.5, 0, 1)]), Random(1)
    for number in range(1000):
        trial = tuner.trial(number, rng)
        lead = 25 * ((trial.second[0] - 2) ** 2 - (trial.first[0] - 2) ** 2)
        tuner.add(trial, sum(rng.random() < 1 / (1 + 10 ** (-lead / 400)) for _ in "ab") / 2)
    assert (tuner.best()[0], tuner.matters) == (2, [True, False])
