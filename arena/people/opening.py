"""An archive is unpacked under one bot's limits, or under a class's if it holds a class's work."""

from collections.abc import Sequence

from arena.bots.find.programs import UnfitError
from arena.bots.find.sources import language_of
from arena.bots.find.unpacking import is_archive, names_in, unpack_bot, unpacked_class
from arena.people.items import Item, as_unpacked, shared_start
from arena.people.sites import owners_part


def open_archive(archive: Item, *, is_a_class: bool) -> Item:
    try:
        return as_unpacked(archive, unpack_bot(archive.path))
    except UnfitError:
        if not (is_a_class or looks_like_a_download(archive.path)):
            raise
    return as_unpacked(archive, unpacked_class(archive.path, _owners_of))


def looks_like_a_download(archive: str) -> bool:
    names = names_in(archive)
    clones = {name.partition("/.git/")[0] for name in names if "/.git/" in name}
    return len(clones) > 1 or any(map(owners_part, names))


def _owners_of(names: Sequence[str]) -> list[str]:
    """Where no site names the owner, each file or folder at the top is taken for one student's."""
    bots = [name for name in names if "/" in name or language_of(name) or is_archive(name)]
    wrapper = len(shared_start(name.split("/")[:-1] for name in bots))
    return [owners_part(name) or "/".join(name.split("/")[: wrapper + 1]) for name in names]
