"""Source files as entries."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec import structs

from arena.bots.build.command import Launch
from arena.bots.readying import ready_here
from arena.bots.trial.engines import engine_of
from arena.bots.versions.fingerprints import changed_files
from arena.bots.versions.snapshots import as_snapshot, belongings, packed, unpack
from arena.competitions.repeat import repeat_command, tournament_toml
from arena.errors import InputError
from arena.model import Conditions, Limit, Tournament
from arena.settings.entry import entry_from_table
from entering import (
    FIRST_FIT_C,
    KAGGLE_AGENT,
    SHELL_BOT,
    admitted,
    forfeits,
    found,
    games_of,
    load_settings,
    write,
)
from support import arena, exported, program

UNFLUSHED_C = FIRST_FIT_C.replace("setvbuf(stdout, NULL, _IOLBF, 0);", "")
CODINGAME_JS = """
    readline();
    for (;;) {
      for (let row = 0; row < 8; row++) readline();
      const actions = Array.from({ length: +readline() }, () => readline());
      const oppPreviousAction = readline();
      console.log(actions[0]);
    }
"""
JAVA = """
    package my.bots;
    // class Decoy { void main( }
    public class Rules { static final String READY = Words.READY; }
    class Player {
        public static void main(String[] arguments) {
            java.util.Scanner input = new java.util.Scanner(System.in);
            while (input.hasNext()) {
                String word = input.next();
                if (word.equals("ugi")) System.out.println("ugiok");
                if (word.equals("isready")) System.out.println(Rules.READY);
                if (word.equals("go")) System.out.println("bestmove d");
            }
        }
    }
