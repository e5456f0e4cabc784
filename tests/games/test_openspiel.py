"""OpenSpiel's games: their specs, their results beside a replay in pyspiel, and their arrays."""

import json
import os
import subprocess
from random import Random

import numpy as np
import pyspiel
import pytest

import arena as api
import networks
from arena.errors import InputError
from arena.games import IllegalMoveError, load_game, replay
from arena.games.openspiel_specs import playable_names
from arena.rules.accepting import accept
from arena.rules.checking import Effort, steps_of
from entering import SHELL_BOT
from support import ARENA, arena, exported, program

NAMES = playable_names()


def assert_same_in_pyspiel(record, name, **parameters):
    state = pyspiel.load_game(name, parameters).new_initial_state()
    first = state.current_player()
    for move in record["moves"]:
        state.apply_action_with_legality_check(int(move))
    returns = state.returns()[first:] + state.returns()[:first]
    assert state.is_terminal()
    assert record["culprit"] is None
    assert [score > 0 for score in record["scores"]] == [each == max(returns) for each in returns]
    assert sum(record["scores"]) == pytest.approx(1)


def test_31_games_fit_the_scope():
    assert len(NAMES) == 31
    assert "ultimate_tic_tac_toe" in arena("list", "games").stdout


@pytest.mark.parametrize("name", NAMES)
def test_a_run_has_the_results_of_a_replay_in_pyspiel(name, tmp_path):
    options = {"game": f"openspiel:{name}", "games": 2, "seed": 1, "depth": 1, "jobs": 1}
    api.run(["random", "random"], out=tmp_path / "run", no_report=True, quiet=True, **options)
    records = exported(tmp_path / "run")
    assert len(records) == 2
    for record in records:
        assert_same_in_pyspiel(record, name)


@pytest.mark.parametrize("name", NAMES)
def test_every_game_keeps_to_the_contract(name):
    game = load_game(f"openspiel:{name}")
    for _, step in steps_of(game, Effort(1, 200, 20)):
        step()
    state = game.start()
    state.play(state.legal_moves()[0])
    assert "\x1b" not in str(state)
    assert state.to_array().ndim == 3


def test_seat_1_moves_first_and_moves_have_labels():
    state = load_game("openspiel:chess").start()
    for label in ("f3", "e5", "g4", "Qh4#"):
        state.play(next(move for move in state.legal_moves() if state.label(move) == label))
    assert state.scores == (0, 1)


@pytest.mark.parametrize("move", ["9", "-1", "04", "x", "4", ""])
def test_an_illegal_move_never_reaches_openspiel(move):
    with pytest.raises(IllegalMoveError):
        replay(load_game("openspiel:tic_tac_toe"), ["4", move])


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("OpenSpiel: Hex, swap=True, board_size=07", "hex,board_size=7,swap=true"),
        ("openspiel@2.0.2:hex,board_size=11,swap=false", "hex"),
        ("openspiel:hex,num_cols=7,board_size=7", "hex,board_size=7"),
        ("openspiel:hex,num_cols=11,board_size=7", "hex,board_size=7,num_cols=11"),
        ("openspiel:go,komi=6,board_size=9,max_game_length=162", "go,board_size=9,komi=6.0"),
        ("openspiel:quoridor,wall_count=10,ansi_color_output=true", "quoridor"),
        ("openspiel:nim,pile_sizes=2;3", "nim,pile_sizes=2;3"),
    ],
)
def test_a_game_has_one_spec(typed, canonical, capfd):
    assert load_game(typed) is load_game(f"openspiel:{canonical}")
    assert load_game(typed).spec == f"openspiel:{canonical}"
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("openspiel", "name a game"),
        ("openspeil:hex", "Did you mean .openspiel"),
        ("openspiel:otello", "Did you mean .othello"),
        ("openspiel:hex,boardsize=7", "Did you mean .board_size"),
        ("openspiel:hex,7", "expected key=value"),
        ("openspiel:hex,swap=true,swap=true", "given twice"),
        ("openspiel:othello,size=6", "has no parameters"),
        ("openspiel:backgammon", "backgammon has chance"),
        ("openspiel:chess,chess960=true", "chess has chance"),
        ("openspiel:phantom_ttt", "has hidden information"),
        ("openspiel:matrix_rps", "has simultaneous moves"),
        ("openspiel:morpion_solitaire", "has only one player"),
        ("openspiel:chinese_checkers,players=6", "2 to 4 seats"),
        ("openspiel:efg_game,filename=game.efg", "from a file"),
        ("openspiel:misere,game=hex()", "from another game"),
        ("openspiel:antichess,fen=8", "fen cannot be set"),
        ("openspiel:hex,board_size=100000", "from 2 to 19"),
        ("openspiel:hex,board_size=-3", "from 2 to 19"),
        ("openspiel:hex,num_rows=2,swap=true", "unless the board is square"),
        ("openspiel:quoridor,players=3", "gives wins to the wrong player"),
        ("openspiel:go,komi=nan", "komi must be a number"),
        ("openspiel:gomoku,dims=4", "50,625 cells"),
        ("openspiel:nim,pile_sizes=99999999", "from 1 to 99"),
        ("openspiel:amazons,board_size=7", "OpenSpiel refuses these parameters"),
        ("openspiel@1.6:hex", "OpenSpiel 1.6, and 2.0.2 is installed"),
    ],
)
def test_a_bad_spec_gets_one_message(spec, message, capfd):
    with pytest.raises(InputError, match=message):
        load_game(spec)
    assert capfd.readouterr().err == ""


