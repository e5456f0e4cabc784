"""`arena test` is a run: it is stored, resumes, and its answers are never taken for games."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import arena as api
from arena.competitions.suite.positions import BUNDLED
from arena.store.reader import RunReader
from arena.store.writer import RunWriter
from support import ARENA, ROOT, arena, games_stored, started, wait_until

COMMAND = ["test", "skilled.py:Skill=50", "greedy", "--depth", 1, "--suite", "suite.txt", "--out", "run"]
LATE = [line for line in BUNDLED.read_text().splitlines() if not line.startswith("#")][-40:]
COUNTING = """
from arena.sdk import serve

def choose(state):
    with open(LOG, "a") as log:
        print(*state.moves, file=log)
    if state.moves == list("dcdcd"):
        raise SystemExit(7)
    return "z" if state.moves == list("dcdc") else state.legal_moves()[0]

serve(choose)
"""
FLAKY = """
[ -e $DEAD ] && exit 5
while read -r command rest; do
  case $command in
    ugi) echo ugiok ;;
    isready) echo readyok ;;
    position) position=$rest ;;
    go) case "$position" in *"c c") touch $DEAD; exit 3 ;; *) echo "bestmove a" ;; esac ;;
    quit) exit ;;
  esac
done
"""
QUICK = ["test", "--depth", 1, "--no-report", "--out", "run"]


def furnish(folder):
    """Half of the suite's lines have no scores, so the solver must judge those."""
    shutil.copy(ROOT / "tests/programs/skilled.py", folder)
    lines = [line if number % 2 else line.split()[0] for number, line in enumerate(LATE)]
    (folder / "suite.txt").write_text("\n".join(lines))


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish(tmp_path)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    furnish(folder := tmp_path_factory.mktemp("suite"))
    return folder / "run", arena(*COMMAND, "--json", cwd=folder).stdout


def answers(folder):
    with RunReader(Path(folder)) as reader:
        return list(reader.answers())


def test_the_solver_judges_as_the_files_scores_do(finished):
    Path("suite.txt").write_text("\n".join(LATE))
    assert arena(*COMMAND, "--json", "--no-report").stdout == finished[1]
    assert 0 < json.loads(finished[1])[0]["right"] < 40
    assert not Path("run/report.html").exists()


@pytest.mark.parametrize("way", ["the same command", "resume"])
def test_a_killed_test_keeps_its_answers_and_ends_as_an_unbroken_one(finished, way):
    Path("gate").write_text("15")
    command = [*ARENA, *map(str, COMMAND), "--jobs", "1"]
    with started(command, stderr=subprocess.DEVNULL, process_group=0) as process:
        try:
            wait_until(lambda: Path("stalled").exists() and games_stored("run") == 15)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    Path("gate").unlink()
    if way == "resume":
        Path("suite.txt").rename("moved.txt")
        done = arena("resume", "run")
        assert f"{json.loads(finished[1])[0]['right']} of 40" in done.stdout
        Path("moved.txt").rename("suite.txt")
    else:
        done = arena(*COMMAND)
    assert "65 answers to get" in done.stderr
    assert answers("run") == answers(finished[0])
    again = arena(*COMMAND, "--json", "--min", 100, status=3)
    assert (again.stdout, "0 answers to get" in again.stderr) == (finished[1], True)
    assert "Solving" not in again.stderr


def test_a_failure_is_a_miss_and_no_position_is_set_twice():
    Path("bot.py").write_text(f"LOG = {os.path.abspath('../' + Path.cwd().name + '.log')!r}{COUNTING}")
    scores = " 1 a=1 b=0 c=0 d=0 e=0 f=0 g=0"
    Path("suite.txt").write_text("".join(f"{moves}{scores}\n" for moves in ("dcdcd", "dd", "dcdc", "cc")))
    for _ in range(2):
        [score] = json.loads(arena("test", "bot.py", *COMMAND[3:], "--json", "--jobs", 1).stdout)
        assert score["right"] == 2
        assert [(miss["line"], miss["answer"][:28]) for miss in score["misses"]] == [
            (1, "failed (exited with status 7"),
            (3, "failed (played 'z'; the lega"),
        ]
    asked = Path(f"../{Path.cwd().name}.log").read_text().splitlines()
    assert [line for line in asked if line] == ["d c d c d", "d d", "d c d c", "c c"]


