"""`arena board`, as a person uses it in a browser."""

import json
import subprocess
from contextlib import ExitStack
from threading import Event
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import httpx
import pytest
from playwright.sync_api import expect

from arena.games import load_game
from arena.model import Conditions
from arena.web.board.site import BoardSite
from arena.web.server import serving
from own_games import EXAMPLES, NIM, QUICK
from support import ARENA, arena, exported, started

BREAKS_LATER = """\
import sys
from arena.sdk import serve

def choose(state, turn):
    print("<b>thought</b>", file=sys.stderr, flush=True)
    if state.moves == ["a"] * 5:
        raise ValueError("a tall column")
    turn.report(score=7, pv=["g", "b", "z"])
    return "g"

serve(choose)
"""


@pytest.fixture
def serve():
    """Starts a board and returns its address. It must end cleanly when it is told to."""
    boards = []

    def start(*arguments):
        command = [*ARENA, "board", *map(str, arguments)]
        boards.append(board := started(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        address = board.stdout.readline().strip()
        assert address, board.stderr.read()
        return address

    yield start
    for board in boards:
        board.terminate()
        said = board.communicate(timeout=60)[1]
        assert (board.returncode, "Traceback" in said) == (0, False), said


@pytest.fixture
def board(serve, browser):
    """Starts a board and opens its page. An error in the script fails the test."""
    faults = []
    with ExitStack() as contexts:

        def open_page(*arguments):
            page = contexts.enter_context(browser.new_context(has_touch=True)).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.goto(serve(*arguments))
            return at_ply(page, 0)

        yield open_page
    assert faults == []


def at_ply(page, ply):
    expect(page.locator("#board")).to_have_attribute("data-ply", str(ply))
    return page


def click_through(page, moves, first_ply=1):
    for ply, move in enumerate(moves, first_ply):
        page.click(f'.target[data-move="{move}"]')
        at_ply(page, ply)


def test_a_mistake_is_refuted_and_taken_back(board):
    page = board()
    click_through(page, "ddccgggg")
    expect(page.locator('#legal [value="b"]')).to_contain_text("win in 3")
    page.keyboard.press("Home")
    at_ply(page, 0).locator("#line button").nth(4).click()
    click_through(at_ply(page, 5), "b", 6)
    expect(page.locator("#others")).to_have_text("6. g g g")
    page.click("#others button")
    expect(page.locator("#line button")).to_have_count(8)
    page.keyboard.press("End")
    at_ply(page, 8).locator('#legal [value="b"]').press("Enter")
    click_through(at_ply(page, 9), "af", 10)
    expect(page.locator("#verdict")).to_contain_text("Move 11, f, turns a win into")
    page.get_by_text("Step through").click()
    at_ply(page, 12).keyboard.press("End")
    expect(page.locator("#turn")).to_have_text("Seat 2 wins")


def test_a_person_plays_an_engine_by_touch_and_engines_play_on(board):
    page = board("random", "--game", "roundfour", "--seed", 1)
    seats = page.locator(".player").count()
    page.tap('.target[data-move="b3"]')
    expect(at_ply(page, seats).locator("#note")).to_contain_text("random played")
    expect(page.locator("#legal button").first).to_contain_text("turn")
    page.tap("#take-back")
    at_ply(page, 0).locator(".player").first.select_option("0")
    page.tap("#go")
    page.wait_for_selector(f"#line button:nth-child({seats + 1})")


def test_an_engines_log_is_text_and_its_failure_is_explained(board, tmp_path):
    (bot := tmp_path / "frail.py").write_text(BREAKS_LATER)
    page = board(bot, "--game", "popout")
    drawn = page.query_selector("#board svg")
    page.locator(".player").last.select_option("")
    drawn.wait_for_element_state("hidden")
    click_through(page, "aaaaa")
    page.click(".ask")
    expect(page.locator("#problem")).to_contain_text("a tall column")
    page.click("#step-back")
    at_ply(page, 4).click(".ask")
    expect(page.locator("#answers pre")).to_contain_text("<b>thought</b>")
    expect(page.locator("#answers")).to_contain_text("frail would play g score +7")
    expect(page.locator("#answers")).to_contain_text("It expects: g b Step through")
    page.click("#step-back")
    expect(at_ply(page, 3).locator("#answers")).to_be_empty()
    bot.write_text("def broken(:")
    page.click(".ask")
    expect(page.locator("#problem")).to_contain_text("SyntaxError")
    bot.write_text(BREAKS_LATER.replace('return "g"', 'return "c"'))
    page.click(".ask")
    expect(page.locator("#answers")).to_contain_text("frail would play c")


def test_a_game_that_is_shown_as_text_is_played_by_buttons(board, tmp_path):
    (rules := tmp_path / "nim.py").write_text(NIM)
    page = board("--game", rules)
    page.locator("#legal button").first.click()
    expect(at_ply(page, 1).locator("#turn")).to_contain_text("Seat 2")


def test_a_stored_game_of_a_users_own_is_opened_and_branched(board, tmp_path, monkeypatch):
    rules, run = EXAMPLES / "hex.py", tmp_path / "run"
    arena("run", "random", "greedy", "--game", rules, *QUICK, "--out", run)
    game = exported(run)[0]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert "--game" in arena("board", "--run", run, status=2, timeout=60).stderr
    page = board("--run", run, "--game", rules)
    page.fill("#game-id", "99")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("99")
    page.fill("#game-id", str(game["id"]))
    page.keyboard.press("Enter")
    expect(page.locator("#note")).to_contain_text("played")
    page.click("#to-start")
    at_ply(page, 0).locator(f'.target:not([data-move="{game["moves"][0]}"])').first.click()
    expect(at_ply(page, 1).locator("#others button")).to_have_count(1)
    expect(page.locator("#stored")).to_contain_text("leaves that game at move 1")
    expect(page.locator("#stored")).not_to_contain_text("won")
    page.get_by_text("Back to the game").click()
    expect(page.locator("#stored")).to_contain_text("won")


def test_only_the_page_can_ask_and_only_for_what_was_named(serve):
    root, secret = serve("--game", "popout").split("#")

    def status(kind, question, **headers):
        request = Request(f"{root}api/{kind}", json.dumps(question).encode(), {"X-Secret": secret} | headers)
        try:
            with build_opener(ProxyHandler({})).open(request) as response:
                return response.status
        except HTTPError as refusal:
            with refusal:
                return refusal.code

    assert status("position", {}) == 200
    assert status("position", {}, **{"X-Secret": ""}) == 403
    assert status("position", {}, Host="example.com") == 403
    assert status("position", {"moves": ["z"]}) == 422
    assert status("ask", {"engine": "random"}) == 400
    assert [status(kind, {}) for kind in ("ask", "game", "values")] == [404] * 3


def test_the_link_that_a_browser_is_started_with_gives_the_secret_once():
    site = BoardSite(load_game("popout"), [], Conditions(), None, None)
    (is_open := Event()).set()
    with serving(is_open, site.routes(), "127.0.0.1", 0) as root:
        link = f"{root}open/{site.ticket}"
        first, second = (httpx.get(link, trust_env=False) for _ in range(2))
    assert (first.headers["Location"], second.status_code) == (f"/#{site.secret}", 403)
