import csv
import json
from xml.etree import ElementTree

import click
import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from arena.analysis.standings import compute_standings
from arena.model import Limit, Unranked
from arena.report.publish import publish_run
from arena.report.terminal import standings_lines
from arena.store.escaping import from_cell
from arena.store.results import load_results
from stored_runs import by_strength, record, round_robin, stored, tournament
from support import arena

NAMES = ["$\\foo$ <b>", "=1+1", "[red]\x1b[31m", "四子棋"]


@pytest.fixture
def run(tmp_path):
    records = round_robin(4, 20, by_strength([300, 100, -100, -300]))
    records.append(record(999, (1, 0), (0, 1), end="time", culprit=1))
    return stored(tmp_path / "run", NAMES, records, unranked=(Unranked("late", "syntax error"),))


def test_report_prints_and_writes_names_as_text(run, tmp_path):
    out = tmp_path / "new" / "out"
    done = arena("report", run, "--out", out)
    for text in ("[red]\\x1b[31m", "First-move advantage", "=1+1: 1 time", "late: syntax error"):
        assert text in done.stdout
    assert "\x1b" not in done.stdout
    assert "Warning" not in done.stderr
    rows = list(csv.DictReader((out / "standings.csv").read_text().splitlines()))
    assert [from_cell(row["name"]) for row in rows] == NAMES
    assert rows[1]["name"] == "'=1+1"
    for chart in ("ratings", "head-to-head"):
        assert (out / "charts" / f"{chart}.png").read_bytes().startswith(b"\x89PNG")
        texts = set(ElementTree.parse(out / "charts" / f"{chart}.svg").getroot().itertext())
        assert {"$\\foo$ <b>", "四子棋"} <= texts
    assert [path.name for path in run.iterdir()] == ["games.sqlite"]


def test_a_file_of_results_gets_a_folder_of_its_own(tmp_path):
    (tmp_path / "league.csv").write_text("first,second,result\na,b,1-0\nb,a,1-0\nc,d,0-1\n")
    arena("report", "league.csv", cwd=tmp_path)
    out = tmp_path / "results" / "league-report"
    assert "None can be replayed." in (out / "report.html").read_text(encoding="utf-8")
    charts = {path.stem for path in (out / "charts").iterdir()}
    assert charts == {"ratings", "ratings-pool2", "head-to-head", "head-to-head-pool2", "seats", "endings"}


def test_rate_as_json(run):
    printed = json.loads(arena("rate", run, "--json", "--anchor", "=1+1=1500", "--exclude", "四子棋").stdout)
    [pool] = printed["pools"]
    best, anchor, _ = pool["players"]
    expected = {"name": "=1+1", "elo": 1500, "low": None, "high": None, "games": 81, "forfeits": 1}
    assert expected.items() <= anchor.items()
    assert 1500 < best["low"] < best["elo"] < best["high"]
    assert sum(player["points"] for player in pool["players"]) == 121
    assert pool["seat_advantage"][1] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--anchor", "x=nan"], "expected NAME=ELO"),
        (["--anchor", "1500"], "expected NAME=ELO"),
        (["--exclude", "=1+2"], "Did you mean '=1+1'?"),
    ],
)
def test_bad_options_are_named(run, options, message):
    assert message in arena("rate", run, *options, status=2).stderr


def test_publishing_replaces_links_and_outdated_charts(run, tmp_path):
    (tmp_path / "precious").write_text("kept")
    (run / "standings.csv").symlink_to(tmp_path / "precious")
    (run / "report.html").symlink_to(tmp_path / "precious")
    (run / "charts").mkdir()
    (run / "charts" / "ratings-pool2.png").touch()
    (run / "charts" / "mine.png").touch()
    assert publish_run(run).pools[0].games == 241
    assert (tmp_path / "precious").read_text() == "kept"
    assert not (run / "report.html").is_symlink()
    stems = {path.stem for path in (run / "charts").iterdir()}
    assert stems == {"ratings", "head-to-head", "progress", "seats", "times", "lengths", "endings", "mine"}


def test_a_narrow_terminal_shortens_names_but_no_number(tmp_path):
    names = [f"a-student-with-a-very-long-name-{number}" for number in range(12)]
    standings = compute_standings(
        load_results(stored(tmp_path, names, round_robin(12, 6, by_strength([0] * 12))))
    )
    wide, narrow = ([click.unstyle(line) for line in standings_lines(standings, room)] for room in (999, 80))
    assert max(map(cell_len, narrow)) <= 80
    assert [line.split()[2:] for line in narrow[3:15]] == [line.split()[2:] for line in wide[3:15]]
    assert len({line.split()[1] for line in narrow[3:15]}) == 12


def test_limits_get_a_column_when_they_differ(tmp_path):
    first, second = tournament("ab").engines
    engines = (first, replace(second, limit=Limit(nodes=50)))
    stored(tmp_path, "ab", [record(1, (1, 0), (1, 0))], engines=engines)
    lines = list(standings_lines(compute_standings(load_results(tmp_path)), 200))
    assert [line.split()[-1] for line in lines[3:5]] == ["nodes=50", "depth=2"]
