"""This module lists the boards that a bot may take: plain grids, and the project's own classes of board."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import product
from types import SimpleNamespace
from typing import Any, NamedTuple

from arena.sdk.search.arguments import Arguments, parameters_of, role_of
from arena.sdk.search.discs import Discs, ways_to_assign
from arena.sdk.search.grids import LAYOUTS, Grid, grid_source, grids_in, parts_of
from arena.sdk.search.isolation import Outcome, isolated
from arena.sdk.search.positions import WINS
from arena.sdk.search.project import snake
from arena.sdk.search.scope import Scope

_SECONDS_A_CLASS = 3
_MOST_WAYS_TO_PLAY = 3
_PLAYS = re.compile(
    r"move|drop|play|place|insert|add|put|step|apply|next|update|set_|push|make|result|get_state|go$|jou|jog|jug|col"
)
_ONLY_LOOKS = re.compile(
    r"^_?(is|can|has|check|valid|undo|un[a-z]|remove|draw|print|render|ai_|human|random|train)|winn|valid|legal|best|row$"
)
_SWITCHES = re.compile(
    r"(switch|change|swap|toggle|flip|next|alternate|end|pass|update)_?(the_)?(turn|player|side|current)"
)
_COUNT = re.compile(
    r"^(num_?|n_|total_)?(move|turn|piece|disc|pl(y|ie))s?(_?(count|counter|number|num|made|played))?$"
)
_RECORD = re.compile(r"heights|history|last_|^moves$|^tops?$|col\w*_(count|fill)")
_TURN = re.compile(
    r"turn$|(curr?|current|active|next)_?(player|piece|colou?r)|to_(play|move)|^_?(player|side|mover|color|current)$"
)


class Board(NamedTuple):
    """A board is one way to build, in the variable `board`, the position that a bot is to be given."""

    words: str
    """How this board is described to the user."""
    lines: tuple[str, ...]
    """The adapter's lines that build it, from `state` and the variables that `Discs` sets."""
    discs: tuple[Discs, ...]
    """The values of the cells that are worth trying, the likeliest first."""
    cost: float
    """How unlikely this board is before any is tried. The likeliest have 0."""
    own_class: str = ""
    """The source that names the project's class of which `board` is an object, or empty for a plain grid."""
    grid: str = ""
    """The path from `board` to the grid inside it, if it is an object that has one."""
    stale: tuple[str, ...] = ()
    """The attributes of `board` that should follow the position, and that are left as on an empty board."""
    is_global: bool = False
    """Whether the position is written into a variable of the bot's module, so that no call need take it."""


def boards_for(scope: Scope, values: Sequence[tuple[str, str, str]]) -> list[Board]:
    """List every board that is worth giving to the calls of one file, whose likely `values` are given."""
    empties, boards = list[tuple[str, int, str]](), list[Board]()
    for source, each in scope.classes.items():
        if _may_be_a_board(each):
            study = isolated(lambda: _OwnClass(scope, source, each, values).study(), _SECONDS_A_CLASS)  # noqa: B023
            empties += study.value[0] if study.value else []
            boards += study.value[1] if study.value else []
    made: Outcome = isolated(
        lambda: [_summary(scope, each) for each in _grids_made_by(scope)], _SECONDS_A_CLASS
    )
    empties = [*(made.value or []), *empties]
    return [*boards, *_plain_boards(scope, values, empties), *_global_boards(scope, values)]


def discs_for(values: Sequence[tuple[str, str, str]], empty: str = "") -> tuple[Discs, ...]:
    """List the ways to fill the cells, with the values that go with a known `empty` cell first."""
    if empty:
        swapped = [(empty, one, other) for _, one, other in values if empty not in (one, other)]
        values = list(dict.fromkeys([*(each for each in values if each[0] == empty), *swapped]))
    return tuple(discs for each in values[:8] for discs in ways_to_assign(each))


