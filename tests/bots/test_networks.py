"""Networks: how their input is laid out, how that is found, and the files that go with them."""

import os
import pickle
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from arena.bots import as_snapshot, changed_in_play, snapshot_folder
from arena.bots.adapt import networks
from arena.errors import InputError
from arena.games import load_game, replay
from arena.sdk.layouts import Board, Input
from arena.sdk.network.positions import Positions
from entering import admitted, games_of
from networks import channels, fond_of, tactician, three_planes, upside_down, write
from support import arena, exported, program


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def entered(entry, **conditions):
    entrants = admitted(entry, **conditions)
    return entrants.engines[0], " ".join(entrants.notes)


def move_after(moves, entry, **conditions):
    engines = admitted(entry, entry, **conditions).engines
    return games_of(engines, tuple(moves), games=1, **conditions)[0].moves[len(moves)]


@pytest.mark.parametrize(
    ("planes", "bottom_row", "above_a"),
    [
        ("mine", [0, 1, 0, 0], 0),
        ("theirs", [1, 0, 1, 0], 0),
        ("first-second", [1, -1, 1, 0], 0),
        ("mine_2theirs", [2, 1, 2, 0], 0),
        ("empty", [0, 0, 0, 1], 1),
        ("playable", [0, 0, 0, 1], 1),
        ("last", [0, 0, 1, 0], 0),
        ("turn", [0, 0, 0, 0], 0),
        ("2turn-ones", [-1, -1, -1, -1], -1),
        ("alphazero", [-1, 1, -1, 0], 0),
    ],
)
def test_what_each_plane_holds(planes, bottom_row, above_a):
    positions, port = (
        Positions([replay(load_game("connect4"), ["a", "b", "c"])]),
        Input((42,), Board(6, 7, 2)),
    )
    [[top_first]] = positions.laid_out(port.layout(planes))
    [[by_columns]] = positions.laid_out(port.layout(planes, "bottom", "planes+columns+rows"))
    assert top_first[5, :4].tolist() == by_columns[:4, 0].tolist() == bottom_row
    assert top_first[4, 0] == by_columns[0, 1] == above_a


@pytest.mark.parametrize(
    ("arrange", "options"),
    [
        (channels, {}),
        (upside_down, {"planes": "mine+theirs", "rows": "bottom"}),
        (lambda mine, theirs, _: np.stack([theirs, mine]), {"planes": "theirs+mine"}),
        (three_planes, {"planes": "mine+empty+theirs"}),
        (lambda mine, theirs, _: (mine - theirs).T[:, ::-1], {"planes": "mine-theirs", "rows": "bottom"}),
        (lambda mine, theirs, _: np.stack([mine, theirs], -1).ravel(), {"planes": "pettingzoo"}),
    ],
)
def test_the_layout_is_found_and_said(arrange, options):
    engine, notes = entered(tactician("net.onnx", arrange))
    assert (engine.options, engine.recipe.reading.basis) == (options, "proven")
    assert "net is read as planes=" in notes
    assert "% of the suite" in notes
    # In each seat it has three in column a, and the opponent has three in b.
    for moves in ("ababab", "gababab"):
        assert games_of([engine, engine], tuple(moves), games=1)[0].moves[len(moves)] == "a"


def test_planes_that_go_by_seat_are_found():
    assert entered(tactician("net.onnx", channels, by_seat=True))[0].options == {"planes": "first+second"}


def test_a_network_that_would_rather_block_keeps_its_sides():
    engine, notes = entered(tactician("net.onnx", channels, win=0))
    assert (engine.options, engine.recipe.reading.basis) == ({}, "documented")
    assert "too weak to show whose discs come first" in notes


def test_layouts_that_do_as_well_as_each_other_are_not_chosen_between():
    """It treats both sides alike, but for a liking for its own discs that wins it nothing."""
    model = onnx.load(tactician("net.onnx", three_planes, win=3))
    [weights] = [each for each in model.graph.initializer if each.name == "w3"]
    votes = onnx.numpy_helper.to_array(weights)
    weights.raw_data = (votes * np.random.default_rng(1).uniform(0.9, 1.1, votes.shape)).astype("f").tobytes()
    onnx.save(model, "net.onnx")
    with pytest.raises(InputError, match=r"does about as well with .* add .*:planes=mine\+empty\+theirs"):
        entered("net.onnx")


@pytest.mark.parametrize("shape", [(3, 6, 7), (6, 7)])
def test_a_liking_for_the_centre_proves_no_layout(shape):
    noise = np.random.default_rng(1).normal(size=(np.prod(shape), 7)) / 10
    with pytest.raises(InputError, match=r"with none of them does it beat chance.*add :planes="):
        entered(write("net.onnx", shape, [(noise, -abs(np.arange(7) - 3))]))


def test_a_given_layout_is_kept_and_doubted():
    engine, notes = entered(tactician("net.onnx", upside_down) + ":planes=channels")
    assert (engine.options, engine.recipe.reading.basis) == ({"planes": "channels"}, "given")
    assert "does clearly better with planes=mine+theirs,rows=bottom" in notes


