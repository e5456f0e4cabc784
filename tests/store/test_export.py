import csv
import io
import re

from hypothesis import given
from hypothesis import strategies as st

from arena.model import Evaluation, Talk
from arena.store.escaping import from_cell, from_tag, to_cell, to_tag
from stored_runs import alter, record, stored, tournament
from support import arena, exported

NAMES = ["=1+1", '"x",y\\\x1b\x85\u2028é']
GAMES = [
    record(2, (1, 0), (0, 1), end="illegal", culprit=1, detail="played 'z'\n"),
    record(1, (0, 1), (0.5, 0.5), opening=("d",), moves=["c"], evals=[None, Evaluation(depth=2)]),
    record(3, (0, 1), (1, 0), talk=(Talk(2, 2, "hi"),)),
]


def test_jsonl(tmp_path):
    first, second, third = exported(stored(tmp_path, NAMES, GAMES))
    assert first == {
        "id": 1,
        "game": "connect4",
        "round": 1,
        "players": NAMES,
        "opening": ["d"],
        "moves": ["d", "c"],
        "times_ms": [None, 1.5],
        "scores": [0.5, 0.5],
        "end": "draw",
        "culprit": None,
        "detail": "",
        "versions": [engine.version for engine in tournament(NAMES).engines],
        "evals": [None, {"depth": 2}],
        "talk": [],
    }
    assert (second["players"], second["end"], second["culprit"]) == (NAMES[::-1], "illegal", 1)
    assert third["talk"] == [{"ply": 2, "seat": 2, "text": "hi"}]


def test_grades_appear_once_there_are_any(tmp_path):
    alter(
        stored(tmp_path, NAMES, GAMES),
        "INSERT INTO grades VALUES (1, ?, 0)",
        '[null, {"before": 1, "after": 0}]',
    )
    grades = [game["grades"] for game in exported(tmp_path)]
    assert grades == [[None, {"before": 1, "after": 0}], [None, None], [None, None]]


def test_csv(tmp_path):
    text = arena("export", stored(tmp_path, NAMES, GAMES), "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["result"] for row in rows] == ["1/2-1/2", "0-1", "1-0"]
    assert (rows[0]["first"], from_cell(rows[0]["second"]), rows[0]["moves"]) == ("'=1+1", NAMES[1], "d c")
    assert from_cell(rows[1]["detail"]) == "played 'z'\n"


def test_pgn(tmp_path):
    text = arena("export", stored(tmp_path, NAMES, GAMES), "--format", "pgn").stdout
    whites = re.findall(r'^\[White "((?:[^"\\]|\\.)*)"]$', text, re.MULTILINE)
    assert [from_tag(name) for name in whites] == [NAMES[0], NAMES[1], NAMES[0]]
    assert "\n\n1. d c 1/2-1/2\n\n" in text


def test_three_seats_fit_csv_but_not_pgn(tmp_path):
    stored(tmp_path, "abc", [record(1, (2, 0, 1), (1 / 3,) * 3)])
    assert "c,a,b,1/3-1/3-1/3," in arena("export", tmp_path, "--format", "csv").stdout
    assert "two seats" in arena("export", tmp_path, "--format", "pgn", status=2).stderr


@given(
    st.lists(
        st.sampled_from([*"\\\"'=-@ \t\nu{}", r"\u{41}", r"\u{d800}"]) | st.characters(codec="utf-8")
    ).map("".join)
)
def test_escapes_are_safe_and_reversible(text):
    cell, tag = to_cell(text), to_tag(text)
    assert (from_cell(cell), from_tag(tag)) == (text, text)
    assert (cell + tag).isprintable()
    assert not cell.startswith(("=", "+", "-", "@", " "))
