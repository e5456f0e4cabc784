import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InputError
from arena.model.people import Columns, RosterFile
from arena.people.gradebook import gradebook
from arena.people.roster import parse_roster

CANVAS = """Student,ID,Section,Bot (55),Final Score
,,,Manual Posting,
    Points Possible,,,10.00,(read only)
"Doe, Jane",101,A,,80
"Roe, Rick",102,A,3.00,70
"Student, Test",999,A,,
"""
WORKSHEET = """Identifier,"Full name",Grade,"Maximum Grade","Last modified (grade)"
"Participant 7","Jane Doe",,10.00,-
"Participant 8","Rick Roe",,10.00,"Monday, 1 March 2027, 9:00 AM"
"""


def filled(text, marks, out_of=10, encoding="utf-8", **columns):
    file = RosterFile(content=text.encode(encoding), columns=Columns(**columns))
    parse_roster(file, "r.csv")
    content, notes = gradebook(file, marks, out_of)
    return content.decode(encoding), notes


def test_all_else_stays_as_it_was_given():
    text = '\ufeffsep=;\r\nClass 7\r\nname; id;note\r\n\r\nZoë; 1;"a\nb"\r\n'
    text += "Bo; 2\r\nname; id;note\r\n;;\r\nCy; 3;"
    assert filled(text, {5: 7.5, 10: 0}) == (
        '\ufeffsep=;\r\nClass 7\r\nname; id;note;mark\r\n\r\nZoë; 1;"a\nb";7.5\r\nBo; 2;;\r\n'
        "name; id;note;mark\r\n;;;\r\nCy; 3;;0",
        [],
    )


def test_our_own_column_is_filled_afresh():
    first, _ = filled("name,id\nAnn,1\nBo,2\n", {2: 10, 3: 4})
    assert filled(first, {3: 6}) == ("name,id,mark\nAnn,1,\nBo,2,6\n", [])


def test_a_school_year_is_not_moodles_grade():
    assert filled("name,Grade\nAnn,9\n", {2: 4})[0] == "name,Grade,mark\nAnn,9,4\n"


def test_canvas_gets_a_new_assignment_with_its_points_and_rows_of_one_length():
    text, notes = filled(CANVAS, {4: 7.5})
    rows = list(csv.reader(io.StringIO(text)))
    assert [row[:-1] for row in rows] == list(csv.reader(io.StringIO(CANVAS)))
    assert ([row[-1] for row in rows], notes) == (["mark", "", "10", "7.5", "", ""], [])
    assert "(read only),20\n" in filled(text, {4: 15}, out_of=20)[0]


@pytest.mark.parametrize("heading", ["Bot (55)", "bot"])
def test_a_canvas_assignment_is_filled_and_no_grade_in_it_is_deleted(heading):
    text, [note] = filled(CANVAS, {4: 7.5}, mark=heading)
    assert text == CANVAS.replace("A,,80", "A,7.5,80")
    assert "keeps the number that was under 'Bot (55)' on line 5" in note


def test_a_grade_that_is_replaced_is_listed_and_an_excuse_stays():
    assert "replaces what was under 'Bot (55)' on line 5" in filled(CANVAS, {5: 4}, mark="Bot")[1][0]
    excused = CANVAS.replace("3.00", "EX")
    assert filled(excused, {5: 0}, mark="Bot") == (excused, ["gradebook.csv leaves line 5 excused (EX)."])


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        *((CANVAS, each) for each in ("Student", "id", "Section", "Final Score", "Bot Final Grade", "email")),
        (WORKSHEET, "Maximum Grade"),
        ("name,team\nAnn,Red\n", "Team"),
        ("name,Bot (1),Bot (2)\nAnn,,\n", "Bot"),
        ("name\nZoë\n", "оценка"),
    ],
)
def test_a_wrong_column_is_refused_when_the_roster_is_read(text, heading):
    with pytest.raises(InputError, match=r"r\.csv, line 1: .*--mark-column"):
        parse_roster(RosterFile(content=text.encode("cp1252"), columns=Columns(mark=heading)), "r.csv")


