"""This module words what a search could not settle, with the advice that can help."""

import os
import shlex

from arena.bots.adapt.searching import Candidate, Report
from arena.bots.adapt.unserved import unserved_function
from arena.bots.base.bot import Bot
from arena.bots.base.problems import is_hidden, sandbox_hint
from arena.bots.base.purpose import purpose_of
from arena.bots.find.several import is_folder_of_bots
from arena.bots.trial.first_move import about_package
from arena.model.problem import Advice, Problem
from arena.text import listed, printable

_FOR_AN_ENTRANT = "Make it speak UGI, as a starter bot does, or give it the call that you were asked for."
_PYTHON_2 = "It is written in Python 2. Convert it to Python 3, as the tool 2to3 does."
_NOUNS = {
    "console game": "a console game",
    "window": "a program with a window",
    "server": "a server",
    "web page": "a web page",
}


def several_bots(bot: Bot, report: Report) -> Problem:
    """Describe a project that has more than one bot, of which at least one was proven, and say how to
    choose.
    """
    names = [printable(each.name, 200) for each in report.proven]
    summary = f"holds {len(names)} bots that each play: {', '.join(names)}."
    if report.rivals:
        fates = {each.name: _fate(each) for each in report.unproven}
        rivals = [f"{name}, which {fates.get(name, 'was not tried')}" for name in report.rivals[:3]]
        summary = printable(
            f"holds {names[0]}, which plays. But its real bot may be {'; or '.join(rivals)}.", 1000
        )
    choose = f"Choose one with the key `function`, as in {_as_typed(bot, f':function={names[0]}')}"
    if bot.recipe.home and len({each.file for each in report.proven}) > 1:
        choose = f"If they are different people's, enter their files one by one. Otherwise c{choose[1:]}"
    advice = Advice(choose, f'Name the one to play in an arena.toml, as function = "{names[0]}".')
    return Problem("several", summary, (advice,))


def no_call(bot: Bot, report: Report, *, confined: bool) -> Problem:
    """Say why no call could be proven, going by the likeliest one."""
    first = next(iter(report.unproven), None)
    command = f"`arena adapt {_as_typed(bot)}` writes a draft of an adapter for you to finish."
    in_python_2 = [file for file, cause in report.unreadable.items() if "call to 'print'" in cause]
    if (in_python_2 and not (first and first.score.right)) or (report.unreadable and not first):
        file = min(in_python_2 or report.unreadable)
        summary = f"cannot be loaded, as {file} is not valid Python ({report.unreadable[file]})."
        return Problem("files", printable(summary, 500), (_PYTHON_2,) if in_python_2 else ())
    if "function" in bot.settings and not report.likely:
        name = printable(bot.settings["function"], 200)
        return Problem("settings", f"has no function or method called {name}.")
    if name := printable(unserved_function(bot), 80):
        return Problem(
            "shape",
            f"has a function {name} that takes the SDK's state, but never calls `serve`.",
            (f"Start the file with `from arena.sdk import serve`, and end it with `serve({name})`.",),
        )
    noun = _NOUNS.get(purpose_of(bot.recipe.words[0]))
    opening = f"is {noun} that speaks no protocol" if noun else "speaks no protocol"
    if not first:
        defined = f" It defines {listed(report.defined)}." if report.defined else ""
        summary = f"{opening}, and has no function or class that seems to pick a move.{defined}"
        step = "If it picks moves, put that code in a function. Then" if noun else "If it has one,"
        return Problem("shape", summary, (Advice(f"{step} {command}", _FOR_AN_ENTRANT),))
    call, module = printable(f"{first.signature} in {first.file}", 300), printable(first.score.missing, 80)
    if module:
        is_beside = confined and is_hidden(bot, [module, f"{module}.py"])
        advice = [sandbox_hint(bot.recipe)] if is_beside else about_package(bot, module)
        return Problem("packages", f"cannot call {call}: No module named '{module}'.", tuple(advice))
    summary = f"{opening}, and no call of it was proven. The likeliest, {call}, {_fate(first)}."
    return Problem("shape", summary, (Advice(command, _FOR_AN_ENTRANT),))


def _fate(candidate: Candidate) -> str:
    """Say what became of a call that is not proven, in words that follow its name."""
    score = candidate.score
    if score.missing:
        return f"needs {printable(score.missing, 80)}"
    if candidate.doubt and 2 * score.right > score.asked:
        return f"is right in {score.words}, but {printable(candidate.doubt, 300)}"
    if score.is_slow:
        return "took too long to be tested"
    if score.first_fault and not score.right:
        return f"fails with {printable(score.first_fault, 300)}"
    return f"is right in only {score.words} at best" if score.asked else "was not seen to give a column"


def _as_typed(bot: Bot, keys: str = "") -> str:
    """Return the bot's path with these keys, as the user would most easily type it in a shell."""
    relative = os.path.relpath(bot.program)
    is_split = os.path.isdir(bot.program) and is_folder_of_bots(bot.program, was_packed=False)
    name = "bot=" if is_split else ""  # A folder with a name is always one bot.
    return printable(shlex.quote(name + (bot.program if relative.startswith("..") else relative) + keys))
