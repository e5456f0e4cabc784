"""This module keeps snapshots, which are copies of a bot's files named by their hash.

A snapshot is what a sandbox shows, what a cluster's worker is sent and what a run's folder keeps.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack, structs

from arena.bots.base.bot import Bot, named_paths
from arena.bots.base.problems import unfit
from arena.bots.base.runtimes import find_tool
from arena.bots.base.sources import files_in
from arena.bots.versions.fingerprints import data_files, named_files
from arena.files import cache_entry, drafted, is_within
from arena.files.digests import digest_of
from arena.files.paths import named_from
from arena.model import Engine
from arena.settings.values import absolute

LARGEST_MB = 1000
KEPT_IN = "snapshots"
"""The name of the folder, in the cache and in a run's folder, that holds snapshots."""
_Movable = TypeVar("_Movable", Bot, Engine)


def snapshot_folder(snapshot: str) -> Path:
    """Return the path of a snapshot in this machine's cache, whether or not it exists yet."""
    return cache_entry(KEPT_IN, snapshot)


def files_of_folder(home: str, leaving_out: Collection[str] = (), *, hidden: bool = False) -> list[str]:
    """List the files to copy from a bot's folder, without links that lead out of it or paths in
    `leaving_out`. Set `hidden` to include hidden files, which is safe for what was packed or handed in. In a
    user's own folder they may hold keys.
    """
    os.listdir(home)  # A walk would pass silently over a folder that it may not read.
    real = os.path.realpath(home)
    inside = [path for path in leaving_out if path != home and is_within(path, home)]
    return [
        path
        for path in files_in(home, whole=True, hidden=hidden)
        if is_within(os.path.realpath(path), real) and not any(is_within(path, other) for other in inside)
    ]


def take_snapshot(files: Mapping[str, str]) -> str:
    """Copy files into the cache, and return the snapshot's hash.

    `files` maps each name in the copy to a path. Raises `UnfitError` if the files are too large.
    """
    files = dict(sorted(files.items()))
    if sum(map(os.path.getsize, files.values())) > LARGEST_MB * 10**6:
        raise unfit(
            "files", f"its files come to more than {LARGEST_MB:,} MB, which is the most that is copied."
        )
    identity = [(name, _mode(path), digest_of(path)) for name, path in files.items()]
    snapshot = sha256(ascii(identity).encode()).hexdigest()[:32]
    _write(snapshot, ((name, _mode(path), Path(path).read_bytes()) for name, path in files.items()))
    return snapshot


def _mode(path: str) -> int:
    return 0o755 if os.stat(path).st_mode & 0o100 else 0o644


def _write(snapshot: str, files: Iterable[tuple[str, int, bytes]]) -> None:
    if (folder := snapshot_folder(snapshot)).is_dir():
        return
    with drafted(folder) as draft:
        draft.mkdir()
        for name, mode, content in files:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
            (draft / name).chmod(mode)


def packed(snapshot: str) -> bytes:
    """Encode a snapshot's files as bytes, to be sent to another machine and given to `unpack`."""
    folder = snapshot_folder(snapshot)
    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return msgpack.encode(
        [(os.fsencode(path.relative_to(folder)), _mode(str(path)), path.read_bytes()) for path in files]
    )


def unpack(snapshot: str, data: bytes) -> None:
    """Write a snapshot into this machine's cache from the bytes that `packed` made."""
    files = msgpack.decode(data, type=list[tuple[bytes, int, bytes]])
    _write(snapshot, ((os.fsdecode(name), mode, content) for name, mode, content in files))


def keep_snapshots(engines: Iterable[Engine], run: Path) -> None:
    """Copy the engines' snapshots from the cache to the run's folder, or back if the cache lost them."""
    for snapshot in {engine.recipe.snapshot for engine in engines} - {""}:
        kept, cached = run / KEPT_IN / snapshot, snapshot_folder(snapshot)
        for source, target in ((cached, kept), (kept, cached)):
            if source.is_dir() and not target.is_dir():
                _copy(source, target)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with drafted(target) as draft:
        shutil.copytree(source, draft)


def belongings(bot: Bot | Engine, *, with_data: bool = True) -> tuple[str, list[str]]:
    """Return the deepest folder that contains all of a bot's files, and the sorted paths of those files.

    They are its sources, the files that its command and options name, and the rest of its own folder if it
    has one. `with_data` adds the files that it is only inferred to read.
    """
    home, data = bot.recipe.home, data_files(bot) if with_data else named_files(bot)
    others = files_of_folder(home) if home else filter(os.path.isfile, named_paths(bot.recipe))
    paths = sorted({*bot.files, *others, *(absolute(path, bot.folder) for path in data)})
    return os.path.commonpath([*filter(None, [home]), *map(os.path.dirname, paths)] or ["/"]), paths


def as_snapshot(bot: _Movable, *, with_data: bool = True) -> _Movable:
    """Copy a bot's files into a snapshot, and return the bot with its paths leading there.

    A bundled engine, or a bot that already has a snapshot, is returned unchanged.
    """
    if bot.bundled or bot.recipe.snapshot:
        return bot
    origin, paths = belongings(bot, with_data=with_data)
    snapshot = take_snapshot(named_from(origin, paths))
    recipe = structs.replace(bot.recipe, snapshot=snapshot, root=origin, origin=origin)
    return _move_paths(structs.replace(bot, recipe=recipe), str(snapshot_folder(snapshot)))


def place_here(engine: _Movable, *, confined: bool) -> _Movable:
    """Return the engine with its paths leading to its snapshot on this machine.

    An engine that is not `confined` could write to its files, so it gets a second copy. Raises `UnfitError`
    if the snapshot is missing.
    """
    if not (snapshot := engine.recipe.snapshot):
        return engine
    if not (folder := snapshot_folder(snapshot)).is_dir():
        raise unfit("files", f"has lost its snapshot, {KEPT_IN}/{snapshot} in the run's folder.")
    if not confined and not (folder := cache_entry("copies", snapshot)).is_dir():
        _copy(snapshot_folder(snapshot), folder)
    return _move_paths(engine, str(folder))


def with_options_moved(engine: Engine) -> Engine:
    """Return the engine with each option that is the full path of a copied file pointing into its snapshot.

    A cluster's worker needs this, since it has only the snapshot.
    """
    recipe, options = engine.recipe, dict(engine.options)
    for key, value in options.items():
        if recipe.origin and os.path.isabs(value) and is_within(value, recipe.origin):
            there = os.path.join(recipe.root, os.path.relpath(value, recipe.origin))
            options[key] = there if os.path.exists(there) else value
    return structs.replace(engine, options=options)


def _move_paths(bot: _Movable, root: str) -> _Movable:
    """Return the bot with each path in its recipe's old root changed to lie under `root`."""
    old = bot.recipe.root

    def moved(word: str) -> str:
        if not (os.path.isabs(word) and is_within(word, old)):
            return word
        there = os.path.normpath(os.path.join(root, os.path.relpath(word, old)))
        return there if os.path.exists(there) else word

    first, *rest = map(moved, bot.recipe.words)
    recipe = structs.replace(
        bot.recipe,
        words=(first if os.path.exists(first) else find_tool(os.path.basename(first)), *rest),
        home=moved(bot.recipe.home),
        arguments=tuple(map(moved, bot.recipe.arguments)),
        root=root,
    )
    folder = moved(bot.folder)
    return structs.replace(
        bot,
        recipe=recipe,
        files=tuple(map(moved, bot.files)),
        folder=folder if is_within(folder, root) else root,
    )
