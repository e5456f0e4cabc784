"""An entrant learns from the site how to enter, and follows their bot on their own page."""

import html
import re
import shlex
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from playwright.sync_api import expect

from contest_site import LEFT, RANDOM, checked, contest, games_of, invite, standings
from support import arena, exported, wait_until


def command_on(page):
    return shlex.split(html.unescape(re.search(r'class="command"><pre>(.*?)</pre>', page)[1]))


def test_the_guide_gives_the_real_terms_and_nothing_private(tmp_path):
    Path("secret-openings.txt").write_text("d d\nc e\n")
    Path("secret-code").mkdir()
    Path("secret-code/helper.py").write_text("ANSWER = 4\n")
    terms = ("--tc", "7+0.25", "--memory", 333, "--upload-size", 3, "--quota", 77, "--seed", 987654321)
    with contest(*terms, "--openings", "secret-openings.txt", "--with", "secret-code") as client:
        page = client.get("/how").raise_for_status().text
        assert [client.get(f"/how/{path}").status_code for path in ("rules", "starters/games")] == [404, 404]
    for term in ("7 s a game, plus 0.25 s a move", "333 MB", "3 MB", "77 MB"):
        assert f"<dd>{term}</dd>" in page
    assert "laid over yours" in page
    assert not re.search(f"secret-|987654321|{re.escape(str(tmp_path))}", page)
    assert " ".join(command_on(page)).startswith(
        "arena check main.py --game connect4 --tc 7+0.25 --margin 100"
    )


def test_the_guides_files_pass_its_command_and_the_site_in_the_hosts_own_game():
    arena("new", "--game-file", "my game.py", "--example", "hex")
    [ann] = invite("Ann")
    home = Path("home")
    home.mkdir()
    with contest("--game", "my game.py:size=4", "--nodes", 10) as client:
        page = client.get("/how").text
        for path in re.findall(r'href="(how/[^"]+)"', page):
            answer = client.get(f"/{path}").raise_for_status()
            name = answer.headers["Content-Disposition"].rpartition("'")[2].replace("%20", " ")
            (home / name).write_bytes(answer.content)
        assert checked(client, ann, (home / "main.py").read_bytes(), "main.py")["status"] == "playing"
        wait_until(lambda: games_of(client, "Ann"))
    assert (home / "my game.py").read_bytes() == Path("my game.py").read_bytes()
    assert "<dt>Longest move</dt><dd>3 s</dd>" in page
    said = arena(*command_on(page)[1:], cwd=home).stdout
    assert exported("club")[0]["game"] in said
    assert "passed" in said


def test_a_persons_page_updates_itself_and_lists_every_game_of_every_version(browser):
    ann, bo = invite("Ann", "Bo")
    Path("next.py").write_bytes(LEFT)
    first_day = f"{datetime.now(UTC):%Y-%m-%d}"
    with contest("--games", 40, "--seed", 1, "--nodes", 50) as client:
        context = browser.new_context()
        page = context.new_page()
        page.goto(f"{client.base_url}/submit/#{ann}")
        page.locator("input[type=file]").set_input_files("next.py")
        for token, bot in ((ann, RANDOM), (bo, RANDOM)):
            assert checked(client, token, bot)["status"] == "playing"
            wait_until(lambda: games_of(client, "Ann") >= 40)
        wait_until(lambda: games_of(client, "Ann") > 50)
        expect(page.locator("#rank")).to_contain_text(re.compile(r"Rank [23] of 3\."))
        assert page.evaluate("document.querySelector('input[type=file]').files[0].name") == "next.py"

        page.get_by_text("Upload", exact=True).click()
        expect(page.locator("#versions tbody th")).to_have_text(["Version 2, playing", "Version 1"])
        assert page.locator("#versions td").first.inner_text()[:10] >= first_day
        wait_until(lambda: "Ann@1" not in standings(client) and games_of(client, "Ann") >= 40)

        def outcomes():
            games = [game for game in exported("club") if "Ann@1" in game["players"]]
            words = {1: "won", 0.5: "drew", 0: "lost"}
            return {game["id"]: words[game["scores"][game["players"].index("Ann@1")]] for game in games}

        def listed():
            lines = page.locator("#latest li").all_inner_texts()
            return {
                int(found[1]): found[2] for line in lines if (found := re.match(r"Game (\d+): (\w+)", line))
            }

        stored = outcomes()
        page.get_by_role("link", name="Version 1").click()
        expect(page.get_by_role("link", name=f"All ({len(stored)})")).to_be_visible()
        newer = listed()
        page.get_by_role("link", name="Older").click()
        expect(page.get_by_text("Page 2 of 2")).to_be_visible()
        assert newer | listed() == stored
        page.get_by_role("link", name=f"Won ({Counter(stored.values())['won']})").click()
        expect(page.get_by_label("Result").locator("[aria-current]")).to_contain_text("Won")
        assert listed() == {number: word for number, word in stored.items() if word == "won"}

        public = client.get("/people/Ann?part&version=x&result=<b>&page=999999").raise_for_status().text
        assert "Version 1" in public
        assert "next.py" not in public
        assert client.get("/submit/?part").status_code == 401
        client.process.kill()
        expect(page.locator("#state")).to_contain_text("cannot be reached")
        context.close()
