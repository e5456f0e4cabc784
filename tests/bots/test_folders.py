"""A folder of bots, and a folder that is one bot."""

import os
from pathlib import Path

import pytest

from arena.bots.versions.snapshots import belongings
from arena.errors import InputError
from entering import KAGGLE_AGENT, SHELL_BOT, admitted, found, reasons, write
from support import arena, exported, program


def test_what_in_a_folder_is_a_bot():
    files = {
        "alice.py": "import helper, random, toolbox.deep\n",
        "helper.py": "",
        "random.py": "",
        "toolbox/deep.py": "",
        "bob.c": '#include "board.h"\nint main() {}',
        "board.h": "",
        "board.c": "",
        "Carol.java": "class Player { Grid grid; void main() {} }",
        "Player.java": "class Player { void main() {} }",
        "Grid.java": "class Grid {}",
        "dave smith/src/bot.rs": "fn main() {}",
        "wrapper": "#!/bin/sh\nexec ./inner",
        "inner": "\x7fELF\0",
        "README.md": "",
        "weights/w.bin": "\0",
        "libfast.so": "\x7fELF\0",
        ".hidden.py": "",
        "__pycache__/x.py": "",
        "env/pyvenv.cfg": "",
        "env/main.py": "",
    }
    for name, text in files.items():
        write(f"bots/{name}", text, 0o755)
    os.mkfifo("bots/pipe")
    entrants = found(["bots"])
    names = ["alice", "bob", "Carol", "dave smith", "Player", "random", "wrapper"]
    assert [engine.name for engine in entrants.bots] == names
    assert all(bot.optional for bot in entrants.bots)
    assert entrants.unranked == []
    assert "README.md" in entrants.notes[0]


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"arena.toml": 'command = "b.py --fast"', "main.py": "", "b.py": ""}, "b.py"),
        ({"arena.toml": 'protocol = "kaggle"', "main.py": "", "b.py": ""}, "main.py"),
        ({"arena.toml": "", "b.py": ""}, "b.py"),
        ({"src/Main.java": "", "src/tools/main.py": "", "main.out": "\x7fELF\0"}, "src/Main.java"),
        ({"a.cpp": "// int main()", "b.cpp": "int main() {}"}, "b.cpp"),
        ({"a.py": "", "b.py": "import a"}, "b.py"),
        ({"example.py": "import b", "b.py": ""}, "example.py"),
        ({"test_b.py": "import b", "b.py": KAGGLE_AGENT}, "b.py"),
        ({"run.sh": "python b.py --fast", "b.py": "from arena.sdk import serve\nserve(min)"}, "run.sh"),
        ({"train.py": "print()", "submission.py": KAGGLE_AGENT}, "submission.py"),
    ],
)
def test_the_main_file_of_a_bots_folder(files, main):
    for name, text in files.items():
        write(f"bot/{name}", text)
    [engine] = found(["me=bot"]).bots
    assert (engine.files[0], engine.folder) == (os.path.abspath(f"bot/{main}"), os.path.abspath("bot"))


def test_the_users_keys_override_those_of_the_bots_file():
    write("bot/main.py")
    write("bot/arena.toml", '\ufeffname = "Ada"\r\nnotation = "digits0"\r\nsync = true\r\n')
    [engine] = found(["bot:notation=digits1"]).bots
    assert (engine.name, engine.settings) == ("Ada", {"notation": "digits1", "sync": "true"})


def test_a_bots_node_modules_go_with_it_to_a_cluster():
    files = ["main.js", "node_modules/a/index.js", "node_modules/a/node_modules/b/index.js"]
    for name in files:
        write(f"bot/{name}")
    [engine] = found(["me=bot"]).bots
    assert [os.path.relpath(path, "bot") for path in belongings(engine)[1]] == files


def test_an_empty_folder_is_refused():
    write("bots/notes.txt")
    with pytest.raises(InputError, match="holds no bot"):
        found(["bots"])


