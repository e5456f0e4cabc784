"""What students get to see of a marking: their own page, and what is published."""

import html
import re
import shutil
from pathlib import Path

import pytest

from arena.analysis.own_output import as_its_author_sees, without_paths
from arena.competitions.marking.feedback import feedback_for
from arena.competitions.marking.marks import Mark
from arena.errors import InputError
from arena.model import Evidence
from arena.model.people import HandedFile, Person, Work
from arena.model.problem import Advice, Problem
from arena.report.aliases import key_file
from arena.report.destination import published_folder
from arena.report.page_names import page_names
from arena.settings.options import Settings
from arena.store.imports.loading import load_file
from stored_runs import tournament
from support import ROOT, arena, exported, program

SERVE = "from arena.sdk import serve\n"
CAREFUL = f"""{SERVE}def choose(state):
    moves = sorted(state.legal_moves(), key=lambda move: abs(ord(move) - ord("d")))
    return (state.winning_moves() or moves)[0]
serve(choose)
"""
FILES = {
    "doejane_9001_5001_bot.py": CAREFUL,
    "roerick_9002_5002_bot.py": f"{SERVE}import torchy\nserve(None)\n",
    "leeann_9003_5003_bot.py": f"""{SERVE}import json
serve(lambda state: state.legal_moves()[0] if len(state.moves) < 8 else json.loads("<script>alert(1)"))
""",
    "hogg_9004_5004_bot.py": f"{SERVE}hoard = b'x' * 1_300_000_000\nwhile True: pass\n",
}
ROSTER = "name,id\nJane Doe,9001\nRick Roe,9002\nAnn Lee,9003\nHogg,9004\nNo Show,9005\n"
TEACHERS = f"""{SERVE}def choose(state, turn):
    safe = [move for move in state.legal_moves() if not state.after(move).winning_moves()]
    print("info depth 4242 nodes 424242", flush=True)
    return (state.winning_moves() or safe or state.legal_moves())[-1]
serve(choose)
"""
NAMES = "Jane|Doe|Rick|Ann Lee|Hogg|No Show"
SEED = "8765432109876543210"
TERMS = ["--roster", "roster.csv", "--seed", SEED, "--depth", 2, "--games", 8, "--no-report"]
BARS = ["--against", "random=1,teachers.py=100", "--points", "4,6"]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    program("bwrap")
    folder = tmp_path_factory.mktemp("my course")
    (folder / "download").mkdir()
    for name, text in FILES.items():
        (folder / "download" / name).write_text(text)
    (folder / "roster.csv").write_text(ROSTER)
    (folder / "teachers.py").write_text(TEACHERS)
    arena("mark", "download", *TERMS, *BARS, "--out", "marks", cwd=folder)
    return folder


def page_path(course, name):
    [path] = (course / "marks/feedback").glob(f"{name} (*).html")
    return path


def words(path):
    body = re.search(r"<header.*</main>", path.read_text(), re.DOTALL)[0]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def published(folder):
    files = [path for path in folder.rglob("*.*") if path.suffix != ".png"]
    assert len(files) > 2
    return re.sub(r"base64,[^\"]*|sha256-[^']*", "", "".join(path.read_text() for path in files))


def test_a_page_gives_the_mark_and_how_it_came_about(course, visit):
    page = visit(page_path(course, "Jane Doe"))
    assert page.inner_text("h1") == "Your mark is 4 out of 10."
    passed, failed = (" ".join(text.split()) for text in page.locator(".against").all_inner_texts())
    assert re.match(r"Against random Points 4 of 4 Your score [\d.]+% Score needed 1% Result reached", passed)
    assert re.match(r"Against teachers Points 0 of 6 .* Score needed 100% Result not reached", failed)
    assert "a draw counted as half a win" in page.inner_text("#results")
    assert not re.search(r"\b(bars?|close)\b", page.inner_text("body"))
    mistakes = page.locator("#mistakes a").all_inner_texts()
    assert mistakes
    assert all("against teachers" in text for text in mistakes)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page = visit(page_path(course, "Ann Lee"))
    assert 'json.loads("<script>alert(1)")' in page.inner_text("#forfeits")
    assert set(re.findall(r'File "([^"]*)"', page.inner_text("#forfeits"))) < {"bot.py", *FILES}


