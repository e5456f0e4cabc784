import click
import pytest
import tomli_w
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from arena.cli.options import settings_from, settings_options
from arena.cli.run import compare_command, mark_command, run_command
from arena.errors import InputError
from arena.model import Conditions, Limit
from arena.settings.options import Settings
from arena.settings.scopes import PLAY
from entering import load_settings


def load(folder, text, **given):
    (folder / "t.toml").write_text(text)
    return load_settings(folder / "t.toml", given)


def from_command_line(*arguments):
    @click.command()
    @click.argument("engines", nargs=-1)
    @settings_options(*PLAY)
    def command(engines, **options):
        return settings_from(engines, options)

    return CliRunner().invoke(command, arguments, standalone_mode=False, catch_exceptions=False).return_value


def test_nothing_given_is_nothing_set():
    assert from_command_line() == Settings()
    assert Settings().limit is None
    assert Settings(margin=0, game="five", seed=7).conditions() == Conditions(game="five", seed=7, margin=0)


def test_every_setting_is_an_option():
    commands = [run_command, compare_command]
    options = {option.name for command in commands for option in command.params}
    options |= {option.name for option in mark_command.params} & set(Settings.__struct_fields__)
    assert options ^ set(Settings.__struct_fields__) == {"config", "as_json", "chosen_kind", "sweep"}


def test_the_command_line_overrides_the_file(tmp_path):
    (tmp_path / "t.toml").write_text('engines = ["mcts"]\ntc = "1+0"\nGames = 8\nseed = 5\nno-report = true')
    from_file = from_command_line("-c", str(tmp_path / "t.toml"), "--depth", "3", "--seed", "0")
    assert (from_file.limit, from_file.games, from_file.seed, from_file.no_report) == (
        Limit(depth=3),
        8,
        0,
        True,
    )
    assert [entry.program for entry in from_file.engines] == ["mcts"]
    replaced = from_command_line("-c", str(tmp_path / "t.toml"), "greedy")
    assert [entry.program for entry in replaced.engines] == ["greedy"]
    assert replaced.limit == Limit(bank=1000)


def test_paths_start_from_the_file(tmp_path):
    settings = load(tmp_path, 'out = "o"\nopenings = "random.txt"\nengines = ["bot.py"]')
    assert (settings.out, settings.openings) == (tmp_path / "o", str(tmp_path / "random.txt"))
    assert settings.engines[0].base == str(tmp_path)
    assert load(tmp_path, 'openings = "random:4"').openings == "random:4"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# gmaes = 1\ngmaes = 2", "line 2: unknown key 'gmaes'. Did you mean 'games'"),
        ("\ngames = 0", "line 2: games must be a whole number from 1"),
        ("# nothing", "is empty"),
        pytest.param("a." * 200_000 + "a = 1", "line 1: too long", id="dotted"),
        ("games = true", "line 1: games must be"),
        ("games = 2.5", "line 1: games must be"),
        ("hang = nan", "line 1: hang must be"),
        ("startup = inf", "line 1: startup must be"),
        ("depth = 1\nnodes = 2", "line 2: give one kind of limit"),
        ('schedule = "round robin"', "Did you mean 'roundrobin'"),
        ("\ntc = 10+0.1", "line 2: not valid TOML.*Text needs quotes"),
        ("game = \u201cconnect4\u201d", "straight quotes"),
        ('engines = "mcts"', "line 1: engines must be a list"),
        ('engines = [\n"mcts",\n"mcts:depth=x"]', "line 3: engine 'mcts:depth=x': depth must be"),
        ('[[engines]]\nprogram = "a"\n[[engines]]\nname = "b"', "line 3: an engine needs a `program`"),
        ('depth = 1\n[[engines]]\nprogram = "a"\ndepth = -1', "line 4: depth must be"),
        ('[[engines]]\nprogam = "a"', "line 2: unknown engine key 'progam'. Did you mean 'program'"),
        ('[[engines]]\nprogram = "a"\ngames = 4', "line 3: games is for the whole run"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("games = 0x" + "f" * 5000, "games must be", id="huge"),
    ],
)
def test_errors_name_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as error:
        load(tmp_path, text)
    assert str(error.value).startswith(str(tmp_path / "t.toml"))


SCALARS = st.one_of(st.integers(), st.floats(), st.booleans(), st.dates(), st.text(max_size=5))
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["program", "options", "tc"]), inner),
    max_leaves=4,
)


@given(st.dictionaries(st.sampled_from(Settings.__struct_fields__), VALUES, min_size=1, max_size=2))
def test_any_table_gives_settings_or_names_the_file(tmp_path_factory, table):
    folder = tmp_path_factory.getbasetemp()
    try:
        outcome = structs.replace(load(folder, tomli_w.dumps(table)), game=None).conditions()
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert "t.toml, line" in outcome
    else:
        assert outcome.margin >= 0 < outcome.hang <= 10**6