def test_what_could_not_be_played_is_called_a_position():
    breakable = "import os, sys\nif os.path.exists('broken'): sys.exit(1)\n"
    Path("skilled.py").write_text(breakable + Path("skilled.py").read_text())
    arena(*COMMAND, "--no-report")
    with RunWriter.open(Path("run")) as writer:
        lost = writer.drop_rounds_after(1)
    Path("broken").touch()
    said = arena("resume", "run", "--no-report", status=1).stderr
    assert "its positions stay unplayed" in said
    assert f"{lost // 2} positions could not be played" in said
    assert [each.position for each in answers("run") if each.engine == 1] == list(range(40))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bot_that_crashes_and_no_longer_starts_misses_the_rest(jobs, tmp_path_factory):
    dead = tmp_path_factory.mktemp("state") / "dead"
    Path("flaky.sh").write_text(f"DEAD={dead}{FLAKY}")
    scores = " 1 a=1 b=1 c=1 d=1 e=1 f=1 g=1"
    Path("suite.txt").write_text("".join(f"{moves}{scores}\n" for moves in ("d", "cc", "e", "f", "g", "b")))
    done = arena("test", "flaky.sh", *COMMAND[2:], "--json", "--jobs", jobs, "--min", 90, status=3)
    flaky, greedy = json.loads(done.stdout)
    assert (greedy["right"], flaky["right"] + len(flaky["misses"])) == (6, 6)
    if jobs == 1:  # A second process may answer more before the first one crashes.
        assert [miss["answer"] for miss in flaky["misses"]] == [
            "failed (exited with status 3)",
            *["failed (did not start again after an earlier failure)"] * 4,
        ]
        assert "so it misses 4 more positions" in done.stderr


def test_no_seed_means_the_usual_seed_whatever_the_folder_holds():
    arena(*QUICK, "random", "--seed", 4)
    assert "differs in its seed, which is 4 there" in arena(*QUICK, "random", status=2).stderr
    arena(*QUICK, "random", "--seed", 4)


def test_a_bot_that_cannot_play_is_named_every_time():
    Path("bots").mkdir()
    shutil.copy("skilled.py", "bots")
    Path("bots/broken.py").write_text("from arena.sdk import serve\nserve(missing)\n")
    for command in ([*QUICK, "bots"], [*QUICK, "bots"], ["resume", "run", "--no-report", "--quiet"]):
        assert arena(*command).stderr.count("Unranked: broken") == 1


def test_a_refusal_names_the_kind_first_and_the_engine_that_differs():
    arena(*QUICK, "a=greedy", "random")
    for engines, cause in [
        (["a=greedy"], "which include random."),
        (["a=greedy", "b=random"], "which include random and do not include b."),
        (["random", "a=greedy"], "which are in the order a and random there."),
        (["a=random", "random"], "as it has other files or settings for a."),
    ]:
        assert f"differs in its engines, {cause}" in arena(*QUICK, *engines, status=2).stderr
    refusal = arena("run", "greedy", "random", "--memory", 900, "--out", "run", status=2).stderr
    assert "differs in its kind" in refusal


def test_a_file_gives_the_engines_and_the_folder():
    Path("t.toml").write_text('engines = ["greedy"]\nout = "fresh"\ndepth = 1\n')
    done = arena("test", "-c", "t.toml", "--json", "--no-report")
    assert [each["name"] for each in json.loads(done.stdout)] == ["greedy"]
    assert (len(answers("fresh")), "no use" in done.stderr) == (600, False)
    assert "fresh holds another run" in arena("test", "random", "-c", "t.toml", status=2).stderr
    assert "name an engine" in arena("test", status=2).stderr
    assert "with engines" not in arena("ask", "--help").stdout


def test_other_commands_leave_a_runs_folder_alone(finished):
    shutil.copytree(finished[0], "run")
    arena("run", "greedy", "random", "--depth", 1, "--games", 2, "--no-report", "--out", "games")
    before = Path("run/report.html").read_bytes()
    assert "holds a run" in arena("report", "games", "--out", "run", status=2).stderr
    assert Path("run/report.html").read_bytes() == before
    for folder in ("run", "games"):
        assert "is no contest" in arena("invite", folder, "bob", status=2).stderr
        assert not Path(folder, "contest.db").exists()
    arena("report", "games/games.sqlite", "--out", Path("games").absolute())


