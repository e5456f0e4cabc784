"""Every kind of entry works in the sandbox, and sees only what is its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena.errors import InputError
from entering import FIRST_FIT_C, KAGGLE_AGENT, SHELL_BOT, admitted, forfeits, games_of, reasons, write
from support import arena, program


@pytest.fixture(autouse=True)
def _bubblewrap():
    program("bwrap")


def test_a_bots_own_python_a_shell_and_fairy_stockfish_play():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    write(next(Path("venv").glob("lib/*/site-packages")) / "own_package.py")
    write("own/main.py", "import own_package\n" + KAGGLE_AGENT)
    write("own/arena.toml", 'python = "../venv/bin/python"')
    entries = "own", write("bot.sh", SHELL_BOT), program("fairy-stockfish"), "random"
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
