"""Whose each piece of work is."""

import pytest

from arena.people.enrolling import take_in
from entering import settings_of, write

DOUBT = "in doubt"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def canvas(name, number):
    return f"{name}_{number}_500{number}_bot.py"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/bot.py"


def owners(roster, files, **options):
    """For each row of the roster, the place among `files` of its work, or else DOUBT or None."""
    for at, name in enumerate(files):
        write(f"download/{name}", str(at))
    write("roster.csv", roster)
    intake = take_in(settings_of(["download"], roster="roster.csv", no_sandbox=True, **options))
    places = {}
    for key, hand_in in intake.hand_ins.items():
        with open(hand_in.files["bot.py"]) as file:
            places[key] = int(file.read())
    people = [each for each in intake.enrolment.people if each.lines]
    return [places.get(each.work, DOUBT if each.doubt else None) for each in people]


@pytest.mark.parametrize(
    ("roster", "files", "expected"),
    [
        pytest.param("name\nJane Doe\nRick Roe\n", [canvas("doejane", 7)], [0, None], id="a name alone"),
        pytest.param('name\n"Doe, Jane"\n', [moodle("Jane Doe", 7)], [0], id="the family name first"),
        pytest.param("name\nZoë Müller\n", [canvas("mullerzoe", 7)], [0], id="accents dropped by the site"),
        pytest.param("name\nZoë Müller\n", [moodle("Zoé Müller", 7)], [DOUBT], id="other accents"),
        pytest.param("name\nसुनील शर्मा\n", [moodle("सोनल शर्मा", 7)], [DOUBT], id="other vowel signs"),
        pytest.param("name\nAnn Alee\n", [moodle("Anna Lee", 7)], [DOUBT], id="the same letters"),
        pytest.param("name,id\nJon Doe,7\n", [canvas("doejohn", 7)], [0], id="a slip, with the id"),
        pytest.param("name\nJon Doe\n", [canvas("doejohn", 7)], [DOUBT], id="a slip, with no id"),
        pytest.param("name,id\nJane Doe,8\n", [canvas("doejane", 7)], [DOUBT], id="another id"),
        pytest.param(
            "name,id\nJane Doe,7\nRick Roe,8\nAl Lee,9\n",
            [canvas("roerick", 7), canvas("leeal", 9)],
            [DOUBT, DOUBT, 1],
            id="one's id and another's name",
        ),
        pytest.param(
            "name,id\nJane Doe,7\nRick Roe,8\n",
            [moodle("Rick Roe", 7)],
            [None, 0],
            id="Moodle's number is no roster id",
        ),
        pytest.param(
            "name,Group ID\nJane Doe,7\nRick Roe,7\n",
            [canvas("poeed", 7)],
            [None, None],
            id="a group's id is no person's",
        ),
        pytest.param(
            "name,id\nAl Lee,1\nAl Lee,2\nBo,3\n",
            [moodle("Al Lee", 77)],
            [DOUBT, DOUBT, None],
            id="namesakes",
        ),
        pytest.param(
            "name,id\nAl Lee,1\nAl Lee,2\n", [canvas("leeal", 2)], [None, 0], id="namesakes with their ids"
        ),
        pytest.param(
            "name\nAl Lee\n",
            [moodle("Al Lee", 7), moodle("Al Lee", 8)],
            [DOUBT],
            id="a namesake who is not on the roster",
        ),
        pytest.param(
            "name,id,group\nJane Doe,1,Red\nRick Roe,2,Red\nEd Poe,7,Blue\n",
            [moodle("Red", 7)],
            [0, 0, None],
            id="a Moodle group's number is nobody's",
        ),
        pytest.param(
            "name,id,group\nJane Doe,1,Red Team\nRick Roe,2,Red Team\nEd Poe,7,Blue\n",
            [canvas("redteam", 2)],
            [0, 0, None],
            id="a Canvas group",
        ),
        pytest.param(
            "name,id,group\nJane Doe,1,Team 1.1\nRick Roe,2,Team 11\nEd Poe,3,Team 11\n",
            [canvas("team11", 2)],
            [None, 0, 0],
            id="groups that Canvas spells alike",
        ),
        pytest.param(
            "name,group\nJane Doe,Team 1.1\nRick Roe,Team 11\n",
            [canvas("team11", 2)],
            [DOUBT, DOUBT],
            id="such groups with no ids",
        ),
        pytest.param(
            "name,group\nJane Doe,Team 1.1\nRick Roe,Team 11\n",
            [moodle("Team 1.1", 2)],
            [0, None],
            id="such groups in Moodle",
        ),
        pytest.param(
            "name,group\nJane Doe,A-1\nRick Roe,A-1\n",
            [moodle("A-1-Jane Doe", 1), moodle("A-1-Rick Roe", 2)],
            [0, 1],
            id="Moodle's copy for each member",
        ),
        pytest.param("name\nJane Doe\n", [moodle("Mary-Jane Doe", 1)], [DOUBT], id="a group or a first name"),
        pytest.param(
            "name,id,email\nJane Doe,101,jd7@x.org\nRick Roe,108,r@x.org\nEd Poe,9,e@x.org\n",
            ["jd7/bot.py", "108_final/bot.py"],
            [DOUBT, DOUBT, None],
            id="an id within a plain name",
        ),
        pytest.param(
            "name,id,group\nJane Doe,1,Red\nRick Roe,2,Red\n",
            [canvas("doejane", 1)],
            [0, DOUBT],
            id="a group may be a tutorial",
        ),
    ],
)
def test_a_match_is_made_only_if_nothing_contradicts_it(roster, files, expected):
    assert owners(roster, files) == expected


def test_a_named_column_of_groups_shares_a_members_work():
    roster = "name,id,pair\nJane Doe,1,A\nRick Roe,2,A\nEd Poe,3,B\n"
    assert owners(roster, [canvas("doejane", 1)], group_column="pair") == [0, 0, None]


@pytest.mark.parametrize("none", ["N/A", "No group", "Not in a group", "0", "solo", "Default group"])
def test_those_who_have_no_group_share_nothing(none):
    roster = f"name,id,pair\nJane Doe,1,{none}\nRick Roe,2,{none}\n"
    assert owners(roster, [canvas("doejane", 1)], group_column="pair") == [0, None]


def test_the_teacher_is_told_of_groups_that_the_roster_lacks():
    write(f"download/{moodle('Red', 7)}", "")
    write("roster.csv", "name,id\nJane Doe,7\n")
    notes = take_in(settings_of(["download"], roster="roster.csv", no_sandbox=True)).notes
    assert "The work of Red (download, number 7) is not on the roster." in notes
    assert any("give the roster a column `group`" in note for note in notes)
