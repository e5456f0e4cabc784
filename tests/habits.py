"""Small bots that play soundly, each with one of the habits that real projects have."""

from textwrap import dedent


def thinker(cell, empty):
    """Source for a bot that wins or blocks. `cell` is the cell at `column`, `height` from the bottom."""
    return dedent(f"""
        def at(board, column, height):
            return {cell} if 0 <= column < 7 and 0 <= height < 6 else object()

        def tops(board):
            free = {{column: [h for h in range(6) if at(board, column, h) == {empty}] for column in range(7)}}
            return {{column: heights[0] for column, heights in free.items() if heights}}

        def wins(board, column, who):
            height = tops(board)[column]
            for across, up in ((1, 0), (0, 1), (1, 1), (1, -1)):
                length = 1
                for sign in (1, -1):
                    step = sign
                    while at(board, column + step * across, height + step * up) == who:
                        length, step = length + 1, step + sign
                if length >= 4:
                    return True
            return False

        def _pick(board, own, rival):
            urgent = [column for who in (own, rival) for column in tops(board) if wins(board, column, who)]
            return [*urgent, *tops(board)][0]
    """)


FROM_TOP = thinker("board[5 - height][column]", 0)
FROM_BOTTOM = thinker("board[height][column]", 0)
OWN_CLASS = """
class Board:
    def __init__(self):
        self.cells, self.turn = [["." for _ in range(6)] for _ in range(7)], "R"

    def drop(self, col):
        self.cells[col][self.cells[col].index(".")] = self.turn
        self.turn = "Y" if self.turn == "R" else "R"
"""

SOUND = {
    "score first": FROM_BOTTOM + "def minimax(board, depth, maximizing):\n    return 1, _pick(board, 2, 1)\n",
    "the computer is 1": FROM_BOTTOM
    + "def minimax(board, depth, alpha, beta, maximizing):\n    return _pick(board, 1, 2), 0\n",
    "a minimax that only scores": thinker("board[5 - height][column]", "'.'")
    + "def minimax(board, depth, alpha, beta, maximizing):\n    return 0\n"
    + "def computer_column(board):\n    minimax(board, 1, 0, 0, True)\n    return _pick(board, 'X', 'O')\n",
    "columns from 1": FROM_TOP
    + "def best_move(board, player):\n    return _pick(board, player, 3 - player) + 1\n",
    "a flat list of signs": thinker("board[(5 - height) * 7 + column]", 0)
    + "def choose_move(cells):\n    return {'column': _pick(cells, 1, -1), 'score': 3}\n",
    "its own class": OWN_CLASS
    + thinker("board.cells[column][height]", "'.'")
    + "class Bot:\n    def __init__(self, colour):\n        self.colour = colour\n"
    + "    def get_move(self, board):\n"
    + "        return _pick(board, self.colour, 'RY'.replace(self.colour, ''))\n",
    "a window's method": FROM_TOP
    + "import tkinter\nclass App:\n    def __init__(self, root):\n        root.title('Four')\n"
    + "        self.board = [[0] * 7 for _ in range(6)]\n"
    + "    def ai_move(self):\n        return _pick(self.board, AI, 1)\n"
    + "if __name__ == '__main__':\n    AI = 2\n    App(tkinter.Tk())\n",
    "it plays on a global board": FROM_TOP
    + "board = [[0] * 7 for _ in range(6)]\n"
    + "def computer_turn():\n    column = _pick(board, 2, 1)\n"
    + "    board[5 - tops(board)[column]][column] = 2\n",
}
WEAK_FROM_TOP = "def computer_column(board):\n    return list(board[0]).index(0)\n"
