"""A game for the arena. Try it with `arena check --game FILE`, then `arena play --game FILE`."""

from arena.sdk import BoardState, Game, Number

# The rows from the top. A # is a stone, which fills its cell for good.
BOARD = [
    ".......",
    ".......",
    ".......",
    ".......",
    "...#...",
    ".#.#.#.",
]


class Blocked(Game):
    """Connect Four around stones."""

    notation = "A move is a column's letter."
    options = {"connect": Number(4, 3, 6), "seats": Number(2, 2, 4)}
    actions = tuple("abcdefg")

    def rules(self):
        return [
            "Players take turns to drop a disc into a column. It falls until it meets a disc or a stone.",
            f"The first with {self.connect} in a line wins. A stone breaks a line. A full board is a draw.",
        ]

    def drawing(self):
        return {"shape": "frame", "pieces": {"#": {"name": "stone"}}}

    def start(self):
        return BlockedState(self, BOARD)


class BlockedState(BoardState):
    def choices(self):
        return self.open_columns()

    def make(self, move):
        cell = self.drop(move)
        if line := self.line_through(cell, self.game.connect):
            self.win(line)
        elif not self.open_columns():
            self.draw()
