"""Reading games from PGN. Moves are taken as words and are not checked, so they may be of any game."""

import re
from collections.abc import Iterable, Iterator

from arena.store.escaping import from_tag
from arena.store.imports.reading import LONGEST_LINE, ImportedGame, UnreadableError, parse_result
from arena.text import quoted

TAG_START = re.compile(r'\s*+\[\s*+\w++\s*+"')

_TAG = re.compile(r'\s*+\[\s*+(\w++)\s*+"((?:[^"\\]++|\\.)*+)"\s*+\]\s*+')
_CARELESS_TAG = re.compile(r'\s*+\[\s*+(\w++)\s*+"(.*)"\s*+\]\s*+')
"""Matches a tag whose value has quotes or backslashes that were not escaped."""
_TOKEN = re.compile(r"\{[^}]*+\}?|;.*|[()]|\$[0-9]++|[0-9]++\.++(?!5-)|[^\s{;()$]++")
_RESULTS = frozenset(["1-0", "0-1", "1/2-1/2", "½-½", "0.5-0.5", "*"])
_ONCE_A_GAME = frozenset(["event", "round", "white", "black", "result"])
_BOOK = re.compile(r"\W*+book\b", re.IGNORECASE)
_VERDICT = re.compile(
    r"(White|Black)( loses on time| makes an illegal move| disconnects|'s connection stalls)"
)
_LONGEST_VERDICT = 1000
_CHESS_MOVE = re.compile(r"\b[NBRQK][a-h]?x?[a-h][1-8]\b|O-O")
_CHESS_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


class _Game:
    """One game of a PGN file, as far as it has been read."""

    def __init__(self, line: int) -> None:
        self.line = line
        self.tags: dict[str, str] = {}
        self.moves: list[str] = []
        self.result = ""
        self.comment = ""
        """The start of the game's latest comment, which may say how the game ended."""
        self._book = 0
        self._depth = 0
        self._size = 0

    def count(self, text: str) -> None:
        """Add a line's length to the game's size. Raises `UnreadableError` once the game is too large."""
        self._size += len(text)
        if self._size > LONGEST_LINE:
            raise UnreadableError(self.line, f"the game is over the limit of {LONGEST_LINE >> 20} MB")

    def read(self, text: str, line: int) -> bool:
        """Read a line of moves into the game, and return whether the line ends inside a comment."""
        token = ""
        for token in _TOKEN.findall(text):
            first = token[0]
            if first in "{;":
                if not self._depth:
                    self.comment = token[:_LONGEST_VERDICT]
                if not self._depth and _BOOK.match(token):
                    self._book = len(self.moves)
            elif first in "()":
                self._depth = max(self._depth + (1 if first == "(" else -1), 0)
            elif self._depth or first == "$" or token[-1] == ".":
                pass
            elif token in _RESULTS:
                if self.result or not self.tags:
                    raise UnreadableError(line, "a game with no tags ends here, so its players are unknown")
                self.result = token
            elif not self.result and (move := token.rstrip("!?").lstrip(".")):
                self.moves.append(move)
        return token.startswith("{") and not token.endswith("}")

    def to_game(self) -> ImportedGame:
        # These stand for "unknown", unless a version shows that an engine really has that name.
        unknown = () if "whiteversion" in self.tags else ("?", "-")
        tags = {name: from_tag(value.strip()) for name, value in self.tags.items() if value not in unknown}
        try:
            scores = self._scores(tags)
        except ValueError as error:
            raise UnreadableError(self.line, error) from None
        moves = " ".join(self.moves)
        versions = (tags.get("whiteversion", ""), tags.get("blackversion", ""))
        return ImportedGame(
            line=self.line,
            players=(tags.get("white", ""), tags.get("black", "")),
            scores=scores,
            id=tags.get("gameid", ""),
            game=tags.get("variant") or ("chess" if _CHESS_MOVE.search(moves) else ""),
            round=tags.get("round", ""),
            opening=self._opening(tags),
            moves=moves,
            end=self._ending(tags),
            culprit=tags.get("culprit", ""),
            detail=tags.get("detail") or tags.get("terminationdetails", ""),
            versions=versions if any(versions) else (),
            is_private=tags.get("private") == "true",
        )

    def _scores(self, tags: dict[str, str]) -> tuple[float, ...] | None:
        tagged, final = parse_result(tags.get("result", "")), parse_result(self.result)
        if tagged and final and tagged != final:
            raise ValueError(
                f"the Result tag says {quoted(tags['result'])}, but the moves end in {self.result}"
            )
        return tagged or final

    def _ending(self, tags: dict[str, str]) -> str:
        """Return the file's words for how the game ended, from a tag or else from the last comment.

        cutegames has a tag of its own for this, and Cute Chess's short form has only the comment.
        """
        if said := tags.get("adjudicated") or tags.get("termination") or tags.get("terminationdetails"):
            return said
        verdict = _VERDICT.search(" ".join(self.comment.split()))
        return verdict[0] if verdict else ""

    def _opening(self, tags: dict[str, str]) -> str:
        position = tags.get("fen", "").replace(_CHESS_START, "")
        book = tags.get("bookmoves") or " ".join(self.moves[: self._book])
        # Match runners look up an ECO code, and the names that go with it, from the moves played.
        classified = "eco" in tags and self.moves
        names = () if classified else (tags.get(name, "") for name in ("eco", "opening", "variation"))
        return f"{position} {book}".strip() or ", ".join(filter(None, names))