def test_nothing_that_has_changed_reuses_the_stored_answers():
    arena(*COMMAND, "--no-report")
    before, suite = answers("run"), Path("suite.txt").read_text()
    for changed in (suite + "\ndd", suite.replace("a=-1", "a=1"), "\n".join(suite.splitlines()[::-1])):
        Path("suite.txt").write_text(changed)
        assert "differs in its positions" in arena(*COMMAND, status=2).stderr
    Path("suite.txt").write_text(suite)
    assert "differs in its seed" in arena(*COMMAND, "--seed", 1, status=2).stderr
    assert "differs in its limit" in arena(*COMMAND, "--depth", 2, status=2).stderr
    assert "differs in its engines" in arena("test", "skilled.py:Skill=51", *COMMAND[2:], status=2).stderr
    assert "differs in its kind" in arena("run", *COMMAND[1:5], "--out", "run", status=2).stderr
    Path("skilled.py").write_text(Path("skilled.py").read_text().replace("moves[0]", "moves[-1]"))
    assert "differs in its engines" in arena(*COMMAND, status=2).stderr
    assert "have changed" in arena("resume", "run", status=2).stderr
    assert answers("run") == before


@pytest.mark.parametrize(
    "command",
    [
        "rate RUN",
        "report RUN",
        "report RUN --public",
        "show RUN 1",
        "grade RUN",
        "export RUN",
        "export RUN --format csv",
        "export RUN --format pgn",
        "export RUN --format npz",
        "export RUN --mistakes greedy",
    ],
)
def test_answers_are_never_taken_for_games(finished, command):
    done = arena(*(finished[0] if word == "RUN" else word for word in command.split()), status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert "holds answers to a suite of positions, and no games" in done.stderr


def test_answers_are_never_loaded_or_pooled_with_games(finished):
    arena("run", "greedy", "random", "--depth", 1, "--games", 2, "--no-report", "--out", "games")
    for sources in ([finished[0]], ["games", finished[0]]):
        with pytest.raises(api.InputError, match="and no games"):
            api.load(*sources)


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        (["final"], "a suite rates nobody"),
        (["resume", "random"], "no late entries"),
        (["resume", "--games", 4], "takes no --games"),
        (["resume", "--live"], "takes no --live"),
        (["resume", "--grade"], "and no games, so it takes no --grade"),
    ],
)
def test_what_only_games_can_have_is_refused(finished, words, refusal):
    [said] = arena(words[0], finished[0], *words[1:], status=2).stderr.splitlines()
    assert refusal in said


def test_an_answer_that_has_been_tampered_with_is_damage(finished):
    shutil.copytree(finished[0], "copy")
    with closing(sqlite3.connect("copy/games.sqlite")) as database, database:
        database.execute("UPDATE games SET id = 999 WHERE id = 1")
    assert "is damaged" in arena("resume", "copy", status=2).stderr


def test_a_borrowed_file_does_not_choose_the_folder():
    Path("league.toml").write_text('out = "league"\ndepth = 1\ngames = 4\n')
    done = arena("test", "greedy", "-c", "league.toml", "--no-report")
    assert "has no use for games and out" in done.stderr
    assert (Path("league").exists(), len(list(Path("results").iterdir()))) == (False, 1)


def test_the_report_shows_the_scores_and_every_miss(finished, browser):
    scores, page, errors = json.loads(finished[1]), browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((finished[0] / "report.html").as_uri())
    assert f"got {max(each['right'] for each in scores)} of 40 positions right" in page.inner_text("h1")
    assert page.locator("#answer tbody tr").count() == 2
    assert page.locator("#misses tbody tr").count() == sum(len(each["misses"]) for each in scores)
    assert "40, from suite.txt" in page.inner_text("#settings")
    assert (errors, "Elo" in page.inner_text("body")) == ([], False)
    assert not (finished[0] / "standings.csv").exists()
