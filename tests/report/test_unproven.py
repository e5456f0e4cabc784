"""The pages claim only what grading has proven."""

import json

import pytest
from playwright.sync_api import expect

from arena.analysis.answer import Feedback, Handouts
from arena.model import Conditions
from arena.model.people import Person
from arena.report.handouts import write_handouts
from stored_runs import alter, record, stored


@pytest.fixture
def run(tmp_path):
    """Game 1 has a grade that overstates what held. In game 2 the second seat errs, and then crashes."""
    games = [
        record(1, (0, 1), (1, 0), opening=(), moves=list("abababa")),
        record(
            2, (0, 1), (1, 0), opening=(), moves=list("ababacd"), end="crash", culprit=2, detail="it ended"
        ),
    ]
    folder = stored(tmp_path / "run", "xy", games, conditions=Conditions(game="popout"))
    for game, before in ((1, None), (2, 0)):
        grades = [*[None] * 5, {"before": before, "after": -1, "critical": True, "held": ["a"]}, None]
        alter(folder, "INSERT INTO grades VALUES (?, ?, 0)", game, json.dumps(grades))
    return folder


def test_a_move_that_was_not_seen_to_lose_is_not_said_to_hold(run, page_of, visit):
    page = visit(page_of(run), "#game=1&move=6")
    expect(page.locator("#now")).to_contain_text(
        "Column a would not have lost as soon, but the position may have"
    )
    expect(page.locator("#now")).not_to_contain_text("held")
    expect(page.locator("#deciding")).to_have_text("No single move is known to have decided this game.")
    expect(page.locator("#board .held")).to_have_count(0)
    expect(page.locator(".mistakes a[href^='#game=1']")).not_to_contain_text("Better")


def test_a_mistake_in_a_forfeited_game_is_shown_but_did_not_decide_it(run, page_of, visit):
    page = Feedback(Person(name="y"), "", names={1: "y", 0: "x"}, games=[1, 2], graded=[1, 2], played=2)
    write_handouts(Handouts(files={}, pages=[page]), run)
    captions = {
        page_of(run): "Move 6, column c, turned a draw into a loss",
        run / "feedback/y.html": "Move 6, column c, turned a draw into a loss",
    }
    for path, caption in captions.items():
        page = visit(path, "#game=2&move=6")
        expect(page.locator("#now")).to_contain_text("Column a would have held")
        expect(page.locator("#deciding")).to_have_text("The forfeit decided this game.")
        expect(page.locator("#moves")).not_to_contain_text("deciding")
        expect(page.locator(".mistakes a").first).to_contain_text(caption)
