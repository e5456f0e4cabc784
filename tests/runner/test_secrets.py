"""A key reaches its bot, and is never stored or shown."""

import os
import pty
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.model.secrets import concealed
from arena.settings.secret_signs import is_secret
from entering import write
from support import ARENA, arena, exported, program, started

# It says all that it was given, plays only if each key is right, and at last crashes to leave evidence.
BOT = """\
import os, sys
from arena.sdk import serve
def choose(state, turn):
    given = [turn.options["Key"], os.environ["API_KEY"], sys.argv[-1]]
    print(given, file=sys.stderr)
    turn.say(" ".join(given))
    assert [key[-3:] for key in given] == ["one", "two", "six"] and os.environ["LEVEL"] == "3"
    return state.legal_moves()[0] if len(state.moves) < 10 else given[0]
serve(choose, options={"Key": "none"})
"""
KEYS = {"BOT_KEY": "swordfish-one", "API_KEY": "swordfish-two", "BOT_TOKEN": "swordfish-six"}
TABLE = """\
program = "bot.py"
arguments = ["--token", "{BOT_TOKEN}"]
options = {{ Key = "{BOT_KEY}" }}
environment = {{ API_KEY = "{API_KEY}", LEVEL = 3 }}
"""
QUICK = ["--nodes", 1, "--seed", 1, "--jobs", 1, "--log-lines"]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in KEYS:
        monkeypatch.delenv(name, raising=False)


def league(values):
    write("bot.py", BOT)
    return write("league.toml", f'[[engines]]\nprogram = "greedy"\n[[engines]]\n{TABLE.format(**values)}')


def assert_played_in_secret(folder, games, *commands):
    assert [game["end"] for game in exported(folder)] == ["illegal"] * games
    shown = [arena("show", folder, 1), arena("export", folder), *commands]
    assert not [done.args for done in shown if "swordfish" in done.stdout + done.stderr]
    assert not [
        path for path in Path(folder).rglob("*") if path.is_file() and b"swordfish" in path.read_bytes()
    ]


@pytest.mark.parametrize(
    "where", [[], ["--sandbox"], ["--cluster", "local"]], ids=["here", "sandbox", "cluster"]
)
def test_a_key_is_used_and_asked_for_again(where):
    if "--sandbox" in where:
        program("bwrap")
    command = ["run", "-c", league(KEYS), *QUICK, *where, "--out", "run"]
    first, again = arena(*command, "--games", 2, "--no-report"), arena(*command, "--games", 4, "--no-report")
    refusal = arena("resume", "run", "--games", 6, status=2)
    assert "API_KEY for bot, BOT_KEY for bot and BOT_TOKEN for bot" in refusal.stderr
    replaced = {name: f"new-{value}" for name, value in KEYS.items()}
    resumed = arena("resume", "run", "--games", 6, env=os.environ | replaced)
    assert_played_in_secret("run", 6, first, again, refusal, resumed)
    assert 'LEVEL = "3"' in Path("run/tournament.toml").read_text()


def test_a_variable_is_passed_on_by_name_and_the_stored_settings_repeat_the_run():
    program("bwrap")
    command = [
        "run",
        "-c",
        league({name: f"${{env:{name}}}" for name in KEYS}),
        *QUICK,
        "--games",
        2,
        "--sandbox",
    ]
    assert "BOT_KEY, which is not set" in arena(*command, status=2).stderr
    first = arena(*command, "--no-report", "--out", "run", env=os.environ | KEYS)
    arena("run", "-c", "run/tournament.toml", "--no-report", "--out", "again", env=os.environ | KEYS)
    assert_played_in_secret("run", 2, first)
    assert_played_in_secret("again", 2)


def test_a_key_in_a_bots_own_file_is_read_from_there_again():
    write("ada/bot.py", BOT), write("ada/arena.toml", TABLE.format(**KEYS))
    first = arena("run", "ada", "greedy", *QUICK, "--games", 2, "--no-report", "--out", "run")
    assert_played_in_secret("run", 4, first, arena("resume", "run", "--games", 4))
    arena("run", "-c", "run/tournament.toml", "--no-report", "--out", "again")
    assert_played_in_secret("again", 4)


def test_a_confined_bot_cannot_ask_for_the_hosts_variables():
    program("bwrap")
    write("ada/bot.py", BOT), write("ada/arena.toml", TABLE.format(**KEYS | {"API_KEY": "${env:HOME}"}))
    assert "cannot ask for a variable" in arena("check", "ada", "--sandbox", status=1).stdout


def test_resume_asks_a_person_at_a_terminal():
    arena("run", "-c", league(KEYS), *QUICK, "--games", 2, "--no-report", "--out", "run")
    ours, theirs = pty.openpty()
    command = [*ARENA, "resume", "run", "--games", "4", "--no-report", "--quiet"]
    environment, seen = os.environ | KEYS | {"API_KEY": ""}, b""
    with started(command, stdin=theirs, stderr=theirs, env=environment, start_new_session=True) as process:
        while b"API_KEY, for bot: " not in seen:
            seen += os.read(ours, 1000)
        os.write(ours, b"swordfish-two\n")
        assert process.wait() == 0
    os.close(ours), os.close(theirs)
    assert_played_in_secret("run", 4)