def test_a_worksheet_keeps_the_dates_by_which_moodle_spares_later_grades():
    assert filled(WORKSHEET, {2: 7.5, 3: 0}) == (
        WORKSHEET.replace('Doe",', 'Doe",7.5').replace('Roe",', 'Roe",0'),
        [],
    )


def test_a_worksheet_gets_the_column_without_which_moodle_refuses_it():
    text, _ = filled("Identifier,Grade\nParticipant 7,\nParticipant 8,\n", {2: 4})
    assert text == "Identifier,Grade,Last modified (grade)\nParticipant 7,4,-\nParticipant 8,,-\n"


def test_a_decimal_comma_is_written_only_where_the_file_has_them():
    german = 'ID,"Vollständiger Name",Bewertung,Bestwertung\nTeilnehmer/in7,Jo,,"10,00"\n'
    assert filled(german, {2: 7.5}) == (german.replace("Jo,", 'Jo,"7,5"'), [])
    canvas = "Student;ID;Section;Quiz (1)\nPoints Possible;;;5,00\nJo;1;A;\n"
    assert filled(canvas, {3: 7.5})[0].endswith("5,00;10\nJo;1;A;;7,5\n")


def test_blackboard_gets_its_utf_16_back():
    text = '\ufeff"Last Name"\t"Username"\t"Bot [Total Pts: 10 Score] |77"\r\n"Doe"\t"jd"\t""\r\n'
    assert filled(text, {2: 4}, encoding="utf-16-le", mark="Bot") == (text.replace('""', '"4"'), [])
    assert "is out of 10," in filled(text, {2: 4}, 2, mark="Bot")[1][0]


@pytest.mark.parametrize(("text", "heading"), [(CANVAS, "Bot"), (WORKSHEET, "")])
def test_another_maximum_is_pointed_out(text, heading):
    assert "out of 10, but the marks are out of 2. Give --points" in filled(text, {}, 2, mark=heading)[1][-1]


def test_a_row_that_moodle_would_give_to_the_student_above_gets_no_number():
    export = "First name,ID number,Email address\nAnn,1,a@x\nBo,,b@x\n"
    text, [note] = filled(export, {2: 10, 3: 4})
    assert text.endswith("a@x,10\nBo,,b@x,\n")
    assert "no mark on line 3, where 'ID number' is empty" in note
    assert filled(export, {2: 10}) == (text, [note])
    assert filled(export, {2: 10, 3: 4}, ids=("Email address",))[0].endswith("b@x,4\n")
    assert filled(export.replace(",1,", ",,"), {2: 10, 3: 4})[0].endswith("b@x,4\n")
    assert filled("name,id\nAnn,1\nBo,\n", {2: 10, 3: 4})[0].endswith("Bo,,\n")


@given(
    st.lists(
        st.tuples(st.sampled_from(["", " é", "a,b;c", '"', "a\nb,"]), st.sampled_from([None, 0, 2.5, 10])),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_each_mark_lands_on_its_own_row_and_nothing_else_changes(people, delimiter, end, encoding):
    rows = [["name", "id", "note"], *(["Zoë", str(at), note] for at, (note, _) in enumerate(people))]
    csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=end).writerows(rows)
    file = RosterFile(content=text.getvalue().encode(encoding))
    read = zip(parse_roster(file, "r.csv").rows, people, strict=True)
    marks = {row.lines[0]: mark for row, (_, mark) in read if mark is not None}
    content, _ = gradebook(file, marks, 10)
    cells = ["mark", *("" if mark is None else str(mark) for _, mark in people)]
    back = csv.reader(io.StringIO(content.decode(encoding), newline=""), delimiter=delimiter)
    assert list(back) == [[*row, cell] for row, cell in zip(rows, cells, strict=True)]
    assert gradebook(RosterFile(content=content), marks, 10) == (content, [])
