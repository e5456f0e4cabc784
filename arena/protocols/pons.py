"""The protocol of solvers that read a line of moves and answer with scores, as Pascal Pons's does."""

import re
from collections.abc import Sequence
from functools import cache

from arena.games import Connect4, Game, State, load_game
from arena.model import Engine, Limit
from arena.process.child import EngineFaultError
from arena.protocols.base import LINE_START, Protocol, Question, plain_board
from arena.protocols.readiness import positions_where

BOOK = "7x6.book"
"""The name of the file from which Pons's solver reads its opening book."""
_WIDEST = 9
_EASY_EMPTY_CELLS = 14
_NUMBERS = re.compile(rb"[ \t]*(-?[0-9]{1,200}[ \t\r]+)*-?[0-9]{1,200}\s*")


def line_of(state: State) -> str:
    """Return the moves so far as such a solver reads them, with a digit from 1 for each column."""
    return "".join(str(ord(move) - ord("a") + 1) for move in state.moves)


@cache
def easy_position(game: Game) -> State:
    """Return a late position that a solver solves at once. With no book, the empty board takes it minutes."""
    assert isinstance(game, Connect4)
    discs = max(game.width * game.height - _EASY_EMPTY_CELLS, 1)

    def is_easy(state: State) -> bool:
        return len(state.moves) >= discs and len(state.legal_moves()) > 1 and not state.winning_moves()

    return next(positions_where(game, is_easy), game.start())


class Pons(Protocol):
    title = "Pons"
    answers = "Answer each line of moves with that line and its score."
    setting_keys = ("plays",)
    platform_limit = Limit()
    told_the_time = False

    _scores_each_column = False

    @classmethod
    def require_playable(cls, engine: Engine, game: Game) -> None:
        plays = engine.settings.get("plays", "connect4")
        board = plain_board(game)
        if board is None or board.width > _WIDEST:
            raise cls.cannot_play(game, f"connect4 with no swap and at most {_WIDEST} columns")
        if plays != "any" and load_game(plays).spec != game.spec:
            raise cls.cannot_play(
                game, f"the board that it was compiled for: {plays}, unless plays= names another"
            )

    @classmethod
    def question(cls) -> Question:
        line = line_of(easy_position(load_game("connect4")))
        return Question(f"{line}\n", LINE_START + line.encode() + rb"( +-?[0-9]+)+\s", 2, conclusive=True)

    def handshake(self) -> None:
        assert isinstance(self.game, Connect4)
        self._scores_each_column = len(self._scores(easy_position(self.game))) == self.game.width

    def new_game(self, seat: int, limits: Sequence[Limit], seed: int) -> None:
        """Send nothing, since each line that the solver is asked holds the whole game so far."""

    def move(self, state: State, banks: Sequence[float]) -> str:
        assert isinstance(self.game, Connect4)
        columns, legal = self.game.columns, state.legal_moves()
        # A solver is silent about a game that is over, so it must never be asked about one.
        if obvious := state.winning_moves() or (legal if len(legal) == 1 else []):
            return obvious[0]
        if self._scores_each_column:
            scores = self._scores(state)
            if len(scores) != len(columns):
                raise EngineFaultError("protocol", f"sent {len(scores)} scores for {len(columns)} columns")
            values = dict(zip(columns, scores, strict=True))
        else:
            values = {move: -self._scores(state.after(move))[0] for move in legal}
        return max(legal, key=lambda move: (values[move], -abs(2 * columns.index(move) + 1 - len(columns))))

    def trial_position(self) -> State:
        return easy_position(self.game).copy()

    def _scores(self, state: State) -> list[int]:
        """Ask the solver about `state`, and return the numbers after its echo of the line.

        Other output is ignored.
        """
        line = line_of(state).encode()
        output = self.channel.ask(line + b"\n", line)
        while not _NUMBERS.fullmatch(answer := output.rstrip().rpartition(b"\n")[2]):
            output = self.channel.read_through(line)
        if not (scores := answer.split()[bool(line) :]):
            raise EngineFaultError("protocol", "repeated the line of moves with no score")
        return [int(score) for score in scores]
