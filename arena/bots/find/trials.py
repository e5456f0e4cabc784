"""This module tells which statements of a notebook cannot run as its bot starts, such as trial games."""

import ast
import re
from collections.abc import Collection

from arena.bots.find.dataflow import Definition, Flow, Import, name_called

_TRAINS = re.compile(r"(?:fit|learn|train)(?:ing)?(?:_\w*|[A-Z]\w*)?")
_EXPERIMENTS = re.compile(
    r"(?i)play|run|main|test|sim(?:ulat)?|experiment|bench|tourn|compar|demo|battle|evolve|tune|optimi[sz]e"
)
_FROM_OUTSIDE = {"env", "trainer", "make", "evaluate", "input", "raw_input", "get_ipython", "exit", "quit"}
"""Unless the notebook makes them itself, these names stand for Kaggle's simulator, a person or IPython."""
_INTERACTS = {"get_last_callable", "mainloop", "set_mode", "upload", "mount"}


class Trials:
    """This sorts out the statements that play games, train, wait for a person or write files."""

    def __init__(self, flow: Flow, in_play: Collection[str]) -> None:
        """`in_play` names the functions and classes that the bot is known to use."""
        self._flow = flow
        makers = {
            each for each in flow.statements if _makes_environment(each) and "make" not in flow.definitions
        }
        own = {
            name
            for each in flow.statements
            if each not in makers and not isinstance(each, Import)
            for name in flow.binds[each]
        }
        self._outside = (_FROM_OUTSIDE - own).union(*(flow.binds[each] for each in makers))
        self._verdicts: dict[ast.AST, bool] = {}
        self.training: set[ast.stmt] = set()
        self.barred: set[ast.stmt] = set()
        """The statements that are left out even if the bot depends on them."""
        self.experiments: set[ast.stmt] = set()
        """The statements that may take long, and are left out unless the bot is known to depend on them."""
        # An environment is of use only for its configuration, which is all that the stand-in has.
        simulates = any(
            self._reaches_out(flow.definitions[name]) for name in in_play if name in flow.definitions
        )
        spoilt: set[str] = set()
        for each in flow.statements:
            if isinstance(each, Definition | Import):
                spoilt -= flow.binds[each]
                continue
            called = flow.called_by(each)
            names = [name_called(node) for node in ast.walk(each) if isinstance(node, ast.Call)]
            if any(map(_TRAINS.fullmatch, names)) and not self._is_only_way(each):
                self.training.add(each)
            reaches_out = simulates if each in makers else any(map(self._reaches_out, [each, *called]))
            if reaches_out or each in self.training or flow.reads[each] & spoilt:
                self.barred.add(each)
                spoilt |= {name for name in flow.binds[each] if not self._is_set_before(name, each)}
            else:
                spoilt -= flow.binds[each]
            if any(_EXPERIMENTS.match(function.name) or _recurses(function) for function in called):
                self.experiments.add(each)

    def _is_only_way(self, statement: ast.stmt) -> bool:
        """Return whether training is how a variable gets a value at all, as in `table = train()`."""
        return isinstance(statement, ast.Assign) and not self._flow.alters[statement] - self._flow.libraries

    def _is_set_before(self, name: str, statement: ast.stmt) -> bool:
        earlier = self._flow.statements[: self._flow.place[statement]]
        return any(name in self._flow.binds[each] and each not in self.barred for each in earlier)

    def _reaches_out(self, code: ast.stmt) -> bool:
        if code not in self._verdicts:
            nodes = list(ast.walk(code))
            harmless = {n.value for n in nodes if isinstance(n, ast.Attribute) and n.attr == "configuration"}
            local = {node.arg for node in nodes if isinstance(node, ast.arg)}
            if isinstance(code, Definition):
                local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
            used = {
                n.id
                for n in nodes
                if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load) and n not in harmless
            }
            self._verdicts[code] = bool((used - local) & self._outside) or any(map(_acts_outside, nodes))
        return self._verdicts[code]


def _makes_environment(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(value=ast.Call() as call):
            return name_called(call) == "make" and "gym" not in ast.unparse(call.func)
    return False


def _acts_outside(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(value=ast.Name(id="sys"), attr="stdout" | "stdin", ctx=ast.Store()):
            return True
        case ast.Call(
            func=ast.Attribute(value=ast.Name(id="kaggle_environments" | "gym"), attr="make" | "evaluate")
        ):
            return True
        case ast.Call(func=ast.Name(id="open")):
            modes = [*node.args[1:2], *(each.value for each in node.keywords if each.arg == "mode")]
            return any(re.search("'[wax]", ast.unparse(each)) for each in modes)
        case ast.Call():
            return name_called(node) in _INTERACTS
    return False


def _recurses(function: ast.FunctionDef) -> bool:
    return any(
        isinstance(node, ast.Call) and name_called(node) == function.name != "__init__"
        for node in ast.walk(function)
    )
