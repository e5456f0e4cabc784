"""An argument is honoured or refused."""

from pathlib import Path

import pytest

import arena as api
from support import arena

TWO = ("greedy", "random")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("arguments", "toml", "message"),
    [
        (["run", *TWO, "--pace", 0], "", "needs --live"),
        (["ask", "greedy", "--processes", 64], "", "needs --sandbox"),
        (["run", *TWO], "processes = 5", "needs --sandbox"),
        (["run", *TWO], "allow-forfeits = true", "is for a comparison or a tuning"),
        (["run", *TWO, "--adapter", "minimax"], "", "is for bots of your own"),
        (["run", "a.py", "b.py", "--roster", "people.csv"], "", "is for a folder or a download"),
        (["resume", "run", "--install"], "", "is for bots of your own"),
        (["compare", *TWO], 'schedule = "knockout"', "does not take schedule"),
        (["sweep", "mcts", "nodes=1,2"], "elo0 = 0", "does not take elo0"),
        (["sweep", "a.py", "python=a,b"], "", "cannot be swept"),
        (["tune", "a.py", "--roster", "people.csv"], "", "No such option"),
        (["final", "run", "--schedule", "gauntlet"], "", "knockout or roundrobin"),
        (["play", "--people", 2, "--depth", 3], "", "people fill every seat"),
        (["test", "greedy", "--min", "nan"], "", "not a valid number"),
        (["new", "--adapter", "minimax", "--lang", "rust"], "", "written in Python"),
    ],
)
def test_a_command_refuses_what_it_would_not_use(arguments, toml, message):
    Path("t.toml").write_text(toml)
    assert message in arena(*arguments, *(["-c", "t.toml"] if toml else []), status=2).stderr
    assert [path.name for path in Path().iterdir()] == ["t.toml"]


def first_move(state):
    return state.legal_moves()[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.run(TWO, bogus=None), "unknown key 'bogus'"),
        (lambda: api.run(TWO, pace=5), "needs --live"),
        (lambda: api.run(TWO, elo0=0, schedule="adaptive"), "cannot be adaptive"),
        (lambda: api.track("run", "greedy", schedule="gauntlet", elo0=0, out="b"), "schedule, elo0 and out"),
        (lambda: api.tune("a.py", sweep="depth=1,2"), "does not take sweep"),
        (lambda: api.tune("a.py", engines=["b.py"]), "does not take engines"),
        (lambda: api.grade("run", jobs=1.5), "jobs must be a whole number"),
        (lambda: api.env(opponent=first_move, bogus=1), "unknown key 'bogus'"),
        (lambda: api.env(opponent=first_move, movetime=1), "does not take movetime"),
        (lambda: api.env(opponent="greedy", games=4), "does not take games"),
        (lambda: api.env(opponent=first_move).reset(options={"seat": 1}), "takes no options"),
    ],
)
def test_a_function_refuses_what_it_would_not_use(call, message):
    with pytest.raises(api.InputError, match=message):
        call()
    assert not list(Path().iterdir())


def test_a_command_that_stores_no_run_borrows_a_file_and_says_what_it_leaves():
    Path("t.toml").write_text('game = "pop10"\ngames = 4\nlive = true\nprocesses = 9\nsandbox = false')
    assert (
        arena("ask", "random", "-c", "t.toml").stderr
        == "t.toml: `arena ask` has no use for games and live.\n"
    )


@pytest.mark.parametrize(
    ("opponent", "openings", "plies"),
    [("greedy", "random:6", 6), (first_move, "auto", 8), (first_move, "book", 2)],
)
def test_an_environment_starts_from_openings(opponent, openings, plies):
    Path("book").write_text("a b\nc d\ne f\n")
    env = api.env(opponent=opponent, seat=1, openings=openings, seed=3)

    def start(**seed):
        env.reset(**seed)
        return tuple(env.state.moves)

    starts = [start() for _ in range(8)]
    assert {len(moves) for moves in starts} == {plies}
    assert len(set(starts)) > 1
    assert [start(seed=3), start()] == starts[:2]
    env.step(env.action_masks().argmax())
    assert len(env.state.moves) == plies + 2
    env.close()
