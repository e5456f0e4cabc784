"""The `llm` engine, through the real command and against a service on loopback."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote_plus

import pytest

from arena.store.results import load_results
from arena_engines import KEY_VARIABLE, PROMPT_VARIABLE
from contest_site import contest, games_of, standings
from model_service import ModelService, Response, first_legal, in_turn, redirects, refuses, says, stalls
from support import ARENA, ROOT, arena, exported, wait_until

KEY = "sk-Zq81xT0pLm44WvRr7Hh2Yb9K"
BRIEF = ("--games", "2", "--seed", "1", "--no-report", "--out", "run")


@pytest.fixture
def service(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MY_KEY", KEY)
    with ModelService() as running:
        yield running


def session(service, *lines, **options):
    """What one process of the engine prints for each `go`."""
    options = {"model": "mock", "url": service.url} | options
    setup = [f"setoption name {name} value {value}" for name, value in options.items()]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "arena_engines.llm"],
        input="\n".join([*setup, *lines]),
        env=os.environ | {KEY_VARIABLE: KEY},
        capture_output=True,
        text=True,
        check=True,
    )
    return re.findall(r"(?ms).*?^bestmove [^\n]*\n", done.stdout)


def has_key(text):
    return any(part in text for part in (KEY[:8], KEY[9:17], KEY[-4:]))


def test_no_failure_of_the_service_is_the_models(service):
    with ModelService() as elsewhere:
        failures = [
            (refuses(401, f"Incorrect API key: {KEY[:8]}***{KEY[-4:]}"), "401, so the key was refused"),
            (refuses(400, "x" * 190 + KEY), "answered 400"),
            (refuses(404, "The model does not exist"), "(The model does not exist)"),
            (refuses(429, retry_after=7), "retry 7 "),
            (refuses(503, retry_after="Fri, 01 Jan 2100 00:00:00 GMT"), "retry 86400 "),
            (refuses(500, retry_after="soon"), "retry 0 "),
            (Response(b"<html>\n" + b"Bad gateway " * 999, 502), "502"),
            (redirects(f"{elsewhere.url}/chat/completions"), "redirects"),
            (Response(None), "connection"),
            (Response(b'{"choices": [{"mess'), "no chat completion"),
            (Response(b"\xff"), "no chat completion"),
            (Response([]), "no chat completion"),
            (Response({"choices": []}), "no chat completion"),
            (Response({"choices": [{"message": None}]}), "no chat completion"),
            (says(4), "no chat completion"),
            (Response({"error": {"message": "Overloaded"}}), "(Overloaded)"),
            (says("Final answer: d", "error"), "broke off"),
            (says("", None), "never ended"),
        ]
        service.script = in_turn(*(response for response, _ in failures))
        outputs = session(service, *["go"] * len(failures))
        assert elsewhere.requests == []
    assert len(service.requests) == len(failures)
    for output, (_, reason) in zip(outputs, failures, strict=True):
        assert re.fullmatch(r"(info wasted 100\n)?info unavailable .{20,350}\nbestmove 0000\n", output)
        assert reason in output
        assert not has_key(output)


def test_a_bad_reply_is_paid_for_and_asked_again_and_a_replay_is_the_same(service):
    bad = [
        (says(None), "was empty"),
        (says(None, refusal="I cannot help."), "was a refusal"),
        (says("", "content_filter"), "was a refusal"),
        (says("Final answer: d", "length"), "was cut off"),
        (says(None, "length", reasoning_content="First, \ud800 \x1b[2J"), "was cut off"),
        (says("Hm. " * 20_000, reasoning="So. " * 20_000), "no final answer"),
        (says(f"{'Hm. ' * 9000}\nFinal answer: c\n{'Hm. ' * 9000}\nFinal answer: d"), "that differ"),
        (says([{"type": "text", "text": "Final answer: h"}]), '"h" is not'),
    ]
    good = says(f"<think>Inside.</think>{'棋' * 50_000}\nFinal answer: e", tokens=None, reasoning="Beside.")
    service.script = in_turn(*(response for response, _ in bad), good)
    [output] = session(service, "go", tries=9)
    for request, (_, fault) in zip(service.requests[1:], bad, strict=True):
        assert fault in request.prompt
        assert request.legal == list("abcdefg")
        assert all(0 < len(message["content"]) <= 2000 for message in request.body["messages"])
    paid = re.findall(r"(?m)^info paid (\d+) (\S+)\n", output)
    assert [int(tokens) for tokens, _ in paid[:-1]] == [100] * len(bad)
    assert int(paid[-1][0]) > 12_500
    log = re.sub(r"(?m)^info paid .*\n", "", output)
    assert log.count("info illegal\n") == len(bad)
    assert all(part in log for part in ("First, ", "Beside.", "Inside.", "Final answer: e\n", "an estimate"))
    assert log.endswith("bestmove e\n")
    assert session(service, *(f"paid {text}" for _, text in paid), "go", tries=9) == [log]
    assert len(service.requests) == len(paid)


def test_only_what_was_given_is_sent_and_only_to_the_url(service, monkeypatch):
    with ModelService() as elsewhere:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Other: ambient")
        for name in ("OPENAI_BASE_URL", "http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "")
        for name in (KEY_VARIABLE, PROMPT_VARIABLE):
            monkeypatch.setenv(name, "ambient")
        arena("ask", service.engine())
        settings = 'temperature=0,max_tokens=50,reasoning_effort=low,extra=\'{"seed": 1, "top_p": 0.5}\''
        arena("ask", service.engine(f"key_env=MY_KEY,{settings}"))
        assert elsewhere.requests == []
    assert "ambient" not in repr(service.requests)
    assert [request.is_trial for request in service.requests] == [True, False] * 2
    given = {"temperature": 0, "max_tokens": 50, "reasoning_effort": "low", "seed": 1, "top_p": 0.5}
    for request, fields in zip(service.requests, [{}, {}, given, given], strict=True):
        assert request.body == {"model": "mock", "messages": request.body["messages"], **fields}
        assert (request.headers["authorization"] == f"Bearer {KEY}") == bool(fields)


@pytest.mark.parametrize(
    ("keys", "response", "message", "requests"),
    [
        ("key_env=MY_KEY", refuses(401, f"Bad key {KEY}"), "the key was refused", 1),
        ("", refuses(401), "key_env=", 1),
        ("", refuses(404, "No model mock"), "no such model, or the url is wrong (No model mock)", 1),
        ("temperature=9", refuses(400, "temperature is at most 2"), "temperature is at most 2", 1),
        ("", refuses(500), "the service failed", 4),
        ("temperature=hot", None, "temperature must be a number", 0),
        ("extra=[1]", None, "extra must be a JSON object", 0),
        ("prompt=bad.txt", None, "bad.txt: line 1: {{bord}} is not a placeholder", 0),
    ],
)
def test_what_cannot_work_is_refused_before_play(service, tmp_path, keys, response, message, requests):
    (tmp_path / "bad.txt").write_text("{{bord}}")
    service.script = lambda _: response
    said = arena("run", service.engine(keys), "random", *BRIEF, status=2).stderr
    assert message in " ".join(said.split())
    assert not has_key(said)
    assert len(service.requests) == requests
    assert not (tmp_path / "run").exists()


def test_an_address_where_nothing_listens_is_refused():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{unused.getsockname()[1]}"
        assert (
            f"connection to {host} failed" in arena("ask", f"llm:model=m,url=http://{host}", status=2).stderr
        )


def test_a_trial_outlasts_a_passing_failure_and_ignores_the_reply(service):
    waiting = [refuses(429, retry_after=0), refuses(503), says("", "length")]
    service.script = lambda _: waiting.pop(0)
    assert session(service, "go trial") == ["bestmove a\n"]
    assert service.requests[0].legal == ["a"]


def test_a_run_loses_nothing_to_its_service_stores_no_key_and_can_be_repeated(service, tmp_path):
    (tmp_path / "own.txt").write_text('{{board}}\nLegal moves: {{legal_moves}}\nSay {"move": "x"}')
    echo = says(f"You sent {KEY}, or {KEY[9:20]}.", reasoning=f"It ends in {KEY[-4:]}.")
    service.script = in_turn(echo, refuses(429, KEY, retry_after=0), stalls())
    engine = service.engine("key_env=MY_KEY,prompt=own.txt,temperature=0.5,tokens=100000")
    done = arena("run", engine, "greedy", *BRIEF, "--jobs", "1", "--hang", "3", "--log-lines")
    games = exported("run")
    assert [game.get("culprit") for game in games] == [None, None]
    assert service.asked[0].prompt.endswith('Say {"move": "x"}')
    stored = "".join(path.read_text("latin-1") for path in (tmp_path / "run").rglob("*") if path.is_file())
    assert quote_plus("You sent") in stored
    assert not has_key(done.stdout + done.stderr + stored)
    bodies = {json.dumps(request.body) for request in service.asked if request.attempt == 1}
    service.requests.clear()
    arena("run", "-c", "run/tournament.toml", "--out", "again", "--no-report")
    assert [game["moves"] for game in exported("again")] == [game["moves"] for game in games]
    assert {json.dumps(request.body) for request in service.asked} == bodies
    assert {request.headers["authorization"] for request in service.requests} == {f"Bearer {KEY}"}


def test_a_model_that_never_answers_forfeits_after_its_tries(service):
    service.script = lambda _: says("What a game!")
    arena("run", service.engine("tries=2"), "random", *BRIEF)
    assert sorted(request.attempt for request in service.asked) == [1, 1, 2, 2]
    assert [game["end"] for game in exported("run")] == ["illegal"] * 2
    assert "no_legal_move_in_2_tries" in arena("show", "run", 1).stdout


def test_a_cap_stops_it_with_no_forfeit(service):
    done = subprocess.run(
        [
            *ARENA,
            "run",
            service.engine("tokens=250"),
            "random",
            *BRIEF,
            "--jobs",
            "1",
        ],
        capture_output=True,
        text=True,
    )
    assert "cap of 250 tokens" in done.stderr
    assert len(service.asked) <= 4
    assert not any(game.get("culprit") for game in exported("run"))


@pytest.mark.parametrize(
    "game",
    ["powerup", "roundfour:chips=5", ROOT / "engines/starters/games/hex.py:size=3", "openspiel:tic_tac_toe"],
)
def test_it_plays_other_games(service, game):
    arena("run", service.engine(), "random", "--game", game, *BRIEF)
    assert [each.get("culprit") for each in exported("run")] == [None, None]
    assert {request.attempt for request in service.asked} == {1}


def test_ask_check_and_test(service, tmp_path):
    service.script = in_turn(says("Final answer: **C**", reasoning_content="I see a threat."))
    shown = arena("ask", service.engine(), "d").stdout
    assert re.search(r"O mock +c ", shown)
    assert "I see a threat." in shown
    assert "mock passed." in arena("check", service.engine()).stdout
    (tmp_path / "suite.txt").write_text("agagag\n")
    assert "100" in arena("test", service.engine(), "--suite", "suite.txt").stdout


def test_the_version_has_the_model_its_settings_and_its_prompt_but_no_key_or_cap(
    service, tmp_path, monkeypatch
):
    monkeypatch.setenv("OTHER_KEY", KEY[::-1])
    for name, text in {"one": "{{board}}", "copy": "{{board}}", "other": "{{history}}"}.items():
        (tmp_path / name).write_text(text + "\nLegal moves: {{legal_moves}}")
    usual = "key_env=MY_KEY,prompt=one"
    engines = [
        service.engine(usual),
        service.engine("key_env=OTHER_KEY,prompt=copy,tokens=99999"),
        service.engine(usual, model="other"),
        service.engine(f"{usual},max_tokens=5"),
        service.engine("key_env=MY_KEY,prompt=other"),
    ]
    named = [f"m{number}={engine}" for number, engine in enumerate(engines)]
    arena("run", *named, "--game", "connect4:2x2", "--openings", "none", "--jobs", "1", *BRIEF)
    versions = [engine.version for engine in load_results(tmp_path / "run").tournament.engines]
    assert versions[0] == versions[1]
    assert len(set(versions)) == 4


def test_track(service):
    assert "mock" in arena("track", "history", service.engine(), "--games", "4", "--no-report").stdout
    assert len(exported("history")) >= 4


def test_the_manual(service, tmp_path):
    page = (ROOT / "docs/language-models.md").read_text()
    (tmp_path / "terse.txt").write_text(re.search(r"(?s)# terse.txt\n(.*?)```", page)[1])
    service.script = first_legal
    commands = re.findall(r"(?m)^\$ arena (.*)", page)
    assert len(commands) >= 6
    for command in commands:
        arena(*shlex.split(re.sub(r"https?://[^/]+/v1", service.url, command)))


def test_a_clock_that_would_lose_it_every_game_is_refused(service):
    service.script = lambda _: says("Final answer: a", seconds=0.5)
    said = arena("run", service.engine(), "mcts", "--movetime", 50, status=2).stderr
    assert "Give the clock only to the other engines" in said
    assert service.asked == []


def test_tokens_for_a_reply_that_was_broken_off_count_against_the_cap(service):
    service.script = in_turn(then=lambda request: says("Final", "stop" if request.is_trial else "error"))
    said = arena("run", service.engine("tokens=300"), "random", "--games", 2, "--jobs", 1, status=1).stderr
    assert "Tokens: mock 300 of 300." in said
    assert "a larger tokens=" in said.splitlines()[-1]
    assert len(service.asked) == 3


def test_a_model_that_forfeits_as_an_opponent_in_a_marking_is_asked_afresh(service, tmp_path):
    (tmp_path / "Ann.py").write_text("from arena.sdk import serve\nserve(lambda s: s.legal_moves()[-1])\n")
    service.script = in_turn(says("I do not know."))
    options = ["--games", 2, "--depth", 1, "--seed", 1, "--no-sandbox", "--no-report", "--out", "marks"]
    arena("mark", "Ann.py", "--against", f"{service.engine('tries=1')}=50", *options)
    games = exported("marks")
    assert [game["culprit"] for game in games] == [None, None]
    assert sum(log["tokens"] for game in games for log in game["logs"]) == 100 * len(service.asked)


def test_an_address_is_in_no_name_and_holds_no_key(service):
    arena("run", service.engine(model="greedy"), "greedy", "--games", 2, "--no-report", "--out", "run")
    assert not any("127" in name for name in load_results(Path("run")).names)
    said = arena("run", f"{service.engine()}?key=SECRETQ", "greedy", status=2).stderr
    assert "no key or password in its url" in said
    assert "SECRETQ" not in said


def test_a_contest_gives_a_model_no_clock(service):
    service.script = lambda request: first_legal(request)._replace(seconds=0.3 if request.is_trial else 0)
    with contest(service.engine()) as client:
        wait_until(lambda: games_of(client, "mock"))
        assert standings(client)["mock"]["limit"] == "none"