BROKEN = {
    "no_run_bit": ({"no_run_bit": "\x7fELF\0"}, "chmod +x"),
    "crlf": ({"crlf": "#!/bin/sh\r\n"}, "CRLF"),
    "crlf_source": ({"crlf_source.sh": "echo\r\n"}, "CRLF"),
    "python": ({"python.py": "def broken(:"}, "SyntaxError"),
    "agent": ({"agent.py": "def agent(obs:"}, "SyntaxError"),
    "script": ({"script.js": "function ("}, "SyntaxError"),
    "shell": ({"shell.sh": "done"}, "syntax error"),
    "compiled": ({"compiled.c": "int main() { oops"}, "error"),
    "archive": ({"archive.jar": "not one"}, "jarfile"),
    "illegal": ({"illegal.py": "def agent(obs): return 7"}, "played '7'"),
    "two_mains": ({"two_mains/a.c": "int main()", "two_mains/b.c": "int main()"}, "any of a.c and b.c"),
    "wrong_path": ({"wrong_path/arena.toml": 'program = "gone.py"'}, "no file"),
    "bad_toml": ({"bad_toml/arena.toml": "\nprogram = bot.py"}, "arena.toml, line 2"),
    "own_limit": ({"own_limit/arena.toml": "movetime = 9999", "own_limit/main.py": ""}, "its own limit"),
    "no_game": ({"no_game/arena.toml": 'plays = "chess"', "no_game/main.sh": SHELL_BOT}, "plays must be"),
    "inner_crlf": ({"inner_crlf/main": "#!/bin/sh\r\n"}, "CRLF"),
}


def test_broken_bots_are_unranked_from_a_folder_and_refused_by_themselves():
    for tool in ("gcc", "node", "java"):
        program(tool)
    write("bots/sound.sh", SHELL_BOT)
    Path("bots/dangling.py").symlink_to("gone.py")
    Path(os.fsdecode(b"bots/caf\xe9.py")).touch()
    for files, _ in BROKEN.values():
        for name, text in files.items():
            write(f"bots/{name}", text)
    entrants = admitted("bots")
    assert [engine.name for engine in entrants.engines] == ["sound"]
    found = reasons(entrants)
    assert "broken link" in found.pop("dangling")
    assert "UTF-8" in found.pop(r"caf\udce9")
    assert found.keys() == BROKEN.keys()
    for name in ("python", "script", "compiled"):
        assert BROKEN[name][1] in found[name].partition("\n")[0]
    for name, (files, cause) in BROKEN.items():
        assert cause in found[name]
        with pytest.raises(InputError) as refusal:
            admitted(f"x=bots/{Path(min(files)).parts[0]}")
        assert cause in str(refusal.value)


def test_a_folder_plays_and_a_late_entry_plays_only_its_own_games():
    write("bots/ann.sh", SHELL_BOT)
    write("bots/ben/agent.py", KAGGLE_AGENT)
    write("bots/cy.py", "def broken(:")
    options = ("--jobs", 1, "--no-report")
    done = arena(
        "run", "bots/", "--games", 2, "--margin", 60_000, "--openings", "none", "--out", "run", *options
    )
    for line in (
        "Detected ugi from the source: ann.",
        "Detected kaggle from the source: ben.",
        "Unranked: cy",
    ):
        assert line in done.stderr
    before = exported("run")
    arena("resume", "run", write("late.py", KAGGLE_AGENT), *options)
    after = exported("run")
    assert after[:2] == before
    assert ["late" in game["players"] for game in after] == [False] * 2 + [True] * 4

    write("bots/ann.sh", SHELL_BOT + "# mended\n")
    said = arena("resume", "run", "bots/", *options).stderr
    assert "ann plays no more, as its files have changed. The new version is ann-2." in said
    assert "ben-2" not in said
    assert ["ann-2" in game["players"] for game in exported("run")[6:]] == [True] * 4
