"""These functions each test one part of the contract of `State`, in one position of a user's game.

Each raises `RulesError` at a breach, or lets an exception of the rules pass for `blaming_rules` to word.
"""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from arena.errors import InputError
from arena.games import IllegalMoveError, State
from arena.games.faults import RulesError, fault_in
from arena.games.refereeing import play_checked
from arena.text import listed, printable

_MOVE = re.compile(r"[a-z0-9][a-z0-9_:+*/=<>@.-]{0,39}")
_LONGEST_BOARD = 20_000
_NO_MOVE = "no-such-move"


class Appearance(NamedTuple):
    """This is all that a position shows of itself, with each field named for where it comes from."""

    moves: list[str]
    to_move: int
    scores: list[float] | None
    board_text: str
    legal_moves: list[str]
    counters: list[int]

    def difference(self, other: "Appearance") -> str:
        """Return the name of the first field in which the two differ, or "" if there is none."""
        return next((name for name in self._fields if getattr(self, name) != getattr(other, name)), "")


def appearance_of(state: State) -> Appearance:
    scores = None if state.scores is None else [float(each) for each in state.scores]
    legal, counters = list(state.legal_moves()), [int(each) for each in state.counters()]
    return Appearance(list(state.moves), state.to_move, scores, state.board_text(), legal, counters)


def fault(state: State, method: str, sentence: str) -> RulesError:
    """Return the error for a breach by `method`. In a `BoardState`, it points at the method behind it."""
    behind = {"legal_moves": "choices", "play": "make"}.get(method, method)
    return fault_in(type(state), behind if hasattr(state, behind) else method, sentence, state)


def _shown(value: object) -> str:
    return printable(repr(value), 120)


def legal_moves_of(state: State) -> list[str]:
    """Return the legal moves, once they are seen to be well formed and to agree with `scores`."""
    legal: object = state.legal_moves()
    if not isinstance(legal, list):
        raise fault(state, "legal_moves", f"`legal_moves` must return a list, and gave {_shown(legal)}.")
    for move in legal:
        if not (isinstance(move, str) and _MOVE.fullmatch(move)):
            raise fault(
                state,
                "legal_moves",
                f"{_shown(move)} cannot be a move. A move is a str of at most 40 lower-case letters, digits "
                "and marks from _:+*/=<>@.- that starts with a letter or digit.",
            )
    if len(set(legal)) < len(legal):
        raise fault(state, "legal_moves", f"`legal_moves` lists a move twice: {_shown(legal)}.")
    if state.scores is not None and legal:
        raise fault(state, "legal_moves", f"the game is over, and `legal_moves` still gives {_shown(legal)}.")
    if state.scores is None and not legal:
        raise fault(
            state,
            "play",
            f"seat {state.to_move} has no legal move, and yet the game has not ended. Set the scores, as for "
            "a draw on a full board, or add a move such as pass.",
        )
    return legal


def children_of(state: State) -> dict[str, State]:
    """Return the position after each legal move."""
    children = {move: state.copy() for move in legal_moves_of(state)}
    for move, child in children.items():
        play_checked(child, move)
    return children


def check_legality(state: State, other_moves: Iterable[str]) -> None:
    """Test that every legal move can be played, and that those `other_moves` which are not are refused."""
    before = appearance_of(state)
    state.legal_moves().append(_NO_MOVE)
    if _NO_MOVE in state.legal_moves():
        raise fault(state, "legal_moves", "`legal_moves` must return a new list, since bots change it.")
    for child in children_of(state).values():
        legal_moves_of(child)
    for move in (each for each in (*other_moves, _NO_MOVE) if each not in before.legal_moves):
        try:
            (trial := state.copy()).play(move)
        except IllegalMoveError:
            if field := appearance_of(trial).difference(before):
                raise fault(state, "play", f"`play` refuses {move}, but has changed `{field}`.") from None
        else:
            advice = "Start it with self.require_legal(move)."
            raise fault(state, "play", f"`play` allows {move}, which `legal_moves` leaves out. {advice}")
    opening = state.opening_moves()
    if not set(opening) <= set(before.legal_moves) or bool(opening) != bool(before.legal_moves):
        raise fault(
            state, "opening_moves", f"`opening_moves` must be legal moves, and are {_shown(opening)}."
        )
    try:
        unnumbered = set(before.legal_moves).difference(state.game.actions)
    except InputError:
        return
    if unnumbered:
        raise fault_in(type(state.game), "", f"`actions` leaves out the move {min(unnumbered)}.", state)


