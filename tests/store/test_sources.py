import io
import json
import random

import pytest
from msgspec.structs import replace

from arena.analysis.standings import compute_standings
from arena.errors import InputError
from arena.games import load_game
from arena.model import FORFEITS, Conditions, Limit
from arena.report.formats import summary
from arena.store.export import export_run
from arena.store.records import all_games, games_at
from arena.store.sources import load_sources
from arena.store.writer import RunWriter
from stored_runs import by_strength, record, round_robin, stored, tournament
from support import arena

HOSTILE = [
    ["=cmd|' /C calc'!A0", '"x",y;\\\x1b[31m\x85\u2028\n', " padded ", "padded", "PADDED"],
    ["?", "-", "*", "1-0", '"] [Result "0-1'],
    ["é", "e\u0301", r"\u{41}", "A", "'@"],
    ["1", "2", "first", '{"players"', "#"],
]


def rated(*paths):
    """Files do not record limits."""
    table = summary(compute_standings(load_sources(paths)))
    for pool in table["pools"]:
        pool["players"] = [row | {"limit": ""} for row in pool["players"]]
    return table


def export(folder, file_format):
    export_run(folder, file_format, out := io.StringIO())
    (path := folder.with_suffix(f".{file_format}")).write_text(out.getvalue(), encoding="utf-8")
    return path


def eventful(engines, seats, **fields):
    """Wins, draws, forfeits of every kind (some before any move), and a seating that only replays."""
    chance, games = random.Random(seats), []
    for game in round_robin(engines, 3, by_strength(range(0, 500, 100)), seats, **fields):
        luck, culprit = chance.random(), chance.randint(1, seats)
        if game.job.players == tuple(range(seats)):
            moves = [*game.job.opening, "same"]
            game = replace(game, moves=moves, scores=(1,) + (0,) * (seats - 1))
        elif luck < 0.2:
            scores = tuple((seat != culprit) / (seats - 1) for seat in range(1, seats + 1))
            game = replace(game, scores=scores, culprit=culprit, end=chance.choice(FORFEITS), detail='"{\n,')
            if luck < 0.1:
                game = replace(game, moves=game.moves[:-1], times_ms=game.times_ms[:-1])
        elif luck < 0.4:
            game = replace(game, scores=(1 / seats,) * seats, end="draw")
        games.append(game)
    return games


@pytest.mark.parametrize("openings", [{}, {"opening": ()}], ids=["openings", "none"])
@pytest.mark.parametrize(
    ("seats", "names"), [*((2, names) for names in HOSTILE), (3, HOSTILE[0]), (4, HOSTILE[3])]
)
def test_an_export_reads_back_to_the_same_ratings(tmp_path, seats, names, openings):
    games = eventful(len(names), seats, **openings)
    folder = stored(tmp_path / "run", names, games)
    expected = rated(folder)
    rows = expected["pools"][0]["players"]
    assert any(row["forfeits"] for row in rows)
    assert any(row["low"] for row in rows)
    for file_format in ["jsonl", "csv", "pgn"][: 3 if seats == 2 else 2]:
        path = export(folder, file_format)
        assert rated(path) == expected, file_format
        assert [
            (game.job.id, game.job.opening, game.moves, game.end, game.culprit, game.detail)
            for _, game, _ in all_games(load_sources([path]))
        ] == [
            (game.job.id, game.job.opening, game.moves, game.end, game.culprit, game.detail) for game in games
        ]


def test_the_longest_game_reads_back(tmp_path):
    folder = stored(tmp_path / "run", "ab", [record(1, (0, 1), (1, 0), moves=["a", "pop:a"] * 50_000)])
    for file_format in ("jsonl", "csv", "pgn"):
        [game] = all_games(load_sources([export(folder, file_format)]))
        assert len(game.record.moves) == 100_001


@pytest.mark.parametrize(
    "spec", ["connect4:swap=true,width=12", "popout", "pop10", "five", "powerup", "roundfour"]
)
def test_the_moves_of_every_game_read_back(tmp_path, spec):
    chance, rules, games = random.Random(1), load_game(spec), []
    for number in range(1, 6):
        state = rules.start()
        while state.scores is None:
            state.play(chance.choice(state.legal_moves()))
        games.append(record(number, (0, 1), state.scores, opening=(), moves=state.moves))
    folder = stored(tmp_path / "run", "ab", games, conditions=Conditions(game=rules.spec))
    for file_format in ("jsonl", "csv", "pgn"):
        results = load_sources([export(folder, file_format)])
        assert results.game == rules.spec
        assert [game.record.moves for game in all_games(results)] == [game.moves for game in games]


