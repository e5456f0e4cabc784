"""How a user's game is drawn, in the page and in the terminal."""

import re

import pytest

from arena.cli.board import draw, legend
from arena.cli.play import legal_list, typed_moves
from arena.games import IllegalMoveError, replay
from arena.games.faults import RulesError
from arena.report.page import LARGEST_PAGE
from arena.rules.drawing import drawing_of
from drawn_games import LONG, PIECES, example, loaded, nim, placing
from legal_games import played, random_games, stored_games
from stored_runs import alter
from support import arena

MARKUP = "<img src=x onerror=alert(1)></script>\x1b[2J\ud800"
HOSTILE = f"""
    def label(self, move):
        return move + {MARKUP!r}

    def status(self):
        return {MARKUP!r}

    def holdings(self):
        return [{MARKUP!r}] * 2

    def describe(self, move):
        return super().describe(move)._replace(sentence={MARKUP!r})

    def __str__(self):
        return {MARKUP!r}

Placing.title = Placing.summary = Placing.notation = {MARKUP!r}
"""
GROWS_LATE = """
    def board_text(self):
        return super().board_text() + "/.." * (self.moves == ["a1", "b1", "a2", "b2", "d4"])
"""
ANYWHERE = """
from arena.sdk import Connect4, Connect4State

class Upside(Connect4):
    def start(self):
        return UpsideState(self)

class UpsideState(Connect4State):
    def board_text(self):
        return super().board_text()[::-1]

    def last_cells(self):
        return [(5 - row, 6 - column) for row, column in super().last_cells()]
"""
CENTRES = """(selector) => [...document.querySelectorAll(`#board ${selector}`)].map((shape) => {
  const box = shape.getBBox(), place = document.querySelector("#board svg").getScreenCTM().inverse();
  const middle = new DOMPoint(box.x + box.width / 2, box.y + box.height / 2);
  const at = middle.matrixTransform(shape.getScreenCTM()).matrixTransform(place);
  return [at.x, at.y];
})"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def show_page(tmp_path, visit, page_of):
    def show(game, *records):
        return visit(page_of(stored_games(tmp_path / "run", game.spec, "ab", records)), "#game=1")

    return show


@pytest.mark.parametrize(
    ("source", "shape", "columns", "rows", "has_drops"),
    [
        (placing(), "squares", "abcd", "4321", False),
        (placing(more="    def label(self, move): return move.upper()"), "squares", "ABCD", "4321", False),
        (placing(drawing={"shape": "frame", "rows": []}), "frame", "abcd", "", False),
        (placing(["44..", "...."]), "text", "", "", False),
        (placing(["....."]), "text", "", "", False),
        (placing(["...", "...."]), "text", "", "", False),
        (example("misere"), "frame", "abcdefg", "", True),
        (example("blocked").replace("def drawing", "def unused"), "frame", "abcdefg", "", True),
        (example("hex"), "hexagons", "abcdefg", "1234567", False),
        (ANYWHERE, "frame", "", "", False),
        (nim(), "text", "", "", False),
    ],
    ids=lambda value: None if len(str(value)) < 20 else "game",
)
def test_only_what_the_moves_bear_out_is_drawn(tmp_path, source, shape, columns, rows, has_drops):
    drawing = drawing_of(loaded(tmp_path, source))
    assert (drawing.shape, "".join(drawing.columns), "".join(drawing.rows)) == (shape, columns, rows)
    assert drawing.falls == drawing.in_columns == has_drops


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "must be a dictionary"),
        ({"shape": "rings"}, "`shape` must be one of squares"),
        ({"colums": "abcd"}, "Did you mean 'columns'?"),
        ({"columns": "abc"}, "a list of 4 labels"),
        ({"rows": ["\x1b", 2, 3, 4]}, "printable text"),
        ({"sides": {"top": 3}}, "a seat from 1 to 2"),
        ({"shape": "squares", "layout": "odd"}, "only with the shape hexagons"),
        ({"pieces": {"KK": {}}}, "one character"),
        ({"pieces": {"K": "king"}}, "must be a dictionary"),
        ({"pieces": {"K": {"colour": "url(x)"}}}, "#rrggbb"),
        ({"pieces": {"K": {"colour": "#ffffff\n"}}}, "#rrggbb"),
        ({"pieces": {"K": {"look": ["disc"]}}}, "must be one of disc"),
    ],
)
def test_bad_data_is_a_fault_with_its_line(tmp_path, data, cause):
    with pytest.raises(RulesError, match=rf"game\.py, line 8: in `drawing`, .*{re.escape(cause)}"):
        drawing_of(loaded(tmp_path, placing(drawing=data)))


def test_the_check_tests_the_drawing(tmp_path):
    (tmp_path / "bad.py").write_text(placing(drawing={"shape": "round"}))
    done = arena("run", "random", "greedy", "--game", "bad.py", cwd=tmp_path, status=2)
    assert "bad.py, line 8: in `drawing`" in done.stderr


def test_the_terminal_draws_hexagons_and_pieces(tmp_path):
    game = loaded(tmp_path, placing(["K.7", " .#"], {"shape": "hexagons", "pieces": {"K": PIECES["K"]}}))
    assert draw(replay(game, ["b1"])).plain.split("\n") == [
        "  2  K   .   7",
        "    1     [X]  #",
        "       a   b   c",
    ]
    assert legend(game) == "[X] last move   # blocked   K king"
    assert legend(loaded(tmp_path, nim())) == ""


def test_a_person_types_labels_and_moves_named_like_commands(tmp_path):
    (tmp_path / "long.py").write_text(LONG.replace("1199", "9"))
    typed = "moves\nboard\nRESIGN\ntake 3,  then PASS\nm3\n/resign\n"
    shown = arena("play", "--game", "long.py", "--people", 2, "--games", 1, input=typed, cwd=tmp_path).stdout
    assert "\nboard | resign | Take 3, Then Pass\n" in shown
    assert re.findall(r"\d\. . Human \d  (.*)", shown) == ["board", "resign", *["Take 3, Then Pass"] * 2]
    assert "  Move 4 " in shown
    assert "Resigned: X Human 1" in shown


def test_labels_that_are_alike(tmp_path):
    more = "    def label(self, move): return {'a1': 'Bx', 'a2': 'bx'}.get(move, 'Go')"
    state = loaded(tmp_path, placing(["..", ".."], more=more)).start()
    assert legal_list(state) == "bx | Go (b2) | Bx | Go (b1)"
    assert [typed_moves(state, line, {1}) for line in ("Bx", "bx", "B1")] == [["a1"], ["a2"], ["b1"]]
    with pytest.raises(IllegalMoveError, match="could be b2 or b1"):
        typed_moves(state, "go", {1})


def test_hexagons_are_where_the_rules_have_them(tmp_path, show_page):
    game = loaded(tmp_path, example("hex"))
    page = show_page(game, played(game.spec, 1, (0, 1)))
    rows = replay(game, played(game.spec, 1, (0, 1)).moves).board_text().split("/")
    for seat in "12":
        centres = page.evaluate(CENTRES, f".disc.seat-{seat} .face")
        places = {(row := round((y - 0.5) / 0.866), round(x - 0.5 - row / 2)) for x, y in centres}
        assert places == {(y, x) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == seat}
    assert page.locator("#board .label").all_text_contents() == [*"abcdefg1234567"]
    assert page.locator("#board .side").count() == 4


@pytest.mark.parametrize("shape", ["squares", "frame"])
def test_pieces_are_drawn_and_do_not_fall(tmp_path, show_page, shape):
    game = loaded(tmp_path, placing(["Kk*o", "$q# ", "....", "...."], {"shape": shape, "pieces": PIECES}))
    page = show_page(game, played(game.spec, 1, (0, 1)))
    assert page.locator("#board :is(.glyph, .writing)").all_text_contents() == ["K", "K", "+10", "q"]
    assert page.locator("#board .block").count() == 2
    assert page.locator("#board-key bdi").all_text_contents() == ["king", "the other king", "hole", "home"]
    page.click("#first")
    page.click("#forward")
    assert (page.locator("#board .last").count(), page.locator("#board .falling").count()) == (1, 0)


def test_a_long_game_as_text_is_small_and_exact(tmp_path, show_page):
    game = loaded(tmp_path, LONG)
    page = show_page(game, record := played(game.spec, 1, (0, 1)))
    assert (tmp_path / "report.html").stat().st_size < LARGEST_PAGE / 15
    for ply in (0, 1, 2, 3, 100, 1000, 1200):
        page.locator("#slider").fill(str(ply))
        assert page.locator("#board code").text_content() == str(replay(game, record.moves[:ply]))
    assert page.locator(".showpiece code").text_content().startswith("Move 1200")
    assert set(page.locator("#moves b").all_text_contents()) == {"board", "resign", "Take 3, Then Pass"}


def test_a_late_change_of_shape_makes_that_replay_text(tmp_path, show_page):
    game = loaded(tmp_path, placing(more=GROWS_LATE))
    moves = ["a1", "b1", "a2", "b2", "d4", "b3"]
    page = show_page(game, played(game.spec, 1, (0, 1), moves=moves), played(game.spec, 2, (1, 0)))
    for ply in range(7):
        page.locator("#slider").fill(str(ply))
        assert page.locator("#board code").text_content() == str(replay(game, moves[:ply]))
    page.click("#list [data-game='2']")
    assert page.locator("#board .tile").count() == 16
    assert draw(replay(game, moves[:5])).plain.split() == ["...1", "....", "12..", "12..", ".."]


def test_advice_uses_labels_and_names_no_column(tmp_path, visit, page_of):
    game = loaded(
        tmp_path, nim() + "\n    def label(self, move):\n        return move.replace('1', 'Take 1')\n"
    )
    record = played(game.spec, 1, (0, 1), moves=[*"33332232"])
    run = stored_games(tmp_path / "run", game.spec, "ab", [record])
    grades = ", ".join([*["null"] * 6, '{"before": 1, "after": -1, "held": ["1"], "seat": 1}', "null"])
    alter(run, "INSERT INTO grades VALUES (1, ?, 0)", f"[{grades}]")
    advice = ": 3 turns a win into a loss; Take 1 would have held."
    assert advice in arena("show", run, 1).stdout
    page = visit(page_of(run), "#game=1")
    assert advice in page.locator("#deciding").text_content()
    assert "Move 7, 3, turned a win into a loss. Better: Take 1." in " ".join(
        page.locator(".mistakes").text_content().split()
    )


@pytest.mark.parametrize("shape", ["squares", "text"])
def test_a_games_words_stay_text(tmp_path, show_page, shape):
    data = {"shape": shape, "key": "<img src=x>", "pieces": {"1": {"text": "<b>", "name": "<img src=x>"}}}
    game = loaded(tmp_path, placing(drawing=data, more=HOSTILE))
    page = show_page(game, played(game.spec, 1, (0, 1)))
    assert page.locator("img[src=x]").count() == 0
    assert "<img src=x" in page.locator("#now").text_content()
    shown = arena("show", tmp_path / "run", 1).stdout
    shown += arena("play", "--game", tmp_path / "game.py", "--people", 2, input="moves\na1\n").stdout
    assert "onerror" in shown
    assert "\x1b" not in shown


def test_a_strangers_run_says_why_it_has_no_boards(tmp_path, visit, monkeypatch):
    game = loaded(tmp_path, placing())
    run = stored_games(tmp_path / "run", game.spec, "ab", random_games(game.spec, 2), seats=2)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    arena("report", run)
    page = visit(run / "report.html", "#game=1")
    assert "arena report --game FILE adds them" in page.locator("#no-rules").inner_text()
    assert page.locator("#list a").count() == 2
