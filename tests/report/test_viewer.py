"""The replay viewer, in headless Chromium."""

import math

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from arena.games import RoundFour, load_game
from arena.model import Evaluation, Limit, Talk, Unranked
from arena.model.grade import Grade
from arena.store.writer import RunWriter
from legal_games import played, stored_games
from stored_runs import record, stored, tournament

SHAPES = """(selector) => {
  const board = document.querySelector("#board svg");
  const toBoard = board.getScreenCTM().inverse();
  return [...board.querySelectorAll(selector)].map((shape) => {
    const box = shape.getBoundingClientRect();
    const centre = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2).matrixTransform(toBoard);
    return [centre.x, centre.y, shape.getAttribute("class")];
  });
}"""


def drawn(page, rules, selector):
    """The classes of the shapes that the board shows, by (row, column), judging only by where they are."""
    shapes = {}
    for x, y, kind in page.evaluate(SHAPES, selector):
        row, column = math.floor(y), math.floor(x)
        if isinstance(rules, RoundFour):
            x, y = (x - 0.295, y - 0.295) if "covered" in kind else (x, y)
            ring = round((math.hypot(x, y) - 1.62) / 1.04)
            holes = len(rules.depths[ring])
            column = round(math.atan2(x, -y) / math.tau * holes) % holes
            row = ring + 4 * ("covered" in kind or "sunk" in kind)
        shapes[row, column] = kind
    return shapes


def assert_shows(page, state):
    seats = {
        cell: kind.split("seat-")[1][0]
        for cell, kind in drawn(page, state.game, ".disc:not(.leaving *, .gone + *)").items()
    }
    rows = enumerate(state.board_text().split("/"))
    assert seats == {(row, at): seat for row, text in rows for at, seat in enumerate(text) if seat.isdigit()}
    assert set(drawn(page, state.game, ".winning")) == set(state.winning_cells())
    if state.moves and state.moves[-1].startswith("turn:"):
        assert page.locator("#board .band.last").count() == 1
    elif state.moves and state.moves[-1].startswith("pop:"):
        assert set(drawn(page, state.game, ".gone")) == set(state.last_cells())
        assert not drawn(page, state.game, ".last")
    else:
        assert set(drawn(page, state.game, ".last")) == set(state.last_cells())


@pytest.mark.parametrize(
    "spec",
    ["connect4:9x7", "popout", "pop10:5x4,connect=3,target=3", "five", "powerup", "roundfour:players=4"],
)
def test_steps_through_a_game_to_its_final_board(spec, tmp_path, visit, page_of):
    rules = load_game(spec)
    game = played(spec, 7, range(rules.seats))
    run = stored_games(tmp_path / "run", spec, "abcd"[: rules.seats], [game])
    page = visit(page_of(run), "#game=7&move=0")
    state = rules.start()
    assert_shows(page, state)
    for ply, move in enumerate(game.moves, 1):
        page.keyboard.press("ArrowRight")
        state.play(move)
        if ply % 5 == 0 or ply == len(game.moves):
            assert_shows(page, state)
    assert 1 in state.scores
    assert page.inner_text("#game-result").startswith(f"{'abcd'[state.scores.index(1)]} won")
    assert all(holding in page.inner_text("#seats") for holding in state.holdings())


@pytest.fixture
def annotated(tmp_path, page_of):
    game = played(
        "connect4",
        3,
        (0, 1),
        moves="dadadbd",
        times_ms=[1000, 20, 2500, 30, 500, 40, 5],
        evals=[Evaluation(depth=9, nodes=12345, score=-35), *[None] * 5, Evaluation(mate=1)],
        talk=(Talk(2, 2, "<img src=x onerror=alert(1)> your move"),),
    )
    engines = tuple(
        replace(each, limit=Limit(bank=10_000, increment=100)) for each in tournament("ab").engines
    )
    run = stored_games(tmp_path / "run", "connect4", "ab", [game], engines=engines)
    with RunWriter.open(run) as writer:
        level, slip = Grade(0, 0, critical=True), Grade(0, -1, critical=True, held=("d",))
        writer.add_grades([(3, [level, level, slip, Grade(1, 0), level, slip, Grade(1, 1)])])
    return page_of(run)


def test_buttons_keys_slider_and_links_agree(annotated, visit):
    page = visit(annotated, "#game=3&move=2")
    steps = [
        (lambda: None, 2),
        (lambda: page.click("#forward"), 3),
        (lambda: page.click("#last"), 7),
        (lambda: page.keyboard.press("ArrowRight"), 7),
        (lambda: page.click("#back"), 6),
        (lambda: page.click("#first"), 0),
        (lambda: page.keyboard.press("End"), 7),
        (lambda: page.click("#moves [data-ply='1']"), 1),
        (lambda: page.fill("#slider", "5"), 5),
        (lambda: page.press("#slider", "ArrowLeft"), 4),
    ]
    for step, ply in steps:
        step()
        assert page.locator("#board .disc").count() == ply
        assert page.get_attribute("#permalink", "href") == f"#game=3&move={ply}"
    expect(page).to_have_url(f"{annotated.as_uri()}#game=3&move=4")
    page.click("#play")
    expect(page.locator("#board .winning")).to_have_count(4)
    page.goto(f"{annotated.as_uri()}#game=99&move=x")
    expect(page.locator("#game-result")).to_have_text("There is no such game.")


