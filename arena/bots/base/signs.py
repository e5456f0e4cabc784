"""This module tells from a bot's files, without running them, which protocols it may speak."""

import ast
import re
from collections.abc import Sequence

from arena.bots.base.sources import once_a_file
from arena.files.paths import stem_of
from arena.protocols import ADAPTED, PROTOCOLS
from arena.protocols.base import Code, parsed
from arena.protocols.kaggle import could_be_agent

_READS_INPUT = re.compile(rb"\binput\s*\(|\bstdin\b|\bopen\(0\b|\bfileinput\b")
_KAGGLE_WORDS = re.compile(
    rb"(?i:kaggle)|\binarow\b|\bobs\w*(\.|\[[\"'])(mark|board)\b|\bobs\w*(: *\w+)?, *(conf|cfg)"
)
_HANDLES_AN_AGENT = re.compile(
    r"_|(load|save|train|test|eval\w*|create|make|build|get|init\w*|run|play|update|select|choose|setup)_"
)


def signs_in(files: Sequence[str]) -> list[str]:
    """Return the names of the protocols of which the files show signs. Give the main file first."""
    code = Code(files)
    return [name for name, protocol in PROTOCOLS.items() if protocol.has_signs(code)]


def firm_signs_in(files: Sequence[str]) -> list[str]:
    """Return those of `signs_in` that hold among a project's many files.

    Any project has a `load_agent(path)` or an `encode(observation)`, which in a lone file would be a sign of
    a Kaggle agent.
    """
    return [name for path in files for name in _firm_signs_of(path)]


@once_a_file
def _firm_signs_of(path: str) -> list[str]:
    return [name for name in signs_in([path]) if name != "kaggle" or _has_plain_agent(path)]


def _has_plain_agent(path: str) -> bool:
    if not (body := parsed(path).body) or _KAGGLE_WORDS.search(Code([path]).text):
        return True
    is_called_so = re.fullmatch(r"(?i)main|submission|bot|(my_?)?agent", stem_of(path))
    functions = [each for each in body if isinstance(each, ast.FunctionDef) and could_be_agent(each)]
    return any(
        is_called_so
        or each.name in ("agent", "my_agent", "act")
        or ("agent" in each.name and re.match("_?o", each.args.args[0].arg))
        for each in functions
        if not _HANDLES_AN_AGENT.match(each.name)
    )


def certain_protocol(files: Sequence[str]) -> str:
    """Return the name of the protocol if the files leave no doubt about it, and otherwise ""."""
    signs = signs_in(files)
    if ADAPTED in signs and all(PROTOCOLS[name].launcher_flags for name in signs):
        # A helper of a Kaggle agent may be called minimax. A course's game reads the keyboard.
        is_agent = len(signs) > 1 and re.search(
            rb"\.(mark|inarow)\b|[\"'](mark|inarow)[\"']", Code(files).text
        )
        if not is_agent:
            return ADAPTED
    if len(signs := [name for name in signs if name != ADAPTED]) != 1:
        return ""
    # A bot that is called as a function has no need to read its input, so one that does may speak anything.
    return "" if PROTOCOLS[signs[0]].launcher_flags and _READS_INPUT.search(Code(files).text) else signs[0]
