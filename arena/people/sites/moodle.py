"""Moodle delivers folders called NAME_NUMBER_assignsubmission_file, or flat files whose names start so."""

import re
from collections import defaultdict

from arena.model.people import Author
from arena.people.claims import MOST_NAMESAKES, Attempt, Claim, Reading
from arena.people.items import Item

NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z0-9]+)(?:_(?P<file>.*))?")
_PARTICIPANT = re.compile(
    r"(?i)participante?|partecipante|teilnehmer(\W?in)?|deelnemer|delta[gk][ae]re?|osallistuja|uczestnik"
    r"|účastník|résztvevő|katılımcı|участник|учасник|参加者|参与者|參與者|참여자"  # noqa: RUF001
)


def read(items: list[Item]) -> Reading:
    """Find the work among a folder's items that are named as Moodle names them."""
    parts = defaultdict[tuple[str, str], list[Item]](list)
    for item in items:
        if not item.name.startswith("._") and (match := NAME.fullmatch(item.name)):
            reason = item.reason if match["kind"] == "file" else "text typed into the site"
            part = item._replace(name=match["file"] or item.name, reason=reason)
            parts[match["name"], match["id"] or ""].append(part)
    names = {name for name, _ in parts}
    # Blind marking calls everybody by one word, in the teacher's language.
    all_alike = len(names) == 1 and len(parts) > (MOST_NAMESAKES if " " in min(names) else 1)
    claims = []
    for (name, number), own in parts.items():
        is_blind = bool(number and (all_alike or _PARTICIPANT.fullmatch(name)))
        # Participants and groups are numbered apart, and only the name tells one from the other.
        key = f"Moodle {number}" if is_blind else f"Moodle {number} {name}"
        author = Author(name="" if is_blind else name, number=number)
        called = f"{name} {number}" if is_blind else name
        claims.append(Claim(key, "Moodle", called, (author,), [Attempt(own)]))
    return Reading(claims)
