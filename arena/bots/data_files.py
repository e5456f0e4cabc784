"""A bot's data, such as weights: part of its version, unless the bot itself writes it."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from arena.bots.programs import Bot
from arena.bots.sources import files_in, is_ordinary_folder, is_source, text_of
from arena.errors import InputError
from arena.files import is_within
from arena.model import Engine

_NOT_DATA = re.compile(
    r"(^|[\W_])(logs?|logfile|debug|stderr|stdout)([\W_]|$)|(^|/)(readme|licen[sc]e|arena\.toml$)"
    r"|\.(out|err|pid|lock|tmp|bak|swp|pyc|o|md|rst|pdf|html)$",
    re.IGNORECASE,
)
_MODEL = re.compile(
    r"weight|\.(pt|pth|ckpt|safetensors|onnx|h5|keras|tflite|pb|np[yz]|pkl|pickle|joblib|nnue|bin|book)$",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\w./-]{2,200}")
_QUOTED_WORD = re.compile(r"""["'](?:\./)?(\w[\w-]{0,99})/?["']""")
_APPENDED = re.compile(
    r""">> *["']?([\w./-]{1,200})|["']([\w./-]{1,200})["']\)?, *(?:mode *= *)?["']a[bt+]*["']"""
)


def data_files(engine: Bot | Engine) -> list[str]:
    """Those that the user named, then those in the bot's own folder, or beside it and named in its code.

    Paths are relative to where it runs.
    """
    if engine.bundled:
        return []
    code = "\n".join(_readable_text(path) for path in engine.files)
    appended = {os.path.basename(first or second) for first, second in _APPENDED.findall(code)}
    home = engine.recipe.home
    nearby = _relative(engine, _files_under(home) if home else _named_in(code, engine))
    unnamed = [path for path in nearby if not is_source(path) and os.path.basename(path) not in appended]
    return list(dict.fromkeys([*named_files(engine), *unnamed]))


def named_files(engine: Bot | Engine) -> list[str]:
    """The data that its options, arguments and variables name."""
    recipe = engine.recipe
    words = [*engine.options.values(), *recipe.words[1:], *recipe.arguments, *recipe.environment.values()]
    paths = []
    for word in filter(None, [*words, *(each.partition("=")[2] for each in words)]):
        path = os.path.normpath(os.path.join(engine.folder, os.path.expanduser(word)))
        if recipe.root and not (is_within(path, recipe.root) or path in recipe.shown):
            continue
        if os.path.isfile(path):
            paths.append(path)
        elif os.path.isdir(path) and not any(os.path.commonpath([path, own]) == path for own in engine.files):
            paths += _files_under(path)
    return _relative(engine, paths)


def looks_like_weights(path: str) -> bool:
    return bool(_MODEL.search(path))


def _relative(engine: Bot | Engine, paths: Iterable[str]) -> list[str]:
    found = []
    for path in paths:
        relative = os.path.relpath(path, engine.folder or None)
        # The folders above the bot may be called anything.
        judged = os.path.basename(path) if relative.startswith("../") else relative
        is_data = looks_like_weights(os.path.basename(path)) or not _NOT_DATA.search(judged)
        if is_data and not path.endswith(".log") and path not in engine.files and path.isprintable():
            found.append(relative)
    return found


def _named_in(code: str, engine: Bot | Engine) -> Iterator[str]:
    words, subfolders = set(_WORD.findall(code)), set(_QUOTED_WORD.findall(code))
    for folder in dict.fromkeys([engine.folder, *map(os.path.dirname, engine.files[:1])]):
        beneath = [os.path.join(folder, name) for name in sorted(subfolders)]
        for place in [folder, *filter(is_ordinary_folder, filter(os.path.isdir, beneath))]:
            # A leading slash may follow something like $(dirname "$0").
            paths = (os.path.normpath(os.path.join(place, word.lstrip("/"))) for word in words if "." in word)
            yield from sorted(
                path for path in paths if is_within(path, engine.recipe.root or "/") and os.path.isfile(path)
            )


def _files_under(folder: str) -> list[str]:
    with suppress(InputError):
        return files_in(folder)
    return []


def _readable_text(path: str) -> str:
    with suppress(OSError):
        return text_of(path)
    return ""
