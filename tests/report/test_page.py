"""The page that `arena report` writes, in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from arena.model import Evidence, Talk, Unranked
from legal_games import played, random_games, stored_games
from support import arena

NAMES = ["</script><img src=x onerror=alert(1)>", '"><svg onload=alert(2)>{{7*7}}', "四子棋", "W" * 90]
STDERR = "File /home/ada/bot.py\n</pre><script>alert(3)</script>\x1b[31m"
CRASH = played(
    "connect4",
    100,
    (2, 0),
    moves="dd",
    round=4,
    scores=(0, 1),
    end="crash",
    culprit=1,
    detail="<b>exited</b> in /home/ada",
    evidence=Evidence(("> go", "< I am ada"), STDERR),
    talk=(Talk(3, 1, "ada was here"),),
)
GAMES = [*random_games("connect4", 4, rounds=3), CRASH]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    unranked = (Unranked("<i>late</i>", "SyntaxError in /home/ada/<late>.py"),)
    folder = tmp_path_factory.mktemp("ada") / "run"
    return stored_games(folder, "connect4", NAMES, GAMES, unranked=unranked, openings="/home/ada/ada.txt")


@pytest.fixture(scope="module")
def players(run):
    """Writes the report, and gives the standings that go with it."""
    return json.loads(arena("report", run, "--json").stdout)["pools"][0]["players"]


@pytest.fixture
def page(run, players, visit):
    return visit(run / "report.html")


def listed(page):
    return [int(number) for number in page.locator("#list .number").all_inner_texts()]


def test_standings_sort(page, players):
    names = page.locator(".standings tbody .name")
    assert names.all_inner_texts() == [player["name"] for player in players]
    for heading, key, descending in [("Won", "wins", True), ("Won", "wins", False), ("Elo", "elo", True)]:
        page.get_by_role("button", name=heading, exact=True).press("Enter")
        expected = sorted(players, key=lambda player: player[key], reverse=descending)
        assert names.all_inner_texts() == [player["name"] for player in expected]
    page.get_by_role("button", name="Engine", exact=True).click()
    assert names.all_inner_texts()[2:] == ["W" * 90, "四子棋"]


def test_games_filter_by_engine_result_and_ending(page):
    assert listed(page) == [game.job.id for game in GAMES]
    page.select_option("[name=engine]", label="四子棋")
    its = [game for game in GAMES if 2 in game.job.players]
    assert listed(page) == [game.job.id for game in its]
    page.select_option("[name=result]", label="It lost")
    lost = [game.job.id for game in its if game.scores[game.job.players.index(2)] == 0]
    assert listed(page) == lost
    page.select_option("[name=ending]", label="Crash")
    assert listed(page) == [100]
    page.reload()
    assert listed(page) == [100]
    page.select_option("[name=result]", label="It won")
    assert page.inner_text("#count") == "None of 37 games"
    page.click("#clear")
    assert len(listed(page)) == 37


def test_a_crosstable_cell_leads_to_its_games_by_keyboard(page, players):
    page.focus(".crosstable a")
    for key in ("ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    row, column = (NAMES.index(player["name"]) for player in players[1:3])
    theirs = [game for game in GAMES if set(game.job.players) == {row, column}]
    scores = [game.scores[game.job.players.index(row)] for game in theirs]
    record = "\N{EN DASH}".join(str(scores.count(score)) for score in (1, 0.5, 0))
    assert page.inner_text(":focus small") == record
    page.keyboard.press("Enter")
    expect(page.locator("#list a")).to_have_count(len(theirs))
    assert listed(page) == [game.job.id for game in theirs]
    page.keyboard.press("ArrowDown")
    assert page.inner_text("#game-title").startswith(f"Game {theirs[1].job.id} ")


def test_what_bots_wrote_stays_text(page):
    assert "Of 37 games, 1 was forfeited, by 四子棋. 1 bot could not take part." in page.inner_text(
        ".support"
    )
    page.click(".standings a:text-is('四子棋')")
    forfeit = page.locator(".engine[open] .forfeit")
    expect(forfeit.locator("pre").first).to_have_text(STDERR.replace("\x1b", "\\x1b"))
    assert forfeit.locator(".detail").inner_text() == CRASH.detail
    forfeit.get_by_text("Game 100").click()
    expect(page.locator("#moves q")).to_have_text("ada was here")
    assert page.inner_text("#unranked dt") == "<i>late</i>"
    assert "四子棋" in page.text_content("#chart-ratings svg")
    assert page.locator("img, [onload], [onerror]").count() == 0
    assert page.locator("script").count() == 2
    assert page.inner_text(".command pre").startswith("arena run ")


def test_fits_a_phone_follows_the_theme_and_prints(page):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.querySelector('.card')).backgroundColor")
        return int(colour[4:].split(",")[0]) < 128

    for width in (340, 800):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.click("#theme")
    assert not is_dark()
    page.click("#theme")
    page.emulate_media(media="print")
    assert not is_dark()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".engine[open]").count() == len(NAMES)


def test_an_anonymous_report_has_no_name_path_or_output(run, players, tmp_path, visit):
    done = arena("report", run, "--anonymise", "--out", tmp_path)
    assert f"Bot A is {players[0]['name']}" in done.stderr
    files = [path for path in tmp_path.rglob("*") if path.suffix in (".html", ".csv", ".svg")]
    assert len(files) > 5
    for text in [done.stdout, *(path.read_text(encoding="utf-8") for path in files)]:
        secrets = [
            "alert(",
            "四子棋",
            "WWWWWW",
            "late&",
            "/home",
            "am ada",
            "ada was",
            "ada.txt",
            str(run.parent),
        ]
        assert [secret for secret in secrets if secret in text] == []
    page = visit(tmp_path / "report.html")
    assert page.locator(".standings tbody .name").all_inner_texts() == ["Bot A", "Bot B", "Bot C", "Bot D"]
    elo = [int(text.replace("\N{MINUS SIGN}", "-")) for text in page.locator("td.elo").all_inner_texts()]
    assert elo == [round(player["elo"]) for player in players]


def test_a_run_with_no_games_yet(tmp_path, visit, page_of):
    run = stored_games(tmp_path / "run", "connect4", "ab", [], unranked=(Unranked("late", "too slow"),))
    page = visit(page_of(run))
    assert page.inner_text("h1") == "There are no games to rate yet."
    assert page.inner_text("#unranked pre") == "too slow"