def test_a_layout_is_found_once_in_the_sandbox_and_is_the_version(monkeypatch):
    program("bwrap")
    found, _ = entered(tactician("net.onnx", upside_down, win=11), sandbox=True)
    given, notes = entered("net.onnx:planes=mine+theirs,rows=bottom")
    assert (found.version, notes) == (given.version, "")
    monkeypatch.delattr(networks, "examinee_of")
    assert entered(shutil.copy("net.onnx", "copy.onnx"))[0].version == found.version


def test_a_game_without_a_suite():
    game = "connect4:connect=5"
    assert "No suite" in entered(fond_of("two.onnx", (6, 7, 2), 1), game=game)[1]
    with pytest.raises(InputError, match=r"there is no suite for .* add :planes=openspiel"):
        entered(fond_of("three.onnx", (3, 6, 7), 1), game=game)
    assert move_after("", "three.onnx:planes=mine+theirs+ones", game=game) == "b"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("planes=mine+thiers", "Did you mean 'theirs'"),
        ("planes=mine++theirs", "is no plane"),
        ("planes=openspiel", "has the shape 2x6x7, but planes=openspiel makes 3x6x7"),
        ("planes=pettingzoo", "does not have its axes in the order"),
        ("rows=up", "must be top or bottom"),
    ],
)
def test_a_bad_layout_is_explained(keys, message):
    with pytest.raises(InputError, match=message):
        entered(f"{fond_of('net.onnx', (2, 6, 7), 0)}:{keys}")


@pytest.mark.parametrize(
    "how",
    [
        {"shape": (2, "h", "w")},
        {"shape": (2, 6, 7), "batch": 16},
        {"shape": (84,), "batch": 7},
        {"shape": (2, 6, 7), "action": True},
    ],
    ids=str,
)
def test_other_forms_of_model_play(how):
    assert move_after("cbcbcb", tactician("net.onnx", channels, **how)) == "c"


def test_an_illegal_action_gives_way_to_the_nearest():
    assert "nearest legal one" in entered(fond_of("net.onnx", (6, 7, 2), 6, action=True))[1]
    assert move_after("gggggg", "net.onnx") == "f"


def test_external_weights_are_part_of_the_bot():
    for name, column in (("left", 0), ("right", 6)):
        os.mkdir(name)
        fond_of(f"{name}/net.onnx", (2, 6, 7), column, external="debug")
    assert Path("left/net.onnx").read_bytes() == Path("right/net.onnx").read_bytes()
    left, right = admitted("left/net.onnx", "right/net.onnx").engines
    assert left.version != right.version
    assert [engine.name for engine in admitted(".").engines] == ["left", "right"]
    assert sorted(os.listdir(snapshot_folder(as_snapshot(left).recipe.snapshot))) == ["debug", "net.onnx"]
    shutil.copy("right/debug", "left")
    assert (changed_in_play(left), changed_in_play(right)) == (True, False)
    program("bwrap")
    assert move_after("", "right/net.onnx", sandbox=True) == "g"


@pytest.mark.parametrize("form", ["folder", "folder with a roster", "Canvas"])
def test_a_students_weights_go_with_their_network(form):
    Path("roster.csv").write_text("name\nann\nbob\n")
    roster, is_canvas = ["--roster", "roster.csv"] if "roster" in form else [], form == "Canvas"
    os.mkdir("class")
    for name, column in (("ann", 0), ("bob", 6)):
        fond_of(f"class/{name}.onnx", (2, 6, 7), column, external=f"{name}.onnx.data")
        for number, file in enumerate([f"{name}.onnx", f"{name}.onnx.data"] if is_canvas else []):
            os.rename(f"class/{file}", f"class/{name}_4110{column}_500{column}12{number}_{file}")
    program("bwrap")
    arena(
        "mark",
        "class",
        *roster,
        "--against",
        "random=1",
        "--games",
        "2",
        "--openings",
        "none",
        "--no-report",
        "--out",
        "run",
    )
    games = exported("run")
    firsts = {(game["players"][0], game["moves"][0]) for game in games if game["players"][0] != "random"}
    assert firsts == {("ann", "a"), ("bob", "g")}


@pytest.mark.parametrize(
    ("location", "message"),
    [("../weights", "leads out"), ("{}/weights", "leads out"), ("link", "leads out"), ("lost", "is missing")],
)
def test_weights_must_be_beside_the_model(location, message, tmp_path):
    model = onnx.load(fond_of("net.onnx", (2, 6, 7), 0, external="weights"), load_external_data=False)
    model.graph.initializer[0].external_data[0].value = location.format(tmp_path)
    os.mkdir("bot")
    shutil.copy("weights", "bot")
    os.symlink("../weights", "bot/link")
    Path("bot/net.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match=f"keeps its weights in .*{message}"):
        entered("bot/net.onnx")


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.pt", r"torch.load\('a.pt'.*torch.onnx.export"),
        ("a.ckpt", r"\['state_dict'\]"),
        ("a.safetensors", r"load_file\('a.safetensors'\)"),
        ("a.keras", r"load_model\('a.keras'.*format='onnx'"),
        ("a.weights.h5", "load_weights"),
    ],
)
def test_a_checkpoint_is_told_how_to_export(name, code):
    Path(name).write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError, match=code):
        entered(name)
    os.renames(name, f"folder/{name}")
    with pytest.raises(InputError, match=code):
        admitted("folder")
    assert not os.path.exists("unpickled")