def test_a_value_that_is_passed_on_and_is_no_key_is_part_of_the_version():
    write(
        "bot.py", "from arena.sdk import serve\nserve(lambda s: s.legal_moves()[0], options={'Style': 'a'})"
    )
    command = [
        "run",
        "bot.py:Style=${env:STYLE}",
        "greedy",
        *QUICK,
        "--games",
        2,
        "--no-report",
        "--out",
        "run",
    ]
    arena(*command, env=os.environ | {"STYLE": "bold"})
    other = os.environ | {"STYLE": "timid"}
    assert "differs in its engines" in arena(*command, env=other, status=2).stderr
    assert "STYLE does not have the value" in arena("resume", "run", env=other, status=2).stderr


def test_a_word_that_may_be_no_key_is_hidden_and_yet_part_of_the_version():
    write("bot.py", "from arena.sdk import serve\nserve(lambda s: s.legal_moves()[0])")
    options = ["greedy", *QUICK, "--games", 2, "--no-report", "--out", "run"]
    arena("run", "bot.py --key centre --password -swordfish", *options)
    assert not re.search("centre|swordfish", Path("run/tournament.toml").read_text())
    assert (
        "differs in its engines"
        in arena("run", "bot.py --key edge --password -swordfish", *options, status=2).stderr
    )


@pytest.mark.parametrize(
    "engine",
    [
        "missing.py:Key=swordfish-one",
        "bot.py:Key=swordfish-one,depth=many",
        "bot.py:Key=swordfish-one,Key=swordfish-two",
        "bot.py:Key='swordfish-one",
        "bot.py:Kay=1,Key=swordfish-one",
        "greedy:Seed=sk-swordfish-12345",
        "missing --api-key swordfish-one",
    ],
)
def test_a_refusal_does_not_repeat_a_key(engine):
    write("bot.py", BOT)
    assert "swordfish" not in arena("run", engine, "random", status=2).stderr


def test_a_refusal_of_a_settings_file_does_not_repeat_a_key():
    write("league.toml", '[[engines]]\nprogram = "greedy"\nenvironment = { API_KEY = swordfish-one }')
    assert "line 3" in (refusal := arena("run", "-c", "league.toml", status=2).stderr)
    assert "swordfish" not in refusal


def test_two_keys_do_not_go_into_the_names_and_each_goes_to_its_own_bot():
    code = "serve(lambda state, turn: turn.options['Key'][-1], options={'Key': ''})"
    write("bot.py", f"from arena.sdk import serve\n{code}")
    engines = ["bot.py:Key=swordfish-a", "bot.py:Key=swordfish-g"]
    arena("run", *engines, *QUICK, "--games", 2, "--openings", "none", "--no-report", "--out", "run")
    assert [game["moves"][:2] for game in exported("run")] == [["a", "g"], ["g", "a"]]
    assert exported("run")[0]["players"] == ["bot", "bot-2"]
    assert "BOT_KEY for bot and BOT_KEY_2 for bot-2" in arena("resume", "run", status=2).stderr


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        *(
            (name, "hunter2", True)
            for name in ("Key", "apiKey", "HF_TOKEN", "DB_PASSWORD", "ClientSecret", "APIKEY")
        ),
        ("AWS_ACCESS_KEY_ID", "not-so-very-short", True),
        ("PIN", "1234", True),
        ("OPENAI", "sk-proj-abcdefgh", True),
        ("DATABASE_URL", "postgres://me:hunter2@db/games", True),
        ("Url", "https://example.org/v1?key=abcdefgh1", True),
        ("Licence", "9f8e7d6c5b4a39281706f5e4d3c2b1a0", True),
        ("Config", '{"api_key": "hunter2x"}', True),
        ("header", "x-api-key:hunter2x", True),
        ("Config", "sort_key=centre", False),
        ("SortKey", "centre", False),
        ("KeyBonus", "120", False),
        ("MaxTokens", "4096", False),
        ("Token", "X", False),
        ("Monkey", "business", False),
        ("KeySquares", "centre", False),
        ("Model", "Meta-Llama-3-70B-Instruct", False),
        ("KEY_FILE", __file__, False),
        ("OMP_NUM_THREADS", "2", False),
    ],
)
def test_what_is_taken_for_a_key(name, value, expected):
    assert is_secret(name, value) == expected


@given(st.text("abc.*\\", min_size=8, max_size=30), st.integers(8, 30), st.text("xyz \n"), st.text("xyz \n"))
def test_a_key_is_concealed_even_if_it_was_cut_short(key, kept, before, after):
    assert concealed(before + key[:kept] + after, {"${env:K}": key}) == f"{before}${{env:K}}{after}"
