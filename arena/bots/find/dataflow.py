"""This module works out which global names each statement of a notebook reads, binds and alters.

It runs nothing. Where it cannot tell whether a call alters an object, it takes it that the call does.
"""

import ast
import builtins
import re
import symtable
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from arena.bots.find.agents import mentioned_in, reached

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom

_CHANGES = re.compile(
    r"append\w*|extend\w*|insert|add|update|pop\w*|remove|discard|clear|sort|reverse|fill|put|resize|eval|"
    r"(?:load|set|init|restore)\w*|(?:partial_)?fit(?:_\w+)?|learn|train|\w*seed|\w*[a-z]_"
)
"""A library's method of such a name alters its object, even if its result is used."""
_CHANGES_ARGUMENT = re.compile(r"shuffle|heap\w+|insort\w*|setattr|delattr|next")
_SETS_UP_LIBRARY = re.compile(r"\w*seed|set\w*|append|insert|extend|update")
_ONLY_LOOKS = re.compile(
    r"p?print\w*|display|(?:im)?show|render|plot\w*|hist|head|tail|describe|info|summary|close|help|"
    r"(?:save|dump|write|to_|assert)\w*|len|type|str|repr|sum|min|max|mean|keys|values|items|get|getsource|"
    r"predict|evaluate"
)
_PLOTTERS = ("plt", "sns", "pylab", "matplotlib", "logging")
_HANDS_BACK_PARTS = re.compile(r"enumerate|zip|reversed|iter|values|items|get|setdefault|reshape|ravel|view")
_BINDS_ANYTHING = {"exec", "globals", "get_ipython"}


