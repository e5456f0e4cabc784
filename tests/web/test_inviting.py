import re
import sqlite3
import unicodedata
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

from arena.cli.contest import invite_command
from arena.errors import InputError
from arena.model.people import Columns, RosterFile
from arena.people.inviting import invitations
from arena.people.roster import parse_roster
from arena.store.inbox import Inbox
from contest_site import LEFT, checked, contest, games_of
from support import wait_until


def invite(*arguments, roster=None):
    """The tokens by what is printed before them, and the messages."""
    if roster:
        Path("r.csv").write_text(roster, "utf-8")
        arguments += ("--roster", "r.csv")
    done = CliRunner().invoke(invite_command, ["club", *arguments], catch_exceptions=False)
    return dict(line.split("\t") for line in done.stdout.splitlines()), done.stderr


def owners(tokens):
    return [Inbox(Path("club")).owner(token) for token in tokens.values()]


def contest_with_no_ids(*names):
    Path("club").mkdir()
    with closing(sqlite3.connect("club/contest.db")) as connection, connection:
        connection.execute("CREATE TABLE people (name TEXT PRIMARY KEY, token_hash TEXT UNIQUE)")
        connection.executemany("INSERT INTO people VALUES (?, NULL)", [(name,) for name in names])


def test_a_new_namesake_gets_a_name_and_a_token_of_their_own():
    first, said = invite(roster="name,id\nWei Li,200\nWei Li,300\n")
    assert list(first) == ["Wei Li (1) [id 200]", "Wei Li (2) [id 300]"]
    assert "a new contest was made" in said
    second, said = invite(roster="name,id\nWei Li,100\nWei Li,300\nWei Li,200\n")
    assert list(second) == ["Wei Li (3) [id 100]"]
    assert "new contest" not in said
    assert owners(first | second) == ["Wei Li (1)", "Wei Li (2)", "Wei Li (3)"]
    invite("--revoke", roster="name,id\nWei Li,300\n")
    assert owners(first | second) == ["Wei Li (1)", None, "Wei Li (3)"]


def test_a_name_that_two_people_have_replaces_no_token():
    tokens = invite(roster="name,id\nWei Li,200\n")[0] | invite(roster="name,id\nWei Li,300\n")[0]
    with pytest.raises(InputError, match=r"could be 'Wei Li \[id 200\]' and"):
        invite("Wei Li")
    assert owners(tokens) == owners(invite("Wei Li [id 200]", "Wei Li (2)")[0]) == ["Wei Li", "Wei Li (2)"]


def test_a_mended_row_is_not_invited_twice():
    invite(roster="name,id\nJon Smith,1\nJane Dooe,\n")
    tokens, said = invite(roster="name,id,email\nJohn Smith,01,j@x\nJane Doe,,\n")
    assert not tokens
    assert said.startswith("Line 3, 'Jane Doe', was left out: it has nearly the name of 'Jane Dooe'")
    assert invite(roster="name,Student ID\nJohn Smith,1\n") == ({}, "All were invited before.\n")


def test_a_stranger_with_a_reused_number_is_not_taken_for_its_holder():
    tokens, _ = invite(roster="name,id\nAnn Ash,1\n")
    with pytest.raises(InputError, match=r"no token was ended\. Line 2"):
        invite("--withdraw", roster="name,id\nBo Birch,1\n")
    assert owners(tokens) == ["Ann Ash"]


def test_names_that_differ_only_by_normalisation_are_one():
    apart = unicodedata.normalize("NFD", "Zoë")
    assert list(invite(apart, "Zoë")[0]) == ["Zoë"]
    assert invite(roster=f"name\n{apart}\n")[0] == {}


def test_one_bad_name_does_not_refuse_everybody():
    tokens, _ = invite(roster=f"name,email\nAnn,\n../Bo,\nCy@2,\n{'D' * 200},\n,e@x\n")
    assert owners(tokens) == ["Ann", "Bo", "Cy 2", "D" * 72, "Entrant (1)"]
    assert list(tokens)[-1] == "Entrant (1) [email e@x]"
    with pytest.raises(InputError, match=r"'\.\.' cannot be a name"):
        invite("..", "Fay")
    assert "Fay" in Inbox(Path("club")).people()


def test_the_host_names_the_columns():
    tokens, _ = invite("--name-column", "Wer", "--id-column", "Nr", roster="Wer,Nr\nJo,1\nJo,2\n")
    assert list(tokens) == ["Jo (1) [Nr 1]", "Jo (2) [Nr 2]"]


def test_a_mistyped_folder_is_not_made_to_end_a_token():
    with pytest.raises(InputError, match="club holds no contest"):
        invite("Ann", "--revoke")
    assert not Path("club").exists()


def test_people_of_a_contest_with_no_ids_are_not_invited_again():
    contest_with_no_ids("Ann", "Wei Li (1)", "Wei Li (2)")
    roster = "name,id\nWei Li,300\nAnn,1\nWei Li,200\n"
    tokens, said = invite(roster=f"{roster}Wei Li,100\n")
    assert not tokens
    assert "first give the roster as it was" in said
    assert invite(roster=roster)[0] == {}
    assert list(invite(roster=f"{roster}Wei Li,100\n")[0]) == ["Wei Li (3) [id 100]"]
    assert list(invite("Wei Li (1)")[0]) == ["Wei Li (1) [id 200]"]


def test_a_contest_with_no_ids_may_know_people_by_half_a_name():
    contest_with_no_ids("Jane")
    assert list(invite(roster="Name,Surname\nJane,Doe\nRick,Roe\n")[0]) == ["Rick Roe"]


def test_no_change_of_a_roster_moves_a_name_to_another_id():
    rng = Random(1)
    for _ in range(20):
        names = {number: rng.choice(["Wei Li", "Wei Li (2)", "Li Wei", "Ann Ash"]) for number in range(8)}
        people, given = {}, {}
        for _ in range(4):
            numbers = rng.sample(sorted(names), 4)
            text = "name,id\n" + "".join(f"{names[number]},{number}\n" for number in numbers)
            roster = parse_roster(RosterFile(content=text.encode(), columns=Columns()), "r.csv")
            new, known, doubts = invitations(roster, list(people.values()))
            assert not doubts
            assert sorted(int(each.ids["id"]) for each in new) == sorted(set(numbers) - set(given))
            for each in (*new, *known):
                assert given.setdefault(int(each.ids["id"]), each.name) == each.name
                people[each.name] = each
        assert len(people) == len(given)


def test_the_site_works_for_a_name_with_a_slash_and_shows_no_id():
    [token] = invite(roster="name,id\nRaj s/o Kumar,A7654321\n")[0].values()
    with contest() as client:
        assert checked(client, token, LEFT)["status"] == "playing"
        wait_until(lambda: games_of(client, "Raj s/o Kumar"))
        home = client.get("/").text
        page = client.get(re.search('href="(people/[^"]*)"', home)[1]).text
        game = client.get(re.search(r'href="\.\./(games/\d+)"', page)[1]).text
        for text in (home, page, game):
            assert "Raj s/o Kumar" in text.replace("\\/", "/")
            assert "7654321" not in text