def test_a_page_says_why_there_were_no_games(course):
    broken = words(page_path(course, "Rick Roe"))
    for part in ("Your mark is 0 out of 10.", "No module named 'torchy'", "0 of 6", "hand it in too"):
        assert part in broken
    assert "--" not in broken
    assert "Your work used more than 1024 MB." in words(page_path(course, "Hogg"))
    assert "There is no mark yet. No work of yours was found." in words(page_path(course, "No Show"))


def test_a_page_has_nothing_of_the_host_the_teacher_or_a_classmate(course):
    pages = list((course / "marks/feedback").iterdir())
    assert len(pages) == 5
    private = [SEED, str(course), str(ROOT), "snapshots", "/usr/", "4242", "Seed"]
    for path in pages:
        text = path.read_text()
        assert [each for each in private if each in text] == []
        assert set(re.findall(r"\b900\d\b", words(path))) == {path.stem[-5:-1]}
        assert all(name in path.stem for name in re.findall(NAMES, text))


def test_a_page_is_the_one_that_a_fresh_folder_gives(course):
    """In the other folder the games have other ids, and more of them have been graded."""
    again = [*TERMS, "--out", "again"]
    (course / "alone").mkdir()
    shutil.copy(course / "download/doejane_9001_5001_bot.py", course / "alone")
    arena("mark", "alone", *again, "--against", "teachers.py=100", cwd=course)
    arena("grade", "again", "--budget", "0.01", cwd=course)
    arena("mark", "alone", *again, *BARS, cwd=course)
    fresh, marked_again = (
        (course / folder / "feedback/Jane Doe (9001).html").read_text() for folder in ("marks", "again")
    )
    games = [re.findall(r'"number":\d+,"round":\d+|\["[a-g]",\d,', text) for text in (fresh, marked_again)]
    assert games[0] == games[1] != []
    # How much of a game is proven in a given time varies, so the grades themselves are not compared.
    assert marked_again.count('"verdict":') + marked_again.count('"deciding":') == 2
    assert fresh.partition('<section id="results"')[2].partition("</section>")[0] in marked_again


@pytest.mark.parametrize("status", ["in doubt", "unmatched", "unfinished", "missing"])
def test_with_no_mark_a_doubt_is_not_shown(status):
    doubt = "It may be Rick Roe's."
    person = Person(name="Jane Doe", doubt=doubt)
    mark = Mark(person=person, status=status, out_of=2, engine=0, reason=doubt)
    page = feedback_for(mark, tournament("ab"))
    assert page.headline == "There is no mark yet."
    assert "Rick" not in repr(page._replace(person=None))


def test_a_page_lists_the_files_and_not_the_teachers_reasons():
    files = (HandedFile("bot-1.py", "played"), HandedFile("bot.py", "superseded", "Like Rick's."))
    work = Work(key="k", site="Canvas", name="doe", authors=(), source="/in/class.zip", files=files)
    person = Person(name="Jane Doe", doubt="Or Rick's.")
    problem = Problem("files", "has no bot.", (Advice("Or Rick's."),))
    mark = Mark(
        person=person,
        status="did not start",
        out_of=1,
        work=work,
        reason="Or Rick's. has no bot.",
        problem=problem,
    )
    page = feedback_for(mark, tournament("ab"))
    assert page.files == [("Tried", ["bot-1.py"]), ("Replaced by a later one", ["bot.py"])]
    assert page.cause == "Your work has no bot."


def test_a_page_has_the_advice_for_an_entrant_and_not_the_hosts():
    advice = ("It may not be flushing.", Advice("Raise --startup."), Advice("Raise --memory.", "Use less."))
    evidence = Evidence(("> go",), "in /srv/my class/ann/bot.py")
    problem = Problem("time", "was late.", advice, evidence, command="/a/b", folder="/a")
    assert as_its_author_sees(problem, ["/srv/my class"]) == (
        "was late. It may not be flushing. Use less.",
        "in ann/bot.py",
    )
    assert problem.text("host").split("\n  ") == [
        "was late. It may not be flushing. Raise --startup. Raise --memory.",
        *("Command: /a/b", "Folder: /a", "Last lines:", "  > go", "stderr:", "  in /srv/my class/ann/bot.py"),
    ]


