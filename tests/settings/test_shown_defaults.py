"""The defaults that `--help` shows are those that a run stores."""

import re
from pathlib import Path

import pytest
from click import Context
from click.testing import CliRunner
from msgspec import structs

from arena.cli import main
from arena.competitions import planner_of
from arena.competitions.openings import resolve_openings
from arena.games import load_game
from arena.model.kinds import TestedKind
from arena.model.roles import Opponent
from arena.runner import session
from arena.store.reader import RunReader
from support import ROOT, arena

BOT = str(ROOT / "tests/programs/skilled.py")
ARGUMENTS = {
    "run": [BOT, "random", "--out", "run"],
    "compare": [BOT, "random", "--out", "run"],
    "sweep": [BOT, "Skill=1,2", "--out", "run"],
    "mark": [BOT, "--against", "random=50", "--out", "run"],
    "track": ["run", BOT],
    "tune": [BOT, "--out", "run"],
    "final": ["league", "--out", "run"],
    "test": [BOT, "--out", "run"],
}
NOT_STORED = {"jobs", "out", "pace", "patience", "build"}


def command_named(name):
    return main.get_command(Context(main), name)


def shown_defaults(command):
    """By setting. What follows a semicolon is for a special case."""
    found = {
        each.name: re.search(r"\[default: ([^;]*).*\]", getattr(each, "help", None) or "")
        for each in command.params
    }
    return {key: match[1] for key, match in found.items() if match and key not in NOT_STORED}


def test_every_command_that_starts_a_run_is_here():
    names = main.list_commands(Context(main))
    starting = {
        name for name in names if {"seed", "cluster"} <= {each.name for each in command_named(name).params}
    }
    assert starting - {"serve"} == set(ARGUMENTS)


@pytest.mark.parametrize("name", ARGUMENTS)
def test_help_shows_what_is_stored(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name == "final":
        arena(
            "run",
            "greedy",
            "random",
            "--games",
            2,
            "--openings",
            "random:2",
            "--no-report",
            "--out",
            "league",
        )

    def stop(*_):
        raise InterruptedError

    # A run is stored before its first game, and thousands of games would add nothing.
    monkeypatch.setattr(session, "open_backend", stop)
    with pytest.raises(InterruptedError):
        CliRunner().invoke(command_named(name), ARGUMENTS[name], catch_exceptions=False)
    with RunReader(Path("run")) as reader:
        run = reader.tournament
    stored = structs.asdict(run.conditions) | (
        structs.asdict(run.kind.test) if isinstance(run.kind, TestedKind) else {}
    )
    stored |= {
        "games": run.games,
        "schedule": planner_of(run).own_settings().get("schedule", "roundrobin"),
        "openings": run.openings,
    }
    stored["movetime"] = next((each.limit.movetime for each in run.engines if not each.bundled), None)
    stored["points"] = [each.role.points for each in run.engines if isinstance(each.role, Opponent)]
    meanings = {
        "1 each": "[1.0]",
        "no limit": "0",
        "auto": resolve_openings("auto", load_game("connect4")),
        "those of RUN": "random:2",
    }
    shown = shown_defaults(command_named(name))
    if shown["seed"] == "a new one":
        assert stored["seed"] != 0
        del shown["seed"]
    assert {key: meanings.get(text, text) for key, text in shown.items()} == {
        key: str(stored[key]).removesuffix(".0") for key in shown
    }
