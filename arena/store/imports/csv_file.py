"""Games from a table: a header, then a row a game."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from arena.store.escaping import from_cell
from arena.store.export import SEAT_COLUMNS
from arena.store.imports.entry import Entry, UnreadableError, parse_result
from arena.text import quoted

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 100
_NUMBERED = ("player{}", "engine{}", "bot{}", "agent{}", "team{}", "seat{}", "p{}")
# Of two columns for one purpose, the one named earlier here is read.
_HEADINGS = {
    "first": (
        "first",
        "white",
        "firstplayer",
        "whiteplayer",
        *(name.format(1) for name in _NUMBERED),
        "playera",
        "home",
    ),
    "second": (
        "second",
        "black",
        "secondplayer",
        "blackplayer",
        *(name.format(2) for name in _NUMBERED),
        "playerb",
        "away",
    ),
    "third": ("third", *(name.format(3) for name in _NUMBERED)),
    "fourth": ("fourth", *(name.format(4) for name in _NUMBERED)),
    "result": ("result", "results", "outcome", "score", "winner"),
    "id": ("id", "gameid"),
    "game": ("variant", "game"),
    "round": ("round",),
    "opening": ("opening", "bookmoves", "book", "fen"),
    "moves": ("moves",),
    "end": ("end", "termination"),
    "culprit": ("culprit",),
    "detail": ("detail",),
    "versions": ("versions",),
}
_COUNT = re.compile(r"[0-9]{1,3}(\.0)?")
_SERIAL = re.compile(r"(game|g)?[ #]*[0-9.]*", re.IGNORECASE)


class _Header:
    """Where each column that we know is."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.headings = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
        self.places = {
            purpose: next(self.headings.index(name) for name in names if name in self.headings)
            for purpose, names in _HEADINGS.items()
            if not set(names).isdisjoint(self.headings)
        }
        self.complete = {"first", "second", "result"} <= self.places.keys()

    def repeated(self) -> str | None:
        used = (self.headings[place] for place in self.places.values())
        return next((heading for heading in used if self.headings.count(heading) > 1), None)

    def entry(self, line: int, cells: Sequence[str]) -> Entry:
        if any(cells[len(self.headings) :]):
            raise ValueError(
                "it has more cells than the header. Put quotes round a cell with a separator in it"
            )
        if len(cells) <= self.places["result"]:
            raise ValueError("it has no cell for the result")
        row = {
            purpose: from_cell(cells[place]) for purpose, place in self.places.items() if place < len(cells)
        }
        players = [row.get(seat, "") for seat in SEAT_COLUMNS]
        while len(players) > 2 and not players[-1]:
            players.pop()
        game, moves, versions = row.get("game", ""), row.get("moves"), row.get("versions", "").split()
        return Entry(
            line=line,
            players=tuple(players),
            scores=self._scores(row["result"], players),
            id=row.get("id", ""),
            # In other people's tables these two headings often stand over a serial number and a count.
            game="" if _SERIAL.fullmatch(game) else game,
            moves=None if moves and not versions and _COUNT.fullmatch(moves) else moves,
            round=row.get("round", ""),
            opening=row.get("opening", ""),
            end=row.get("end", ""),
            culprit=row.get("culprit", ""),
            detail=row.get("detail", ""),
            versions=tuple(versions),
        )

    def _scores(self, result: str, players: Sequence[str]) -> tuple[float, ...] | None:
        if self.headings[self.places["result"]] != "winner":
            return parse_result(result.removeprefix("'"))
        winners = [float(name.casefold() == result.casefold()) for name in players]
        if sum(winners) == 1:
            return tuple(winners)
        if result.casefold() in ("draw", "tie"):
            return (1 / len(players),) * len(players)
        if result.casefold() in ("white", "black", "first", "second", "*"):
            return parse_result(result)
        raise ValueError(f"the winner must be one of the players or 'draw', not {quoted(result)}")


def _rows(lines: Iterable[str], delimiter: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = first_line + reader.line_num
    except csv.Error as error:
        raise UnreadableError(line, f"{error}. Is a closing quote missing?") from None


def _find_header(lines: Iterator[str]) -> tuple[int, str, _Header]:
    """Passes over any title. Returns the header's line and its delimiter too."""
    for number, line in enumerate(islice(lines, _MOST_TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            for _, cells in _rows([line[:50_000]], delimiter, number):
                if (header := _Header(cells)).complete:
                    if heading := header.repeated():
                        raise UnreadableError(number, f"two columns are called {quoted(heading)}")
                    return number, delimiter, header
                if len(cells) > 2 and cells[-1] in ("1-0", "0-1", "1/2-1/2"):
                    raise UnreadableError(
                        number, "a game comes before any header. Put first,second,result above it"
                    )
    raise UnreadableError(
        1,
        "this is not PGN, JSONL, or CSV with a header such as first,second,result or white,black,result",
    )


def read_csv(lines: Iterable[str]) -> Iterator[Entry]:
    remaining = iter(lines)
    header_line, delimiter, header = _find_header(remaining)
    for line, cells in _rows(remaining, delimiter, header_line + 1):
        if not any(cells) or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        try:
            entry = header.entry(line, cells)
            # A stray quote runs on into the rows below, whose games would vanish.
            if any(cell.partition("\n")[2].count(delimiter) >= 2 for cell in cells if "\n" in cell):
                raise ValueError("a cell runs on over other rows. Is a closing quote missing?")
        except ValueError as error:
            # Joined files repeat the header.
            if not (header := _Header(cells)).complete:
                raise UnreadableError(line, error) from None
        else:
            yield entry
