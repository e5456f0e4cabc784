"""A guess is one complete way to call a bot.

This module lists a call's guesses, and writes each as an adapter.
"""

from __future__ import annotations

import ast
import inspect
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from arena.sdk.search.arguments import UNSURE_SIDE, Argument, Arguments, best_first, parameters_of, role_of
from arena.sdk.search.boards import Board
from arena.sdk.search.discs import Discs, own_value
from arena.sdk.search.project import Call, snake
from arena.sdk.search.scope import Scope

_MOST_WAYS_TO_CALL = 16
_OF_A_PLAIN_GRID = {
    *dir(list),
    *dir(str),
    "shape",
    "T",
    "flatten",
    "reshape",
    "tolist",
    "astype",
    "sum",
    "any",
    "all",
}
_STARTS = ("1", "'X'", "'x'", "'R'", "'r'")
"""By custom, the first player has one of these values."""
_THINKS = re.compile(r"^(search|run|think|simulate|mcts|(run|do|perform)_(search|mcts|simulations?))$")


class Guess(NamedTuple):
    """A guess holds all of an adapter but its last line, which turns the bot's answer into a column."""

    call: Call
    board: Board
    discs: Discs
    lines: tuple[str, ...]
    """The lines that call the bot with `board`, and leave its result in `answer`."""
    options: tuple[tuple[str, int], ...]
    """The name and default of each of the adapter's options."""
    made_up: tuple[str, ...] = ()
    """The parameters that are given values which are mere guesses."""
    unsure: tuple[str, ...] = ()
    """The parameters that are given the bot's side, although their names may mean something else."""

    @property
    def key(self) -> str:
        """A text that is the same for guesses that give the same board to different bots."""
        uses_discs = self.body()[0].startswith("me, other")
        return f"{self.board.words}, with {self.discs.words}" if uses_discs else self.board.words

    def body(self) -> list[str]:
        """Return the lines of the adapter's `choose` up to its `return`, without any that nothing uses."""
        lines, (sides, discs) = [*self.board.lines, *self.lines], self.discs.lines()
        if "discs[" in "".join(lines):
            return [sides, discs, *lines]
        return [sides, *lines] if re.search(r"\b(me|other)\b", " ".join(lines)) else lines


def write_adapter(scope: Scope, guess: Guess, last_line: str, unsure_side: str = "me") -> str:
    """Return the source of the adapter that makes this guess and ends with `last_line`.

    `unsure_side` is given to any parameter that may or may not mean the bot's side.
    """
    body = [line.replace(UNSURE_SIDE, unsure_side) for line in (*guess.body(), last_line)]
    heading = f'"""This adapter lets the arena call {guess.call.title}."""'
    constants = [f"FILE = {quoted(guess.call.file)}", 'GAMES = ["connect4"]']
    if guess.options:
        constants.append(f"OPTIONS = {json.dumps(dict(guess.options))}")
    function = "\ndef choose(bot, state, turn):" + "".join(f"\n    {line}" for line in body)
    parts = [heading, "\n".join(scope.imports_for("\n".join(body))), "\n".join(constants), function]
    return "\n\n".join(filter(None, parts)) + "\n"


def quoted(text: str) -> str:
    """Return the source of a string, in double quotes where that is safe."""
    source = repr(text)
    return source if '"' in source else f'"{source[1:-1]}"'


