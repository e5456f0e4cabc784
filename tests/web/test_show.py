"""A final as a show, and what the live page says of the site's state, in a real browser."""

import os
import pty
import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from contest_site import LEFT, checked, contest, invite, site
from support import ARENA, arena, exported, games_stored, started, wait_until

WATCHER = """
const later = window.setTimeout;
window.setTimeout = (call, ms) => later(call, ms / 100);
window.seen = [];
const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
new MutationObserver(() => document.querySelector("#board svg") && seen.push({
  act: Number(location.hash.slice(5)),
  board: document.querySelector("#board svg").getAttribute("aria-label"),
  result: texts("#game-result")[0],
  seats: texts("#seats b").sort(),
  marked: texts("#tally [aria-current] bdi").sort(),
  points: texts("#tally li span, #tally .points").reduce((sum, text) => sum + Number(text), 0),
  champion: texts("#champion"),
})).observe(document, { childList: true, subtree: true });
"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll(":is(#live, #scoreboard) :not(svg *)")]
  .filter((each) => each.checkVisibility() && [...each.childNodes].some((node) => node.data?.trim()))
  .map((each) => parseFloat(getComputedStyle(each).fontSize)))"""
# This is the arena with its wait for the pages made endless, so that no test races the end of a run.
HELD_OPEN = [
    sys.executable,
    "-c",
    "import runpy, threading; from arena.web.show import Show; "
    "Show.linger = lambda _: threading.Event().wait(); runpy.run_module('arena', run_name='__main__')",
]
# This is the arena with each fit counted in the file `fits`, and held back until the file `go` exists.
GATED = [
    sys.executable,
    "-c",
    """
import os, runpy, time
from multiprocessing.connection import Connection
from pathlib import Path
send = Connection.send
def gated(connection, message):
    if isinstance(message, Path):
        while not os.path.exists("go"):
            time.sleep(0.02)
        with open("fits", "a") as fits:
            fits.write("x")
    send(connection, message)
Connection.send = gated
runpy.run_module("arena", run_name="__main__")
""",
]


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": 1920, "height": 1080}), []
    page.on("pageerror", faults.append)
    page.add_init_script(WATCHER)
    yield page
    page.close()
    assert faults == []


@pytest.mark.parametrize(("schedule", "pace"), [("knockout", 5), ("roundrobin", 0)])
def test_a_final_shows_every_game_in_step_with_the_score_and_ends_on_the_winner(page, schedule, pace):
    arena(
        "run",
        "random",
        "halfgreedy",
        "<i>=greedy",
        "--nodes",
        1,
        "--games",
        4,
        "--seed",
        1,
        "--no-report",
        "--out",
        "league",
    )
    options = ["--schedule", schedule, "--pace", pace, "--games", 2, "--seed", 1, "--jobs", 2, "--no-report"]
    with site("final", "league", "--live", *options, "--out", "final", command=HELD_OPEN) as client:
        page.goto(str(client.base_url))
        expect(page.locator("#champion")).to_be_visible()
    games, seen = exported("final"), page.evaluate("seen")
    for moment in seen:
        is_over = moment["result"] != "Under way"
        assert moment["points"] == moment["act"] - 1 + is_over
        assert bool(moment["champion"]) == (is_over and moment["act"] == len(games))
        assert moment["marked"] == ([] if moment["champion"] else moment["seats"])
    assert {moment["board"] for moment in seen} == {
        f"Game {game['id']} after {ply} move{'s' * (ply != 1)}"
        for game in games
        for ply in range(len(game["opening"]), len(game["moves"]) + 1)
    }
    points = Counter()
    for game in games if schedule == "roundrobin" else games[-2:]:
        points.update(dict(zip(game["players"], game["scores"], strict=True)))
    [(winner, most), (_, next_most), *_] = points.most_common()
    assert most > next_most
    assert page.inner_text("#champion").startswith(f"{winner} wins the")
    expect(page.locator("#state")).to_be_hidden()
    assert page.evaluate(SMALLEST_TEXT) >= 24
    assert page.locator("#live").bounding_box()["height"] <= 1080


