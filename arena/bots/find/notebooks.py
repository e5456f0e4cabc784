"""This module turns a notebook's cells into a bot's code, and says where that may not be what was meant."""

import ast
import re
import symtable
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.bots.find.agents import FINAL_NAMES, agents_among, gives_an_answer, mentioned_in, reached
from arena.text import listed, printable

WRITEFILE = re.compile(r"\A\s*%%(?:write)?file +(-a +|--append +)?(\S+) *\n")
_CELL_MAGIC = re.compile(r"\A\s*%%.*")
_TARGETS = r"[\w.\[\]()*, ]{1,200}= *"
_IPYTHON = [
    (re.compile(pattern, re.MULTILINE), python)
    for pattern, python in (
        (rf"^([ \t]*+(?:{_TARGETS})?)%time +(?=\S)", r"\1"),
        (r"^([ \t]*+)(?:[!%?](?:.*\\\n)*.*|[\w.*\[\]]++\?\??[ \t]*$)", r"\1pass"),
        (rf"^([ \t]*+{_TARGETS})[!%](?:.*\\\n)*.*", r"\1get_ipython()"),
    )
]
"""These patterns match each form of line that only IPython reads, with the Python that replaces it."""
_MOST_RETRIES = 20
_TRIES_THINGS_OUT = re.compile(r"\b(env|trainer|make|evaluate|input|open|sys\.stdout|utils|get_ipython)\b")
_TRAINS = re.compile(r"\b(fit|learn|train)\w*\(")
_DEFINES = re.compile(r"^[ \t]*+(?:(?:async )?def|class) +\w|\blambda\b", re.MULTILINE)
_DEFINES_AGENT = re.compile(r"\bdef +(?:\w*agent|\w+\(obs)|\bgetsource\b")
_SETS = re.compile(r"^[ \t]*+(\w+) *(?:[-+*/|]?=|[.\[])", re.MULTILINE)
_CHANGING_METHOD = re.compile(
    r"append|extend|insert|add|update|setdefault|pop|remove|clear|sort|reverse|fill|(?:load|set|init)\w*|"
    r"fit|learn|train"
)
_Definition = ast.FunctionDef | ast.ClassDef


class Reading(NamedTuple):
    """A reading records what was decided about a notebook. Cells are numbered from 1, counting text cells."""

    agent: str
    """The name of the function that plays, or empty if none was picked from the cells."""
    doubts: list[str]
    """Why the result may not be the bot that was meant, in sentences that follow the notebook's name."""
    left_out: list[int]
    """The numbers of the cells with code that does not play."""


def cells_named(numbers: Sequence[int]) -> str:
    """Name some cells for a message, as in `cell 2` or `cells 2 and 5`."""
    return f"{'cells' if len(numbers) > 1 else 'cell'} {listed([str(number) for number in numbers])}"


