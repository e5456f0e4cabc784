"""Networks that search: when they do, how their outputs are read, and what the search finds."""

from collections import Counter
from math import sqrt
from random import Random

import numpy as np
import pytest
from msgspec import structs

from arena.bots import entry_of, is_entered_as, ready
from arena.bots.base.runtimes import network_kernel
from arena.competitions.contest import ContestPlanner
from arena.competitions.track.checkpoints import checkpoint_entries
from arena.errors import InputError
from arena.games import load_game, replay
from arena.model import Conditions, Limit, Tournament
from arena.sdk import Turn
from arena.sdk.layouts import PLANES_FIRST, Layout
from arena.sdk.network import search
from arena.sdk.network.model import Network
from arena.sdk.network.positions import Positions
from arena.sdk.network.proof import examine
from entering import admitted, forfeits, found, games_of, settings_of
from networks import diverged, fond_of, judge, random_judge
from support import arena, program

CONNECT4, LAYOUT = load_game("connect4"), Layout("mine+theirs", "top", PLANES_FIRST)
USUAL = {"side": "mover", "range": "-1..1", "policy": "logits"}
SEARCHING = USUAL | {"search": "true"}
CONSTANTS = {"cpuct": 1.5, "fpu": 0.2, "temperature": 1}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def loaded(name, game=CONNECT4):
    network = Network(name)
    network.input_for(game)
    return network


def searched(network, state, go, reading=USUAL, layout=LAYOUT):
    """Return the move that the search chooses, and the words of its report."""
    lines = []
    turn = Turn(go.split(), state.to_move, Random(0), CONSTANTS, lines.append, lambda _: False)
    move = search.Search(network, layout, state.game, reading, network_kernel()).choose(state.copy(), turn)
    return move, lines[-1].split()


@pytest.mark.parametrize(
    "reading",
    [
        {},
        {"side": "other", "range": "0..1", "policy": "probabilities"},
        {"side": "first", "range": "logits", "policy": "log-probabilities"},
        {"outcomes": "win+draw+loss", "range": "logits"},
        {"outcomes": "draw+loss+win", "range": "0..1", "side": "first"},
        {"outcomes": "seats", "range": "0..1"},
    ],
    ids=str,
)
def test_a_reading_is_proven_and_plays(reading):
    reading = {"outcomes": "score"} | USUAL | reading
    network = loaded(judge("net.onnx", **reading))
    assert examine(network, LAYOUT, CONNECT4, {})["proven"] == reading | {"output": "value"}
    # Only the value shows, after so few simulations, that any move but the block loses.
    for moves in ("gcgcac", "cgcgc"):
        move, report = searched(network, replay(CONNECT4, moves), "nodes 40", reading)
        assert (move, report[1:3]) == ("c", ["nodes", "40"])


def test_random_weights_prove_nothing():
    for seed in range(3):
        network = loaded(random_judge("net.onnx", CONNECT4, seed))
        assert not examine(network, LAYOUT, CONNECT4, {})["proven"].keys() & {"side", "range"}


def plain_search(network, layout, start, simulations):
    """Return the most visited line of PUCT, with one position evaluated at a time."""
    seats, actions = start.game.seats, start.game.actions
    visits, totals, priors = Counter(), {}, {}
    for _ in range(simulations):
        state, line = start.copy(), ()
        while line in priors:
            seat = state.to_move - 1
            unknown, urgency = totals[line][seat] / visits[line] - 0.1, {}
            for move, prior in priors[line].items():
                count = visits[*line, move]
                value = totals[*line, move][seat] / count if count else unknown
                urgency[move] = value + 0.75 * sqrt(visits[line]) * prior / (1 + count)
            line += (max(urgency, key=urgency.get),)
            state.play(line[-1])
        if not (scores := state.scores):
            [logits], values = network.outputs(Positions([state]), layout)
            odds = {move: np.exp(float(logits[actions.index(move)])) for move in state.legal_moves()}
            priors[line] = {move: each / sum(odds.values()) for move, each in odds.items()}
            own = (float(values["value"][0, 0]) + 1) / 2
            scores = [own if seat + 1 == state.to_move else (1 - own) / (seats - 1) for seat in range(seats)]
        for length in range(len(line) + 1):
            visits[line[:length]] += 1
            totals[line[:length]] = totals.get(line[:length], 0) + np.array(scores)
    best = ()
    while children := [each for each in totals if each and each[:-1] == best]:
        seat = replay(start.game, [*start.moves, *best]).to_move - 1
        best = max(children, key=lambda each: (visits[each], totals[each][seat]))
    return list(best)


