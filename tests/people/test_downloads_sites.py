"""Each course site's download: whose work is in it, and which files make each bot."""

from pathlib import Path

import pytest

from arena.errors import InputError
from arena.model.people import Author
from entering import found
from handing_in import bot, lay_out, notebook, taken_in, zipped

A, B, C = bot("a"), bot("b"), bot("c")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def metadata(*submissions):
    return "".join(
        f"submission_{number}:\n  :created_at: {time}\n  :submitters:\n"
        + "".join(
            f"  - :name: {name}\n    :sid: '{sid}'\n    :email: '{mail}'\n" for name, sid, mail in people
        )
        for number, (time, *people) in enumerate(submissions, 1)
    )


BOB, CY = ("Bob Smith", 7, ""), ("Cy Wu", "", "cy@example.edu")


@pytest.mark.parametrize(
    ("files", "people"),
    [
        (
            {"Bob Smith_1235_assignsubmission_file_/a.py": A, "Cy Wu_12_assignsubmission_file/b.py": B},
            ["Bob Smith", "Cy Wu"],
        ),
        (
            {f"submission_{number}/a.py": A for number in (1, 2, 3)}
            | {
                "submission_metadata.yml": metadata(
                    ("2026-01-01", BOB), ("2026-01-02", CY), ("2026-01-03", BOB)
                )
            },
            ["Bob Smith", "Cy Wu"],
        ),
        (
            dict.fromkeys(
                ["hw-3-bob/a.py", "hw-3-bob/.git/HEAD", "hw-3-cy-wu/a.py", "hw-3-cy-wu/.git/HEAD"], A
            ),
            ["bob", "cy-wu"],
        ),
        ({"4inarow_7_5001_bot.py": A, "LATE_anon_aB3xZ_5002_bot.py": B}, ["4inarow", "anon_aB3xZ"]),
        ({f"HW_3_{user}_attempt_2026-01-15-12-00-00_a.py": A for user in ("b_s", "cw")}, ["b_s", "cw"]),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_each_site_gives_one_bot_a_person_under_a_key_that_stays(files, people, packed):
    source = lay_out(files)
    if packed:
        Path(source := "class.zip").write_bytes(zipped({f"export/{name}": files[name] for name in files}))
    assert [each.name for each in found([source], no_sandbox=True).bots] == people
    here, elsewhere = taken_in(source).works, taken_in(lay_out(files, "other")).works
    assert [work.key for work in here.values()] == [work.key for work in elsewhere.values()]
    assert {work.source for work in here.values()} == {str(Path(source).absolute())}


@pytest.mark.parametrize(
    ("files", "folder"),
    [
        ({"101_5001_bot.py": "def (", "101_5005_bot-1.py": B}, {"bot.py": B}),
        ({"101_5001_bot.py": A, "LATE_101_6002_bot-1.py": "def ("}, {"bot.py": "def ("}),
        ({"101_999_main.py": A, "LATE_101_1000_final.py": B + "main = 1"}, {"final.py": B + "main = 1"}),
        ({"101_5001_main.py": A, "LATE_101_5002_hw.zip": zipped({"hw/bot.py": B})}, {"bot.py": B}),
        ({"101_5001_bot.py": A, "LATE_101_5002_report.pdf": ""}, {"bot.py": A}),
        ({"101_5001_connect-4.py": A}, {"connect-4.py": A}),
        ({"101_5001_connect-4.py": A, "101_5002_connect-4-1.py": B}, {"connect-4.py": B}),
        (
            {"101_5001_bot.py": A + "'layer-1.json', 'layer-2.json', 'w.npy'"}
            | {"101_5002_layer-1.json": "1", "101_5003_layer-2-1.json": "2", "101_5004_w-3.npy": "3"},
            {"bot.py": A + "'layer-1.json', 'layer-2.json', 'w.npy'"}
            | {"layer-1.json": "1", "layer-2.json": "2", "w.npy": "3"},
        ),
        (
            {"101_5001_bot.py": A + "f'w-{n}.json'", "101_5002_w-1.json": "1", "101_5003_w-2.json": "2"},
            {"bot.py": A + "f'w-{n}.json'", "w-1.json": "1", "w-2.json": "2"},
        ),
        (
            {"101_5001_bot.py": A, "101_5002_aid.py": "", "LATE_101_5003_bot-1.py": "import aid\n" + B},
            {"bot.py": "import aid\n" + B, "aid.py": ""},
        ),
        (
            {"101_5001_bot.py": "import aid\n" + A, "LATE_101_5003_aid.py": ""},
            {"bot.py": "import aid\n" + A, "aid.py": ""},
        ),
        ({"101_5001_bot.py": A, "101_5002_all.zip": zipped({"bot.py": A})}, {"bot.py": A}),
        ({"101_5001_a.zip": zipped({"b.zip": zipped({"c/bot.py": A})})}, {"bot.py": A}),
        ({"101_5001_bot.py": A, "101_5002_plots.ipynb": notebook("print(1)")}, {"bot.py": A}),
    ],
)
def test_canvas_files_make_the_bot_that_was_meant(files, folder):
    lay_out({f"ann_{name}": content for name, content in files.items()})
    taken = taken_in()
    assert (taken.works["ann"].doubt, taken.folder_of("ann")) == ("", folder)
    assert {f"ann_{name}" for name in files} <= taken.fates.keys()


def test_a_notebook_plays_with_its_helper():
    lay_out({"di_104_5006_bot.ipynb": notebook("import utils\n" + A), "di_104_5007_utils.py": "N = 1"})
    taken = taken_in()
    assert "serve(" in taken.played["di"]
    assert set(taken.fates.values()) == {"played"}


def test_canvas_text_and_links_are_work_in_doubt_and_hidden_names_stay_empty():
    lay_out({"ann_103_text.html": "", "bo_LATE_104_link.html": "", "anon_aB3xZ_5001_bot.py": A})
    taken = taken_in()
    assert taken.played == {"anon_aB3xZ": A}
    assert taken.works["anon_aB3xZ"].authors == (Author(name=""),)
    assert taken.works["bo"].authors == (Author(name="bo", number="104"),)
    assert "text typed into the site" in taken.works["ann"].doubt
    assert "a link" in taken.works["bo"].doubt


@pytest.mark.parametrize(
    "names",
    [
        ["bot_2026_0115_a.py", "bot_2026_0116_b.py"],
        ["bot_2026_1115_a.py", "bot_2025_1216_b.py"],
        ["bot_20260115_1200_a.py", "bot_20260116_1300_b.py"],
        ["mcts_1_500_a.py", "uct_1_900_b.py"],
        ["bot_1_2_a.py", "bot_2_3_b.py"],
    ],
)
def test_numbers_in_the_names_of_bots_are_not_taken_for_canvas(names):
    taken = taken_in(lay_out(dict.fromkeys(names, A)), by_person=False)
    assert (taken.works, sorted(taken.bots)) == ({}, sorted(name[:-3] for name in names))


def test_a_late_link_puts_earlier_files_in_doubt():
    lay_out({"ann_101_5001_bot.py": A, "ann_LATE_101_link.html": ""})
    assert "late text or link" in taken_in().works["ann"].doubt


def test_moodle_in_folders_and_flat():
    lay_out(
        {
            "Ann Ash_7_assignsubmission_file/src/bot.py": A,
            "Ann Ash_7_assignsubmission_onlinetext/onlinetext.html": "",
            "Team_7_assignsubmission_file_my_bot.py": B,
            "Default group_assignsubmission_file/bot.py": C,
            "Di_9_assignsubmission_onlinetext_onlinetext.html": "",
        }
    )
    taken = taken_in()
    assert taken.played == {"Ann Ash": A, "Team": B, "Default group": C}
    assert taken.folder_of("Team") == {"my_bot.py": B}
    assert "typed" in taken.works["Di"].doubt


@pytest.mark.parametrize(("word", "count"), [("Participant", 1), ("Teilnehmerin", 1), ("Þátttakandi", 2)])
def test_moodles_blind_marking_gives_no_name(word, count):
    lay_out({f"{word}_{71 + n}_assignsubmission_file/bot.py": A for n in range(count)})
    assert taken_in().works[f"{word} 71"].authors == (Author(name="", number="71"),)


def test_blackboard_receipts_attempts_and_groups():
    first, last = (f"HW_3_j_doe_attempt_2026-01-{day}-12-00-00" for day in (15, 16))
    team = "HW_3_Red Team_attempt_2026-01-15-12-00-00"
    receipt = "Name: Jane Doe (j_doe)\r\nAssignment: HW_3\r\n"
    lay_out(
        {
            f"{first}.txt": receipt,
            f"{first}_main.py": A,
            f"{last}.txt": f"{receipt}Files:\r\n\tOriginal filename: é.py\r\n\tFilename: {last}_c3a9.py\r\n",
            f"{last}_c3a9.py": B,
            f"{team}.txt": "Name: Jane Doe (j_doe)\nAssignment: HW_3\n",
            f"{team}_bot.py": C,
        }
    )
    taken = taken_in()
    assert taken.played == {"Jane Doe": B, "Red Team": C}
    assert taken.folder_of("Jane Doe") == {"é.py": B}
    assert taken.works["Jane Doe"].authors == (Author(name="Jane Doe", ids={"username": "j_doe"}),)
    assert taken.works["Red Team"].authors == (Author(name="Red Team"),)
    assert (taken.fates[f"{first}_main.py"], taken.fates[f"{last}.txt"]) == ("superseded", "passed over")


def test_gradescope_partners_share_one_work_until_one_hands_in_again():
    ann, di = ("Ann", "0071", "ann@example.edu"), ("Di", "4", "")
    # The clocks go back between the last two.
    times = (
        "2026-01-01 10:00:00.123456789 Z",
        "2026-11-01 01:10:00.0 -08:00",
        "2026-11-01 01:50:00.0 -07:00",
    )
    listing = metadata((times[0], ann, BOB), (times[1], CY), (times[2], CY, di))
    lay_out({"submission_metadata.yml": listing} | {f"submission_{n}/a.py": bot(n) for n in (1, 2, 3, 4)})
    taken = taken_in()
    assert taken.played == {"Ann and Bob Smith": bot(1), "Cy Wu": bot(2), "Di": bot(3)}
    assert taken.works["Cy Wu"].authors == (Author(name="Cy Wu", ids={"email": "cy@example.edu"}),)
    assert taken.fates["submission_4/a.py"] == "passed over"
    assert "submission_4" in taken.notes[0]


@pytest.mark.parametrize("text", ["", "[", "- a", "submission_1: 3", "submission_1:\n  :submitters: [3]"])
def test_a_damaged_list_from_gradescope_is_named(text):
    with pytest.raises(InputError, match="yml is not as Gradescope writes it"):
        taken_in(lay_out({"submission_metadata.yml": text, "submission_1/a.py": A}))


def test_one_clone_is_named_by_classrooms_folder():
    source = lay_out({"hw-3-cy-wu/a.py": A, "hw-3-cy-wu/.git/HEAD": ""}, "hw-3-submissions")
    assert taken_in(source).works["cy-wu"].authors == (Author(name="cy-wu", ids={"username": "cy-wu"}),)


def test_sections_and_layouts_may_be_mixed():
    lay_out(
        {
            "monday/ann_101_5001_bot.py": A,
            "monday/Bo_7_assignsubmission_file/bot.py": B,
            "tuesday.zip": zipped({"ann_101_6001_bot.py": C, "cy_103_6002_bot.py": A}),
            "notes.txt": "",
        }
    )
    taken = taken_in()
    assert taken.played == {"ann": C, "Bo": B, "cy": A}
    assert taken.fates == {
        "monday/ann_101_5001_bot.py": "superseded",
        "monday/Bo_7_assignsubmission_file/bot.py": "played",
        "tuesday.zip": "passed over",
        "tuesday.zip/ann_101_6001_bot.py": "played",
        "tuesday.zip/cy_103_6002_bot.py": "played",
        "notes.txt": "passed over",
    }


def test_a_plain_folder_is_a_class_whatever_one_student_has_in_theirs():
    lay_out(
        {
            "ann.py": A,
            "ann.zip": zipped({"bot.py": B}),
            "bo.v2.py": B,
            "cy/bot.py": C,
            "cy/old/bo_102_9001_bot.txt": "",
            "di/report.pdf": "",
            "requirements.txt": "colorama\n",
        }
    )
    taken = taken_in(install=True)
    assert taken.played == {"bo.v2": B, "cy": C}
    assert "ann.py and ann.zip have the same owner" in taken.works["ann"].doubt
    assert "Nothing in it could be a bot" in taken.works["di"].doubt
    assert taken.works["cy"].authors == (Author(name="cy", ids={"username": "cy"}),)
    assert taken.bots["bo.v2"].recipe.requirements == ("colorama",)
    assert taken.fates["requirements.txt"] == "played"
