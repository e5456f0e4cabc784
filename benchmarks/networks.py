"""Measure a network's search beside a plain Python search, and beside ONNX Runtime alone.

Usage: `python benchmarks/networks.py [GAMES]`. It trains a small network in NumPy, makes a residual one with
random weights, and plays GAMES games in each match. It uses one core, counts only CPU time, and needs the
`onnx` package.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gc
import sys
from math import log10, sqrt
from random import Random
from statistics import fmean, median, stdev
from time import process_time

import numpy as np
import onnxruntime
from layouts import teacher
from onnx import TensorProto, helper, numpy_helper

import arena.sdk.network.search
import arena.sdk.turn
from arena.bots.base.runtimes import network_kernel
from arena.games import load_game
from arena.sdk.layouts import PLANES_FIRST, Layout
from arena.sdk.network.model import Network
from arena.sdk.network.options import CONSTANTS
from arena.sdk.network.positions import Positions
from arena.sdk.network.proof import examine
from arena.sdk.network.search import Search
from arena.sdk.turn import Turn

GAME, LAYOUT = load_game("connect4"), Layout("mine+theirs", "top", PLANES_FIRST)
READING = {"side": "mover", "range": "-1..1", "policy": "logits"}
LIMITS = ("nodes 16", "nodes 100", "nodes 800", "movetime 100")
OPTIONS = {name: option.default for name, option in CONSTANTS.items()}
# Clocks count CPU time here, so that other work on the machine favours neither side.
arena.sdk.turn.monotonic = arena.sdk.network.search.monotonic = process_time


def examples(games, rng):
    """Return boards, a teacher's moves and the results for the mover, from the teacher's erring games."""
    states, boards, moves, origins = [GAME.start() for _ in range(games)], [], [], []
    while live := [state for state in states if not state.scores]:
        positions = Positions(live)
        boards.append(positions.laid_out(LAYOUT).reshape(len(live), -1))
        moves.append(teacher(positions, 0.4, 0.2))
        for state, move, chance in zip(live, moves[-1], rng.random(len(live)), strict=True):
            origins.append((state, state.to_move))
            legal, errs = state.legal_moves(), chance < (0.7 if len(state.moves) < 6 else 0.1)
            state.play(legal[rng.integers(len(legal))] if errs else GAME.actions[move])
    results = np.array([2 * state.scores[seat - 1] - 1 for state, seat in origins], "f")
    return np.concatenate(boards), np.concatenate(moves), results


def trained(data, steps, rng):
    """Return the weights of a network with one hidden layer of 128, after so many steps of Adam."""
    boards, moves, results = data
    shapes = (84, 128), (128,), (128, 8), (8,)
    weights = [(rng.normal(size=shape) / 10 * (len(shape) - 1)).astype("f") for shape in shapes]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    for step in range(steps):
        batch = rng.integers(len(boards), size=256)
        inputs = boards[batch].astype("f")
        hidden = np.maximum(inputs @ weights[0] + weights[1], 0)
        error = hidden @ weights[2] + weights[3]
        odds = np.exp(error[:, :7])
        error[:, :7], error[:, 7] = odds / odds.sum(1, keepdims=True), np.tanh(error[:, 7]) - results[batch]
        error[np.arange(256), moves[batch]] -= 1
        back = error @ weights[2].T * (hidden > 0)
        slopes = inputs.T @ back, back.sum(0), hidden.T @ error, error.sum(0)
        for weight, mean, square, slope in zip(weights, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weight -= 0.004 * (1 - step / steps) * mean / (square**0.5 + 1e-6)
    return weights


def model_of(nodes, weights):
    ports = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["n", *size])
        for name, size in (("board", [2, 6, 7]), ("policy", [7]), ("value", [1]))
    ]
    arrays = [numpy_helper.from_array(np.asarray(each, "f"), name) for name, each in weights.items()]
    graph = helper.make_graph(nodes, "net", ports[:1], ports[1:], arrays)
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8
    ).SerializeToString()


def heads(source):
    return [
        helper.make_node("Gemm", [source, "p", "pb"], ["policy"]),
        helper.make_node("Gemm", [source, "v", "vb"], ["sum"]),
        helper.make_node("Tanh", ["sum"], ["value"]),
    ]


def small_model(weights):
    first, bias, last, ends = weights
    nodes = [
        helper.make_node("Flatten", ["board"], ["flat"]),
        helper.make_node("Gemm", ["flat", "a", "b"], ["sums"]),
        helper.make_node("Relu", ["sums"], ["hidden"]),
    ]
    named = {"a": first, "b": bias, "p": last[:, :7], "pb": ends[:7], "v": last[:, 7:], "vb": ends[7:]}
    return model_of([*nodes, *heads("hidden")], named)


def residual_model(rng, blocks=5, width=64):
    nodes, weights = [], {}

    def layer(source, inputs, skip=None):
        name = f"c{len(weights)}"
        weights[name] = rng.normal(size=(width, inputs, 3, 3)) / sqrt(9 * inputs)
        nodes.append(helper.make_node("Conv", [source, name], [last := f"{name}c"], pads=[1] * 4))
        if skip:
            nodes.append(helper.make_node("Add", [last, skip], [last := f"{name}a"]))
        nodes.append(helper.make_node("Relu", [last], [f"{name}r"]))
        return f"{name}r"

    tower = layer("board", 2)
    for _ in range(blocks):
        tower = layer(layer(tower, width), width, tower)
    for head, size in (("p", 7), ("v", 1)):
        weights |= {head: rng.normal(size=(42 * width, size)) / sqrt(42 * width), f"{head}b": np.zeros(size)}
    return model_of([*nodes, helper.make_node("Flatten", [tower], ["flat"]), *heads("flat")], weights)


def session_of(model):
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = settings.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(model, settings, ["CPUExecutionProvider"])


class Node:
    __slots__ = ("children", "move", "prior", "total", "visits")

    def __init__(self, move, prior):
        self.move, self.prior, self.visits, self.total, self.children = move, prior, 0, 0.0, []


class Plain:
    """This is PUCT as it is usually written, with the same constants, on the arena's fast rules."""

    def __init__(self, model):
        self.session, self.simulations = session_of(model), 0
        self.numbers = {move: number for number, move in enumerate(GAME.actions)}

    def choose(self, start, turn):
        root = Node("", 1)
        while not (root.visits > 1 and turn.should_stop(root.visits)):
            node, state, path = root, start.copy(), [root]
            while node.children:
                reach, unknown = (
                    OPTIONS["cpuct"] * sqrt(node.visits),
                    -node.total / node.visits - OPTIONS["fpu"],
                )
                node = max(
                    node.children,
                    key=lambda c, reach=reach, unknown=unknown: (
                        (c.total / c.visits if c.visits else unknown) + reach * c.prior / (1 + c.visits)
                    ),
                )
                state.play(node.move)
                path.append(node)
            value = 2 * state.scores[state.to_move - 1] - 1 if state.scores else self.expand(node, state)
            for node in reversed(path):
                value = -value
                node.visits += 1
                node.total += value
        self.simulations += root.visits
        return max(root.children, key=lambda child: (child.visits, child.total)).move

    def expand(self, node, state):
        board = state.to_array().transpose(2, 0, 1)[None].astype("f")
        policy, value = self.session.run(None, {"board": board})
        moves = state.legal_moves()
        logits = policy[0, [self.numbers[move] for move in moves]]
        odds = np.exp(logits - logits.max())
        node.children = list(map(Node, moves, (odds / odds.sum()).tolist()))
        return float(value[0, 0])


