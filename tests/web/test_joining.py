"""People sign themselves up with a code, and uploads close at a stated time."""

import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arena.people.inviting import NameRefusedError, self_invited
from arena.store.inbox import Deadline, Inbox
from arena.web.deadline import read_deadline
from contest_site import LEFT, RIGHT, checked, contest, invite, upload
from support import arena

CODE = "four in a row"


def join(client, name, code=CODE, **headers):
    return client.post("/submit/join", data={"code": code, "name": name}, headers=headers)


def token_in(answer):
    return re.search(r"<code>([0-9a-f]{40})</code>", answer.raise_for_status().text)[1]


def people():
    return sorted(Inbox(Path("club")).people())


def test_a_newcomer_joins_and_uploads_in_a_browser(browser):
    Path("empty.py").touch()
    Path("bot.py").write_bytes(LEFT)
    with contest("--join", CODE, "--until", "2099-07-01 17:00 Europe/Berlin") as client:
        context = browser.new_context()
        page = context.new_page()
        page.goto(f"{client.base_url}/join")
        page.get_by_label("The code").fill("four in a line")
        page.get_by_label("Your name").fill('"><i>Zoë')
        page.get_by_role("button", name="Join").click()
        expect(page.get_by_role("alert")).to_contain_text("not the code")
        page.get_by_label("The code").fill(CODE)
        page.get_by_role("button", name="Join").click()
        token = page.locator("#joined code").inner_text()
        page.get_by_text("Go to your page").click()
        expect(page.locator("h1")).to_have_text('"><i>Zoë')
        expect(page.locator("#upload")).to_contain_text(
            "close on 1 July 2099 at 17:00 Europe/Berlin (UTC+02:00)"
        )
        page.locator("input[type=file]").set_input_files("empty.py")
        page.get_by_text("Upload", exact=True).click()
        expect(page.get_by_role("alert")).to_contain_text("not empty")
        page.locator("input[type=file]").set_input_files("bot.py")
        page.get_by_text("Upload", exact=True).click()
        expect(page.locator(".submission .tag")).to_have_text("playing")
        context.close()
        assert upload(client, token, RIGHT).status_code == 202
    for path in [Path("log"), *(each for each in Path("club").iterdir() if each.is_file())]:
        assert not re.search(f"{CODE}|{token}".encode(), path.read_bytes())


def test_nobody_joins_as_another_or_past_the_limits():
    [ann] = invite("Ann Lee")
    with contest("--join", CODE, "--join-rate", 3) as client:
        for name in (
            "Ann Lee",
            "lee,  ANN",
            "Greedy",
            "Bo@2",
            "../Bo",
            "Bo\u202e",
            "\u0410nn Lee",
            " ",
            "?!",
            "Bo [id 3]",
            "B" * 81,
        ):
            assert join(client, name).status_code == 400, name
        assert join(client, "Bo", **{"Sec-Fetch-Site": "cross-site"}).status_code == 403
        with ThreadPoolExecutor(6) as pool:
            at_once = list(pool.map(lambda _: join(client, "Bo").status_code, range(6)))
        assert sorted(at_once) == [200, 400, 400, 400, 400, 400]
        stranger = {"X-Forwarded-For": "192.0.2.1"}
        guesses = [join(client, "Cy", f"guess {number}", **stranger).status_code for number in range(31)]
        assert guesses == [403] * 30 + [429]
        assert join(client, "Cy", **stranger).status_code == 429
        assert [join(client, name).status_code for name in ("Cy", "Di", "Ed")] == [200, 200, 429]
        assert upload(client, ann, LEFT).status_code == 202
    assert people() == ["Ann Lee", "Bo", "Cy", "Di"]


@pytest.mark.parametrize(
    ("taken", "typed"),
    [
        ("Bo", "\u0412o"),
        ("bo", "\u0412\u043e"),
        ("Ann Li", "LI, \u0410NN"),
        ("Ian", "\u0406an"),
        ("Ella", "EIIa"),
        ("Zoë", "Zo\u0451"),
        ("\u0412\u0435\u0440\u0430", "Bepa"),
        ("علي", "عل\u06cc"),
        ("Bo", "B\u034fo"),
        ("Bo", "Bo\ufe0f"),
        ("Bo", "Bo\u3164"),
        ("Bo", "B\u200bo"),
        ("Ann Lee", "Ann\u2800Lee"),
    ],
)
def test_a_name_that_only_looks_different_is_refused(taken, typed):
    for people, opponents in (([self_invited(taken, [], [])], []), ([], [taken])):
        with pytest.raises(NameRefusedError):
            self_invited(typed, people, opponents)


