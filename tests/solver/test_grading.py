"""Grading games, and what is made of the grades."""

import shlex
import signal
import subprocess

from arena import grade, load
from arena.analysis.accuracy import Accuracy
from arena.analysis.grading import Grader
from arena.games import load_game
from arena.model import Conditions
from arena.model.grade import Grade, deciding_move
from arena.runner.grading import grade_run
from arena.solver.searcher import new_table
from arena.solver.solving import Solver
from arena.store.reader import RunReader
from arena.store.records import all_games
from arena.store.sources import load_sources
from plain_search import plain_move_score, quiet_positions
from stored_runs import record, stored
from support import ARENA, arena, exported, started

SMALL = "connect4:5x4"


def game_of(moves, scores, opening=0, number=1, **fields):
    return record(number, (0, 1), scores, opening=tuple(moves[:opening]), moves=moves[opening:], **fields)


def grades_in(folder):
    with RunReader(folder) as run:
        return [run.grades(game_id) for game_id in run.stored_ids()]


def test_grades_agree_with_plain_search():
    game, known, decided = load_game(SMALL), {}, 0
    grader = Grader(Solver(game, new_table(16)), 60, lambda: False)
    for state in quiet_positions(game, 10, 30):
        expected, holding = [], {}
        while not state.scores:
            values = {
                move: max(-1, min(1, plain_move_score(state, move, known))) for move in state.legal_moves()
            }
            best, move = max(values.values()), state.legal_moves()[len(state.moves) % len(values)]
            expected.append((best, values[move], min(values.values()) < best))
            state.play(move)
            holding[len(state.moves)] = tuple(move for move, value in values.items() if value == best)
        played = game_of(state.moves, state.scores, opening=10)
        grades = grader.grade(played)
        assert [(grade.before, grade.after, grade.critical) for grade in grades[10:]] == expected
        if mistake := deciding_move(played, grades):
            decided += 1
            assert mistake.held == holding[mistake.ply]
            assert all(grade.before == grade.after for grade in grades[mistake.ply :])
    assert decided > 10


def test_accuracy_counts_critical_moves_after_the_opening():
    grades = [Grade(1, -1), Grade(1, 1, True), Grade(-1, -1, False), Grade(1, 0), Grade(0, -1), None]
    played, accuracy = game_of("abcabc", (0, 1), opening=1), Accuracy(3, load_game("connect4:3x3"))
    accuracy.add(7, (2, 0), played, grades)
    second, idle, first = accuracy.engines
    assert (second.total.accuracy, second.total.wins_thrown, second.unknown) == (0.5, 1, 1)
    assert [stage.accuracy for stage in second.stages] == [1, 0, None]
    assert (first.total.moves, first.total.critical, first.total.draws_thrown) == (2, 1, 1)
    assert [(game, mistake.ply) for game, mistake in first.worst] == [(7, 5)]
    assert idle.total.accuracy is None
    assert accuracy.stage_labels == ["1-3", "4-6", "7-9"]


def test_no_move_decides_a_forfeited_game():
    grades = [Grade(1, -1)]
    assert deciding_move(game_of("a", (0, 1)), grades).ply == 1
    assert deciding_move(game_of("a", (0, 1), end="time", culprit=1), grades) is None
    assert deciding_move(game_of("a", (1, 0), end="time", culprit=2), grades) is None


def test_from_a_run_to_the_position_that_lost_a_game(tmp_path):
    options = ["--game", SMALL, "--games", 8, "--seed", 1, "--depth", 1, "--jobs", 1, "--no-report"]
    done = arena("run", "perfect", "mcts:nodes=3", *options, "--grade", "--out", "run", cwd=tmp_path)
    assert ["perfect", "100.0%"] in [line.split()[:2] for line in done.stdout.splitlines()]
    games = exported(tmp_path / "run")
    for game in games:
        assert all(each.keys() == {"before", "after"} for each in game["grades"])
        assert game["grades"][-1]["after"] == 2 * game["scores"][(len(game["moves"]) - 1) % 2] - 1

    shown = arena(*shlex.split(done.stdout.rpartition("gave away: arena")[2]), cwd=tmp_path).stdout
    assert "would have held" in shown
    asked = arena(*shlex.split(shown.splitlines()[-1])[1:]).stdout
    ply = shown.partition("The deciding move is ")[2].partition(",")[0]
    assert f"{ply}. " in asked
    assert asked.splitlines()[-1].startswith("That ")

    (tmp_path / "games.jsonl").write_text(arena("export", tmp_path / "run").stdout)
    imported = [played.grades for played in all_games(load_sources([tmp_path / "games.jsonl"]))]
    assert imported == grades_in(tmp_path / "run")


def test_unknown_moves_are_tried_again_only_with_a_budget(tmp_path):
    stored(tmp_path, "ab", [game_of("aaggddaaggdda", (1, 0), end="time", culprit=2)])
    assert grade_run(tmp_path, jobs=1, budget=1e-9, quiet=True) == 1
    [grades] = grades_in(tmp_path)
    assert grades[0] == Grade(1, -1, True, held=("d",))
    assert None in grades
    assert grade_run(tmp_path, jobs=1, budget=None, quiet=True) == 0
    assert grade(tmp_path, budget=60, quiet=True).moves["before"].notna().all()
    assert len(load(tmp_path).moves) == 13


def test_an_interrupted_grading_keeps_what_it_has(tmp_path):
    games = [game_of("abababa", (1, 0)), game_of("e", (1, 0), number=2, end="time", culprit=2)]
    stored(tmp_path, "ab", games, conditions=Conditions(game="connect4:8x7"))
    grade_run(tmp_path, jobs=2, budget=1e-3, quiet=True)
    before = grades_in(tmp_path)
    command = [*ARENA, "grade", tmp_path, "--budget", "1e6"]
    with started(command, stderr=subprocess.PIPE, text=True) as grading:
        try:
            assert grading.stderr.readline() == "Grading 2 games.\n"
        finally:
            grading.send_signal(signal.SIGINT)
        assert "To go on: arena grade" in grading.stderr.read()
    assert grading.returncode == 130
    assert grades_in(tmp_path) == before
    assert before[0][-1] == Grade(1, 1, before[0][-1].critical)
