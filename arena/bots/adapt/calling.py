"""This module settles how a Python function or class is called, from what the search has proven of it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import structs

from arena.bots.adapt.failures import no_call, several_bots
from arena.bots.adapt.given_main import swapped_remark
from arena.bots.adapt.searching import (
    USUAL_SEARCH_SECONDS,
    Candidate,
    Report,
    request_for,
    root_of,
    search,
)
from arena.bots.base.bot import Bot
from arena.bots.base.problems import UnfitError
from arena.bots.base.signs import certain_protocol
from arena.bots.base.sources import sources_of
from arena.model import Conditions, Engine, Recipe
from arena.model.engine import Reading
from arena.protocols import ADAPTED
from arena.protocols.adapted import Adapter, adapters_for, load_adapter
from arena.text import listed, printable

_SECONDS_FOR_AN_ADAPTER = 20
"""An adapter that is not proven is held against other readings of the same call for about this many CPU
seconds.
"""
_LOOSE_SHAPE = "minimax"
"""This shape is only a function's name, where the others are a course's whole interface."""
_A_FEW_FAULTS = 2


def documented_adapter(bot: Bot) -> str:
    """Return the name of the bundled adapter whose shape the bot's main file has, or "" if not exactly
    one.
    """
    main = bot.recipe.words[0]
    is_asked_for = bot.protocol == ADAPTED or (
        not bot.protocol
        and certain_protocol([path for path in sources_of(main) if path in bot.files]) == ADAPTED
    )
    names = adapters_for(main) if bot.has_main and is_asked_for and "function" not in bot.settings else []
    return names[0] if len(names) == 1 else ""


def with_adapter(bot: Bot, name: str, code: str, reading: Reading | None) -> Bot:
    """Return the bot as called by an adapter.

    One that the search wrote has no name, and names the main file.
    """
    recipe, files = structs.replace(bot.recipe, adapter=name, adapter_code=code, reading=reading), bot.files
    if not name:
        main = os.path.normpath(os.path.join(root_of(bot), Adapter(name, code).constant("FILE")))
        recipe = structs.replace(recipe, words=(main, *recipe.words[1:]))
        files = (main, *sorted(set(files) - {main})) if recipe.home else files
    return structs.replace(bot, protocol=ADAPTED, recipe=recipe, files=files)


@dataclass
class Caller:
    """A caller finds the adapter for one Python bot.

    Its methods raise `UnfitError` if the bot cannot play.
    """

    bot: Bot
    as_program: Callable[[], Engine]
    """This makes the engine that would run the bot's main file, whose Python and sandbox the search uses."""
    conditions: Conditions
    usual: Reading | None = None
    """The reading that was proven for most of the bot's classmates that have the same call, if there is
    one.
    """
    seconds: float = USUAL_SEARCH_SECONDS
    report: Report | None = None
    """The report of the latest search."""

    def try_named_adapter(self) -> Bot:
        """Return the bot with the adapter that the user named, which is kept even if it looks wrong."""
        recipe, remark, score = self.bot.recipe, "", None
        if self.conditions.game == "connect4":
            report = self._search(recipe.adapter_code, may_change_call=False)
            score = report.given
            if score and (better := next(iter(report.proven), None)):
                remark = (
                    f"seems to be called wrongly by {os.path.basename(recipe.adapter)}. It is right in "
                    f"{score.words}, but in {better.score.right} of {better.score.asked} when it is given "
                    f"{_board_of(better)}. `arena adapt` writes that adapter."
                )
            elif score and score.looks_swapped:
                remark = swapped_remark(recipe.adapter)
        reading = Reading(
            "given",
            remark,
            score=score.words if score and score.asked else "",
            is_proven=bool(score and score.is_proven),
        )
        return with_adapter(self.bot, recipe.adapter, recipe.adapter_code, reading)

    def try_documented_adapter(self, name: str) -> Bot:
        """Return the bot with the bundled adapter of its shape, unless another reading does clearly
        better.
        """
        code = load_adapter(name).code
        report = self._search(code, may_change_call=name == _LOOSE_SHAPE)
        if not (score := report.given):
            raise UnfitError(no_call(self.bot, report, confined=self.conditions.sandbox))
        if not score.is_proven:
            instead = f"With the adapter {name}, it was right in only {score.right} of {score.asked}."
            if found := self._proven_bot(report, instead) or self._like_classmates(report):
                return structs.replace(found, recipe=_for_shape(found, name))
            plays_legally = any(each.score.asked and not each.score.faults for each in report.unproven)
            never_moves = bool(report.unproven) and score.faults >= score.asked and not score.right
            if name == _LOOSE_SHAPE and score.faults > _A_FEW_FAULTS and (plays_legally or never_moves):
                raise UnfitError(no_call(self.bot, report, confined=self.conditions.sandbox))
        reading = Reading(
            "proven" if score.is_proven else "documented",
            call=name,
            score=score.words,
            is_proven=score.is_proven,
        )
        return with_adapter(self.bot, name, code, reading)

    def find_call(self) -> Bot:
        """Return the bot with an adapter that the search has written for it."""
        report = self._search("", may_change_call=True)
        if found := self._proven_bot(report) or self._like_classmates(report):
            return found
        raise UnfitError(no_call(self.bot, report, confined=self.conditions.sandbox))

    def _search(self, adapter: str, *, may_change_call: bool) -> Report:
        seconds = self.seconds if may_change_call else min(self.seconds, _SECONDS_FOR_AN_ADAPTER)
        request = structs.replace(
            request_for(self.bot, seconds),
            adapter=adapter,
            may_change_call=may_change_call,
            favourites=[self.usual.board] if self.usual else [],
        )
        report = search(self.as_program(), request, self.conditions)
        # The report comes from a process that ran the bot's code, so it may name only the bot's own files.
        report.proven = [each for each in report.proven if _loads(each) in request.files]
        self.report = report
        return report

    def _proven_bot(self, report: Report, aside: str = "") -> Bot | None:
        # A student's mark must not rest on our choice between their bots.
        if len(report.proven) > 1 or report.is_contested or (report.rivals and self.bot.person):
            raise UnfitError(several_bots(self.bot, report))
        if not report.proven:
            return None
        [found] = report.proven
        sentences = [
            f"is called as {found.signature} in {found.file}, and given {_board_of(found)}.",
            f"It is then right in {found.score.words}.",
            aside,
            f"The project also has {listed(report.rivals)}, which could not be proven."
            if report.rivals
            else "",
            "" if report.is_complete else "The search ran out of time before it had tried every other call.",
        ]
        return self._called_as(found, Reading("proven", " ".join(filter(None, sentences))))

    def _like_classmates(self, report: Report) -> Bot | None:
        """Return a bot that is too weak to tell with its classmates' reading, if it then plays legally."""
        usual = self.usual
        for each in report.unproven if usual else ():
            if (
                usual
                and (each.board, each.answer) == (usual.board, usual.answer)
                and _loads(each) in request_for(self.bot, 0).files
            ):
                is_same_call = usual.call in (each.signature, documented_adapter(self.bot))
                if is_same_call and each.score.asked and not (each.score.faults or each.doubt):
                    remark = f"is too weak to tell, so like its classmates it is given {_board_of(each)}."
                    return self._called_as(each, Reading("classmates", remark))
        return None

    def _called_as(self, found: Candidate, reading: Reading) -> Bot:
        reading = structs.replace(
            reading,
            remark=printable(reading.remark, 1000),
            call=found.signature,
            board=found.board,
            answer=found.answer,
            score=found.score.words,
            is_proven=found.score.is_proven,
        )
        return with_adapter(self.bot, "", found.adapter, reading)


def _loads(candidate: Candidate) -> str:
    """Return the file that a candidate's adapter would have the arena load, or "" if it is no valid
    adapter.
    """
    try:
        return Adapter("", candidate.adapter).constant("FILE")
    except (SyntaxError, ValueError, RecursionError):
        return ""


def _for_shape(found: Bot, shape: str) -> Recipe:
    """Return a bot's recipe with its reading filed under a documented shape, so that classmates' can be
    counted.
    """
    assert found.recipe.reading
    return structs.replace(found.recipe, reading=structs.replace(found.recipe.reading, call=shape))


def _board_of(found: Candidate) -> str:
    part = (
        f" Its column is `{found.answer}`"
        if re.fullmatch(r"answer(\[\d\]| - 1|\.\w+)+", found.answer)
        else ""
    )
    return f"{found.board}.{part}" if part else found.board
