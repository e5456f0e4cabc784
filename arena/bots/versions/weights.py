"""This module finds the files in which an ONNX model keeps its weights, without loading the model.

The `onnx` package would read the whole of a stranger's model into the arena's own process. Only a few names
are wanted, so this walks the file's protocol buffer and steps over everything else.
"""

import mmap
import os
from collections.abc import Iterator
from contextlib import suppress

from arena.bots.base.problems import unfit
from arena.files import is_within
from arena.text import quoted

LARGEST_MODEL_BYTES = 2**31
"""No protocol buffer can be larger than this."""
_MOST_FIELDS = 2_000_000
_LONGEST_PATH = 4096
_PARTS = {
    "model": {7: "graph", 25: "function"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {13: "entry"},
}
"""For each message of onnx.proto that can lead to a file's name, these are the fields that do, by number."""


def weight_files(model: str) -> list[str]:
    """Return the paths of the files beside or below a model that it names as holding its weights.

    A model that cannot be read has none, and is refused when it is loaded.
    """
    paths = (_path_of(model, location) for location in _locations(model))
    return sorted(set(filter(None, paths)))


def require_weights(model: str) -> None:
    """Raise `UnfitError` if a model is too large, or its weights are missing or outside its folder."""
    if os.path.getsize(model) > LARGEST_MODEL_BYTES:
        raise unfit("files", f"{model} is larger than 2 GB.", "Export it with its weights as external data.")
    for location in _locations(model):
        if not (path := _path_of(model, location)):
            raise unfit(
                "files",
                f"{model} keeps its weights in {quoted(location)}, which leads out of its folder.",
                "Export it again, with its weights in a file beside it.",
            )
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            raise unfit(
                "files",
                f"{model} keeps its weights in {quoted(location)}, which is missing or cannot be read.",
                "Put that file beside it, under that name.",
            )


def _path_of(model: str, location: str) -> str:
    """Return the path that a location names, or "" if it leads out of the model's folder."""
    if os.path.isabs(location) or ".." in location.split("/") or not location.isprintable():
        return ""
    folder = os.path.dirname(model)
    path = os.path.normpath(os.path.join(folder, location))
    # Caches of models keep a model and its weights as two links into one store.
    homes = os.path.realpath(folder), os.path.dirname(os.path.realpath(model))
    return path if any(is_within(os.path.realpath(path), home) for home in homes) else ""


def _locations(model: str) -> list[str]:
    found = set()
    with (
        suppress(OSError, ValueError, IndexError),
        open(model, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
    ):
        waiting, allowance = [("model", 0, len(data))], iter(range(_MOST_FIELDS))
        while waiting:
            kind, start, end = waiting.pop()
            fields = _fields(data, start, end, allowance)
            if kind == "entry":
                texts = {number: data[at : min(to, at + _LONGEST_PATH)] for number, at, to in fields}
                if texts.get(1) == b"location":
                    found.add(os.fsdecode(texts.get(2, b"")))
            else:
                waiting += [
                    (_PARTS[kind][number], at, to) for number, at, to in fields if number in _PARTS[kind]
                ]
        if next(allowance, None) is None:
            raise unfit("files", f"{model} has more than the limit of {_MOST_FIELDS:,} parts.")
    return sorted(found)


def _fields(data: mmap.mmap, at: int, end: int, allowance: Iterator[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the number, start and end of each field of a message that holds a string or another message.

    Each field uses up an item of `allowance`. Raises `ValueError` or `IndexError` if the message is damaged.
    """
    while at < end and next(allowance, None) is not None:
        tag, at = _number(data, at)
        if (wire_type := tag & 7) == 0:
            _, at = _number(data, at)
        elif wire_type in (1, 5):
            at += 8 if wire_type == 1 else 4
        elif wire_type == 2:
            length, start = _number(data, at)
            if (at := start + length) > end:
                raise ValueError("a field is cut short")
            yield tag >> 3, start, at
        else:
            raise ValueError("a field is of no known type")


def _number(data: mmap.mmap, at: int) -> tuple[int, int]:
    """Read a number of variable length, and return it with the place that follows it."""
    value = 0
    for place in range(10):
        value |= (data[at + place] & 127) << 7 * place
        if data[at + place] < 128:
            return value, at + place + 1
    raise ValueError("a number does not end")
