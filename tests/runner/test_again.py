"""A command that is typed again, after its input has changed, gives what a new folder would or is refused."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from entering import stand_in, write
from support import arena, exported, program

QUICK = ["--nodes", 1, "--jobs", 1, "--no-report"]
BOT = """\
import json, os
from arena.sdk import serve
CARE = json.load(open("log_probs.json")) if os.path.exists("log_probs.json") else {}
def choose(state, turn):
    moves = state.legal_moves()
    safe = state.winning_moves() or [move for move in moves if not state.after(move).winning_moves()]
    return turn.rng.choice(safe if safe and turn.rng.random() < CARE else moves)
serve(choose)
"""
THINKER = """\
import os, time
from arena.sdk import serve
BALLAST = b"x" * (150 << 20)
time.sleep(0.5)  # Memory is only read now and then, and a trial is short.
def choose(state, turn):
    time.sleep(0.003)
    moves = state.legal_moves()
    safe = state.winning_moves() or [move for move in moves if not state.after(move).winning_moves()]
    is_careful = turn.nodes > 1 or os.path.exists("{outside}")
    return turn.rng.choice(safe if safe and is_careful else moves)
serve(choose)
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def marked(out, *arguments):
    printed = arena("mark", "class", *arguments, *QUICK, "--out", out).stdout
    return (
        printed,
        Path(out, "marks.csv").read_text(),
        sorted(path.name for path in Path(out, "feedback").iterdir()),
    )


def test_marks_are_those_of_a_new_folder_whatever_has_changed():
    def mark(against, games=100):
        arguments = ("--against", against, "--games", games, "--seed", 0)
        shutil.rmtree("fresh", ignore_errors=True)
        again = marked("marks", *arguments)
        assert again == marked("fresh", *arguments)
        assert again not in seen
        seen.append(again)

    seen = []
    for name, care in (("class/ann/bot.py", 0), ("class/bob/bot.py", 0.5), ("reference/bot.py", 0)):
        write(name, BOT.format(care))
    mark("ref=reference=55")
    write("class/ann/log_probs.json", "1")
    mark("ref=reference=55")
    write("reference/bot.py", BOT.format(0.8))
    mark("ref=reference=55")
    mark("greedy=1,ref=reference=2")
    shutil.move("class/bob", "class/cy")
    mark("ref=reference=55", games=30)
    games = len(exported("marks"))
    shutil.move("class/cy", "class/bob")
    assert marked("marks", "--against", "ref=reference=55", "--games", 100) == seen[2]
    assert len(exported("marks")) == games


def test_a_mended_opponent_in_the_sandbox_is_played_again():
    program("bwrap")
    write("class/ann.py", BOT.format(0.5))
    arguments = ("--against", "ref.py=50", "--games", 24, "--seed", 0)
    write("ref.py", BOT.format(0))
    before = marked("marks", *arguments)
    write("ref.py", BOT.format(1))
    assert before != marked("marks", *arguments) == marked("fresh", *arguments)


@pytest.mark.parametrize(
    ("before", "after"),
    [([], ["--no-sandbox"]), (["--memory", 2000], ["--memory", 100]), (["--nodes", 1], ["--nodes", 60])],
    ids=["sandbox", "memory", "nodes"],
)
def test_marks_follow_a_changed_limit(before, after):
    write("class/ann.py", THINKER.format(outside=os.path.abspath(write("elsewhere/outside"))))

    def marks(out, flags):
        limit = [] if "--nodes" in flags else ["--nodes", 1]
        arena("mark", "class", *limit, *flags, *against, "--no-report", "--out", out)
        return Path(out, "marks.csv").read_text()

    against = ("--against", "random=50", "--games", 24, "--seed", 0)
    assert marks("marks", before) != marks("marks", after) == marks("fresh", after)


def test_an_opponent_that_was_named_plays_the_platforms_game():
    bot = f"codingame:{stand_in('codingame', '')}"
    against = ("--against", "random=50,alphabeta:depth=2=50")
    options = ("--games", 2, "--margin", 60_000, "--no-sandbox", "--no-report")
    arena("mark", f"ann={bot}", *against, *options, "--out", "marks")
    heading, row = Path("marks/marks.csv").read_text().splitlines()
    assert (heading.split(",")[3:5], row.split(",")[:2]) == (["random", "alphabeta"], ["ann", "marked"])


