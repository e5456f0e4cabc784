"""This module settles which planes a network expects, by its answers to positions."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from msgspec import DecodeError, json, structs

import arena.sdk.layouts
from arena.bots.adapt.layout_ranker import Examinee, examinee_of
from arena.bots.adapt.layout_survey import Survey, Tried, survey
from arena.bots.base.problems import UnfitError, unfit
from arena.bots.versions.weights import weight_files
from arena.errors import InputError
from arena.files import cache_entry, write_whole
from arena.files.digests import digest_of
from arena.games import load_game
from arena.model import Conditions, Engine
from arena.model.engine import Reading
from arena.model.problem import Advice
from arena.sdk.layouts import AUTO, AXES, KEYS, ROWS
from arena.solver import book
from arena.text import listed, percent, printable, quoted

_Answer = TypeVar("_Answer")
_CHOICES = {"rows": ROWS, "axes": AXES}


def read_network(engine: Engine, conditions: Conditions) -> Engine:
    """Return a network's engine with its `recipe.reading`, and with the options that this reading needs.

    Raises `UnfitError` if no reading can be settled.
    """
    given, found = layout_in(engine.options), survey_of(engine, conditions)
    if found.refusal:
        raise unfit("refusal", f"cannot play: {found.refusal}")
    if "planes" in given:
        reading = Reading("given", _doubt_of_given(found))
    elif taken := found.taken:
        # The engine finds the usual layout by itself, so such a model has the same version as it always had.
        is_usual = [taken.options] == [{"planes": name} for name in found.names]
        options = {key: value for key, value in taken.options.items() if key not in given and not is_usual}
        is_proven = taken == found.proven and not found.swapped
        reading = Reading("proven" if is_proven else "documented", account_of(found, taken), options)
    else:
        raise _unsettled(found, conditions)
    if found.names_action:
        remark = "gives one action and no values, so if that is illegal it plays the nearest legal one."
        reading = structs.replace(
            reading, remark=f"{reading.remark} It {remark}" if reading.remark else remark
        )
    others = {key: value for key, value in engine.options.items() if key.lower() not in reading.options}
    return structs.replace(
        engine, options=others | reading.options, recipe=structs.replace(engine.recipe, reading=reading)
    )


def layout_in(options: Mapping[str, str]) -> dict[str, str]:
    """Return those of an engine's options that spell out a layout, in lower case."""
    folded = {key.lower(): value.lower() for key, value in options.items()}
    return {key: folded[key] for key in KEYS if folded.get(key, AUTO) != AUTO}


def written(options: Mapping[str, str]) -> str:
    """Write a layout's options as they follow the colon of an ENGINE."""
    return ",".join(f"{key}={value}" for key, value in options.items())


def survey_of(engine: Engine, conditions: Conditions) -> Survey:
    """Try the likely layouts on a network, unless the cache has the result for these weights and options.

    Raises `UnfitError` if the options are not valid, or if the model's process fails.
    """
    given = layout_in(engine.options)
    for key, choices in _CHOICES.items():
        if given.get(key, choices[0]) not in choices:
            raise unfit(
                "settings", f"has {key}={quoted(given[key])}, but it must be {listed(choices, 'or')}."
            )
    game = load_game(conditions.game)
    try:
        return asked_once(engine, conditions, given, lambda network: survey(network, game, **given), Survey)
    except UnfitError as error:
        # A slow model that was given its layout needs only the first move that every engine is asked for.
        if error.problem.kind != "time" or "planes" not in given:
            raise
        return Survey()
    except InputError as error:
        return Survey(refusal=printable(str(error)))


