"""Each command works on a game that the arena has never seen, or says what it lacks."""

import csv
import io
import subprocess
from pathlib import Path

import numpy as np
import pytest

import arena as api
from arena.games import replay
from arena.sdk import load_game
from contest_site import LEFT, RIGHT, checked, contest, games_of, invite
from entering import SHELL_BOT, write
from own_games import NIM, QUICK, example, saved
from support import ARENA, arena, exported, program, wait_until

TUNABLE = """\
from arena.sdk import Spin, serve
serve(lambda state, turn: state.legal_moves()[: turn.options["Most"]][-1], options={"Most": Spin(2, 1, 3)})
"""


def assert_played_by_the_rules(folder, spec):
    games = exported(folder)
    assert games
    for game in games:
        assert (game["game"], game["culprit"]) == (load_game(spec).spec, None)
        assert list(replay(load_game(spec), game["moves"]).scores) == game["scores"]
    return games


@pytest.mark.parametrize("place", [["--sandbox"], ["--cluster", "local"]], ids=["sandbox", "cluster"])
def test_every_kind_of_bot_plays_a_game_of_three_seats(place):
    program("bwrap")
    spec = saved(NIM) + ":players=3"
    write("sdk.py", LEFT.decode().replace("[0])", "[0], games=['nim.py'])"))
    engines = ["sdk.py", write("assist.sh", SHELL_BOT, 0o755), "alphabeta", "mcts"]
    arena("run", *engines, "--game", spec, *QUICK, "--out", "run", *place)
    assert len(assert_played_by_the_rules("run", spec)) == 24


def test_a_bot_for_connect_four_refuses_a_twist_on_it():
    write("bot.py", LEFT.decode().replace("[0])", "[0], games=['connect4'])"))
    game = saved(example("misere"))
    assert "plays only connect4" in arena("run", "bot.py", "random", "--game", game, status=2).stderr


def test_compare_sweep_and_tune():
    options = ["--game", saved(NIM), "--openings", "none", "--seed", 1, "--jobs", 1, "--no-report"]
    arena("compare", "alphabeta:depth=21", "random", *options, "--out", "compared", "--elo1", 200)
    arena("sweep", "mcts", "nodes=2,8", "random", *options, "--games", 2, "--out", "swept")
    tuned = subprocess.run(
        [*ARENA, "tune", write("bot.py", TUNABLE), *map(str, options), "--games", "8", "--out", "tuned"],
        capture_output=True,
        text=True,
    )
    assert "Most" in tuned.stdout, tuned.stderr
    for folder in ("compared", "swept", "tuned"):
        assert_played_by_the_rules(folder, "game.py")


def test_proofs_grade_nim_as_arithmetic_does():
    options = {"games": 6, "openings": "none", "no_report": True, "seed": 1, "depth": 1}
    run = api.run(["a=random", "b=random"], game=saved(NIM) + ":sticks=10", out="run", **options)
    moves = api.grade(run.path, budget=30).moves
    left = 10 - moves.assign(taken=moves.move.astype(int)).groupby("id").taken.cumsum()
    assert moves.after.tolist() == [-1 if each % 4 else 1 for each in left]


def test_a_class_is_marked():
    program("bwrap")
    write("class/Ann.py", "from arena.sdk import serve\nserve(lambda state: str(state.left % 4 or 1))\n")
    write("class/Bob.py", LEFT.decode())
    arena(
        "mark",
        "class",
        "--game",
        saved(NIM),
        "--against",
        "random=80",
        "--seed",
        1,
        "--openings",
        "none",
        "--out",
        "marks",
    )
    rows = csv.DictReader(io.StringIO(Path("marks/marks.csv").read_text(encoding="utf-8-sig")))
    assert {row["name"]: row["mark"] for row in rows} == {"Ann": "1", "Bob": "0"}
    assert "whoever takes the last wins" in Path("marks/feedback/Ann.html").read_text(encoding="utf-8")


def test_a_contest_and_its_final():
    spec = saved(example("misere"))
    with contest("--game", spec, "--nodes", 5) as client:
        for token, bot in zip(invite("ann", "bob"), (LEFT, RIGHT), strict=True):
            assert checked(client, token, bot)["status"] == "playing"
        wait_until(lambda: games_of(client, "ann") and games_of(client, "bob"))
        assert "Misère Connect Four" in client.get("/games/1").text
    Path(spec).rename("gone.py")
    arena("final", "club", "--games", 2, "--out", "final", "--no-report")
    assert_played_by_the_rules("final", "gone.py")


def test_people_play_it_in_the_terminal():
    typed = "a\nb\n" * 4
    assert (
        "Human 2 wins after 7 moves"
        in arena("play", "--game", saved(example("misere")), "--people", 2, input=typed).stdout
    )


def test_training_needs_actions_and_says_so():
    spec = saved(example("blocked"))
    environment = api.env(spec, "greedy", seat=1, depth=1)
    observation, info = environment.reset(seed=1)
    assert (observation.shape, info["action_mask"].tolist()) == ((6, 7, 3), [1] * 7)
    assert environment.step(3)[0][3, 3, 0] == 1  # The disc rests on two stones.
    environment.close()
    arena("run", "greedy", "random", "--game", spec, *QUICK, "--out", "run")
    data = subprocess.run(
        [*ARENA, "export", "run", "--format", "npz"], capture_output=True, check=True
    ).stdout
    assert np.load(io.BytesIO(data))["boards"].shape[1:] == (6, 7, 3)
    with pytest.raises(api.InputError, match="has no `actions`"):
        api.env(saved(NIM))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["track", "curve", "greedy"], "has no rated ladder"),
        (["test", "greedy"], "cannot be solved"),
        (["solve", "d"], "cannot be solved"),
    ],
    ids=["track", "test", "solve"],
)
def test_a_command_that_needs_more_says_what(command, words):
    assert words in arena(*command, "--game", saved(example("misere")), status=2).stderr
