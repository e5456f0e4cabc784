"""A marking gives up on a bot that keeps hanging, and does not score its own opponent's failures."""

import csv
from pathlib import Path
from random import Random

import pytest
from msgspec import structs

from arena.competitions.marking.hangs import HangLimit
from arena.model import Job, Limit, Record
from arena.model.roles import Opponent
from stored_runs import tournament
from support import arena, exported

SLEEPER = """import time
from arena.sdk import serve
serve(lambda state: state.legal_moves()[0] if len(state.moves) < 4 else time.sleep(600))
"""
TERMS = ["--depth", 1, "--hang", 0.5, "--no-sandbox", "--no-report", "--out", "marks"]
JOBS = [Job(at + 1, at // 2 + 1, (1, 0) if at % 2 else (0, 1), ()) for at in range(24)]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_under(limit):
    run = tournament("ab")
    opponent, bot = (structs.replace(engine, limit=limit) for engine in run.engines)
    return structs.replace(run, engines=(structs.replace(opponent, role=Opponent(50)), bot))


def games(late):
    """The bot wins every game but those in which it is late."""
    for at, job in enumerate(JOBS):
        seat = job.players.index(1) + 1
        scores = tuple(float((each == seat) != (at in late)) for each in (1, 2))
        yield (
            Record(job, [], [], scores, "time", culprit=seat)
            if at in late
            else Record(job, [], [], scores, "win")
        )


def row():
    with open("marks/marks.csv", encoding="utf-8-sig") as file:
        [only] = csv.DictReader(file)
    return only


@pytest.mark.parametrize(
    ("limit", "late", "played"),
    [
        (Limit(depth=2), {1, 4, 9, 20}, 10),
        (Limit(depth=2), {1, 4}, 24),
        (Limit(movetime=2000, bank=60_000), {1, 4, 9}, 10),
        (Limit(movetime=100), {0, 1, 2, 3, 4, 6, 7, 20}, 24),
        (Limit(movetime=100), {2, 3, 4, 5, 6, 7}, 8),
    ],
)
def test_the_same_games_count_in_any_order_and_after_any_resume(limit, late, played):
    run, records = run_under(limit), list(games(late))
    in_order = HangLimit(run, [], print).settle(records)
    assert in_order[:played] == records[:played]
    assert all(each.culprit and "given up on" in each.detail for each in in_order[played:])
    for seed in range(30):
        rng = Random(seed)
        stored = HangLimit(run, [], print).settle(rng.sample(records, 21))
        rest = rng.sample(records[len(stored) :], 24 - len(stored))
        assert stored + HangLimit(run, stored, print).settle(rest) == in_order


def test_a_bot_that_keeps_hanging_is_given_up_on():
    Path("sleeper.py").write_text(SLEEPER)
    arena("mark", "sleeper.py", "--against", "random=50", "--games", 10, "--jobs", 2, *TERMS)
    arena("resume", "marks", "--games", 24, "--jobs", 1, "--no-report")
    assert ["given up on" in game["detail"] for game in exported("marks")] == [False] * 3 + [True] * 21
    assert (row()["status"], row()["random"], row()["forfeits"]) == ("marked", "0.0", "24")
    # Only a game that a referee played is logged. The second worker may have run a little ahead.
    assert Path("marks/arena.log").read_text().count("forfeits (time)") <= 10
    page = Path("marks/feedback/sleeper.html").read_text()
    assert "random</bdi> your bot hung in 3 games, so it forfeited the rest without playing." in page
    assert "was not played" not in page
    assert exported("marks")[-1]["detail"].startswith("hung in 3 games against this opponent")


@pytest.mark.parametrize("failure", ["time.sleep(600)", "1 / 0"])
def test_an_opponent_that_fails_earns_nobody_a_pass(failure):
    Path("teachers.py").write_text(SLEEPER.replace("time.sleep(600)", failure))
    Path("bot.py").write_text(SLEEPER.replace("< 4", "< 99"))
    done = arena("mark", "bot.py", "--against", "teachers.py=50", "--jobs", 1, *TERMS, status=1)
    assert "The opponent teachers keeps forfeiting" in done.stderr
    assert row()["status"] == "unfinished"
    assert not any(game.get("culprit") for game in exported("marks"))
