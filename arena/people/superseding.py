"""This module chooses which of a person's pieces of work counts, where several sources hold one."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec import structs

from arena.errors import InputError
from arena.files.paths import packed_name
from arena.model.people import Enrolment, Work

_UNORDERED = (
    "Two downloads hold different work of theirs, and nothing shows which is the later. "
    "Marking the later download alone, into the same folder, settles it."
)


def require_whole(works: Iterable[Work]) -> None:
    """Refuse several files of one student that are each named as a source.

    Each would count as separate work, so one would supersede the helpers that it needs.
    """
    loose = Counter(work.key for work in works if os.path.basename(work.source) in _file_names(work))
    if any(count > 1 for count in loose.values()):
        raise InputError("several files of one student are named one by one. Name their folder instead.")


def with_doubts_of_order(works: Sequence[Work]) -> list[Work]:
    """Return the works, with a doubt on those of one person that differ while neither is known to be later.

    Where a site gives no times, the order of a command's arguments does not show which work is the later.
    """
    digests = defaultdict[tuple[str, str], set[str]](set)
    for work in works:
        digests[work.key, work.order].add(work.digest)
    return [
        structs.replace(work, doubt=f"{work.doubt} {_UNORDERED}".strip(), is_unordered=True)
        if len(digests[work.key, work.order]) > 1
        else work
        for work in works
    ]


def latest_works(
    new: Sequence[Work], earlier: Enrolment, sources: Collection[str]
) -> tuple[dict[str, Work], list[Work]]:
    """Return the work that counts, by key, and a list of the work that is superseded.

    `new` is all the work that `sources` now hold, and `earlier` is the class as the run had it before.
    """
    known = {(work.key, work.source, work.digest) for work in earlier.replaced}
    by_name = {work.name: work for work in new if work.site == "folder"}

    def is_kept(work: Work) -> bool:
        return work.source not in sources and not _has_moved(work, by_name.get(work.name))

    reserves = [work for work in earlier.replaced if is_kept(work)]
    standing = {work.key: work for work in earlier.works if is_kept(work)}
    latest, forgotten = _last_of_each(reserves) | standing, set[str]()
    for key, work in _last_of_each(new).items():
        rival = standing.get(key)
        if rival and (key, work.source, work.digest) in known and not rival.is_unordered:
            continue  # It has been superseded once, and has not changed since.
        if rival and work.order < rival.order:
            if _file_names(work).isdisjoint(_file_names(rival)):
                continue
            # This is the rival's own download, from which the teacher has taken the later files.
            forgotten.add(key)
        latest[key] = work
    others = [*reserves, *(work for key, work in standing.items() if key not in forgotten), *new]
    return latest, [work for work in others if latest[work.key] is not work]


def _last_of_each(works: Sequence[Work]) -> dict[str, Work]:
    return {work.key: work for work in sorted(works, key=lambda work: work.order)}


def _has_moved(work: Work, namesake: Work | None) -> bool:
    """Return whether work from a plain folder has turned up as `namesake` in another source.

    A file's name alone does not show whose it is, so the contents must match, the new source must be the old
    one unpacked, or the old one must be gone.
    """
    if work.site != "folder" or namesake is None:
        return False
    folder, name = os.path.split(work.source)
    is_unpacked = namesake.source == os.path.join(folder, packed_name(name))
    return namesake.digest == work.digest or is_unpacked or not os.path.exists(work.source)


def _file_names(work: Work) -> set[str]:
    """Return the work's file names that hold its author's number or user name, as in a flat download."""
    marks = [author.number or author.ids.get("username", "") for author in work.authors]
    parts = {part for file in work.files for part in file.path.split("/")}
    return {part for part in parts if any(f"_{mark}_" in part for mark in marks)}
