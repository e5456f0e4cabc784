import json
import random
import re
import unicodedata

import pytest

from arena.analysis.standings import compute_standings
from arena.errors import InputError
from arena.model.tournament import MOST_ENGINES
from arena.report.formats import summary
from arena.store.imports import loading, reading
from arena.store.records import all_games
from arena.store.sources import load_sources
from support import arena, reference_data

CSV = "first,second,result\nZoë,Bob,1-0\nBob,Zoë,1/2-1/2\nBob,Zoë,0-1\n"
JSONL = """\
{"players": ["Zoë", "Bob"], "scores": [1, 0]}
{"players": ["Bob", "Zoë"], "scores": [0.5, 0.5]}
{"players": ["Bob", "Zoë"], "scores": [0, 1]}
"""
GAMES = [("Zoë", "Bob", 1), ("Bob", "Zoë", 0.5), ("Bob", "Zoë", 0)]


def pgn(white="a", black="b", result="1-0", moves="", **tags):
    tags = {"Event": "?", "White": white, "Black": black, "Result": result} | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves} {result}\n\n"


PGN = pgn("Zoë", "Bob") + pgn("Bob", "Zoë", "1/2-1/2") + pgn("Bob", "Zoë", "0-1")


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "results"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_sources([path])

    return read


def games_in(results):
    rows = zip(results.games.players, results.games.scores, strict=True)
    return [(*(results.names[engine] for engine in players), scores[0]) for players, scores in rows]


@pytest.mark.parametrize("name", ["tcec_s19_league1", "tcec_s22_league1", "simulated_unbalanced"])
def test_the_command_agrees_with_ordo(name):
    expected = json.loads(reference_data(f"ratings/{name}.json").read_text())
    source = reference_data(f"ratings/{expected['results_file']}")
    [pool] = json.loads(arena("rate", source, "--json", "--no-prior").stdout)["pools"]
    assert {row["name"]: (row["elo"], row["games"], row["points"]) for row in pool["players"]} == {
        row["name"]: (pytest.approx(row["rating_elo400"], abs=0.2), row["games"], row["points"])
        for row in expected["players"]
    }
    assert pool["seat_advantage"] == pytest.approx([expected["white_advantage_elo400"], 0], abs=0.2)


@pytest.mark.parametrize("text", [CSV, JSONL, PGN], ids=["csv", "jsonl", "pgn"])
def test_a_file_reads_alike_however_it_was_saved(read, text):
    for content in [
        *(text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        f"\ufeff{text}".encode("utf-16-be"),
        *(text.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "  \n")),
        text.rstrip(),
        unicodedata.normalize("NFD", text),
        f"```text\n{text}```\n",
    ]:
        results = read(content)
        assert (games_in(results), results.notes) == (GAMES, ()), content


@pytest.mark.parametrize(
    "text",
    [
        *(CSV.replace(",", delimiter) for delimiter in (";", "\t", "|", " , ")),
        *(CSV.replace("first,second", names) for names in ("White,BLACK", "Player 1,player_2")),
        *(CSV.replace("1/2-1/2", draw) for draw in ("½-½", "0.5", "Draw", "0.5:0.5", '"0,5"', "5E-01")),
        *(CSV.replace("1-0", win) for win in ("1", "1.0", "1E+00", "1 \u2013 0", "\uff11", "'1-0", "Jan-00")),
        "sep=,\nSpring league, all games\n,,\n" + CSV + ",,\n# the end\n",
        CSV.replace("0\nBob", "0\nfirst,second,result\nBob"),
        CSV.replace("Zoë,Bob", "\x1b[32mZoë\x1b[0m,Bob"),
        "Game,Result,Black,White,Moves\n1,1-0,Bob,Zoë,7\n2,draw,Zoë,Bob,7\n3,0-1,Zoë,Bob,7\n",
        "p1,p2,winner\nZoë,Bob,zoë\nBob,Zoë,draw\nBob,Zoë,Zoë\n",
        "p1,p2,score1,score2\nZoë,Bob,1,0\nBob,Zoë,0.5,0.5\nBob,Zoë,0,1\n",
        "[" + ",\n".join(JSONL.splitlines()) + "]",
        JSONL.replace("players", "Players").replace("[1, 0]", '["1", "0"], "referee": {}'),
    ],
)
def test_other_spellings_give_the_same_games(read, text):
    results = read(text)
    assert (games_in(results), results.notes) == (GAMES, ())


