"""Reading what a person types during a game."""

import sys
from collections.abc import Container

from arena.games import IllegalMoveError, State, parse_moves
from arena.text import printable, quoted

LONGEST_LINE = 10_000


def read_line() -> str:
    """Raises `EOFError` at the end of the input. A pipe's line is echoed, as a terminal's would be."""
    raw = sys.stdin.buffer.readline(LONGEST_LINE) if sys.stdin else b""
    line = raw.decode("utf-8-sig", errors="replace").strip()
    if not raw or not sys.stdin.isatty():
        print(printable(line, 200), flush=True)
    if not raw:
        raise EOFError
    if len(raw) == LONGEST_LINE:
        raise EOFError(f"A line of input has {LONGEST_LINE:,} characters or more, so it is no move.")
    return line


def typed_moves(state: State, line: str, people: Container[int]) -> list[str]:
    """The moves in `line`, all legal and all for the seats of `people`. Raises `IllegalMoveError`."""
    with_colon = parse_moves(state.game, ":".join(line.split()))
    if len(with_colon) == 1 and with_colon[0] in state.legal_moves():
        return with_colon
    moves, trial = parse_moves(state.game, line), state.copy()
    for move in moves:
        if not trial.scores and trial.to_move not in people:
            raise IllegalMoveError(f"{quoted(line)} reads as {len(moves)} moves, too many for your turn.")
        if move not in trial.legal_moves():
            place = f" in {quoted(line)}" if len(moves) > 1 else ""
            raise IllegalMoveError(f"{quoted(move)}{place} is not a legal move.")
        trial.play(move)
    return moves