def _plain_boards(
    scope: Scope, values: Sequence[tuple[str, str, str]], empties: Sequence[tuple[str, int, str]]
) -> Iterator[Board]:
    """Yield the grids of lists, arrays and text.

    Those like an empty board that the project makes come first.
    """
    uses_numpy = any(
        "numpy" in getattr(each, "__name__", "")
        for each in vars(scope.bot).values()
        if inspect.ismodule(each)
    )
    costs = {
        "lists": 0.5 if uses_numpy else 0,
        "array": 0 if uses_numpy else 1,
        "flat list": 3,
        "text": 5,
        "flat array": 5,
    }
    for (container, cost), layout in product(costs.items(), LAYOUTS):
        lines = 0 if container not in ("lists", "array") else 7 if layout.by_column else 6
        alike = [empty for kind, its_lines, empty in empties if (kind, its_lines) == (container, lines)]
        if "array" not in container or find_spec("numpy"):
            yield Board(
                f"{_CONTAINERS[container]} of {layout.words}",
                (f"board = {grid_source(container, layout)}",),
                discs_for(values, alike[0] if alike else ""),
                0 if alike else cost + (1.5 if layout.by_column else 0) + (2 if empties else 0),
            )
    stacks = f"board = {grid_source('stacks', LAYOUTS[2])}"
    yield Board("a list of the discs in each column", (stacks,), discs_for(values), 5)
    moves = 'board = ["abcdefg".index(move) for move in state.moves]'
    yield Board("the list of the columns played", (moves,), (Discs("0", "1", "2", True),), 6)


_CONTAINERS = {
    "lists": "lists",
    "array": "a NumPy array",
    "dict": "a dict",
    "flat list": "a flat list",
    "flat array": "a flat NumPy array",
    "text": "a text",
}


def _global_boards(scope: Scope, values: Sequence[tuple[str, str, str]]) -> Iterator[Board]:
    """Yield the ways to write the position into a grid that the bot's module keeps in a variable."""
    for name, value in list(vars(scope.bot).items()):
        for grid in grids_in(value, 0) if not name.startswith("__") else ():
            for layout in grid.layouts if grid.is_empty else ():
                line = f"board = bot.{name} = {grid_source(grid.container, layout)}"
                discs = discs_for(values, scope.source_of(grid.cells[0]))
                yield Board(f"its variable {name}, as {layout.words}", (line,), discs, 1, is_global=True)


def _grids_made_by(scope: Scope) -> Iterator[Grid]:
    """Yield the empty grids that the bot's module holds, or that a function such as `create_board` makes."""
    for name, value in list(vars(scope.bot).items()):
        with suppress(Exception):
            is_maker = re.search("(create|new|empty|init|make|build|gen)\\w*(board|grid|state)", snake(name))
            if is_maker and inspect.isfunction(value):
                value = scope.evaluate(
                    f"board = {Arguments(scope, {}).calls(f'bot.{name}', value, 1)[0].source}"
                )["board"]
            yield from (grid for grid in grids_in(value, 0) if grid.is_empty)


def _summary(scope: Scope, grid: Grid) -> tuple[str, int, str]:
    return grid.container, grid.lines, scope.source_of(grid.cells[0])


def _may_be_a_board(kind: type) -> bool:
    name = kind.__name__.lower()
    if re.search("net|error|exception|trainer|dataset|button|logger", name) or issubclass(kind, (int, str)):
        return False
    return bool(
        re.search("board|game|state|conn?ect|env|pos|grid|c4|field|four|app|gui", name) or _play_methods(kind)
    )


def _play_methods(kind: type) -> list[tuple[str, Any]]:
    """List the methods of a class that may drop a disc into a column that they are given."""
    found = []
    for name, method in inspect.getmembers(kind, inspect.isfunction):
        names = [snake(each.name) for each in parameters_of(method)]
        if _PLAYS.search(snake(name)) and not _ONLY_LOOKS.search(snake(name)) and any(map(_is_column, names)):
            found.append((name, method))
    return sorted(found, key=lambda pair: (pair[0].startswith("_"), len(parameters_of(pair[1]))))[:6]


def _is_column(name: str) -> bool:
    return bool(re.search(r"col(?!ou?r)|move$|action|^[xcj]$|^pos|slot|index|loc|spalte|choice", name))


