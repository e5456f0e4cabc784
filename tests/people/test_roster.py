import contextlib
import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InputError
from arena.model.people import Columns, RosterFile
from arena.people.roster import LARGEST_ROSTER, Row, parse_roster, read_roster


def parsed(text, encoding="utf-8", **columns):
    content = text if isinstance(text, bytes) else text.encode(encoding)
    return parse_roster(RosterFile(content=content, columns=Columns(**columns)), "r.csv")


def people(text, encoding="utf-8", **columns):
    return [(row.name, *row.ids.values()) for row in parsed(text, encoding, **columns).rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_roster_reads_as_spreadsheets_save_it(tmp_path, capsys, encoding):
    content = 'Name ; E-mail\r\n"Doe; Zoë";z@example.org\r\n\r\n'.encode(encoding)
    (tmp_path / "r.csv").write_bytes(content)
    roster = read_roster(str(tmp_path / "r.csv"), Columns())
    assert roster.rows == [Row("Doe; Zoë", {"E-mail": "z@example.org"}, "", (2,))]
    assert roster.file.content == content
    assert ["taken for Windows-1252" in note for note in roster.notes] == (
        [True] if encoding == "cp1252" else []
    )
    assert capsys.readouterr().err == ""


def test_another_code_page_is_never_misread_in_silence():
    assert "taken for Windows-1252" in parsed("name\nŁukasz Wójcik\n", "cp1250").notes[0]
    with pytest.raises(InputError, match=r"r\.csv, line 3: .* Save it as UTF-8"):
        parsed("name\nAnn\nJan Šťastný\n", "cp1250")


@pytest.mark.parametrize(
    "text",
    [
        "Name,Surname,id\nJane,Doe,101",
        "Name,Surname,id\nJane Doe,Doe,101",
        "Surname,First name,ID number\nDoe,Jane,101",
        "Name;Vorname;Matrikelnummer\nDoe;Jane;101",
        "ID;Vollständiger Name\n101;Jane Doe",
        "Student,First,Last,SID\n7,Jane,Doe,101",
        "#,name,StudentID\n1,Jane Doe,'101",
        'name,id\nJane Doe,="101"',
        "sep=;\nname;id\nJane Doe;101",
        "Students\nCourse ID,7,\n\nname,id,note\n,,\nJane Doe,101\n\nTotal: 1,,\n",
        "Section A\nname,id\nJane Doe,101\n\nSection B\nName,ID\n",
        "```csv\nname, id\n# a comment, with, commas\nJane\xa0 Doe, 101\n```\n",
        "| name | id |\n| --- | --- |\n| Jane Doe | 101 |\n",
        'name,id,note\nJane Doe,101,"late,\nsaid ""sorry"""\n\x1a',
        "name,id,Group ID,Section ID,course_id,SubmissionId,Paid,Valid\nJane Doe,101,1,2,3,4,y,y",
        'name,id,a,b\n"Jane\nDoe",101,,',
        "SECTION,id,STUDENT\n,,Points Possible\nA,101,Jane Doe\nA,9,Test Student",
        "name,id,Grid,TA email\nJane Doe,101,5,t@x",
    ],
)
def test_forms_of_one_row(text):
    assert people(text) == [("Jane Doe", "101")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name,id\n"Jane Doe,101\nRick Roe,102\n', "line 2: a quote"),
        ('name,id\nAnn,1\n"Jane Doe,101\n"Rick Roe",102\n', "line 3: a quote"),
        ('name,id\n"Jane Doe,101\nRick Roe",102\n', "line 2: a quote"),
        ('name,id,note\nJane,101,"\nRick,102,"\n', "line 2: a quote"),
        ('name,id,email\n"Jane Doe,101\nRick Roe",102\n', "line 2: a quote"),
        ('name\n"Jane\nRick"\n', "line 2: a quote"),
        ('name,id\nJane,101"\n', "line 2: a quote"),
        ("name,id\nAnn,1\nDoe, Jane,101\n", "line 3: .* in quotes"),
        ("name,id,email\nDoe, Jane,101\n", "line 2: .* in quotes"),
        ("name,id,email\nDoe,Jane,101,\n", "line 2: .* in quotes"),
        ("name,id,\nAnn,1,\nDoe,Jane,101,\n", "line 3: .* in quotes"),
        ("name,id,\nAnn,1,\nDoe,Jane,101\n", "line 3: .* in quotes"),
        ("name,id\nAnn,1\nBo;2\n", "line 3: its cells are parted by ';'"),
        ("name,id\nAnn,1\nid,name\n2,Bo\n", "line 3: these headings differ"),
        ("name,id\nAnn,1\nBo,2\nCy,01\n", "line 4: '01' under 'id' is also on line 2.*--id-column"),
        ("name,id,email\nAnn,1,a@x\nAnn,1,b@x\n", "line 3: .* also on line 2"),
        ("name,Banner ID\nAnn,1\nBo,1\n", "line 3: .* also on line 2"),
        ("name,id\nAnn,1.23E+11\n", r"line 2: .*rounded the id '1.23E\+11'"),
        ("name;id\nAnn;1,23457E+11\n", "line 2: .*rounded"),
        ("name,id,id\nAnn,1,2\n", "line 1: two columns are headed 'id'"),
        ("Jane Doe,101\n", "line 1: .*--name-column"),
        ("name,id\n,\n", "lists nobody"),
        ("", "lists nobody"),
        (b"PK\3\4\x14\0\6\0", "save it as .CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "save it as .CSV UTF-8"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=rf"^r\.csv.*{message}"):
        parsed(text)


def test_a_quote_within_a_name_is_part_of_it():
    assert people('name,id\nJane "JJ" Doe,1\n"Bo" Roe,2\n') == [('Jane "JJ" Doe', "1"), ('"Bo" Roe', "2")]


def test_an_id_may_start_with_a_hash_sign():
    assert people("Username,Name\n#jd,Jane Doe\n# left, in May\n") == [("Jane Doe", "#jd")]


def test_an_id_stands_for_a_hidden_name():
    assert people("Identifier,Status,Grade\nParticipant 71,Submitted,\n") == [("Participant 71",) * 2]


def test_an_unknown_kind_of_id_counts_unless_people_share_it():
    assert people("name,id,Banner ID,House ID\nAnn,1,B7,3\nBo,2,B8,3\n") == [
        ("Ann", "1", "B7"),
        ("Bo", "2", "B8"),
    ]


def test_groups():
    def groups(heading, **columns):
        text = f"name,{heading}\nAnn,7\nBo,7\nCy,-\nDi,Not a member of any group\n"
        return [row.group for row in parsed(text, **columns).rows]

    assert groups("Group") == groups("Team") == groups("Group ID") == ["7", "7", "", ""]
    assert groups("Table", group="table") == ["7", "7", "", ""]
    assert groups("Table") == [""] * 4
    rows = parsed("name,team\nAnn,Red\nBo,RED.\nCy,1.1\nDi,11\n").rows
    assert [row.group for row in rows] == ["Red", "Red", "1.1", "11"]


def test_the_sites_own_rows_are_nobody():
    roster = parsed(
        "Student,ID,SIS Login ID,Section,Bot (5)\n,,,,Manual Posting\n    Points Possible,,,,10.00\n"
        '"Doe, Jane",101,jd,A,\n"Student, Test",999,0a1b,A,\n'
    )
    assert (roster.rows, roster.notes) == (
        [Row("Doe, Jane", {"ID": "101", "SIS Login ID": "jd"}, "", (4,))],
        [],
    )
    blackboard = '"Last Name"\t"First Name"\t"Username"\n"Doe"\t"Jane"\t"jd"\n"T"\t"T"\t"t_previewuser"\n'
    assert people(blackboard, "utf-16") == [("Jane Doe", "jd")]


def test_an_id_makes_two_rows_one_person_and_a_name_does_not():
    rows = parsed("name,id,email\nAnn Ash,1,\nBo,N/A,\nBo,N/A,\nBo,2,\nann ash,1,a@x\n").rows
    assert [row.lines for row in rows] == [(2, 6), (3,), (4,), (5,)]
    assert rows[0] == Row("Ann Ash", {"id": "1", "email": "a@x"}, "", (2, 6))


def test_one_person_shares_the_mark_of_at_most_one_group():
    text = "name,id,team\nAnn,1,Red\nAnn,1,Blue\nAnn,1,Red\n"
    assert parsed(text).rows == [Row("Ann", {"id": "1"}, "", (2, 3, 4))]
    with pytest.raises(InputError, match="line 3: this person is in another group on line 2"):
        parsed(text, group="team")


def test_a_row_that_is_left_out_is_listed():
    assert parsed("name,id,note\nAnn,1,\n,,late\n#Bo,2,\n").notes == [
        "r.csv: nobody was read from lines 3 and 4."
    ]


def test_the_user_names_the_columns():
    text = "\n".join(["Список", "Фамилия;Имя;Номер;id", "Петрова;Анна;7;1"])
    assert people(text, names=("имя", "Фамилия"), ids=("Номер",)) == [("Анна Петрова", "7")]
    with pytest.raises(InputError, match=r"line 2: --id-column: unknown column 'Номр'. Did you mean 'Номер'"):
        parsed(text, names=("Имя",), ids=("Номр",))


def test_a_roster_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "r.csv").open("wb") as file:
        file.truncate(LARGEST_ROSTER + 1)
    with pytest.raises(InputError, match="too large"):
        read_roster(str(tmp_path / "r.csv"), Columns())


@given(st.text(',;"\r\n #aB1\t', max_size=40))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        assert parsed(f"name,id\n{text}").rows


@given(
    st.lists(st.sampled_from(["Ann", "Doe, Zoë", "李;明", 'Jo "J" Roe', '"Bo']), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_what_a_csv_writer_writes_is_read_back(names, delimiter, end, quoting):
    rows = [(name, str(number)) for number, name in enumerate(names)]
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator=end, quoting=quoting)
    writer.writerows([("name", "id"), *rows])
    assert people(text.getvalue()) == rows
