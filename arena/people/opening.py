"""This module unpacks an archive under one bot's limits, or under a class's if it holds a class's work."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from arena.bots import UnfitError, bot_limits, language_of, unpack_bot, why_clutter
from arena.files.archives import (
    ArchiveError,
    LeftOut,
    Limits,
    explain_errors,
    extract,
    make_places,
    members_of,
    names_in,
    sift,
    unpack_once,
    why_misplaced,
)
from arena.files.paths import is_archive
from arena.people.items import Item, as_unpacked, shared_start
from arena.people.sites import owners_part

CLASS_LIMITS = Limits(files=1_000_000, megabytes=50_000)
"""A whole class's archive is held to these limits."""


def open_archive(archive: Item, *, is_a_class: bool) -> Item:
    """Unpack an archive, and return it as a folder. Raises `InputError` if it cannot be unpacked.

    One that fails as a single bot is unpacked as a class's, if `is_a_class` is set or it looks like one.
    """
    try:
        return as_unpacked(archive, unpack_bot(archive.path))
    except UnfitError:
        if not (is_a_class or looks_like_a_download(archive.path)):
            raise
    return as_unpacked(archive, unpack_once(archive.path, "class", partial(_unpack_class, archive.path)))


def looks_like_a_download(archive: str) -> bool:
    """Return whether an archive holds several git clones, or any file that a course site has named."""
    names = names_in(archive, CLASS_LIMITS)
    clones = {name.partition("/.git/")[0] for name in names if "/.git/" in name}
    return len(clones) > 1 or any(map(owners_part, names))


def _unpack_class(path: str, folder: Path) -> list[LeftOut]:
    """Unpack a class's archive into `folder`, and return what was left out.

    Each student has one bot's limits, and work that exceeds them is left out without stopping the rest.
    """
    name = os.path.basename(path)
    with members_of(path, name, CLASS_LIMITS) as members:
        kept, left_out = sift(members, why_clutter)
        left_out += [LeftOut(each.name, f"it {why}") for each in kept if (why := why_misplaced(each.name))]
        kept = [each for each in kept if not why_misplaced(each.name)]
        owners = _owners_of([each.name for each in kept])
        counts, sizes = Counter(owners), Counter[str]()
        for member, owner in zip(kept, owners, strict=True):
            sizes[owner] += member.size
        limits, files = bot_limits(), {each.name for each in kept}
        over = {owner: why for owner in counts if (why := limits.excess(counts[owner], sizes[owner]))}
        kept = [member for member, owner in zip(kept, owners, strict=True) if owner not in over]
        if excess := CLASS_LIMITS.excess(len(kept), sum(member.size for member in kept)):
            raise ArchiveError(f"{name} {excess}. Unpack it yourself, and give the folder.")
        within = tuple(f"{owner}/" for owner in over)
        left_out = [each for each in left_out if not each.name.startswith(within)]
        left_out += [LeftOut(owner, f"it {why}", owner not in files, True) for owner, why in over.items()]
        for member in kept:
            try:
                with explain_errors(name):
                    extract(member, folder)
            except ArchiveError:
                with suppress(OSError, ValueError):
                    (folder / member.name).unlink()
                left_out.append(LeftOut(member.name, "it cannot be unpacked", is_fault=True))
    make_places(left_out, folder)
    return left_out


def _owners_of(names: Sequence[str]) -> list[str]:
    """Return, for each name in a class's archive, the start of it that is one student's.

    Where no site names the owner, each file or folder at the top is taken for one student's.
    """
    bots = [name for name in names if "/" in name or language_of(name) or is_archive(name)]
    wrapper = len(shared_start(name.split("/")[:-1] for name in bots))
    return [owners_part(name) or "/".join(name.split("/")[: wrapper + 1]) for name in names]
