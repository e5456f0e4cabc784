"""This module splits CSV text into records that keep their exact spelling, so that it can be written back."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_QUOTED = r'"(?:[^"]++|"")*+"'
_PADDING = " \xa0\ufeff"
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u202a-\u202e]")
_WHOLLY_QUOTED = re.compile(_QUOTED)


class Record(NamedTuple):
    """A record is one row of a file.

    Its cells, joined by the delimiter, are the text from `start` to `end`.
    """

    line: int
    """The number, from 1, of the line on which the row starts."""
    start: int
    end: int
    cells: list[str]
    """The cells exactly as they are written, with their quotes and spaces."""
    values: list[str]
    """The content of each cell, unquoted and on one line."""

    def value(self, column: int | None) -> str:
        """Return the content of the cell in a column, or "" if the row has no such cell."""
        return self.values[column] if column is not None and column < len(self.values) else ""


def is_quoted(cell: str) -> bool:
    return bool(_WHOLLY_QUOTED.fullmatch(cell.strip(_PADDING)))


def has_open_quote(cell: str) -> bool:
    return cell.lstrip(_PADDING).startswith('"') and cell.count('"') % 2 == 1


def _value_of(cell: str) -> str:
    if '"' in cell and is_quoted(cell):
        cell = cell.strip(_PADDING)[1:-1].replace('""', '"')
    return " ".join((cell if cell.isascii() else _INVISIBLE.sub("", cell)).split())


def as_cell(value: str, delimiter: str, *, quote: bool) -> str:
    """Return a value as a CSV cell, which is quoted if it must be or if `quote` is set."""
    if quote or re.search(f'["\r\n{delimiter}]', value):
        return '"' + value.replace('"', '""') + '"'
    return value


def records_in(text: str, delimiter: str, start: int = 0, line: int = 1) -> Iterator[Record]:
    """Yield the records of the text from the offset `start`, which is on line `line`.

    Empty lines are skipped.
    """
    # The csv module forgets where a cell lay and how it was quoted, and reads on past a stray quote.
    ends = f"{delimiter}\r\n"
    one_cell = re.compile(f"[{_PADDING}]*+{_QUOTED}[{_PADDING}]*+(?![^{ends}])|[^{ends}]*")
    rest_of_line, line_ends = re.compile(r"[^\r\n]*"), re.compile(r"[\r\n]*")
    stop = len(text.removesuffix("\x1a"))  # DOS tools end a file with Ctrl-Z.

    def end_of(pattern: re.Pattern[str], at: int) -> int:
        found = pattern.match(text, at, stop)
        return found.end() if found else at

    while start < stop:
        end = end_of(rest_of_line, start)
        if '"' in text[start:end]:
            cells = [text[start : (end := end_of(one_cell, start))]]
            while text.startswith(delimiter, end):
                cells.append(text[end + 1 : (end := end_of(one_cell, end + 1))])
        else:
            cells = text[start:end].split(delimiter)
        if end > start:
            yield Record(line, start, end, cells, [cell and _value_of(cell) for cell in cells])
        after = end_of(line_ends, end)
        passed = text[start:after].replace("\r\r\n", "\n").replace("\r\n", "\n")
        line += passed.count("\n") + passed.count("\r")
        start = after
