import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from arena.bots.readying import ready
from arena.bots.versions.fingerprints import changed_files
from arena.cli.options import settings_from, settings_options
from arena.competitions.repeat import repeat_command, tournament_toml
from arena.errors import InputError
from arena.model import PYTHON, Conditions, Limit, Tournament
from arena.settings.scopes import PLAY
from entering import as_engine, found, load_settings, settings_of

SCRIPT = '#!/bin/sh\necho "$PWD" "$@"\n'


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text="", mode=0o644):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())
    Path(name).chmod(mode)


def engines(*entries, limit=None, taken=()):
    return tuple(map(as_engine, found(entries, limit, taken).bots))


def start(entry):
    engine = engines(entry)[0]
    command = [sys.executable if word == PYTHON else word for word in engine.command]
    return subprocess.run(command, cwd=engine.folder, capture_output=True, text=True, input="")


def test_a_bare_word_is_bundled_then_a_file_then_on_path(tmp_path):
    write("random", SCRIPT, 0o755)
    write("cat", SCRIPT, 0o755)
    bundled, file, on_path = engines("random", "cat", "sh")
    assert (bundled.bundled, bundled.command[-1]) == (True, "arena_engines.random")
    assert file.recipe.words == (str(tmp_path / "cat"),)
    assert on_path.recipe.words[0].endswith("bin/sh")
    Path("sh").mkdir()
    with pytest.raises(InputError, match="sh holds no bot"):
        engines("random", "sh")


def test_own_limit_then_the_runs_then_the_default():
    own, shared = engines("mcts:depth=2", "greedy", limit=Limit(nodes=5))
    assert (own.limit, shared.limit) == (Limit(depth=2), Limit(nodes=5))
    assert engines("mcts")[0].limit == Limit(movetime=100)


def test_a_python_bot_imports_neighbours_but_they_hide_nothing():
    for name in ("random.py", "bots/random.py", "bots/engines/__init__.py", "bots/arena/__init__.py"):
        write(name, "raise SystemExit('hidden')")
    write("bots/helper.py", "VALUE = 7")
    write("bots/weights.txt", "heavy")
    write(
        "bots/my bot.py",
        "\ufeff#!/nowhere\r\nimport random, sys, helper, arena.errors\r\n"
        "print(__name__, random.choice([helper.VALUE]), open('weights.txt').read(), sys.argv[1:])\r\n",
    )
    assert start("bots/my bot.py").stdout == "__main__ 7 heavy []\n"
    assert start("'bots/my bot.py' --fast").stdout == "__main__ 7 heavy ['--fast']\n"
    assert [Path(path).name for path in engines("bots/my bot.py")[0].files] == ["my bot.py", "helper.py"]


@pytest.mark.parametrize(("source", "error"), [("1 / 0", "ZeroDivisionError"), ("def", "SyntaxError")])
def test_a_traceback_starts_in_the_bot(source, error):
    write("bot.py", source)
    done = start("bot.py")
    assert done.returncode == 1
    assert error in done.stderr
    assert "launch" not in done.stderr


def test_commands_see_no_shell_and_keep_their_meaning(tmp_path):
    write("bin/bot.sh", SCRIPT, 0o755)
    write("book.txt")
    assert start("sh bin/bot.sh $HOME * 'a b'").stdout == f"{tmp_path}/bin $HOME * a b\n"
    assert start("bin/bot.sh book.txt").stdout == f"{tmp_path}/bin {tmp_path}/book.txt\n"
    assert start("bin/bot.sh --book=book.txt").stdout == f"{tmp_path} --book=book.txt\n"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("mtcs", "Did you mean 'mcts'"),
        ("plan.sh", "no file .*Did you mean the file 'plain.sh'"),
        ("my bot.py", "no such file, and as a command, 'my' is not on PATH"),
        ("gone/bot", "no folder"),
        ("./plain", "chmod \\+x"),
        ("crlf.sh", "CRLF"),
        ("./lost", "names '/no/where'"),
        ("bot.go", "command that runs it"),
        ("kagle:bot.go", "Did you mean 'kaggle'"),
        ("mcts:4", "key=value"),
        ("sh 'a", "quote open"),
        ("sh gone.sh", "no file .*gone.sh"),
    ],
)
def test_refusals_give_the_cause(entry, cause):
    write("plain.sh", SCRIPT)
    write("crlf.sh", SCRIPT.replace("\n", "\r\n"), 0o755)
    write("plain", SCRIPT)
    write("lost", "#!/no/where\n", 0o755)
    write("bot.go", "func main() {}", 0o755)
    with pytest.raises(InputError, match=cause):
        engines(entry)


