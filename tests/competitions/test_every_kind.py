"""Every kind of run gives the same games and the same answer: here, on a cluster, and killed and taken up."""

import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import get_args

import pytest

from arena import load
from arena.analysis.standings import compute_standings
from arena.model.kinds import Kind
from arena.report.contents import gather
from arena.store.reader import RunReader
from arena.store.results import load_results
from contest_site import LEFT, RIGHT, checked, invite, site
from support import ARENA, ROOT, arena, exported, games_stored, program, started, wait_until

SKILLED = ROOT / "tests/programs/skilled.py"
SEEDED = ["--depth", 1, "--seed", 3, "--margin", 60_000]
OPEN = "--no-sandbox"
"""The bot that stalls for a kill watches a file outside its folder."""
HERE, ON_A_CLUSTER = ["--jobs", 1], ["--jobs", 2, "--cluster", "local"]


def bots(*skills):
    return [f"s{skill}=skilled.py:Skill={skill}" for skill in skills]


def sweep(schedule):
    return ["sweep", "skilled.py", "Skill=0,50,100", "--games", 8, "--schedule", schedule, *SEEDED]


COMMANDS = {
    "round robin": ["run", *bots(0, 50, 100), "--games", 8, *SEEDED],
    "gauntlet": ["run", *bots(50), "random", "greedy", "--schedule", "gauntlet", "--games", 12, *SEEDED],
    "adaptive": ["run", *bots(0, 10, 100), "--schedule", "adaptive", "--games", 10, *SEEDED],
    "knockout": ["run", *bots(100, 90, 80), "--schedule", "knockout", "--games", 10, *SEEDED],
    "comparison": ["compare", *bots(100, 0), "--elo1", 80, *SEEDED],
    "sweep": sweep("roundrobin"),
    "gauntlet sweep": sweep("gauntlet"),
    "adaptive sweep": sweep("adaptive"),
    "tuning": ["tune", "skilled.py", "Skill", "--games", 120, "--elo1", 80, *SEEDED],
    "tracking": ["track", "run", *bots(100, 30), "--step", 1, "--step", 2, "--games", 16, *SEEDED],
    "marking": ["mark", "class", "--against", "random=60,greedy=40", "--games", 48, *SEEDED, OPEN],
    "final": ["final", "../league", "--top", 3, "--games", 10, "--seed", 3],
    "suite": ["test", *bots(0, 100), *SEEDED],
}
KIND_OF = {
    "round robin": "RoundRobin",
    "gauntlet": "Gauntlet",
    "adaptive": "Adaptive",
    "knockout": "Knockout",
    "comparison": "Comparison",
    "sweep": "Sweep",
    "gauntlet sweep": "Sweep",
    "adaptive sweep": "Sweep",
    "tuning": "Tuning",
    "tracking": "Track",
    "marking": "Marking",
    "final": "Knockout",
    "suite": "Suite",
    "contest": "Contest",
}


def by_command(command):
    def play(where, *, kill):
        words = [*command, *where, "--no-report", *([] if command[0] == "track" else ["--out", "run"])]
        if kill:
            kill_part_way(words)
            assert "not finished" in finding()
        done = subprocess.run([*ARENA, *map(str, words)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "not finished" not in finding()
        marks = Path("run/marks.csv")
        return done.stdout.replace(str(Path.cwd()), ""), marks.exists() and marks.read_text()

    return play


def finding():
    results = load_results(Path("run"))
    contents = gather(results, compute_standings(results))
    return f"{contents.finding} {contents.unfinished}"


def kill_part_way(words):
    gate = Path("gate").absolute()
    gate.write_text("25")
    options = {"env": os.environ | {"GATE": str(gate)}, "stderr": subprocess.DEVNULL, "process_group": 0}
    with started([*ARENA, *map(str, words)], **options) as process:
        try:
            wait_until(lambda: Path("stalled").exists() and games_stored("run"))
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    gate.unlink()


def contest(where, *, kill):
    """Ann's bot plays the leftmost column, and then the one that she resubmits plays the rightmost."""
    program("bwrap")
    ann, bob = invite("Ann", "Bob", folder="run")
    command = ["serve", "run", "greedy", "mcts-3", "--port", 0, "--games", 4, *SEEDED, *where]
    with site(*command) as client:
        checked(client, ann, LEFT)
        wait_until(lambda: games_stored("run") == 12)
        checked(client, bob, SKILLED.read_bytes())
        wait_until(lambda: games_stored("run") == 24)
        if not kill:
            checked(client, ann, RIGHT)
            wait_until(lambda: games_stored("run") == 36)
    if kill:
        with site(*command, "--pace", 100) as client:
            checked(client, ann, RIGHT)
            wait_until(lambda: games_stored("run") > 24)
        with site(*command):
            wait_until(lambda: games_stored("run") == 36)
    for name, pick in (("Ann@1", min), ("Ann", max)):
        games = [game for game in exported("run") if name in game["players"]]
        assert len(games) == 12
        for game in games:
            ply = len(game["opening"]) + game["players"].index(name)
            open_columns = [column for column in "abcdefg" if game["moves"][:ply].count(column) < 6]
            assert game["moves"][ply] == pick(open_columns)


WAYS_TO_PLAY = {name: by_command(command) for name, command in COMMANDS.items()} | {"contest": contest}


def outcome(folder, kind, where, *, kill=False):
    with pytest.MonkeyPatch.context() as patch:
        (folder / "class").mkdir(parents=True)
        patch.chdir(folder)
        for copy in ("skilled.py", "class/ann.py"):
            shutil.copy(SKILLED, copy)
        Path("class/bob.py").write_text(SKILLED.read_text().replace("Spin(0,", "Spin(90,"))
        answer = WAYS_TO_PLAY[kind](where, kill=kill)
        if kind == "suite":
            with RunReader(Path("run")) as reader:
                return list(reader.answers()), answer
        games = [
            # A contest numbers its games as it hands them out.
            (kind != "contest" and game["id"], game["round"], game["players"], game["moves"], game["end"])
            for game in exported("run")
        ]
        ratings = load("run").standings[["name", "elo", "games"]].round(1).values.tolist()
        return sorted(games), answer, ratings


@pytest.mark.parametrize("kind", WAYS_TO_PLAY)
def test_the_games_and_the_answer_are_the_same_however_it_is_played(kind, tmp_path):
    if kind == "final":
        shutil.copy(SKILLED, tmp_path)
        arena(
            "run",
            *bots(0, 100, 70, 90),
            *SEEDED,
            "--games",
            4,
            "--no-report",
            "--out",
            "league",
            cwd=tmp_path,
        )
    expected = outcome(tmp_path / "here", kind, HERE)
    if kind == "suite":
        assert {answer.failure for answer in expected[0]} == {""}
    else:
        assert {game[-1] for game in expected[0]} <= {"win", "draw"}
    assert outcome(tmp_path / "cluster", kind, ON_A_CLUSTER) == expected
    assert outcome(tmp_path / "killed", kind, HERE, kill=True) == expected
    with RunReader(tmp_path / "here/run") as reader:
        stored = reader.tournament.kind
    assert type(stored).__name__ == KIND_OF[kind]
    if kind.endswith("sweep"):
        assert stored.schedule == (kind.removesuffix("sweep").strip() or "roundrobin")


def test_no_kind_is_left_out():
    assert set(KIND_OF.values()) == {kind.__name__ for kind in get_args(Kind)}
    assert KIND_OF.keys() == WAYS_TO_PLAY.keys()
