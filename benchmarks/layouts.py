"""Measure how often the arena takes the right layout for a network, a wrong one, or asks for `planes`.

Usage: `python benchmarks/layouts.py [SEEDS]`. It trains small networks in NumPy under each layout, and also
tries networks with random weights, half of which like the centre. It needs the `onnx` package.
"""

import json
import sys
from collections import Counter
from random import Random

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from arena.bots.adapt.layout_ranker import Examinee
from arena.bots.adapt.layout_survey import survey
from arena.games import load_game
from arena.sdk.layouts import AXES, Layout
from arena.sdk.network.positions import Positions
from arena.sdk.network.ranker import Ranker

GAME = load_game("connect4")
LAYOUTS = [
    (Layout(planes, rows, AXES[axes]), is_flat)
    for planes, rows, axes, is_flat in [
        ("mine+theirs", "top", 1, False),
        ("mine+theirs", "top", 0, False),
        ("mine+theirs", "bottom", 0, False),
        ("first+second", "top", 0, False),
        ("mine+theirs", "top", 1, True),
        ("mine+theirs", "bottom", 2, False),
        ("first+second+empty", "bottom", 0, False),
        ("mine+empty+theirs", "top", 0, False),
        ("mine+theirs+ones", "top", 0, False),
        ("first+second+turn", "top", 1, False),
        ("mine-theirs", "top", 0, False),
        ("first-second", "bottom", 0, False),
        ("mine_2theirs", "top", 0, True),
        ("first_2second", "top", 0, False),
    ]
]
STEPS = (50, 500, 5000)
LINES = [
    [(row + down * k) * 7 + column + across * k for k in range(4)]
    for row in range(6)
    for column in range(7)
    for down, across in ((0, 1), (1, 0), (1, 1), (-1, 1))
    if 0 <= row + 3 * down < 6 and column + 3 * across < 7
]


def random_positions(count):
    rng, states = Random(1), []
    while len(states) < count:
        state = GAME.start()
        while not state.scores:
            states.append(state.copy())
            safe = [move for move in state.legal_moves() if move not in state.winning_moves()]
            state.play(rng.choice(safe or state.legal_moves()))
    return Positions(states[:count])


def teacher(positions, defence, foresight):
    """Choose moves that build the mover's lines, block the other's, and do not lie under valuable cells."""
    mine, theirs, playable = (
        positions.laid_out(Layout(word, "top", AXES[0])).reshape(-1, 42).astype("f")
        for word in ("mine", "theirs", "playable")
    )
    cells = np.eye(42, dtype="f")[LINES].sum(1)
    own, other = mine @ cells.T, theirs @ cells.T
    attack, threat = (8**own * (other == 0)) @ cells, (8**other * (own == 0)) @ cells
    above = np.pad(threat + attack / 2, ((0, 0), (7, 0)))[:, :42]
    worth = ((attack + defence * threat - foresight * above) * playable).reshape(-1, 6, 7).sum(1)
    return np.where(positions.legal, worth, -np.inf).argmax(1)


def new_weights(inputs, rng):
    first, second = rng.normal(size=(inputs, 64)) / inputs**0.5, rng.normal(size=(64, 7)) / 8
    return [each.astype("f") for each in (first, np.zeros(64), second, np.zeros(7))]


def train(boards, moves, rng):
    """Yield the weights of a network with one hidden layer, after each number of `STEPS` of Adam."""
    weights = new_weights(boards.shape[1], rng)
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    for step in range(1, STEPS[-1] + 1):
        batch = rng.integers(len(boards), size=64)
        hidden = np.maximum(boards[batch] @ weights[0] + weights[1], 0)
        error = np.exp(hidden @ weights[2] + weights[3])
        error /= error.sum(1, keepdims=True)
        error[np.arange(64), moves[batch]] -= 1
        back = error @ weights[2].T * (hidden > 0)
        slopes = boards[batch].T @ back, back.sum(0), hidden.T @ error, error.sum(0)
        for weight, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weight -= 0.004 * mean / (square**0.5 + 1e-6)
        if step in STEPS:
            yield step, weights


def network_of(weights, shape):
    nodes = [
        helper.make_node("Flatten", ["board"], ["flat"]),
        helper.make_node("Gemm", ["flat", "a", "b"], ["sums"]),
        helper.make_node("Relu", ["sums"], ["hidden"]),
        helper.make_node("Gemm", ["hidden", "c", "d"], ["policy"]),
    ]
    ports = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", *size])]
        for name, size in (("board", shape), ("policy", [7]))
    ]
    graph = helper.make_graph(nodes, "net", *ports, list(map(numpy_helper.from_array, weights, "abcd")))
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    ranker = Ranker(model.SerializeToString(), GAME)
    return Examinee(lambda request: json.dumps(ranker.answer(request)).encode())


def outcome(network, layout):
    found = survey(network, GAME)
    taken = found.taken
    if not taken:
        return "asks"
    how = "proven" if taken == found.proven else "presumed"
    return f"{how} {'rightly' if network.input_for(GAME).layout(**taken.options) == layout else 'wrongly'}"


def main(seeds):
    positions, counts = random_positions(40_000), {}
    teachers = {
        "balanced": teacher(positions, 0.4, 0.2),
        "selfish": teacher(positions, 0, 0),
        "defensive": teacher(positions, 3, 0),
    }
    for layout, is_flat in LAYOUTS:
        boards = positions.laid_out(layout).astype("f")
        flat = boards.reshape(len(boards), -1)
        shape = (flat if is_flat else boards).shape[1:]
        for seed in range(seeds):
            rng = np.random.default_rng([seed, LAYOUTS.index((layout, is_flat))])
            for taste in (0, 0.3) * 2:
                weights = new_weights(flat.shape[1], rng)
                weights[3] -= taste * abs(np.arange(7) - 3)
                found = survey(network_of(weights, shape), GAME)
                counts.setdefault("random weights", Counter())["beats chance" if found.best else "no"] += 1
            for style, moves in teachers.items():
                for step, weights in train(flat, moves, rng):
                    result = outcome(network_of(weights, shape), layout)
                    counts.setdefault(f"{style}, {step} steps", Counter())[result] += 1
                    print(*layout, style, step, result, file=sys.stderr)
    for kind, count in counts.items():
        print(f"{kind}: {dict(sorted(count.items()))}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
