"""This module reads a project's Python source, without running it, for signs of how its bot is called."""

from __future__ import annotations

import ast
import os
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

MOST_FILES = 400
LARGEST_FILE = 1 << 20

_MOVES = re.compile(
    r"(best|next|get|choose|select|pick|find|decide|compute|calc\w*|make|take|ai|bot|cpu|computer|agent|smart|"
    r"optimal|suggest|determine|generate|predict)\w*(move|action|col|column|play|turn|step)|"
    r"(^|_)(agent|bot|ai|act|think|decide|decision|choose|strategy)($|_)"
)
_SEARCHES = re.compile(
    r"mini?_?max|maximin|nega(max|scout)|alpha_?beta|mcts|monte|expecti|search|solve|uct$|pvs|mtd"
)
_MAY_MOVE = re.compile(r"play|move|turn|run$|compute|calculate|predict|best|pick|deepen|__call__")
_NEVER_MOVES = re.compile(
    r"valid|legal|possible|available|^_?(is|has|can|on|set|add|init)_|check|undo|unmake|draw|print|display|show|"
    r"train|learn|save|load|delete|remove|test|bench|human|user|input|random|rand_|count|order|sort|rollout|"
    r"playout|simulat|expand|backprop|update|reset|render|click|event|main|setup|child|winn|row|name|moves$|"
    r"actions$|cols$|columns$|game$|games$|loop|menu|last|plot|log_|self_?play|player$|create|build|switch|"
    r"type$|heuristic$|reward|value$|score$|eval$|optimi[sz]e|tree$|puct$"
)
_BOARD_WORDS = re.compile(r"board|grid|state|game|position")
_NOT_THE_BOT = re.compile(r"(^|[/_.-])(tests?|bench\w*|setup|conftest|docs?)([/_.-]|$)", re.IGNORECASE)
_A_COLUMN = re.compile(r"_?((col|column)(_?(idx|index|num|number|id))?|move|action)")


@dataclass(eq=False)
class Call:
    """A call is one function or method of the project, which may be the one that picks a move."""

    file: str
    """The file that defines it, by its name in the project."""
    owner: str
    """The name of its class, or empty for a plain function."""
    node: ast.FunctionDef
    mentions: set[str] = field(default_factory=set)
    """Every name and attribute that its body uses."""

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def title(self) -> str:
        """What the user calls it, such as `Agent.choose`."""
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def parameters(self) -> list[str]:
        return [each.arg for each in self.node.args.args if each.arg not in ("self", "cls")]

    @property
    def signature(self) -> str:
        return f"{self.title}({', '.join(self.parameters)})"


