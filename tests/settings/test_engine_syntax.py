from contextlib import suppress

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from arena.bots.find.programs import find_program
from arena.errors import InputError
from arena.model import Limit
from arena.protocols import PROTOCOLS
from arena.settings.entry import Entry, format_engine, parse_engine
from arena.settings.keys import ARENA_KEYS, key_of_option
from arena.settings.sweep import format_sweep, parse_sweep, swept_entries


@pytest.mark.parametrize(
    ("argument", "entry"),
    [
        ("alphabeta:depth=4", Entry(program="alphabeta", limit=Limit(depth=4))),
        ("old=./build/v1", Entry(name="old", program="./build/v1")),
        ("kaggle:submission.py", Entry(protocol="kaggle", program="submission.py")),
        (
            "sf=uci:fairy:movetime=20",
            Entry(name="sf", protocol="uci", program="fairy", limit=Limit(movetime=20)),
        ),
        ("pons:nodes=1_000", Entry(program="pons", limit=Limit(nodes=1000))),
        ("bot --level=3", Entry(program="bot --level=3")),
        ("runs/lr=3/bot", Entry(program="runs/lr=3/bot")),
        ("bot 'a:b=c':tc=1.5+.01", Entry(program="bot 'a:b=c'", limit=Limit(bank=1500, increment=10))),
        (
            "bot:option.depth=3, Skill Level=2",
            Entry(program="bot", options={"depth": "3", "Skill Level": "2"}),
        ),
        ("bot:fen='7/7 x, 1',sync=True", Entry(program="bot", settings={"fen": "7/7 x, 1", "sync": "true"})),
        ("bot:Book=c:/x=y,Empty=", Entry(program="bot", options={"Book": "c:/x=y", "Empty": ""})),
        ("bot:Care[0]=1,2nd=2", Entry(program="bot", options={"Care[0]": "1", "2nd": "2"})),
        ('bot:option."a=b,""c"=1', Entry(program="bot", options={'a=b,"c': "1"})),
    ],
)
def test_reads(argument, entry):
    assert parse_engine(argument) == entry


@pytest.mark.parametrize("name", ["a=b.py", "ugi:x", "x:depth=3", "bob's bot.py", "=1+1", '"x",y'])
def test_an_existing_path_is_the_program(tmp_path, name):
    (tmp_path / name).touch()
    assert parse_engine(name, str(tmp_path)) == Entry(program=name, base=str(tmp_path))
    assert parse_engine(f"n=ugi:{name}", str(tmp_path)).program == name


def test_keys_follow_a_path_with_an_apostrophe(tmp_path):
    (tmp_path / "bob's.py").touch()
    entry = parse_engine("bob's.py:Style='a,b'", str(tmp_path))
    assert (entry.program, entry.options) == ("bob's.py", {"Style": "a,b"})


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("", "not empty"),
        ("name=", "program must be"),
        ("=mcts", "name must be"),
        ("mcts:depth=0", "depth must be a whole number from 1"),
        ("mcts:depth=٣", "depth must be a whole number"),
        ("mcts:tc=inf", "BASE\\+INC"),
        ("mcts:tc=0+1", "BASE\\+INC"),
        ("mcts:depth=1,nodes=2", "one kind of limit"),
        ("mcts:depth=1,depth=2", "given twice"),
        ("mcts:a=1,b", "expected key=value at 'b'"),
        ("mcts:a='1", "Close each quote"),
        ("mcts:a=1\nquit", "one line"),
        ("bot:notation=leters", "Did you mean 'letters'"),
        pytest.param("x" * 10_001, "limit of 10,000", id="long"),
    ],
)
def test_refuses(argument, cause):
    with pytest.raises(InputError, match=cause):
        parse_engine(argument)


LIMITS = st.one_of(
    st.none(),
    st.builds(Limit, bank=st.integers(1, 10**9), increment=st.integers(0, 10**9)),
    st.builds(Limit, nodes=st.integers(1, 2**63 - 1)),
)


@given(
    st.builds(
        Entry,
        name=st.text("ab'\"<,\\$é", max_size=5),
        protocol=st.sampled_from(["", *PROTOCOLS]),
        program=st.sampled_from(["mcts", "/a/b=c", "java -jar 'x:y=z'"]),
        limit=LIMITS,
        options=st.dictionaries(
            st.sampled_from(["Hash", "Skill Level", "depth", "option.x", "2nd"]), st.text("a ,:='\"\\é")
        ),
    )
)
def test_what_is_written_reads_back(entry):
    assert parse_engine(format_engine(entry)) == entry


NAME_PIECES = [*"a1é[](), =:'\"\\/.-#", "option.", *ARENA_KEYS]
OPTION_NAMES = st.lists(st.sampled_from(NAME_PIECES), min_size=1, max_size=4).map("".join)
PATHS = ["my bot.py", "a=b.py", "x:depth=3", "bob's bot.py", '"x",y']


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd paths")
    for name in PATHS:
        (folder / name).touch()
    return folder


@seed(1)
@settings(max_examples=300)
@given(
    name=st.sampled_from(["", "n"]),
    protocol=st.sampled_from(["", "ugi"]),
    program=st.sampled_from(["mcts", "java -jar 'x:y=z'", *PATHS]),
    options=st.dictionaries(OPTION_NAMES, st.text("a ,:='\"/.", max_size=5), max_size=3),
)
def test_any_option_of_any_program_reads_back(folder, name, protocol, program, options):
    entry = Entry(name=name, protocol=protocol, program=program, options=options, base=str(folder))
    assert parse_engine(format_engine(entry), str(folder)) == entry


@seed(1)
@given(OPTION_NAMES)
def test_any_option_can_be_swept(name):
    sweep = parse_sweep("sweep", f'{key_of_option(name)}=1,"2,3"')
    assert parse_sweep("sweep", format_sweep(sweep)) == sweep
    assert [each.options for each in swept_entries(Entry(program="bot"), sweep)] == [
        {name: "1"},
        {name: "2,3"},
    ]


def test_a_value_that_leads_to_a_file_is_not_taken_for_the_program(folder):
    entry = parse_engine("bot:Book=../../a=b.py", str(folder))
    assert (entry.program, entry.options) == ("bot", {"Book": "../../a=b.py"})


PIECES = [*"=:,'\"\\ /~\0\n\udc80", "ugi", "mcts", "sh", "depth", "tc", "option.", "1", "x" * 300]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_gives_a_program_or_a_message(argument):
    with suppress(InputError):
        assert find_program(parse_engine(argument), alone=False).program