def test_shows_clocks_evaluations_talk_and_mistakes(annotated, visit):
    page = visit(annotated, "#game=3&move=1")
    assert "1 s · evaluation \N{MINUS SIGN}35 · depth 9 · 12.3K nodes" in page.inner_text("#now")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#now q") == "<img src=x onerror=alert(1)> your move"
    page.keyboard.press("ArrowRight")
    assert page.locator("#seats .clock").all_inner_texts() == ["0:06.7", "0:10.0"]

    mistake = page.locator("#engine-1 .mistakes a").first
    assert "Move 6, column b, turned a draw into a loss. Better: d." in " ".join(mistake.inner_text().split())
    assert mistake.locator(".disc").count() == 6
    assert page.locator("#engine-1 .graded dd").all_inner_texts() == ["33.3%", "1", "1"]
    assert page.inner_text("#engine-0 .mistakes b") == "Move 3, column d, turned a draw into a loss."
    mistake.click()
    expect(page.locator("#now .tag")).to_have_text("turns a draw into a loss")
    assert page.locator("#moves .mistake b").all_inner_texts() == ["d??", "a?", "b??"]


def test_imported_games_with_no_moves_or_wrong_ones(tmp_path, visit, page_of):
    source = tmp_path / "games.jsonl"
    source.write_text(
        '{"id": 1, "game": "connect4", "players": ["a", "b"], "scores": [1, 0]}\n'
        '{"id": 2, "game": "connect4", "players": ["b", "a"], "scores": [1, 0], "moves": ["d", "d", "z"]}\n'
    )
    page = visit(page_of(source), "#game=2")
    assert page.locator("#board .disc").count() == 2
    assert "not legal" in page.inner_text("#now")
    page.click("#list [data-game='1']")
    assert page.inner_text("#game-result") == "a won"
    assert not page.is_visible("#board")


def test_the_bar_keeps_the_filters_and_autoplay_keeps_the_address(annotated, visit):
    page = visit(annotated, "#engine=0&result=won")
    page.click(".bar a[href='#games']")
    page.click("#play")
    expect(page.locator("#play")).to_have_attribute("aria-pressed", "false", timeout=60_000)
    page.wait_for_timeout(300)
    assert page.url.endswith("#engine=0&result=won")
    assert page.input_value("[name=result]") == "won"


@pytest.mark.parametrize(
    ("spec", "moves", "reason"),
    [
        ("roundfour", ["turn:a"] * 4, "a third repetition of the position"),
        ("roundfour:max_moves=2", ["a1", "a2"], "the limit of 2 moves"),
    ],
)
def test_a_draw_gives_its_reason(spec, moves, reason, tmp_path, visit, page_of):
    run = stored_games(tmp_path / "run", spec, "ab", [played(spec, 1, (0, 1), moves=moves)])
    assert visit(page_of(run), "#game=1").inner_text("#game-result") == f"Drawn by {reason}"


@pytest.mark.parametrize("spec", ["pop10", "powerup"])
def test_a_phone_shows_all_that_each_seat_holds(spec, tmp_path, visit, page_of):
    game = played(spec, 1, (0, 1))
    game = replace(game, times_ms=[12.3] * len(game.moves))
    page = visit(page_of(stored_games(tmp_path / "run", spec, "ab", [game])), "#game=1&move=2")
    page.set_viewport_size({"width": 375, "height": 700})
    fits = "all => all.map((e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 1)"
    assert page.eval_on_selector_all("#seats small", fits) == [True, True]


def test_a_tick_does_not_cover_a_disc(tmp_path, visit, page_of):
    game = played("powerup", 1, (0, 1), moves=["a", "b", "a", "b", "a", "c", "a"])
    run = stored_games(tmp_path / "run", "powerup", "ab", [game])
    with RunWriter.open(run) as writer:
        slip = Grade(0, -1, critical=True, held=("a", "anvil:a"))
        writer.add_grades([(1, [*[Grade(0, 0)] * 5, slip, Grade(1, 1)])])
    page = visit(page_of(run), "#game=1&move=6")
    ticks, discs = (page.evaluate(SHAPES, selector) for selector in (".held", ".disc"))
    assert len(ticks) == 2
    assert min(math.dist(tick[:2], disc[:2]) for tick in ticks for disc in discs) > 0.4


def test_the_rest_of_the_failures_open_in_place(tmp_path, visit, page_of):
    games = [record(at, (at, 0), (0, 1), end="crash", culprit=1) for at in range(1, 5)]
    run = stored(tmp_path / "run", "abcde", games, unranked=(Unranked("f", "did not start"),))
    page = visit(page_of(run))
    page.click("text=And 2 more")
    assert sorted(page.locator(".failures b:visible").all_inner_texts()) == list("bcdef")
