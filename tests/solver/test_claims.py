"""Grading claims only what it has proven."""

import io
import json
import subprocess
from random import Random

import numpy as np
import pytest

from arena import load
from arena.analysis.accuracy import Accuracy
from arena.analysis.proofs import Prover
from arena.analysis.training import mistakes_of
from arena.games import load_game
from arena.model import Conditions
from arena.model.grade import Grade, deciding_move
from arena.report.page.replays import replay_of
from arena.runner.grading import grade_run
from arena.store.reader import RunReader
from arena.store.records import all_games
from arena.store.sources import load_sources
from stored_runs import alter, record, stored
from support import ARENA, arena, exported


def game_of(moves, scores, number=1, **fields):
    return record(number, range(len(scores)), scores, opening=(), moves=list(moves), **fields)


def prover_of(game, nodes):
    """It stops after so many nodes, and never by the clock."""
    left = iter(range(nodes))
    return Prover(game, 1e9, lambda: next(left, None) is None)


def exhaustive(state, known):
    """The first seat's value. The limit on moves and the rule on repeats depend on the history."""
    if state.scores:
        return round(2 * state.scores[0]) - 1
    key = tuple(state.moves) if state.game.name == "popout" else state.key()
    if key not in known:
        values = (exhaustive(state.after(move), known) for move in state.legal_moves())
        known[key] = (max if state.to_move == 1 else min)(values)
    return known[key]


@pytest.mark.parametrize(
    "spec",
    ["connect4:4x4,connect=3", "powerup:4x3,connect=3,powers=double", "popout:3x3,connect=3,max_moves=10"],
)
def test_every_claim_agrees_with_exhaustive_search(spec):
    game, rng, known = load_game(spec), Random(1), {}
    held = slower = 0
    for _ in range(60):
        state = game.start()
        while not state.scores:
            move, sign = rng.choice(state.legal_moves()), 3 - 2 * state.to_move
            prover = prover_of(game, rng.choice([10, 30, 100, 300]))
            if len(state.moves) > 2 and (grade := prover.grade_move(state, move)):
                values = {each: sign * exhaustive(state.after(each), known) for each in state.legal_moves()}
                best = max(values.values())
                assert grade.before in (None, best)
                assert grade.after in (None, values[move])
                assert grade.critical in (None, min(values.values()) < best)
                assert all(values[each] == best >= 0 for each in grade.held)
                assert bool(grade.slower) == (grade.before is None)
                held, slower = held + len(grade.held), slower + len(grade.slower)
            state.play(move)
    assert min(held, slower) > 5


@pytest.mark.parametrize("seats", [3, 4])
def test_with_several_rivals_a_move_is_marked_only_if_another_does_better(seats):
    game, rng, marked = load_game(f"roundfour:players={seats}"), Random(2), 0
    for _ in range(4):
        state = game.start()
        while not state.scores:
            move, seat = rng.choice(state.legal_moves()), state.to_move
            if (grade := prover_of(game, 40).grade_move(state, move)) and grade.before is None:
                marked += 1
                assert grade.slower
                assert not grade.held
                for other in map(state.after, grade.slower):
                    assert other.scores[seat - 1] if other.scores else not other.winning_moves()
            state.play(move)
    assert marked


def test_a_deciding_move_needs_its_own_values_and_those_after_it():
    game, won, lost = game_of("abcd", (0, 1)), Grade(1, 1), Grade(-1, -1)
    assert deciding_move(game, [Grade(0, -1), won, lost, won]).ply == 1
    assert deciding_move(game, [Grade(None, -1), won, lost, won]) is None
    assert deciding_move(game, [Grade(0, -1), None, None, won]) is None


@pytest.fixture
def overclaimed(tmp_path):
    """Move 6 has a stored grade that says of moves which were only not seen to lose that they held."""
    stored(tmp_path, "xy", [game_of("abababa", (1, 0))])
    grades = [*[None] * 5, {"before": None, "after": -1, "critical": True, "held": ["a"], "seat": 2}]
    grades.append({"before": 1, "after": 1})
    alter(tmp_path, "INSERT INTO grades VALUES (1, ?, 0)", json.dumps(grades))
    return tmp_path