class _OwnClass:
    """This finds, by experiment, the ways to put a position into an object of one of the project's
    classes.
    """

    def __init__(self, scope: Scope, source: str, kind: type, values: Sequence[tuple[str, str, str]]) -> None:
        self._scope, self._source, self._kind, self._values = scope, source, kind, values
        self._title = kind.__name__

    def study(self) -> tuple[list[tuple[str, int, str]], list[Board]]:
        """Return the kind of empty grid that the class holds, if any, and the boards that it can make."""
        boards, empties = list(self._made_from_grids()), []
        for start, board in self._empty_boards():
            grid = next((each for each in grids_in(board) if each.is_empty), None)
            empties += [_summary(self._scope, grid)] if grid else []
            discs = discs_for(self._values, empties[0][2] if empties else "")
            replayed = list(self._replayed(start, board, discs))
            boards += replayed
            boards += (
                self._filled(start, board, grid, discs, 3 if replayed else 0.5) if grid and grid.path else []
            )
            if replayed or grid:
                break
        return empties, boards

    def _empty_boards(self) -> Iterator[tuple[tuple[str, ...], Any]]:
        """Yield the lines that make an object of the class with no position in it, each with such an
        object.
        """
        arguments = Arguments(
            self._scope, {"me": ["", "discs[1]"], "other": ["", "discs[2]"], "board": []}, nested=True
        )
        calls = [call.source for call in arguments.calls(self._source, self._kind, 6) if not call.options]
        resets = [
            name for name in ("reset", "reset_game", "new_game", "create_board") if hasattr(self._kind, name)
        ]
        for call in dict.fromkeys([*calls[:1], f"{self._source}()", *calls]):
            for start in (
                (f"board = {call}",),
                *((f"board = {call}", f"board.{name}()") for name in resets[:1]),
            ):
                if built := self._build(start, ways_to_assign(self._values[0])[2], 0):
                    yield start, built[0]

    def _replayed(self, start: tuple[str, ...], empty: Any, discs: tuple[Discs, ...]) -> Iterator[Board]:
        """Yield the boards that are built by playing the game's moves with one of the class's methods."""
        found = 0
        switches = [f"    board.{name}()" for name in dir(self._kind) if _SWITCHES.search(snake(name))][:1]
        for step in self._steps():
            for switch in ([], switches)[: 1 + len(switches)]:
                lines = (*start, *step, *switch)
                if board := self._verified(lines, discs, empty):
                    yield from self._with_turns(board, start, empty)
                    found += 1
            if found >= _MOST_WAYS_TO_PLAY:
                return

    def _steps(self) -> Iterator[tuple[str, ...]]:
        """Yield the loops that may play a game's moves on `board`."""
        for name, method in _play_methods(self._kind):
            parameters = [
                each for each in parameters_of(method) if each.default is each.empty or role_of(each) == "me"
            ]
            parameters = parameters or parameters_of(method)[:1]
            choices = [_step_arguments(each) for each in parameters]
            for chosen in product(*choices):
                call = f"board.{name}({', '.join(chosen)})"
                loop = ["for ply, move in enumerate(state.moves):", '    column = "abcdefg".index(move)']
                loop += ["    height = state.moves[:ply].count(move)"] if "height" in call else []
                # A method that returns the next position is tried first, since it may also spoil the old one.
                for form in ("board = {}", "{}", "board = {}[0]"):
                    yield (*loop, f"    {form.format(call)}")

    def _verified(self, lines: tuple[str, ...], discs: tuple[Discs, ...], empty: Any) -> Board | None:
        """Return the board that these lines build, if the object then really holds the position."""
        follows = next((each for each in discs if each.follow_seats and self._build(lines, each, 0)), None)
        built = follows and self._build(lines, follows, 0)
        if not follows or not built or not isinstance(built[0], self._kind):
            return None
        words, state = f"its own {self._title}, after the game's moves", WINS[0].state()
        shown = [(grid, seen) for grid in grids_in(built[0]) if (seen := grid.shows(state))]
        takes_discs = "discs[" in "".join(lines[-3:])
        if not shown:
            # A bitboard cannot be read here, so it need only differ from one position to the next.
            other = self._build(lines, follows, 1)
            is_blind = other and len({_contents(each) for each in (empty, built[0], other[0])}) == 3
            cost = 4 if grids_in(empty) else 1
            return Board(words, lines, discs, cost, self._source) if is_blind else None
        grid, (_, values) = shown[0]
        sources = [self._scope.source_of(values[seat]) for seat in (0, 1, 2)]
        if not takes_discs and all(sources):
            # The class has its own values. Any others to try are for a parameter that numbers the players.
            numbers = [Discs(sources[0], *pair, True) for pair in (("1", "2"), ("0", "1"))]
            own = Discs(sources[0], sources[1], sources[2], True)
            is_its_own = "discs[" in "".join(lines)
            discs = discs if is_its_own else (own, *(each for each in numbers if each[1:3] != own[2:0:-1]))
        return Board(words, lines, tuple(dict.fromkeys(discs)), 0, self._source, grid.path)

    def _with_turns(self, board: Board, start: tuple[str, ...], empty: Any) -> Iterator[Board]:
        """Yield a replayed board as it is, and with its attribute for the side to move set as may be
        needed.
        """
        names = _turn_attributes(empty)
        if names and "discs[" in "".join(board.lines[len(start) :]):
            yield board._replace(lines=(*board.lines, f"board.{names[0]} = me"))
            yield board._replace(cost=board.cost + 0.5)
            return
        yield board
        if names:  # A bot that always plays one colour needs the other colour to start in one of its seats.
            lines = (*start, f"board.{names[0]} = discs[1]", *board.lines[len(start) :])
            fixed = [each for each in ways_to_assign(board.discs[0][:3]) if not each.follow_seats]
            yield board._replace(lines=lines, discs=tuple(fixed), cost=board.cost + 1)

    def _filled(
        self, start: tuple[str, ...], empty: Any, grid: Grid, discs: tuple[Discs, ...], cost: float
    ) -> Iterator[Board]:
        """Yield the boards that are built by replacing the grid inside an empty object."""
        turns = [f"board.{name} = me" for name in _turn_attributes(empty)[:1]]
        counts, stale = _records_of_play(empty)
        for layout in grid.layouts:
            lines = (*start, f"board{grid.path} = {grid_source(grid.container, layout)}", *counts)
            words = f"its own {self._title}, filled with {layout.words}"
            yield Board(words, (*lines, *turns), discs, cost, self._source, grid.path, stale)
            if turns:
                yield Board(words, lines, discs, cost + 1, self._source, grid.path, stale)

    def _made_from_grids(self) -> Iterator[Board]:
        """Yield the boards that are built by giving a plain grid to the class."""
        if "board" not in map(role_of, parameters_of(self._kind)) or re.search(
            "agent|player|bot|ai$|mcts|node|max", self._title.lower()
        ):
            return
        calls = Arguments(self._scope, {"board": ["grid"]}, nested=True).calls(self._source, self._kind, 1)
        for container, layout in product(("lists", "array", "dict"), LAYOUTS):
            lines = (f"grid = {grid_source(container, layout)}", f"board = {calls[0].source}")
            discs = discs_for(self._values)
            if not calls[0].options and (built := self._build(lines, discs[0], 0)):
                path = next((each.path for each in grids_in(built[0])), "")
                cost = 1.5 + (1 if layout.by_column else 0) + (2 if container == "dict" else 0)
                counts, stale = _records_of_play(built[0])
                words = f"its own {self._title}, made of {layout.words}"
                yield Board(words, (*lines, *counts), discs, cost, self._source, path, stale)

    def _build(self, lines: Sequence[str], discs: Discs, position: int) -> tuple[Any] | None:
        """Run these lines for one of the test positions, and return the board in a tuple, or None if
        they fail.
        """
        state = WINS[position].state()
        try:
            code = "\n".join([*discs.lines(), *lines])
            return (
                self._scope.evaluate(code, state=state, turn=SimpleNamespace(seat=state.to_move))["board"],
            )
        except BaseException:
            return None


