"""The positions that games start from."""

import os
import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import chain, islice
from random import Random

from arena.analysis.forced_wins import OutOfTimeError, WinSearch
from arena.errors import InputError, unknown
from arena.files import read_text
from arena.games import Game, IllegalMoveError, State, parse_moves, position_in, replay
from arena.solver import book
from arena.solver.book import Outlook
from arena.text import printable, quoted

MOST_PLIES = 400
LARGEST_FILE = 16 * 1024 * 1024
CHECKED_BEFORE_PLAY = 100_000
"""How many of a file's openings are checked before play. The rest are read as their rounds come."""
UNDECIDED_PLIES = 6
"""A random opening is rejected if a short search finds that a seat can force a win within this many moves."""
_WIDE = 40
"""With more legal moves than this, the search for a forced win is two moves shorter."""
_WORK = 200_000
"""In a game that is not bundled, the search of one opening ends after this much work."""
_WORK_OF_A_STEP = 30
"""Trying a move takes this much work, and one more for each legal move, since `play` usually lists them."""

BOOK = f"drawn:{book.PLIES}"
"""The name of the book's openings, which `auto` stands for in standard Connect Four."""

_PATIENCE = 100_000
"""How many positions to look at in vain before concluding that no random opening is left."""
_SEARCHES_IN_VAIN = 50
"""As many searches that each do all of `_WORK` use that patience up."""
_RANDOM = "random:"
_MIRROR = dict(zip(book.COLUMNS, reversed(book.COLUMNS), strict=True))
_EVENEST_FIRST = (
    (Outlook.DRAW,),
    (Outlook.SLOW_WIN, Outlook.SLOW_LOSS),
    (Outlook.QUICK_WIN, Outlook.QUICK_LOSS),
)
_FILLED_LINE = re.compile(r'^(?:[^\S\n]|[",;])*+[^#\n].*', re.MULTILINE)


def resolve_openings(choice: str, game: Game) -> str:
    """Check `auto|none|random:PLIES|FILE`, and return `none`, `BOOK`, `random:PLIES` or an absolute path."""
    if choice == "none":
        return choice
    if choice in ("auto", BOOK) and game.spec == book.GAME:
        return BOOK
    if choice == BOOK:
        raise InputError(
            f"the openings {BOOK} are for {book.GAME} only. `arena book` makes them for other boards."
        )
    if choice == "auto" or choice.startswith(_RANDOM):
        plies = game.opening_plies if choice == "auto" else _plies(choice)
        return f"{_RANDOM}{plies}" if plies else "none"
    path = os.path.abspath(os.path.expanduser(choice))
    if not choice or not os.path.exists(path):
        missing = f"the openings file {printable(path)} does not exist"
        if "." in (word := os.path.basename(choice)):
            raise InputError(missing)
        raise InputError(f"{unknown('openings', word, ['auto', 'none', 'random:PLIES'])} And {missing}.")
    if next(_read_openings(path, game), None) is None:
        raise InputError(f"{printable(path)}: there are no openings in this file")
    return path


def is_file(resolved: str) -> bool:
    """Return whether a result of `resolve_openings` is the path of a file of openings."""
    return os.path.isabs(resolved)


def generate_openings(resolved: str, game: Game, seed: int) -> Iterator[tuple[str, ...]]:
    """Yield, in order, the moves of each opening that a result of `resolve_openings` stands for.

    There may be few, and on a tiny board none.
    """
    if is_file(resolved):
        return _read_openings(resolved, game)
    if resolved == "none":
        return iter([()])
    if resolved == BOOK:
        return book_openings(book.PLIES, seed)
    return _random_openings(game, _plies(resolved), seed)


def book_openings(plies: int, seed: int, value: int | None = None) -> Iterator[tuple[str, ...]]:
    """Yield each position of the book after `plies` moves once, in an order that `seed` decides.

    The drawn ones come first, then those won slowly, then those won quickly but not at once. With a `value`,
    only those that have it for the player to move are yielded.
    """
    rng = Random(f"openings {seed}")
    for outlooks in _EVENEST_FIRST:
        left = [
            sequence
            for outlook in outlooks
            if value is None or outlook.result == value
            for sequence in book.sequences(plies, outlook)
        ]
        while left:
            # Of a generator's methods, only `random` is promised to stay the same across Python versions.
            index = int(rng.random() * len(left))
            left[index], left[-1] = left[-1], left[index]
            moves = book.moves_of(left.pop(), plies)
            # The book holds whichever of two mirror images leans left, which would favour some bots.
            yield tuple(_MIRROR[move] for move in moves) if rng.random() < 0.5 else moves