class Flow:
    """A flow holds what each of a sequence of top-level statements does to the global names."""

    def __init__(self, statements: Sequence[ast.stmt]) -> None:
        self.statements = statements
        self.place = {each: place for place, each in enumerate(statements)}
        self.reads = {each: _globals_read(each) for each in statements}
        self.binds = {each: _bound_by(each) for each in statements}
        self.definitions = {each.name: each for each in statements if isinstance(each, Definition)}
        """The last definition of each function and class."""
        self.libraries = {
            name for each in statements for node in ast.walk(each) for name in imported_by(node)
        }
        self.uses = defaultdict[str, set[str]](set)
        """The names that any definition of a function or class reads."""
        self._functions = defaultdict[str, list[ast.FunctionDef]](list)
        self._methods = defaultdict[str, list[ast.FunctionDef]](list)
        self._owner: dict[ast.FunctionDef, ast.stmt] = {}
        for each in statements:
            if isinstance(each, Definition):
                self.uses[each.name] |= self.reads[each]
                self._index(each)
        self._altered_by = {function: set[str]() for function in self._owner}
        self.alters: dict[ast.stmt, set[str]] = {}
        """The names whose objects each statement may alter, or that it may bind through a call."""
        self._touching = defaultdict[str, list[ast.stmt]](list)

    def _index(self, definition: Definition) -> None:
        for each in definition.body if isinstance(definition, ast.ClassDef) else [definition]:
            if isinstance(each, ast.FunctionDef):
                self._owner[each] = definition
                (self._functions if each is definition else self._methods)[each.name].append(each)
                if each.name == "__init__":
                    self._functions[definition.name].append(each)

    def _trace_functions(self, ignoring: Collection[str]) -> None:
        """Find the parameters and globals that each function may set or alter, itself or through others."""
        nodes = {function: list(ast.walk(function)) for function in self._owner}
        has_grown = True
        while has_grown:
            has_grown = False
            for function, inside in nodes.items():
                declared = {name for node in inside if isinstance(node, ast.Global) for name in node.names}
                altered = self._altered_in(inside, ignoring)
                altered |= reached(altered, _aliases_in(inside)) | (declared & _stored_in(inside))
                own = _stored_in(inside) - declared - set(_parameters(function))
                has_grown |= bool(altered - own - self._altered_by[function])
                self._altered_by[function] |= altered - own

    def trace(self, ignoring: Collection[str]) -> None:
        """Fill in `alters`, without the effects of calling the functions named in `ignoring`."""
        self._trace_functions(ignoring)
        aliases: dict[str, set[str]] = {}
        undefined = set().union(*self.reads.values()).difference(*self.binds.values(), dir(builtins))
        for each in self.statements:
            nodes = [] if isinstance(each, ast.FunctionDef) else list(_run_at_once(each))
            own = _aliases_in(nodes)
            for name in self.binds[each]:
                aliases[name] = own.get(name, set())
            altered = self._altered_in(nodes, ignoring)
            if isinstance(each, Definition):
                altered &= self.reads[each]
            elif self.reads[each] & _BINDS_ANYTHING and not isinstance(each, ast.Assign | ast.For):
                altered |= undefined - _BINDS_ANYTHING
            elif "globals" in self.reads[each] or "exec" in self.reads[each]:
                altered |= undefined
            self.alters[each] = altered | reached(altered, aliases)
            for name in self.changes(each):
                self._touching[name].append(each)

    def changes(self, statement: ast.stmt) -> set[str]:
        """Return the global names that a statement may bind, or whose objects it may alter."""
        return self.binds[statement] | self.alters[statement]

    def called_by(self, statement: ast.stmt) -> list[ast.FunctionDef]:
        """List the notebook's functions and methods that a statement may call, directly or not."""
        found: dict[ast.FunctionDef, None] = {}
        waiting: list[ast.AST] = [statement]
        for code in waiting:
            for call in _calls_in(code):
                waiting += [each for each in self._callees(call) if each not in found]
                found |= dict.fromkeys(self._callees(call))
        return list(found)

    def needed_by(
        self, names: Iterable[str], barred: Collection[ast.stmt], *, with_overwritten: bool = False
    ) -> set[ast.stmt]:
        """Return the statements on which the final values of these names depend.

        A `barred` statement may be among them, but what it alone needs is not. A statement whose effect is
        overwritten before anything reads it counts only `with_overwritten`.
        """
        end = len(self.statements)
        needed: set[ast.stmt] = set()
        waiting = [(name, end) for name in names]
        seen = set(waiting)
        for name, place in waiting:
            for each in self._sources_of(name, place, barred, with_overwritten):
                needed.add(each)
                if each in barred:
                    continue
                # A function reads its globals when it is called, and an object may keep one to call later.
                when = {place, end} if isinstance(each, Definition) else set()
                when |= {end} if _defers(each) else set()
                when |= {self.place[each]} if not isinstance(each, ast.FunctionDef) else set()
                new = {(read, time) for read in self.reads[each] for time in when}
                new |= {(read, self.place[each]) for read in _read_by_header(each)}
                waiting += new - seen
                seen |= new
        return needed

    def _sources_of(
        self, name: str, place: int, barred: Collection[ast.stmt], with_overwritten: bool
    ) -> Iterator[ast.stmt]:
        touching = self._touching.get(name, [])
        for each in reversed(touching):
            if self.place[each] < place:
                yield each
                if _overwrites(each, name) and each not in barred and not with_overwritten:
                    break
        # What was made from an object may still hold it, as `Bot(net)` does when `net.load()` follows.
        for each in touching:
            if self.place[each] > place:
                if name in self.binds[each]:
                    break
                yield each

    def _callees(self, call: ast.Call) -> list[ast.FunctionDef]:
        if isinstance(call.func, ast.Name):
            return self._functions.get(call.func.id, [])
        if isinstance(call.func, ast.Attribute) and not _roots(call.func.value) & self.libraries:
            return self._methods.get(call.func.attr, [])
        return []

    def _altered_in(self, nodes: Iterable[ast.AST], ignoring: Collection[str]) -> set[str]:
        altered: set[str] = set()
        discarded = set()
        for node in nodes:
            match node:
                case ast.Expr(value=value):
                    discarded.add(value)
                case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
                    altered |= _roots(node)
                case ast.AugAssign(target=target):
                    altered |= _roots(target)
                case ast.Call() if name_called(node) not in ignoring:
                    for function in self._callees(node):
                        altered |= self._altered_by_call(node, function)
                    if not self._callees(node) or _CHANGES.fullmatch(name_called(node)):
                        altered |= self._altered_by_library(node, node in discarded)
        return altered

    def _altered_by_call(self, call: ast.Call, function: ast.FunctionDef) -> set[str]:
        parameters, altered = _parameters(function), self._altered_by[function]
        arguments: list[ast.expr] = list(call.args)
        is_static = any(name == "staticmethod" for each in function.decorator_list for name in _roots(each))
        if self._owner[function] is not function and not is_static:
            arguments.insert(0, call.func.value if isinstance(call.func, ast.Attribute) else ast.Constant(0))
        given = [
            *zip(parameters, arguments, strict=False),
            *((each.arg, each.value) for each in call.keywords),
        ]
        through = {root for name, value in given if name in altered for root in _roots(value)}
        return through | altered.difference(parameters)

    def _altered_by_library(self, call: ast.Call, is_discarded: bool) -> set[str]:
        name = name_called(call)
        owners = _roots(call.func.value) if isinstance(call.func, ast.Attribute) else set()
        altered = {root for each in call.keywords if each.arg == "out" for root in _roots(each.value)}
        # A call whose result is thrown away was made for what it does.
        acts = is_discarded and not _ONLY_LOOKS.fullmatch(name) and owners.isdisjoint(_PLOTTERS)
        if owners - self.libraries:
            return altered | (owners if acts or _CHANGES.fullmatch(name) else set())
        if call.args and (acts or _CHANGES_ARGUMENT.fullmatch(name)):
            altered |= _roots(call.args[0]) - self.libraries - self.definitions.keys()
        return altered | (owners if _SETS_UP_LIBRARY.fullmatch(name) else set())


def name_called(call: ast.Call) -> str:
    """Return the name of the function or method that is called, or "" if it has none."""
    return getattr(call.func, "id", "") or getattr(call.func, "attr", "")