def test_a_page_keeps_its_place_and_finishes_the_show_without_the_arena(page):
    command = ["run", "greedy", "random", "--schedule", "knockout", "--games", 4, "--seed", 1, "--no-report"]
    command += ["--nodes", 1]
    arena(*command, "--out", "run")
    with site(*command, "--out", "run", "--live", command=HELD_OPEN) as client:
        assert "wins the knockout" not in client.get("/").text
        assert client.get("/api/show?from=99").json() == []
        with page.expect_response(re.compile("api/show")) as answer:
            page.goto(f"{client.base_url}/#act=3")
        answer.value.finished()
    expect(page.locator("#champion")).to_have_text("greedy wins the knockout.")
    assert {moment["act"] for moment in page.evaluate("seen")} == {3, 4}


def test_a_level_round_robin_shares_first_place():
    command = ["run", "a=greedy", "b=greedy", "--games", 2, "--seed", 3, "--nodes", 1, "--no-report"]
    with site(*command, "--out", "run", "--live", "--pace", 1, command=HELD_OPEN) as client:
        wait_until(lambda: any(act.get("is_last") for act in client.get("/api/show").json()))
        assert "a and b share first place." in client.get("/api/show").json()[-1]["after"]


def test_a_terminal_tells_no_score_until_the_show_is_closed():
    arena(
        "run", "greedy", "random", "--nodes", 1, "--games", 4, "--seed", 1, "--no-report", "--out", "league"
    )
    ours, theirs = pty.openpty()
    command = [
        *ARENA,
        "final",
        "league",
        "--live",
        "--pace",
        "0",
        "--games",
        "2",
        "--seed",
        "1",
        "--no-report",
    ]
    environment = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    environment |= {"TERM": "xterm", "BROWSER": "true"}
    before = after = b""
    with started(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        while b"press Enter" not in before:
            before += os.read(ours, 4096)
        os.write(ours, b"\n")
        with suppress(OSError):  # This is how Linux says that the other end is closed.
            while more := os.read(ours, 4096):
                after += more
    os.close(ours)
    assert process.returncode == 0
    assert b"greedy" not in before
    assert b"greedy wins" in after


def test_the_site_says_when_it_is_starting_resting_or_unreachable(page):
    with contest(command=GATED) as client:
        page.goto(str(client.base_url))
        expect(page.locator("#state")).to_contain_text("starting")
        early = client.get("/people/ann")
        assert (early.status_code, early.text) == (503, "The site is starting. Try again in a moment.")
        Path("go").touch()
        wait_until(lambda: client.get("/api/state").json() == {"state": "resting"})
        expect(page.locator("#state")).to_contain_text("resting")
        assert client.get("/people/ann").status_code == 404
    expect(page.locator("#state")).to_contain_text("cannot be reached")


def test_a_settled_contest_starts_again_with_one_fit_and_shows_its_last_game(page):
    options = ["random", "--nodes", 1, "--seed", 1]
    with contest(*options) as client:
        wait_until(lambda: games_stored("club") and client.get("/api/state").json() == {"state": "resting"})
    *_, last = games = exported("club")
    Path("go").touch()
    with contest(*options, command=GATED) as client:
        page.goto(str(client.base_url))
        expect(page.get_by_label(f"Game {last['id']} after {len(last['moves'])} moves")).to_be_visible()
        wait_until(lambda: client.get("/api/state").json() == {"state": "resting"})
        # The scheduler admits an upload only once it has the ratings that it asked for at its start.
        Path("go").unlink()
        assert checked(client, *invite("ann"), LEFT)["status"] == "playing"
        wait_until(lambda: games_stored("club") > len(games))
    assert Path("fits").read_text() == "x"