def snake(name: str) -> str:
    """Return a name in lower case with underscores, so that `getBestMove` is `get_best_move`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


class Project:
    """A project holds the parsed source of a bot's Python files."""

    def __init__(self, root: str, files: Sequence[str], *, has_own_folder: bool) -> None:
        self.root, self.has_own_folder = root, has_own_folder
        self.trees: dict[str, ast.Module] = {}
        """The syntax tree of each file that is valid Python, by its name in the project."""
        self.unreadable: dict[str, str] = {}
        """Why each other file could not be parsed."""
        self.calls: list[Call] = []
        self.classes: list[tuple[str, ast.ClassDef]] = []
        """Each class that a file defines at its top level, after the name of that file."""
        self.constants = defaultdict[str, list[ast.expr]](list)
        """The expressions that are assigned to each name or attribute, anywhere in the project."""
        self._reached: dict[Call, list[Call]] = {}
        self._sites = defaultdict[str, list[tuple[str, ast.Call]]](list)
        self._uses = defaultdict[str, list[tuple[str, int]]](list)
        for name in files[:MOST_FILES]:
            self._read(name)

    def likely_calls(self, files: Sequence[str]) -> list[Call]:
        """List the functions and methods of these files that may pick a move, the likeliest first."""
        scores = {call: self._likelihood(call) for call in self.calls if call.file in files}
        return sorted((call for call in scores if scores[call] > 0), key=lambda call: -scores[call])

    def is_used(self, call: Call) -> bool:
        """Whether any code of the project, other than the call itself and tests, names the call and its
        class.
        """
        inside = range(call.node.lineno, (call.node.end_lineno or 0) + 1)
        return all(
            any(file != call.file or line not in inside for file, line in self._uses[name])
            for name in filter(None, [call.name, call.owner])
        )

    def is_named_as_a_bot(self, call: Call) -> bool:
        """Whether a call's name alone says that it picks a move, so that the user would miss it."""
        name = snake(call.name)
        is_a_players_move = name in ("move", "play", "step") and re.search(
            "agent|player|bot|ai$", call.owner.lower()
        )
        return bool(_MOVES.search(name) or _SEARCHES.search(name) or is_a_players_move) and name[0] != "_"

    def is_named_as_a_search(self, call: Call) -> bool:
        """Whether a call or its class is named after a way of searching, such as minimax."""
        return bool(_SEARCHES.search(snake(f"{call.owner} {call.name}")))

    def reaches(self, caller: Call, callee: Call) -> bool:
        """Whether one call leads to another, directly or through others, as far as their names show."""
        return callee is not caller and callee in self.reached_from(caller)

    def reached_from(self, caller: Call) -> list[Call]:
        """List a call and all those that it leads to."""
        if caller not in self._reached:
            found = self._reached[caller] = [caller]
            for current in found:
                found += [
                    each for each in self.calls if self._calls_directly(current, each) and each not in found
                ]
        return self._reached[caller]

    def passed_to(self, name: str, position: int, keyword: str, within: Call | None = None) -> list[str]:
        """List the constants that the project passes for one parameter of `name`, as source, commonest first.

        Calls from `within` the function are left out, since its recursion says nothing of the first call.
        """
        found = Counter[str]()
        for file, site in self._sites[name]:
            if (
                within
                and file == within.file
                and within.node.lineno <= site.lineno <= (within.node.end_lineno or 0)
            ):
                continue
            given = [each.value for each in site.keywords if each.arg == keyword] or site.args[
                position : position + 1
            ]
            if given and (text := self.literal(given[0])):
                found[text] += 1
        return [text for text, _ in found.most_common()]

    def literal(self, node: ast.expr, hops: int = 3) -> str:
        """Return the source of the constant that an expression stands for, or "" if it is not constant."""
        if isinstance(node, (ast.Name, ast.Attribute)):
            name = node.id if isinstance(node, ast.Name) else node.attr
            values = (
                {self.literal(each, hops - 1) for each in self.constants.get(name, ())[:8]} if hops else {""}
            )
            return values.pop() if len(values) == 1 else ""
        try:
            text = repr(ast.literal_eval(node))
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return ""
        return text if len(text) <= 200 and not re.search(r"\binf\b|\bnan\b", text) else ""

    def imported_by(self, file: str) -> list[str]:
        """List a file and the project's files that it imports, directly or not, the nearest first."""
        found = [file]
        for current in found:
            words = set(_imported_words(self.trees[current]))
            found += [each for each in self.trees if each not in found and _module_word(each) in words]
        return found

    def _read(self, name: str) -> None:
        try:
            with open(os.path.join(self.root, name), "rb") as file, warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(file.read(LARGEST_FILE), name)
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            self.unreadable[name] = f"{type(error).__name__}: {error}"
            return
        self.trees[name] = tree
        for statement in tree.body:
            owner = statement.name if isinstance(statement, ast.ClassDef) else ""
            if isinstance(statement, ast.ClassDef):
                self.classes.append((name, statement))
            # A later definition of a name replaces an earlier one, as in a notebook's drafts.
            self.calls = [
                each
                for each in self.calls
                if (each.file, each.owner or each.name) != (name, getattr(statement, "name", ""))
            ]
            for each in statement.body if isinstance(statement, ast.ClassDef) else [statement]:
                if isinstance(each, ast.FunctionDef):
                    self.calls.append(Call(name, owner, each, {word for word, _ in _words(each)}))
        if not _NOT_THE_BOT.search(name):
            self._index(name, tree)

    def _index(self, name: str, tree: ast.Module) -> None:
        for word, line in _words(tree):
            self._uses[word].append((name, line))
        for node in ast.walk(tree):
            if isinstance(node, ast.Call):
                self._sites[_last_word(node.func)].append((name, node))
            elif isinstance(node, ast.AnnAssign) and node.value:
                self.constants[_last_word(node.target)].append(node.value)
            elif isinstance(node, ast.Assign):
                target, value = node.targets[0], node.value
                is_unpacked = isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
                for one, its_value in zip(target.elts, value.elts) if is_unpacked else [(target, value)]:  # type: ignore[attr-defined]
                    self.constants[_last_word(one)].append(its_value)

    def _calls_directly(self, caller: Call, callee: Call) -> bool:
        if callee.name not in caller.mentions:
            return False
        namesakes = [each for each in self.calls if each.name == callee.name and each is not caller]
        for is_nearer in (
            lambda each: (each.file, each.owner) == (caller.file, caller.owner),
            lambda each: each.owner in caller.mentions,
            lambda each: each.file == caller.file,
        ):
            namesakes = list(filter(is_nearer, namesakes)) or namesakes
        is_own_name = caller.name == callee.name and callee.owner not in caller.mentions
        return namesakes == [callee] and not is_own_name

    def _likelihood(self, call: Call) -> float:
        name, arguments = snake(call.name), call.node.args
        required = [snake(each) for each in call.parameters[: len(call.parameters) - len(arguments.defaults)]]
        is_recursive, searches = call.name in call.mentions, bool(_SEARCHES.search(name))
        if (
            (
                _NEVER_MOVES.search(name)
                and not (searches and not re.search("train|test|sim|child|node|generate|print|draw", name))
            )
            or (name.startswith("__") and name != "__call__")
            or _NOT_THE_BOT.search(call.file)
            or call.parameters == ["bot", "state", "turn"]  # This is an adapter that was written earlier.
            or re.search("human|random|test|tic_?tac", snake(call.owner))
            or (re.search("gui$|window", snake(call.owner)) and not (searches or _MOVES.search(name)))
            or call.mentions & {"input", "mainloop", "NotImplementedError"}
            or (any(map(_A_COLUMN.fullmatch, required)) and not searches)
            or any(_last_word(each) in ("property", "abstractmethod") for each in call.node.decorator_list)
        ):
            return 0
        uses_a_search = any(_SEARCHES.search(snake(each)) for each in call.mentions - {call.name})
        takes_a_board = any(_BOARD_WORDS.search(snake(each)) for each in call.parameters)
        by_name = 4 if _MOVES.search(name) else 3 if searches else 1.5 if _MAY_MOVE.search(name) else 0
        # The names may be in any language, but a search calls itself, and its caller is not far away.
        by_shape = is_recursive or any(
            each.name in each.mentions and each.name in call.mentions and each.file == call.file
            for each in self.calls
        )
        is_a_search = by_shape and call.parameters and not re.search("eval|score|heuristic", name)
        if not (by_name or is_a_search) or (name.startswith("_") and by_name < 3):
            return 0
        context = snake(f"{call.owner} {call.file}")
        in_a_bot = _SEARCHES.search(context) or re.search(r"agent|bot|ai\b|ai_|player|engine", context)
        bonus = 2 * (uses_a_search or by_shape) + takes_a_board + bool(in_a_bot) + self.is_used(call)
        return by_name + bonus - (1.5 if name.startswith("_") else 0) - 0.1 * len(required)


def _words(tree: ast.AST) -> Iterator[tuple[str, int]]:
    """Yield each name and attribute that the code reads, with its line."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            yield _last_word(node), node.lineno


def _last_word(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _imported_words(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for dotted in (getattr(node, "module", None) or "", *(each.name for each in node.names)):
                yield from dotted.split(".")


def _module_word(file: str) -> str:
    """Return the last word of the name by which a file is imported."""
    return os.path.basename(os.path.splitext(file)[0].removesuffix("/__init__"))