COMMANDS = {
    "run": ["run", "random", "greedy", "--out", "run"],
    "track": ["track", "run", "greedy", "--step", 1],
    "mark": ["mark", "greedy", "--against", "random=50", "--out", "run"],
}


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_setting_of_0_differs_like_any_other(command):
    first = {"--seed": 5, "--margin": 50, "--memory": 900}
    arena(*command, *QUICK, "--games", 2, *sum(first.items(), ()))
    # Marks are simply made again under other limits.
    for flag, value in list(first.items())[: 1 if command[0] == "mark" else None]:
        refusal = arena(
            *command, *QUICK, "--games", 2, *sum((first | {flag: 0}).items(), ()), status=2
        ).stderr
        assert f"differs in its {flag[2:]}, which is {value} there" in refusal


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_a_changed_file_of_openings_is_refused(command):
    command = [*command, *QUICK, "--games", 2, "--openings", write("book.txt", "d d\n")]
    arena(*command)
    arena(*command)
    write("book.txt", "a a\n")
    assert "their file has changed" in arena(*command, status=2).stderr


def test_fewer_games_are_refused_and_a_log_is_honoured():
    command = [*COMMANDS["run"], *QUICK]
    arena(*command, "--games", 4)
    assert "Give --games 4 or more" in arena(*command, "--games", 2, status=2).stderr
    arena(*command, "--games", 6, "--log-lines")
    assert "greedy < bestmove" in Path("run/arena.log").read_text()


@pytest.mark.parametrize("name", ["log_probs.json", "debug_table.bin", "notes.md", "book.out"])
def test_a_file_that_the_code_names_is_data_whatever_it_is_called(name):
    write("bot/main.py", BOT.format(0).replace("log_probs.json", name))
    command = ["run", "bot=bot", "greedy", *QUICK, "--games", 2, "--out"]
    arena(*command, "without")
    write(f"bot/{name}", "1")
    assert "differs in its engines" in arena(*command, "without", status=2).stderr
    arena(*command, "with")
    write(f"bot/{name}", "0")
    assert "differs in its engines" in arena(*command, "with", status=2).stderr


def test_a_named_late_entry_is_entered_once():
    arena(*COMMANDS["run"], *QUICK, "--games", 2)
    for _ in range(2):
        arena("resume", "run", "mcts-3", "quick=alphabeta:depth=1", "--no-report")
    assert len(exported("run")) == 12
    assert "two engines are named 'quick'" in arena("resume", "run", "quick=mcts", status=2).stderr


def test_a_folder_never_stands_in_for_the_one_engine_that_a_run_is_about():
    write("two/a.py", BOT.format(0)), write("two/b.py", BOT.format(1)), write("broken/cy.py", "def (")
    assert "Name one bot first" in arena("run", "two", "greedy", "--schedule", "gauntlet", status=2).stderr
    assert "must each be one engine" in arena("compare", "two", "broken", status=2).stderr


def test_who_else_is_entered_changes_no_games():
    write("class/ann.py", BOT.format(0.5))
    alone = marked("alone", "--against", "random=70,mcts:nodes=2=50", "--games", 24, "--seed", 1)[
        1
    ].splitlines()
    write("class/random.py", BOT.format(0))
    against = "random=70,mcts:nodes=2=50,mcts:nodes=3=50"
    among = marked("among", "--against", against, "--games", 24, "--seed", 1)[1].splitlines()
    assert among[0].split(",")[3] == "random"
    assert among[1].split(",")[3:5] == alone[1].split(",")[3:5]

    def tracked(folder, step):
        done = arena("track", folder, "class/ann.py", "--step", step, "--games", 8, *QUICK, "--json")
        return json.loads(done.stdout)[-1]["elo"]

    assert [tracked("curve", 1), tracked("curve", 2)] == [tracked("new", 2)] * 2


@pytest.mark.parametrize("flags", [[], ["--with", "starter"]], ids=["where it lies", "put together"])
def test_the_command_that_show_prints_sets_the_very_bot(flags):
    write("starter/rules.py")
    code = "import os\nfrom arena.sdk import serve\nserve(lambda s: s.legal_moves()[int(os.environ['AT'])])\n"
    engine = write("bot.py", ("import rules\n" if flags else "") + code) + ":env.AT=-1"
    options = ["--depth", 4, "--games", 2, "--seed", 1, "--grade", "--no-report", "--out", "run"]
    arena("run", engine, "perfect:depth=42", *flags, *options)
    shown = arena("show", "run", 1, "--brief").stdout
    [command] = re.findall(r"  (arena ask .*)", shown)
    [ply] = re.findall(r"deciding move is (\d+)", shown)
    assert re.search(
        rf"\b{ply}\. .* {exported('run')[0]['moves'][int(ply) - 1]}\b",
        arena(*shlex.split(command)[1:]).stdout,
    )


def test_a_swept_key_is_not_also_given_to_the_engine():
    assert "leave that out" in arena("sweep", "mcts:nodes=5", "nodes=2,4", status=2).stderr
