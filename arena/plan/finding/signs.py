"""Telling a bot's protocol from the words in its files."""

import ast
import re
from collections.abc import Iterator, Sequence

from arena.plan.finding.languages import head_of, language_of
from arena.plan.finding.sources import LARGEST_READ_BYTES

_EVERY_FILE = {
    "ugi": (b"ugiok",),
    "uci": (b"uciok",),
    "theaigames": (b"place_disc", b"field_columns"),
    "riddles": (b"place_disc", b"field_width"),
}
_SDK_BOT = re.compile(rb"\barena(?:\.sdk\b| import sdk\b)")
_CODINGAME = re.compile(rb"""["']STEAL\b|(?i:opp_?previous_?action|num_?valid_?actions)""")
_READS_INPUT = re.compile(rb"\binput\s*\(|\bstdin\b|\bopen\(0\b|\bfileinput\b")
_OBSERVATIONS = ("obs", "observation")
_AGENT_NAME = re.compile(r"(?:\w*_)?agent(?:_\w*)?|act")
_KAGGLE_FIELDS = ("mark", "inarow", "remainingOverageTime", "actTimeout")

_Function = ast.FunctionDef | ast.Lambda


def signs_in(files: Sequence[str]) -> list[str]:
    """The protocols of which the files show signs. The main file comes first."""
    contents = [head_of(path, LARGEST_READ_BYTES) for path in files]
    text = b"\n".join(content for content in contents if b"\0" not in content[:512])
    signs = [
        protocol
        for protocol, words in _EVERY_FILE.items()
        if all(any(word in content for content in contents) for word in words)
    ]
    if "ugi" not in signs and _SDK_BOT.search(text) and re.search(rb"\bserve\b", text):
        signs.append("ugi")
    if _CODINGAME.search(text):
        signs.append("codingame")
    if files and language_of(files[0]) == "python" and any(map(_has_agent, files)):
        signs.append("kaggle")
    return signs


def certain_protocol(files: Sequence[str]) -> str:
    """The protocol, if the files leave no doubt; otherwise empty."""
    signs = signs_in(files)
    if len(signs) != 1:
        return ""
    # Nothing but Kaggle calls a function, so one that reads its input may speak anything.
    if signs == ["kaggle"] and any(_READS_INPUT.search(head_of(path, LARGEST_READ_BYTES)) for path in files):
        return ""
    return signs[0]


def overlooked_agent(path: str) -> str:
    """The function that is plainly the agent, in a file whose last callable could never be one."""
    definitions: dict[str, ast.FunctionDef | ast.ClassDef] = {}
    ends_with_definition = False
    for statement in _tree(path).body:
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
    if list(definitions.values())[-1] in callable_by_kaggle:
        return ""
    named = [each.name for each in callable_by_kaggle if _AGENT_NAME.fullmatch(each.name)]
    agents = named or [each.name for each in callable_by_kaggle if _takes_observation(each)]
    return agents[0] if len(agents) == 1 else ""


def _tree(path: str) -> ast.Module:
    from arena.plan.finding.python_sources import parsed

    return parsed(path, LARGEST_READ_BYTES)


def _has_agent(path: str) -> bool:
    if language_of(path) != "python":
        return False
    tree = _tree(path)
    if not tree.body:
        # It has a syntax error, or is too large to parse for the weights that it holds.
        return bool(re.search(rb"\bdef \w+\(obs(ervation)?\b", head_of(path, LARGEST_READ_BYTES)))
    if any(isinstance(node, ast.FunctionDef) and _AGENT_NAME.fullmatch(node.name) for node in tree.body):
        return True
    return any(isinstance(node, _Function) and _takes_observation(node) for node in ast.walk(tree))


def _takes_observation(function: _Function) -> bool:
    parameters = [each.arg for each in function.args.args if each.arg != "self"]
    if not 1 <= len(parameters) <= 2:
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