def test_another_release_is_another_game(monkeypatch):
    monkeypatch.setattr(pyspiel, "__version__", "2.1.0")
    load_game.cache_clear()
    try:
        assert accept("openspiel:y,board_size=5").spec == "openspiel@2.1.0:y,board_size=5"
        with pytest.raises(InputError, match=r"OpenSpiel 2\.0\.2, and 2\.1\.0 is installed"):
            load_game("openspiel:y,board_size=5")
    finally:
        load_game.cache_clear()


def test_every_kind_of_bot_plays_in_the_sandbox(tmp_path):
    program("bwrap")
    (tmp_path / "first.sh").write_text(SHELL_BOT)
    (tmp_path / "first.sh").chmod(0o755)
    arena("new", "mine.py", cwd=tmp_path)
    options = [
        "--game",
        "openspiel:chinese_checkers,players=3,max_moves=30",
        "--nodes",
        2,
        "--games",
        3,
        "--seed",
        1,
        "--no-report",
    ]
    arena("run", "first.sh", "mine.py", "greedy", "--sandbox", "--out", "run", *options, cwd=tmp_path)
    for record in exported(tmp_path / "run"):
        assert_same_in_pyspiel(record, "chinese_checkers", players=3, max_moves=30)


def test_a_run_is_read_without_openspiel(tmp_path):
    options = ["--game", "openspiel:mancala", "--nodes", 5, "--games", 2, "--out", "run", "--no-report"]
    arena("run", "mcts", "alphabeta", *options, cwd=tmp_path)
    (tmp_path / "absent").mkdir()
    (tmp_path / "absent/pyspiel.py").write_text("raise ImportError")
    without = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(tmp_path / "absent")}}
    assert "alphabeta" in arena("rate", "run", **without).stdout
    for line in arena("export", "run", **without).stdout.splitlines():
        assert_same_in_pyspiel(json.loads(line), "mancala")
    arena("report", "run", **without)
    assert '".[openspiel]"' in arena("show", "run", 1, status=2, **without).stderr
    assert '".[openspiel]"' in arena("list", "games", **without).stdout


@pytest.mark.parametrize(("name", "seat", "player"), [("othello", 2, 1), ("chess", 1, 1), ("oware", 1, 0)])
def test_an_observation_is_openspiels_own(name, seat, player):
    env, rng = api.env(f"openspiel:{name}", lambda state: state.legal_moves()[0], seat=seat), Random(1)
    _, info = env.reset(seed=1)
    for _ in range(4):
        observation, _, _, _, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
        assert observation in env.observation_space
        assert observation.transpose(2, 0, 1).ravel().tolist() == env.state.inner.observation_tensor(player)
        assert info["action_mask"].tolist() == env.state.inner.legal_actions_mask()


def test_a_network_plays_and_fractions_are_exported(tmp_path):
    networks.write(tmp_path / "net.onnx", [14], [(np.zeros((14, 6)), np.arange(6))])
    options = ["--game", "openspiel:oware", "--games", 2, "--openings", "none", "--out", "run", "--no-report"]
    arena("run", "net.onnx:planes=channels", "random", *options, cwd=tmp_path)
    assert exported(tmp_path / "run")[0]["moves"][0] == "5"
    with open(tmp_path / "run.npz", "wb") as file:
        subprocess.run([*ARENA, "export", tmp_path / "run", "--format", "npz"], stdout=file, check=True)
    boards = np.load(tmp_path / "run.npz")["boards"]
    assert boards[0].ravel().tolist() == pytest.approx([4 / 48] * 12 + [0, 0])


def test_a_failure_of_openspiel_in_a_bots_search_costs_it_no_game(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from arena.games.openspiel import OpenSpielState as State\n"
        "play = State.play\n"
        "State.play = lambda self, move: 1 / 0 if self.moves == ['4', '0', '8'] else play(self, move)\n"
    )
    (tmp_path / "bot.py").write_text(
        "from arena.sdk import serve\n"
        "def choose(state):\n"
        "    ahead = state.game.start()\n"
        "    for move in '4081' if state.moves else '':\n"
        "        ahead.play(move)\n"
        "    return state.legal_moves()[0]\n"
        "serve(choose)\n"
    )
    options = ["--game", "openspiel:tic_tac_toe", "--openings", "none", "--nodes", 1, "--out", "run"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    done = arena("run", "bot.py", "b=bot.py", *options, cwd=tmp_path, env=environment, status=1)
    assert "no bot has forfeited" in done.stderr
    assert exported(tmp_path / "run") == []
