"""Loading a file of results, in any of the formats, into the arrays that ratings are computed from."""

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
"""The most characters allowed in the name of a player, a version or a game."""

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
    """Return the function that reads this file's format, judged by its content and only then by its suffix.

    A pipe has no suffix, and `arena export > games.csv` has the wrong one.
    """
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
    """Return a function that turns one word into the game's moves, or None if the game is not one of ours."""
    try:
        rules = load_game(game) if game else None
    except InputError:
        return None
    return lru_cache(maxsize=256)(lambda word: " ".join(rules.moves_in(word))) if rules else None


def _in_our_notation(game: str, moves: str) -> str:
    """Respell moves such as `4453` or `D D E C` as `d d e c`. In a game not ours, only tidy the spaces."""
    if spell := _speller(game):
        with suppress(ValueError):
            return " ".join(map(spell, moves.lower().replace(",", " ").split()))
    return " ".join(moves.split())


def _normalise(imported: ImportedGame) -> None:
    """Replace full-width digits and letters, and odd spaces, in a game's id, round, opening and moves."""
    for field in ("id", "round", "opening", "moves"):
        if text := getattr(imported, field):
            setattr(imported, field, unicodedata.normalize("NFKC", text).strip())


def _too_long(what: str) -> str:
    return f"{what} is over the limit of {LONGEST_NAME:,} characters"


def _ratable_games(read: _Reader, lines: Lines, left_out: dict[str, list[int]]) -> Iterator[ImportedGame]:
    """Yield the games of a file that can be rated. Add the others' line numbers to `left_out`, by reason."""
    for imported in read(lines):
        if imported.scores is None:
            left_out.setdefault("with no result", []).append(imported.line)
        elif (
            len(imported.players) > 1
            and len(set(imported.players)) == 1
            and all(imported.players)
            and len(set(imported.versions)) < 2
        ):
            left_out.setdefault("of an engine against itself", []).append(imported.line)
        else:
            if len(imported.game) > LONGEST_NAME:
                raise UnreadableError(imported.line, _too_long("the name of the game"))
            if not f"{imported.id}{imported.round}{imported.opening}{imported.moves}".isascii():
                _normalise(imported)
            if imported.game:
                imported.game = _game_named(imported.game)
            if not imported.versions:
                imported.opening = _in_our_notation(imported.game, imported.opening)
                imported.moves = imported.moves and _in_our_notation(imported.game, imported.moves)
            yield imported


