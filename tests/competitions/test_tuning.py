"""Tuning, on real engines and on a simulated hill."""

import copy
import json
import shlex
import subprocess
from pathlib import Path
from random import Random

import pytest

import arena as api
from arena.model.kinds import Range
from arena.stats.tuning import Tuner, lag_of
from arena.store.reader import RunReader
from support import ARENA, arena, exported, program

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
    alter(Path("run"), "UPDATE run SET tournament = json_set(tournament, '$.kind.checks', json('[]'))")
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


def test_one_seed_gives_one_result_however_it_is_played(field, tmp_path):
    # So few openings that they repeat before the kill.
    Path("book").write_text("\n".join(f"{one} {other}" for one in "abc" for other in "abcdefg"))
    options = (*field.options, "--openings", tmp_path / "book", "--elo1", 200)
    field = copy.copy(field)
    field.options, command = options, ["tune", *field.engines(30), "Skill", "--json"]

    def tuned(out, games, *where):
        done = subprocess.run(
            [*ARENA, *map(str, [*command, *options, "--games", games, "--out", out, *where])],
            capture_output=True,
            text=True,
        )
        assert done.returncode in (0, 3, 4), done.stderr
        answer = json.loads(done.stdout)
        name = answer.pop("engine").partition("=")[0]
        keys = ("round", "opening", "moves", "options")
        games = [game for game in exported(out) if "options" in game or name in game["players"]]
        return answer, [[game.get(key) for key in keys] for game in games]

    expected = tuned("alone", 120, "--jobs", 1)
    assert tuned("cluster", 120, "--jobs", 2, "--cluster", "local") == expected
    field.kill_part_way(*command, "--games", 120, out=tmp_path / "killed", moves=200, stored=24)
    assert tuned("killed", 120, "--jobs", 3) == expected
    tuned("longer", 50, "--jobs", 2)
    before = exported("longer")
    assert tuned("longer", 120, "--jobs", 2) == expected
    assert exported("longer")[: len(before)] == before


def test_a_run_whose_rounds_follow_its_ids_has_the_same_answer():
    from stored_runs import alter

    for games in (20, 40):
        run = api.tune("bot.py", "Care", games=games, seed=1, elo1=300, out="run", no_report=True, quiet=True)
    answer = run.answer
    alter(Path("run"), "UPDATE games SET round = (id + 1) / 2")
    offsets = "'$.kind.checks[0].round_offset', '$.kind.checks[1].round_offset'"
    alter(Path("run"), f"UPDATE run SET tournament = json_remove(tournament, {offsets})")
    assert api.load("run").answer == answer


def test_a_trial_is_the_same_however_many_later_results_are_in():
    tuner, rng, drawn = Tuner([Range("x", 0.5, 0, 1)]), Random(1), {}
    for number in range(200):
        for ahead in filter(tuner.can_draw, range(number, number + 60)):
            trial = tuner.trial(ahead, Random(ahead))
            assert drawn.setdefault(ahead, trial) == trial
        assert len(drawn) > number + lag_of(number)
        tuner.add(drawn[number], rng.choice((0, 0.5, 1)))


def test_a_value_is_not_rounded_out_of_its_range():
    assert Range("x", 0, 0, 0.1234567).text(0.1234567) == "0.1234567"


def test_tuned_values_that_crash_fail_the_test():
    Path("bot.py").write_text(
        BOT.replace('turn.options["Fragile"] < 16', "len(state.moves) != 14 or turn.rng.random() > 0.3")
    )
    command = [
        "tune",
        "bot.py",
        "Care",
        "--games",
        2,
        "--seed",
        1,
        "--elo1",
        300,
        "--no-report",
        "--out",
        "run",
    ]
    done = arena(*command, "--json", "--quiet", status=1)
    assert json.loads(done.stdout)["forfeits"]["bot-tuned"] > 0
    assert "bot-tuned fails, as it forfeited" in done.stderr
    arena(*command, "--allow-forfeits", status=3)


def test_the_last_line_can_be_pasted_whatever_the_options_are_called():
    names = ["Care[0]", "a, b", "x=y", 'it\'s "so"', "2nd", "depth"]
    Path("my bots").mkdir()
    Path("my bots/-a bot.py").write_text(
        "from arena.sdk import Spin, serve\n"
        f"serve(lambda state: state.legal_moves()[0], options=dict.fromkeys({names}, Spin(0, 0, 1)))"
    )
    quick = ("--games", 2, "--depth", 1, "--no-report")
    keys = [*names[:2], "x=y=0..1", *names[3:5], "option.depth"]
    done = arena("tune", "my bots/-a bot.py", *keys, *quick, "--openings", "none", status=3)
    pasted = shlex.split(done.stdout.splitlines()[-1].removeprefix("To use these values: "))
    arena("run", *pasted, "random", *quick, "--out", "again")
    with RunReader(Path("again")) as run:
        assert list(run.tournament.engines[0].options) == names


def test_a_uci_engine_can_be_tuned():
    Path("book").write_text("a\nb\n")
    run = api.tune(program("fairy-stockfish"), games=2, depth=1, openings="book", jobs=1, no_report=True)
    assert {"Contempt", "Skill Level"} <= set(run.answer["options"])
    assert not {"Hash", "nodestime", "SyzygyProbeDepth"} & set(run.answer["options"])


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
