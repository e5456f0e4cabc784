"""A game of OpenSpiel's, as a thin `Game` and `State` over `pyspiel`. A move is the number of an action."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from arena.errors import InputError
from arena.games.base import Game, State

if TYPE_CHECKING:
    from typing import Self

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class OpenSpielGame(Game):
    """The rules of a `pyspiel.Game`. Seat 1 is its first mover, and the others follow by their numbers."""

    name = "openspiel"
    alternates = False
    notation = "A move is the number that OpenSpiel gives to the action."

    def __init__(self, spec: str, inner: Any, release: str) -> None:
        title = inner.get_type().long_name
        super().__init__(spec, version=release, title=title, summary=f"{title}, by OpenSpiel {release}.")
        self.inner, self.seats = inner, inner.num_players()
        # Some games outlast the length that they declare, since it leaves out passes or parts of a turn.
        self.most_moves = max(2 * inner.max_game_length(), Game.most_moves)
        first = inner.new_initial_state().current_player()
        self.players = [(first + seat) % self.seats for seat in range(self.seats)]
        """OpenSpiel's number for the player in each seat."""

    def start(self) -> OpenSpielState:
        return OpenSpielState(self, self.inner.new_initial_state(), [])

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(map(str, range(self.inner.num_distinct_actions())))

    def drawing(self) -> dict[str, object]:
        return {"shape": "text"}

    def scores_of(self, finished: Any) -> tuple[float, ...]:
        """Return the scores of a finished `pyspiel.State`, in which the best returns share the point."""
        returns = finished.returns()
        wins = [returns[player] == max(returns) for player in self.players]
        return tuple(win / sum(wins) for win in wins)


class OpenSpielState(State):
    """A position whose `inner` is a `pyspiel.State`. Change it only through `play`."""

    __slots__ = ("_goes_on", "_legal", "inner")

    game: OpenSpielGame

    def __init__(self, game: OpenSpielGame, inner: Any, moves: list[str]) -> None:
        self.game, self.inner, self.moves, self.to_move, self.scores = game, inner, moves, 1, None
        self._legal: list[str] | None = None
        self._goes_on = False

    def _known_legal(self) -> list[str]:
        if self._legal is None:
            actions = self.game.actions
            self._legal = [] if self.scores else [actions[each] for each in self.inner.legal_actions()]
        return self._legal

    def legal_moves(self) -> list[str]:
        return self._known_legal().copy()

    def play(self, move: str) -> None:
        if move not in self._known_legal():  # OpenSpiel may abort the process at an illegal action.
            raise self._refusal(move)
        self.inner.apply_action(int(move))
        self.moves.append(move)
        self._legal, mover = None, self.to_move
        if self.inner.is_terminal():
            self.scores, self.to_move = self.game.scores_of(self.inner), mover % self.game.seats + 1
        else:
            self.to_move = self.game.players.index(self.inner.current_player()) + 1
        self._goes_on = self.to_move == mover

    def copy(self) -> Self:
        twin = type(self)(self.game, self.inner.clone(), self.moves.copy())
        twin.to_move, twin.scores = self.to_move, self.scores
        twin._legal, twin._goes_on = self._known_legal(), self._goes_on
        return twin

    @property
    def mid_turn(self) -> bool:
        return self._goes_on

    def key(self) -> Hashable:
        # OpenSpiel's text leaves out some of what matters, such as repetitions.
        return " ".join(self.moves)

    def symmetric_key(self) -> Hashable:
        return str(self), self.to_move, tuple(self._known_legal())

    def winning_moves(self) -> list[str]:
        child, scores_of, seat = self.inner.child, self.game.scores_of, self.to_move - 1
        return [
            move
            for move in self._known_legal()
            if (after := child(int(move))).is_terminal() and scores_of(after)[seat] == 1
        ]

    def label(self, move: str) -> str:
        return (
            _COLOUR.sub("", self.inner.action_to_string(int(move))) if move in self._known_legal() else move
        )

    def board_text(self) -> str:
        return str(self).replace("\n", "/")

    def rows(self) -> list[list[int]]:
        raise InputError(f"{self.game.spec} does not say whose each cell is. Use to_array() for rows().")

    def to_array(self, seat: int | None = None) -> Any:
        """Return OpenSpiel's observation tensor for `seat`, as float32, with its first axis moved last."""
        import numpy as np

        planes, *board = self.game.inner.observation_tensor_shape()
        player = self.game.players[(seat or self.to_move) - 1]
        tensor = np.array(self.inner.observation_tensor(player), np.float32)
        return np.ascontiguousarray(tensor.reshape(planes, -1, board[-1] if board else 1).transpose(1, 2, 0))

    def __str__(self) -> str:
        return _COLOUR.sub("", str(self.inner)).expandtabs().strip("\n")