def imported_by(node: ast.AST) -> list[str]:
    """Return the names that a node binds if it is an import."""
    names = node.names if isinstance(node, Import) else []
    return [each.asname or each.name.partition(".")[0] for each in names]


def _calls_in(code: ast.AST) -> list[ast.Call]:
    return [node for node in ast.walk(code) if isinstance(node, ast.Call)]


def _parameters(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)]


def _roots(node: ast.AST) -> set[str]:
    """Return the variables whose objects an expression may be, or be part of: `net` for `net.w[0]`."""
    match node:
        case ast.Name(id=name):
            return {name}
        case ast.Attribute(value=value) | ast.Subscript(value=value) | ast.Starred(value=value):
            return _roots(value)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            return set().union(*map(_roots, parts))
        case ast.Call(func=ast.Attribute(value=value, attr=name)):
            return set() if "copy" in name or name == "clone" else _roots(value)
        case ast.Call(func=ast.Name(id=name), args=parts) if _HANDS_BACK_PARTS.fullmatch(name):
            return set().union(*map(_roots, parts))
    return set()


def _aliases_in(nodes: Iterable[ast.AST]) -> dict[str, set[str]]:
    """Map each variable to those whose objects it may share, as `for row in TABLE` makes `row` do."""
    aliases = defaultdict[str, set[str]](set)
    for node in nodes:
        match node:
            case ast.Assign(targets=targets, value=value):
                pass
            case ast.For(target=target, iter=value) | ast.comprehension(target=target, iter=value):
                targets = [target]
            case _:
                continue
        if not isinstance(value, ast.Call) or _HANDS_BACK_PARTS.fullmatch(name_called(value)):
            names = _stored_in(inner for each in targets for inner in ast.walk(each))
            for name in names:
                aliases[name] |= _roots(value) | (names - {name} if len(targets) > 1 else set())
    return aliases


def _stored_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}


def _run_at_once(statement: ast.stmt) -> Iterator[ast.AST]:
    """Yield a statement's nodes, each before those inside it, without the insides of functions."""
    waiting: list[ast.AST] = [statement]
    for node in waiting:
        yield node
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def _bound_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, Definition):
        return {statement.name}
    nodes = list(_run_at_once(statement))
    inner = {each for node in nodes if isinstance(node, ast.comprehension) for each in ast.walk(node.target)}
    names = _stored_in(node for node in nodes if node not in inner)
    names |= {node.name for node in nodes if isinstance(node, Definition)}
    return names.union(*map(imported_by, nodes))


def _overwrites(statement: ast.stmt, name: str) -> bool:
    """Return whether a statement is sure to bind a name, whatever it was bound to before."""
    if isinstance(statement, ast.Assign):
        return name in _stored_in(node for each in statement.targets for node in ast.walk(each))
    return isinstance(statement, Definition) and statement.name == name


def _defers(statement: ast.stmt) -> bool:
    return any(isinstance(node, Definition | ast.Lambda) for node in _run_at_once(statement))


def _read_by_header(statement: ast.stmt) -> set[str]:
    """Return the names that are read as a function is defined, for its decorators and default values."""
    if not isinstance(statement, ast.FunctionDef):
        return set()
    parts = (*statement.decorator_list, statement.args)
    return {node.id for each in parts for node in ast.walk(each) if isinstance(node, ast.Name)}


def _set_before_use(block: Sequence[ast.stmt]) -> set[str]:
    """Return the names that a block binds before it reads them, such as the variable of a loop."""
    fresh: set[str] = set()
    seen: set[str] = set()
    for each in block:
        heads: list[ast.expr]
        body: list[ast.stmt]
        match each:
            case ast.Assign(targets=targets, value=value):
                heads, body = [value], []
            case ast.For(target=target, iter=value, body=body):
                heads, targets = [value], [target]
            case ast.With(items=items, body=body):
                heads = [item.context_expr for item in items]
                targets = [item.optional_vars for item in items if item.optional_vars]
            case _:
                heads, targets, body = [], [], []
        seen = seen.union(*map(mentioned_in, heads))
        fresh |= (
            _stored_in(node for part in targets for node in ast.walk(part)) | _set_before_use(body)
        ) - seen
        seen |= mentioned_in(each)
    return fresh


def _globals_read(statement: ast.stmt) -> set[str]:
    """Return the global names whose earlier values a statement uses. A parameter hides a global."""
    try:
        with warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(ast.unparse(statement), "cell", "exec")
    except (SyntaxError, RecursionError):
        return mentioned_in(statement)
    names = {each.get_name() for each in top.get_symbols() if each.is_referenced()}
    tables = top.get_children()
    for table in tables:
        names |= {each.get_name() for each in table.get_symbols() if each.is_global()}
        tables += table.get_children()
    for node in () if isinstance(statement, Definition) else _run_at_once(statement):
        if isinstance(node, ast.AugAssign | ast.Delete):
            names |= _stored_in(ast.walk(node))
    return names - _set_before_use([statement])