def test_a_run_split_over_sources_rates_as_a_whole(tmp_path):
    games = eventful(4, 2)
    parts = [stored(tmp_path / str(part), "abcd", games[part::4]) for part in range(4)]
    sources = [parts[0], *map(export, parts[1:], ["jsonl", "csv", "pgn"])]
    whole = compute_standings(load_sources([stored(tmp_path / "whole", "abcd", games)]))
    [pool] = json.loads(arena("rate", *sources, "--json").stdout)["pools"]
    assert pool == summary(whole)["pools"][0]
    chosen = games_at(load_sources(sources), [9, 0, 35])
    assert [game.record.moves for game in chosen] == [games[index].moves for index in (0, 1, 35)]


def test_engines_are_matched_by_name_in_any_order(tmp_path):
    one = stored(tmp_path / "one", "ab", [record(1, (0, 1), (1, 0))])
    other = stored(tmp_path / "other", "cb", [record(1, (1, 0), (1, 0))])
    results = load_sources([one, other / "games.sqlite"])
    assert results.names == ("a", "b", "c")
    assert [game.record.job.players for game in all_games(results)] == [(0, 1), (1, 2)]


def test_two_versions_under_one_name_are_rated_apart(tmp_path):
    games = [record(1, (0, 1), (1, 0))]
    old, new = tournament("ab"), tmp_path / "new"
    deeper = replace(old.engines[0], limit=Limit(depth=3))
    with RunWriter.create(new, replace(old, engines=(deeper, old.engines[1]))) as writer:
        writer.add(games)
    first = stored(tmp_path / "old", "ab", games)
    joined = tmp_path / "joined.csv"
    joined.write_text(export(first, "csv").read_text() + export(new, "csv").read_text())
    for sources in ([first, new], [export(first, "pgn"), export(new, "jsonl")], [joined]):
        results = load_sources(sources)
        assert results.names == (f"a@{old.engines[0].version[:6]}", "b", f"a@{deeper.version[:6]}")
        assert "a played as 2 versions" in results.notes[0]


def test_what_is_assumed_about_a_bare_file_is_said(tmp_path):
    (tmp_path / "more.csv").write_text("first,second,result\na,c,1-0\n")
    results = load_sources(
        [stored(tmp_path / "run", "ab", [record(1, (0, 1), (1, 0))]), tmp_path / "more.csv"]
    )
    assert results.names == ("a", "b", "c")
    assert "taken to be 'connect4'" in results.notes[0]
    assert "no version for a;" in results.notes[1]


def test_sources_that_must_not_be_joined(tmp_path):
    games = eventful(3, 2)
    run = stored(tmp_path / "run", "abc", games)
    popout = stored(tmp_path / "popout", "abc", games, conditions=Conditions(game="popout"))
    (three := tmp_path / "three.csv").write_text("first,second,third,result\na,b,c,1-0-0\n")
    for other, message in [
        (popout, "different games"),
        (export(popout, "pgn"), "different games"),
        (three, "2 seats"),
        (run / ".." / "run", "given twice"),
        (run / "games.sqlite", "given twice"),
        (export(run, "csv"), "move for move"),
        (export(stored(tmp_path / "earlier", "abc", games[:12]), "pgn"), "earlier.pgn are in .*run too"),
        (tmp_path / "absent", "no such file"),
        (tmp_path, "not a run folder"),
    ]:
        with pytest.raises(InputError, match=message):
            load_sources([run, other])


def test_a_copy_of_bare_results_is_not_counted_twice(tmp_path):
    rows = "first,second,result\n" + "a,b,1-0\nb,a,1-0\na,b,draw\n" * 4
    for name, text in [("club", rows), ("copy", rows), ("other", rows + "b,a,0-1\n")]:
        (tmp_path / f"{name}.csv").write_text(text)
    assert "counted twice" in arena("rate", tmp_path / "club.csv", tmp_path / "copy.csv", status=2).stderr
    assert len(load_sources([tmp_path / "club.csv", tmp_path / "other.csv"]).games) == 25
