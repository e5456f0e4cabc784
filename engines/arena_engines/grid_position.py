"""The translation of a game of dropped discs, and of its positions, into the kernels' memory."""

from arena.games import State
from arena.games.grid import LETTERS, GridGame
from arena_engines.layouts import SIDE, SWAP, Position

MOVES = dict(enumerate(LETTERS)) | {SWAP: "swap"}
"""The text of each move, by the kernels' number for it."""
NUMBERS = {move: number for number, move in MOVES.items()}


def set_rules(position: Position, game: GridGame) -> None:
    """Write the size of the board and the length of a winning line into `position`."""
    position.width, position.height, position.connect = game.width, game.height, game.connect


def set_discs(position: Position, state: State) -> None:
    """Write the discs of `state` into `position`, and when a swap will be allowed."""
    text = state.board_text()
    position.empty = empty = text.count(".")
    colours = {str(state.to_move): empty & 1, str(3 - state.to_move): 1 - empty & 1}
    cells, heights = position.colours, position.heights
    for column in range(position.width):
        discs = text[column :: position.width + 1].lstrip(".")[::-1]
        heights[column] = len(discs)
        cells[column * SIDE : column * SIDE + len(discs)] = [colours[disc] for disc in discs]
    moves = state.legal_moves()
    if MOVES[SWAP] in moves:
        position.swap_at = empty
    elif empty == position.width * position.height and MOVES[SWAP] in state.after(moves[0]).legal_moves():
        position.swap_at = empty - 1
    else:
        position.swap_at = -1
