"""Reading games from a CSV table, which has a header and then a row for each game."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from arena.store.escaping import from_cell
from arena.store.export import SEAT_COLUMNS
from arena.store.imports.reading import LONGEST_LINE, ImportedGame, UnreadableError, parse_result, plain
from arena.text import quoted

_DELIMITERS = ",;\t|"
_MOST_TITLE_LINES = 100
_NUMBERED = ("player", "engine", "bot", "agent", "team", "seat", "p")
_UNNUMBERED = (
    ("white", "firstplayer", "whiteplayer", "playera", "home"),
    ("black", "secondplayer", "blackplayer", "playerb", "away"),
    (),
    (),
)
_SEATS = {
    seat: (seat, *names, *(f"{name}{number}" for name in _NUMBERED))
    for number, (seat, names) in enumerate(zip(SEAT_COLUMNS, _UNNUMBERED, strict=True), 1)
}
# Of two columns for one purpose, the one named earlier here is read.
_HEADINGS = {
    **_SEATS,
    "result": ("result", "results", "outcome", "score"),
    **{
        f"{seat} score": (*(f"{name}score" for name in names), f"score{number}")
        for number, (seat, names) in enumerate(_SEATS.items(), 1)
    },
    "winner": ("winner",),
    "id": ("id", "gameid"),
    "game": ("variant", "game"),
    "round": ("round",),
    "opening": ("opening", "bookmoves", "book", "fen"),
    "moves": ("moves",),
    "end": ("end", "termination"),
    "culprit": ("culprit",),
    "detail": ("detail",),
    "versions": ("versions",),
    "private": ("private",),
}
_COUNT = re.compile(r"\d{1,3}(\.0)?")
_SERIAL = re.compile(r"(game|g)?[ #]*[0-9.]*", re.IGNORECASE)


class _Header:
    """A table's header row, with the position of each column that the arena understands."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.headings = [re.sub(r"[\W_]", "", plain(cell)) for cell in cells]
        self.places = {
            purpose: next(self.headings.index(name) for name in names if name in self.headings)
            for purpose, names in _HEADINGS.items()
            if not set(names).isdisjoint(self.headings)
        }
        self._outcome = next(
            (name for name in ("result", "first score", "winner") if name in self.places), ""
        )
        self.complete = {"first", "second", self._outcome} <= self.places.keys()

    def repeated(self) -> str | None:
        """Return a heading that the arena reads and that stands over two columns, or None
        if there is none.
        """
        used = (self.headings[place] for place in self.places.values())
        return next((heading for heading in used if self.headings.count(heading) > 1), None)

    def to_game(self, line: int, cells: Sequence[str]) -> ImportedGame:
        if any(cells[len(self.headings) :]):
            raise ValueError(
                "it has more cells than the header. Put quotes round a cell with a separator in it"
            )
        if len(cells) <= self.places[self._outcome]:
            raise ValueError("it has no cell for the result")
        row = {
            purpose: from_cell(cells[place]) for purpose, place in self.places.items() if place < len(cells)
        }
        players = [row.get(seat, "") for seat in SEAT_COLUMNS]
        while len(players) > 2 and not players[-1]:
            players.pop()
        game, moves, versions = row.get("game", ""), row.get("moves"), row.get("versions", "").split()
        culprit = row.get("culprit", "")
        if culprit and not versions and culprit in players:
            culprit = str(players.index(culprit) + 1)
        return ImportedGame(
            line=line,
            players=tuple(players),
            scores=self._scores(row, players),
            id=row.get("id", ""),
            # In other people's tables these two headings often stand over a serial number and a count.
            game="" if _SERIAL.fullmatch(plain(game)) else game,
            moves=None if moves and not versions and _COUNT.fullmatch(moves) else moves,
            round=row.get("round", ""),
            opening=row.get("opening", ""),
            end=row.get("end", ""),
            culprit=culprit,
            detail=row.get("detail", ""),
            versions=tuple(versions),
            is_private=row.get("private", "").lower() == "true",
        )

    def _scores(self, row: dict[str, str], players: Sequence[str]) -> tuple[float, ...] | None:
        if self._outcome == "result":
            return parse_result(row["result"].removeprefix("'"))
        result = row.get("winner", "")
        if self._outcome == "first score" and not result:
            return parse_result("-".join(filter(None, (row.get(f"{seat} score") for seat in SEAT_COLUMNS))))
        for spelling in (str, plain):
            winners = tuple(float(spelling(name) == spelling(result)) for name in players)
            if sum(winners) == 1:
                return winners
        if plain(result) in ("draw", "tie"):
            return (1 / len(players),) * len(players)
        if plain(result) in ("white", "black", "first", "second", "*"):
            return parse_result(result)
        raise ValueError(f"the winner must be one of the players or 'draw', not {quoted(result)}")


def _rows(lines: Iterable[str], delimiter: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = first_line + reader.line_num
    except csv.Error:
        raise UnreadableError(
            line, f"a cell is over the limit of {LONGEST_LINE >> 20} MB. Is a closing quote missing?"
        ) from None


def _find_header(lines: Iterator[str]) -> tuple[int, str, _Header]:
    """Skip any title, and return the header's line number, the table's delimiter and the header.

    Raises `UnreadableError` if no usable header comes before the games.
    """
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
    limit = f". A title above the header may have up to {_MOST_TITLE_LINES - 1} lines" if any(lines) else ""
    raise UnreadableError(
        1,
        "this is not PGN, JSONL, or CSV with a header such as first,second,result or white,black,result"
        + limit,
    )


def read_csv(lines: Iterable[str]) -> Iterator[ImportedGame]:
    # The moves of a very long game would not fit the default.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    remaining = iter(lines)
    header_line, delimiter, header = _find_header(remaining)
    for line, cells in _rows(remaining, delimiter, header_line + 1):
        if not any(cells) or (cells[0].startswith(("#", "```")) and not any(cells[1:])):
            continue
        try:
            imported = header.to_game(line, cells)
            # A stray quote runs on into the rows below, whose games would vanish.
            if any(cell.partition("\n")[2].count(delimiter) >= 2 for cell in cells if "\n" in cell):
                raise ValueError("a cell runs on over other rows. Is a closing quote missing?")
        except ValueError as error:
            # A row that is no game may be the header again, as files that were joined repeat it.
            if not (header := _Header(cells)).complete:
                raise UnreadableError(line, error) from None
        else:
            yield imported
