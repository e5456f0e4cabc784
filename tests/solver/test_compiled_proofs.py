"""The compiled search for forced wins, against the referee's rules."""

import signal
import subprocess
from collections import Counter
from itertools import count
from random import Random
from time import sleep

import psutil
import pytest

from arena.analysis import proofs
from arena.analysis.compiled_wins import CompiledWinSearch
from arena.analysis.forced_wins import WinSearch
from arena.analysis.proofs import Prover
from arena.games import load_game, replay
from arena.model import Conditions
from arena_engines import has_compiled_rules
from arena_engines.heuristics import heuristic_for
from stored_runs import record, stored
from support import ARENA, arena, exported, started

SMALL_RINGS = "roundfour:rings=21/1121/12/2111"


def wander(game, rng):
    """Yield the positions of a game whose players put off its end, and at times like to repeat themselves."""
    state, seen, nostalgia = game.start(), set(), rng.choice([0, 0.5, 0.9])
    builder = rng.randint(1, game.seats)  # Among several seats, chance alone seldom makes a threat.
    while not state.scores and len(state.moves) < 90:
        yield state
        seen.add(state.key())
        children = [state.after(move) for move in state.legal_moves()]
        children = [child for child in children if not child.scores] or children
        repeats = [child for child in children if child.key() in seen]
        if repeats and rng.random() < nostalgia:
            children = repeats
        elif state.to_move == builder:
            children = [max(children, key=lambda child: heuristic_for(game).evaluate(child, builder))]
        state = rng.choice(children)


def winners(state, plies, known):
    """The seats that can force a win within `plies`, by trying every line under the referee's own rules."""
    if state.scores or not plies:
        return {seat for seat, score in enumerate(state.scores or (), 1) if score == 1}
    key = state.key(), plies, len(state.moves), frozenset(Counter(getattr(state, "seen", ())).items())
    if key not in known:
        each = [winners(state.after(move), plies - 1, known) for move in state.legal_moves()]
        known[key] = set.intersection(*each) | set.union(*each) & {state.to_move}
    return known[key]


def compare_with_python(spec, plies, positions, seed=1):
    game, rng, wins = load_game(spec), Random(seed), 0
    compiled, plain = CompiledWinSearch(game, bool), WinSearch(thorough=True)
    states = (state for _ in count() for state in wander(game, rng))
    for _, state in zip(range(positions), states, strict=False):
        for seat in range(1, game.seats + 1):
            for depth in rng.sample(range(plies + 1), 2):
                is_won = bool(plain.forces_win(state, seat, depth))
                assert bool(compiled.forces_win(state, seat, depth)) == is_won, (state.moves, seat, depth)
                wins += is_won
    return wins


WIDE_CASES = [
    ("roundfour", 3, 70),
    ("roundfour:players=4", 3, 70),
    ("roundfour:rings=222/212121/212121/212121", 4, 100),
    (f"{SMALL_RINGS},chips=5", 6, 200),
    (f"{SMALL_RINGS},players=3,chips=5", 7, 250),
    (f"{SMALL_RINGS},players=4,chips=4", 6, 150),
    ("popout", 5, 150),
    ("popout:4x4", 7, 300),
    ("pop10:target=3", 6, 200),
    ("pop10:4x4,target=2", 10, 300),
    ("powerup", 3, 150),
    ("powerup:5x4", 4, 150),
]


@pytest.mark.parametrize(("spec", "plies", "positions"), WIDE_CASES)
def test_it_finds_just_the_wins_that_python_finds(spec, plies, positions):
    assert compare_with_python(spec, plies, positions) > 5


def compare_with_every_line(spec, plies, games, seed=1):
    game, rng, answers = load_game(spec), Random(seed), Counter()
    search = CompiledWinSearch(game, bool)
    for _ in range(games):
        known = {}
        for state in wander(game, rng):
            if (left := getattr(game, "max_moves", 16) - len(state.moves)) > plies:
                continue
            for seat in range(1, game.seats + 1):
                can_win = seat in winners(state, left if hasattr(game, "max_moves") else 99, known)
                assert search.forces_win(state, seat, 2) in (None, can_win), (state.moves, seat)
                assert search.forces_win(state, seat, 99) == can_win, (state.moves, seat)
                answers[can_win] += 1
    return answers


