"""GitHub Classroom delivers a folder of clones, each called ASSIGNMENT-USER."""

import os
from collections import Counter

from arena.model.people import Author
from arena.people.claims import Attempt, Claim, Reading
from arena.people.items import Item, shared_start


def read(folder_name: str, items: list[Item], *, is_a_class: bool) -> Reading:
    """Find the work among a folder's items that are clones of one assignment."""
    folders = [item for item in items if item.is_folder and (item.is_fault or not item.reason)]
    folders = [item for item in folders if not item.name.startswith(".")]
    clones = [item.name for item in folders if os.path.lexists(os.path.join(item.path, ".git"))]
    if not (prefix := _prefix(folder_name, clones)):
        return Reading([])
    own = [item for item in folders if item.name.startswith(prefix) and item.name != prefix]
    if len(own) < len(folders) and (not is_a_class or 2 * len(own) <= len(folders)):
        return Reading([])
    claims = []
    for item in own:
        user = item.name.removeprefix(prefix)
        author = Author(name=user, ids={"username": user})
        # The clone's whole name does not depend on who else is in the download.
        claims.append(Claim(f"GitHub {item.name}", "GitHub Classroom", user, (author,), [Attempt([item])]))
    return Reading(claims)


def _prefix(folder_name: str, clones: list[str]) -> str:
    """Return the assignment's name with its hyphen, or "" if the clones' names have no start in common."""
    # `gh classroom clone` calls the folder ASSIGNMENT-submissions.
    named = folder_name.removesuffix("submissions")
    if named.endswith("-") and any(name.startswith(named) for name in clones):
        return named
    starts = {name[:end] for name in clones for end, letter in enumerate(name) if letter == "-"}
    words = [name.split("-")[:-1] for name in clones if "-" in name and name not in starts]
    if len(words) < 2:
        return ""
    [(first, count)] = Counter(each[0] for each in words).most_common(1)
    shared = shared_start([each for each in words if each[0] == first])
    return f"{'-'.join(shared)}-" if count > 1 else ""
