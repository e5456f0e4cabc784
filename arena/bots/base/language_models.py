"""This module turns the keys of an `llm` entry into what that engine is started with, and back."""

import os
import re
from importlib.util import find_spec
from urllib.parse import urlsplit

from msgspec import structs

from arena.bots.base.bot import Bot
from arena.errors import InputError, missing_extra
from arena.files import read_text
from arena.model import Engine, Limit
from arena.model.secrets import REFERENCE
from arena.settings.entry import Entry, nameable
from arena.settings.values import absolute
from arena_engines import KEY_VARIABLE, LLM, PROMPT_VARIABLE
from arena_engines.llm.template import fault_in

LARGEST_PROMPT = 30_000
"""A file with a prompt may have this many bytes."""
_CREDENTIALS = re.compile(r"//[^/]*@|[?&][^=&]*(?:key|token|secret|sig|auth|code)[^=&]*=", re.IGNORECASE)
_EXAMPLE = "llm:model=MODEL,url=http://127.0.0.1:8080/v1"


def with_key_passed_on(entry: Entry) -> Entry:
    """Check an `llm` entry, and make its `key_env` a variable that is passed on, as any bot's key is.

    Any other entry is returned unchanged.
    """
    if entry.program != LLM:
        return entry
    if not find_spec("openai"):
        raise InputError(missing_extra(LLM, "the openai client", "llm"))
    if entry.arguments or entry.environment or entry.python:
        raise InputError(f"{LLM} takes no arguments, environment or python.")
    options = {key.lower(): value for key, value in entry.options.items()}
    if options.keys() & {"key", "api_key", "apikey"}:
        raise InputError(
            f"{LLM} takes no key. Put it in a variable, and give the variable's name as key_env=."
        )
    if not (options.get("model") and _is_address(options.get("url", ""))):
        raise InputError(f"{LLM} needs a model, and its service's http or https address, as in {_EXAMPLE}")
    if _CREDENTIALS.search(options["url"]):
        raise InputError(f"{LLM} takes no key or password in its url. Name the key's variable with key_env=.")
    if (variable := options.pop("key_env", None)) is None:
        return structs.replace(entry, options=options)
    if not (
        REFERENCE.fullmatch(reference := f"${{env:{variable}}}") and os.environ.get(variable, "").strip()
    ):
        # What was given may be the key itself.
        shown = (
            f" {variable}, which" if re.fullmatch("[A-Z][A-Z_]{0,40}[0-9]?", variable) else " a variable that"
        )
        raise InputError(
            f"key_env names{shown} is not set. Give the name of the variable that holds the key."
        )
    return structs.replace(entry, options=options, environment={KEY_VARIABLE: reference})


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def as_language_model(bot: Bot, base: str) -> Bot:
    """Return an `llm` bot named for its model, with no clock unless it was given one, and with its prompt.

    The prompt's text takes the place of its file, so that it is part of the version and reaches a cluster.
    """
    # Both are always set, or the engine would inherit a key or a prompt that its entry does not name.
    variables = {KEY_VARIABLE: "", PROMPT_VARIABLE: ""} | bot.recipe.environment
    options, recipe = dict(bot.options), structs.replace(bot.recipe, environment=variables)
    if (path := options.pop("prompt", None)) is not None:
        text = read_text(path := absolute(path, base), LARGEST_PROMPT)
        if not text.strip():
            raise InputError(f"{path}: the prompt is empty.")
        if fault := fault_in(text):
            raise InputError(f"{path}: {fault}")
        recipe = structs.replace(
            recipe, environment=recipe.environment | {PROMPT_VARIABLE: text}, prompt=path
        )
    name = nameable(options["model"].rpartition("/")[2])[:80]
    name = LLM if not name or REFERENCE.search(options["model"]) else name
    return structs.replace(bot, name=name, options=options, recipe=recipe, limit=bot.limit or Limit())


def as_typed(engine: Engine, entry: Entry) -> Entry:
    """Return the entry of an `llm` engine with the keys that the user gave. Any other is left alone."""
    if not (engine.bundled and engine.program == LLM):
        return entry
    key = REFERENCE.fullmatch(entry.environment.get(KEY_VARIABLE, ""))
    given = {"key_env": key[2] if key else "", "prompt": engine.recipe.prompt}
    options = entry.options | {name: value for name, value in given.items() if value}
    return structs.replace(entry, options=options, environment={})