@pytest.mark.parametrize(
    ("entries", "names"),
    [
        (["mcts:depth=2", "greedy"], ["mcts", "greedy"]),
        (["mcts:depth=2", "mcts:depth=4", "mcts"], ["mcts-depth2", "mcts-depth4", "mcts"]),
        (["mcts:A=1,Style=wild", "mcts:A=1,Style=calm"], ["mcts-Style-wild", "mcts-Style-calm"]),
        (["random", "random", "random-2=greedy"], ["random", "random-3", "random-2"]),
        (["mcts", "mcts=greedy"], ["mcts-2", "mcts"]),
        (["v1/src/bot.py", "v2/src/bot.py"], ["bot-v1", "bot-v2"]),
        (["v1/src/bot.py --level 1", "v1/src/bot.py --level 2"], ["bot-1", "bot-2"]),
        (["sh v1/src/bot.py", "sh -cp v1 Bot"], ["bot", "Bot"]),
    ],
)
def test_names(entries, names):
    write("v1/src/bot.py")
    write("v2/src/bot.py")
    assert [engine.name for engine in engines(*entries)] == names


def test_a_name_is_never_reused():
    taken = engines("mcts")
    assert engines("mcts:depth=3", taken=taken)[0].name == "mcts-depth3"
    assert engines("mcts", taken=taken)[0].name == "mcts-2"
    with pytest.raises(InputError, match="two engines are named 'mcts'"):
        ready(settings_of(["mcts=greedy"]), taken, taken)
    with pytest.raises(InputError, match="two engines are named 'a'"):
        engines("a=mcts", "a=greedy")


def test_sources_count_as_a_change_and_written_files_do_not():
    write("bot.py", "from brain import search")
    write("brain/__init__.py")
    write("brain/search.py", "from . import weights")
    write("brain/weights.py")
    write("moves.log")
    [engine] = engines("bot.py moves.log")
    write("moves.log", "d")
    write("rival.py")
    assert not changed_files(engine)
    write("brain/weights.py", "W = 2")
    assert changed_files(engine)
    Path("brain/weights.py").unlink()
    assert changed_files(engine)


def test_the_version_follows_arguments_but_not_the_place():
    write("a/x", SCRIPT, 0o755)
    write("b/y", SCRIPT, 0o755)
    first, moved, other = engines("a/x 1", "b/y 1", "a/x 2")
    assert first.version == moved.version != other.version


def test_a_run_repeats_from_its_toml_and_its_command(tmp_path, monkeypatch):
    write("it's:a=b.py")
    write("bin/bot.sh", SCRIPT, 0o755)
    limit = Limit(bank=1234567, increment=1)
    entered = engines(
        "mcts",
        "mcts:nodes=9",
        "x=ugi:it's:a=b.py",
        "ugi:sh bin/bot.sh 'a b':option.depth='1,2',sync=true",
        limit=limit,
    )
    conditions = Conditions(game="connect4:8x6", seed=3, hang=1.5, log_lines=True)
    tournament = Tournament(conditions=conditions, engines=entered, games=6, limit=limit, openings="random:4")
    write("run/tournament.toml", tournament_toml(tournament))
    monkeypatch.chdir("run")

    @click.command()
    @click.argument("entries", nargs=-1)
    @settings_options(*PLAY)
    def run(entries, **options):
        return settings_from(entries, options)

    from_command = run(shlex.split(repeat_command(tournament))[2:], standalone_mode=False)
    for settings in (load_settings(Path("tournament.toml"), {}), from_command):
        assert engines(*settings.engines, limit=settings.limit) == entered
        assert settings.conditions() == conditions
        assert (settings.games, settings.limit, settings.openings) == (6, limit, "random:4")
