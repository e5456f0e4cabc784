"""Right answers prove how a call sees the board, but not that it is the project's bot as its author runs it.

This module finds in the source what the positions cannot show: set-up that an adapter would leave out, and
other calls that may be the real bot.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from arena.sdk.search.project import Call, Project, snake

_SETS_UP = re.compile(
    r"load|init|setup|set_up|train|fit|read|prepare|tune|learn|build|precomp|restore|weights"
)
_NOT_KNOWLEDGE = re.compile(
    r"board|grid|turn|player|winner|over|canvas|screen|button|label|root|window|state|move"
)
"""Set-up that writes only variables like these starts a game or a window, which the adapter does in its
place.
"""
_CHANGES = re.compile(r"update|append|extend|add|fit|load\w*")
_LEARNED = re.compile(r"(^|_)(n?net(work)?|nn|model|weights|checkpoint|q_?table)$")
_LESSER = re.compile(
    r"fallback|baseline|(^|[_/. ])old|backup|opponent|sample|example|evaluat(e|ion)\.py|dummy|naive"
)


def missing_set_up(project: Project, call: Call, mentioned: str) -> str:
    """Say what the project does to set this call up and the adapter does not, or return "" if nothing.

    `mentioned` is the adapter's source.
    """
    makers = [each for each in project.calls if each.name == "__init__" and f"{each.owner}(" in mentioned]
    used = {each for start in (call, *makers) for each in project.reached_from(start)}
    read = {word for each in project.reached_from(call) for word in each.mentions}
    files = project.imported_by(call.file)
    at_load = {word for file in files for word in _called_at_load(project.trees[file])}
    for each in project.calls:
        is_own = each.file in files and each.owner in ("", call.owner)
        if is_own and each not in used and _SETS_UP.search(snake(each.name)) and each.name not in at_load:
            variables = {
                word for word in _written_by(each, project) if not _NOT_KNOWLEDGE.search(snake(word))
            }
            if variables & read and f".{each.name}(" not in mentioned:
                return (
                    f"{each.signature} sets {min(variables & read)}, which the bot reads, and was not called"
                )
    for attribute in _set_from_outside(project, call.owner):
        if attribute in read and not _NOT_KNOWLEDGE.search(snake(attribute)):
            return (
                f"the project sets the attribute {attribute} of its {call.owner}, which was left as it starts"
            )
    for each in (call, *makers):
        given = {name for tree in project.trees.values() for name in _learned_arguments(each, tree)}
        if left_out := given - set(_learned_arguments(each, ast.parse(mentioned))):
            return f"the project gives {each.signature} its {min(left_out)}, which was left out"
    return ""


def _learned_arguments(call: Call, tree: ast.Module) -> Iterator[str]:
    """Yield each parameter for a network or the like to which some code gives a value, other than None.

    A search that is given no network often falls back on random play-outs, and is then another bot.
    """
    parameters = [each.arg for each in call.node.args.args if each.arg not in ("self", "cls")]
    called = call.owner if call.name == "__init__" else call.name
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _name_called(node) == called:
            pairs = [*zip(parameters, node.args), *((each.arg or "", each.value) for each in node.keywords)]
            for name, value in pairs:
                if _LEARNED.search(snake(name)) and ast.unparse(value) != "None":
                    yield name


def rivals_of(project: Project, proven: Call, others: Sequence[Call]) -> list[Call]:
    """List those of the `others`, which are not proven, that may be the project's real bot."""
    own, is_used = project.reached_from(proven), project.is_used(proven)
    found = []
    for each in others:
        gives_a_result = any(isinstance(node, ast.Return) and node.value for node in ast.walk(each.node))
        if each in own or not (project.is_named_as_a_bot(each) and gives_a_result):
            continue
        # What only hands the position on to a search is the same bot, and so is a method beside that search.
        is_same_bot = project.reaches(each, proven) or (proven.owner and each.owner == proven.owner)
        if not (is_same_bot and is_weighty(project, proven)) and (
            project.is_used(each) or not is_used or not is_weighty(project, proven)
        ):
            found.append(each)
    return [
        each
        for each in found
        if not any(project.reaches(other, each) for other in found if not project.reaches(each, other))
    ]


def is_weighty(project: Project, call: Call) -> bool:
    """Whether a call searches ahead, under a name that does not mark it as a stand-in for the real bot."""
    searches = any(
        _recurses(each) or project.is_named_as_a_search(each) for each in project.reached_from(call)
    )
    return searches and not _LESSER.search(snake(f"{call.file} {call.owner} {call.name}"))


def _name_called(node: ast.Call) -> str:
    """Return the name of the function or method that a call names, or "" if it calls something else."""
    return getattr(node.func, "id", getattr(node.func, "attr", ""))


def _recurses(call: Call) -> bool:
    """Whether a function, or one that is defined inside it, calls itself."""
    return any(
        _name_called(node) == inner.name
        for inner in ast.walk(call.node)
        if isinstance(inner, ast.FunctionDef)
        for node in ast.walk(inner)
        if isinstance(node, ast.Call)
    )


def _called_at_load(tree: ast.Module) -> Iterator[str]:
    """Yield the names of whatever a file calls as it is imported."""
    for statement in tree.body:
        is_guard = isinstance(statement, ast.If) and "__name__" in ast.dump(statement.test)
        if not (is_guard or isinstance(statement, ast.FunctionDef)):
            parts = (
                [each for each in statement.body if not isinstance(each, ast.FunctionDef)]
                if isinstance(statement, ast.ClassDef)
                else [statement]
            )
            for node in (node for part in parts for node in ast.walk(part) if isinstance(node, ast.Call)):
                yield _name_called(node)


def _written_by(call: Call, project: Project) -> set[str]:
    """Return the attributes of `self`, and the module's variables, that a function assigns to or alters."""
    statements = project.trees[call.file].body
    at_top = {
        node.id
        for each in statements
        if isinstance(each, (ast.Assign, ast.AnnAssign))
        for node in ast.walk(each)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    written = set()
    for node in ast.walk(call.node):
        if isinstance(node, ast.Global):
            written |= set(node.names)
        is_stored = isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store)
        if is_stored or (isinstance(node, ast.Attribute) and _CHANGES.fullmatch(node.attr)):
            words = re.match(r"(\w+)(?:\.(\w+))?", ast.unparse(node))
            if words and words[1] == "self" and words[2] and (is_stored or words[0] != ast.unparse(node)):
                written.add(words[2])
            elif words and words[1] in at_top:
                written.add(words[1])
    return written


def _set_from_outside(project: Project, owner: str) -> Iterator[str]:
    """Yield each attribute that the project assigns on a variable which holds an object of the class
    `owner`.
    """
    holders = {
        name
        for name, values in project.constants.items()
        if any(
            isinstance(each, ast.Call) and ast.unparse(each.func).rpartition(".")[2] == owner
            for each in values
        )
    }
    for tree in project.trees.values() if owner else ():
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Attribute)
                and isinstance(node.ctx, ast.Store)
                and getattr(node.value, "id", "") in holders
            ):
                yield node.attr