class Notebook:
    """This analyses the code in a notebook's cells, other than the cells that write a file."""

    def __init__(self, cells: dict[int, str]) -> None:
        self._last_write = max((number for number in cells if WRITEFILE.match(cells[number])), default=0)
        self._cell_of: dict[ast.stmt, int] = {}
        self._broken: dict[int, str] = {}
        for number, cell in cells.items():
            if WRITEFILE.match(cell):
                continue
            if (statements := _statements(cell)) is None:
                self._broken[number] = cell
            else:
                self._cell_of |= dict.fromkeys(statements, number)
        self._definitions = {each.name: each for each in self._cell_of if isinstance(each, _Definition)}
        self._reads = {each: _globals_read(each) for each in self._cell_of}
        self._uses = {name: self._reads[each] for name, each in self._definitions.items()}
        agents = [each.name for each in agents_among(self._cell_of)]
        likely = {name for name in agents if name in FINAL_NAMES} or set(agents[-1:])
        self._in_play = likely | reached(likely, self._uses)
        self._kept = set() if self._last_write else self._needed_statements()

    def definitions(self) -> str:
        """Return the notebook's code as one module, without the statements that only try things out."""
        return "\n\n".join(_as_played(each) for each in self._cell_of if each in self._kept) + "\n"

    def _needed_statements(self) -> set[ast.stmt]:
        kept = {
            each
            for each in self._cell_of
            if isinstance(each, _Definition | ast.Import | ast.ImportFrom) or _serves(each)
        }
        needed = {name for each in kept for name in self._reads[each]}
        for each in reversed(self._cell_of):
            if each not in kept and needed & self._changed_by(each) and self._is_safe(each, needed):
                kept.add(each)
                needed |= self._reads[each]
        return kept

    def _called_by(self, statement: ast.stmt) -> list[_Definition]:
        calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
        names = {each.id for each in calls if isinstance(each, ast.Name)}
        return [self._definitions[name] for name in (names | reached(names, self._uses)) & self._uses.keys()]

    def _changed_by(self, statement: ast.stmt) -> set[str]:
        """Return the global names that a statement may set or alter, itself or through what it calls."""
        changed = _targets_in(statement)
        for each in self._called_by(statement):
            # An agent that is tried out fills its caches, which it does as well in play.
            if each.name not in self._in_play:
                changed |= _targets_in(each) & self._reads[each]
        return changed

    def _is_safe(self, statement: ast.stmt, needed: set[str]) -> bool:
        """Return whether a statement is an assignment, a loop or a call that can run as the bot starts."""
        if _TRIES_THINGS_OUT.search(text := ast.unparse(statement)):
            return False
        is_plain = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.For)
        if is_plain and needed & _targets_in(statement):
            return True
        if not (is_plain or isinstance(statement, ast.Expr)) or _TRAINS.search(text):
            return False
        return not any(_TRIES_THINGS_OUT.search(ast.unparse(each)) for each in self._called_by(statement))

    def _left_out(self) -> list[int]:
        cells = {cell for each, cell in self._cell_of.items() if each not in self._kept}
        return sorted(cells | self._broken.keys())

    def reading_of_definitions(self, agent: str) -> Reading:
        """Judge the module that `definitions` returns, in which the function `agent` plays unless that is
        empty.
        """
        served = [each for each in self._kept if _serves(each)]
        agent = "" if served else agent
        uses = {name: set(names) for name, names in self._uses.items()}
        for each in self._kept:
            for name in () if isinstance(each, _Definition) else self._changed_by(each):
                uses.setdefault(name, set()).update(self._reads[each])
        starts = {agent} if agent else {name for each in served for name in self._reads[each]} or set(uses)
        used = starts | reached(starts, uses)
        doubts = _for_broken(
            number
            for number, cell in self._broken.items()
            if _DEFINES.search(cell) or used.intersection(_SETS.findall(cell))
        )
        lost = [each for each in self._cell_of if each not in self._kept]
        if agent and (rivals := self._rivals(agent, used, lost)):
            doubts.append(
                f"plays its function {printable(agent, 80)}, but {listed(rivals)} could be the agent. "
                "Remove the others, or put the right one last and call it my_agent."
            )
        # A name that an import supplies is a library, whose settings are not the bot's own state.
        state = used - {name for each in self._kept for name in _imported_by(each)}
        changing = sorted({self._cell_of[each] for each in lost if state & self._changed_by(each)})
        if changing and (agent or served):
            doubts.append(
                f"plays without code in {cells_named(changing)} that may change the bot. "
                "Put the whole bot in a .py file."
            )
        return Reading(agent, doubts, self._left_out())

    def _rivals(self, agent: str, used: set[str], lost: Sequence[ast.stmt]) -> list[str]:
        """List the functions that could as well be the agent, unless the notebook shows which it means."""
        functions = {each.name: each for each in agents_among(self._cell_of)}
        # One that returns nothing is hardly the agent, even if it calls the others.
        answers = agent in functions and gives_an_answer(functions[agent])
        rivals = [name for name in functions if name != agent and not (answers and name in used)]
        if exported := [name for name in self._exported(self._cell_of) if name in (agent, *rivals)]:
            return [] if exported[-1] == agent else rivals
        if agent in FINAL_NAMES and agent in functions:
            later = list(functions)[list(functions).index(agent) :]
            rivals = [name for name in rivals if name in later]
        for each in lost:
            match each:
                case ast.Assign(targets=[ast.Name(id=name)], value=value) if name in FINAL_NAMES:
                    if isinstance(value, ast.Name) and value.id == agent:
                        rivals = []
                    elif isinstance(value, ast.Lambda) or self._reads[each] & self._uses.keys():
                        rivals.append(f"the {name} of cell {self._cell_of[each]}")
        return rivals

    def _exported(self, statements: Iterable[ast.stmt]) -> list[str]:
        """List in order the functions whose source the statements read with `getsource`, as to write a
        submission.
        """
        writers = {name for name, each in self._definitions.items() if "getsource" in mentioned_in(each)}
        return [
            node.id
            for each in statements
            if not isinstance(each, _Definition) and mentioned_in(each) & {"getsource", *writers}
            for node in ast.walk(each)
            if isinstance(node, ast.Name) and node.id in self._uses and node.id not in writers
        ]

    def reading_of_written(self, written: Sequence[ast.stmt]) -> Reading:
        """Judge a notebook that writes its bot to files, given the statements in those files.

        Only the cells after the last one that writes a file can cast doubt on them.
        """
        later = [each for each, cell in self._cell_of.items() if cell > self._last_write]
        known = {ast.dump(each) for each in written if isinstance(each, _Definition)}
        is_final = any(each.name in FINAL_NAMES for each in agents_among(written))
        names = [each.name for each in agents_among(later) if each.name in FINAL_NAMES or not is_final]
        rivals = [
            name
            for name in dict.fromkeys(names + self._exported(later))
            if ast.dump(self._definitions[name]) not in known
        ]
        doubts = _for_broken(
            number
            for number, cell in self._broken.items()
            if number > self._last_write and _DEFINES_AGENT.search(cell)
        )
        if rivals:
            own = [each.name for each in agents_among(written)]
            which = f" ({listed(own)})" if own else ""
            doubts.append(
                f"plays what it writes up to cell {self._last_write}{which}, but "
                f"{listed(rivals)} of another cell could be the agent. Remove the one that was not meant."
            )
        return Reading("", doubts, self._left_out())


