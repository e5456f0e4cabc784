"""This module finds the values of an engine's secrets, when it is entered and when its run is resumed."""

import os
import sys
from collections.abc import Mapping
from getpass import getpass

from msgspec import structs

from arena.bots.base.bot_file import own_entry
from arena.errors import InputError
from arena.model import Engine, Recipe, Tournament
from arena.model.secrets import REFERENCE
from arena.settings.secrets import Hider, references_in, variables_set_for
from arena.terminal import is_watched
from arena.text import listed


def secrets_for(recipe: Recipe, given: Mapping[str, str]) -> dict[str, str]:
    """Return the values of the secrets that a recipe refers to, from `given` or else the bot's own
    arena.toml. A secret that is in neither is left out.
    """
    values = dict(given)
    if recipe.home and recipe.secrets.keys() - values.keys():
        # Only the recipe's secrets are returned, and a confined bot's recipe has none from the environment.
        hider = Hider("own", variables_set_for(own := own_entry(recipe.home)))
        hider.hidden(own)
        values = hider.values | values
    return {reference: values[reference] for reference in recipe.secrets if reference in values}


def with_secrets(run: Tournament) -> Tournament:
    """Return a stored run with the values of its entrants' secrets, which are never stored.

    They come from the environment, or else are asked for at the terminal. Raises `InputError` if one is
    missing, or is not the value that the run was played with.
    """
    given: dict[str, str] = {}
    missing: dict[str, list[str]] = {}
    engines = []
    for engine in (each for each in run.playing if each.recipe.secrets):
        values = secrets_for(engine.recipe, given | engine.secrets)
        for reference in engine.recipe.secrets.keys() - values.keys():
            source, name = REFERENCE.findall(reference)[0]
            if source == "own":
                raise InputError(f"the arena.toml of {listed([engine.name])} no longer has its {name}.")
            if value := os.environ.get(name) or _ask_for(name, engine):
                values[reference] = given[reference] = value
            else:
                missing.setdefault(name, []).append(engine.name)
        engines.append(structs.replace(engine, secrets=values))
    if missing:
        wanted = listed([f"{name} for {listed(names)}" for name, names in sorted(missing.items())])
        raise InputError(f"a run stores no keys. Set these variables, and try again: {wanted}.")
    for engine in engines:
        _require_same_values(engine)
    return run.with_engines(engines)


def _ask_for(name: str, engine: Engine) -> str:
    if not (is_watched() and sys.stdin and sys.stdin.isatty()):
        return ""
    try:
        return getpass(f"{name}, for {listed([engine.name])}: ")
    except EOFError:
        return ""


def _require_same_values(engine: Engine) -> None:
    recipe = engine.recipe
    now = references_in(
        engine.options, recipe.environment, (*recipe.words, *recipe.arguments), engine.secrets
    )
    for reference, digest in recipe.secrets.items():
        if digest and now.get(reference, digest) != digest:
            raise InputError(
                f"{REFERENCE.findall(reference)[0][1]} does not have the value with which "
                f"{listed([engine.name])} has played, and two versions never share a name."
            )
