"""This module judges which of several Python functions is meant as a Kaggle agent, without running any."""

import ast
from collections.abc import Iterable, Sequence

from arena.protocols.base import parsed
from arena.protocols.kaggle import could_be_agent, last_agent_among

FINAL_NAMES = ("my_agent", "agent", "act")
"""Kaggle's own examples give the finished agent one of these names."""


def agents_among(statements: Iterable[ast.stmt]) -> list[ast.FunctionDef]:
    """List the functions that could be a Kaggle agent, in the order in which each was last defined."""
    functions: dict[str, ast.FunctionDef] = {}
    for each in statements:
        if isinstance(each, ast.FunctionDef):
            functions.pop(each.name, None)
            functions[each.name] = each
    return list(filter(could_be_agent, functions.values()))


def mentioned_in(tree: ast.AST) -> set[str]:
    """Return the names used in some code, including attributes such as the `f` of `module.f`."""
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute))
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}


def gives_an_answer(function: ast.FunctionDef) -> bool:
    """Return whether the function has a `return` statement with a value."""
    return any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))


def _used_by(name: str, statements: Sequence[ast.stmt]) -> set[str]:
    """Return the names that a function uses, directly or through other definitions and assignments."""
    uses: dict[str, set[str]] = {}
    for each in statements:
        if isinstance(each, ast.FunctionDef | ast.ClassDef):
            uses[each.name] = mentioned_in(each)
        elif isinstance(each, ast.Assign | ast.AnnAssign):
            for target in each.targets if isinstance(each, ast.Assign) else [each.target]:
                for bound in mentioned_in(target):
                    uses.setdefault(bound, set()).update(mentioned_in(each))
    return reached({name}, uses)


def reached(names: Iterable[str], uses: dict[str, set[str]]) -> set[str]:
    """Return every name that `names` use, directly or not, where `uses` lists what each name uses directly.

    One of `names` is in the result only if it is itself used.
    """
    found: set[str] = set()
    waiting = list(names)
    while waiting:
        new = uses.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def only_tries_out(script: str, module: str) -> bool:
    """Return whether a script imports an agent from `module`, but would itself play a function that ignores
    it.
    """
    tree = parsed(script)
    if not (agents := agents_among(tree.body)):
        return False
    own = last_agent_among(tree.body) or agents[-1].name
    used, mentioned = _used_by(own, tree.body), mentioned_in(tree)
    imported = {node.name: node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    defined = {each.name for each in agents}
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for theirs in filter(gives_an_answer, agents_among(parsed(module).body)):
        name = imported.get(theirs.name, theirs.name)
        is_taken = theirs.name in imported or name in attributes or name in mentioned - defined
        is_helper = len(theirs.args.args) < 2 and "agent" not in theirs.name
        is_opponent = own in FINAL_NAMES and theirs.name not in FINAL_NAMES
        if is_taken and name not in used and not (is_helper or is_opponent):
            return True
    return False
