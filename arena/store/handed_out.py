"""The list of the files that were made from a marking's results, so that they can be removed when stale."""

import json
from hashlib import sha256
from pathlib import Path

from arena.files import write_whole
from arena.store.migration.feedback import unlisted_pages

LIST = ".handed-out"
"""The name of the list's file. It has a line for each file written: a hash of the content, and the name."""


def hand_out(folder: Path, name: str, content: bytes) -> None:
    """Write the file `name` under `folder`, and list it if the folder keeps a list."""
    # It is listed first, so that a kill in between leaves no file that seems to be the user's.
    if (folder / LIST).is_file():
        with (folder / LIST).open("ab") as listing:
            listing.write(_line(name, content) + b"\n")
    write_whole(folder / name, content)


def keep_list(folder: Path) -> None:
    """Start a list of handed-out files in `folder` if it has none, with any feedback pages that are there."""
    if not (folder / LIST).is_file():
        lines = [_line(name, page) + b"\n" for name, page in unlisted_pages(folder).items()]
        write_whole(folder / LIST, b"".join(lines))


def withdraw(folder: Path) -> None:
    """Remove the files that were handed out in `folder`.

    Any that the user has added, renamed or edited stays.
    """
    if (folder / "feedback").is_dir():
        keep_list(folder)
    if not (folder / LIST).is_file():
        return
    lines = set((folder / LIST).read_bytes().splitlines())
    names = {line.partition(b" ")[2] for line in lines}
    paths = [path for pattern in ("*", "feedback/*", "charts/*") for path in folder.glob(pattern)]
    for path in filter(Path.is_file, paths):
        name = path.relative_to(folder).as_posix()
        if json.dumps(name).encode() in names and _line(name, path.read_bytes()) in lines:
            path.unlink()
    write_whole(folder / LIST, b"")


def _line(name: str, content: bytes) -> bytes:
    return f"{sha256(content).hexdigest()} {json.dumps(name)}".encode()