def _for_broken(numbers: Iterable[int]) -> list[str]:
    if not (cells := list(numbers)):
        return []
    return [f"has a syntax error in {cells_named(cells)}, which may hold part of the bot. Mend or remove it."]


def _statements(cell: str) -> list[ast.stmt] | None:
    """Parse a cell as IPython would, and return its statements, or None if it has a real syntax error."""
    lines = textwrap.dedent(_CELL_MAGIC.sub("", cell.replace("\r\n", "\n"))).split("\n")
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        # Only a line that Python refuses is translated, as `% 7` or `!= 0` may continue an expression.
        for _ in range(_MOST_RETRIES):
            try:
                return _parsed("\n".join(lines))
            except SyntaxError as error:
                at = min(error.lineno or 1, len(lines)) - 1
                if lines[at].endswith("\\") or (python := _as_python(lines[at])) == lines[at]:
                    break
                lines[at] = python
        return _parsed(_as_python("\n".join(lines)))
    return None


def _parsed(code: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(code)
    ast.unparse(tree)  # Code that is nested too deeply to be written out must fail here, with its cell.
    return tree.body


def _as_python(code: str) -> str:
    for pattern, python in _IPYTHON:
        code = pattern.sub(python, code)
    return code


def _as_played(statement: ast.stmt) -> str:
    """Return a statement's source.

    An import is allowed to fail, since it may be only for plots and trials.
    """
    text = ast.unparse(statement)
    if isinstance(statement, ast.Import | ast.ImportFrom) and "__future__" not in text:
        return f"try:\n    {text}\nexcept ImportError as error:\n    print(error)"
    return text


def _serves(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("serve(")


def _imported_by(statement: ast.AST) -> list[str]:
    names = statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else []
    return [each.asname or each.name.partition(".")[0] for each in names]


def _globals_read(statement: ast.stmt) -> set[str]:
    """Return the global names that a statement uses. A parameter that shadows a global does not count."""
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(ast.unparse(statement), "cell", "exec")
    except (SyntaxError, RecursionError):
        return mentioned_in(statement)
    names, tables = (
        {each.get_name() for each in top.get_symbols() if each.is_referenced()},
        top.get_children(),
    )
    for table in tables:
        names |= {each.get_name() for each in table.get_symbols() if each.is_global()}
        tables += table.get_children()
    return names | (_targets_in(statement) if isinstance(statement, ast.AugAssign) else set())


def _targets_in(statement: ast.stmt) -> set[str]:
    """Return the names that a statement defines, imports, assigns to or alters in place."""
    names = set()
    for node in ast.walk(statement):
        if isinstance(node, _Definition) and node is not statement:
            names.add(node.name)
        names.update(_imported_by(node))
        target: ast.AST | None = node if isinstance(getattr(node, "ctx", None), ast.Store) else None
        match node:
            case ast.Call(func=ast.Attribute(value=owner, attr=method)) if _CHANGING_METHOD.fullmatch(method):
                target = owner
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return names
