"""AlphaZero's PUCT search, in any game.

A kernel keeps the tree and picks a batch of leaves. Python plays the one move that leads to each, by the
game's own rules, and has the network evaluate them together.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from math import ceil, inf, log10
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.sdk import Game, State, Turn
from arena.sdk.layouts import Layout
from arena.sdk.linking import allocate, bound, link
from arena.sdk.network.faults import fault_in_policy, fault_in_value, refuse
from arena.sdk.network.model import Network
from arena.sdk.network.options import CONSTANTS, OUTPUT, PROBABILITIES, SCORE
from arena.sdk.network.positions import Positions
from arena.sdk.network.tree import FINAL, LARGEST_BATCH, MOST_PRIORS, Node, Tree
from arena.sdk.network.values import Shares, seat_of

_GROWTHS, _BYTES_FOR_A_GROWTH_OF_1 = (0.4, 6), 300_000
"""A batch's size is a *growth* times the root of the simulations so far.

A larger batch saves calls, but more of it is never visited, which costs a large model more. The growth goes
by the model's bytes and not by its speed, since the size of a batch may change the last digit of an output.
"""
_KEPT_STATES = 30_000
"""Only the first nodes keep their positions, which may be large. The others' are replayed from those."""
_MOST_SIMULATIONS = 1 << 30
_SAFETY = 3
"""Under a clock, a batch is cut so that it could take this many times as long as expected."""
_LONGEST_LINE = 30


@cache
def _linked(kernel: str) -> Any:
    return link(Path(kernel).read_bytes())


