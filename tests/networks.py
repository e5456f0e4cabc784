"""Small ONNX networks for tests. They are laid out here without the arena's own code for layouts."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save

LINES = [
    [(row + down * k, column + across * k) for k in range(4)]
    for row in range(6)
    for column in range(7)
    for down, across in ((0, 1), (1, 0), (1, 1), (-1, 1))
    if 0 <= row + 3 * down < 6 and column + 3 * across < 7
]


def write(name, shape, layers, *, batch="n", action=False, external=None):
    """Write a network of dense layers, each a matrix and a bias, with ReLU between them."""
    nodes, weights, last = [helper.make_node("Flatten", ["in"], ["0"])], [], "0"
    for at, (matrix, bias) in enumerate(layers, 1):
        weights += [
            numpy_helper.from_array(np.asarray(array, "f"), f"{letter}{at}")
            for letter, array in (("w", matrix), ("b", bias))
        ]
        nodes.append(helper.make_node("Gemm", [last, f"w{at}", f"b{at}"], [f"sum{at}"]))
        nodes.append(
            helper.make_node("Relu" if at < len(layers) else "Identity", [f"sum{at}"], [last := f"{at}"])
        )
    output = helper.make_tensor_value_info(last, TensorProto.FLOAT, [batch, len(layers[-1][1])])
    if action:
        nodes.append(helper.make_node("ArgMax", [last], ["action"], axis=1, keepdims=0))
        output = helper.make_tensor_value_info("action", TensorProto.INT64, [batch])
    board = helper.make_tensor_value_info("in", TensorProto.FLOAT, [batch, *shape])
    graph = helper.make_graph(nodes, "g", [board], [output], weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    apart = {"save_as_external_data": True, "location": external, "size_threshold": 0} if external else {}
    save(model, name, **apart)
    return name


def fond_of(name, shape, column, **how):
    """Write a network that ignores the board, and likes a column and then those near it."""
    inputs = int(np.prod([{"h": 6, "w": 7}.get(size, size) for size in shape]))
    return write(name, shape, [(np.zeros((inputs, 7)), -abs(np.arange(7) - column))], **how)


def tactician(name, arrange, *, win=10, block=3, by_seat=False, **how):
    """Write a network that takes wins and blocks threats, as far as `win` and `block` reward those.

    `arrange(mine, theirs, empty)` lays out planes of 6 by 7, top row first, as its input is to be. With
    `by_seat` it gets the first and second player's discs instead, and counts them to learn which are its own.
    """
    size = (board := np.asarray(arrange(*np.zeros((3, 6, 7))))).size
    # Each cell is marked in turn, to learn which inputs show each side's disc there.
    blank = np.ravel(arrange(np.zeros((6, 7)), np.zeros((6, 7)), np.ones((6, 7))))
    shown = np.zeros((2, 42, size))
    for side, cell in np.ndindex(2, 42):
        planes = np.zeros((2, 42))
        planes[side, cell] = 1
        mine, theirs = planes.reshape(2, 6, 7)
        shown[side, cell] = np.ravel(arrange(mine, theirs, 1 - mine - theirs)) - blank
    discs = np.linalg.pinv(shown.reshape(84, size))
    if size == 42:  # One plane holds both sides, as 1 and -1, and ReLU parts them.
        discs = shown.reshape(84, size).T
    units, biases, votes = [], [], []
    for line in LINES:
        for row, column in line:
            for side, worth in enumerate((win, block)):
                unit = np.zeros((2, 6, 7))
                for other in line:
                    unit[(side, *other)] = 1
                unit[:, row, column] = -1
                if row < 5:
                    unit[:, row + 1, column] += 1
                units.append(unit.ravel())
                biases.append(-2 - (row < 5))
                votes.append(worth * np.eye(7)[column])
    layers = [(discs, -blank @ discs), (np.transpose(units), biases), (np.array(votes), np.zeros(7))]
    if by_seat:
        # The first player has one disc more when the second is to move.
        extra, same = np.repeat([1, -1], 42)[:, None], np.eye(84)
        gates = np.hstack([same - extra, np.roll(same, 42, 1) + extra]), np.repeat([0, -1], 84)
        layers[1:1] = [gates, (np.vstack([same, same]), np.zeros(84))]
    return write(name, how.pop("shape", board.shape), layers, **how)


def channels(mine, theirs, empty):
    return np.stack([mine, theirs])


def upside_down(mine, theirs, empty):
    return np.stack([mine, theirs])[:, ::-1]


def three_planes(mine, theirs, empty):
    return np.stack([mine, empty, theirs])


def with_value(name, shape, nodes, weights, batch="n"):
    """Write a network whose `nodes` make the outputs `policy` and `value` from the input, which is `flat`."""
    ports = [
        helper.make_tensor_value_info(port, TensorProto.FLOAT, size)
        for port, size in (("in", [batch, *shape]), ("policy", None), ("value", None))
    ]
    nodes = [("Flatten", "in", "flat"), *nodes]
    graph = helper.make_graph(
        [helper.make_node(kind, inputs.split(), [output]) for kind, inputs, output in nodes],
        "g",
        ports[:1],
        ports[1:],
        [numpy_helper.from_array(np.asarray(array, "f"), key) for key, array in weights.items()],
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), name)
    return name


def random_judge(name, game, seed, batch="n"):
    """Write a network for any game, with its planes first, whose policy and value have random weights."""
    shape, rng = game.start().to_array().transpose(2, 0, 1).shape, np.random.default_rng(seed)
    size = np.prod(shape)
    weights = {"p": rng.normal(size=(size, len(game.actions))), "v": rng.normal(size=(size, 1))}
    nodes = [("MatMul", "flat p", "policy"), ("MatMul", "flat v", "sum"), ("Tanh", "sum", "value")]
    return with_value(name, shape, nodes, {key: 2 * each / size**0.5 for key, each in weights.items()}, batch)


def judge(name, side="mover", outcomes="score", range="-1..1", policy="logits", scale=1):
    """Write a network whose policy likes the centre, and whose value counts each side's playable threats."""
    units, biases, worths = [], [], []
    for line in LINES:
        for row, column in line:
            for plane, worth in enumerate((5, -1.5)):
                unit = np.zeros((2, 6, 7))
                for other in line:
                    unit[(plane, *other)] = 1
                unit[:, row, column] = -1
                if row < 5:
                    unit[:, row + 1, column] += 1
                units.append(unit.ravel())
                biases.append(-2 - (row < 5))
                worths.append([worth])
    # The mover has one disc fewer if it is the second player.
    flips = np.repeat([2, -2], 42)[:, None] * (side == "first")
    words = {"score": ["win"], "seats": ["win", "loss"]}.get(outcomes, outcomes.split("+"))
    weights = {
        "units": np.transpose(units),
        "biases": biases,
        "worths": worths,
        "flips": flips,
        "sign": [-1 if side == "other" else 1],
        "spread": [[{"win": 1, "draw": 0, "loss": -1}[word] for word in words]],
        "nothing": np.zeros((84, 7)),
        "scale": [scale],
        "liking": -abs(np.arange(7) - 3) / 4,
    }
    ending = {"-1..1": "Tanh", "0..1": "Sigmoid" if outcomes == "score" else "Softmax", "logits": "Identity"}
    nodes = [
        ("Gemm", "flat units biases", "sums"),
        ("Relu", "sums", "threats"),
        ("MatMul", "threats worths", "lead"),
        ("Gemm", "flat flips sign", "side"),
        ("Mul", "lead side", "signed"),
        ("MatMul", "signed spread", "raw"),
        (ending[range], "raw", "unscaled"),
        ("Mul", "unscaled scale", "value"),
        ("Gemm", "flat nothing liking", "logits"),
        ({"logits": "Identity", "probabilities": "Softmax"}.get(policy, "LogSoftmax"), "logits", "policy"),
    ]
    return with_value(name, (2, 6, 7), nodes, weights)


def diverged(name, output, number=np.nan, discs=0):
    """Write a network that likes the centre, until the board has so many `discs`.

    From then on its `output` is `number`, which in a policy is for the first column only.
    """
    weights = {
        "ones": np.ones((84, 1)),
        "sound_policy": [-abs(np.arange(7) - 3)],
        "sound_value": [[0]],
        "late_policy": [[number if output == "policy" else -3, -2, -1, 0, -1, -2, -3]],
        "late_value": [[number if output == "value" else 0]],
        "discs": [discs],
    }
    nodes = [("MatMul", "flat ones", "count"), ("Less", "count discs", "early")]
    nodes += [("Where", f"early sound_{each} late_{each}", each) for each in ("policy", "value")]
    return with_value(name, (2, 6, 7), nodes, weights)