@pytest.mark.parametrize(
    ("spec", "moves", "batch"),
    [
        ("connect4", "d d c", "n"),
        ("connect4", "d d c", 1),
        ("connect4:4x4", "a b a b b a", 8),
        ("popout", "a b pop:a pop:b a b", "n"),
        ("roundfour:players=3", "", "n"),
        ("openspiel:oware", "0", "n"),
        ("openspiel:dots_and_boxes", "0 2 6", "n"),
    ],
)
def test_batches_change_nothing_in_any_game(spec, moves, batch, monkeypatch):
    monkeypatch.setattr(search, "_KEPT_STATES", 20)
    game = load_game(spec)
    network, state = Network(random_judge("net.onnx", game, 1, batch)), replay(game, moves.split())
    layout = network.input_for(game).layout("channels")
    _, report = searched(network, state, "nodes 150", layout=layout)
    assert report[report.index("pv") + 1 :] == plain_search(network, layout, state, 150)


def test_a_batch_is_cut_to_the_time_that_is_left(monkeypatch):
    """On this clock each position takes 4 ms, and nothing else takes any time."""
    network, now = loaded(judge("net.onnx")), [0.0]
    run = network.outputs

    def slowly(positions, layout):
        now[0] += 0.004 * len(positions.legal)
        return run(positions, layout)

    monkeypatch.setattr(network, "outputs", slowly)
    for module in ("arena.sdk.turn", "arena.sdk.network.search"):
        monkeypatch.setattr(f"{module}.monotonic", lambda: now[0])
    for milliseconds in (30, 100, 1000):
        now[0] = 0
        searched(network, CONNECT4.start(), f"movetime {milliseconds}")
        assert milliseconds / 2 < now[0] * 1000 < milliseconds


def test_only_a_limit_that_was_given_makes_it_search():
    name = judge("net.onnx")
    keys = ("nodes=1", "depth=3", "movetime=100,search=false", "movetime=100", "nodes=40")
    entrants = admitted(f"usual={name}", *(f"n{at}={name}:{each}" for at, each in enumerate(keys)))
    usual, one, deep, off, timed, counted = entrants.engines
    assert [each.options for each in (usual, one, deep, timed, counted)] == [{}, {}, {}, SEARCHING, SEARCHING]
    assert usual.version == off.version != timed.version
    notes = " ".join(entrants.notes)
    assert "searches with side=mover,range=-1..1,policy=logits" in notes
    assert "takes nodes or a clock, and no depth" in notes
    bots = found([name, f"{name}:movetime=100"]).bots
    is_known = [is_entered_as(engine, bot, Conditions()) for engine in (usual, timed) for bot in bots]
    assert is_known == [True, False, False, True]
    games = games_of([counted, one], tuple("gcgcac"))
    assert (games[0].moves[6], games[0].evals[6].nodes, games[1].moves[6]) == ("c", 40, "d")


@pytest.mark.parametrize(("limit", "search"), [(None, "false"), (Limit(movetime=100), "true")])
def test_a_contests_default_clock_is_not_one_that_was_given(limit, search):
    settings = ContestPlanner.prepare(settings_of([judge("net.onnx")], limit, game="connect4", sandbox=True))
    program("bwrap")
    assert ready(settings).engines[0].options["search"] == search


def test_what_cannot_be_proven_is_asked_for_and_what_is_given_is_doubted():
    name = random_judge("random.onnx", CONNECT4, 0)
    with pytest.raises(
        InputError, match=r"do not show whose side .* :side=mover,range=-1..1\..*search=false"
    ):
        admitted(f"{name}:nodes=9")
    assert admitted(f"{name}:nodes=9,side=mover,range=-1..1").engines[0].options == SEARCHING
    assert "Its answers show side=mover" in admitted(judge("net.onnx") + ":nodes=9,side=other").notes[0]
    for keys, message in (("nodes=9,range=2", "must be -1..1"), ("cpuct=2", "would have no effect")):
        with pytest.raises(InputError, match=message):
            admitted(f"net.onnx:{keys}")


def test_a_model_with_no_value_is_not_swept():
    name = fond_of("net.onnx", (2, 6, 7), 3)
    assert "no search, whatever its limit, as it has no value" in admitted(f"{name}:nodes=9").notes[0]
    assert "would play the same at every value" in arena("sweep", name, "nodes=1,9", status=2).stderr


NINE = Limit(nodes=9)


def tracked(models, earlier=(), limit=NINE):
    settings = settings_of(models, limit, game="connect4")
    entries = checkpoint_entries(settings, 2, earlier, Counter())
    engines = ready(structs.replace(settings, engines=entries), earlier).engines
    return [structs.replace(engine, id=engine.role.step) for engine in engines]


