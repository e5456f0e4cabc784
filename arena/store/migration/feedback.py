"""Recognising the feedback pages of a marking that kept no list of the files that it handed out."""

from pathlib import Path


def unlisted_pages(folder: Path) -> dict[str, bytes]:
    """Return the content of each feedback page that the arena wrote in `folder`, by its relative path."""
    paths = (path for path in folder.glob("feedback/*.html") if path.is_file())
    pages = {f"feedback/{path.name}": path.read_bytes() for path in paths}
    return {name: page for name, page in pages.items() if b"<title>Feedback for " in page}