def _plies(choice: str) -> int:
    """Return the length in `random:PLIES`, and refuse one that is not a whole number up to `MOST_PLIES`."""
    digits = choice.removeprefix(_RANDOM)
    if not re.fullmatch("[0-9]{1,9}", digits) or int(digits) > MOST_PLIES:
        raise InputError(f"openings {quoted(choice)}: PLIES must be a whole number from 0 to {MOST_PLIES}")
    return int(digits)


def _read_openings(path: str, game: Game) -> Iterator[tuple[str, ...]]:
    text = read_text(path, LARGEST_FILE) if os.path.isfile(path) else _read_pipe(path)
    first, end = _first_openings(path, text, game)
    return chain(first, (moves for moves, _ in _openings_in(path, text, game, end)))


@lru_cache(maxsize=1)
def _first_openings(path: str, text: str, game: Game) -> tuple[list[tuple[str, ...]], int]:
    """Return the openings that are checked before play, and the offset in `text` at which they end."""
    found = list(islice(_openings_in(path, text, game, 0), CHECKED_BEFORE_PLAY))
    return [moves for moves, _ in found], found[-1][1] if found else len(text)


def _openings_in(path: str, text: str, game: Game, start: int) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield each opening in `text` from the offset `start`, with the offset of its end.

    Raises `InputError`, naming the line, for one that is illegal or ends the game.
    """
    for line in _FILLED_LINE.finditer(text, start):
        try:
            position = position_in(game, line[0])
            moves = parse_moves(game, position or "")
            problem = "the game is over after these moves" if replay(game, moves).scores else ""
        except IllegalMoveError as error:
            problem = str(error)
        if problem:
            number = text.count("\n", 0, line.start()) + 1
            raise InputError(f"{printable(path)}, line {number}: {problem}")
        if position is not None:
            yield tuple(moves), line.end()


@lru_cache(maxsize=1)
def _read_pipe(path: str) -> str:
    """Read a pipe and remember its text, since openings are read to check them and again to play them."""
    return read_text(path, LARGEST_FILE)


def _random_openings(game: Game, plies: int, seed: int) -> Iterator[tuple[str, ...]]:
    """Yield random openings that reach different positions, in which no quick win can be forced."""
    rng, search = Random(f"openings {seed}"), WinSearch(thorough=False)
    seen: set[Hashable] = set()
    effort = 0
    while effort + search.nodes < _PATIENCE:
        state = game.start()
        while not state.scores and (len(state.moves) < plies or state.mid_turn):
            moves = state.opening_moves()
            # Of a generator's methods, only `random` is promised to stay the same across Python versions.
            state.play(moves[int(rng.random() * len(moves))])
        effort += len(state.moves) + 10
        if state.scores or (key := state.symmetric_key()) in seen:
            continue
        seen.add(key)
        if game.may_be_slow:
            is_decided, work = _search_briefly(state)
            effort += work * _PATIENCE // (_SEARCHES_IN_VAIN * _WORK)
        else:
            depth = UNDECIDED_PLIES - (2 if len(state.legal_moves()) > _WIDE else 0)
            is_decided = any(search.forces_win(state, seat, depth) for seat in range(1, game.seats + 1))
        if not is_decided:
            effort = search.nodes = 0
            yield tuple(state.moves)


def _search_briefly(state: State) -> tuple[bool, int]:
    """Return whether ever deeper searches find a forced win within `_WORK`, and how much work they did."""
    cost = len(state.legal_moves()) + _WORK_OF_A_STEP
    search: WinSearch = WinSearch(thorough=False, should_stop=lambda: search.steps * cost > _WORK)
    depths, seats = range(2, UNDECIDED_PLIES + 1, 2), range(1, state.game.seats + 1)
    try:
        is_decided = any(search.forces_win(state, seat, depth) for depth in depths for seat in seats)
    except OutOfTimeError:
        is_decided = False
    return is_decided, search.steps * cost