def asked_once(
    engine: Engine,
    conditions: Conditions,
    question: object,
    ask: Callable[[Examinee], _Answer],
    kind: type[_Answer],
) -> _Answer:
    """Return what `ask` learns from a network, or what the cache has for these weights and this question."""
    model = engine.recipe.words[0]
    try:
        contents = [digest_of(path) for path in (model, *weight_files(model))]
    except OSError as error:
        raise unfit("files", f"cannot be read: {error.strerror}.") from None
    key = ascii([_method(), contents, load_game(conditions.game).spec, question])
    record = cache_entry("layouts", sha256(key.encode()).hexdigest()[:32])
    with suppress(OSError, DecodeError):
        return json.decode(record.read_bytes(), type=kind)
    with examinee_of(engine, conditions) as network:
        found = ask(network)
    # Training may have replaced the file meanwhile.
    with suppress(OSError):
        if contents == [digest_of(path) for path in (model, *weight_files(model))]:
            write_whole(record, json.encode(found))
    return found


@cache
def _method() -> list[bytes]:
    """Return the hashes of the code that examines a network, so that other code's answers are not reused."""
    sdk = Path(arena.sdk.layouts.__file__)
    paths = [*Path(__file__).parent.glob("layout_*.py"), sdk, *sdk.with_name("network").glob("*.py")]
    return [digest_of(os.fspath(path)) for path in sorted(paths)]


def _scored(tried: Tried) -> str:
    return f"{written(tried.options)} ({percent(tried.share or 0, 1)} of the suite)"


def account_of(found: Survey, taken: Tried) -> str:
    """Say which layout a network is given, how it scores and why, in words that follow its name."""
    if not found.was_scored:
        return (
            f"is read as {written(taken.options)}, as is usual for its shape. No suite can confirm that here."
        )
    if taken != found.proven:
        return f"is read as {_scored(taken)}, as is usual for its shape. It is too weak to confirm that."
    account = f"is read as {_scored(taken)}"
    if found.presumed and found.is_refuted:
        account += f", and not as the usual {_scored(found.presumed)}"
    if found.swapped:
        return (
            f"{account}. It is too weak to show whose discs come first, so they are taken to be the mover's. "
            f"Otherwise it needs {written(found.swapped.options)}."
        )
    return f"{account}. No layout that plays otherwise does as well."


def _doubt_of_given(found: Survey) -> str:
    if not (found.is_refuted and found.presumed and found.best):
        return ""
    return (
        f"is read as you gave it, {_scored(found.presumed)}, but that looks wrong. "
        f"It does clearly better with {_scored(found.best)}."
    )


def _unsettled(found: Survey, conditions: Conditions) -> UnfitError:
    """Return the error that asks for `planes`, with the reason why the layout could not be found."""
    choices = [f"planes={name}" for name in found.names]
    if found.best:
        close = (found.best, *found.rivals)
        reason = f"it does about as well with {listed(list(map(_scored, close)))}"
        choices = [written(each.options) for each in close]
    elif found.was_scored:
        reason = "with none of them does it beat chance"
    elif (game := load_game(conditions.game).spec) != book.GAME:
        reason = f"there is no suite for {game} to tell them apart"
    else:
        return unfit(
            "refusal",
            f"has an input of shape {found.shape}, which fits no usual layout of this game's board.",
            "If it is made for this game, spell out all its planes, as in planes=mine+theirs+ones.",
        )
    spelling = "spell out its own, as in {}planes=mine+empty+theirs,rows=bottom."
    flags = f"{' or '.join(f':{each}' for each in choices)}, or " if choices else ":planes= to "
    advice = f"{flags}{spelling.format(':')}"
    if conditions.game.startswith("openspiel"):  # Its planes are OpenSpiel's, and only their axis is open.
        advice = ":planes=channels for OpenSpiel's order, or :planes=pettingzoo if the planes come last."
    return unfit(
        "refusal",
        f"has an input of shape {found.shape}, which can be laid out in several ways, and {reason}.",
        Advice(
            f"Say how it was trained: add {advice}",
            "Say how it was trained in an arena.toml beside it, as in "
            'options = { planes = "mine+empty+theirs", rows = "bottom" }.',
        ),
    )
