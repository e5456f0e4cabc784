"""This module works out, without running a notebook, which files its cells write and what is in them."""

import ast
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.bots.find.cells import Cell
from arena.bots.find.dataflow import Flow, name_called

_WORKING_FOLDER = re.compile(r"\A(?:/kaggle/working/|/content/(?!drive/)|\./)+")
_ELSEWHERE = re.compile(r"/|~|[A-Za-z]:")
_MOST_STEPS = 2_000_000
_MOST_CHARACTERS = 300_000_000
"""Beyond this many nodes followed in loops and calls, or characters joined, values count as unknown."""
_DEEPEST_CALL = 4


class Written(NamedTuple):
    """This describes a file as the notebook leaves it."""

    text: str | None
    """What it holds, or None if only running the notebook would tell."""
    cell: int
    """The number of the last cell that writes to it."""
    exported: tuple[str, ...] = ()
    """The functions and classes that it consists of, if it holds nothing but their `inspect.getsource`."""
    statement: ast.stmt | None = None
    """The last statement that writes to it, or None if `%%writefile` does."""


class _Text(NamedTuple):
    """This is a string that the notebook's code makes."""

    text: str
    exported: tuple[str, ...] = ()
    is_only_source: bool = False


class _Handle(NamedTuple):
    path: str


class _Path(NamedTuple):
    path: str


_Scope = dict[str, object]
"""A scope has the known value of each variable. None stands for a value that is not known."""


def written_files(cells: Sequence[Cell], flow: Flow) -> dict[str, Written]:
    """Return by name the files of `%%writefile` cells, and the Python files that the code writes."""
    writer = _Writer()
    for cell in cells:
        writer.cell, writer.statement = cell, None
        if cell.writes:
            writer.write(writer.open(cell.writes.path, cell.writes.appends), _Text(cell.writes.text))
        for each in cell.statements:
            writer.statement = each
            for name in flow.alters[each]:
                if isinstance(writer.variables.get(name), list | int | float):
                    writer.pending.add(name)
            with suppress(RecursionError):
                writer.run([each], writer.variables, 0)
            writer.variables |= dict.fromkeys(writer.pending)
            writer.pending.clear()
    return writer.files


