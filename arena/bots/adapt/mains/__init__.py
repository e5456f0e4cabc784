"""This package drafts a main that speaks UGI, for a bot in Java, C++ or JavaScript that has none.

Each language has a template here, in which `@CALLS@`, `@PREAMBLE@` and `@GUESS@` are filled in.
"""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from arena.bots.adapt.mains.guessing import Subject, guess_for, preamble_for
from arena.bots.adapt.survey import language_of_player, likely_calls, sources_at, title_of
from arena.bots.base.calls import Call, declared_in
from arena.bots.base.sources import code_of
from arena.bots.find.several import is_folder_of_bots

TEMPLATES = {"Java": "ArenaMain.java", "C++": "arena_main.cpp", "JavaScript": "arena_main.cjs"}
"""The name of the template, and of the draft, for each language that has one."""
_MOST_CALLS = 8
_MOST_HELPERS = 10
_MAKES_A_MOVE = re.compile(
    r"(?i)^(make_?move|play|drop|place|insert|put|add_?(disc|piece|token)|set_?\w*board)"
)


class DraftMain(NamedTuple):
    """A draft main is a source file for the user to finish, and then to give with `--adapter`."""

    file_name: str
    """The name that the file gets unless the user gives `--out`."""
    text: str
    calls: tuple[str, ...]
    """The signatures of the likely calls that the draft lists, the likeliest first."""


def draft_main(path: str, starter: str = "") -> DraftMain | None:
    """Draft a main for the file or project at `path`, or return None if it is in none of these languages.

    `starter` is the folder of a course's starter code, if there is one. With starter code, or for a folder of
    bots, the draft is for every student, whatever each one's class and file are called.
    """
    path = os.path.abspath(path)
    root, files = sources_at(path)
    if (language := language_of_player(files)) not in TEMPLATES:
        return None
    starter_root, given = sources_at(os.path.abspath(starter)) if starter else ("", [])
    files, given = ([each for each in paths if title_of(each) == language] for paths in (files, given))
    is_for_many = bool(starter) or (os.path.isdir(path) and is_folder_of_bots(path, was_packed=False))
    calls = _set_calls(files, given) if is_for_many else likely_calls(files)
    calls = (calls or [call for each in files for call in declared_in(each).calls if _is_ordinary(call)])[
        :_MOST_CALLS
    ]
    names = {each: os.path.relpath(each, root) for each in files}
    names |= {each: os.path.relpath(each, starter_root) for each in given}
    subject = Subject(language, calls[0] if calls else None, names, given, is_for_many)
    listing = [f"  {_signature(call)}   in {names[call.path]}" for call in calls] or ["  (none was found)"]
    if helpers := _helpers(calls[:2], [*given, *files]):
        listing += ["These may make the bot or its board:", *(f"  {_signature(call)}" for call in helpers)]
    margin, inner = {"Java": (4, 8), "C++": (0, 4), "JavaScript": (0, 2)}[language]
    parts = {
        "CALLS": _comments(listing, margin),
        "PREAMBLE": "\n".join(preamble_for(subject)),
        "GUESS": _comments([f"  {line}" for line in guess_for(subject)], inner),
    }
    template = Path(__file__).with_name(TEMPLATES[language]).read_text("utf-8")
    text = re.sub("@(CALLS|PREAMBLE|GUESS)@", lambda found: parts[found[1]], template)
    return DraftMain(TEMPLATES[language], text, tuple(_plain(_signature(call)) for call in calls))


def _is_ordinary(call: Call) -> bool:
    return call.name not in (call.owner, "main", "constructor")


def _set_calls(files: list[str], given: list[str]) -> list[Call]:
    """List one of each call that a class of students may have been set, the likeliest first."""
    calls = [call for path in files for call in declared_in(path).calls if _is_ordinary(call)]
    authors = Counter(name for name, _ in {(call.name, call.path) for call in calls})
    in_starter = set(re.findall(r"(\w+)\s*\(", "\n".join(map(code_of, given))))
    likely = {call.name for call in likely_calls(files)}
    first = {call.name: call for call in reversed(calls)}
    names = sorted(first, key=lambda name: (name not in likely, name not in in_starter, -authors[name], name))
    return [first[name] for name in names]


def _helpers(calls: list[Call], files: list[str]) -> list[Call]:
    """List the constructors of the calls' classes and parameters, and the methods that play a move."""
    types = {word for call in calls for word in re.findall(r"\w+", f"{call.owner} {call.parameters}")}
    helpers = [
        call
        for path in files
        for call in declared_in(path).calls
        if call.owner in types
        and call not in calls
        and (call.name in (call.owner, "constructor") or _MAKES_A_MOVE.match(call.name))
        and "~" not in call.before
    ]
    return list({_signature(call): call for call in helpers}.values())[:_MOST_HELPERS]


def _signature(call: Call) -> str:
    name = f"{call.owner}.{call.name}" if call.owner and call.name != call.owner else call.name
    return f"{call.before} {name}({call.parameters})".strip()


def _plain(text: str) -> str:
    """Return text from a bot's files as one line that cannot end a comment in any of the languages."""
    return re.sub(r"[^ -\[\]-~]", "?", text)[:300]


def _comments(lines: list[str], margin: int) -> str:
    return "\n".join(f"{' ' * margin}// {_plain(line)}" for line in lines)
