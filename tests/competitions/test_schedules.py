import re
import shutil
from collections import Counter

import pytest

from arena.errors import InputError
from arena.runner.tournament import plan
from entering import load_settings
from support import arena, games_stored

SKILLS = (100, 0, 5, 50)
OPTIONS = {
    "adaptive": ("--schedule", "adaptive", "--games", 10),
    "gauntlet": ("--schedule", "gauntlet", "--games", 20),
}


@pytest.fixture(scope="module", params=OPTIONS)
def unbroken(request, field):
    """The arguments of a run of 60 games, and its folder, which is named after its schedule."""
    arguments, out = ["run", *field.engines(*SKILLS), *OPTIONS[request.param]], field.folder / request.param
    assert "60 games" in arena(*arguments, *field.options, "--jobs", 1, "--out", out).stderr
    return arguments, out


def assert_in_swapped_pairs(games):
    assert [game[0] for game in games] == list(range(1, len(games) + 1))
    for (_, *one, _), (_, number, players, opening, _) in zip(games[::2], games[1::2], strict=True):
        assert one == [number, players[::-1], opening]
    assert len({(number, players) for _, number, players, *_ in games}) == len(games)


def meetings(games):
    return Counter(tuple(sorted(players)) for _, _, players, *_ in games)


def test_who_meets_whom(field, unbroken):
    _, out = unbroken
    games = field.games(out)
    assert len(games) == 60
    assert_in_swapped_pairs(games)
    if out.name == "gauntlet":
        assert meetings(games) == {(0, 1): 20, (0, 2): 20, (0, 3): 20}
    else:
        assert len(meetings(games[:12])) == 6
        assert meetings(games)[1, 2] > meetings(games)[0, 1]


def test_a_killed_run_resumes_on_more_workers_to_the_same_games(field, unbroken, tmp_path):
    arguments, out = unbroken
    field.kill_part_way(*arguments, out=tmp_path, moves=150, stored=13 if out.name == "adaptive" else 1)
    left = 60 - games_stored(tmp_path)
    assert left > 1
    assert f"{left} games of" in arena("resume", tmp_path, "--jobs", 3, "--no-report").stderr
    assert field.games(tmp_path) == field.games(out)


def test_a_late_entry_and_more_games_are_added_once(field, unbroken, tmp_path):
    _, out = unbroken
    copy = shutil.copytree(out, tmp_path / "run")
    again = ["resume", copy, "greedy", "--games", 12 if out.name == "adaptive" else 22, "--no-report"]
    arena(*again)
    games = field.games(copy)
    assert games[:60] == field.games(out)
    assert_in_swapped_pairs(games)
    if out.name == "gauntlet":
        assert meetings(games) == {(0, rival): 22 for rival in range(1, 5)}
    else:
        assert (len(games), len(meetings(games))) == (120, 10)
    assert "No engine here is new" in arena(*again).stderr
    assert field.games(copy) == games


def test_a_sweep_ends_with_elo_per_doubling(tmp_path):
    options = ["--games", 12, "--openings", "random:4", "--seed", 1, "--jobs", 1, "--out", tmp_path]
    printed = arena("sweep", "mcts", "nodes=8,32,128", *options).stdout
    assert all(f"mcts-nodes{nodes} " in printed for nodes in (8, 32, 128))
    assert re.search(r"\nEach doubling of nodes is worth \+\d+ Elo to mcts \(95% interval .*\n$", printed)
    repeated = load_settings(tmp_path / "tournament.toml", {})
    assert (len(repeated.engines), repeated.sweep.values) == (1, ("8", "32", "128"))


def test_a_sweep_of_an_option_keeps_the_other_keys_and_the_opponents(field):
    given = {"engines": [f"{field.bot}:Stubborn=true,depth=3", "random"], "sweep": "Skill=10, 90"}
    low, high, opponent = plan(load_settings(None, given)).engines
    assert (low.name, high.name, opponent.name) == ("skilled-Skill10", "skilled-Skill90", "random")
    assert (high.options, high.limit.depth) == ({"Stubborn": "true", "Skill": "90"}, 3)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sweep": "nodes"}, "KEY=V1,V2"),
        ({"sweep": "nodes=100"}, "2 to 200 values"),
        ({"sweep": "nodes=1,many"}, "nodes must be a whole number"),
        ({"sweep": "nodes=100,0100"}, "given twice"),
        ({"sweep": "nodes=1,2", "engines": []}, "needs an engine"),
        ({"schedule": "adaptive", "game": "roundfour:players=3"}, "needs two seats"),
    ],
)
def test_a_schedule_that_cannot_be_played_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        plan(load_settings(None, {"engines": ["random"]} | given))
