"""This module tells the user what a project is, when it is not a bot that can play as it stands."""

import os
import re
import shlex
from collections.abc import Sequence

from arena.bots.adapt.libraries import advice_on_libraries
from arena.bots.adapt.mains import TEMPLATES
from arena.bots.adapt.survey import language_of_player, likely_calls, sources_at, title_of
from arena.bots.base.bot_file import BOT_FILE, has_bot_file
from arena.bots.base.calls import Call, is_added_main
from arena.bots.base.purpose import PLAYER_WORDS, purpose_of_project, speaks_a_protocol
from arena.bots.base.signs import firm_signs_in
from arena.bots.base.sources import code_of, files_in, has_main, language_of, text_of
from arena.errors import InputError
from arena.files import cache_folder, is_within
from arena.model.problem import Advice, Problem
from arena.text import printable

_ANY_PLAYER = re.compile(
    r"(?i:\b(bot|agent|computer|cpu|opponent)\b|strateg|solver|heuristic)|AI|Ai[A-Z(]|\bai\b"
)
_ASKS_A_MODEL = re.compile(r"""["'](openai|@anthropic-ai/sdk|@google/gen[\w-]*)["']|api\.openai\.com""")
_SPEAK_UGI = "reads `position` and `go` from its input and prints `bestmove`, as docs/protocol.md shows"


def explain(path: str, problem: Problem, shown: str = "", starter: str = "") -> Problem:
    """Return a truer account of why the file or project at `path` cannot play, or else `problem` itself.

    It is given every failure to find, build or detect a bot, except that of a search for a Python call.
    `shown` is the path as the user knows it, if `path` is that of a copy. `starter` is the folder of any
    starter code.
    """
    if problem.kind not in ("main", "build", "protocol", "crash", "time") or has_bot_file(path):
        return problem
    try:
        root, files = sources_at(path)
        everything = files_in(root) if os.path.isdir(path) else files
    except (InputError, OSError):
        return problem
    if any(map(speaks_a_protocol, everything[:2000])) or any(map(is_added_main, everything)):
        return problem  # It is meant as a bot, and its own failure is what its author needs to see.
    language, purpose = language_of_player(files), purpose_of_project(files)
    if language == "Python" and (not purpose or firm_signs_in(files)):
        return problem
    calls = likely_calls([each for each in files if title_of(each) == language])
    has_no_main = not any(has_main(each) for each in files if language_of(each))
    is_library = has_no_main or (language in ("JavaScript", "TypeScript") and problem.kind == "main")
    is_project = os.path.isdir(path) and len(files) > 2 and _holds_a_player(files, calls)
    if not (language or purpose) or not (purpose or is_library or is_project):
        return problem
    noun = {"window": "program with a window", "": "library with no main" if is_library else "project"}
    if language in (*TEMPLATES, "Python", ""):
        what = f"is a {noun.get(purpose, purpose)}"
    else:
        what = f"is a {noun.get(purpose, purpose) if purpose else 'project'}, in {language}"
    place = shown or ("PATH" if is_within(path, str(cache_folder(""))) else path)
    words = [place, "--with", starter] if starter else [place]
    summary, advice = _account(what, language, files, calls, shlex.join(map(printable, words)))
    if calls and language in TEMPLATES and (need := advice_on_libraries(calls[0].path, files, everything)):
        advice = (need, *advice)
    # What became of a program that could have been a bot is still evidence.
    was_tried = not (purpose or is_library) and problem.kind != "main"
    return Problem("shape", summary, advice, when_run=problem if was_tried else None)


def _account(
    what: str, language: str, files: Sequence[str], calls: list[Call], place: str
) -> tuple[str, tuple[str | Advice, ...]]:
    """Return the summary and the advice for a project, given `what` it is in words that follow its name."""
    summary = f"{what}, and speaks no protocol."
    if any(_ASKS_A_MODEL.search(text_of(path)) for path in files) and not _searches(files):
        advice = "Enter a bot that picks its own moves, or write one that asks the model and speaks UGI."
        return f"{what} that gets its moves from a remote language model.", (advice,)
    if language != "Python" and not _holds_a_player(files, calls):
        advice = "If the player is on another branch, enter that. `arena new` writes a bot to start from."
        return f"{what}, in which no computer player was found.", (
            Advice(advice, "Hand in the player's code."),
        )
    if language not in (*TEMPLATES, "Python"):
        return summary, (_without_a_draft(language, place),)
    kind = "an adapter" if language == "Python" else "a draft of a main"
    aim = f", such as {printable(calls[0].name, 60)}" if calls and language != "Python" else ""
    draft = Advice(
        f"Run `arena adapt {place}`, which writes {kind} that calls its player{aim}. "
        + ("Give" if language == "Python" else "Finish the marked place, and give")
        + " that file with --adapter.",
        "Hand in the function or class that was asked for, or a program that speaks a protocol.",
    )
    return summary, (draft,)


def _without_a_draft(language: str, place: str) -> Advice:
    if language == "TypeScript":
        return Advice(
            "No main can be drafted for TypeScript. Compile its player to JavaScript and run `arena adapt` "
            f"on the result, or add a main.ts that {_SPEAK_UGI}.",
            f"Add a main.ts that {_SPEAK_UGI}.",
        )
    if language == "Rust":
        how = "Copy the loop of `arena new main.rs`, which speaks UGI, into a binary of the project"
        enter = "have it call the player, build it with cargo, and enter that binary."
        return Advice(f"No main can be drafted for Rust. {how}, {enter}", f"Add a main that {_SPEAK_UGI}.")
    if not language:
        return Advice(f"Move its player into a .js file of its own, and run `arena adapt {place}`.")
    main = f"Give its player a console main that {_SPEAK_UGI}."
    return Advice(
        f"The arena neither drafts nor builds {language}. {main} Build that yourself, and enter the "
        "program, or the command that starts it in quotes.",
        f"{main} Hand it in built, with an {BOT_FILE} that has its `command`.",
    )


def _searches(files: Sequence[str]) -> bool:
    return any(re.search(r"(?i)mini_?max|negamax|alpha_?beta|mcts", code_of(path)) for path in files)


def _holds_a_player(files: Sequence[str], calls: list[Call]) -> bool:
    if calls:
        return True
    # A project's name often has "AI" in it, so only code that is not in a string or a comment counts.
    codes = (re.sub(r"(?i)connect_?(4|four)_?(ai|bot)", "", code_of(path)) for path in files)
    return any(PLAYER_WORDS.search(code) or _ANY_PLAYER.search(code) for code in codes)