SMALL_CASES = [
    ("popout:4x4,max_moves=20", 5, 10),
    ("popout:5x1,max_moves=16", 8, 10),
    ("pop10:4x4,target=3,max_moves=30", 9, 10),
    ("powerup:4x4,powers=bomb", 5, 10),
    ("roundfour:rings=21/11/12/21,chips=4,max_moves=13", 5, 8),
    ("roundfour:rings=2/21/12/21,players=3,chips=4,max_moves=14", 4, 20),
]


@pytest.mark.parametrize(("spec", "plies", "games"), SMALL_CASES)
def test_wins_and_draws_are_those_of_exhaustive_search(spec, plies, games):
    answers = compare_with_every_line(spec, plies, games)
    assert answers[True]
    assert answers[False]


@pytest.mark.parametrize(
    "spec", ["popout:5x1", "popout:6x1", "popout:5x2", "popout:4x4", "roundfour:rings=21/11/12/21,chips=4"]
)
def test_what_the_table_keeps_holds_after_any_history(spec):
    game, rng = load_game(spec), Random(1)
    used, fresh = CompiledWinSearch(game, bool), CompiledWinSearch(game, bool)
    for state in (state for _ in range(12) for state in wander(game, rng)):
        fresh.forget()
        for seat in (1, 2):
            is_won = bool(fresh.forces_win(state, seat, 11))
            assert bool(used.forces_win(state, seat, 11)) == is_won, (state.moves, seat)


def played_out(game, seed):
    *_, last = wander(game, Random(seed))
    return record(seed, (0, 1), (0.5, 0.5), opening=(), moves=last.moves)


@pytest.mark.parametrize("spec", ["roundfour", "popout"])
def test_default_grades_depend_on_neither_the_clock_nor_earlier_games(spec, monkeypatch):
    game = load_game(spec)
    monkeypatch.setattr(proofs, "PROOF_NODES", 3000)
    grades = Prover(game, None, bool).grade(played_out(game, 1))
    assert None in grades
    assert any(grades)
    monkeypatch.setattr(proofs, "thread_time", count(step=1000).__next__)
    prover = Prover(game, None, bool)
    prover.grade(played_out(game, 2))
    assert prover.grade(played_out(game, 1)) == grades


def test_a_long_search_ends_with_its_budget_or_when_it_is_abandoned():
    game, asked = load_game("roundfour"), count()
    assert Prover(game, 0.01, bool).grade_move(game.start(), "a1") is None
    assert Prover(game, 1e9, lambda: next(asked) > 100).grade_move(game.start(), "a1") is None


def test_ctrl_c_stops_the_proofs_on_every_thread(tmp_path):
    game = load_game("roundfour")
    CompiledWinSearch(game, bool)  # So that the command has nothing to compile.
    games = [played_out(game, seed) for seed in (1, 2)]
    stored(tmp_path, "xy", games, conditions=Conditions(game=game.spec))
    command = [*ARENA, "grade", tmp_path, "--budget", "1000", "--jobs", "2"]
    with started(command, stderr=subprocess.PIPE, text=True) as grading:
        try:
            assert grading.stderr.readline() == "Grading 2 games.\n"
            process = psutil.Process(grading.pid)
            while (
                sum(thread.user_time > 0.05 for thread in process.threads() if thread.id != grading.pid) < 2
            ):
                sleep(0.02)
        finally:
            grading.send_signal(signal.SIGINT)
        assert "To go on: arena grade" in grading.stderr.read()
    assert grading.returncode == 130


@pytest.mark.parametrize(("spec", "moves"), [("popout:9x7", "aabbccd"), ("popout:connect=3", "aabbc")])
def test_a_board_without_compiled_rules_is_graded_in_python(spec, moves):
    game = load_game(spec)
    assert not has_compiled_rules(game)
    assert Prover(game, 60, bool).grade_move(replay(game, moves[:-1]), moves[-1]).after == 1


def test_a_smaller_budget_loses_no_stored_proof(tmp_path):
    run = tmp_path / "run"
    arena(
        "run", "greedy", "random", "--game", "popout", "--games", 4, "--seed", 1, "--no-report", "--out", run
    )
    arena("grade", run)
    graded = exported(run)
    assert "Graded" in arena("grade", run, "--budget", 0.00001).stderr
    for before, after in zip(graded, exported(run), strict=True):
        assert all(new for old, new in zip(before["grades"], after["grades"], strict=True) if old)