def _step_arguments(parameter: inspect.Parameter) -> list[str]:
    name = snake(parameter.name)
    if re.search(r"row|^[ryi]$", name):
        return ["height", "5 - height"]
    if _is_column(name):
        return ["column", "column + 1"]
    return ["board"] if role_of(parameter) == "board" else ["discs[ply % 2 + 1]"]


def _turn_attributes(board: Any) -> list[str]:
    return [
        path[1:] for path, value in parts_of(board, 1) if path[:1] == "." and _TURN.search(snake(path[1:]))
    ]


def _records_of_play(board: Any) -> tuple[list[str], tuple[str, ...]]:
    """Return the lines that set a board's counts of moves, and the names of its other records that are
    empty.
    """
    counts, stale = [], []
    for path, value in parts_of(board, 1):
        name = snake(path[1:]).strip("_")
        if type(value) is int and value == 0 and _COUNT.search(name):
            counts.append(f"board{path} = len(state.moves)")
        elif _RECORD.search(name) and (
            not isinstance(value, (list, tuple)) or len(set(map(repr, value))) <= 1
        ):
            stale.append(path[1:])
    return counts, tuple(stale)


def _contents(board: Any) -> str:
    """Return a text that differs between objects whose numbers and lists differ."""
    return re.sub(r" at 0x\w+", "", repr([part for path, part in parts_of(board, 2) if path]))
