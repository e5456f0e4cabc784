"""A person plays their own bot on a contest's site, and the rated games come first."""

import re

from playwright.sync_api import expect

from arena.process.machine import usable_cores
from contest_site import RIGHT, checked, contest, games_of, invite
from support import exported, wait_until

TELLS = b"""
import os, time
from arena.sdk import serve

served = 0

def choose(state, turn):
    global served
    served += 1
    turn.log(f"<b>move {served} at priority {os.nice(0)}</b>")
    if state.moves == ["a"] * 5:
        time.sleep(2)
        raise ValueError("tall")
    return state.legal_moves()[0]

serve(choose)
"""


def sign_in(client, token):
    """Returns a function that asks that person's bot for a move, once they have one."""
    client.cookies.clear()
    client.post("/submit/sign-in", data={"token": token})
    wait_until(lambda: client.get("/submit/play").status_code == 200)
    headers = {"X-Secret": re.search(r'data-secret="(\w+)"', client.get("/submit/play").text)[1]}
    return lambda moves: client.post("/submit/api/ask", json={"moves": list(moves)}, headers=headers)


def test_a_person_plays_only_their_own_bot_within_the_limit_and_nothing_is_stored(browser):
    ada, bob = invite("ada", "bob")
    with contest("--depth", 1, "--play-time", 2) as client, browser.new_context() as context:
        assert "2 s of its time an hour" in client.get("/how").text
        assert client.post("/submit/api/ask", json={}).status_code == 401
        page = context.new_page()
        page.goto(f"{client.base_url}/submit/#{ada}")
        checked(client, ada, TELLS)
        checked(client, bob, RIGHT)
        wait_until(lambda: games_of(client, "bob") and client.get("/api/state").json()["state"] == "resting")
        rated = exported("club")

        page.get_by_text("Play against your bot").click()
        page.click('.target[data-move="d"]')
        expect(page.locator("#note")).to_contain_text("Version 1 played a", timeout=60_000)
        assert "<b>move 1 at priority 19</b>" in page.locator("#note pre").text_content()

        ask = sign_in(client, ada)
        assert client.post("/submit/api/ask", json={}).status_code == 403
        assert ask("z").status_code == 422
        crash = ask("aaaaa").json()["error"]
        assert 'File "bot.py", line' in crash
        assert "/" not in crash.replace("</b>", "")
        assert (refusal := ask("d")).status_code == 429
        assert "2 s in an hour" in refusal.json()["error"]
        assert sign_in(client, bob)("d").json()["move"] == "g"
        assert exported("club") == rated


def test_a_bot_waits_while_the_rated_games_have_every_core():
    [ada] = invite("ada")
    with contest("--jobs", usable_cores(), "--pace", 60_000) as client:
        checked(client, ada, RIGHT)
        wait_until(lambda: client.get("/api/live").json())
        answer = sign_in(client, ada)("d")
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "2")
        assert "rated games come first" in answer.json()["error"]
