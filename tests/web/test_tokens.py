"""A token opens its owner's page, and shows nowhere else."""

import re
from pathlib import Path

import httpx
from playwright.sync_api import expect

from arena.store.inbox import Inbox
from contest_site import LEFT, checked, contest, games_of, invite, site
from support import arena, wait_until

FILE = {"file": ("bot.py", LEFT)}


def form_key(page):
    return {"key": re.search(r'name="key" value="(\w+)"', page.text)[1]}


def test_an_invitation_becomes_a_cookie_that_ends_with_its_token():
    ann, bob = invite("Ann", "Bob")
    with contest() as client:
        answer = client.get(f"/submit/{ann}", headers={"X-Forwarded-Proto": "https"})
        assert (answer.status_code, answer.headers["Location"]) == (303, "../submit/")
        assert set(answer.headers["Set-Cookie"].split("; ")[1:]) == {"HttpOnly", "SameSite=lax", "Secure"}
        page = client.get(f"/submit/{ann}/", follow_redirects=True)
        assert (page.url.path, "<bdi>Ann</bdi>" in page.text) == ("/submit/", True)
        for each in (answer, page):
            assert ann not in f"{each.headers.multi_items()} {each.text}"
            assert (each.headers["Cache-Control"], each.headers["Referrer-Policy"]) == (
                "no-store",
                "no-referrer",
            )
        [cookie] = client.cookies.values()
        assert cookie.encode() not in Path("club/contest.db").read_bytes()
        assert client.get(f"/submit/{cookie}").status_code == 401

        # Another site can make a browser send the cookie, but cannot read the form.
        assert client.post("/submit/", files=FILE).status_code == 403
        assert client.post("/api/submissions", files=FILE).status_code == 401
        foreign = {"Sec-Fetch-Site": "same-site"}
        assert client.post("/submit/", files=FILE, data=form_key(page), headers=foreign).status_code == 403
        assert client.post("/submit/sign-in", data={"token": bob}, headers=foreign).status_code == 403
        assert client.post("/submit/", files=FILE, data=form_key(page)).status_code == 303

        bobs = client.post(f"/submit/{bob}", files=FILE, follow_redirects=True)
        assert (bobs.url.path, "<bdi>Bob</bdi>" in bobs.text) == ("/submit/", True)
        # Ann's page is still open in another tab.
        assert client.post("/submit/", files=FILE, data=form_key(page)).status_code == 403
        assert [len(Inbox(Path("club")).of_person(name)) for name in ("Ann", "Bob")] == [1, 1]

        invite("Bob")
        assert client.get("/submit/").status_code == 401
        assert client.post("/submit/", files=FILE, data=form_key(bobs)).status_code == 401
        assert client.get(f"/submit/{ann}", follow_redirects=True).status_code == 200
        arena("invite", "club", "Ann", "--revoke")
        assert client.get("/submit/").status_code == client.get(f"/submit/{ann}").status_code == 401

        shared = client.get(f"/submit/{ann}/games/3")
        assert (shared.headers["Location"], "Set-Cookie" in shared.headers) == ("../../../games/3", False)
    assert not re.search(f"{ann}|{bob}", Path("log").read_text() + Path("club/arena.log").read_text())


def test_two_contests_on_one_host_keep_their_people_apart():
    [ann] = invite("Ann")
    bob = arena("invite", "other", "Bob").stdout.split()[1]
    with contest() as club, site("serve", "other", "random", "--port", 0) as other:
        visitor = httpx.Client(follow_redirects=True, trust_env=False, timeout=90)
        visitor.get(f"{club.base_url}/submit/{ann}")
        visitor.get(f"{other.base_url}/submit/{bob}")
        assert "<bdi>Ann</bdi>" in visitor.get(f"{club.base_url}/submit").text
        assert "<bdi>Bob</bdi>" in visitor.get(f"{other.base_url}/submit").text


def test_no_address_in_a_browser_holds_a_token(browser):
    ann, bob = invite("Ann", "Bob")
    with contest() as client:
        assert checked(client, ann, LEFT)["status"] == "playing"
        wait_until(lambda: games_of(client, "Ann"))
        context, asked, home = (
            browser.new_context(permissions=["clipboard-read", "clipboard-write"]),
            [],
            client.base_url,
        )
        page = context.new_page()
        page.on("request", lambda request: asked.append(f"{request.url} {request.headers}"))
        # To a browser, localhost is another site than 127.0.0.1.
        mail = f"http://localhost:{home.port}/mail"
        links = f'<a href="{home}/submit/{bob}">path</a> <a href="{home}/submit/#{ann}">fragment</a>'
        page.route(mail, lambda route: route.fulfill(body=links, content_type="text/html"))
        for link, name in (("path", "Bob"), ("fragment", "Ann")):
            asked.clear()
            page.goto(mail)
            page.get_by_text(link).click()
            expect(page.locator("h1")).to_have_text(name)
            assert page.url == f"{home}/submit/"
        page.locator("#latest li a").first.click()
        page.get_by_text("Copy link").click()
        expect(page.locator("#permalink")).to_have_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert re.fullmatch(rf"{home}/games/(\d+)#game=\1&move=\d+", copied)
        assert not re.search(f"{ann}|{bob}", " ".join([page.url, page.content(), *asked]))

        own_replay = page.url
        context.clear_cookies()
        page.goto(f"{home}/submit/")
        page.locator("input[name=token]").fill(bob)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("h1")).to_have_text("Bob")
        context.close()
        assert client.get(own_replay, follow_redirects=True).url == copied.partition("#")[0]
