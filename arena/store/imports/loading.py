"""From a file of results, in whichever format, to columns."""

import re
import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from arena.errors import InputError
from arena.games import load_game
from arena.model.tournament import MOST_ENGINES
from arena.stats.games import NO_OPENING, UNKNOWN, Games, classify
from arena.store import schema
from arena.store.imports.csv_file import read_csv
from arena.store.imports.jsonl_file import read_jsonl
from arena.store.imports.pgn_file import TAG_START, read_pgn
from arena.store.imports.reading import ImportedGame, Lines, UnreadableError, ending, plain
from arena.store.results import Results, Source
from arena.text import counted, listed, printable, quoted

MOST_GAMES = 20_000_000
LONGEST_NAME = 1000
"""Of a player, a version or a game, in characters."""

_Reader = Callable[[Iterable[str]], Iterator[ImportedGame]]
_JSON_START = re.compile(r'\s*+\[?\s*+\{\s*+"')
_WHOLE_NUMBER = re.compile(r"0*+([1-9][0-9]{0,17})(?:\.0)?")
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
_BY_SUFFIX: dict[str, _Reader] = {
    ".pgn": read_pgn,
    ".jsonl": read_jsonl,
    ".ndjson": read_jsonl,
    ".json": read_jsonl,
}
_CHESS = ("standard", "normal", "from position")


def _reader(path: Path, lines: Lines) -> _Reader:
    """The content decides, since a pipe has no suffix and `arena export > games.csv` has the wrong one."""
    for line in islice(lines, 100):
        if _JSON_START.match(line):
            return read_jsonl
        if TAG_START.match(line):
            return read_pgn
    return _BY_SUFFIX.get(path.suffix.lower(), read_csv)


@lru_cache(maxsize=64)
def _game_named(name: str) -> str:
    name = plain(name)
    try:
        return load_game(name).spec
    except InputError:
        return "chess" if name in _CHESS else name


@lru_cache(maxsize=64)
def _speller(game: str) -> Callable[[str], str] | None:
    """Gives the moves that a word stands for. None if the game is not one of ours."""
    try:
        rules = load_game(game) if game else None
    except InputError:
        return None
    return lru_cache(maxsize=256)(lambda word: " ".join(rules.moves_in(word))) if rules else None


def _in_our_notation(game: str, moves: str) -> str:
    """`4453` and `D D E C` as `d d e c`, if the game is one of ours."""
    if spell := _speller(game):
        with suppress(ValueError):
            return " ".join(map(spell, moves.lower().replace(",", " ").split()))
    return " ".join(moves.split())


def _normalise(entry: ImportedGame) -> None:
    """Full-width digits and letters, and odd spaces, as plain ones."""
    for field in ("id", "round", "opening", "moves"):
        if text := getattr(entry, field):
            setattr(entry, field, unicodedata.normalize("NFKC", text).strip())


def _too_long(what: str) -> str:
    return f"{what} is over the limit of {LONGEST_NAME:,} characters"


def _entries(read: _Reader, lines: Lines, left_out: dict[str, list[int]]) -> Iterator[ImportedGame]:
    """The games that can be rated. The lines of the others are added to `left_out`."""
    for entry in read(lines):
        if entry.scores is None:
            left_out.setdefault("with no result", []).append(entry.line)
        elif (
            len(entry.players) > 1
            and len(set(entry.players)) == 1
            and all(entry.players)
            and len(set(entry.versions)) < 2
        ):
            left_out.setdefault("of an engine against itself", []).append(entry.line)
        else:
            if len(entry.game) > LONGEST_NAME:
                raise UnreadableError(entry.line, _too_long("the name of the game"))
            if not f"{entry.id}{entry.round}{entry.opening}{entry.moves}".isascii():
                _normalise(entry)
            if entry.game:
                entry.game = _game_named(entry.game)
            if not entry.versions:
                entry.opening = _in_our_notation(entry.game, entry.opening)
                entry.moves = entry.moves and _in_our_notation(entry.game, entry.moves)
            yield entry


