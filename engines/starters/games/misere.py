"""A game for the arena. Try it with `arena check --game FILE`, then `arena play --game FILE`."""

from arena.sdk import Connect4, Connect4State


class Misere(Connect4):
    """Connect Four in which the first line loses."""

    title = "Misère Connect Four"

    def rules(self):
        return [
            "Players take turns to drop a disc into a column, where it falls to the lowest free place.",
            f"The first with {self.connect} in a line, across, up or slanting, loses.",
            "A full board is a draw.",
        ]

    def start(self):
        return MisereState(self)


class MisereState(Connect4State):
    def play(self, move):
        super().play(move)
        if self.scores:
            self.scores = self.scores[::-1]

    def winning_moves(self):
        """No move wins at once. Connect Four's own answer would have the engines make the losing line."""
        return []