class Search:
    """This searches one game with one network, whose outputs are read as the options in `reading` say."""

    def __init__(
        self, network: Network, layout: Layout, game: Game, reading: Mapping[str, str], kernel: str
    ) -> None:
        if missing := [key for key in ("side", "range", "policy") if key not in reading]:
            raise InputError(f"a search needs the option {missing[0]}.")
        self._network, self._layout, self._actions = network, layout, game.actions
        self._output = reading.get(OUTPUT) or next(
            iter(network.outputs(Positions([game.start()]), layout).values)
        )
        network.outputs(Positions([game.start()] * 2), layout)  # This shows whether it takes a batch at all.
        self._largest_batch = min(
            network.most_at_once or LARGEST_BATCH, LARGEST_BATCH, MOST_PRIORS // len(game.actions)
        )
        self._growth = float(np.clip(_BYTES_FOR_A_GROWTH_OF_1 / network.size, *_GROWTHS))
        self._to_shares = Shares(reading.get("outcomes", SCORE), reading["range"], game.seats)
        self._has_probabilities = reading["policy"] == PROBABILITIES
        self._tree = tree = allocate(Tree)
        tree.seats, tree.actions = game.seats, len(game.actions)
        tree.sides[: game.seats] = [
            seat_of(reading["side"], mover, game.seats) for mover in range(game.seats)
        ]
        self._reset, self._gather, self._absorb = (
            bound(_linked(kernel), name, tree) for name in ("reset", "gather", "absorb")
        )
        self._shares = _rows(tree.shares, game.seats)
        self._logits, self._legal = _rows(tree.logits, tree.actions), _rows(tree.legal, tree.actions)
        # Each search writes over the last one's states, so that freeing them never takes a long pause.
        self._states: list[Any] = [None] * _KEPT_STATES
        self.evaluations = 0
        """How many positions the network has been given in all."""

    def choose(self, state: State, turn: Turn) -> str:
        """Search within the turn's limit, report what was found, and return the most visited move."""
        tree, root = self._tree, self._tree.nodes[0]
        for name in CONSTANTS:
            setattr(tree, name, turn.options[name])
        is_forced = turn.seconds is not None and len(state.legal_moves()) == 1
        tree.budget = 1 if is_forced else min(max(turn.nodes or _MOST_SIMULATIONS, 1), _MOST_SIMULATIONS)
        self._reset()
        started, leaves, self._states[0] = monotonic(), [state], state
        each, quickest = 1e-6, inf
        while True:
            evaluated = self._evaluate(leaves)
            done, now = self._absorb(), monotonic()
            wanted = min(ceil(self._growth * done**0.5), self._largest_batch)
            if turn.seconds is not None:
                if evaluated:
                    each, quickest = max(now - started, 1e-6) / evaluated, min(quickest, now - started)
                # A model with a fixed batch takes as long over one position as over many.
                spare = (turn.deadline - now) / _SAFETY
                wanted = min(wanted, int(spare / each)) if spare > quickest else 0
            if wanted < 1 or done >= tree.budget or turn.should_stop():
                break
            started, tree.wanted = now, wanted
            if (count := self._gather()) < 0:
                turn.log(f"The tree is full after {done:,} simulations.")
                break
            leaves = self._leaves(count)
        best = self._best_line()
        line: list[str] = [self._actions[each.move] for each in best or [tree.edges[root.first]]]
        share = best[0].total / best[0].visits if best else root.own / root.visits
        share = min(max(share, 0.001), 0.999)
        turn.report(nodes=root.visits, score=400 * log10(share / (1 - share) * (tree.seats - 1)), pv=line)
        return line[0]

    def _leaves(self, count: int) -> list[State]:
        """Return the positions of the newest nodes."""
        tree, states, actions = self._tree, self._states, self._actions
        first, steps = tree.size - count, zip(tree.parents[:count], tree.moves[:count], strict=True)
        leaves = [
            states[parent].after(actions[move]) if parent < _KEPT_STATES else self._replayed(parent, move)
            for parent, move in steps
        ]
        if first < _KEPT_STATES:
            states[first : first + count] = leaves[: _KEPT_STATES - first]
        return leaves

    def _replayed(self, parent: int, move: int) -> State:
        nodes, moves = self._tree.nodes, [move]
        while parent >= _KEPT_STATES:
            node = nodes[parent]
            moves.append(node.move)
            parent = node.parent
        state: State = self._states[parent].copy()
        for each in reversed(moves):
            state.play(self._actions[each])
        return state

    def _evaluate(self, leaves: list[State]) -> int:
        """Write down how each leaf has ended, or else what the network says of it. Count the latter."""
        tree, live = self._tree, [state for state in leaves if not state.scores]
        tree.movers[: len(leaves)] = [-1 if state.scores else state.to_move - 1 for state in leaves]
        if len(live) < len(leaves):
            for at, state in enumerate(leaves):
                if state.scores:
                    tree.scores[4 * at : 4 * at + len(state.scores)] = state.scores
        if not (count := len(live)):
            return 0
        self.evaluations += count
        positions = Positions(live)
        policy, values = self._network.outputs(positions, self._layout)
        refuse(fault_in_policy(policy, positions.legal) or fault_in_value(values[self._output]))
        self._logits[:count] = (
            np.log(np.maximum(policy, 1e-30, dtype="f")) if self._has_probabilities else policy
        )
        self._legal[:count] = positions.legal
        self._shares[:count] = self._to_shares(values[self._output])
        return count

    def _best_line(self) -> list[Node]:
        """Return the nodes along the most visited moves, in which a move that wins at once comes first."""
        nodes, edges, line = self._tree.nodes, self._tree.edges, list[Node]()
        node = nodes[0]
        while len(line) < _LONGEST_LINE and node.visits > 1 and node.tried:
            children = [nodes[edge.child] for edge in edges[node.first : node.first + node.tried]]
            merits = [
                (each.status == FINAL and each.scores[node.seat] == 1, each.visits, each.total, -at)
                for at, each in enumerate(children)
                if each.visits
            ]
            line.append(node := children[-max(merits)[-1]])
        return line


def _rows(array: Any, width: int) -> Any:
    """Return a view of a ctypes array as rows of `width` numbers."""
    return np.ctypeslib.as_array(array)[: len(array) // width * width].reshape(-1, width)
