"""This module hashes an engine's code and data into its version, and tells whether they have changed."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import structs

from arena.bots.base.bot import Bot
from arena.bots.base.sources import files_in, is_ordinary_folder, is_source, text_of
from arena.bots.versions.weights import weight_files
from arena.errors import InputError
from arena.files import is_within
from arena.files.digests import digest_of
from arena.games import load_game
from arena.model import Engine, Recipe
from arena.model.secrets import without_reference_names
from arena_engines import LIMITS_IGNORED, play_version

_NOT_DATA = re.compile(
    r"(^|[\W_])(logs?|logfile|debug|stderr|stdout)[\W\d_]*(\.(txt|csv|jsonl)|$)$|(^|/)(logs?|debug)/"
    r"|(^|/)(readme|licen[sc]e|arena\.toml$)|\.(log|pid|lock|swp|pyc|o)$",
    re.IGNORECASE,
)
_SELDOM_DATA = re.compile(r"\.(out|err|tmp|bak|md|rst|pdf|html)$", re.IGNORECASE)
"""A file with one of these suffixes counts as data only if the user or the bot's code names it."""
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
    """List the paths of an engine's data files, relative to its working directory.

    The files that the user named come first. The rest are those in the bot's own folder or, if it has none,
    those beside it that its code names.
    """
    if engine.bundled:
        return []
    code = _code_of(engine)
    appended = {os.path.basename(first or second) for first, second in _APPENDED.findall(code)}
    home = engine.recipe.home
    nearby = _relative(engine, _files_under(home) if home else _named_in(code, engine))
    unnamed = [
        path
        for path in nearby
        if not (is_source(path) or (name := os.path.basename(path)) in appended)
        and (name in code or not _SELDOM_DATA.search(name))
    ]
    return list(dict.fromkeys([*named_files(engine), *unnamed]))


def named_files(engine: Bot | Engine) -> list[str]:
    """List the data files that an engine's options, arguments and variables name, relative to its folder.

    The files in which a model keeps its weights are among them.
    """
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
    weights = weight_files(recipe.words[0]) if recipe.language == "onnx" else []
    return [*_relative(engine, paths), *(os.path.relpath(path, engine.folder or None) for path in weights)]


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


def _code_of(engine: Bot | Engine) -> str:
    return "\n".join(_readable_text(path) for path in engine.files)


def _readable_text(path: str) -> str:
    with suppress(OSError):
        return text_of(path)
    return ""


def fingerprint(files: Sequence[str], recipe: Recipe) -> str:
    """Hash the contents of `files` with the recipe's arguments, adapter and packages, but not their paths."""
    if not files:
        return ""
    digest = hashlib.sha256()
    for path in files:
        digest.update(digest_of(path))
    # `bot --level 1` and `bot --level 2` are different players.
    for word in arguments(files, recipe):
        digest.update(os.fsencode(without_reference_names(word)) + b"\0")
    digest.update("\0".join(filter(None, [recipe.adapter_code, *recipe.requirements])).encode())
    return digest.hexdigest()


def arguments(files: Sequence[str], recipe: Recipe) -> list[str]:
    """Return the words that the user added to a program's command, with absolute paths cut to their names."""
    words = [word for word in (*recipe.words[1:], *recipe.arguments) if word not in files]
    return [os.path.basename(word) if os.path.isabs(word) else word for word in words]


def stamps(engine: Engine, paths: Iterable[str]) -> dict[str, tuple[int, int]]:
    """Return each file's size and modification time, which show a write even of the same content."""
    found = {}
    for path in paths:
        with suppress(OSError):
            status = os.stat(os.path.join(engine.folder, path))
            found[path] = status.st_size, status.st_mtime_ns
    return found


def versioned(engine: Engine, game: str, before_trial: dict[str, tuple[int, int]]) -> Engine:
    """Return the engine with the rest of its version: the hashes of its data, or a bundled engine's
    `play_version`. `before_trial` holds the `stamps` from before its first move. A file that has changed
    since is one that the engine writes, and is no part of its version.
    """
    if engine.bundled:
        program = engine.program
        return structs.replace(
            engine, play_version=play_version(program, load_game(game)), ignores=LIMITS_IGNORED[program]
        )
    now = stamps(engine, data_files(engine))
    written = tuple(path for path, stamp in now.items() if stamp != before_trial.get(path))
    data = {path: digest for path in now if path not in written and (digest := _data_digest(engine, path))}
    return structs.replace(engine, data=data, written=written)


def with_written_files(engine: Engine) -> Engine:
    """Return the engine with the data files that changed during play recorded as files that it writes."""
    changed = _changed_data(engine, engine)
    replaced = replaced_data(engine) if changed else []
    if not (written := [path for path in changed if path not in replaced]):
        return engine
    data = {path: digest for path, digest in (engine.data or {}).items() if path not in written}
    return structs.replace(engine, data=data, written=(*engine.written, *written))


def changed_in_play(engine: Engine) -> bool:
    """Return whether the engine's code, or data that the user named, differs from what was entered."""
    try:
        return fingerprint(engine.files, engine.recipe) != engine.fingerprint or bool(replaced_data(engine))
    except OSError:
        return True


def changed_files(engine: Engine) -> bool:
    """Return whether any of the engine's code or data has changed or gone since it was entered."""
    return changed_in_play(engine) or bool(_changed_data(engine, engine))


def has_new_play(engine: Engine, game: str) -> bool:
    """Return whether this is a bundled engine that plays differently in this release of the arena."""
    return engine.bundled and engine.play_version != play_version(engine.program, load_game(game))


def is_same_player(stored: Engine, entered: Engine) -> bool:
    """Return whether a newly entered engine plays as a stored one does.

    Only what the stored run recorded is compared, since an older run may have recorded less.
    """
    alike = structs.replace(
        entered, data=stored.data, play_version=stored.play_version, contents=stored.contents
    )
    if alike.version_ignoring(stored.ignores) != stored.version:
        return False
    if (entered.contents or entered.person) and stored.recipe.snapshot:
        return stored.recipe.snapshot == entered.recipe.snapshot
    return not _changed_data(stored, entered)


def _changed_data(stored: Engine, now: Engine) -> list[str]:
    """List the data files of `now` that differ from what `stored` recorded.

    A new file counts only if it looks like weights or the code names it. Other new files are taken for the
    bot's own output.
    """
    if stored.data is None:
        return []
    changed = [path for path, digest in stored.data.items() if _data_digest(now, path) != digest]
    if new := set(data_files(now)) - {*stored.data, *stored.written}:
        code = _code_of(now)
        changed += sorted(path for path in new if looks_like_weights(path) or os.path.basename(path) in code)
    return changed


def replaced_data(engine: Engine) -> list[str]:
    """List the data files that the user named and that have changed, other than by growing as a log does."""
    named = set(named_files(engine)) if engine.data else set()
    return [
        path
        for path, digest in (engine.data or {}).items()
        if path in named and _data_digest(engine, path) != digest and not _has_grown(engine, path, digest)
    ]


def _data_digest(engine: Engine, path: str) -> str:
    """Return a data file's size and hash as `SIZE:HASH`, or "" if the file cannot be read."""
    path = os.path.join(engine.folder, path)
    with suppress(OSError):
        return f"{os.path.getsize(path)}:{digest_of(path).hex()}"
    return ""


def _has_grown(engine: Engine, path: str, digest: str) -> bool:
    size, _, start = digest.partition(":")
    with suppress(OSError), open(os.path.join(engine.folder, path), "rb") as file:
        return hashlib.sha256(file.read(int(size))).hexdigest() == start
    return False
