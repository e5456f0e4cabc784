"""Rules are known by their hash, and reading a run never runs code that it holds."""

import shutil
from pathlib import Path

import pytest
from msgspec import structs

from arena.store.writer import RunWriter
from own_games import NIM, QUICK, example, saved
from support import arena, exported

TELLTALE = "import os\nif 'WATCHED' in os.environ: os.makedirs('ran', exist_ok=True)\n"


def played(out, game="game.py", *options):
    arena("run", "greedy", "random", "--game", game, *QUICK, "--out", out, *options)
    return exported(out)


def test_changed_rules_never_resume_or_pool():
    saved(NIM)
    [first, _] = played("old")
    saved(NIM, '"2", "3"]', '"2", "3", "4"]')
    again = arena("run", "greedy", "random", "--game", "game.py", *QUICK, "--out", "old", status=2)
    assert "rules, whose file has changed" in again.stderr
    assert played("new")[0]["game"] != first["game"]
    assert "cannot be joined" in arena("rate", "old", "new", status=2).stderr
    assert "is not the version" in arena("resume", "old", "--game", "game.py", status=2).stderr
    arena("resume", "old", "--games", 20, "--no-report")
    assert not any("4" in game["moves"] for game in exported("old"))
    assert Path("old/rules", first["game"].partition("@")[2], "game.py").read_text() == NIM


def test_the_same_rules_under_another_name_go_on_and_the_runs_toml_repeats_them(monkeypatch):
    first = played("run", saved(NIM) + ":sticks=30")
    assert played("run", saved(NIM, name="copy.py") + ":sticks=30") == first
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("elsewhere").absolute()))
    arena("run", "-c", "run/tournament.toml", "--out", "twin", "--no-report")
    assert [(each["game"], each["moves"]) for each in exported("twin")] == [
        (each["game"], each["moves"]) for each in first
    ]


@pytest.mark.parametrize(("name", "base"), [("popout", "PopOut"), ("connect4", "Connect4")])
def test_a_game_with_a_bundled_name_gets_none_of_that_games_engines(name, base):
    text = example("misere").replace("Connect4", base).replace("title =", f'name = "{name}"\n    title =')
    text = text.partition("    def winning_moves")[0] + "    winning_moves = State.winning_moves\n"
    game = saved(f"from arena.sdk import State\n{text}", name=f"{name}.py")
    options = ["--game", game, "--games", 12, "--seed", 1, "--no-report"]
    arena("run", "alphabeta:depth=2", "random", *options, "--out", "run")
    games = exported("run")
    assert sum(each["scores"][each["players"].index("random")] for each in games) <= 3
    assert "cannot be solved" in arena("run", "perfect", "random", *options, status=2).stderr
    Path("agent.py").write_text("def agent(obs, config):\n    return obs.board.index(0)\n")
    assert "plays only" in arena("run", "agent.py", "random", *options, status=2).stderr


@pytest.fixture
def strangers_run(monkeypatch):
    """A run of three seats, played under another cache. From here on, running its rules makes `ran`."""
    saved(TELLTALE + example("blocked"))
    arena("run", "greedy", "random", "mcts", "--game", "game.py:seats=3", *QUICK, "--out", "run")
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("mine").absolute()))
    monkeypatch.setenv("WATCHED", "1")


def test_a_strangers_run_is_read_without_its_rules(strangers_run):
    assert "greedy" in arena("rate", "run").stdout
    assert len(arena("export", "run").stdout.splitlines()) == 6
    assert "no boards" in arena("report", "run").stderr
    assert "for each table" in Path("run/report.html").read_text(encoding="utf-8")
    for command in (
        ["show", "run", 1],
        ["grade", "run"],
        ["resume", "run"],
        ["export", "run", "--format", "npz"],
    ):
        assert "Give their file with --game" in arena(*command, status=2).stderr
    saved(TELLTALE + NIM, name="other.py")
    assert "is not the version" in arena("show", "run", 1, "--game", "other.py", status=2).stderr
    assert not Path("ran").exists()
    [kept] = Path("run/rules").glob("*/game.py")
    shown = arena("show", "run", 1, "--game", kept).stdout
    assert Path("ran").exists()
    assert arena("show", "run", 1).stdout == shown


def test_a_path_in_a_run_or_a_file_of_results_is_never_run(strangers_run):
    shutil.copy("game.py", "run/game.py")
    with RunWriter.open(Path("run")) as writer:
        run = writer.tournament
        writer.update(structs.replace(run, conditions=structs.replace(run.conditions, game="run/game.py")))
    Path("games.jsonl").write_text(arena("export", "run").stdout)
    arena("report", "games.jsonl", "--out", "report")
    for command in (["show", "run", 1], ["grade", "run"], ["resume", "run"]):
        assert "unknown game 'run/game.py'" in arena(*command, status=2).stderr
    assert not Path("ran").exists()