def test_a_curve_keeps_one_reading():
    both = [random_judge("net1.onnx", CONNECT4, 0), judge("net2.onnx")]
    first = tracked(both)
    assert all(engine.options.items() >= SEARCHING.items() for engine in first)
    assert tracked(both, first) == first
    with pytest.raises(InputError, match=r"shows side=other.*A curve keeps one reading"):
        tracked([judge("net3.onnx", side="other")], first)


def test_an_earlier_releases_network_is_never_mixed_with_a_search():
    [policy] = admitted(judge("net1.onnx")).engines
    [role] = [each.role for each in tracked(["net1.onnx:search=false"])]
    stored = structs.replace(policy, id=1, limit=Limit(nodes=9), role=role)
    for name in ("net1.onnx", judge("net2.onnx")):
        with pytest.raises(InputError, match="checkpoints were rated with no search"):
            tracked([f"{name}:search=true"], [stored])
    assert tracked(["net1.onnx"], [stored]) == tracked(["net1.onnx:search=false"], [stored]) == [stored]
    assert tracked(["net2.onnx"], [stored])[0].options["search"] == "false"
    run = Tournament(conditions=Conditions(), engines=(stored,), games=2, limit=stored.limit)
    assert entry_of(stored, run).options == {"search": "false"}


def test_a_curve_keeps_one_search():
    names = [judge(f"net{step}.onnx") for step in (1, 2, 3)]
    first = tracked([names[0], f"{names[1]}:nodes=20,CPuct=4"], limit=None)
    later = tracked(names, first, None)
    assert later[:2] == first
    for engine in later:
        options = {key.lower(): value for key, value in engine.options.items()}
        assert (engine.limit.nodes, options["cpuct"], options["search"]) == (20, "4", "true")
    assert tracked(["net3.onnx:cpuct=4.0,fpu=0.2"], first, None)
    for keys in ("nodes=21", "nodes=1", "movetime=20", "search=false", "cpuct=3", "fpu=0"):
        with pytest.raises(InputError, match="Give it :nodes=20,CPuct=4 and"):
            tracked([f"net3.onnx:{keys}"], first, None)
    with pytest.raises(InputError, match="net4 has no value output"):
        tracked([fond_of("net4.onnx", (2, 6, 7), 3)], first, None)
    with pytest.raises(InputError, match="has values of a size up to 100, but this curve"):
        tracked([judge("net5.onnx", scale=100)], first, None)
    with pytest.raises(InputError, match="Give it :search=false"):
        tracked(["net2.onnx:nodes=20"], tracked(names[:1], limit=None), None)


@pytest.mark.parametrize(
    "reading", [{"scale": 100}, {"scale": 30}, {"scale": 100, "outcomes": "win+draw+loss", "range": "0..1"}]
)
def test_a_value_on_another_scale_is_no_logit(reading):
    assert "range" not in examine(loaded(judge("net.onnx", **reading)), LAYOUT, CONNECT4, {})["proven"]


def test_a_key_that_cannot_work_is_remarked_on():
    name = judge("net.onnx", scale=100)
    keys = ("nodes=9,range=-1..1", "nodes=1,cpuct=3", "search=false,fpu=0")
    notes = " ".join(admitted(*(f"n{at}={name}:{each}" for at, each in enumerate(keys))).notes)
    for words in ("size up to 100", "nodes=1. So cpuct will have no", "search=false. So fpu will have no"):
        assert words in notes


def test_outputs_that_are_not_numbers_are_refused():
    with pytest.raises(InputError, match="its policy gives NaN for a legal move"):
        admitted(diverged("net.onnx", "policy", discs=10))
    name = diverged("net.onnx", "value", np.inf, discs=10)
    with pytest.raises(InputError, match="its value is infinity"):
        admitted(f"{name}:nodes=9,side=mover,range=-1..1")
    assert admitted(name).engines
    masking = loaded(diverged("net.onnx", "policy", -np.inf))
    assert examine(masking, LAYOUT, CONNECT4, {})["proven"]["policy"] == "logits"
    assert searched(masking, CONNECT4.start(), "nodes 9")[0] == "d"
    for output in ("policy", "value"):
        with pytest.raises(InputError, match=f"its {output} .* NaN"):
            searched(loaded(diverged("net.onnx", output, discs=1)), CONNECT4.start(), "nodes 9")


def test_nan_in_play_is_the_networks_fault():
    # This game has the same board, but no suite to show the fault beforehand.
    name = diverged("net.onnx", "policy", discs=2)
    game = "connect4:connect=5"
    engines = ready(settings_of([name, "random"], None, game=game)).engines
    failures = forfeits(games_of(engines, game=game))
    assert [(end, "its policy gives NaN" in stderr) for end, _, stderr in failures] == [("crash", True)] * 2