class _Columns:
    """Gathers entries. Games have few distinct results, so each is checked only once."""

    def __init__(self) -> None:
        self.game, self._game_line = "", 0
        self.seats = 0
        self.engines: dict[tuple[str, str], int] = {}
        self.openings: dict[str, int] = {}
        self.rounds: dict[str, int] = {"": UNKNOWN}
        self.players, self.scores, self.culprits, self.ends = array("q"), array("d"), array("q"), array("q")
        self.rows = array("q")
        """For each game: its id, round, opening, hash of the moves, and distinct result."""
        self._results: dict[tuple[object, ...], int] = {}

    def add(self, entry: ImportedGame) -> None:
        if entry.game and entry.game != self.game:
            self._name_game(entry)
        key = (entry.players, entry.versions, entry.scores, entry.end, entry.culprit)
        if (result := self._results.get(key)) is None:
            result = self._results[key] = self._add_result(entry)
        if (number := self.rounds.get(entry.round)) is None:
            number = self.rounds[entry.round] = _whole(entry.round) or -len(self.rounds)
        opening = self.openings.setdefault(entry.opening, len(self.openings)) if entry.opening else NO_OPENING
        # Only a forfeit can really have no moves.
        known = entry.moves is not None and (entry.moves or entry.culprit)
        self.rows.fromlist(
            [_whole(entry.id), number, opening, hash(entry.moves) | 1 if known else UNKNOWN, result]
        )
        if len(self.rows) > 5 * MOST_GAMES:
            raise ValueError(f"a file may hold up to {MOST_GAMES:,} games")

    def _name_game(self, entry: ImportedGame) -> None:
        if self.game:
            raise ValueError(
                f"this game is {quoted(entry.game)}, and that on line {self._game_line} is "
                f"{quoted(self.game)}. Ratings in different games cannot be joined: split the file"
            )
        self.game, self._game_line = entry.game, entry.line

    def _add_result(self, entry: ImportedGame) -> int:
        seats, scores = len(entry.players), entry.scores or ()
        if not 2 <= seats <= schema.MOST_SEATS:
            raise ValueError(f"a game needs 2 to {schema.MOST_SEATS} players")
        if not all(entry.players):
            raise ValueError(f"the player in seat {entry.players.index('') + 1} has no name")
        if max(map(len, entry.players + entry.versions)) > LONGEST_NAME:
            raise ValueError(_too_long("a player's name or version"))
        for kind, values in (("score", scores), ("version", entry.versions or scores)):
            if len(values) != seats:
                raise ValueError(f"it has {seats} players and {counted(len(values), kind)}")
        self.seats = self.seats or seats
        if seats != self.seats:
            raise ValueError(f"it has {seats} seats, and the games before it have {self.seats}")
        end, culprit = ending(scores, entry.end, entry.culprit)
        for name, version in zip(entry.players, entry.versions or [""] * seats, strict=True):
            identity = (name if version else _as_typed(name), version)
            self.players.append(self.engines.setdefault(identity, len(self.engines)))
        if len(self.engines) > MOST_ENGINES:
            raise ValueError(f"there are more than the {MOST_ENGINES:,} engines that can be rated")
        self.scores.extend(scores)
        self.culprits.append(culprit)
        self.ends.append(schema.ENDINGS.index(end))
        return len(self.ends) - 1


def _as_typed(name: str) -> str:
    """Without a terminal's colours, and with accents as a keyboard gives them."""
    return unicodedata.normalize("NFC", _COLOUR.sub("", name) or name)


def _whole(text: str) -> int:
    """0 for anything but a positive whole number."""
    return int(match[1]) if (match := _WHOLE_NUMBER.fullmatch(text)) else 0


def _without_filler_round(games: Games) -> Games:
    """Tools that have no rounds put every game in round 1. In a real round no seating comes twice."""
    if (games.round == games.round[0]).all() and len(classify(*games.players.T)[1]) < len(games):
        return replace(games, round=np.full_like(games.round, UNKNOWN))
    return games


def _left_out(path: Path, reason: str, lines: list[int]) -> str:
    where = f"{'line' if len(lines) == 1 else 'lines'} {listed(list(map(str, lines)))}"
    return f"Left out of {printable(str(path))}: {counted(len(lines), 'game')} {reason} ({where})."


def load_file(path: Path) -> Results:
    """Two versions of one engine have the same name here."""
    lines, columns = Lines(path), _Columns()
    left_out: dict[str, list[int]] = {}
    try:
        if not any(map(str.strip, lines)):
            raise InputError(f"{path} is empty.")
        read = _reader(path, lines)
        for entry in _entries(read, lines, left_out):
            try:
                columns.add(entry)
            except ValueError as error:
                raise UnreadableError(entry.line, error) from None
    except UnreadableError as error:
        message = printable(str(error), 400)
        raise InputError(f"{path}, {message}{'' if message.endswith('?') else '.'}") from None
    notes = tuple(_left_out(path, reason, numbers) for reason, numbers in left_out.items())
    if not columns.rows:
        raise InputError(" ".join([f"{path} holds no games to rate.", *notes]))

    ids, rounds, openings, moves, result = np.asarray(columns.rows).reshape(-1, 5).T.copy()
    names, versions = zip(*columns.engines, strict=True)
    games = Games(
        players=np.asarray(columns.players).reshape(-1, columns.seats)[result],
        scores=np.asarray(columns.scores).reshape(-1, columns.seats)[result],
        culprit=np.asarray(columns.culprits)[result],
        round=rounds,
        opening=openings,
        moves=moves,
    )
    source = Source(
        path=path,
        rows=range(len(ids)),
        engines=tuple(range(len(names))),
        entries=partial(_entries, read, lines, {}),
    )
    return Results(
        game=columns.game,
        names=names,
        versions=versions,
        limits=("",) * len(names),
        games=games if any(versions) else _without_filler_round(games),
        ids=ids if ids.all() and len(np.unique(ids)) == len(ids) else np.arange(1, len(ids) + 1),
        ends=np.asarray(columns.ends)[result],
        openings=tuple(columns.openings),
        sources=(source,),
        notes=notes,
    )
