"""This module tells the page all that it shows of a position, so that the page needs no rules."""

from collections.abc import Sequence

from arena.errors import InputError
from arena.games import Game, IllegalMoveError, State, replay
from arena.model import Job, Record
from arena.report.page.boards import CellBoard
from arena.report.page.replays import replay_of
from arena.rules.drawing import label_of


def state_after(game: Game, moves: Sequence[str]) -> State:
    """Return the position after these moves. Raises `InputError` if one is not legal."""
    try:
        return replay(game, moves)
    except IllegalMoveError as error:
        raise InputError(str(error)) from None


def position_of(game: Game, moves: list[str], ply: int) -> dict[str, object]:
    """Return a line of play as a replay, with whose move it is and the legal moves after `ply` moves."""
    end, state = state_after(game, moves), state_after(game, moves[:ply])
    seats = list(range(game.seats))
    record = Record(Job(0, 0, tuple(seats), ()), moves, [], end.scores or (), "")
    shown = replay_of(record, None, game, seats)
    board = None if shown.text_size else CellBoard(game.start())
    legal = [
        {"move": move, "label": label_of(state, move), "cell": _cell_of(state, move, board)}
        for move in state.legal_moves()
    ]
    return {"replay": shown, "seat": state.to_move, "scores": state.scores, "legal": legal}


def _cell_of(state: State, move: str, board: CellBoard | None) -> int | None:
    """Return the cell at which a move is made, or None unless there is exactly one."""
    if board is None or not state.describe(move).places:
        return None
    cells = board.offsets(state.after(move).last_cells())
    return cells[0] if len(cells) == 1 else None
