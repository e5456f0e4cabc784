"""What the readers of result files share: a file's lines, a game as a file gives it, and reading scores."""

import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct

from arena.errors import InputError
from arena.files import decode, read_text, say_assumption
from arena.model import FORFEITS, Evaluation, MoveLog, Talk
from arena.model.grade import Grades
from arena.text import quoted

_NOT_UTF_8 = "this is not UTF-8 text, which a file of this size must be"
_ROUNDING = 0.011
"""How far a game's scores may be from adding up to 1, so that 0.33 can stand for a third."""
_FORFEIT = re.compile(
    r"\b(?:(?P<time>^time|time ?(?:forfeit|out|loss)|(?:on|out of) time)"
    r"|(?P<illegal>^illegal|illegal move(?:\W.{0,40})?|rules infraction)"
    r"|(?P<crash>crash(?:e[ds])?|abandoned|disconnect(?:s|ed|ion)?|stalled connection|connection stalls)"
    r"|(?P<memory>^memory|out of memory)|(?P<protocol>^protocol))\.?$"
)
"""Matches the words for a forfeit. They must end the text, since a player's name may come before them."""
# A spreadsheet takes 1-0 for January 2000.
_WORDS = {
    **dict.fromkeys(["win", "won", "white", "first", "+/-", "+-", "+:-", "jan-00"], "1-0"),
    **dict.fromkeys(["loss", "lost", "black", "second", "-/+", "-+", "-:+"], "0-1"),
    **dict.fromkeys(["draw", "drawn", "tie", "=", "=-="], "1/2-1/2"),
}
_SPELLINGS = str.maketrans(
    {"\u2044": "/", ",": ".", " ": ""} | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
)
_SHARE = re.compile(
    r"((?:[0-9]{1,2}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})(?:e[+-]?[0-9]{1,2})?)(?:/([1-9][0-9]{0,3}))?"
)
_BETWEEN_SHARES = re.compile(r"(?<!e)-|:")
LARGEST_FILE = 16 * 2**30
LARGEST_IN_MEMORY = 128 * 2**20
"""The size in bytes of the largest file that is read whole. A pipe or a UTF-16 file cannot be larger."""
LONGEST_LINE = 16 * 2**20


class ImportedGame(Struct, kw_only=True, gc=False):
    """One game as a file of results gives it. A field that the file does not give is empty or None."""

    line: int
    players: tuple[str, ...]
    scores: tuple[float, ...] | None
    """The score of each seat, or None for an unfinished game."""
    id: str = ""
    game: str = ""
    round: str = ""
    opening: str = ""
    """The opening's moves with spaces between them, or any other text that is equal for equal openings."""
    moves: str | None = None
    """The game's moves with spaces between them, or None if the file does not give them."""
    end: str = ""
    culprit: str = ""
    detail: str = ""
    late_ms: float | None = None
    versions: tuple[str, ...] = ()
    times_ms: list[float | None] | None = None
    evals: list[Evaluation | None] | None = None
    talk: tuple[Talk, ...] = ()
    logs: tuple[MoveLog, ...] = ()
    grades: Grades | None = None
    is_private: bool = False
    """Whether the file says that the game is from a marking."""


class UnreadableError(Exception):
    """A line of a results file cannot be understood. The message gives its number and the cause."""

    def __init__(self, line: int, cause: object) -> None:
        super().__init__(f"line {line}: {cause}")


def plain(text: str) -> str:
    """Return text in a form for comparing: trimmed, in lower case, and with signs such as ½ spelled out."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def shares(scores: Sequence[float]) -> tuple[float, ...]:
    """Return a game's scores, rescaled to add up to exactly 1 if they were rounded.

    Raises `ValueError` if they do not share one point.
    """
    total = sum(scores)
    if not abs(total - 1) <= _ROUNDING or min(scores) < 0:
        raise ValueError("the scores must share one point, as 1 and 0 or 0.5 and 0.5 do")
    return tuple(scores) if abs(total - 1) < 1e-9 else tuple(score / total for score in scores)


@lru_cache(maxsize=256)
def parse_result(text: str) -> tuple[float, ...] | None:
    """Return each seat's score from a result such as `1-0` or `draw`, or None for an unfinished game.

    A single number is the first seat's score. Raises `ValueError` if the text is not a result.
    """
    word = plain(text).translate(_SPELLINGS)
    if word in ("", "*", "?"):
        return None
    parts = [_SHARE.fullmatch(part) for part in _BETWEEN_SHARES.split(_WORDS.get(word, word), 4)]
    scores = [float(part[1]) / int(part[2] or 1) for part in parts if part]
    if len(scores) == len(parts):
        try:
            return shares([scores[0], 1 - scores[0]] if len(scores) == 1 else scores)
        except ValueError:
            pass
    raise ValueError(f"{quoted(text)} is not a result. Write 1-0, 0-1 or 1/2-1/2")


def ending(scores: tuple[float, ...], end: str, culprit: str) -> tuple[str, int]:
    """Translate a file's words for a game's end into one of our endings, and the seat that forfeited or 0.

    Raises `ValueError` if the `culprit` does not agree with the scores or with the ending.
    """
    match = _FORFEIT.search(plain(end[-200:]).replace("_", " "))
    forfeit = match and match.lastgroup
    losers = [str(seat) for seat, score in enumerate(scores, 1) if score == 0]
    culprit = plain(culprit).removesuffix(".0")
    if culprit not in ("", "0"):
        if culprit not in losers:
            raise ValueError(f"the culprit must be a seat, from 1, that scored 0, not {quoted(culprit)}")
        if not forfeit:
            raise ValueError(f"a game with a culprit must end in one of: {', '.join(FORFEITS)}")
        return forfeit, int(culprit)
    if forfeit and len(losers) == 1:
        return forfeit, int(losers[0])
    return "win" if 1 in scores else "draw", 0


class Lines:
    """The lines of a text file, which can be iterated over more than once.

    A small file or a pipe is kept in memory. A large file is read from disk each time.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        size = 0
        with suppress(OSError, ValueError):
            size = path.stat().st_size
        if size > LARGEST_FILE:
            raise InputError(f"{path}: too large. The limit for such a file is {LARGEST_FILE >> 30} GB.")
        self._content = read_text(path, LARGEST_IN_MEMORY).encode() if size <= LARGEST_IN_MEMORY else None

    def __iter__(self) -> Iterator[str]:
        with open(self._path, "rb") if self._content is None else io.BytesIO(self._content) as file:
            encoding = "utf-8" if self._content is not None else self._encoding(file.read(1 << 20))
            file.seek(0)
            for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE + 1), b""), 1):
                if b"\0" in line:
                    raise UnreadableError(number, _NOT_UTF_8)
                if len(line) > LONGEST_LINE:
                    raise UnreadableError(number, f"it is over the limit of {LONGEST_LINE >> 20} MB")
                try:
                    text = line.decode(encoding)
                except UnicodeDecodeError:
                    raise UnreadableError(number, _NOT_UTF_8) from None
                yield text.removeprefix("\ufeff")

    def _encoding(self, head: bytes) -> str:
        """Return the encoding of a large file, judging by the whole lines among its first bytes."""
        if b"\0" in head:
            raise UnreadableError(head.count(b"\n", 0, head.index(b"\0")) + 1, _NOT_UTF_8)
        decoded = decode(head.rpartition(b"\n")[0], self._path)
        if decoded.is_assumed:
            say_assumption(str(self._path))
        return decoded.encoding