def test_only_the_last_part_of_another_path_is_shown():
    text = "'/home/a b/w.pt' and /opt/x/y.so: 1 / 2, a/b/c, file:///srv/k/m.js, http://x.org/a/b"
    assert without_paths("g++ -I/opt/x/include \\x1b[1m/opt/x/a.h") == "g++ -I…/include \\x1b[1m…/a.h"
    assert without_paths(text) == "'…/w.pt' and …/y.so: 1 / 2, a/b/c, …/m.js, http://x.org/a/b"


def test_each_page_has_a_plain_name_of_its_own():
    named = {
        "राम (1).html": Person(name="राम", ids={"id": "1"}),
        "रोम.html": Person(name="रोम"),
        "Wei Li (101).html": Person(name="Wei Li", ids={"id": "101"}),
        "Wei Li (w@x.edu).html": Person(name="Wei Li", ids={"id": "", "email": "w@x.edu"}),
        "Raj s_o Kumar (7).html": Person(name="Raj s/o Kumar", ids={"id": "7"}),
        "Con_.html": Person(name="Con"),
    }
    assert page_names(list(named.values())) == list(named)
    assert [page_names([person])[0] for person in named.values()] == list(named)
    awkward = [Person(name="", ids={"id": each}) for each in ("aB", "Ab", "a/b", "a:b", "9" * 300, "9" * 301)]
    awkward += [Person(name=each) for each in ("ann", "Ann", "Ann", "../..", "", "語" * 300, "語" * 301)]
    names = page_names(awkward)
    assert len({name.casefold() for name in names}) == len(awkward)
    assert all(len(name.encode()) < 220 and "/" not in name and name[0] != "." for name in names)


def test_a_drawn_seed_cannot_be_found_by_trying_all():
    assert max(Settings().with_seed().seed for _ in range(20)) > 10**14


@pytest.mark.parametrize("layout", ["jsonl", "csv", "pgn"])
def test_a_markings_export_is_published_without_names(course, layout, tmp_path):
    (file := tmp_path / f"games.{layout}").write_text(
        arena("export", "marks", "--format", layout, cwd=course).stdout
    )
    assert load_file(file).sources[0].is_private
    if layout == "csv":
        assert "Bot A" in arena("report", file, "--public", cwd=tmp_path).stdout


def test_a_published_marking_names_nobody_and_has_no_seed(course):
    before = sorted((course / "marks").rglob("*.html"))
    done = arena("report", "marks", "--public", cwd=course)
    text = published(course / "results/marks-public") + done.stdout
    assert "Bot A" in text
    assert not re.search(rf"{NAMES}|{SEED}|Seed|could not take part", text)
    assert sorted((course / "marks").rglob("*.html")) == before


def test_a_league_keeps_its_names_and_does_not_list_who_is_missing(course):
    (course / "league").mkdir()
    shutil.copy(course / "download/doejane_9001_5001_bot.py", course / "league")
    arena("run", "league", "greedy", *TERMS, "--out", "season", cwd=course)
    assert len(exported(course / "season")) == 8
    done = arena("report", "season", "--public", "--out", "site", cwd=course)
    text = published(course / "site") + done.stdout
    assert "Jane Doe" in text
    assert published_folder([course / "season"], course / "site", "public") == course / "site"
    assert not re.search(rf"No Show|Rick|{SEED}|could not take part", text)


def test_publishing_never_lands_on_what_is_private(course, page_of, monkeypatch):
    monkeypatch.chdir(course)
    private, marks = page_of(course / "marks"), Path("marks")
    assert SEED in private.read_text()
    Path("link").symlink_to("marks")
    for out in ("marks", "marks/site/deep", "link/site", private.parent):
        with pytest.raises(InputError, match="--out"):
            published_folder([marks], Path(out), "public")
    arena("report", "marks", "--anonymise", "--out", "marks", status=2)
    assert published_folder([marks / "games.sqlite"], None, "anonymous") == Path("results/marks-anonymous")
    assert published_folder([marks, Path("a.pgn")], None, "public") == Path("results/combined-public")
    assert key_file(marks / "games.pgn", Path("site")).parent == course
    monkeypatch.chdir(marks)
    assert published_folder([Path()], None, "public") == course / "marks-public"