def test_real_names_in_any_script_are_accepted_side_by_side():
    names = "Ian,Lan,Zoe,Zoë,Vera,Юлия,Νίκος,李明,李朋,葛\U000e0100城,김민준"
    names += ",علي,דוד,प्रिया,สมชาย,Nguyễn,O'Neil,Li 李"
    people = []
    for name in names.split(","):
        people.append(self_invited(name, people, ["greedy"]))
    assert [each.name for each in people] == names.split(",")


def test_the_host_is_never_left_to_mistake_a_joiner_for_somebody_else():
    Path("club").mkdir()
    inbox = Inbox(Path("club"))
    _, token = inbox.join(lambda people: self_invited("Ann Lee", people, []), 1)
    Path("roster.csv").write_text("name,id\nAnn Lee,100\nBo Chen,200\n")
    for _ in range(2):
        said = arena("invite", "club", "--roster", "roster.csv").stderr
        assert re.search("Line 2, .Ann Lee., was left out.*who signed up", said)
    assert "who signed up" in arena("invite", "club", "ann lee", status=2).stderr
    assert [(each.name, each.ids) for each in inbox.invitees()] == [
        ("Ann Lee", {}),
        ("Bo Chen", {"id": "200"}),
    ]
    assert inbox.owner(token) == "Ann Lee"
    assert inbox.owner(*invite("Ann Lee")) == "Ann Lee"


def test_a_restart_keeps_the_code_and_the_deadline_until_they_are_changed():
    with contest() as client:
        assert "by invitation" in client.get("/submit/join").text
        assert join(client, "Ann", "").status_code == 403
    with contest("--join", CODE) as client:
        ann = token_in(join(client, "Ann"))
        assert checked(client, ann, LEFT)["status"] == "playing"
    with contest("--until", "2020-01-01T00:00Z") as client:
        client.get("/api/standings")
        assert "uploads of Ann came after that time" in Path("log").read_text()
    with contest() as client:
        refusal = upload(client, ann, RIGHT)
        assert (refusal.status_code, join(client, "Bo").status_code) == (403, 403)
        assert "closed on 1 January 2020 at 00:00 UTC" in refusal.json()["error"]
        assert 'type="file"' not in client.get(f"/submit/{ann}", follow_redirects=True).text
    with contest("--until", "never") as client:
        assert upload(client, ann, RIGHT).status_code == 202
        token_in(join(client, "Bo"))
    with contest("--join", "off") as client:
        assert [join(client, "Cy", code).status_code for code in (CODE, "off", "")] == [403] * 3
    assert people() == ["Ann", "Bo"]


def test_an_upload_that_is_held_open_past_the_deadline_is_refused():
    [ann] = invite("Ann")
    body = (
        b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n'
        + LEFT
        + b"\r\n--b--\r\n"
    )
    head = (
        f"POST /api/submissions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ann}\r\n"
        "Expect: 100-continue\r\n"
        f"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with contest() as client, socket.create_connection(("127.0.0.1", client.base_url.port), 90) as held:
        answers = held.makefile("rb")
        held.sendall(head.encode())
        assert b"100 Continue" in answers.readline() + answers.readline()
        Inbox(Path("club")).set_deadline(Deadline(time.time(), "this day"))
        held.sendall(body)
        assert b" 403 " in answers.readline()
        answers.close()
    assert Inbox(Path("club")).of_person("Ann") == []


@pytest.mark.parametrize(
    "text",
    [
        "2030-07-01 17:00 Europe/Berlin",
        "2030-07-01T11:00 America/New_York",
        "2030-07-01 15:00 UTC",
        "2030-07-01T15:00:00Z",
        "2030-07-01T20:30+05:30",
        "2030-07-01 08:00 -07:00",
    ],
)
def test_each_form_of_a_time_means_the_same_moment(text):
    assert read_deadline(text).seconds == datetime(2030, 7, 1, 15, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("flag", "text", "cause"),
    [
        ("--until", "2030-07-01 17:00", "and a zone"),
        ("--until", "2030-07-01 UTC", "a time"),
        ("--until", "2030-07-01 17:00 EST", "and a zone"),
        ("--until", "2030-07-01 17:00 Europe/Atlantis", "not known"),
        ("--until", "2030-07-01 17:00 America/Argentina", "not known"),
        ("--until", "2030-02-30 17:00 UTC", "not a time"),
        ("--until", "2030-03-31 02:30 Europe/Berlin", "twice or never"),
        ("--until", "2030-10-27 02:30 Europe/Berlin", "twice or never"),
        ("--join", "short", "8 to 100"),
        ("--join", "", "8 to 100"),
    ],
)
def test_an_unsure_time_or_a_weak_code_is_refused(flag, text, cause):
    assert cause in arena("serve", "club", flag, text, status=2).stderr
    assert not Path("club").exists()
