"""A contest and the live view, over real HTTP on loopback and in a real browser."""

import json
import re
from pathlib import Path

from playwright.sync_api import expect

from contest_site import LEFT, RANDOM, bearer, contest, games_of, invite, site, standings, upload, verdict
from support import arena, exported, wait_until

ODD_NAME = "<img src=x onerror=alert(1)> Bo"


def test_a_contest_from_invitation_to_final():
    [ann] = invite("Ann")
    with contest() as client:
        [bob] = invite("Bob")
        assert ann.encode() not in Path("club/contest.db").read_bytes()
        answer = upload(client, ann, LEFT)
        assert answer.status_code == 202
        first = answer.json()["id"]
        assert verdict(client, ann, first)["status"] == "playing"
        wait_until(lambda: games_of(client, "Ann") == 8)

        broken = verdict(client, ann, upload(client, ann, b"def my_secret(").json()["id"])
        assert (broken["status"], "my_secret" in broken["reason"]) == ("refused", True)
        assert verdict(client, ann, first)["status"] == "playing"
        assert client.get(f"/api/submissions/{first}", headers=bearer(bob)).status_code == 404
        assert "same as an earlier" in verdict(client, ann, upload(client, ann, LEFT).json()["id"])["reason"]
        for path in ("/", "/people/Ann", "/games/1", "/api/standings", "/api/live", "/api/scoreboard"):
            page = client.get(path).raise_for_status().text
            assert not re.search(f"my_secret|{Path.cwd()}|snapshots", page)
        accepted = [upload(client, token, RANDOM).json()["id"] for token in (ann, bob)]

    with contest() as client:
        assert [verdict(client, *each)["status"] for each in zip((ann, bob), accepted, strict=True)] == [
            "playing"
        ] * 2
        assert verdict(client, ann, first)["status"] == "replaced"
        wait_until(lambda: games_of(client, "Bob") == games_of(client, "Ann") == 16)
        rows = standings(client)
        assert set(rows) == {"Ann", "Bob", "greedy"}
        assert (rows["greedy"]["elo"], rows["greedy"]["best_rank"]) == (800, 1)
        assert rows["Ann"]["best_rank"] <= rows["Ann"]["rank"] <= rows["Ann"]["worst_rank"]
        [pool] = json.loads(arena("rate", "club", "--json").stdout)["pools"]
        assert {row["name"] for row in pool["players"]} == {"Ann", "Ann@1", "Bob", "greedy"}
        arena("final", "club", "--no-report", "--out", "final")
        assert {name for game in exported("final") for name in game["players"]} == {"Ann", "Bob"}
        arena("invite", "club", "Bob", "--withdraw")
        wait_until(lambda: "Bob" not in standings(client))
        assert upload(client, bob, LEFT).status_code == 401


def test_uploads_past_a_limit_are_refused():
    [ann] = invite("Ann")
    with contest("--upload-size", 1, "--upload-rate", 1) as client:
        assert upload(client, "guess", LEFT).status_code == 401
        assert upload(client, ann, LEFT, **{"Sec-Fetch-Site": "cross-site"}).status_code == 403
        assert upload(client, ann, b"#" * 1_100_000).status_code == 413
        assert upload(client, ann, b"").status_code == 400
        assert [upload(client, ann, LEFT).status_code for _ in range(2)] == [202, 429]


def test_a_person_submits_in_a_browser_and_watches(browser):
    [token] = invite(ODD_NAME)
    Path("bot.py").write_bytes(RANDOM)
    with contest() as client:
        page, faults = browser.new_page(viewport={"width": 375, "height": 667}), []
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.goto(f"{client.base_url}/submit/{token}")
        page.locator("input[type=file]").set_input_files("bot.py")
        page.get_by_text("Upload", exact=True).click()
        expect(page.locator(".submission .tag")).to_have_text("playing")
        page.goto(str(client.base_url))
        expect(page.locator("#board .disc").first).to_be_visible()
        page.locator("#scoreboard").get_by_text(ODD_NAME).click()
        page.locator("#latest li a").first.click()
        expect(page.locator("#seats")).to_contain_text("greedy")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        page.close()
    assert faults == []


def test_the_live_view_shows_a_game_before_it_ends_and_spares_the_clocks():
    options = [
        "--schedule",
        "knockout",
        "--live",
        "--pace",
        150,
        "--movetime",
        20,
        "--jobs",
        1,
        "--out",
        "run",
    ]
    with site("run", "greedy", "random", *options, "--games", 100) as client:
        wait_until(lambda: (client.get("/api/live").json() or {}).get("game", {}).get("end") == "")
        wait_until(lambda: any("Bracket" in act.get("after", "") for act in client.get("/api/show").json()))
        wait_until(lambda: exported("run"))
        assert client.post("/api/submissions").status_code == 404
    assert {game["end"] for game in exported("run")} <= {"win", "draw"}
