"""Suites, training data and the environment."""

import io
import json
import subprocess
from random import Random

import numpy as np
import psutil
import pytest

import arena as api
from arena.games import GAMES, load_game, replay
from support import ARENA, arena, exported, reference_data


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """`arena test` makes a run folder under results/."""
    monkeypatch.chdir(tmp_path)


def results(*arguments, status=0):
    return json.loads(arena("test", *arguments, "--json", status=status).stdout)


def test_the_bundled_suite_tells_engines_apart_and_gates():
    strong, weak = results("alphabeta-50k", "random", "--min", 60, status=3)
    assert strong["positions"] == 600
    assert strong["right"] > 450 > 300 > weak["right"]
    assert [stage["positions"] for stage in weak["stages"].values()] == [200] * 3
    assert len(weak["misses"]) == 600 - weak["right"]


def test_other_tools_suites_and_bad_ones(tmp_path):
    state, suite = replay(load_game("connect4"), "dcdcd"), tmp_path / "suite"
    line = {
        "board": [cell for row in state.rows() for cell in row],
        "score": 0,
        "move score": [-9, -9, -9, 0, -9, -9, -9],
    }
    suite.write_text(f"{json.dumps(line)}\r\n# a comment\r\n")
    assert results("greedy", "--suite", suite, "--min", 100)[0]["right"] == 1
    suite.write_text("44\n4444444\n")
    assert "line 2" in arena("test", "greedy", "--suite", suite, status=2).stderr
    suite.write_text("".join(reference_data("pons/L3_R1.txt").read_text().splitlines(True)[:50]))
    assert results("perfect", "--depth", 1, "--suite", suite)[0]["right"] == 50


@pytest.mark.parametrize("scores", ["", " -1 a=-1 b=-1 c=-1 d=-1 e=-1 f=-1 g=-1"])
def test_no_move_is_said_to_hold_a_lost_position(tmp_path, scores):
    (suite := tmp_path / "suite").write_text(f"d d c c e{scores}\n")
    (bot := tmp_path / "bot.py").write_text(
        "from arena.sdk import serve\n"
        "serve(lambda state: 1 / 0 if state.moves == list('ddcce') else state.legal_moves()[0])\n"
    )
    shown = arena("test", bot, "greedy", "--suite", suite).stdout
    assert "every move loses" in shown
    assert "held" not in shown
    assert "greedy missed" not in shown


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training") / "run"
    arena("run", "alphabeta:depth=2", "greedy", "--games", 4, "--seed", 1, "--no-report", "--out", folder)
    return folder


def test_an_engine_is_set_its_own_mistakes(run, tmp_path):
    (suite := tmp_path / "suite").write_text(arena("export", run, "--mistakes", "greedy").stdout)
    perfect, greedy = results("perfect", "greedy", "--depth", 1, "--suite", suite)
    assert perfect["right"] == perfect["positions"] > greedy["right"]


def test_arrays_hold_each_chosen_move_with_its_values(run):
    done = subprocess.run(
        [*ARENA, "export", run, "--format", "npz", "--solve"], capture_output=True, check=True
    )
    data, games = np.load(io.BytesIO(done.stdout)), exported(run)
    assert data["boards"].shape == (sum(len(game["moves"]) - 8 for game in games), 6, 7, 2)
    first = games[0]
    assert (data["boards"][1] == replay(load_game("connect4"), first["moves"][:9]).to_array()).all()
    assert "abcdefg"[data["played"][1]] == first["moves"][9]
    assert list(data["result"][:2]) == [2 * score - 1 for score in first["scores"]]
    solved = api.solve([first["moves"][:9]], weak=True)[list("abcdefg")]
    np.testing.assert_array_equal(data["values"][1], solved.to_numpy(float, na_value=np.nan)[0])


def test_solving_in_python():
    frame = api.solve(["4455", "d d d d d d"])
    assert (frame["score"][0], frame["c"][0], frame["d"].isna()[1]) == (18, 18, True)
    with pytest.raises(api.InputError, match="position 2"):
        api.solve(["4", "4444444"])


def test_a_verdict_for_programs(tmp_path):
    fields = json.loads(
        arena("compare", "greedy", "random", "--json", "--no-report", "--out", tmp_path).stdout
    )
    assert list(fields) == ["verdict", "elo", "low", "high", "games", "llr", "forfeits"]
    assert (api.load(tmp_path).answer, api.load(tmp_path).verdict) == (fields, "stronger")


def episode(env, seed):
    rng, seen, done = Random(seed), [env.reset(seed=seed)[0].tobytes()], False
    while not done:
        legal = np.flatnonzero(env.action_masks())
        assert [env.game.actions[action] for action in legal] == sorted(
            env.state.legal_moves(), key=env.game.actions.index
        )
        observation, reward, done, _, info = env.step(rng.choice(legal))
        assert observation in env.observation_space
        assert (info["action_mask"] == env.action_masks()).all()
        seen += [observation.tobytes(), reward]
    return seen


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("spec", [*GAMES, "roundfour:players=3"])
def test_every_game_is_an_environment(spec):
    from gymnasium.utils.env_checker import check_env

    env = api.env(spec, lambda state, rng: rng.choice(state.legal_moves()))
    check_env(env)
    assert episode(env, 1) == episode(env, 1) != episode(env, 2)


@pytest.mark.filterwarnings("ignore")
def test_an_engine_opponent_is_seeded_and_ends_with_the_environment():
    from gymnasium.utils.env_checker import check_env

    before = set(psutil.Process().children(recursive=True))
    env = api.env("connect4", "greedy")
    check_env(env)
    assert episode(env, 3) == episode(env, 3)
    assert episode(env, 3)[-1] == -1
    env.close()
    assert set(psutil.Process().children(recursive=True)) <= before


def test_the_planes_are_pettingzoos():
    planes = replay(load_game("connect4"), "a").to_array()
    assert (planes.shape, planes.sum(), planes[5, 0, 1]) == ((6, 7, 2), 1, 1)
