"""This module settles whether a network searches, and how the search is to read its outputs."""

from collections.abc import Mapping

from msgspec import structs

from arena.bots.adapt.layout_ranker import Examinee, Findings
from arena.bots.adapt.networks import asked_once, layout_in, written
from arena.bots.base.bot import Bot
from arena.bots.base.network_limits import allows_search, asks_for_search, constants_in, search_in
from arena.bots.base.problems import UnfitError, unfit
from arena.bots.build.command import prepare_launch
from arena.errors import InputError
from arena.games import load_game
from arena.model import Conditions, Engine
from arena.model.problem import Advice
from arena.sdk.network.options import CHOICES, OUTPUT, SEARCH, SIGNED, UNSIGNED, outcomes_for, reading_in
from arena.text import listed, percent, printable, quoted

_QUESTIONS = {
    OUTPUT: "which output is its value",
    "side": "whose side its value takes",
    "outcomes": "what the numbers of its value stand for",
    "range": "the range of its value",
    "policy": "whether its policy is logits or probabilities",
}
_OTHER_SCALE = "A value on another scale, such as percent, must be exported as -1..1."


def read_values(engine: Engine, bot: Bot, conditions: Conditions) -> Engine:
    """Return a network's engine, whose layout is settled, with the options and the command for its limit.

    Raises `UnfitError` if it is to search, and its outputs can be read in several ways.
    """
    if not asks_for_search(bot):
        return _without_search(engine, bot, _why_unasked(engine, bot))
    given, found = reading_in(engine.options), findings_of(engine, conditions)
    if found.refusal:
        raise unfit("refusal", f"cannot search: {found.refusal}")
    if not found.sizes:
        if given or search_in(bot.options):
            raise unfit("refusal", "cannot search, as it has no value output beside a policy.")
        return _without_search(engine, bot, "it has no value output")
    if missing := missing_from(found):
        raise _unsettled(found, missing, load_game(conditions.game).seats)
    options = {key: value for key, value in options_of(found).items() if key not in given}
    engine = _with(engine, options | {SEARCH: "true"}, _account(found, given))
    return structs.replace(engine, **prepare_launch(engine, engine.protocol, conditions)._asdict())


def findings_of(engine: Engine, conditions: Conditions) -> Findings:
    """Examine a network's outputs under its layout. Raises `UnfitError` for a bad option, or if it fails."""
    given, layout, game = reading_in(engine.options), layout_in(engine.options), load_game(conditions.game)
    for key, choices in CHOICES.items():
        if given.get(key, choices[0]) not in choices:
            raise unfit(
                "settings", f"has {key}={quoted(given[key])}, but it must be {listed(choices, 'or')}."
            )

    def ask(network: Examinee) -> Findings:
        return network.findings(network.input_for(game).layout(**layout), given)

    try:
        return asked_once(engine, conditions, [layout, given], ask, Findings)
    except InputError as error:
        return Findings(refusal=printable(str(error)))


def missing_from(found: Findings) -> list[str]:
    """Return the options that a search needs, and that are neither given nor proven."""
    return [key for key in _QUESTIONS if key not in found.settled]


def options_of(found: Findings) -> dict[str, str]:
    """Return the fewest options that spell out what is settled."""
    needless = {OUTPUT: len(found.sizes) == 1, "outcomes": set(found.sizes.values()) == {1}}
    return {key: found.settled[key] for key in _QUESTIONS if key in found.settled and not needless.get(key)}


def contradicted(found: Findings) -> dict[str, str]:
    """Return the proven options that would make a network play otherwise than the settled ones do."""
    proven, settled = _plainest(found.proven), _plainest(found.settled)
    keys = {key for key in proven if settled.get(key, proven[key]) != proven[key]}
    keys |= (
        {"side", "outcomes"} if keys & {"side", "outcomes"} and "+" in proven.get("outcomes", "") else set()
    )
    return {key: value for key, value in found.proven.items() if key in keys}


def excess_of(found: Findings) -> str:
    """Say that a network's values lie far outside their settled range, or return "" if they do not."""
    is_bounded = found.settled.get("range") in (SIGNED, UNSIGNED)
    return f"has values of a size up to {found.excess:.3g}" if is_bounded and found.excess else ""