def check_copy(state: State) -> None:
    """Test that a copy is the same position, and that playing on it leaves the original alone."""
    before, key, twin = appearance_of(state), state.key(), state.copy()
    if twin is state or type(twin) is not type(state):
        gave = "the same object" if twin is state else f"a {type(twin).__name__}"
        raise fault(state, "copy", f"`copy` must return a new {type(state).__name__}, and gave {gave}.")
    if field := appearance_of(twin).difference(before) or ("" if twin.key() == key else "key"):
        raise fault(state, "copy", f"a copy differs from its original in `{field}`.")
    for move in before.legal_moves:
        play_checked(state.copy(), move)
        if field := appearance_of(state).difference(before) or ("" if state.key() == key else "key"):
            del state.moves[len(before.moves) :]
            sentence = (
                f"playing {move} on a copy changes the original's `{field}`, so the two share something."
            )
            raise fault(state, "copy", sentence)


def check_key(state: State, seen: dict[Hashable, Appearance]) -> None:
    """Test that the position has a key which no different position in `seen` has, and add it to those."""
    for method in ("key", "symmetric_key"):
        if not isinstance(key := getattr(state, method)(), Hashable) or not _can_be_hashed(key):
            raise fault(state, method, f"`{method}` must be hashable, as a tuple is, and gave {_shown(key)}.")
    if state.scores is not None:  # A repetition or a limit on moves may end one of two equal positions.
        return
    ours = appearance_of(state)
    theirs = seen.setdefault(state.key(), ours)
    ours, theirs = (each._replace(legal_moves=sorted(each.legal_moves)) for each in (ours, theirs))
    if field := ours._replace(moves=theirs.moves).difference(theirs):
        other = f"the one after {printable(' '.join(theirs.moves), 400)}" if theirs.moves else "the start"
        raise fault(state, "key", f"this position has the same `key` as {other}, but another `{field}`.")


def _can_be_hashed(key: Hashable) -> bool:
    try:
        hash(key)
    except TypeError:
        return False
    return True


def check_shortcuts(state: State) -> None:
    """Test that the methods which a game may override for speed give what the rules give."""
    children, seat = children_of(state), state.to_move
    wins = sorted(move for move, child in children.items() if child.scores and child.scores[seat - 1] == 1)
    if (claimed := sorted(state.winning_moves())) != wins:
        is_inherited = type(state).winning_moves.__module__ != type(state).__module__
        name = type(state).__name__
        advice = (
            f"{name} inherits that shortcut from rules that are not its own. Add this line to the class: "
            "winning_moves = State.winning_moves"
            if is_inherited
            else "Mend it, or delete it."
        )
        given, true = (listed(each) if each else "no move" for each in (list(map(str, claimed)), wins))
        raise fault(
            state, "winning_moves", f"`winning_moves` gives {given}, but {true} wins at once. {advice}"
        )
    if type(state).after is not State.after:
        for move, child in children.items():
            if field := appearance_of(state.after(move)).difference(appearance_of(child)):
                raise fault(state, "after", f"`after` and `play` give another `{field}` for the move {move}.")


def check_display(state: State) -> None:
    """Test what the terminal, the report and a bot with `Assist` are shown of the position."""
    text: object = state.board_text()
    if not (isinstance(text, str) and text.isprintable() and len(text) <= _LONGEST_BOARD):
        raise fault(
            state,
            "board_text",
            f"`board_text` must be one line of at most {_LONGEST_BOARD:,} characters, with / between the "
            f"rows, and is {_shown(text)}.",
        )
    rows = text.split("/")
    marks = {method: getattr(state, method)() for method in ("last_cells", "winning_cells")}
    words = {"holdings": state.holdings(), "status": [state.status()], "__str__": [str(state)]}
    for move in state.legal_moves()[:8]:
        told = state.describe(move)
        marks["describe"] = [*marks.get("describe", ()), *told.removed, *told.line]
        words |= {"describe": [told.sentence], "label": [state.label(move)]}
    for method, cells in marks.items():
        if not (isinstance(cells, Sequence) and all(_is_cell(cell, rows) for cell in cells)):
            sentence = f"`{method}` must give cells of the board as (row, column), and gave {_shown(cells)}."
            raise fault(state, method, sentence)
    for method, texts in words.items():
        if not (isinstance(texts, list) and all(isinstance(each, str) for each in texts)):
            raise fault(state, method, f"`{method}` must give text, and gave {_shown(texts)}.")
    if len(words["holdings"]) not in (0, state.game.seats):
        raise fault(state, "holdings", "`holdings` must have an item for each seat, or none.")


def _is_cell(cell: object, rows: Sequence[str]) -> bool:
    match cell:
        case tuple((int(row), int(column))):
            return 0 <= row < len(rows) and 0 <= column < len(rows[row])
    return False
