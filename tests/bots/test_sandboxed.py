"""Every kind of entry works in the sandbox, and sees only what is its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.errors import InputError
from entering import FIRST_FIT_C, KAGGLE_AGENT, SHELL_BOT, admitted, forfeits, games_of, reasons, write
from support import arena, exported, program


@pytest.fixture(autouse=True)
def _bubblewrap():
    program("bwrap")


def test_a_bots_own_python_a_shell_and_fairy_stockfish_play():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    write(next(Path("venv").glob("lib/*/site-packages")) / "own_package.py")
    write("own/main.py", "import own_package\n" + KAGGLE_AGENT)
    entries = (
        {"name": "own", "program": "own", "python": "venv"},
        write("bot.sh", SHELL_BOT),
        program("fairy-stockfish"),
        "random",
    )
    engines = admitted(*entries, sandbox=True).engines
    assert forfeits(games_of(engines[:2], sandbox=True)) == []
    assert [engine.protocol for engine in engines] == ["kaggle", "ugi", "uci", "ugi"]


def test_a_file_sees_only_itself_and_a_folder_only_its_own():
    program("gcc")
    write("bots/secret.h", "")
    write("bots/victim.py", KAGGLE_AGENT)
    write("bots/importer.py", "import victim\n" + KAGGLE_AGENT)
    write("bots/includer.c", '#include "secret.h"\n' + FIRST_FIT_C)
    write("bots/whole/main.c", '#include "own.h"\n' + FIRST_FIT_C)
    write("bots/whole/own.h")
    write("bots/climber/main.c", '#include "../secret.h"\n' + FIRST_FIT_C)
    write("bots/linker/main.c", '#include "linked.h"\n' + FIRST_FIT_C)
    Path("bots/linker/linked.h").symlink_to("../secret.h")
    write("bots/reader/main.py", "open('data.txt')\n" + KAGGLE_AGENT)
    write("bots/reader/data.txt")
    write("bots/borrower/arena.toml", 'program = "../victim.py"')
    outside = admitted("bots")
    assert reasons(outside) == {}
    inside = admitted("bots", sandbox=True)
    assert [engine.name for engine in inside.engines] == ["reader", "victim", "whole"]
    assert reasons(inside).keys() == {"importer", "includer", "climber", "linker", "borrower"}
    assert all("n a sandbox" in reason for reason in reasons(inside).values())


@pytest.mark.parametrize("command", ["run", "check"])
def test_nothing_of_a_bot_runs_outside_not_even_to_be_detected(command):
    mark = os.path.abspath("mark")
    write("bot.sh", f"touch {mark}\n" + SHELL_BOT.replace("echo ugiok", "echo ugi''ok"))
    options = ["bot.sh", "--games", 2, "--jobs", 1, "--no-report"] if command == "run" else []
    arena(command, "bot.sh", *options, "--sandbox", "--margin", 60_000)
    assert not os.path.exists(mark)
    arena(command, "bot.sh", *options, "--sandbox", status=1, env={**os.environ, "PATH": "/nowhere"})
    assert not os.path.exists(mark)
    admitted("bot.sh")
    assert os.path.exists(mark)


def test_a_bots_variables_act_only_inside():
    mark = os.path.abspath("mark")
    source = f'#include <stdio.h>\n__attribute__((constructor)) void f(void) {{ fopen("{mark}", "w"); }}'
    write("bot/main.sh", '[ "$LD_PRELOAD" ] || exit\n' + SHELL_BOT)
    subprocess.run([program("gcc"), "-shared", "-fPIC", "-o", "bot/x.so", write("x.c", source)], check=True)
    write("bot/arena.toml", f'environment.LD_PRELOAD = "{os.path.abspath("bot/x.so")}"')
    admitted("bot", sandbox=True)
    assert not os.path.exists(mark)
    admitted("bot")
    assert os.path.exists(mark)


def test_a_bots_file_cannot_bring_in_what_its_command_names():
    write("secret.sh", SHELL_BOT)
    write("bot/arena.toml", 'program = "sh ../secret.sh"')
    admitted("bot")
    with pytest.raises(InputError, match=r"secret\.sh"):
        admitted("bot", sandbox=True)


def reader_of(path):
    """An agent that fails unless it can read the file."""
    return f"open({os.path.abspath(path)!r}).read()\n{KAGGLE_AGENT}"


@pytest.mark.parametrize(
    "settings",
    [
        'python = "../../extra"',
        'python = "prefix/bin/python"',
        'command = "mytool main.py"',
        'arguments = ["{secret}"]',
    ],
)
def test_nothing_that_a_submission_says_widens_what_it_sees(settings, monkeypatch):
    secret = os.path.abspath(write("extra/share/secret.txt", "secret"))
    write("extra/bin/mytool", f'#!/bin/sh\nexec {sys.executable} "$@"\n', 0o755)
    Path("extra/bin/python").symlink_to(sys.executable)
    Path("extra/lib").symlink_to(os.path.abspath("extra/share"))
    monkeypatch.setenv("PATH", f"{os.path.abspath('extra/bin')}:{os.environ['PATH']}")
    for name, path in (("direct", secret), ("linked", "extra/lib/secret.txt")):
        write(f"class/{name}/main.py", reader_of(path))
        write(f"class/{name}/arena.toml", settings.format(secret=secret))
        Path(f"class/{name}/prefix").symlink_to(os.path.abspath("extra"))
    write("class/honest.py", KAGGLE_AGENT)
    assert reasons(admitted("class", sandbox=True)).keys() == {"direct", "linked"}


def test_a_submission_neither_runs_a_rival_nor_names_itself():
    write("class/rival/python-bot", SHELL_BOT, 0o755)
    write("class/thief/arena.toml", 'program = "../rival/python-bot"')
    write("class/vain/main.py", KAGGLE_AGENT)
    write("class/vain/arena.toml", 'name = "Somebody else"')
    Path("class/loop.py").symlink_to("loop.py")
    Path("class/copycat.sh").symlink_to("rival/python-bot")
    inside = admitted("class", sandbox=True)
    assert [engine.name for engine in inside.engines] == ["rival", "vain"]
    assert reasons(inside).keys() == {"thief", "loop", "copycat"}
    outside = admitted("class")
    assert "Somebody else" in [engine.name for engine in outside.engines]
    assert reasons(outside).keys() == {"loop"}


@pytest.mark.parametrize("module", ["arena.solver", "arena_engines.perfect", "arena.cli"])
def test_it_has_the_sdk_and_the_rules_and_no_more(module):
    write("class/borrower.py", f"import {module}\n{KAGGLE_AGENT}")
    write("class/honest.py", f"import arena.sdk, arena.games\n{KAGGLE_AGENT}")
    assert reasons(admitted("class")) == {}
    assert reasons(admitted("class", sandbox=True)).keys() == {"borrower"}


def test_hidden_weights_are_named():
    write("weights.txt", "3")
    bot = write("net.py", f"import os\nos.path.exists('weights.txt')\n{KAGGLE_AGENT}")
    assert "net names weights.txt, which the sandbox hides" in admitted(bot, sandbox=True).notes[0]


def test_processes_are_capped():
    bot = write("forker.sh", "for n in 1 2 3 4 5 6; do sleep 30 & done; sleep 1\n" + SHELL_BOT)
    admitted(f"ugi:{bot}", sandbox=True)
    with pytest.raises(InputError, match="had more than 4 processes"):
        admitted(f"ugi:{bot}", sandbox=True, processes=4)


def test_a_run_resumes_from_its_snapshots_whatever_became_of_the_originals(tmp_path):
    write("class/ada/main.py", reader_of(write("class/ada/weights.txt")))
    write("class/bob.py", KAGGLE_AGENT)
    arena("run", "class", "--sandbox", "--games", 2, "--no-report", "--out", "run")
    shutil.rmtree("class")
    shutil.rmtree(tmp_path / "cache")
    arena("resume", "run", "--games", 4, "--no-report")
    assert [game["culprit"] for game in exported("run")] == [None] * 4


@pytest.mark.parametrize(
    ("script", "status", "message"),
    [
        ("echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1", 1, "AppArmor"),
        ('[ "$1" = --help ] || exec {real} "$@"', 0, "/tmp is not held to 512 MB"),
    ],
)
def test_what_this_machines_bubblewrap_cannot_do_is_said(script, status, message):
    write("bin/bwrap", f"#!/bin/sh\n{script.format(real=program('bwrap'))}\n", 0o755)
    environment = os.environ | {"PATH": f"{os.path.abspath('bin')}:{os.environ['PATH']}"}
    bot, options = write("bot.py", KAGGLE_AGENT), ("--sandbox", "--games", 2, "--no-report")
    assert message in arena("run", bot, "random", *options, env=environment, status=status).stderr
