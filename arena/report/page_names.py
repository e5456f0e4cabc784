"""Choosing the file name of each person's feedback page."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from arena.model.people import Person

_NAME_BYTES, _ID_BYTES = 110, 70
"""The most bytes of a name and of an id in a file name. With a code and the suffix they fit in 255."""
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
"""Matches the names, such as `con` and `nul`, that Windows keeps for devices and will not open as files."""


def page_names(people: Sequence[Person]) -> list[str]:
    """Return a file name such as `Jane Doe (101).html` for each person, no two alike on any file system.

    People whose names and ids would clash all get a code too, so that none inherits another's page.
    """
    stems = [_stem(person) for person in people]
    uses, seen = Counter(map(_folded, stems)), Counter[str]()
    names = []
    for stem, person in zip(stems, people, strict=True):
        name = stem
        if uses[_folded(stem)] > 1:
            name += f" [{_code((person.name, person.ids, '' if person.ids else person.work))}]"
        seen[_folded(name)] += 1
        if (count := seen[_folded(name)]) > 1:
            name += f" [{count}]"
        names.append(f"{name}.html")
    return names


def _stem(person: Person) -> str:
    name = _DEVICE.sub(r"\1_", plain) if _DEVICE.match(plain := _plain(person.name, _NAME_BYTES)) else plain
    own_id = next(filter(None, person.ids.values()), "")
    if not own_id or own_id == name:
        return name or "unnamed"
    if (shown := _plain(own_id, _ID_BYTES)) != own_id:
        shown = f"{shown} {_code(own_id)}".strip()
    return f"{name} ({shown})".strip()


def _plain(text: str, most_bytes: int) -> str:
    """Make text safe for a file name, and cut it to `most_bytes`.

    Letters and accents of any script are kept.
    """
    kept = "".join(
        char if unicodedata.category(char)[0] in "LMN" or char in " -_.,'@+()" else "_"
        for char in unicodedata.normalize("NFC", " ".join(text.split()))
        if unicodedata.category(char) != "Cf"
    )
    return kept.encode()[:most_bytes].decode(errors="ignore").strip(" .-")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name.upper()).casefold()


def _code(identity: object) -> str:
    return sha256(ascii(identity).encode()).hexdigest()[:6]
