"""The protocol for Kaggle's ConnectX agents, which are Python functions.

`arena.sdk.kaggle` hosts an agent in a process, and defines the lines that are exchanged with it.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from arena.files import head_of
from arena.games import Connect4, Game, State, replay
from arena.model import Engine, Limit
from arena.model.problem import Advice
from arena.process.channel import Channel
from arena.protocols.base import (
    LARGEST_READ_BYTES,
    Code,
    Protocol,
    RefusalError,
    column_named,
    parsed,
    plain_board,
)
from arena.text import printable

_CELLS = str.maketrans(".", "0", "/")
_MOVES_TO_PLAN_FOR = 12
_OBSERVATIONS = ("obs", "observation")
_AGENT_NAME = re.compile(r"(?:\w*_)?agent(?:_\w*)?|act")
_KAGGLE_FIELDS = ("mark", "inarow", "remainingOverageTime", "actTimeout")

_Function = ast.FunctionDef | ast.Lambda


class Kaggle(Protocol):
    title = "Kaggle"
    answers = "Return an int: a column, from 0, that is not full."
    launcher_flags = ("--kaggle",)
    setting_keys = ("function",)
    platform_limit = Limit(movetime=2000, bank=60_000)
    usual_startup = 60.0
    farewell = b"quit\n"

    def __init__(self, engine: Engine, game: Game, channel: Channel) -> None:
        super().__init__(engine, game, channel)
        self.takes_seed = True
        self._limit = engine.limit

    @classmethod
    def require_playable(cls, engine: Engine, game: Game) -> None:
        if plain_board(game) is None:
            raise cls.cannot_play(game, "connect4 with no swap")

    @classmethod
    def has_signs(cls, code: Code) -> bool:
        return any(map(_has_agent, code.python_files))

    @classmethod
    def settings_for(cls, main: str, given: Mapping[str, str]) -> tuple[dict[str, str], str]:
        if "function" in given or not (function := overlooked_agent(main)):
            return {}, ""
        return {
            "function": function
        }, f"plays with its function {function}, as its last callable is no agent."

    @classmethod
    def hints(cls, engine: Engine, end: str, stderr: str) -> list[str | Advice]:
        if "function" not in engine.settings and (end == "illegal" or "positional argument" in stderr):
            rule = "The agent is the file's last callable"
            return [Advice(f"{rule}, unless :function=NAME names another.", f"{rule}.")]
        return []

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        assert isinstance(self.game, Connect4)
        self._limit = limits[seat - 1]
        size = f"{self.game.width} {self.game.height} {self.game.connect}"
        request = f"load {seed % (1 << 32)} {size} {self.engine.settings.get('function', '')}\n"
        output = self.channel.ask(request.encode(), b"loaded")
        if problem := output.partition(b"loaded no agent: ")[2]:
            raise RefusalError(printable(problem.decode(errors="replace").strip(), 500))

    def catch_up(self, seat: int, opening: Sequence[str]) -> None:
        if len(opening) >= seat:
            first = replay(self.game, opening[: seat - 1]).board_text().translate(_CELLS)
            self.channel.ask(f"recall {seat} {self._limit.movetime or 100} 0 {first}\n".encode(), b"recalled")

    def move(self, state: State, banks: Sequence[float]) -> str:
        limit, reserve = self._limit, int(banks[state.to_move - 1])
        allowance = limit.movetime
        if not allowance:
            # An agent expects to be free to spend `actTimeout` on every move.
            allowance = min(reserve // _MOVES_TO_PLAN_FOR + limit.increment * 4 // 5, reserve // 2) or 1
            reserve = max(reserve - allowance, 0)
        request = f"act {state.to_move} {allowance} {reserve} {state.board_text().translate(_CELLS)}\n"
        output = self.channel.ask(request.encode(), b"action")
        answer = output.rstrip().rpartition(b"\n")[2].removeprefix(b"action ")
        return column_named(answer.decode(errors="replace"), self.game)


def overlooked_agent(path: str) -> str:
    """Return the name of the function that is plainly the agent, if the file's last callable cannot be one.

    Kaggle itself takes the last callable. Return "" if that may be right, or if no one function stands out.
    """
    return overlooked_agent_among(parsed(path).body)


def overlooked_agent_among(statements: Iterable[ast.stmt]) -> str:
    """Do as `overlooked_agent` does, for the statements of a file."""
    definitions: dict[str, ast.FunctionDef | ast.ClassDef] = {}
    ends_with_definition = False
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            ends_with_definition |= statement.name not in definitions
            definitions[statement.name] = statement
        elif isinstance(statement, ast.ImportFrom) or (
            isinstance(statement, ast.Assign)
            and isinstance(statement.value, ast.Call | ast.Name | ast.Lambda | ast.Attribute)
        ):
            ends_with_definition = False
    if not ends_with_definition:
        return ""
    functions = [each for each in definitions.values() if isinstance(each, ast.FunctionDef)]
    callable_by_kaggle = [each for each in functions if len(each.args.args) - len(each.args.defaults) <= 2]
    last = list(definitions.values())[-1]
    if isinstance(last, ast.FunctionDef) and last in callable_by_kaggle:
        is_helper = any(last.name in _names_in(each) for each in functions if each is not last)
        if not is_helper or _AGENT_NAME.fullmatch(last.name) or _takes_observation(last):
            return ""
    named = [each.name for each in callable_by_kaggle if _AGENT_NAME.fullmatch(each.name)]
    agents = named or [each.name for each in callable_by_kaggle if _takes_observation(each)]
    return agents[0] if len(agents) == 1 else ""


def _names_in(function: ast.FunctionDef) -> set[str]:
    return {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}


def last_agent_among(statements: Iterable[ast.stmt]) -> str:
    """Return the name of the last function among these statements that is written as an agent, or "".

    An agent that no other function mentions is preferred.
    """
    functions = [each for each in statements if isinstance(each, ast.FunctionDef)]
    called = {name for each in functions for name in _names_in(each) - {each.name}}
    agents = [each.name for each in functions if _takes_observation(each)]
    return ([name for name in agents if name not in called] or agents or [""])[-1]


def could_be_agent(function: ast.FunctionDef) -> bool:
    """Say whether a function has an agent's parameters, or an agent's name and room for them."""
    parameters = function.args.args
    fits = bool(parameters) and len(parameters) - len(function.args.defaults) <= 2
    return _takes_observation(function) or (fits and bool(_AGENT_NAME.fullmatch(function.name)))


def _has_agent(path: str) -> bool:
    tree = parsed(path)
    if not tree.body:
        # The file has a syntax error, or is too large to parse for the weights that it holds.
        return bool(re.search(rb"\bdef \w+\(obs(ervation)?\b", head_of(path, LARGEST_READ_BYTES)))
    named = [
        node for node in tree.body if isinstance(node, ast.FunctionDef) and _AGENT_NAME.fullmatch(node.name)
    ]
    if not all(map(_asks_a_person, named)):
        return True
    return any(isinstance(node, _Function) and _takes_observation(node) for node in ast.walk(tree))


def _asks_a_person(function: ast.FunctionDef) -> bool:
    """Say whether a function calls `input`, as a console game's `play_against_agent` does."""
    calls = [node.func for node in ast.walk(function) if isinstance(node, ast.Call)]
    return any(isinstance(called, ast.Name) and called.id == "input" for called in calls)


def _takes_observation(function: _Function) -> bool:
    """Say whether a function's parameters are named or used like Kaggle's observation."""
    parameters = [each.arg for each in function.args.args if each.arg != "self"]
    if not parameters or len(parameters) - len(function.args.defaults) > 2:
        return False
    if parameters[0].lstrip("_") in _OBSERVATIONS:
        return True
    fields = set(_fields_read(function, parameters))
    return bool(fields.intersection(_KAGGLE_FIELDS)) or ("board" in fields and len(parameters) == 2)


def _fields_read(function: _Function, parameters: list[str]) -> Iterator[object]:
    for node in ast.walk(function):
        match node:
            case (
                ast.Attribute(value=ast.Name(id=name), attr=field)
                | ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=field))
            ) if name in parameters:
                yield field