class _Writer:
    """This follows the few operations with which notebooks build a string and write it to a file."""

    cell: Cell
    statement: ast.stmt | None

    def __init__(self) -> None:
        self.files: dict[str, Written] = {}
        self.variables: _Scope = {}
        self.pending: set[str] = set()
        """The variables that the current statement alters in ways that are not followed."""
        self._contents: dict[str, _Text | None] = {}
        self._steps = self._characters = 0

    def _join(self, parts: Sequence[object]) -> _Text | None:
        texts = [each for each in parts if isinstance(each, _Text)]
        self._characters += sum(len(each.text) + 100 * len(each.exported) for each in texts)
        if len(texts) < len(parts) or self._characters > _MOST_CHARACTERS:
            return None
        return _Text(
            "".join(each.text for each in texts),
            tuple(name for each in texts for name in each.exported),
            all(each.is_only_source or not each.text.strip() for each in texts),
        )

    def _can_afford(self, code: ast.AST, times: int = 1) -> bool:
        self._steps += times * sum(1 for _ in ast.walk(code)) if self._steps <= _MOST_STEPS else 0
        return self._steps <= _MOST_STEPS

    def open(self, path: str, appends: bool) -> _Handle:
        path = _WORKING_FOLDER.sub("", path)
        handle = _Handle(path.rpartition("/")[2] if _ELSEWHERE.match(path) else path)
        if not appends or handle.path not in self._contents:
            self._contents[handle.path] = _Text("")
        return handle

    def write(self, handle: _Handle, text: object) -> None:
        whole = self._join([self._contents[handle.path], text])
        self._contents[handle.path] = whole
        exported = whole.exported if whole and whole.is_only_source else ()
        self.files[handle.path] = Written(whole and whole.text, self.cell.number, exported, self.statement)

    def run(self, block: Sequence[ast.stmt], scope: _Scope, depth: int) -> object:
        """Follow a block of statements, and return the value of a `return` among them, if it is known."""
        for each in block:
            match each:
                case ast.FunctionDef() | ast.ClassDef():
                    scope[each.name] = each
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    scope[name] = self._value(value, scope, depth)
                case ast.AugAssign(target=ast.Name(id=name), op=ast.Add(), value=value):
                    scope[name] = self._join([scope.get(name), self._value(value, scope, depth)])
                case ast.Expr(value=value):
                    self._value(value, scope, depth)
                case ast.Return(value=ast.expr() as value):
                    return self._value(value, scope, depth)
                case ast.With(items=items, body=body):
                    for item in items:
                        opened = self._value(item.context_expr, scope, depth)
                        if isinstance(item.optional_vars, ast.Name):
                            scope[item.optional_vars.id] = opened
                    self.run(body, scope, depth)
                case ast.Try(body=body):
                    self.run(body, scope, depth)
                case ast.For(target=ast.Name(id=name), iter=values, body=body) if isinstance(
                    known := self._value(values, scope, depth), list
                ) and self._can_afford(each, len(known)):
                    for item in known:
                        scope[name] = item
                        self.run(body, scope, depth)
                case _:
                    self._run_in_doubt(each, scope, depth)
        return None

    def _run_in_doubt(self, statement: ast.stmt, scope: _Scope, depth: int) -> None:
        """Follow a statement that may run any number of times, so that what it sets or writes is unknown."""
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        unknown = dict.fromkeys(node.id for node in names if not isinstance(node.ctx, ast.Load))
        before = dict(self.files)
        scope |= unknown
        if isinstance(statement, ast.If | ast.For | ast.While):
            self.run([*statement.body, *statement.orelse], scope, depth)
        scope |= unknown
        for path, file in self.files.items():
            if file is not before.get(path) and not file.exported:
                self._contents[path], self.files[path] = None, file._replace(text=None)

    def _value(self, node: ast.expr, scope: _Scope, depth: int) -> object:
        match node:
            case ast.Constant(value=str(text)):
                return _Text(text)
            case ast.Constant(value=int(number) | float(number)):
                return number
            case ast.Name(id=name):
                return scope.get(name, self.variables.get(name))
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return [self._value(each, scope, depth) for each in parts]
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self._join([self._value(left, scope, depth), self._value(right, scope, depth)])
            case ast.JoinedStr(values=parts):
                return self._join([self._value(each, scope, depth) for each in parts])
            case ast.FormattedValue(value=value, conversion=-1, format_spec=None):
                return _as_text(self._value(value, scope, depth))
            case ast.ListComp(elt=part, generators=[loop]) | ast.GeneratorExp(elt=part, generators=[loop]):
                items = self._value(loop.iter, scope, depth)
                is_plain = isinstance(items, list) and not loop.ifs and self._can_afford(part, len(items))
                if isinstance(items, list) and isinstance(loop.target, ast.Name) and is_plain:
                    return [self._value(part, scope | {loop.target.id: item}, depth) for item in items]
            case ast.Call():
                return self._call(node, scope, depth)
        return None

    def _call(self, call: ast.Call, scope: _Scope, depth: int) -> object:
        owner = self._value(call.func.value, scope, depth) if isinstance(call.func, ast.Attribute) else None
        arguments = [self._value(each, scope, depth) for each in call.args]
        keywords = {each.arg or "": self._value(each.value, scope, depth) for each in call.keywords}
        function = self._value(call.func, scope, depth) if isinstance(call.func, ast.Name) else None
        if isinstance(function, ast.FunctionDef):
            if depth >= _DEEPEST_CALL or not (_may_write(function) and self._can_afford(function)):
                self._lose_track(arguments, keywords)
                return None
            names, defaults = [each.arg for each in function.args.args], function.args.defaults
            inner: _Scope = dict.fromkeys(names)
            inner |= zip(names[::-1], [self._value(each, {}, depth) for each in defaults[::-1]], strict=False)
            return self.run(
                function.body, inner | dict(zip(names, arguments, strict=False)) | keywords, depth + 1
            )
        match name_called(call), owner, arguments:
            case "getsource", _, [ast.FunctionDef() | ast.ClassDef() as definition]:
                return _Text(ast.unparse(definition) + "\n", (definition.name,), is_only_source=True)
            case "dedent", _, [_Text() as text]:
                return text._replace(text=textwrap.dedent(text.text))
            case "strip" | "lstrip" | "rstrip" as method, _Text() as text, []:
                return text._replace(text=getattr(text.text, method)())
            case "join", _Text(), [list(parts)]:
                return self._join([each for part in parts for each in (owner, part)][1:])
            case "str", None, [value]:
                return _as_text(value)
            case "Path", _, [_Text(text=path)]:
                return _Path(path)
            case "write_text", _Path(path=path), [text, *_] if path.endswith(".py"):
                self.write(self.open(path, appends=False), text)
            case ("open", _Path(path=path), _) | ("open", None, [_Text(text=path) | _Path(path=path), *_]):
                given = [
                    *call.args[0 if owner else 1 :][:1],
                    *(k.value for k in call.keywords if k.arg == "mode"),
                ]
                if (mode := self._mode(given, scope, depth)) and path.endswith(".py"):
                    return self.open(path, appends=mode == "a")
            case "write", _Handle() as handle, [text]:
                self.write(handle, text)
            case "writelines", _Handle() as handle, [parts]:
                self.write(handle, self._join(parts) if isinstance(parts, list) else parts)
            case "print", None, _ if isinstance(file := keywords.get("file"), _Handle):
                self.write(file, self._join([*arguments, _Text("\n")]) if len(arguments) < 2 else None)
            case _:
                self._lose_track(arguments, keywords)
        return None

    def _lose_track(self, arguments: Sequence[object], keywords: _Scope) -> None:
        """Take it that a call which is not followed, such as `json.dump`, writes to the files it is given."""
        for each in (*arguments, *keywords.values()):
            if isinstance(each, _Handle):
                self.write(each, None)

    def _mode(self, given: Sequence[ast.expr], scope: _Scope, depth: int) -> str:
        """Return `a` or `w` for a mode of `open` that appends or writes, and otherwise ""."""
        # Kaggle's own example has `"a" if os.path.exists(file) else "w"`, which comes to appending.
        parts = [
            part
            for each in given
            for part in ([each.body, each.orelse] if isinstance(each, ast.IfExp) else [each])
        ]
        modes = "".join(
            each.text for part in parts if isinstance(each := self._value(part, scope, depth), _Text)
        )
        return "a" if "a" in modes else "w" if "w" in modes or "x" in modes else ""


def _may_write(function: ast.FunctionDef) -> bool:
    calls = (name_called(node) for node in ast.walk(function) if isinstance(node, ast.Call))
    return any(re.search("open|write|getsource|save|export|submi", name) for name in calls)


def _as_text(value: object) -> _Text | None:
    """Return what `str` makes of a string, a number or a flat list of numbers."""
    parts = value if isinstance(value, list) else [value]
    if all(isinstance(each, int | float) for each in parts):
        return _Text(str(value))
    return value if isinstance(value, _Text) else None
