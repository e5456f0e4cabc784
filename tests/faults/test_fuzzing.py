"""Whatever a parser is given, it answers with a value or with a message for the user."""

from contextlib import suppress
from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st

from arena.competitions.openings import generate_openings, resolve_openings
from arena.errors import InputError
from arena.games import load_game, replay
from arena.process.child import EngineFaultError
from arena.protocols import RefusalError
from arena.protocols.options import declared_options, option_commands
from arena.protocols.search_output import LONGEST_TALK, best_move, evaluation, plain_report, table_talk

GAMES = ["connect4", "popout", "pop10", "five", "powerup", "roundfour"]
ODD = [
    "",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\0",
    "\x1b[2J",
    "\ufeff",
    "\u2028",
    "٤",
    "²",
    "-1",
    "0",
    "1e9",
    "9" * 5000,
]


def soup(*words, size=14):
    """Text made of a parser's own words, odd characters, and anything at all."""
    piece = st.one_of(
        st.sampled_from(words), st.sampled_from(words), st.sampled_from(ODD), st.text(max_size=2)
    )
    return st.lists(piece, max_size=size).map("".join)


def output(*words):
    return st.tuples(soup(*(f"{word} " for word in words)), st.binary(max_size=3)).map(
        lambda parts: parts[0].encode() + parts[1] + b"\n"
    )


@settings(max_examples=300)
@given(output("\ninfo", "depth", "nodes", "score", "cp", "mate", "multipv", "string", "say", "7", "9" * 20))
def test_search_output(lines):
    if found := evaluation(lines):
        assert all(abs(value or 0) < 2**63 for value in (found.depth, found.nodes, found.score, found.mate))
    talk = table_talk(lines)
    assert talk.isprintable()
    assert len(talk) <= LONGEST_TALK
    with suppress(EngineFaultError):
        assert " " not in best_move(b"bestmove " + lines.replace(b"\n", b" ") + b"\n")


@given(
    st.lists(st.sampled_from(["depth", "nodes", "score", "time", "seldepth"]), min_size=1, unique=True),
    st.sampled_from(["score cp ", "score cp -", "score mate ", "score mate -"]),
    st.lists(st.integers(0, 10**17), min_size=5, max_size=5),
    st.sampled_from(["", " ", "\r", " multipv 1", " pv a p:b"]),
)
def test_the_quick_reading_of_an_info_line_agrees_with_the_general_one(keys, score, values, ending):
    fields = [(score if key == "score" else f"{key} ") + str(values.pop()) for key in keys]
    lines = f"info {' '.join(fields)}{ending}\nbestmove a\n".encode()
    assert plain_report(b"\n" + lines) == (None, b"")
    assert plain_report(lines) == (evaluation(b"\n" + lines), b"bestmove a\n")


@settings(max_examples=300)
@given(
    st.sampled_from(["spin", "combo", "check", "button", "string", "odd"]),
    output("\noption name", "X", "type", "default", "min", "max", "var", "3", "7"),
    soup("3", "true", "X", size=2),
)
def test_an_option_is_one_line_or_refused(kind, rest, value):
    declared = declared_options(f"option name X type {kind} ".encode() + rest)
    try:
        assert len(option_commands(declared, {"x": value}).splitlines()) == 1
    except RefusalError as refusal:
        assert str(refusal).isprintable()  # noqa: PT017


@settings(max_examples=400)
@given(
    st.sampled_from([*GAMES, "", "CONNECT4"]),
    soup(
        ",",
        "=",
        "x",
        ":",
        "7",
        "4",
        "12",
        "width",
        "connect",
        "swap",
        "true",
        "players",
        "holes",
        "chips",
        size=6,
    ),
)
def test_a_spec_gives_a_game_that_names_itself_or_a_message(name, options):
    try:
        game = load_game(f"{name}:{options}")
    except InputError as error:
        assert str(error).isprintable()  # noqa: PT017
        assert len(str(error)) < 1000  # noqa: PT017
    else:
        assert load_game(game.spec).spec == game.spec
        assert game.start().legal_moves()


@settings(max_examples=300)
@given(
    st.sampled_from(GAMES),
    soup("a", "d", "G", "4", "44", " ", ",", "\n", "#", "pop:", "swap", "1.", ":", "a1"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_an_openings_file_gives_playable_openings_or_names_itself(tmp_path_factory, name, text, encoding):
    game, path = load_game(name), tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_bytes(text.encode(encoding, "replace"))
    try:
        openings = list(islice(generate_openings(resolve_openings(str(path), game), game, 0), 100))
    except InputError as error:
        assert "fuzzed.txt" in str(error)  # noqa: PT017
        assert str(error).isprintable()  # noqa: PT017
    else:
        assert openings
        assert all(replay(game, opening).scores is None for opening in openings)