"""


def test_c_is_compiled_once_and_need_not_flush(tmp_path):
    program("gcc")
    [first] = admitted(write("a/bot.c", UNFLUSHED_C)).engines
    built = Path(first.command[0]).stat()
    [copy] = admitted(write("b/bot.c", UNFLUSHED_C)).engines
    assert copy.command == first.command
    assert Path(copy.command[0]).stat().st_mtime_ns == built.st_mtime_ns
    assert [path.name for path in Path("a").iterdir()] == ["bot.c"]
    assert admitted(write("a/bot.c", FIRST_FIT_C)).engines[0].command != first.command


def test_an_executable_need_not_flush():
    subprocess.run([program("gcc"), "-o", "bot", write("bot.c", UNFLUSHED_C)], check=True)
    assert admitted("./bot").engines[0].protocol == "ugi"


def test_cpp_brings_its_headers_and_their_sources_and_need_not_flush():
    program("g++")
    write("words.hpp", "const char *answer(const char *line);")
    write(
        "words.cpp",
        'const char *answer(const char *s) { return *s == 105 ? "readyok\\n" : *s == 103 ? "bestmove d\\n" '
        ': !s[3] ? "ugiok\\n" : ""; }',
    )
    write("rival.cpp", "this is no part of it")
    source = """
        #include <iostream>
        #include "words.hpp"
        int main() {
            std::ios::sync_with_stdio(false);
            std::cin.tie(nullptr);
            for (char line[999]; std::cin.getline(line, 999) && *line != 'q';) std::cout << answer(line);
        }
    """
    [engine] = admitted(write("bot.cpp", source)).engines
    assert [Path(path).name for path in engine.files] == ["bot.cpp", "words.cpp", "words.hpp"]


def test_a_compilers_message_is_shown():
    program("gcc")
    with pytest.raises(InputError, match=r"(?s)bot does not compile.*bot\.c:2.*undeclared"):
        admitted(write("bot.c", "int main(void) {\n  return oops;\n}"))


def test_a_missing_compiler_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    with pytest.raises(InputError, match="needs rustc"):
        admitted(write("bot.rs", "fn main() {}"))


def test_java_whatever_its_classes_are_called_and_as_a_jar():
    program("javac")
    write("my/bots/Words.java", 'package my.bots; class Words { static final String READY = "readyok"; }')
    [engine] = admitted(write("my/bots/my bot.java", JAVA)).engines
    classes = engine.command[engine.command.index("-cp") + 1]
    subprocess.run([program("jar"), "cfe", "bot.jar", "my.bots.Player", "-C", classes, "my"], check=True)
    assert admitted("bot.jar").engines[0].protocol == "ugi"


def test_javascript_and_typescript_have_codingames_readline():
    program("esbuild")
    typed = "declare function readline(): string;\n" + CODINGAME_JS.replace("row = 0", "row: number = 0")
    entries = write("plain.js", CODINGAME_JS), write("typed.ts", typed), f"{program('node')} plain.js"
    engines = admitted(*entries, game="connect4:9x7,swap=true").engines
    assert forfeits(games_of(engines[:2], game="connect4:9x7,swap=true")) == []


def test_a_table_gives_arguments_folder_environment_and_python_and_the_run_repeats():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    write(next(Path("venv").glob("lib/*/site-packages")) / "own_package.py")
    write("data/weights.txt")
    write(
        "bot.py",
        """
        import os, sys, own_package
        from arena.sdk import serve
        assert sys.argv[1:] == ["--level", "3"] and os.path.exists("weights.txt")
        assert os.environ["MOOD"] == "a b"
        assert (os.environ["OMP_NUM_THREADS"], os.environ["MKL_NUM_THREADS"]) == ("2", "1")
        serve(lambda state: state.legal_moves()[0])
        """,
    )
    write("agent.py", KAGGLE_AGENT)
    write(
        "run.toml",
        """
        movetime = 50
        [[engines]]
        command = "bot.py"
        arguments = ["--level", 3]
        folder = "data"
        environment = { MOOD = "a b", OMP_NUM_THREADS = 2 }
        python = "venv"
        [[engines]]
        program = "agent.py"
        depth = 2
        """,
    )
    limit = Limit(movetime=50)
    engines = admitted(*load_settings(Path("run.toml"), {}).engines, limit=limit).engines
    tournament = Tournament(conditions=Conditions(), engines=engines, games=2, limit=limit)
    write("run/tournament.toml", tournament_toml(tournament))
    again = admitted(*load_settings(Path("run/tournament.toml"), {}).engines, limit=limit).engines
    assert again == tuple(structs.replace(engine, detected="") for engine in engines)
    assert repeat_command(tournament) == "arena run -c tournament.toml"


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"program": "a", "command": "b"}, "Give one of them"),
        ({"program": "a", "arguments": 3}, "a list"),
        ({"program": "a", "arguments": "'"}, "quote open"),
        ({"program": "a", "environment": {"A=B": 1}}, "name of a variable"),
        ({"program": "a", "environment": {"A": "\0"}}, "one line"),
        ({"program": "bot.py", "python": "gone/python"}, "is not there"),
        ({"program": "cat", "python": "python3"}, "a .py file"),
        ({"program": "greedy", "arguments": ["-v"]}, "takes no arguments"),
    ],
)
def test_a_wrong_table_is_refused(table, cause):
    write("bot.py")
    with pytest.raises(InputError, match=cause):
        found([entry_from_table(table)])


@pytest.mark.parametrize(
    ("entry", "files"),
    [
        ("a.c", {"a.c": '#include "x/b.h"', "x/b.h": "", "x/b.c": '#include "c.inc"', "x/c.inc": ""}),
        (
            "A.java",
            {"A.java": "import x.*; class A { B b; }", "x/B.java": "class B { C c; }", "x/C.java": ""},
        ),
        ("a.rs", {"a.rs": "mod b;", "b.rs": "mod c;", "b/c.rs": 'include_str!("d.txt")', "b/d.txt": ""}),
        ("a.js", {"a.js": "require('./b')", "b.js": "import c from './c.mjs'", "c.mjs": ""}),
        ("a.sh", {"a.sh": 'python3 "$(dirname "$0")/b.py" > log.txt', "b.py": "import c", "c.py": ""}),
        ("a.jar", {"a.jar": ""}),
        ("sh -m a", {"a/__main__.py": "import b", "a/b.py": ""}),
        ("sh -cp x/ A", {"x/A.class": "", "x/y/B.class": ""}),
        ("mine=x", {"x/main.py": "", "x/loaded/later.py": "", "x/fast.so": ""}),
        ("x", {"x/arena.toml": 'program = "sh go"', "x/go": "", "x/other.sh": ""}),
    ],
)
def test_a_change_to_any_source_is_noticed_and_to_data_is_not(entry, files):
    for name, text in {**files, "log.txt": "", "x/log.txt": ""}.items():
        write(name, text)
    [engine] = [engine_of(bot, "ugi", "", Launch()) for bot in found([entry]).bots]
    write("log.txt", "d")
    write("x/log.txt", "d")
    assert not changed_files(engine)
    for name in files.keys() - {"x/arena.toml"}:
        write(name, files[name] + "\n;")
        assert changed_files(engine), name
        write(name, files[name])


def test_a_run_resumes_once_the_cache_is_gone_but_not_once_a_source_has_changed(tmp_path):
    program("gcc")
    options = ("--jobs", 1, "--no-report")
    bots = write("bot.c", FIRST_FIT_C), write("rival.sh", SHELL_BOT)
    arena("run", *bots, "--games", 2, "--depth", 1, "--openings", "none", "--out", "run", *options)
    shutil.rmtree(tmp_path / "cache")
    arena("resume", "run", "--games", 4, *options)
    assert [game["end"] for game in exported("run")] == ["win"] * 4
    write("bot.c", UNFLUSHED_C)
    assert "NEWNAME=" in arena("resume", "run", "--games", 6, status=2).stderr


def test_bots_play_from_a_copy_of_their_belongings(tmp_path, monkeypatch):
    program("gcc")
    write("here/one.c", '#include "inner/code.h"')
    write("here/inner/code.h", FIRST_FIT_C)
    write("here/two/main.py", "open('weights.txt')\n" + KAGGLE_AGENT)
    write("here/two/weights.txt")
    engines = admitted("here/one.c", "two=here/two").engines
    copies = [as_snapshot(engine) for engine in engines]
    names = [[os.path.relpath(path, root) for path in paths] for root, paths in map(belongings, engines)]
    assert names == [["inner/code.h", "one.c"], ["main.py", "weights.txt"]]
    sent = {copy.recipe.snapshot: packed(copy.recipe.snapshot) for copy in copies}
    shutil.rmtree("here")
    shutil.rmtree(tmp_path / "cache")
    for snapshot, data in sent.items():
        unpack(snapshot, data)
    moved = tuple(ready_here(copy, Conditions()) for copy in copies)
    assert forfeits(games_of(moved)) == []
    assert [engine.version for engine in moved] == [engine.version for engine in engines]
