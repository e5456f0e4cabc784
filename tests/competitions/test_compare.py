import json
import os
import re
import subprocess
from contextlib import suppress

import pytest

import arena as api
from arena.errors import InputError
from arena.runner.tournament import plan
from entering import load_settings
from support import ARENA, arena, exported, games_stored, started

TEST = ("--elo1", 100)


@pytest.fixture(scope="module")
def unbroken(field):
    """What a comparison prints when nothing disturbs it."""
    out = field.folder / "unbroken"
    done = arena("compare", *field.engines(80, 20), *TEST, *field.options, "--jobs", 1, "--out", out)
    assert "At most 4,000 games" in done.stderr
    assert games_stored(out) < 1000
    return done.stdout


def test_a_stronger_engine_stops_the_test_with_one_sentence(unbroken):
    sentence = (
        r"s80 is stronger than s20: after \d+ games, it is at \+\d+ Elo \(95% interval [-+]\d+ to \+\d+\)\."
    )
    assert re.fullmatch(sentence, unbroken.splitlines()[-1])


def test_a_killed_comparison_resumes_on_more_workers_to_the_same_verdict(field, unbroken, tmp_path):
    field.kill_part_way("compare", *field.engines(80, 20), *TEST, out=tmp_path, moves=60, stored=1)
    assert arena("resume", tmp_path, "--jobs", 3, "--no-report").stdout == unbroken
    played = games_stored(tmp_path)
    assert arena("resume", tmp_path, "--games", 9000, "--no-report").stdout == unbroken
    assert games_stored(tmp_path) == played


def test_an_undecided_comparison_says_how_to_go_on(field, unbroken, tmp_path):
    arguments = [*field.engines(80, 20), *TEST, *field.options, "--games", 6, "--out", tmp_path]
    done = arena("compare", *arguments, status=4)
    assert re.search(r"Undecided after 6 games: .* needs about \d+ more games\.\n$", done.stdout)
    advice = re.search(r"To go on: arena (.*)", done.stderr)[1]
    assert arena(*advice.split(), "--no-report").stdout == unbroken


def test_a_weaker_engine_exits_3_and_a_terminal_shows_the_ratio(field, tmp_path):
    arguments = [*field.engines(0, 100), "--model", "normalized", *TEST, *field.options, "--out", tmp_path]
    near, far = os.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    command = [*ARENA, "compare", *map(str, arguments)]
    with started(command, stdout=subprocess.PIPE, stderr=far, env=environment) as process:
        os.close(far)
        screen = b""
        with open(near, "rb", buffering=0) as terminal, suppress(OSError):
            while text := terminal.read(65536):
                screen += text
        assert b"s0 is weaker than s100: after" in process.stdout.read()
    assert process.returncode == 3
    assert b"LLR 0.00 (no below -2.94, yes above 2.94)" in screen


def test_running_out_of_openings_is_undecided(field, tmp_path):
    (tmp_path / "book").write_text("d\nc\nb a\n")
    options = [*field.options, "--openings", tmp_path / "book", "--out", tmp_path / "run"]
    done = arena("compare", *field.engines(100, 0), *options, status=4)
    assert "the openings have run out, so give more with --openings" in done.stdout
    assert "To go on" not in done.stderr
    assert games_stored(tmp_path / "run") == 6


def test_engines_that_only_replay_are_undecided(field, tmp_path):
    engines = [f"{engine},Stubborn=true" for engine in field.engines(100, 0)]
    done = arena("compare", *engines, *field.options, "--openings", "none", "--out", tmp_path, status=4)
    assert "only replay the same two games" in done.stdout
    assert games_stored(tmp_path) <= 32


BRITTLE = """from arena.sdk import serve
def choose(state, turn):
    assert len(state.moves) not in (6, 7) or turn.rng.random() > 0.15
    safe = [move for move in state.legal_moves() if not state.after(move).winning_moves()]
    return turn.rng.choice(state.winning_moves() or safe or state.legal_moves())
serve(choose)
"""


def test_a_stronger_engine_that_crashes_fails_unless_that_is_allowed(field, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "new.py").write_text(BRITTLE)
    command = ["compare", "new.py", *field.engines(0), *TEST, *field.options, "--json", "--quiet", "--out"]
    done = arena(*command, "run", "--jobs", 1, status=1)
    answer, crashes = json.loads(done.stdout), sum(game["end"] == "crash" for game in exported("run"))
    assert (answer["verdict"], answer["forfeits"]) == ("stronger", {"new": crashes})
    failure = f"new fails, as it forfeited {crashes} of {answer['games']} games ({crashes} crash)."
    assert failure in done.stderr
    assert answer["failure"] == failure
    assert failure in arena("resume", "run", status=1).stdout
    assert failure in (tmp_path / "run/report.html").read_text()

    again = api.run(config="run/tournament.toml", out="again", jobs=3, quiet=True, no_report=True)
    assert again.answer == answer
    assert failure in capsys.readouterr().err

    allowed = arena(*command, "run", "--allow-forfeits")
    assert json.loads(allowed.stdout) == {key: answer[key] for key in answer if key != "failure"}
    assert f"new forfeited {crashes} of" in allowed.stderr
    arena("resume", "run", "--no-report")
    arena(*command, "run", status=1)
    arena("resume", "run", "--no-report", "--allow-forfeits")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"engines": ["greedy"]}, "two engines, NEW and OLD, not 1"),
        ({"game": "roundfour:players=3"}, "needs two seats"),
        ({"elo0": "40"}, "elo0 must be below elo1"),
        ({"alpha": "5"}, "alpha must be a number from"),
        ({"elo1": "nan"}, "elo1 must be a number from"),
        ({"elo1": 500, "model": "normalized"}, "from -200 to 200"),
        ({"model": "bayes"}, "logistic, normalized"),
        ({"sweep": "depth=1,2"}, "either a sweep or a comparison"),
        ({"schedule": "gauntlet"}, "cannot be gauntlet"),
    ],
)
def test_a_test_that_cannot_be_run_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        plan(load_settings(None, {"engines": ["greedy", "random"], "model": "logistic"} | given))