def test_a_stored_grade_claims_no_more_than_its_values_show(overclaimed):
    shown = arena("show", overclaimed, 1, "--brief").stdout
    assert ": column b walks into a forced loss; column a would not have lost as soon." in shown
    assert "may have been lost already" in shown
    assert "held" not in shown
    assert "deciding" not in shown
    [game] = exported(overclaimed)
    assert (game["grades"][5], game["critical"][5], game["held"]) == ({"before": None, "after": -1}, None, [])
    assert load(overclaimed).moves["after"][5] == -1
    assert list(mistakes_of(overclaimed, "y")) == []


def test_an_imported_grade_claims_no_more_either(overclaimed):
    [game] = exported(overclaimed)
    (path := overclaimed / "games.jsonl").write_text(
        json.dumps(game | {"held": ["a"], "critical": [True] * 7})
    )
    [played] = all_games(load_sources([path]))
    assert played.grades[5] == Grade(None, -1, slower=("a",))


def test_half_a_grade_in_a_solved_game_is_unknown_and_is_tried_again(overclaimed):
    with RunReader(overclaimed) as run:
        (accuracy := Accuracy(2, load_game("connect4"))).add(1, (0, 1), run.game(1), run.grades(1))
    assert (accuracy.engines[1].total.mistakes, accuracy.engines[1].unknown) == (0, 3)
    grades = [{"before": None, "after": -1}, *[{"before": 1, "after": 1}] * 6]
    alter(overclaimed, "UPDATE grades SET grades = ?", json.dumps(grades))
    assert grade_run(overclaimed, jobs=1, budget=1e-3, quiet=True) == 1


def test_an_imported_mistake_is_its_movers_where_seats_do_not_alternate():
    game = load_game("roundfour:players=3")
    state = game.start()
    for _ in range(3):
        state.play(state.legal_moves()[0])
    played, grades = game_of(state.moves, (1, 0, 0)), [None, None, Grade(1, -1)]
    (accuracy := Accuracy(3, game)).add(1, (0, 1, 2), played, grades)
    assert [len(engine.worst) for engine in accuracy.engines] == [0, 0, 1]
    assert replay_of(played, grades, game, [0, 1, 2]).deciding == 3


@pytest.fixture
def forfeited(tmp_path):
    """In game 1, the second seat fails to block and then the first crashes. Game 2 is played out."""
    games = [game_of("ababac", (0, 1), end="crash", culprit=1), game_of("abababa", (1, 0), number=2)]
    games.append(game_of("ababacd", (1, 0), number=3, end="time", culprit=2))
    return stored(tmp_path, "xy", games, conditions=Conditions(game="connect4:5x4"))


def test_the_forfeit_decided_the_game_and_its_mistakes_still_count(forfeited):
    table = arena("grade", forfeited).stdout
    assert table.rstrip().endswith(" 2")
    for game in (1, 3):
        shown = arena("show", forfeited, game, "--brief").stdout
        assert "The forfeit decided this game." in shown
        assert "?? turns" in shown
        assert "deciding" not in shown
    assert [bool(game["held"]) for game in exported(forfeited)] == [False, True, False]
    assert any("game 3" in line for line in mistakes_of(forfeited, "x"))


@pytest.mark.parametrize("options", [[], ["--solve"]])
def test_training_data_leaves_out_forfeited_games(forfeited, options):
    done = subprocess.run([*ARENA, "export", forfeited, "--format", "npz", *options], capture_output=True)
    data = np.load(io.BytesIO(done.stdout))
    assert (data["game"].tolist(), data["result"].tolist()) == ([2] * 7, [1, -1, 1, -1, 1, -1, 1])
    assert {len(array) for array in data.values()} == {7}
    assert b"Left out 2 forfeited games" in done.stderr


def test_a_suite_of_mistakes_has_no_format(forfeited):
    assert "no --format" in arena("export", forfeited, "--mistakes", "x", "--format", "csv", status=2).stderr


def test_training_data_of_nothing_but_forfeits_is_empty(tmp_path):
    stored(tmp_path, "xy", [game_of("ab", (0, 1), end="crash", culprit=1)])
    done = subprocess.run([*ARENA, "export", tmp_path, "--format", "npz"], capture_output=True, check=True)
    assert np.load(io.BytesIO(done.stdout))["boards"].shape == (0, 6, 7, 2)