def _plainest(reading: Mapping[str, str]) -> dict[str, str]:
    """Return a reading with one spelling for the options that mean the same between two seats."""
    plain = {key: "logits" if value == "log-probabilities" else value for key, value in reading.items()}
    order, side = plain.get("outcomes", ""), {"other": "mover", "second": "first"}.get(plain.get("side", ""))
    if side and "+" in order:
        words = ({"win": "loss", "loss": "win"}.get(word, word) for word in order.split("+"))
        plain |= {"side": side, "outcomes": "+".join(words)}
    return plain


def _account(found: Findings, given: Mapping[str, str]) -> str:
    if proven := contradicted(found):
        return f"searches as you gave it, but that looks wrong. Its answers show {written(proven)}."
    if excess := excess_of(found):
        return f"searches as you gave it, but that looks wrong. It {excess}. {_OTHER_SCALE}"
    if not options_of(found).keys() - given.keys():
        return ""
    account = f"searches with {written(options_of(found))}."
    if found.ordered is None:
        return account
    return f"{account} It values a won position above a lost one in {percent(found.ordered, 0)} of pairs."


def _why_unasked(engine: Engine, bot: Bot) -> str:
    """Say why a network does not search, if the user may think that it does, or else return ""."""
    if search_in(bot.options) not in ("", "true") or engine.limit.nodes == 1:
        return ""
    if engine.limit.depth:
        return "its search takes nodes or a clock, and no depth"
    if engine.limit.nodes:
        return "this contest began before networks searched"
    return "no limit was given" if constants_in(engine.options) else ""


def _without_search(engine: Engine, bot: Bot, reason: str) -> Engine:
    """Return the engine of a network that plays its policy, with a remark if there is a `reason` to give."""
    constants = list(constants_in(engine.options))
    if reason and constants and not bot.optional:
        raise unfit("settings", f"does not search, as {reason}. So {constants[0]} would have no effect.")
    remark = f"plays its policy with no search, whatever its limit, as {reason}." if reason else ""
    if constants and not reason:
        # This is not refused, since a sweep of nodes may well begin at 1.
        cause = "nodes=1" if engine.limit.nodes == 1 else "search=false"
        remark = f"does not search, as it has {cause}. So {listed(constants)} will have no effect."
    if search_in(bot.options) == "true":
        options = {key: value for key, value in engine.options.items() if key.lower() != SEARCH}
        engine = structs.replace(engine, options=options)
    elif bot.limit and allows_search(bot.limit) and not search_in(bot.options):
        # This is no part of its version, and keeps it from searching when its run is repeated.
        return _with(engine, {SEARCH: "false"}, remark)
    return _with(engine, {}, remark)


def _with(engine: Engine, options: Mapping[str, str], remark: str) -> Engine:
    """Return the engine with more options that the arena has set, and more to tell the user."""
    reading = engine.recipe.reading
    assert reading
    said = " It ".join(filter(None, [reading.remark, remark]))
    reading = structs.replace(reading, options=reading.options | dict(options), remark=said)
    others = {key: value for key, value in engine.options.items() if key.lower() not in options}
    return structs.replace(
        engine, options=others | dict(options), recipe=structs.replace(engine.recipe, reading=reading)
    )


def _unsettled(found: Findings, missing: list[str], seats: int) -> UnfitError:
    """Return the error that asks for the `missing` options."""
    outcomes = dict.fromkeys(each for size in found.sizes.values() for each in outcomes_for(size, seats))
    choices = {**CHOICES, OUTPUT: [printable(name, 40) for name in found.sizes], "outcomes": list(outcomes)}
    asked = "; ".join(f"{key}={listed(choices[key], 'or')}" for key in missing)
    unknown = listed([_QUESTIONS[key] for key in missing], "or")
    example = {key: choices[key][0] for key in missing}
    in_toml = ", ".join(f'{key} = "{value}"' for key, value in example.items())
    scale = f" It has values of a size up to {found.excess:.3g}. {_OTHER_SCALE}" if found.excess else ""
    return unfit(
        "refusal",
        f"is to search under this limit, but its answers do not show {unknown}.{scale}",
        Advice(
            f"Say how it was trained, as in :{written(example)}. The choices are {asked}. Or add "
            ":search=false, to play its policy alone.",
            f"Say how it was trained in an arena.toml beside it, as in options = {{ {in_toml} }}. The "
            f"choices are {asked}.",
        ),
    )
