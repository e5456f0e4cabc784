"""What a reader with only the page can find out."""

import pytest
from playwright.sync_api import expect
from rich.cells import cell_len

from arena.games import load_game
from arena.model.grade import Grade, Mistake, name_moves
from arena.report.wording import mistake
from arena.text import percent, short_names
from legal_games import played, stored_games
from support import arena


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    (folder / "bad.py").write_text(
        "from arena.sdk import serve\nserve(lambda s: s.legal_moves()[0] if len(s.moves) < 9 else oops)\n"
    )
    arena(
        "run",
        "alphabeta:depth=2",
        "greedy",
        "bad.py",
        "--games",
        4,
        "--seed",
        1,
        "--grade",
        "--out",
        "run",
        cwd=folder,
    )
    return folder / "run"


def test_the_deciding_move_is_the_one_that_show_names(graded, visit):
    shown = next(
        (game, text.partition("The deciding move is ")[2].partition("\n")[0])
        for game in range(1, 13)
        if "deciding" in (text := arena("show", graded, game, "--brief").stdout)
    )
    ply, advice = shown[1].partition(",")[0], shown[1].partition(": ")[2]
    page = visit(graded / "report.html", f"#game={shown[0]}")
    expect(page.locator("#deciding")).to_contain_text(advice)
    page.locator("#deciding button").click()
    expect(page.locator("#slider")).to_have_value(ply)
    assert page.locator("#board .held").count() >= 1
    page.locator("#outlook i").nth(2).click()
    expect(page.locator("#slider")).to_have_value("3")


def test_the_first_screen_leads_to_the_evidence_and_back(graded, visit):
    page = visit(graded / "report.html")
    page.set_viewport_size({"width": 375, "height": 667})
    expect(failure := page.locator(".failures a")).to_be_in_viewport()
    assert page.locator("#standings .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    failure.click()
    expect(page.locator("#evidence")).to_contain_text("oops")
    page.locator("#list a").nth(1).click()
    assert "result=forfeited" in page.url
    page.locator("[name=ending]").select_option("win")
    expect(page.locator("#board")).to_be_hidden()
    page.go_back()
    expect(page.locator("#board")).to_be_visible()
    page.locator("#theme").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_chart_is_saved_as_its_file(graded, visit):
    page = visit(graded / "report.html")
    with page.expect_download() as saving:
        page.locator("#chart-ratings a", has_text="PNG").click()
    assert saving.value.path().read_bytes() == (graded / "charts/ratings.png").read_bytes()


def test_a_pop_is_told_and_its_line_is_shown(tmp_path, page_of, visit):
    game = played("pop10", 1, (0, 1))
    page = visit(page_of(stored_games(tmp_path / "run", "pop10", "ab", [game])), "#game=1")
    expect(page.locator("#rules")).to_contain_text("The first to keep 10 wins")
    ply = next(
        at for at in range(43, len(game.moves)) if all(":" in move for move in game.moves[at - 1 : at + 1])
    )
    page.locator(f"#moves [data-ply='{ply}']").click()
    expect(page.locator("#now")).to_contain_text("It was in a line, so it is kept")
    assert (page.locator("#board .gone").count(), page.locator("#board .earned").count() >= 3) == (1, True)


def test_the_rings_of_a_pop_are_on_the_discs_that_are_left_of_its_line():
    upright = 0
    for seed in range(1, 6):
        state = load_game("pop10").start()
        for move in played("pop10", seed, (0, 1)).moves:
            told, before = state.describe(move), state.board_text().split("/")
            state.play(move)
            if told.line:
                [(row, column)], after = told.removed, state.board_text().split("/")
                assert len(told.line) >= 3
                assert {after[y][x] for y, x in told.line} == {before[row][column]}
                upright += (row, column) in told.line
    assert upright


def test_a_shortened_name_fills_its_room_as_that_is_measured():
    assert short_names(["abcdefghijklmnopqrstuvwxyz", "short"], 12) == ["abcdefg…wxyz", "short"]
    assert short_names(["一二三四五六七八九十"], 12, cell_len) == ["一二三…九十"]
    names = [f"{'四' * 20}{middle}{'目' * 20}" for middle in "甲乙丙"]
    assert len(set(short := short_names(names, 16, cell_len))) == 3
    assert max(map(cell_len, short)) <= 16


def test_only_a_drop_is_called_a_column():
    assert mistake(Mistake(10, "a", Grade(0, -1))) == "Move 10, column a, turned a draw into a loss."
    assert mistake(Mistake(7, "pop:c", Grade(1, None))) == "Move 7, pop:c, missed a forced win."
    assert name_moves(["a", "b"]) == "columns a and b"
    assert name_moves(["a", "pop:b"]) == "column a and pop:b"
    assert name_moves(["1", "2"], in_columns=False) == "1 and 2"


def test_long_names_stay_distinct_and_halves_add_up():
    names = [f"{'folder/' * 9}{middle}{'/weights' * 9}" for middle in ("first", "second", "third")]
    assert len(set(short := short_names(names, 20))) == 3
    assert max(map(len, short)) <= 20
    assert (percent(0.575), percent(0.425)) == ("58%", "42%")
