"""Over many made-up classes: no mark lands on the wrong person, and marking in steps is marking once."""

import shutil
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from arena.people.enrolling import take_in
from courses import SITES, make_course, write_download, write_roster
from entering import settings_of, write
from marked import rows_of
from support import arena

BOT = """from arena.sdk import serve
def choose(state, turn):
    safe = [move for move in state.legal_moves() if not state.after(move).winning_moves()]
    careful = turn.rng.random() < {number} / 40
    return turn.rng.choice(careful and (state.winning_moves() or safe) or state.legal_moves())
serve(choose)
"""
OPPONENTS = ("random", "greedy")
MARK = [
    "mark",
    "--against",
    "random=70,greedy=10",
    "--games",
    24,
    "--seed",
    5,
    "--no-report",
    "--margin",
    60_000,
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def strengths(tmp_path_factory):
    """Bots whose scores all differ, as (scores, text), so that a row of marks shows whose bot it is."""
    folder, texts = tmp_path_factory.mktemp("strengths"), [BOT.format(number=2 * at) for at in range(21)]
    for at, text in enumerate(texts):
        write(folder / f"bots/bot{at}.py", text)
    arena(*MARK, "bots", "--out", "marks", cwd=folder)
    rows = rows_of(folder / "marks/marks.csv")
    return list({tuple(map(row.get, OPPONENTS)): texts[int(row["name"][3:])] for row in rows}.items())


def is_certain(course, student):
    """Whether the download and the roster leave no honest doubt about the student."""
    letters = Counter(
        "".join(sorted(each.name.replace("ë", "e").replace("ü", "u").lower())) for each in course.enrolled
    )
    own = "".join(sorted(student.name.replace("ë", "e").replace("ü", "u").lower()))
    return course.has_site_ids or (not student.group and letters[own] == 1)


def bots_by_id(intake):
    people = [each for each in intake.enrolment.people if each.lines]
    texts = {key: Path(each.files["bot.py"]).read_text() for key, each in intake.hand_ins.items()}
    return {int(each.ids["Student ID"]): int(texts[each.work]) if each.work else None for each in people}


@pytest.mark.parametrize("site", SITES)
def test_nobody_gets_the_work_of_another(site, tmp_path, monkeypatch):
    certain = matched = 0
    for seed in range(60):
        (tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(tmp_path / str(seed))
        course = make_course(rng := Random(f"{site} {seed}"), site, size=12)
        write_download("download", course, course.uploads, str)
        write_roster("roster.csv", course, course.enrolled)
        settings = settings_of(["download"], roster="roster.csv", no_sandbox=True)
        found, truth = bots_by_id(take_in(settings)), course.bots()
        assert found.keys() == {each.id for each in course.enrolled}
        for each in course.enrolled:
            assert found[each.id] in (None, truth.get(each.id)), (seed, each)
            if each.id in truth and is_certain(course, each):
                certain, matched = certain + 1, matched + (found[each.id] is not None)

        write_roster("roster.csv", course, rng.sample(course.enrolled, len(course.enrolled)))
        assert bots_by_id(take_in(settings)) == found, seed
    assert matched == certain > 300


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("site", SITES)
def test_marking_in_steps_gives_each_their_own_mark_as_marking_once_does(site, seed, strengths):
    course = make_course(rng := Random(f"{site} {seed}"), site, size=8)

    def mark(uploads, students, out):
        shutil.rmtree("download", ignore_errors=True)
        write_download("download", course, uploads, lambda bot: strengths[bot][1])
        shutil.make_archive("class", "zip", "download")
        write_roster("roster.csv", course, students)
        arena(*MARK, "class.zip", "--roster", "roster.csv", "--out", out)

    mark([each for each in course.uploads if not each.is_late], rng.sample(course.enrolled, 5), "steps")
    mark(course.uploads, course.enrolled, "steps")
    mark(course.uploads, course.enrolled, "once")
    for name in ("marks.csv", "gradebook.csv", "files.csv"):
        assert Path("steps", name).read_bytes() == Path("once", name).read_bytes(), name

    rows, truth = {row["Student ID"]: row for row in rows_of("once/marks.csv")}, course.bots()
    for each in course.enrolled:
        row = rows[str(each.id)]
        if row["mark"] or (each.id in truth and is_certain(course, each)):
            assert (row["status"], tuple(map(row.get, OPPONENTS))) == ("marked", strengths[truth[each.id]][0])
        else:
            assert row["status"] in (("in doubt",) if each.id in truth else ("in doubt", "missing"))
    assert any(row["status"] == "marked" for row in rows.values())
