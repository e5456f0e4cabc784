r"""Reversible escapes that keep names and remarks as plain text in exported files.

A character that cannot be shown, or a space at either end, is written as `\u{1b}`. Other text,
backslashes included, stays as it is unless it could be mistaken for such an escape.
"""

import re

_ESCAPE = re.compile(r"\\u\{(?!d[89a-f][0-9a-f]{2}\})([0-9a-f]|[1-9a-f][0-9a-f]{1,4}|10[0-9a-f]{4})\}")
_MISLEADING = re.compile(r"\\(?=u\{)|\A | \Z")
_FORMULA_STARTS = ("=", "+", "-", "@", "'")


def _spelled(char: str) -> str:
    return f"\\u{{{ord(char):x}}}"


def escape(text: str) -> str:
    text = _MISLEADING.sub(lambda match: _spelled(match[0]), text)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _spelled(char) for char in text)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "\\" in text else text


def to_cell(text: str) -> str:
    """For CSV. A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = escape(text)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def from_cell(cell: str) -> str:
    guarded = cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS)
    return unescape(cell[1:] if guarded else cell)


def to_tag(text: str) -> str:
    """For the quoted value of a PGN tag."""
    return escape(text).replace("\\", "\\\\").replace('"', '\\"')


def from_tag(value: str) -> str:
    return unescape(re.sub(r'\\([\\"])', r"\1", value)) if "\\" in value else value
