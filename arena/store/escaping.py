r"""Reversible escapes that keep names and remarks as plain text in exported files.

A character that cannot be shown, or a space at either end, is written as `\u{1b}`. Other text,
backslashes included, stays as it is unless it could be mistaken for such an escape.
"""

import re

_ESCAPE = re.compile(r"\\u\{(?!d[89a-f][0-9a-f]{2}\})([0-9a-f]|[1-9a-f][0-9a-f]{1,4}|10[0-9a-f]{4})\}")
_MISLEADING = re.compile(r"\\(?=u\{)|\A | \Z")
_FORMULA_STARTS = ("=", "+", "-", "@", "'")


def _escape_char(char: str) -> str:
    return f"\\u{{{ord(char):x}}}"


def escape(text: str) -> str:
    text = _MISLEADING.sub(lambda match: _escape_char(match[0]), text)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escape_char(char) for char in text)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "\\" in text else text


def to_cell(text: str) -> str:
    """Escape text for a CSV cell, with a leading apostrophe if a spreadsheet would run it as a formula."""
    text = escape(text)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def from_cell(cell: str) -> str:
    """Return the text that `to_cell` was given."""
    guarded = cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS)
    return unescape(cell[1:] if guarded else cell)


def to_tag(text: str) -> str:
    """Escape text for use between the quotes of a PGN tag."""
    return escape(text).replace("\\", "\\\\").replace('"', '\\"')


def from_tag(value: str) -> str:
    """Return the text that `to_tag` was given."""
    return unescape(re.sub(r'\\([\\"])', r"\1", value)) if "\\" in value else value