class Ours:
    def __init__(self, model):
        network, self.simulations = Network(model), 0
        network.input_for(GAME)
        self.search = Search(network, LAYOUT, GAME, READING, network_kernel())

    def choose(self, state, turn):
        return self.search.choose(state, turn)


def move_of(player, state, limit):
    def hear(line):
        player.simulations += int(line.split()[2])

    return player.choose(
        state.copy(), Turn(limit.split(), state.to_move, Random(0), OPTIONS, hear, lambda _: False)
    )


def openings(count, plies):
    rng, found = Random(1), {}
    while len(found) < count:
        state = GAME.start()
        for _ in range(rng.choice(plies)):
            state.play(
                rng.choice([move for move in state.legal_moves() if move not in state.winning_moves()])
            )
        if not state.winning_moves():
            found[state.key()] = state
    return list(found.values())


def rate(player, limit, states):
    """Return the simulations a second."""
    player.simulations, started = 0, process_time()
    for state in states:
        move_of(player, state, limit)
    return player.simulations / (process_time() - started)


def match(one, other, limit, games):
    """Return the first player's lead in Elo, with its 95% interval, from pairs of games."""
    pairs = []
    for opening in openings(games // 2, (4, 5, 6)):
        points = 0
        for seat, players in enumerate([(one, other), (other, one)]):
            state = opening.copy()
            while not state.scores:
                state.play(move_of(players[state.to_move - 1], state, limit))
            points += state.scores[seat]
        pairs.append(points / 2)
    mean, margin = fmean(pairs), 1.96 * stdev(pairs) / sqrt(len(pairs))
    shares = (min(max(mean + sign * margin, 0.001), 0.999) for sign in (0, -1, 1))
    return "{:+.0f} Elo ({:+.0f} to {:+.0f})".format(*(400 * log10(each / (1 - each)) for each in shares))


def alone(session, batch):
    """Return the positions a second of ONNX Runtime by itself."""
    feeds = {"board": Positions(openings(batch, (8,))).laid_out(LAYOUT).astype("f", order="C")}
    session.run(None, feeds)
    count, started = 0, process_time()
    while process_time() - started < 0.2:
        session.run(None, feeds)
        count += batch
    return count / (process_time() - started)


def proven(weights):
    network = Network(small_model(weights))
    network.input_for(GAME)
    found = examine(network, LAYOUT, GAME, {})["proven"]
    if not found.keys() >= READING.keys():
        return "asks"
    return "right" if found.items() >= READING.items() else "wrong"


def main(games):
    gc.disable()
    # Later positions would flatter the search, since a simulation that ends the game needs no network.
    rng, states = np.random.default_rng(1), openings(10, range(1, 5))
    data = examples(20_000, rng)
    small = small_model(trained(data, 10_000, rng))
    ours, plain = Ours(small), Plain(small)
    for limit in LIMITS:
        rates = [[rate(each, limit, states) for each in (ours, plain)] for _ in range(3)]
        fast, slow = map(median, zip(*rates, strict=True))
        print(f"Small, {limit}: {fast:,.0f} simulations a second, plain {slow:,.0f}: {fast / slow:.1f} times")
    residual = residual_model(rng)
    session, deep, sizes = session_of(residual), Ours(residual), (1, 2, 4, 8, 16, 32, 64, 128, 256)
    best, size = max((median(alone(session, size) for _ in range(3)), size) for size in sizes)
    print(f"Residual, alone: {best:,.0f} positions a second, in batches of {size}")
    for limit in LIMITS:
        deep.search.evaluations = 0
        speed = rate(deep, limit, states)
        evaluated = speed * deep.search.evaluations / deep.simulations
        print(
            f"Residual, {limit}: {speed:,.0f} simulations a second ({speed / best:.0%}), "
            f"{evaluated:,.0f} positions evaluated ({evaluated / best:.0%})"
        )
    for limit in ("movetime 20", "nodes 16", "nodes 100"):
        print(f"Small against plain, {limit}, {games} games: {match(ours, plain, limit, games)}", flush=True)
    for steps in (0, 100, 1000):
        verdicts = [proven(trained(data, steps, rng)) for _ in range(30)]
        print(
            f"Readings after {steps} steps:",
            {each: verdicts.count(each) for each in ("right", "wrong", "asks")},
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
