"""A roster shows whose work is whose where no course site has named it."""

from pathlib import Path

import pytest

from arena.errors import InputError
from handing_in import bot, lay_out, taken_in, zipped

A, B, C = bot("a"), bot("b"), bot("c")
ROSTER = "name,id,group\nJane Doe,101,\nRick Roe,102,\nAl Bo,103,\nCy Wu,1,Red\nDi Fox,2,Red\n"


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_roster(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("roster.csv").write_text(ROSTER)


@pytest.fixture(params=["folder", "zip"])
def deliver(request):
    def delivered(files, name="late"):
        if request.param == "folder":
            return lay_out(files, name)
        Path(f"{name}.zip").write_bytes(zipped(files))
        return f"{name}.zip"

    return delivered


def with_roster(source, **options):
    return taken_in(source, roster="roster.csv", **options)


def owners(taken):
    return [person.name for person in taken.enrolment.people if person.work and person.lines]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("late", {"Rick Roe.py": A}),
        ("late", {"week 3/Rick Roe.py": A}),
        ("late", {"Rick Roe/bot.py": A}),
        ("late", {"Rick Roe.py": "import aid\n" + A, "aid.py": "N = 1"}),
        ("Rick Roe", {"bot.py": A, "train.py": "print(1)"}),
        ("102", {"mine.py": A}),
        ("Rick Roe_7_assignsubmission_file", {"bot.py": A}),
    ],
)
def test_one_students_folder_or_archive_is_their_work(deliver, name, files):
    taken = with_roster(deliver(files, name))
    assert owners(taken) == ["Rick Roe"]
    assert list(taken.played.values()) == [next(iter(files.values()))]
    assert len([path for path in taken.fates if not path.endswith(".zip")]) == len(files)


@pytest.mark.parametrize(
    "name", ["Rick Roe.py", "roerick_LATE_102_6001_b.py", "Rick Roe_7_assignsubmission_file_b.py"]
)
def test_a_lone_file_is_its_owners_work(name):
    lay_out({name: A, "Jane Doe.py": B}, ".")
    taken = with_roster(name)
    assert (owners(taken), list(taken.played.values()), taken.fates) == (["Rick Roe"], [A], {name: "played"})


def test_one_bot_that_names_nobody_is_called_after_its_source(deliver):
    taken = with_roster(deliver({"bot.py": A}))
    assert (taken.played, owners(taken), len(taken.enrolment.people)) == ({"late": A}, [], 6)


def test_one_bot_stays_one_bot_without_a_roster_and_so_does_the_teachers_in_a_league():
    lay_out({"late.zip": zipped({"Rick Roe.py": A}), "mine.py": B}, ".")
    assert taken_in("late.zip").works == taken_in("mine.py").works == {}
    with pytest.raises(InputError, match="--roster is for submissions"):
        with_roster("mine.py", by_person=False)


def test_a_loose_file_that_is_no_bot_is_work_in_doubt(deliver):
    own = {"Jane Doe.py": A + "# book.txt", "Jane Doe.pdf": "", "Rick Roe.py.txt": B, "Al Bo.7z": ""}
    teachers = {"README.md": "", "requirements.txt": "", "list.csv": "", "book.txt": ""}
    taken = with_roster(deliver(own | teachers | {"c.wu.pdf": "", "c.wu.rar": ""}))
    assert list(taken.played) == ["Jane Doe"]
    assert {name for name, work in taken.works.items() if work.doubt} == {"Rick Roe", "Al Bo", "c.wu"}
    assert [line.path for line in taken.works["Jane Doe"].files] == ["Jane Doe.pdf", "Jane Doe.py"]
    assert {line.path for lines in taken.enrolment.strays.values() for line in lines} == set(teachers)


def test_without_a_roster_such_a_file_is_nobodys():
    assert list(taken_in(lay_out({"ann.py": A, "bo.py": B, "cy.pdf": ""})).works) == ["ann", "bo"]


def test_plain_folders_and_archives_may_be_sections(deliver):
    files = {"1/Jane Doe/bot.py": A, "1/Nobody/bot.py": A, "B/x/Al Bo/bot.py": C, "1/notes.csv": ""}
    taken = with_roster(deliver(files | {"C.zip": zipped({"Rick Roe.py": B})}))
    assert taken.played == {"Jane Doe": A, "Nobody": A, "Rick Roe": B, "Al Bo": C}
    assert taken.fates.keys() == {*files, "C.zip", "C.zip/Rick Roe.py"}


@pytest.mark.parametrize(
    ("folder", "inside"),
    [
        ("Jane Doe", ["v1/bot.py", "v2/bot.py"]),
        ("Jane Doe", ["Rick Roe/bot.py", "Di Fox/bot.py"]),
        ("Jane Do", ["1/bot.py", "2/bot.py"]),
        ("Jane Do", ["bot.py", "Jane Doe.pdf", "Rick Roe.pdf"]),
        ("Red", ["Cy Wu.py", "Di Fox.py"]),
    ],
)
def test_a_students_or_groups_folder_is_no_section(deliver, folder, inside):
    files = {f"{folder}/{name}": bot(name) for name in inside}
    assert with_roster(deliver(files | {"Al Bo.py": C})).works.keys() == {folder, "Al Bo"}