class _Columns:
    """A collector that turns imported games into arrays.

    Many games share their players and result, so each such combination is checked and stored only once.
    """

    def __init__(self) -> None:
        self.game, self._game_line = "", 0
        self.seats = 0
        self.is_private = False
        self.engines: dict[tuple[str, str], int] = {}
        self.openings: dict[str, int] = {}
        self.rounds: dict[str, int] = {"": UNKNOWN}
        self.players, self.scores, self.culprits, self.ends = array("q"), array("d"), array("q"), array("q")
        self.rows = array("q")
        """Five numbers for each game: its id, round, opening, hash of its moves, and the
        index of its result.
        """
        self._results: dict[tuple[object, ...], int] = {}

    def add(self, imported: ImportedGame) -> None:
        if imported.game and imported.game != self.game:
            self._name_game(imported)
        self.is_private |= imported.is_private
        key = (imported.players, imported.versions, imported.scores, imported.end, imported.culprit)
        if (result := self._results.get(key)) is None:
            result = self._results[key] = self._add_result(imported)
        if (number := self.rounds.get(imported.round)) is None:
            number = self.rounds[imported.round] = _whole(imported.round) or -len(self.rounds)
        opening = (
            self.openings.setdefault(imported.opening, len(self.openings)) if imported.opening else NO_OPENING
        )
        # Empty moves mean that the file left them out, unless the game was forfeited before its first move.
        known = imported.moves is not None and (imported.moves or imported.culprit)
        self.rows.fromlist(
            [_whole(imported.id), number, opening, hash(imported.moves) | 1 if known else UNKNOWN, result]
        )
        if len(self.rows) > 5 * MOST_GAMES:
            raise ValueError(f"a file may hold up to {MOST_GAMES:,} games")

    def _name_game(self, imported: ImportedGame) -> None:
        if self.game:
            raise ValueError(
                f"this game is {quoted(imported.game)}, and that on line {self._game_line} is "
                f"{quoted(self.game)}. Ratings in different games cannot be joined: split the file"
            )
        self.game, self._game_line = imported.game, imported.line

    def _add_result(self, imported: ImportedGame) -> int:
        seats, scores = len(imported.players), imported.scores or ()
        if not 2 <= seats <= schema.MOST_SEATS:
            raise ValueError(f"a game needs 2 to {schema.MOST_SEATS} players")
        if not all(imported.players):
            raise ValueError(f"the player in seat {imported.players.index('') + 1} has no name")
        if max(map(len, imported.players + imported.versions)) > LONGEST_NAME:
            raise ValueError(_too_long("a player's name or version"))
        for kind, values in (("score", scores), ("version", imported.versions or scores)):
            if len(values) != seats:
                raise ValueError(f"it has {seats} players and {counted(len(values), kind)}")
        self.seats = self.seats or seats
        if seats != self.seats:
            raise ValueError(f"it has {seats} seats, and the games before it have {self.seats}")
        end, culprit = ending(scores, imported.end, imported.culprit)
        for name, version in zip(imported.players, imported.versions or [""] * seats, strict=True):
            identity = (name if version else _as_typed(name), version)
            self.players.append(self.engines.setdefault(identity, len(self.engines)))
        if len(self.engines) > MOST_ENGINES:
            raise ValueError(f"there are more than the {MOST_ENGINES:,} engines that can be rated")
        self.scores.extend(scores)
        self.culprits.append(culprit)
        self.ends.append(schema.ENDINGS.index(end))
        return len(self.ends) - 1


def _as_typed(name: str) -> str:
    """Return a name without a terminal's colour codes, and with its accents composed as a
    keyboard types them.
    """
    return unicodedata.normalize("NFC", _COLOUR.sub("", name) or name)


def _whole(text: str) -> int:
    """Return the positive whole number that `text` spells, or 0 if it spells none."""
    return int(match[1]) if (match := _WHOLE_NUMBER.fullmatch(text)) else 0


def _without_filler_round(games: Games) -> Games:
    """Return the games with their rounds marked unknown, if the file's one round number is only a filler.

    Tools that have no rounds put every game in round 1. In a real round, no seating comes twice.
    """
    if (games.round == games.round[0]).all() and len(classify(*games.players.T)[1]) < len(games):
        return replace(games, round=np.full_like(games.round, UNKNOWN))
    return games


def _left_out(path: Path, reason: str, lines: list[int]) -> str:
    where = f"{'line' if len(lines) == 1 else 'lines'} {listed(list(map(str, lines)))}"
    return f"Left out of {printable(str(path))}: {counted(len(lines), 'game')} {reason} ({where})."


def load_file(path: Path) -> Results:
    """Load the games of a CSV, JSONL or PGN file. Two versions of one engine are two engines with one name.

    Raises `InputError`, with the line at fault, if the file cannot be read or has no games to rate.
    """
    lines, columns = Lines(path), _Columns()
    left_out: dict[str, list[int]] = {}
    try:
        if not any(map(str.strip, lines)):
            raise InputError(f"{path} is empty.")
        read = _reader(path, lines)
        for imported in _ratable_games(read, lines, left_out):
            try:
                columns.add(imported)
            except ValueError as error:
                raise UnreadableError(imported.line, error) from None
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
        entries=partial(_ratable_games, read, lines, {}),
        is_private=columns.is_private,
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
