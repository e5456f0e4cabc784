"""A game for the arena. Try it with `arena check --game FILE`, then `arena play --game FILE`."""

from arena.sdk import BoardState, Game, Number

NEIGHBOURS = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]


class Hex(Game):
    """Join your two sides of a board of hexagons."""

    notation = "A move is an empty cell: its column's letter, then its row's number, as in c4."
    options = {"size": Number(7, 2, 13)}

    def __init__(self, spec, size):
        super().__init__(spec, size=size)
        self.cells = {f"{chr(97 + x)}{y + 1}": (y, x) for y in range(size) for x in range(size)}
        self.actions = tuple(self.cells)

    def rules(self):
        return [
            "Players take turns to put a stone on an empty cell.",
            "The first player wins by joining the top to the bottom, and the second the left to the right.",
        ]

    def drawing(self):
        return {
            "shape": "hexagons",
            "columns": [chr(97 + x) for x in range(self.size)],
            "rows": range(1, self.size + 1),
            "sides": {"top": 1, "bottom": 1, "left": 2, "right": 2},
        }

    def start(self):
        return HexState(self, ["." * self.size] * self.size)


class HexState(BoardState):
    def choices(self):
        return [move for move, (row, column) in self.game.cells.items() if self.cells[row][column] == "."]

    def make(self, move):
        cell, size = self.game.cells[move], self.game.size
        self.put(cell)
        chain = [cell]
        for row, column in chain:
            for y, x in [(row + down, column + right) for down, right in NEIGHBOURS]:
                is_own = 0 <= y < size and 0 <= x < size and self.cells[y][x] == str(self.to_move)
                if is_own and (y, x) not in chain:
                    chain.append((y, x))
        reached = {stone[self.to_move - 1] for stone in chain}
        if 0 in reached and size - 1 in reached:
            self.win(chain)
