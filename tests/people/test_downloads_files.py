"""What becomes of each file of a download, when the choice of bot is in doubt, and who a fault affects."""

import os
import shutil
import unicodedata
from pathlib import Path

import pytest

from arena.errors import InputError
from arena.files.archives import Limits
from arena.people.enrolling import take_in
from entering import KAGGLE_AGENT, found, settings_of, write
from handing_in import Link, bot, lay_out, notebook, taken_in, zipped

A, B, TEMPLATE = bot("a"), bot("b"), bot("template")
ANN, BOB = "Ann_1_assignsubmission_file", "Bob_2_assignsubmission_file"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def bobs(files):
    return {f"{ANN}/bot.py": A} | {f"{BOB}/{name}": content for name, content in files.items()}


def delivered(files, form):
    if form == "zip":
        Path("class.zip").write_bytes(zipped(files))
        return "class.zip"
    return lay_out(files) if form == "folder" else shutil.make_archive("class", form, lay_out(files))


def test_every_file_has_one_line():
    project = {"p/bot.py": B, "p/w.txt": "", "p/env/pyvenv.cfg": "", "p/env/b/a.py": "", "p/to": Link("/etc")}
    lay_out(bobs({"p.zip": zipped(project), "report.pdf": ""}) | {"index.html": "", ".DS_Store": ""})
    taken = taken_in()
    assert [(line.path[len(BOB) + 1 :], line.fate, line.reason) for line in taken.works["Bob"].files] == [
        ("p.zip", "played", "unpacked"),
        ("p.zip/p/bot.py", "played", "the main file"),
        ("p.zip/p/env", "passed over", "a virtual environment"),
        ("p.zip/p/to", "passed over", "a link or device"),
        ("p.zip/p/w.txt", "played", ""),
        ("report.pdf", "passed over", "a document"),
    ]
    assert (taken.fates["index.html"], taken.fates[".DS_Store"]) == ("passed over", "passed over")


def test_a_folder_of_very_many_files_is_one_line(monkeypatch):
    monkeypatch.setattr("arena.people.ledger.MOST_LINES", 10)
    lay_out(bobs({"bot.py": B} | {f"book/{n % 6}/{n}.txt": "" for n in range(30)}))
    lines = [(line.path, line.reason) for line in taken_in().works["Bob"].files]
    assert lines == [(f"{BOB}/book/", "30 files"), (f"{BOB}/bot.py", "the main file")]


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ({"a.py": A, "b.py": B}, "Any of a.py and b.py could be the bot"),
        ({"main.py": A, "final.py": B}, "It plays main.py, but final.py could be the bot"),
        ({"board.c": "int n;"}, "None of its files has a main"),
        ({"bot.py.txt": B}, "Nothing in it could be a bot"),
        ({"bot.py": A, "new.zip": zipped({"bot.py": B})}, "It holds bot.py twice"),
        ({"bot.py": A, "new.rar": ""}, "only zip and tar"),
        ({"bot.py": A, "new.ipynb": notebook(KAGGLE_AGENT)}, "bot.py and new.ipynb hold different bots"),
        ({"bot.ipynb": "{"}, "bot.ipynb is damaged"),
        ({"bot.ipynb": b"\0\1\2"}, "bot.ipynb"),
        ({"bot.zip": "PK"}, "bot.zip cannot be unpacked"),
        ({"bot.zip": zipped({"../bot.py": B})}, "leads out"),
        ({"bot.py": Link(f"../{ANN}/bot.py")}, "a link"),
    ],
)
def test_a_doubt_about_the_bot_says_what_it_is(files, doubt):
    taken = taken_in(lay_out(bobs(files)))
    assert doubt in taken.works["Bob"].doubt
    assert taken.played == {"Ann": A}
    assert {f"{BOB}/{name}" for name in files} <= taken.fates.keys()


@pytest.mark.parametrize(
    "extras",
    [
        {"test_bot.py": A},
        {"test_bot.py": "import bot"},
        {"play.py": "import bot"},
        {"helper.py": "N = 1", "train.py": "print(1)", "README.md": ""},
        {"data.zip": zipped({"w.txt": ""})},
        {"pyvenv.cfg": "", "lib/site.py": A, "bin/python": Link("/usr/bin/python3")},
    ],
)
def test_an_ordinary_submission_is_not_in_doubt(extras):
    assert taken_in(lay_out(bobs({"bot.py": B} | extras))).played == {"Ann": A, "Bob": B}


