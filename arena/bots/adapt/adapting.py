"""This module does the work of `arena adapt`: it writes the glue that lets one project play."""

import os
import re
from typing import NamedTuple

from msgspec import structs

from arena.bots.adapt.calling import Caller, documented_adapter
from arena.bots.adapt.explaining import explain
from arena.bots.adapt.mains import draft_main
from arena.bots.adapt.searching import root_of
from arena.bots.base.bot import Bot
from arena.bots.base.problems import UnfitError
from arena.bots.base.signs import certain_protocol
from arena.bots.base.sources import sources_of
from arena.bots.find.finding import find_bots
from arena.bots.trial.engines import as_program
from arena.errors import InputError
from arena.model.problem import Problem
from arena.process.sandbox import require_sandbox
from arena.protocols import ADAPTED, PROTOCOLS
from arena.settings.options import Settings
from arena.settings.values import absolute
from arena.text import listed, printable


class Glue(NamedTuple):
    """Glue is an adapter, or a main in the bot's own language, that is ready to be written to a file."""

    file_name: str
    """The name that the file gets unless the user gives another."""
    text: str
    is_proven: bool
    """Whether it plays as it stands. If not, it is a draft for the user to finish or to confirm."""
    finding: str
    """What was found, in words that follow the bot's path."""


def make_glue(settings: Settings, seconds: float) -> Glue:
    """Search the one entry of `settings` for its call, for about this many CPU seconds, and return its glue.

    Raises `InputError` if it needs none, or if none can be drafted.
    """
    [entry] = settings.engines
    path, conditions = absolute(entry.program, entry.base), settings.conditions()
    if conditions.sandbox:
        require_sandbox()
    # With a name, a folder is one bot, and with this protocol its own build is not run.
    whole = structs.replace(entry, name=entry.name or "bot", protocol=ADAPTED)
    found = find_bots(structs.replace(settings, engines=(whole,)), lenient=True, explain=explain)
    bot = next(iter(found.bots), None)
    if bot and bot.recipe.language == "python":
        _require_no_protocol(bot, entry.program)
        bot = structs.replace(bot, recipe=structs.replace(bot.recipe, adapter="", adapter_code=""))
        return _python_glue(
            Caller(bot, lambda: as_program(bot, conditions, found.secrets), conditions, seconds=seconds)
        )
    if main := draft_main(path, settings.with_ or ""):
        calls = f" The likely calls are {listed(main.calls[:4])}." if main.calls else ""
        return Glue(
            main.file_name, main.text, False, f"is not Python, so it needs a main that speaks UGI.{calls}"
        )
    problem = (
        found.unranked[0].problem
        if found.unranked
        else explain(
            path, Problem("main", "is not in Python, Java, C, C++ or JavaScript, so no draft can be made.")
        )
    )
    raise InputError(f"{printable(entry.program)} {problem.text('host')}")


def _require_no_protocol(bot: Bot, typed: str) -> None:
    protocol = certain_protocol(sources_of(bot.recipe.words[0])) if bot.has_main else ""
    if protocol not in ("", ADAPTED) and "function" not in bot.settings:
        raise InputError(
            f"{printable(typed)} is a {PROTOCOLS[protocol].title} bot already, and needs no adapter. "
            "Try it with `arena check`."
        )


def _python_glue(caller: Caller) -> Glue:
    """Return the adapter that a run would use if it is proven, and otherwise the best draft."""
    shape = documented_adapter(caller.bot)
    try:
        bot = caller.try_documented_adapter(shape) if shape else caller.find_call()
    except UnfitError as error:
        if not (report := caller.report) or error.problem.kind == "settings":
            raise
        if report.proven:
            finding = (
                f"{error.problem.headline('host')}\nThis adapter calls {printable(report.proven[0].name)}."
            )
            return Glue("adapter.py", report.proven[0].adapter, False, finding)
        problem = error.problem
        return Glue(
            "adapter.py",
            report.draft,
            False,
            problem.summary if problem.kind == "shape" else problem.headline("host"),
        )
    reading, text = bot.recipe.reading, bot.recipe.adapter_code
    assert reading
    assert caller.report
    if reading.remark:
        return Glue("adapter.py", text, True, reading.remark)
    given, is_proven = caller.report.given, reading.basis == "proven"
    if given and given.faults and not is_proven:
        finding = f"has the shape of the adapter {shape}, but fails when it is called so."
        return Glue("adapter.py", caller.report.draft, False, finding)
    file = f"FILE = {os.path.relpath(bot.recipe.words[0], root_of(bot))!r}\n"
    text = re.sub(r"SIGNS = .*\n(FILE = .*\n)?", lambda _: file, text)
    finding = f"has the shape of the adapter {shape}, and is then right in {reading.score}."
    return Glue(
        "adapter.py", text, is_proven, finding if is_proven else f"{finding} That is too few to prove it."
    )
