import csv
import io
import json

import pytest
from markdown_it import MarkdownIt

from stored_runs import by_strength, round_robin, stored
from support import arena

NAMES = ["=1+1", "a|b *c* _d_ `e`", "<b>[x](http://y)&amp;\\", "my_bot"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    games = round_robin(4, 3, by_strength([0, 50, 100, 150]))
    return stored(tmp_path_factory.mktemp("run"), NAMES, games, notes=("A *note*.",))


@pytest.fixture(scope="module")
def players(folder):
    return json.loads(arena("rate", folder, "--format", "json").stdout)["pools"][0]["players"]


def test_csv_has_the_fields_of_json_and_no_formula(folder, players):
    done = arena("rate", folder, "--format", "csv")
    expected = [{key: "" if value is None else str(value) for key, value in row.items()} for row in players]
    assert list(csv.DictReader(io.StringIO(done.stdout))) == [
        row | {"name": row["name"].replace("=", "'="), "pool": "1"} for row in expected
    ]
    assert "A *note*." in done.stderr


def test_markdown_renders_names_as_text(folder, players):
    tokens = MarkdownIt().enable("table").parse(arena("rate", folder, "--format", "markdown").stdout)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for parts in inline for part in parts} == {"text"}
    texts = ["".join(part.content for part in parts) for parts in inline]
    header = texts.index("Engine")
    assert texts[header::11][1:5] == [row["name"] for row in players]
    assert [int(text) for text in texts[header + 1 :: 11][1:5]] == [round(row["elo"]) for row in players]
    assert texts[-1] == "A *note*."


def test_two_formats_at_once_are_refused(folder):
    assert "Give one" in arena("rate", folder, "--json", "--format", "csv", status=2).stderr
