"""This module gives all the checkpoints of a network one reading, so that their ratings can be compared.

Read one by one, the early checkpoints would be too weak to tell, and might be read otherwise than the later.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec import structs

from arena.bots.adapt.layout_ranker import Findings
from arena.bots.adapt.layout_survey import Survey
from arena.bots.adapt.network_values import contradicted, excess_of, findings_of, missing_from, options_of
from arena.bots.adapt.networks import account_of, layout_in, survey_of, written
from arena.bots.base.bot import Bot
from arena.bots.base.network_limits import asks_for_search, searches
from arena.bots.base.problems import UnfitError
from arena.bots.build.command import prepare_launch
from arena.errors import ArenaError, InputError
from arena.model import Conditions, Engine, Limit
from arena.process.child import HostFaultError
from arena.process.sandbox import require_sandbox
from arena.protocols import NATIVE
from arena.sdk.network.options import reading_in
from arena.terminal import say
from arena.text import printable

_Options = dict[str, str]
_Answer = TypeVar("_Answer")


def curve_options(bots: Sequence[Bot], earlier: Sequence[Engine], conditions: Conditions) -> list[_Options]:
    """Return the options to add to each new checkpoint of a curve, which are none unless it is a network."""
    layouts = _layouts(bots, earlier, conditions)
    laid_out = [
        structs.replace(bot, options=bot.options | each) for bot, each in zip(bots, layouts, strict=True)
    ]
    return [one | other for one, other in zip(layouts, _readings(laid_out, earlier, conditions), strict=True)]


def _layouts(bots: Sequence[Bot], earlier: Sequence[Engine], conditions: Conditions) -> list[_Options]:
    """Return the options that each new checkpoint needs for its layout.

    A network that was given no `planes` takes a layout that fits it from an `earlier` checkpoint, or else
    from another of `bots`. Raises `InputError` if it does clearly better with some other layout.
    """
    networks = {at: bot for at, bot in enumerate(bots) if bot.recipe.language == "onnx"}
    of_the_curve = [each for each in reversed(earlier) if each.recipe.language == "onnx"]
    shared = [layout for bot in networks.values() if "planes" in (layout := layout_in(bot.options))]
    chosen: dict[int, _Options] = {}
    # The last checkpoints are likely to be the strongest, and so to settle the layout for the others.
    waiting = [at for at in reversed(networks) if "planes" not in layout_in(bots[at].options)]
    for needs_evidence in (True, False):
        for at in [at for at in waiting if at not in chosen]:
            bot = bots[at]
            nearest_first = sorted(of_the_curve, key=lambda each: each.program != bot.program)
            known = [*(layout_in(each.options) for each in nearest_first), *shared]
            if layout := _inherited(bot, known, conditions):
                chosen[at] = layout
            elif (taken := (found := _survey(bot, {}, conditions)).taken) and (
                found.best or not needs_evidence
            ):
                say(printable(f"{bot.name} {account_of(found, taken)} The curve keeps that layout."))
                shared.append(taken.options)
                chosen[at] = taken.options
    return [
        {key: value for key, value in chosen.get(at, {}).items() if key not in layout_in(bot.options)}
        for at, bot in enumerate(bots)
    ]


def _inherited(bot: Bot, known: Sequence[_Options], conditions: Conditions) -> _Options:
    """Return the first of the `known` layouts that fits a network, or no options if none does."""
    for layout in {written(each): each for each in known}.values():
        if "planes" not in layout:
            # That checkpoint was read in the usual way for its shape.
            if len(names := _survey(bot, {}, conditions).names) != 1:
                continue
            layout = {"planes": names[0]} | layout
        found = _survey(bot, layout, conditions)
        if found.is_refuted and found.best:
            raise InputError(
                printable(
                    f"{bot.name} does clearly better with {written(found.best.options)} than with "
                    f"{written(layout)}, which this curve's other checkpoints have. A curve keeps one "
                    f"layout. Track them all in a new folder with :{written(found.best.options)}, or add "
                    f":{written(layout)} if that is right."
                )
            )
        if not found.refusal:
            return layout
    return {}


def _readings(bots: Sequence[Bot], earlier: Sequence[Engine], conditions: Conditions) -> list[_Options]:
    """Return the options with which each new checkpoint that searches is to read its outputs.

    It takes those of an `earlier` checkpoint, or else of the last of `bots` that settles them all. Raises
    `InputError` if its answers prove others.
    """
    asking = {at: bot for at, bot in enumerate(bots) if asks_for_search(bot)}
    found = {at: each for at, bot in asking.items() if (each := _findings(bot, conditions)).sizes}
    known = [reading_in(each.options) for each in reversed(earlier) if searches(each)]
    known += [options_of(each) for each in reversed(found.values()) if not missing_from(each)]
    return [_shared(bot, known, conditions) if at in found else {} for at, bot in enumerate(bots)]


def _shared(bot: Bot, known: Sequence[_Options], conditions: Conditions) -> _Options:
    """Return what a network lacks of the first `known` reading that fits it, or no options if none does."""
    given = reading_in(bot.options)
    for reading in {written(each): each for each in known}.values():
        added = {key: value for key, value in reading.items() if key not in given}
        found = _findings(structs.replace(bot, options=bot.options | added), conditions)
        if found.refusal:
            continue
        if (proven := contradicted(found)).keys() & added.keys():
            raise InputError(
                printable(
                    f"{bot.name} shows {written(proven)}, but this curve's other checkpoints have "
                    f"{written(reading)}. A curve keeps one reading. Track them all in a new folder with "
                    f":{written(reading | proven)}, or add :{written(reading)} if that is right."
                )
            )
        if "range" in added and (excess := excess_of(found)):
            raise InputError(
                printable(
                    f"{bot.name} {excess}, but this curve's other checkpoints have range={added['range']}. "
                    "A curve keeps one reading. Export it as they were."
                )
            )
        return added
    return {}


def has_value(bot: Bot, conditions: Conditions) -> bool:
    """Return whether a network, whose options settle its layout, has an output that a search can use."""
    return bool(_findings(bot, conditions).sizes)


def lacks_value(bot: Bot, conditions: Conditions) -> bool:
    """Return whether a network is seen to have no value. One that cannot be examined is refused later."""
    found = _findings(bot, conditions)
    return not (found.sizes or found.refusal)


def _findings(bot: Bot, conditions: Conditions) -> Findings:
    return _tried(bot, {}, conditions, findings_of)


def _survey(bot: Bot, layout: _Options, conditions: Conditions) -> Survey:
    return _tried(bot, layout, conditions, survey_of)


def _tried(
    bot: Bot, layout: _Options, conditions: Conditions, ask: Callable[[Engine, Conditions], _Answer]
) -> _Answer:
    if conditions.sandbox:
        require_sandbox()
    try:
        engine = Engine(
            name=bot.name,
            program=bot.program,
            protocol=NATIVE,
            folder=bot.folder,
            files=bot.files,
            limit=Limit(),
            options=layout | layout_in(bot.options) | reading_in(bot.options),
            recipe=bot.recipe,
            **prepare_launch(bot, NATIVE, conditions)._asdict(),
        )
        return ask(engine, conditions)
    except UnfitError as error:
        raise InputError(f"{printable(bot.name)} {error}") from None
    except HostFaultError as fault:
        raise ArenaError(f"{printable(bot.name)} could not be tried out: {fault}.") from None
