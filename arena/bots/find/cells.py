"""This module reads a notebook with nbformat, and parses its cells with IPython's transformer.

Neither library runs any of the notebook's code. Both are in the extra `notebook`.
"""

import ast
import json
import os
import re
import shlex
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from tokenize import TokenError
from typing import NamedTuple

from arena.bots.base.problems import unfit
from arena.errors import ArenaError, missing_extra
from arena.files import read_text
from arena.text import printable

LARGEST_NOTEBOOK = 100 << 20
MOST_STATEMENTS = 5000
"""A notebook may have this many cells, and this many statements at the top level of its cells."""
MOST_TRANSFORMED = 20_000_000
"""IPython reads a cell once for each of its own lines in it. It may read this many characters in all."""

_IPYTHON_LINE = re.compile(r"^[ \t]*+[!%?/,;]|= *+[!%]|\?[ \t]*+$", re.MULTILINE)
_CELL_MAGIC = re.compile(r"(?:[ \t]*+(?:#.*)?\n)*+[ \t]*+(%%.*)\n?")
"""This finds the line of a cell magic. Colab allows comments above it."""
_NOT_RUN_AS_PYTHON = ("bash", "sh", "script", "cmd", "html", "javascript", "js", "latex", "markdown", "svg")
_OWN_VARIABLES = ("timeit", "python", "python3")
"""The code under these cell magics sets no variable of the notebook."""
_UNPARSABLE = (SyntaxError, ValueError, RuntimeError, MemoryError, TokenError)


class WrittenFile(NamedTuple):
    """This is what a `%%writefile` cell writes."""

    path: str
    text: str
    appends: bool


class Cell(NamedTuple):
    """A cell is one of a notebook's code cells."""

    number: int
    """This is the cell's place in the notebook, from 1, counting text cells."""
    source: str
    statements: Sequence[ast.stmt] = ()
    is_broken: bool = False
    """Whether it has a syntax error, and so no statements."""
    writes: WrittenFile | None = None


def read_cells(path: str) -> list[Cell]:
    """Return a notebook's code cells. Raises `UnfitError` if it is damaged or too large.

    Raises a plain `ArenaError` if the libraries are missing, since that is no fault of the notebook.
    """
    name = os.path.basename(path)
    if not (find_spec("nbformat") and find_spec("IPython")):
        raise ArenaError(missing_extra(f"Reading {printable(name, 200)}", "nbformat and IPython", "notebook"))
    with warnings.catch_warnings(action="ignore"):
        sources = _sources(read_text(path, LARGEST_NOTEBOOK), name)
        work = sum(
            len(each) * len(_IPYTHON_LINE.findall(each)) for each in sources.values() if _is_mixed(each)
        )
        if work <= MOST_TRANSFORMED and len(sources) <= MOST_STATEMENTS:
            cells = [_read_cell(number, source) for number, source in sources.items()]
            if sum(len(cell.statements) for cell in cells) <= MOST_STATEMENTS:
                return cells
    raise unfit(
        "archive",
        f"{name} has more than {MOST_STATEMENTS:,} cells or statements, or too many of IPython's lines in "
        "long cells.",
        "Put the bot in a .py file.",
    )


def _sources(text: str, name: str) -> dict[int, str]:
    import nbformat

    try:
        document = json.loads(text)
        if "cells" in document:
            # Programs other than Jupyter omit these fields, and outputs are of no use here.
            cells = [{**cell, "metadata": {}, "outputs": [], "attachments": {}} for cell in document["cells"]]
            document = {"nbformat": 4, "metadata": {}, "cells": cells}
        notebook = nbformat.convert(nbformat.versions[document["nbformat"]].to_notebook_json(document), 4)
        return {
            number: re.sub(r"\r\n?", "\n", cell.source)
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "code"
        }
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, nbformat.ValidationError):
        raise unfit(
            "archive", f"{name} is damaged, or is no notebook.", "Download it again as .ipynb."
        ) from None


def _is_mixed(source: str) -> bool:
    """Return whether a cell has to go through IPython's transformer as a whole."""
    if not _IPYTHON_LINE.search(source) or re.match(r"\s*+%%(write)?file\b", source):
        return False
    with suppress(*_UNPARSABLE):
        return not ast.parse(source)
    return True


def _read_cell(number: int, source: str) -> Cell:
    code = source
    try:
        while header := _CELL_MAGIC.match(code):
            # IPython is given only the first line, as it would strip `>>>` from the text of a file.
            magic, arguments = _magic_in(_transformed(header[1]).body[0])
            code = code[header.end() :]
            if magic in ("writefile", "file"):
                words = shlex.split(arguments.replace("\\", "/"), comments=True)
                [path] = [word for word in words if word not in ("-a", "--append")]
                return Cell(number, source, writes=WrittenFile(path, code + "\n", len(words) > 1))
            if magic.lower() in (*_NOT_RUN_AS_PYTHON, *_OWN_VARIABLES):
                return Cell(number, source, ast.parse("get_ipython()").body)
        tree = _parse(code)
        ast.unparse(tree)  # Code that is nested too deeply to be written out must fail here, with its cell.
    except _UNPARSABLE:
        return Cell(number, source, is_broken=True)
    return Cell(number, source, [inner for each in tree.body for inner in _without_main_guard(each)])


def _parse(code: str) -> ast.Module:
    """Parse code as Python or, failing that, as IPython reads it."""
    with suppress(SyntaxError):
        return ast.parse(code)
    tree: ast.Module = _WithoutMagics().visit(_transformed(code))
    return ast.fix_missing_locations(tree)


def _transformed(code: str) -> ast.Module:
    from IPython.core.inputtransformer2 import TransformerManager

    return ast.parse(TransformerManager().transform_cell(code))


def _magic_in(node: ast.AST) -> tuple[str, str]:
    """Return the name and the arguments of the magic or shell command that IPython made into this call."""
    match node:
        case ast.Expr(value=value):
            return _magic_in(value)
        case ast.Call(
            func=ast.Attribute(value=ast.Call(func=ast.Name(id="get_ipython")), attr=method), args=arguments
        ):
            texts = [str(each.value) for each in arguments if isinstance(each, ast.Constant)]
            return (texts[0], texts[1]) if method.endswith("_magic") and len(texts) > 1 else ("!", "")
    return "", ""


class _WithoutMagics(ast.NodeTransformer):
    """This replaces `%time` by the code that it times, and by `pass` each magic that sets no variable."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        magic, arguments = _magic_in(node)
        if magic == "time" and arguments:
            return _parse(arguments).body or ast.Pass()
        return node if magic in ("", "run", "load", "store") else ast.Pass()

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        magic, arguments = _magic_in(node.value)
        if magic == "time":
            node.value = ast.parse(arguments, mode="eval").body
        return node


def _without_main_guard(statement: ast.stmt) -> list[ast.stmt]:
    """Return the statements under a main guard, which holds in a notebook, or else this one."""
    if isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'":
        return statement.body
    return [statement]
