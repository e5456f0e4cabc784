"""Blackboard delivers flat files called ASSIGNMENT_USER_attempt_TIME_FILE, and a receipt for each attempt."""

import os
import re
from collections import defaultdict

from arena.bots import text_of
from arena.model.people import Author
from arena.people.claims import Attempt, Claim, Reading
from arena.people.items import Item, shared_start

NAME = re.compile(r"(?P<head>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_FIRST_LINE = re.compile(r"[^:\n]+: *(?P<name>.*?)(?: \((?P<user>[^()\n]+)\))? *$", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^Assignment: *(.*?) *$", re.MULTILINE)
_RENAMED = re.compile(r"^\s+Original filename: *(.+)\n\s+Filename: *(.+)$", re.MULTILINE)


def read(items: list[Item]) -> Reading:
    """Find the work among a folder's items that are named as Blackboard names them."""
    matches = [
        (match, item) for item in items if item.name[0] != "." and (match := NAME.fullmatch(item.name))
    ]
    # In another language than English, only the receipts show that the word means an attempt.
    words = {"attempt"} | {match["word"] for match, _ in matches if not match["file"]}
    attempts = defaultdict[str, dict[str, list[tuple[str, Item]]]](dict)
    for match, item in matches:
        if match["word"] in words:
            attempts[match["head"]].setdefault(match["time"], []).append((match["file"] or "", item))
    shared = shared_start([head.split("_")[:-1] for head in attempts]) if len(attempts) > 1 else []
    return Reading([_claim(head, own, "_".join(shared)) for head, own in attempts.items()])


def _claim(head: str, by_time: dict[str, list[tuple[str, Item]]], assignment: str) -> Claim:
    attempts, latest_receipt = [], ""
    for time, files in sorted(by_time.items()):
        receipts = [text_of(item.path) for name, item in files if not (name or item.reason)]
        receipt = "".join(receipts).replace("\r", "")
        originals = {stored: os.path.basename(original) for original, stored in _RENAMED.findall(receipt)}
        parts = [
            item._replace(name=originals.get(item.name, "").strip(". ") or name)
            if name
            else item._replace(reason="Blackboard's receipt", is_fault=False)
            for name, item in files
        ]
        attempts.append(Attempt(parts, time))
        latest_receipt = receipt or latest_receipt
    author = _author(head, latest_receipt, assignment)
    return Claim(f"Blackboard {head}", "Blackboard", author.name, (author,), attempts)


def _author(head: str, receipt: str, assignment: str) -> Author:
    first = _FIRST_LINE.match(receipt)
    if first and first["user"] and head.endswith(f"_{first['user']}"):
        return Author(name=first["name"] or first["user"], ids={"username": first["user"]})
    if (title := _ASSIGNMENT.search(receipt)) and head.startswith(f"{title[1]}_"):
        assignment = title[1]
    who = head[len(assignment) + 1 :] if assignment else head.rpartition("_")[2]
    # A group's attempt has the group's name where a student's has the user name.
    is_group = " " in who or bool(first and (first["user"] or first["name"] == who))
    return Author(name=who) if is_group else Author(name=who, ids={"username": who})