@pytest.mark.parametrize("typed", ["BOB", "Bob.", "\uff22ob"])
def test_a_name_typed_another_way_is_joined_with_a_note(read, typed):
    results = read(CSV.replace("Zoë,Bob", f"Zoë,{typed}"))
    assert (games_in(results), results.notes) == (
        GAMES,
        (f"'Bob' and '{typed}' are taken to be one engine.",),
    )
    assert read(f"first,second,result\nBob,{typed},1-0").names == ("Bob", typed)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV + "a,b,2-1\n", "line 5: '2-1' is not a result"),
        (CSV + "a,b\n", "line 5: it has no cell for the result"),
        (CSV + "Doe, J,b,1-0\n", "line 5: it has more cells"),
        (CSV + ",b,1-0\n", "line 5: the player in seat 1 has no name"),
        (CSV + "a,b,1-0-0\n", "line 5: it has 2 players and 3 scores"),
        ('first,second,result,note\na,b,1-0,"oops\nb,a,1-0,\n', "line 2: a cell runs on"),
        ("a,b,1-0\n" + CSV, "line 1: a game comes before any header"),
        ("first,second,result,Result\n", "line 1: two columns are called 'result'"),
        ("first,second,winner\na,b,c\n", "line 2: the winner must be"),
        ("first,second,result,game\na,b,1-0,popout\na,b,1-0,five\n", "line 3: .* different games"),
        ("name,elo\na,3\n", "not PGN, JSONL, or CSV"),
        (" \n", "is empty"),
        ("first,second,result\n", "holds no games"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
        (JSONL + '{"players": ["a", "b"]}', "line 4: .*'scores'"),
        (JSONL + '{"players": ["a", "b"], "sco', "line 4: it is not one whole JSON object"),
        (JSONL + '{"players": ["a", "b"], "scores": [1, 1]}', "line 4: the scores must share"),
        (JSONL + '{"players": ["a", "b"], "scores": ["nan", 1]}', "line 4: the scores must share"),
        (JSONL + '{"players": ["a", "b", "c"], "scores": [1, 0, 0]}', "line 4: it has 3 seats"),
        (JSONL + '{"players": ["a", "b"], "scores": [1, 0], "culprit": 1}', "line 4: the culprit"),
        pytest.param(JSONL + '{"x": ' + "[" * 100_000, "line 4: ", id="deep"),
        (pgn(white="?"), "line 1: the player in seat 1 has no name"),
        (pgn().replace(" 1-0", " 0-1"), "line 1: the Result tag says '1-0'"),
        (pgn(moves="1. e4 {oops") + pgn(moves="1. e4 {fine}"), "line 6: a comment starts here"),
        (pgn() + "1. d4 0-1\n", "line 8: a game with no tags"),
        (pgn() + '[White "a\n', "line 8: .* is not a tag"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CSV + "a,b,*\na,b,\n", "2 games with no result (lines 5 and 6)"),
        (CSV + "a,a,1-0\n", "1 game of an engine against itself (line 5)"),
        (JSONL + '{"players": ["a", "b"], "scores": null}', "1 game with no result (line 4)"),
        (PGN + pgn(result="*", moves="1. e4"), "1 game with no result (line 22)"),
        (PGN + '[Event "?"]\n[White "a"]\n', "1 game with no result (line 22)"),
    ],
)
def test_a_game_that_is_left_out_is_mentioned(read, text, note):
    results = read(text)
    assert games_in(results) == GAMES
    assert note in compute_standings(results).notes[0]


ANNOTATED = (
    "% an escape line\n"
    + pgn(
        'Deep \\"Blue\\"',
        moves="{Options: Hash=64;}\n1. e4 {book, mb=+0} e5{book} 2.Nf3! $1 {+0.3/9 0-1 (\n"
        '[White "quoted"]\n} (2. f4 {book} (2. d4) exf4 0-1) 2... Nc6 ; 1/2-1/2 {\n{Black loses on time}',
        Termination="time forfeit",
    )
    + pgn(moves="7... O-O {-1.0/3 0.1s, n=5}", result="0-1", FEN="8/8 b - - 0 7", Termination="adjudication")
    + pgn(moves="1. d4", ECO="A40", Opening="Queen's pawn")
)


def test_comments_and_variations_are_not_moves(read):
    results = read(ANNOTATED)
    records = [game.record for game in all_games(results)]
    assert games_in(results) == [('Deep "Blue"', "b", 1), ("a", "b", 0), ("a", "b", 1)]
    assert [record.moves for record in records] == [["e4", "e5", "Nf3", "Nc6"], ["O-O"], ["d4"]]
    assert [(record.end, record.culprit) for record in records] == [("time", 2), ("win", None), ("win", None)]
    assert (results.game, results.openings) == ("chess", ("e4 e5", "8/8 b - - 0 7"))


def test_columns_typed_as_digits_become_our_moves(read):
    results = read("game,first,second,result,opening,moves\nConnect4,a,b,1-0,44,4453\n")
    [game] = all_games(results)
    assert (results.game, game.record.job.opening, game.record.moves) == ("connect4", ("d", "d"), [*"ddec"])