def guesses_for(scope: Scope, call: Call, boards: Sequence[Board], favourites: Sequence[str]) -> list[Guess]:
    """List the ways to make one call, the likeliest first. Those whose key is among `favourites` lead."""
    owner = getattr(scope.bot, call.owner) if call.owner else None
    function = getattr(owner or scope.bot, call.name)
    parameters = [*parameters_of(function), *(parameters_of(owner) if owner else ())]
    annotations = " ".join(str(each.annotation) for each in parameters if role_of(each) == "board")
    attributes = _attributes_used(call, function)
    own, has_one_colour, ranked = own_value(scope, call), _has_one_colour(scope, call, function, owner), []
    for board in boards:
        cost = board.cost + _misfit(scope, board, annotations, attributes)
        for place, way in enumerate(_ways_to_call(scope, call, function, owner, board)):
            for rank, discs in enumerate(_in_order(board, way, own, is_told_its_seat=not has_one_colour)):
                guess = Guess(call, board, discs, tuple(way.source.split("\n")), *way[1:])
                # The four ways to give one pair of values to the sides are about equally likely.
                total = cost + 0.7 * place + 0.25 * (rank % 4) + 1.2 * (rank // 4)
                ranked.append(
                    (total - (100 if favourites and place < 4 and guess.key in favourites else 0), guess)
                )
    ranked.sort(key=lambda pair: pair[0])
    return _distinct([guess for _, guess in ranked])


def _in_order(board: Board, way: Argument, own: str, *, is_told_its_seat: bool) -> list[Discs]:
    """List the discs to try with one way of calling, the likeliest first. `own` is the bot's named value.

    A bot that blocks before it wins does better in the tests with its sides swapped, so no guess may go
    against the source. One that is told its side gets its true seat first, unless the project fixes it.
    """
    if not re.search(r"\b(me|other)\b|turn\.seat", way.source):
        return [each for each in board.discs if each.follow_seats or each.second != own]
    if not is_told_its_seat:
        return list(board.discs)
    pairs = list(dict.fromkeys(frozenset(each[:3]) for each in board.discs))
    return sorted(
        board.discs,
        key=lambda each: (pairs.index(frozenset(each[:3])), not each.follow_seats, each.first not in _STARTS),
    )


def _has_one_colour(scope: Scope, call: Call, function: Any, owner: type | None) -> bool:
    """Whether the project always gives this call the same side, so that it may work for no other."""
    for name, each in ((call.name, function), *([(call.owner, owner)] if owner else [])):
        for place, parameter in enumerate(parameters_of(each)):
            if (
                role_of(parameter) == "me"
                and len(scope.project.passed_to(name, place, parameter.name, call)) == 1
            ):
                return True
    return False


def _distinct(guesses: list[Guess]) -> list[Guess]:
    found: dict[tuple[str, ...], Guess] = {}
    for guess in guesses:
        found.setdefault(tuple(guess.body()), guess)
    return list(found.values())


def _attributes_used(call: Call, function: Any) -> set[str]:
    """Return the attributes that the call's own body takes from its only board, which show that board's
    type.
    """
    names = [
        each.name
        for each in parameters_of(function)
        if role_of(each) == "board" and each.default is each.empty
    ]
    return {
        node.attr
        for node in ast.walk(call.node)
        if isinstance(node, ast.Attribute) and len(names) == 1 and getattr(node.value, "id", "") == names[0]
    }


def _misfit(scope: Scope, board: Board, annotations: str, attributes: set[str]) -> float:
    """Return how much the call's annotations, and the attributes that it uses, speak against this board."""
    named = [
        source for source, kind in scope.classes.items() if re.search(rf"\b{kind.__name__}\b", annotations)
    ]
    if kind := scope.classes.get(board.own_class):
        has_methods = bool(attributes & set(dir(kind)))
        is_plain = re.search("ndarray|[lL]ist", annotations) and not named
        return -1 if board.own_class in named or has_methods else 3 if named or is_plain else 0
    return 8 if attributes - _OF_A_PLAIN_GRID else 3 if named else 0


def _ways_to_call(
    scope: Scope, call: Call, function: Any, owner: type | None, board: Board
) -> Iterator[Argument]:
    """Yield the lines that may make the call with this board. Each way passes the board on somehow."""
    arguments = Arguments(scope, {"board": ["board", *([f"board{board.grid}"] if board.grid else [])]})
    own_class = scope.classes.get(board.own_class)
    if owner is None:
        receivers = [Argument("bot")]
    elif own_class and issubclass(own_class, owner):
        receivers = [Argument("board")]
    elif inspect.ismethod(function) or [each.arg for each in call.node.args.args[:1]] != ["self"]:
        receivers = [Argument(f"bot.{call.owner}")]
    else:
        receivers = arguments.calls(f"bot.{call.owner}", owner, 6)
    is_made = bool(receivers) and receivers[0].source.endswith(")")
    target = "player" if is_made else receivers[0].source
    calls = arguments.calls(f"{target}.{call.name}", function, _MOST_WAYS_TO_CALL, call)
    preludes = [Argument(""), *(_preludes(arguments, call, owner) if is_made and owner else ())]
    count = 0
    for receiver, prelude, made in best_first([receivers, preludes, calls]):
        lines = [f"player = {receiver.source}" if is_made else "", prelude.source, f"answer = {made.source}"]
        source = "\n".join(filter(None, lines))
        if board.is_global or re.search(r"(?<![\w.])board\b(?!=)", source):
            yield Argument(
                source,
                (*receiver.options, *prelude.options, *made.options),
                (*receiver.made_up, *prelude.made_up, *made.made_up),
                (*receiver.unsure, *prelude.unsure, *made.unsure),
            )
            if (count := count + 1) == _MOST_WAYS_TO_CALL:
                return


def _preludes(arguments: Arguments, call: Call, owner: type) -> list[Argument]:
    """List the calls, such as `player.search(1)`, that may have to come before a method that takes
    nothing.
    """
    names = [
        name for name in dir(owner) if _THINKS.search(snake(name)) and name not in call.mentions | {call.name}
    ]
    if call.parameters or not names:
        return []
    return arguments.calls(f"player.{names[0]}", getattr(owner, names[0]), 1)
