import os
import re
import subprocess
from contextlib import suppress

import pytest

from arena.errors import InputError
from arena.runner.tournament import plan
from arena.settings.options import load_settings
from support import ARENA, arena, started

TEST = ("--elo1", 100)


@pytest.fixture(scope="module")
def unbroken(field):
    """What a comparison prints when nothing disturbs it."""
    out = field.folder / "unbroken"
    done = arena("compare", *field.engines(80, 20), *TEST, *field.options, "--jobs", 1, "--out", out)
    assert "At most 4,000 games" in done.stderr
    assert field.count(out) < 1000
    return done.stdout


def test_a_stronger_engine_stops_the_test_with_one_sentence(unbroken):
    sentence = (
        r"s80 is stronger than s20: after \d+ games, it is at \+\d+ Elo \(95% interval [-+]\d+ to \+\d+\)\."
    )
    assert re.fullmatch(sentence, unbroken.splitlines()[-1])


def test_a_killed_comparison_resumes_on_more_workers_to_the_same_verdict(field, unbroken, tmp_path):
    field.kill_part_way("compare", *field.engines(80, 20), *TEST, out=tmp_path, moves=60, stored=1)
    assert arena("resume", tmp_path, "--jobs", 3, "--no-report").stdout == unbroken
    played = field.count(tmp_path)
    assert arena("resume", tmp_path, "--games", 9000, "--no-report").stdout == unbroken
    assert field.count(tmp_path) == played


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
        assert b"s0 is not stronger than s100: after" in process.stdout.read()
    assert process.returncode == 3
    assert b"LLR 0.00 (no below -2.94, yes above 2.94)" in screen


def test_running_out_of_openings_is_undecided(field, tmp_path):
    (tmp_path / "book").write_text("d\nc\nb a\n")
    options = [*field.options, "--openings", tmp_path / "book", "--out", tmp_path / "run"]
    done = arena("compare", *field.engines(100, 0), *options, status=4)
    assert "the openings have run out, so give more with --openings" in done.stdout
    assert "To go on" not in done.stderr
    assert field.count(tmp_path / "run") == 6


def test_engines_that_only_replay_are_undecided(field, tmp_path):
    engines = [f"{engine},Stubborn=true" for engine in field.engines(100, 0)]
    done = arena("compare", *engines, *field.options, "--openings", "none", "--out", tmp_path, status=4)
    assert "only replay the same two games" in done.stdout
    assert field.count(tmp_path) <= 32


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
    ],
)
def test_a_test_that_cannot_be_run_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        plan(load_settings(None, {"engines": ["greedy", "random"], "model": "logistic"} | given))