@pytest.mark.parametrize(
    "write",
    [
        lambda a, b, score, book: f"{a},{b},{score},{book}\n",
        lambda a, b, score, book: (
            json.dumps({"players": [a, b], "scores": [score, 1 - score], "opening": book}) + "\n"
        ),
        lambda a, b, score, book: pgn(a, b, f"{score}-{1 - score}", BookMoves=book),
    ],
    ids=["csv", "jsonl", "pgn"],
)
def test_openings_become_clusters(read, write):
    def width(book):
        # Each opening suits one engine, so its ten games say no more than one would.
        games = [(*pair, int(pair[0] == "ab"[n % 2]), book(n)) for n in range(8) for pair in ["ab", "ba"] * 5]
        text = "".join(write(*game) for game in games)
        header = "first,second,result,opening\n" if text.startswith("a") else ""
        best = compute_standings(read(header + text)).pools[0].players[0]
        return best.high - best.low

    assert width(lambda n: f"line{n}") > 3.5 * width(lambda n: "")


def test_a_pipe_is_read():
    assert "\n1,Zoë," in arena("rate", "/dev/stdin", "--format", "csv", input=CSV).stdout


def test_a_large_file_is_read_from_disk_alike(read, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_IN_MEMORY", 10)
    for text in (CSV, JSONL, PGN):
        for encoding in ("utf-8-sig", "cp1252"):
            assert games_in(read(text.replace("\n", "\r\n").encode(encoding))) == GAMES
    with pytest.raises(InputError, match="not UTF-8"):
        read(CSV.encode("utf-16"))


def test_a_large_file_that_stops_being_utf_8_is_refused(read, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_IN_MEMORY", 10)
    with pytest.raises(InputError, match=r"line 3\b.*not UTF-8"):
        read(b"first,second,result\nAnn,Bo,1-0\nZo\xeb,Zo\xe9,1-0")


def test_limits_are_stated(read, tmp_path, monkeypatch):
    with (tmp_path / "sparse.pgn").open("wb") as file:
        file.truncate(reading.LARGEST_FILE + 1)
    with pytest.raises(InputError, match="16 GB"):
        load_sources([tmp_path / "sparse.pgn"])
    with pytest.raises(InputError, match="line 5: it is over the limit of 16 MB"):
        read(CSV + "x" * (reading.LONGEST_LINE + 1))
    with pytest.raises(InputError, match="line 5: a cell is over the limit of 16 MB"):
        read(CSV + '"' + ("x" * 2**20 + "\n") * 17)
    with pytest.raises(InputError, match="2,500 engines"):
        read(CSV + "".join(f"a,{number},1-0\n" for number in range(MOST_ENGINES)))
    monkeypatch.setattr(loading, "MOST_GAMES", 2)
    with pytest.raises(InputError, match="line 4: a file may hold up to 2 games"):
        read(CSV)


RICH_CSV = "id,game,round,first,second,third,result,opening,moves,end,culprit,versions\n" + (
    "1,connect4,1,a,b,c,0-1/2-1/2,d,d c,time,1,x y z\n2,connect4,2,b,a,c,1-0-0,44,443,win,,\n"
)
RICH_JSONL = JSONL + (
    '{"id": 4, "game": "popout", "round": 2, "players": ["a", "Bob"], "opening": ["d"], "moves": ["d", 3], '
    '"times_ms": [null, 1.5], "scores": [0, 1], "end": "crash", "culprit": 1, "versions": ["x", null], '
    '"evals": [null, {"depth": 1}], "talk": [{"ply": 1, "seat": 2, "text": "hi"}], "grades": [null, null]}'
)
MANGLINGS = 150
PIECES = [*"\"'{}[](),;:\\\n-/.*?0 é²", "", "null", "1e999", "9" * 30, "9" * 5000, r"\ud800", r"\u{0}", "1-0"]


@pytest.mark.parametrize("text", [CSV, RICH_CSV, RICH_JSONL, ANNOTATED], ids=["csv", "rich", "jsonl", "pgn"])
def test_a_mangled_file_is_rated_or_refused(read, text):
    chance, rated = random.Random(1), 0
    for _ in range(MANGLINGS):
        parts = re.findall(r"\w+|\W", text)
        for _ in range(chance.randint(1, 3)):
            parts[chance.randrange(len(parts))] = chance.choice(chance.choice([PIECES, parts]))
        try:
            results = read("".join(parts))
        except InputError:
            continue
        rated += 1
        assert len(list(all_games(results))) == len(results.games)
        json.dumps(summary(compute_standings(results)), allow_nan=False, ensure_ascii=False).encode()
    assert 0 < rated < MANGLINGS


def test_notes_on_another_tools_games_advise_no_option_of_ours(tmp_path):
    (tmp_path / "games.pgn").write_text((pgn(moves="1. e4 e5") + pgn("b", "a", moves="1. e4 e5")) * 3)
    notes = " ".join(compute_standings(load_sources([tmp_path / "games.pgn"])).notes)
    assert "Vary them with openings." in notes
    assert "--" not in notes
