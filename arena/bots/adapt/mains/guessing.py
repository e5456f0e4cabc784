"""This module writes the lines of a drafted main that bring in the bot, and that guess how to call it."""

import json
import os
import re
from typing import NamedTuple

from arena.bots.base.calls import Call
from arena.bots.base.sources import HEADER_SUFFIXES, code_of, included_by, java_package, text_of
from arena.files.paths import suffix_of

_ARGUMENTS = (
    ("height", "p.heights"),
    ("depth|plies", "6"),
    ("alpha|alf", "-1000000"),
    (r"\bbeta?\b", "1000000"),
    ("maximi[sz]", "true"),
    ("time|millis", "p.millis"),
    (r"char.*(\]\s*\[|<char>)|vector<char>", "p.rows(' ', 'X', 'O')"),
    (r"\]\s*\[|vector<.*vector<|^(board|grid|cells)$", "p.rows(0, p.me, p.opponent)"),
    (r"^(int )?\w*(player|side|turn|piece|colou?r)\w*$", "p.me"),
)
"""The usual argument for a parameter, by a pattern that its declaration matches."""
_SAFE_NAME = re.compile(r"[\w ./+()-]+")
_IS_MODULE = re.compile(r"^\s*(export\s|import\s[^(])|\bmodule\.exports\b|^exports\.", re.MULTILINE)


class Subject(NamedTuple):
    """A subject is the bot, or the class of bots, that a main is drafted for."""

    language: str
    call: Call | None
    """The likeliest call, if there is any."""
    names: dict[str, str]
    """The name that each source has in the bot's folder, by its path."""
    starter: list[str]
    """The paths of the starter code's sources."""
    is_for_many: bool


def preamble_for(subject: Subject) -> list[str]:
    """Return the lines of code that make the likeliest call available."""
    if not (call := subject.call):
        return []
    write = {"Java": _java_preamble, "C++": _cpp_preamble, "JavaScript": _script_preamble}[subject.language]
    return write(subject, call)


def guess_for(subject: Subject) -> list[str]:
    """Return the lines that suggest how to make the likeliest call. They are written as comments."""
    if not (call := subject.call):
        return ["return yourFunction(p.rows(0, p.me, p.opponent));"]
    parameters = [each.strip() for each in re.split(r",(?![^<>]*>)", call.parameters) if each.strip()]
    text = f"{call.name}({', '.join(_argument_for(each) for each in parameters if each != 'void')})"
    owner = "OWN_CLASS" if subject.is_for_many and call.owner else call.owner
    is_static = "static" in call.before.split()
    if subject.language == "JavaScript" and _is_exported(call):
        is_all = re.search(
            rf"module\.exports\s*=\s*(class\s+)?{re.escape(call.owner or call.name)}\b", text_of(call.path)
        )
        if owner:
            owner = "bot" if is_all else f"bot.{owner}"
        else:
            text = f"bot{text.removeprefix(call.name)}" if is_all else f"bot.{text}"
    if owner and subject.language == "C++":
        text = f"{owner}::{text}" if is_static else f"{owner}().{text}"
    elif owner:
        text = f"{owner}.{text}" if is_static else f"new {owner}().{text}"
    note = ["OWN_CLASS and OWN_FILE stand for each bot's own class and file that define what you call."]
    return [f"return {text};", *(note if subject.is_for_many else [])]


def _argument_for(parameter: str) -> str:
    usual = (argument for pattern, argument in _ARGUMENTS if re.search(pattern, parameter, re.IGNORECASE))
    return next(usual, f"<{parameter}>")


def _java_preamble(subject: Subject, call: Call) -> list[str]:
    # In the call's own package, the main can use what is not public.
    package = java_package(call.path)[0]
    imports = re.findall(r"\bimport\s+([\w.]+)\.(\w+|\*)\s*;", code_of(call.path))
    packages = {java_package(path)[0] for path in subject.names}
    lines = [f"import {place}.{name};" for place, name in imports if place in packages]
    return [*([f"package {package};"] if package else []), *dict.fromkeys(lines)]


def _cpp_preamble(subject: Subject, call: Call) -> list[str]:
    if subject.is_for_many:
        return ["#include OWN_FILE"]
    by_name = {os.path.basename(path): path for path in subject.names if suffix_of(path) in HEADER_SUFFIXES}
    paths = [
        each if each in subject.names else by_name.get(os.path.basename(each))
        for each in included_by(call.path)
    ]
    # One header may count on those before it, so the main includes them as the call's source does.
    headers = [path for path in paths if path and suffix_of(path) in HEADER_SUFFIXES]
    mention = re.compile(rf"\b{re.escape(call.name)}\s*\(")
    is_declared = any(mention.search(code := code_of(path)) and call.owner in code for path in headers)
    is_source = suffix_of(call.path) not in HEADER_SUFFIXES
    names = [subject.names[path] for path in (headers if is_declared and is_source else [call.path])]
    return [f'#include "{name}"' for name in dict.fromkeys(names) if _SAFE_NAME.fullmatch(name)]


def _is_exported(call: Call) -> bool:
    text = text_of(call.path)
    name = re.escape(call.owner or call.name)
    is_named = re.search(rf"\bexports?\b[^;]{{0,300}}\b{name}\b", text)
    return bool(
        _IS_MODULE.search(text) and (is_named or re.search(r"^(import|export)\s", text, re.MULTILINE))
    )


def _script_preamble(subject: Subject, call: Call) -> list[str]:
    own = "OWN_FILE" if subject.is_for_many else json.dumps(subject.names[call.path])
    if _is_exported(call):
        return [f"  const bot = await load({own});"]
    # A page's scripts use each other's names, so those that it loads first are run first.
    for page in _pages_near(call.path):
        sources = re.findall(r"""<script[^<>]{0,200}\bsrc=["']([^"']+)""", text_of(page))
        paths = [os.path.normpath(os.path.join(os.path.dirname(page), each)) for each in sources]
        if call.path in paths and not subject.is_for_many:
            own_paths = [path for path in paths if path in subject.names]
            return [f"  script({json.dumps(subject.names[path])});" for path in own_paths]
    return [f"  script({own});"]


def _pages_near(script: str) -> list[str]:
    folders = (os.path.dirname(script), os.path.dirname(os.path.dirname(script)))
    return [page for folder in folders if os.path.isfile(page := os.path.join(folder, "index.html"))]