def test_a_failure_to_start_is_in_doubt_only_if_the_choice_may_be_to_blame():
    files = {"Cy_3_assignsubmission_file/bot.py": "def (", f"{BOB}/main.py": "import bot", f"{BOB}/bot.py": B}
    lay_out(files | {f"{ANN}/bot.py": A, f"{ANN}/aid.py": Link("/nowhere")})
    works = taken_in(all_fail=True).works
    assert "without the link aid.py" in works["Ann"].doubt
    assert "main.py does not start, but bot.py could be the bot" in works["Bob"].doubt
    assert works["Cy"].doubt == ""


def test_a_compiled_template_does_not_play_in_silence():
    template = 'int main() { puts("ugiok"); }'
    starter = lay_out({"main.c": template}, "starter")
    lay_out({f"{ANN}/main.c": template + "// a", f"{BOB}/mine.c": "int main() {}"})
    taken = taken_in(with_=starter)
    assert taken.played == {"Ann": template + "// a"}
    assert "without the student's mine.c" in taken.works["Bob"].doubt


def test_an_adapter_finds_the_file_that_it_can_call_and_doubts_two():
    adapter = write("own.py", "def choose(bot, state, turn):\n    return bot.go()\n")
    one, two = "def go(): return 1\n", "def go(): return 2\n"
    lay_out(
        {f"{ANN}/brain.py": one, f"{ANN}/main.py": "import brain", f"{BOB}/main.py": one, f"{BOB}/b.py": two}
    )
    taken = taken_in(adapter=adapter)
    assert taken.played == {"Ann": one}
    assert "b.py could be the bot" in taken.works["Bob"].doubt


@pytest.mark.parametrize("template", ["bot.py", "main.py"])
@pytest.mark.parametrize(
    ("files", "plays"),
    [
        ({"TEMPLATE": B, "helper.py": "X = 1"}, B),
        ({"TEMPLATE": B, "board.py": "N = 7\r\n"}, B),
        ({"TEMPLATE": B, "board.py": "N = 8"}, B),
        ({"mine.py": B}, B),
        ({"mine.py": B, "TEMPLATE": TEMPLATE}, B),
        ({"TEMPLATE": TEMPLATE, "board.py": "N = 7"}, TEMPLATE),
        ({"mine.py": "def ("}, None),
    ],
)
def test_the_template_never_plays_in_place_of_the_students_file(template, files, plays):
    starter = lay_out({template: TEMPLATE, "board.py": "N = 7", "rival.py": A}, "starter")
    lay_out({f"{BOB}/{name.replace('TEMPLATE', template)}": text for name, text in files.items()})
    taken = taken_in(with_=starter)
    assert taken.played.get("Bob") == plays
    if plays:
        assert taken.folder_of("Bob")["board.py"] == "N = 7"
        assert taken.fates.get(f"{BOB}/board.py", "superseded") == "superseded"


def test_the_starters_main_plays_with_the_students_part():
    main, work = "import plan\n" + A, "import aid\nN = 2\nM = 3\n"
    starter = lay_out({"main.py": main, "plan.py": "N = 0"}, "starter")
    lay_out({f"{ANN}/plan.py": work, f"{ANN}/aid.py": "X = 1", f"{ANN}/main.py": main})
    lay_out({f"{BOB}/plan.py": work, f"{BOB}/main.py": main + "# Bob"})
    taken = taken_in(with_=starter)
    assert (taken.played, taken.folder_of("Ann")["plan.py"]) == ({"Ann": main}, work)
    assert "without the student's plan.py" in taken.works["Bob"].doubt
    write("starter/plan.py", "N = 0  # TODO")
    taken = taken_in(with_=starter)
    assert (taken.works["Bob"].doubt, taken.folder_of("Bob")["plan.py"]) == ("", work)


