"""This module lays a main that the user gave with `--adapter` over a Java, C++ or JavaScript bot's files."""

import json
import os
import re
from collections.abc import Mapping

from arena.bots.base.bot_file import BOT_FILE
from arena.bots.base.calls import UNFINISHED, declared_in, family_of, is_added_main
from arena.bots.base.problems import unfit
from arena.bots.base.purpose import own_purpose, speaks_a_protocol
from arena.bots.base.sources import code_of, java_package, language_of, text_of
from arena.bots.find.choice import Choice
from arena.errors import InputError
from arena.files import cached_text, read_text
from arena.files.paths import suffix_of
from arena.model.problem import Advice
from arena.protocols.adapted import LARGEST_ADAPTER
from arena.text import listed

_STAND_IN = re.compile(r"\bOWN_(CLASS|FILE)\b")
"""In a main for a whole class of students, these words stand for each student's class and its file."""


def is_main(adapter: str) -> bool:
    """Return whether what was given as an adapter is a main in another language, and not Python."""
    return bool(language_of(adapter) and family_of(adapter))


def read_main(path: str) -> str:
    """Return the text of a main, or raise `InputError` if it cannot be read or is an unfinished draft."""
    text = read_text(path, LARGEST_ADAPTER)
    for number, line in enumerate(text.splitlines(), 1):
        if UNFINISHED in line.partition("//")[0]:
            raise InputError(
                f"the draft {path} is not finished. Replace line {number} with the call that picks a column."
            )
    return text


def needs_main(files: Mapping[str, str], main: str) -> bool:
    """Return whether a run's main is for this bot, which it is unless the bot speaks a protocol by itself."""
    own = [path for path in files.values() if family_of(path) == family_of(main) and not is_added_main(path)]
    return bool(own) and not any(map(speaks_a_protocol, own))


def main_among(files: Mapping[str, str], choice: Choice) -> str:
    """Return the path of the one drafted main in the starter code, or else in the bot's own files, or ""."""
    names = [name for name, path in files.items() if is_added_main(path)]
    names = [name for name in names if name in choice.from_starter] or names
    return files[names[0]] if len(names) == 1 and BOT_FILE not in files else ""


def lay_main(files: Mapping[str, str], main: str, choice: Choice) -> tuple[dict[str, str], str]:
    """Return a bot's files with a main added at their top, and the name that the main has there.

    Raises `InputError` if the main is unfinished, or if the bot's class or file that it calls cannot be told.
    """
    text, family = read_main(main), family_of(main)
    laid = {name: path for name, path in files.items() if name != BOT_FILE and not is_added_main(path)}
    laid = {name: path for name, path in laid.items() if path != main}
    own = {
        name: path
        for name, path in laid.items()
        if family_of(name) == family and name not in choice.from_starter and own_purpose(path) != "test"
    }
    if not any(map(family_of, laid)) or (choice.from_starter and not own):
        raise unfit("files", f"it has no file of its own in the language of {os.path.basename(main)}.")
    code = code_of(main)
    if stand_ins := set(_STAND_IN.findall(code)):
        name, owner = _callee(own, code, needs_class="CLASS" in stand_ins, choice=choice)
        if family == "java" and (package := java_package(own[name])[0]):
            owner = f"{package}.{owner}"
        quoted = json.dumps(name, ensure_ascii=False)
        text = _STAND_IN.sub(lambda found: owner if found[1] == "CLASS" else quoted, text)
    elif choice.from_starter and not _is_used(
        own, [main, *(laid.get(name, "") for name in choice.from_starter)]
    ):
        choice.lost_work += own
    name = ("ArenaMain" if family == "java" else "arena_main") + suffix_of(main)
    return laid | {name: cached_text(name, text)}, name


def _callee(own: Mapping[str, str], code: str, *, needs_class: bool, choice: Choice) -> tuple[str, str]:
    """Return the name of the one file of the bot's own that defines what a main calls, and the class."""
    # The rest of a draft calls many things that a student may happen to define too.
    choosing = re.search(r"\bchoose\s*\([^()]*\)[^{};]*\{(.*?)^ {0,4}\} *$", code, re.DOTALL | re.MULTILINE)
    called = set(re.findall(r"(\w+)\s*\(", choosing[1] if choosing else code))
    called -= {"main", "rows", "rowsUp", "columns", "load", "script", "copy", "call", "set", "columnOf"}
    found = {
        (name, call.owner)
        for name, path in own.items()
        for call in declared_in(path).calls
        if call.name in called
        and (call.owner or not needs_class)
        and not re.search(r"\b(abstract|interface)\b", declared_in(path).types.get(call.owner, ""))
    }
    if len(found) == 1:
        return found.pop()
    choice.has_no_main, choice.rivals = True, sorted({name for name, _ in found})
    if not found:
        wanted = listed(sorted(called)) if called else "anything"
        raise unfit("shape", f"it defines nothing that the main calls, which is {wanted}.")
    names = listed(sorted(f"{owner} in {name}" if owner else name for name, owner in found))
    advice = "Keep only the one that is to play."
    raise unfit("shape", f"it has several players that the main could call: {names}.", Advice(advice, advice))


def _is_used(own: Mapping[str, str], others: list[str]) -> bool:
    """Return whether the main or the starter code names one of the bot's own files, types or functions."""
    words = set(re.findall(r"\w+", "\n".join(text_of(path) for path in others if family_of(path))))
    return any(
        words
        & {*declared_in(path).types, *(call.name for call in declared_in(path).calls if not call.owner)}
        - {"main"}
        for path in own.values()
    )
