"""The public face of `arena.bots`, which loads each name when it is first used."""

import ast
import subprocess
import sys
from pathlib import Path

import arena.bots


def test_what_type_checkers_see_is_what_can_be_imported():
    tree = ast.parse(Path(arena.bots.__file__).read_text())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and "arena" in node.module]
    assert {alias.name: node.module for node in imports for alias in node.names} == arena.bots._HOMES
    for name in arena.bots._HOMES:
        getattr(arena.bots, name)


def test_a_worker_loads_nothing_that_finds_builds_or_tries_out_bots():
    code = "import sys, arena.backends.worker; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    parts = ("arena.bots.find", "arena.bots.build", "arena.bots.trial", "arena.people")
    assert [name for name in loaded.split() if name.startswith(parts)] == []


def test_entering_engines_that_are_no_class_loads_no_reader_of_downloads():
    code = """import sys
from arena.people.enrolling import take_in
from arena.settings.entry import Entry
from arena.settings.options import Settings
take_in(Settings(engines=(Entry(program="random"), Entry(program="bot.py"))))
print(*(name for name in sys.modules if name.startswith("arena.people.")))"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert sorted(loaded.split()) == ["arena.people.enrolling", "arena.people.intake"]