@pytest.mark.parametrize("form", ["folder", "zip", "gztar"])
@pytest.mark.parametrize(
    ("extras", "doubt"),
    [
        ({f".venv/lib/{n}.py": "" for n in range(11)} | {".venv/bin/python": Link("/usr/bin/python3")}, ""),
        ({"env/pyvenv.cfg": "", "env/lib/main.py": A}, ""),
        ({"up": Link("..")}, ""),
        ({f"data/{n}": "" for n in range(11)}, "limit of 10 files"),
        ({"large": bytes(1_000_001)}, "limit of 1 MB"),
    ],
)
def test_one_students_excess_is_theirs_alone(form, extras, doubt, monkeypatch):
    monkeypatch.setattr("arena.bots.find.unpacking.MOST_FILES", 10)
    monkeypatch.setattr("arena.bots.find.unpacking.MOST_MB", 1)
    taken = taken_in(delivered(bobs({"bot.py": B} | extras), form), by_person=False)
    assert taken.played == ({"Ann": A} if doubt else {"Ann": A, "Bob": B})
    assert doubt in taken.works["Bob"].doubt


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_so_it_is_in_a_plain_folder(form, monkeypatch):
    for module in ("find.unpacking", "base.sources"):
        monkeypatch.setattr(f"arena.bots.{module}.MOST_FILES", 10)
    taken = taken_in(delivered({"ann.py": A, "bob/bot.py": B} | {f"bob/{n}": "" for n in range(11)}, form))
    assert (taken.played, "limit of 10 files" in taken.works["bob"].doubt) == ({"ann": A}, True)


def test_a_damaged_member_and_a_path_that_leads_out_leave_the_class():
    files = bobs({"bot.py": B, f"../{ANN}/bot.py": B + "#"}) | {
        "/etc/x": "",
        "Cy_3_assignsubmission_file/c.py": "torn",
    }
    Path("class.zip").write_bytes(zipped(files).replace(b"torn", b"TORN"))
    taken = taken_in("class.zip")
    assert taken.played == {"Ann": A, "Bob": B}
    assert "c.py was passed over, as it cannot be unpacked" in taken.works["Cy"].doubt
    assert taken.fates.keys() == files.keys()


def test_an_unreadable_file_is_one_students(monkeypatch):
    access = os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: not str(path).endswith("w.txt") and access(path, mode)
    )
    taken = taken_in(lay_out(bobs({"bot.py": B, "w.txt": ""})))
    assert (taken.played, "cannot be read" in taken.works["Bob"].doubt) == ({"Ann": A}, True)


def test_a_class_may_be_larger_than_a_bot_but_has_a_limit(monkeypatch):
    monkeypatch.setattr("arena.bots.find.unpacking.MOST_FILES", 2)
    source = delivered({f"cs_1_2026_hw/s{n}_10{n}_500{n}_bot.py": A for n in range(3)}, "zip")
    with monkeypatch.context() as patch:
        patch.setattr("arena.people.opening.CLASS_LIMITS", Limits(2, 1))
        with pytest.raises(InputError, match=r"limit of 2 files\. Unpack it"):
            taken_in(source)
    assert len(taken_in(source).played) == 3


def test_a_plain_tar_that_ends_with_a_zip_is_still_a_tar():
    source = delivered(bobs({"bot.zip": zipped({"bot.py": B})}), "tar")
    assert taken_in(source).played == {"Ann": A, "Bob": B}


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_an_archive_with_an_environment_plays_as_its_folder_does(form):
    files = {"hw/bot.py": A, "hw/.venv/pyvenv.cfg": "", "hw/.venv/bin/python": Link("/usr/bin/python3")}
    entrants = found([delivered(files, form)])
    assert [Path(each.files[0]).read_text() for each in entrants.bots] == [A]
    assert entrants.notes == ["class plays without hw/.venv (a virtual environment)."]


@pytest.mark.parametrize(("form", "encoding"), [("NFC", "utf-8"), ("NFD", "utf-8"), ("NFC", "cp437")])
def test_names_read_as_they_were_written(form, encoding):
    name = unicodedata.normalize(form, "Zoë Müller_12_assignsubmission_file/stratégie.py").encode(encoding)
    Path("class.zip").write_bytes(zipped({"x" * len(name): A}).replace(b"x" * len(name), name))
    assert taken_in("class.zip").folder_of("Zoë Müller") == {"stratégie.py": A}


def test_a_name_that_is_not_text_can_be_stored():
    lay_out({os.fsdecode(b"Zo\xeb_1_assignsubmission_file/bot.py"): A})
    [work] = take_in(settings_of(["download"], no_sandbox=True)).enrolment.works
    assert f"{work.key} {work.name} {work.authors[0].name} {work.files[0].path}".encode()
