"""This module lists the functions that a Java, C, C++ or JavaScript file defines, without a compiler.

It reads only as far as braces and headings, which is enough to suggest a call but not to prove one.
"""

import os
import re
from typing import NamedTuple

from arena.bots.base.sources import HEADER_SUFFIXES, code_of, language_of, once_a_file
from arena.files import head_of
from arena.files.paths import suffix_of

MAIN_MARK = "arena: a main for this bot"
"""A drafted main has these words in its first lines, by which it is known under any name."""
UNFINISHED = "This draft is not finished"
"""A drafted main has these words in the one statement that the user must replace."""
_LARGEST_READ = 500_000
"""A source of more characters than this is data or generated code, and is taken to define nothing."""
_LONGEST_HEADING = 400
_TYPE = re.compile(r"\b(class|struct|interface|enum|record|namespace)\s+(?:class\s+)?(\w+)([^=()]|\(.*\))*$")
_FUNCTION = re.compile(
    r"(?P<before>[^()=]*?)(?P<name>[\w$]+)\s*"
    r"(?:[=:]\s*(?:async\s*)?(?:function\s*[\w$]*\s*)?)?\((?P<parameters>.*?)\)"
    r"\s*(?:(?:const|noexcept|override|final)\s*)*(?:=>|->.*|throws [^()]*|:.*)?"
)
_KEYWORDS = {"if", "for", "while", "switch", "catch", "function", "return", "synchronized", "with", "async"}
_NOISE = re.compile(
    r"^[ \t]*#.*|\b(?:public|private|protected)[ \t]*:(?!:)|(?:@\w+|__declspec)(?:\([^()]*\))?", re.MULTILINE
)


class Call(NamedTuple):
    """A call is a function, method or constructor that a file defines."""

    path: str
    owner: str
    """The name of its class, or empty if it has none."""
    name: str
    before: str
    """The words before its name, such as `public static int`."""
    parameters: str


class Declared(NamedTuple):
    """This holds what one file defines."""

    calls: list[Call]
    types: dict[str, str]
    """The heading of each class or other type at the top of the file, by its name."""


def family_of(path: str) -> str:
    """Return "java", "cpp" or "javascript" if a main in that language can call the file, and otherwise ""."""
    if suffix_of(path) in (*HEADER_SUFFIXES, ".ipp", ".tpp") or language_of(path) == "c":
        return "cpp"
    return language if (language := language_of(path)) in ("java", "cpp", "javascript") else ""


def is_added_main(path: str) -> bool:
    """Return whether a file is a main that was written for the arena, to be built with a bot's own files."""
    if not family_of(path):
        return False
    if os.path.splitext(os.path.basename(path))[0] in ("ArenaMain", "arena_main"):
        return True
    return MAIN_MARK.encode() in head_of(path, 1000)


@once_a_file
def declared_in(path: str) -> Declared:
    """Return the functions and types that a source file defines."""
    found, code = Declared([], {}), code_of(path)
    code = _NOISE.sub(" ", code) if len(code) <= _LARGEST_READ else ""
    # A page's script often has all its functions inside one that runs when the page has loaded.
    looks_inside = family_of(path) == "javascript"
    scopes: list[str | None] = []  # Each is a type's name, "" for a namespace, or None for other braces.
    start = 0
    for mark in re.finditer("[{};]", code):
        text, start = code[max(start, mark.start() - _LONGEST_HEADING) : mark.start()], mark.end()
        if mark[0] == "}":
            del scopes[-1:]
        if mark[0] != "{":
            continue
        heading = " ".join((_last_statement(text) if looks_inside else text).split())
        if len(scopes) > 20 or (None in scopes and not looks_inside):
            scopes.append(None)
        elif heading == "extern" or heading == "namespace":
            scopes.append("")
        elif kind := _TYPE.search(heading):
            if kind[1] != "namespace" and not any(scopes):
                found.types[kind[2]] = heading
            scopes.append("" if kind[1] == "namespace" else kind[2])
        else:
            if (function := _FUNCTION.fullmatch(heading)) and function["name"] not in _KEYWORDS:
                before, owner = function["before"].strip(), (scopes[-1] if scopes else "") or ""
                if qualified := re.fullmatch(r"(.*?)(\w+)(?:<[^<>]*>)?(?:::|\.prototype\.)", before):
                    before, owner = qualified[1].strip(), qualified[2]
                found.calls.append(
                    Call(path, owner, function["name"], before, function["parameters"].strip())
                )
            scopes.append(None)
    return found


def _last_statement(text: str) -> str:
    """Return the last line of some JavaScript, with the lines before it that open its parentheses."""
    lines = text.strip().split("\n")
    statement = lines.pop()
    while lines and statement.count(")") > statement.count("("):
        statement = f"{lines.pop()} {statement}"
    return statement