class _Comment:
    """A PGN comment that runs over several lines, and whose end is being looked for."""

    def __init__(self, line: int) -> None:
        self.unclosed = UnreadableError(line, "a comment starts here and is never closed")
        self._holds_tag = False

    def rest_of(self, text: str) -> str | None:
        """Return what follows the comment's end in this line, or None if the comment goes on."""
        inside, closed, rest = text.partition("}")
        self._holds_tag |= bool(TAG_START.match(inside))
        # The brace of a later game's comment would close it, and the games between would vanish.
        if self._holds_tag and "{" in inside:
            raise self.unclosed
        return rest if closed else None


def _tags(text: str, line: int) -> tuple[list[tuple[str, str]], str]:
    """Return the PGN tags that start a line, each as (lower-case name, value), and the rest of the line."""
    if usual := _TAG.fullmatch(text):
        return [(usual[1].casefold(), usual[2])], ""
    tags, position = [], 0
    while match := _TAG.match(text, position):
        tags.append((match[1].casefold(), match[2]))
        position = match.end()
    rest = text[position:]
    if careless := _CARELESS_TAG.fullmatch(rest):
        return [*tags, (careless[1].casefold(), careless[2])], ""
    if rest.lstrip().startswith("[") and not rest.lstrip().startswith("[%"):
        raise UnreadableError(line, f'{quoted(rest.strip())} is not a tag such as [White "name"]')
    return tags, rest


def read_pgn(lines: Iterable[str]) -> Iterator[ImportedGame]:
    game, comment = _Game(1), None
    for line, text in enumerate(lines, 1):
        game.count(text)
        if comment:
            game.comment += text[: max(_LONGEST_VERDICT - len(game.comment), 0)]
            if (rest := comment.rest_of(text)) is None:
                continue
            text, comment = rest, None
        elif text.startswith("%"):
            continue
        elif text.lstrip().startswith("["):
            tags, text = _tags(text, line)
            for name, value in tags:
                if not game.tags or game.moves or game.result or (name in game.tags and name in _ONCE_A_GAME):
                    if game.tags:
                        yield game.to_game()
                    game = _Game(line)
                game.tags[name] = value
        if text and game.read(text, line):
            comment = _Comment(line)
    if comment:
        raise comment.unclosed
    if game.tags:
        yield game.to_game()
