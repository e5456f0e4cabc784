"""The position that a bot has been set."""

from __future__ import annotations

from arena.games import Game, State

QUERIES = ("p1turn", "gameover", "result")


class Position:
    """Follows `position` commands, playing only the new moves when one continues the last."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.state: State | None = game.start()
        """None after a command that could not be followed."""
        self._origin = ["startpos"]

    def set(self, words: list[str]) -> None:
        """Follow the words after `position`, or raise ValueError."""
        split = words.index("moves") if "moves" in words else len(words)
        origin, moves = words[:split], words[split + 1 :]
        state, self.state = self.state, None
        if state is None or origin != self._origin or moves[: len(state.moves)] != state.moves:
            state = self._start(origin)
        for move in moves[len(state.moves) :]:
            state.play(move)
        self.state, self._origin = state, origin

    def _start(self, origin: list[str]) -> State:
        if origin in (["startpos"], ["fen", "startpos"]):
            return self.game.start()
        if origin[:1] == ["fen"]:
            return self.game.from_fen(" ".join(origin[1:]))
        raise ValueError("a position starts with startpos or fen")

    def answer(self, query: str) -> str:
        """The response to one of `QUERIES`."""
        state = self.state
        scores = state.scores if state else None
        if query == "p1turn":
            return str(state is not None and state.to_move == 1).lower()
        if query == "gameover":
            return str(scores is not None).lower()
        if scores is None:
            return "none"
        return f"p{scores.index(1) + 1}win" if 1 in scores else "draw"
